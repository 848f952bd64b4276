"""Gather the checks that the chapters displayed, and their run times, without running anything."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.util.nodes import make_refnode

from . import displays, equations, ledger_displays
from .check_tables import shown_checks

COLUMNS = [
    *("paper", "equation", "chapter", "reference", "library", "digits", "simulation_z"),
    *("quantity", "label", "route", "number", "verdict"),
]
PAPERS = ["zuk", "gaudel", "book"]


class placeholder(nodes.General, nodes.Element):
    """Stands for a table until every chapter has run."""


class Ledger(SphinxDirective):
    """``{ledger} zuk`` lists one paper's checks. Or ``summary``, ``displays``, ``times``."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        if self.arguments[0] not in [*PAPERS, "summary", "displays", "times"]:
            raise self.error(f"the ledger has no part called {self.arguments[0]}")
        return [placeholder(part=self.arguments[0])]


class derivation(nodes.Inline, nodes.Element):
    """Stands for the links to one equation until every chapter has run."""


class Derived(SphinxRole):
    """``{derived}`7``` links to our version of the first paper's eq. 7, and to its check.

    The second paper numbers no equations, so the role also takes one of our labels.
    """

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        node = derivation(equation=self.text)
        self.set_source_info(node)
        return [node], []


def note_chapter(app: Sphinx, doctree: nodes.document) -> None:
    """Record a page's checks, equations and run time, and state the last under its title."""
    env: Any = app.env
    run = env.nb_metadata.get(env.docname, {}).get("exec_data")
    if run and not run["succeeded"]:
        return  # The build fails, and its traceback says more than a list of unchecked equations.
    checks = list(shown_checks(env, doctree)) if run else []
    shown = displays.evaluate(app, doctree)
    env.metadata[env.docname]["displays"] = [display for _, display in shown]
    env.metadata[env.docname]["equations"] = equations.mark(shown, checks)
    if not run:
        return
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


def all_equations(env: BuildEnvironment) -> list[tuple[str, equations.Equation]]:
    """Every numbered equation with its page, in reading order."""
    pages = env.collect_relations()
    return [(page, one) for page in pages for one in env.metadata[page].get("equations", [])]


def routes(row: equations.Row) -> str:
    """The routes that a check took, in words."""
    names = {
        "reference": "reference",
        "printed": "formula shown",
        "library": row["route"],
        "simulation": "simulation",
    }
    return ", ".join(name for field, name in names.items() if row[field] is not None)


def verdict(env: BuildEnvironment, row: equations.Row) -> str:
    """Whether a check is of a paper's formula that is wrong, or of our correction of one."""
    tags = " ".join(one.in_paper for _, one in all_equations(env) if one.label in row["labels"])
    if "wrong" in tags:
        return "the paper's formula is wrong"
    return "our correction, not the paper's formula" if "corrected" in tags else ""


def equation_number(env: BuildEnvironment, label: str) -> str:
    """An equation's number, such as 5.3."""
    math: Any = env.get_domain("math")
    page, _ = math.equations[label]
    number = env.toc_fignumbers[page]["displaymath"][nodes.make_id(f"equation-{label}")]
    return ".".join(map(str, number))


