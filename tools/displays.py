"""Evaluate a page's displays in the build, and put a small mark beside each unnumbered one."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from .steps import checking, reading
from .steps.checking import Status

WORDS = {
    "checked": "checked",
    "approximation": "an approximation",
    "definition": "a definition",
    "wrong": "wrong, as the text says",
    "unchecked": "unchecked",
}
SIGNS = {"checked": "✓", "approximation": "≈", "wrong": "✗", "unchecked": "?"}
NO_VALUES = "Its page gives no values for the symbols."


@dataclass(frozen=True)
class Display:
    """One display of the book, with what vouches for it."""

    chapter: str
    label: str
    status: Status

    @property
    def anchor(self) -> str:
        """That of the display on its own page."""
        return f"display-{self.status.number}"

    @property
    def row(self) -> str:
        """The anchor of its row in the ledger."""
        return f"step-{self.chapter}-{self.status.number}"

    @property
    def attributes(self) -> str:
        """What a mark needs to open "Check it yourself"."""
        named = f' data-chapter="{self.chapter}" data-step="{self.status.number}"'
        return named if self.status.evaluated else ""


def evaluate(app: Sphinx, doctree: nodes.document) -> list[tuple[nodes.math_block, Display]]:
    """Each display of the page that is being read, with its node. Warns of any that fails."""
    page = app.env.docname
    chapter, text = Path(page).name, Path(app.env.doc2path(page)).read_text("utf-8")
    sources = reading.DISPLAY.findall(text)
    statuses = [Status(n, "unchecked", NO_VALUES) for n in range(1, len(sources) + 1)]
    warn = logging.getLogger(__name__).warning
    if reading.values_file(chapter).exists():
        try:
            statuses = list(checking.check(reading.load(chapter, text)))
        except ValueError as fault:
            warn(f"{reading.values_file(chapter).name}: {fault}", location=page)
    blocks, found = list(doctree.findall(nodes.math_block)), []
    for (source, label), status in zip(sources, statuses, strict=True):
        block = next(one for one in blocks if one.astext().split() == source.split())
        blocks.remove(block)
        if status.kind == "failed":
            warn(f"display {status.number} fails: {status.remark}", location=block)
            continue
        display = Display(chapter, label, status)
        if not label:
            block["anchor"] = display.anchor
        if not label and status.kind in SIGNS:
            block.parent.insert(block.parent.index(block) + 1, _mark(display))
        found.append((block, display))
    return found


def add_anchors(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """This comes late, because Sphinx would give a number to any display that has an id."""
    for block in doctree.findall(nodes.math_block):
        block["ids"] += [block["anchor"]] if "anchor" in block else []


def _mark(display: Display) -> nodes.raw:
    status = display.status
    words = escape(f"This step is {WORDS[status.kind]}. {status.remark.capitalize()}".strip())
    link = (
        f'<a class="step-mark {status.kind}"{display.attributes} href="ledger.html#{display.row}"'
        f' title="{words}" aria-label="{words}">{SIGNS[status.kind]}</a>'
    )
    return nodes.raw("", link, format="html")
