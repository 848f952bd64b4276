"""Gather the checks that the chapters displayed, and their run times, without running anything."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

COLUMNS = ["paper", "equation", "chapter", "reference", "library", "digits", "simulation_z"]
PAPERS = ["zuk", "gaudel", "book"]


class placeholder(nodes.General, nodes.Element):
    """Stands for a table until every chapter has run."""


class Ledger(SphinxDirective):
    """``{ledger} zuk`` lists one paper's checks. It also takes ``summary`` and ``times``."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        if self.arguments[0] not in [*PAPERS, "summary", "times"]:
            raise self.error(f"the ledger has no part called {self.arguments[0]}")
        return [placeholder(part=self.arguments[0])]


def note_chapter(app: Sphinx, doctree: nodes.document) -> None:
    """Record a chapter's checks and run time, and state both under its title."""
    env: Any = app.env
    run = env.nb_metadata.get(env.docname, {}).get("exec_data")
    if not run:
        return
    executed = nbformat.read(Path(env.mystnb_config.output_folder, f"{env.docname}.ipynb"), 4)
    shown = {
        cell["cell_index"]: cell
        for cell in doctree.findall(nodes.container)
        if "cell_index" in cell
    }
    checks = []
    for index, cell in enumerate(executed.cells):
        rows = [
            row
            for output in cell.get("outputs", [])
            for row in output.get("metadata", {}).get("ranking_lib_checks", [])
        ]
        if rows and index in shown:
            anchor = f"check-{index}"
            shown[index].insert(0, nodes.target(ids=[anchor]))
            checks += [{**row, "page": env.docname, "anchor": anchor} for row in rows]
    env.metadata[env.docname] |= {"checks": checks, "seconds": run["runtime"]}
    text = f"This chapter ran in {run['runtime']:.0f} s when the book was built"
    if checks:
        text += f", and passed {len(checks)} check{'s' * (len(checks) > 1)}"
    line = nodes.container("", nodes.paragraph(text=f"{text}. "), classes=["run-time"])
    next(doctree.findall(nodes.section)).insert(1, line)


def chapters(env: BuildEnvironment) -> list[str]:
    """The pages that ran, in reading order."""
    return [page for page in env.collect_relations() if "seconds" in env.metadata[page]]


def all_checks(env: BuildEnvironment) -> list[dict[str, Any]]:
    """Every check by paper, then by the paper's equation number, then in reading order."""
    rows = [row for page in chapters(env) for row in env.metadata[page]["checks"]]
    return sorted(
        rows,
        key=lambda row: (
            PAPERS.index(row["paper"]),
            int(row["equation"]) if row["equation"].isdigit() else float("inf"),
        ),
    )


def fill_tables(app: Sphinx, doctree: nodes.document, here: str) -> None:
    env = app.env

    def link(page: str, text: str, anchor: str = "") -> nodes.Node:
        if app.builder.format == "latex":
            target = f"%{page}#{anchor}" if anchor else f"%{page}"
            return nodes.reference("", text, internal=True, refuri=target)
        return make_refnode(app.builder, here, page, anchor, nodes.Text(text))

    def number(page: str) -> str:
        return "".join(map(str, env.toc_secnumbers.get(page, {}).get("") or ()))

    def check_rows(paper: str) -> Iterator[list[Any]]:
        styles = {"reference": ".10g", "library": ".10g", "digits": ".0f", "simulation_z": "+.1f"}
        for row in all_checks(env):
            if row["paper"] == paper:
                where = link(
                    row["page"], number(row["page"]) or Path(row["page"]).name, row["anchor"]
                )
                values = ["" if row[k] is None else format(row[k], s) for k, s in styles.items()]
                yield [row["equation"], row["quantity"], where, *values]

    for node in list(doctree.findall(placeholder)):
        if node["part"] == "summary":
            node.replace_self(nodes.paragraph(text=summary(all_checks(env))))
        elif node["part"] == "times":
            ran = {page: env.metadata[page] for page in chapters(env)}
            rows = [
                [
                    number(page),
                    link(page, env.titles[page].astext()),
                    len(run["checks"]),
                    f"{run['seconds']:.0f}",
                ]
                for page, run in ran.items()
            ]
            rows.append(
                ["", "All", len(all_checks(env)), f"{sum(r['seconds'] for r in ran.values()):.0f}"]
            )
            node.replace_self(table({"": 6, "Chapter": 70, "Checks": 12, "Seconds": 12}, rows))
        else:
            widths = {
                "Equation": 17,
                "Quantity": 25,
                "Ch.": 7,
                "Reference": 18,
                "Library": 18,
                "Digits": 8,
                "z": 7,
            }
            node.replace_self(table(widths, check_rows(node["part"])))


def summary(rows: list[dict[str, Any]]) -> str:
    digits = [row["digits"] for row in rows if row["digits"] is not None]
    errors = [abs(row["simulation_z"]) for row in rows if row["simulation_z"] is not None]
    return (
        f"This build passed {len(rows)} checks. {len(digits)} compare a reference with the "
        f"library, and the worst of them shares {min(digits, default=0):.1f} digits. {len(errors)} "
        f"compare theory with a simulation, and the farthest is {max(errors, default=0):.1f} "
        "standard errors away."
    )


def table(widths: dict[str, int], rows: Iterable[list[Any]]) -> nodes.table:
    """A table with these headings. Its first two columns are words, and the rest numbers."""

    def line(cells: Iterable[Any]) -> nodes.row:
        row = nodes.row()
        for column, cell in enumerate(cells):
            content = cell if isinstance(cell, nodes.Node) else nodes.Text(str(cell))
            align = "text-left" if column < 2 else "text-right"
            paragraphs = [nodes.paragraph("", "", content)] if content.astext() else []
            row += nodes.entry("", *paragraphs, classes=[align])
        return row

    group = nodes.tgroup(cols=len(widths))
    group.extend(nodes.colspec(colwidth=width) for width in widths.values())
    group += nodes.thead("", line(widths))
    group += nodes.tbody("", *map(line, rows))
    return nodes.table("", group, classes=["ledger", "longtable", "colwidths-given"])


def write_csv(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    with (app.outdir / "ledger.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | {"chapter": Path(row["page"]).name} for row in all_checks(app.env))


def connect(app: Sphinx) -> None:
    app.add_directive("ledger", Ledger)
    app.connect("doctree-read", note_chapter)
    app.connect("doctree-resolved", fill_tables)
    app.connect("build-finished", write_csv)
