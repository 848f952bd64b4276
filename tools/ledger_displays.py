"""The ledger's account of every display: its tables, its tally and displays.csv."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from . import equations
from .displays import WORDS, Display

Link = Callable[[str, str, str], nodes.Node]  # from a page, a text and an anchor


def all_displays(env: BuildEnvironment) -> list[tuple[str, Display]]:
    """Every display with its page, in reading order."""
    pages = env.collect_relations()
    return [(page, one) for page in pages for one in env.metadata[page].get("displays", [])]


def tally(env: BuildEnvironment) -> str:
    statuses = [one.status for _, one in all_displays(env)]
    kinds = Counter(one.kind for one in statuses)
    return (
        f"The book has {len(statuses)} displays. Checked: {kinds['checked']}. Approximations: "
        f"{kinds['approximation']}. Definitions: {kinds['definition']}. Wrong, as the "
        f"text says: {kinds['wrong']}. Unchecked: {kinds['unchecked']}. The build also put "
        f"{sum(one.misprints for one in statuses):,} misprints into them, and caught every one."
    )


def with_code(text: str) -> nodes.inline:
    """Text in which backticks enclose TeX, which is shown as it is typed."""
    pieces = enumerate(text.split("`"))
    return nodes.inline(
        "", "", *(nodes.literal(text=x) if n % 2 else nodes.Text(x) for n, x in pieces)
    )


def rows(env: BuildEnvironment, page: str, link: Link) -> Iterator[list[Any]]:
    """For each display of a page: a link to it, its status, and a misprint that was caught."""
    marks = {one.label: one for one in env.metadata[page]["equations"]}
    checks = [row for other in env.metadata.values() for row in other.get("checks", [])]
    for one in env.metadata[page]["displays"]:
        name = nodes.inline("", "", nodes.target(ids=[one.row]))
        status, mark = nodes.inline(text=WORDS[one.status.kind]), marks.get(one.label)
        if mark:
            paper = mark.in_paper and f"[paper, {mark.in_paper}]"
            name += [equations.references(env.docname, [one.label]), nodes.Text(paper)]
        else:
            name += link(page, f"step {one.status.number}", one.anchor)
        if one.status.remark:
            status += nodes.Text(f"{':' * (one.status.kind == 'unchecked')} {one.status.remark}")
        for label in one.status.bounded_by:
            own = [row for row in checks if label in row["labels"]]
            if not own:
                warn = logging.getLogger(__name__).warning
                warn(f"no check bounds a display of {page}: {label}", type="ref", subtype="eq")
                continue
            row = next((row for row in own if row["simulation"]), own[0])
            status += [
                nodes.Text(", bounded by "),
                link(row["page"], row["quantity"], row["anchor"]),
            ]
        if mark and mark.anchor:
            status += [nodes.Text("; "), link(page, "see the chapter's check", mark.anchor)]
        yield [name, status, with_code(one.status.misprint)]


def write_csv(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    with (app.outdir / "displays.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["chapter", "display", "label", "status", "remark", "misprint"])
        for _, one in all_displays(app.env):
            status = one.status
            remark = " ".join([status.remark, *status.bounded_by]).strip()
            writer.writerow(
                [one.chapter, status.number, one.label, status.kind, remark, status.misprint]
            )
