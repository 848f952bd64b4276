"""Tie each numbered equation to its check: marks, links both ways, and an error if it has none."""

import os
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from ranking_lib._printed import tex
from ranking_lib._printed.displays import FOLDER_VARIABLE, displays_in

from .displays import Display
from .steps import reading

Row = dict[str, Any]  # the fields of a check, with its page and anchor

MARKS = {
    "printed": "✓ checked as shown",
    "partly": "✓ checked in part as shown",
    "value": "✓ checked by value",
    "wrong": "the paper's formula, which is wrong",
    "approximation": "an approximation, whose error is bounded",
    "definition": "a definition",
}
NOTEBOOK_WIDTH = 79


@dataclass(frozen=True)
class Equation:
    """A numbered equation, and what vouches for it."""

    label: str
    kind: str
    """A key of `MARKS`."""
    anchor: str
    """That of its check on the same page, if it has one."""
    in_paper: str
    """The paper's number for it, as the display gives it, with "corrected" if we changed it."""

    @property
    def verdict(self) -> str:
        """The words of its mark. They never vouch for a paper's formula that we had to correct."""
        if "corrected" in self.in_paper:
            return f"{MARKS[self.kind]} (our correction of the paper)"
        return MARKS[self.kind]


def classify(display: Display, source: str, checks: list[Row]) -> tuple[str, str]:
    """An equation's kind and the anchor of its check. The kind is empty if nothing vouches."""
    own = [row for row in checks if display.label in row["labels"]]
    printed = [row for row in own if row["parts"] and row["labels"][0] == display.label]
    anchor = next((row["anchor"] for row in [*printed, *own]), "")
    parts = {part for row in printed for part in row["parts"]}
    if display.status.kind == "checked" or (parts and len(parts) == len(tex.statements(source))):
        return "printed", anchor
    if own:
        return "partly" if parts else "value", anchor
    return display.status.kind if display.status.kind in MARKS else "", ""


def mark(displays: list[tuple[nodes.math_block, Display]], checks: list[Row]) -> list[Equation]:
    """Put a mark under each numbered equation of a page, and warn of any that can have none."""
    warn = logging.getLogger(__name__).warning
    equations = []
    for block, display in [pair for pair in displays if pair[1].label]:
        label = display.label
        kind, anchor = classify(display, block.astext(), checks)
        if not kind:
            warn(f"{label} has no check: see docs/maintainers/writing.md", location=block)
            continue
        if any(row["unchecked_power"] and row["labels"][0] == label for row in checks):
            warn(f"{label} has a power on its left side: give its check left=", location=block)
        tag = re.search(r"\[paper, (.*?)\]", block.astext())
        in_paper = tag[1] if tag else ""
        one = Equation(label, "wrong" if "wrong" in in_paper else kind, anchor, in_paper)
        target = f"#{anchor}" if anchor else f"ledger.html#{display.row}"
        text = one.verdict if kind == "definition" else f'<a href="{target}">{one.verdict}</a>'
        html = f'<p class="equation-mark {one.kind}"{display.attributes}>{text}</p>'
        block.parent.insert(block.parent.index(block) + 1, nodes.raw("", html, format="html"))
        equations.append(one)
    return equations


def reference(page: str, label: str) -> addnodes.pending_xref:
    """A link from `page` to an equation, by its number."""
    target = {"refdomain": "math", "reftype": "eq", "reftarget": label, "refwarn": True}
    return addnodes.pending_xref("", nodes.literal(text=label), refdoc=page, **target)


def references(page: str, labels: Iterable[str]) -> nodes.inline:
    """Links to equations. The space after each keeps print from taking a cell for empty."""
    links = nodes.inline()
    for label in labels:
        links += [reference(page, label), nodes.Text(" ")]
    return links


def notebook_preamble(chapter: str, book: Path) -> str:
    """The code that gives a chapter's notebook the TeX that its checks read, if they read any."""
    displays: dict[str, str] = {}
    for page in sorted(book.glob("*.md")):
        displays |= displays_in(page.read_text("utf-8"))
    # A label may be written in full, or be finished by an f-string.
    named = re.findall(r"""["'](eq-[\w:-]+)(["'{])""", chapter)
    lines = [
        f'DISPLAYS["{label}"] = r"""\n{_wrapped(displays[label])}\n"""'
        for label in displays
        if any(label.startswith(name) if end == "{" else label == name for name, end in named)
    ]
    opening = "# The equations as the text prints them, for the checks below to evaluate.\n"
    opening += "from ranking_lib.checks import BY_VALUE, DISPLAYS\n"
    closing = "BY_VALUE.update(DISPLAYS)  # Some checks compare only their values."
    return "\n".join([opening, *lines, closing]) if lines else ""


def _wrapped(source: str) -> str:
    words = " ".join(source.split())
    return textwrap.fill(words, NOTEBOOK_WIDTH, break_long_words=False, break_on_hyphens=False)


def connect(app: Sphinx) -> None:
    reading.BOOK = Path(app.srcdir, "book")
    os.environ[FOLDER_VARIABLE] = str(reading.BOOK)  # The kernels inherit it.
    app.add_css_file("equations.css")
    app.add_js_file("equations.js", loading_method="defer")