class FillTables(SphinxPostTransform):
    """Put each of the ledger's tables, and each link to a derivation, in its place."""

    default_priority = 4  # before references to equations are resolved

    def run(self, **_: Any) -> None:
        for node in list(self.document.findall(placeholder)):
            if node["part"] == "summary":
                node.replace_self(summary(self.env))
            elif node["part"] == "displays":
                node.replace_self(self.displays())
            elif node["part"] == "times":
                node.replace_self(self.times())
            else:
                node.replace_self(self.checks(node["part"]))
        for link in list(self.document.findall(derivation)):
            link.replace_self(self.derivation(link))

    def derivation(self, node: nodes.Element) -> nodes.inline:
        wanted = node["equation"]
        for page, one in all_equations(self.env):
            if wanted in (one.label, *re.findall(r"(?<=eq\. )\d+", one.in_paper)):
                links = equations.references(self.env.docname, [one.label])
                words = nodes.Text(one.verdict)
                links += self.link(page, one.verdict, one.anchor) if one.anchor else words
                return links
        warn = logging.getLogger(__name__).warning
        warn(f"no chapter derives the equation: {wanted}", location=node, type="ref", subtype="eq")
        return nodes.inline(text=wanted)

    def link(self, page: str, text: str, anchor: str = "") -> nodes.Node:
        if self.app.builder.format == "latex":
            target = f"%{page}#{anchor}" if anchor.startswith("check") else f"%{page}"
            return nodes.reference("", text, internal=True, refuri=target)
        return make_refnode(self.app.builder, self.env.docname, page, anchor, nodes.Text(text))

    def number(self, page: str) -> str:
        return "".join(map(str, self.env.toc_secnumbers.get(page, {}).get("") or ()))

    def checks(self, paper: str) -> nodes.table:
        rows = [
            [
                row["equation"],
                equations.references(self.env.docname, row["labels"]),
                self.link(row["page"], row["quantity"], row["anchor"]),
                "; ".join(filter(None, [routes(row), verdict(self.env, row)])),
                ledger_displays.with_code(row["misprint"]),
                format(row["library"] if row["reference"] is None else row["reference"], ".6g"),
                "" if row["digits"] is None else f"{row['digits']:.0f}",
                "" if row["simulation_z"] is None else f"{row['simulation_z']:+.1f}",
            ]
            for row in all_checks(self.env)
            if row["paper"] == paper
        ]
        words = {"Result": 13, "Here": 8, "Check": 19, "Routes": 15, "Misprint caught": 20}
        return table(words, {"Value": 12, "Digits": 7, "z": 6}, rows)

    def displays(self) -> list[nodes.Node]:
        found: list[nodes.Node] = []
        for page in dict.fromkeys(page for page, _ in ledger_displays.all_displays(self.env)):
            title = self.link(page, self.env.titles[page].astext())
            rows = ledger_displays.rows(self.env, page, self.link)
            found += [nodes.rubric("", "", title)]
            found += [table({"Display": 16, "Status": 34, "Misprint caught": 50}, {}, rows)]
        return found

    def times(self) -> nodes.table:
        ran = {page: self.env.metadata[page] for page in chapters(self.env)}
        rows: list[list[Any]] = [
            [
                self.number(page),
                self.link(page, self.env.titles[page].astext()),
                len(run["checks"]),
                f"{run['seconds']:.0f}",
            ]
            for page, run in ran.items()
        ]
        seconds = sum(run["seconds"] for run in ran.values())
        rows.append(["", "All", len(all_checks(self.env)), f"{seconds:.0f}"])
        return table({"": 6, "Chapter": 70}, {"Checks": 12, "Seconds": 12}, rows)


def summary(env: BuildEnvironment) -> list[nodes.Node]:
    rows = all_checks(env)
    digits = [row["digits"] for row in rows if row["digits"] is not None]
    errors = [abs(row["simulation_z"]) for row in rows if row["simulation_z"] is not None]
    of_checks = (
        f"This build passed {len(rows)} checks. {len(digits)} compare computed values, and the "
        f"worst of them shares {min(digits, default=0):.1f} digits. {len(errors)} compare theory "
        f"with a simulation, and the farthest is {max(errors, default=0):.1f} standard errors away."
    )
    return [nodes.paragraph(text=of_checks), nodes.paragraph(text=ledger_displays.tally(env))]


def table(words: dict[str, int], numbers: dict[str, int], rows: Iterable[list[Any]]) -> nodes.table:
    """A table with columns of words and then of numbers, each given by heading and width."""
    widths = words | numbers

    def line(cells: Iterable[Any]) -> nodes.row:
        row = nodes.row()
        for column, cell in enumerate(cells):
            content = cell if isinstance(cell, nodes.Node) else nodes.Text(str(cell))
            align = "text-left" if column < len(words) else "text-right"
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
        known = {one.label for _, one in all_equations(app.env)}  # A lone chapter lacks others'.
        for row in all_checks(app.env):
            names = {
                "chapter": Path(row["page"]).name,
                "label": " ".join(row["labels"]),
                "number": " ".join(
                    f"({equation_number(app.env, one)})" for one in row["labels"] if one in known
                ),
                "verdict": verdict(app.env, row),
            }
            # The printed value stands in for a route that was not taken, and `route` says so.
            absent = {
                side: row["printed"] for side in ("reference", "library") if row[side] is None
            }
            writer.writerow(row | absent | names | {"route": routes(row)})


def connect(app: Sphinx) -> None:
    equations.connect(app)
    app.add_directive("ledger", Ledger)
    app.add_role("derived", Derived())
    app.connect("doctree-read", note_chapter)
    app.add_post_transform(FillTables)
    app.connect("doctree-resolved", displays.add_anchors)
    app.connect("build-finished", write_csv)
    app.connect("build-finished", ledger_displays.write_csv)
