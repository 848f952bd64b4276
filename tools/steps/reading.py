"""Cut a chapter into displays and statements, and give each what its section says of it."""

import re
import runpy
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ranking_lib._printed import tex
from ranking_lib._printed.displays import DISPLAY
from ranking_lib._printed.tex import Tokens

from .sections import Section

BOOK = Path(__file__).resolve().parents[2] / "book"
RELATIONS = (*tex.RELATIONS, r"\to")
NOTES = ("definitions", "means", "approximations", "unchecked", "simulations", "misprinted")

_SPELLINGS = {
    r"\{,\}": "",
    r"\\overset\?=": "=",
    r"\\%": r"\\cdot 10^{-2}",
    r"\\partial ([^/=\n]{1,12}?)/\\partial (\\?\w+)": r"\\frac{\\partial \1}{\\partial \2}",
    r"(quad|[,&])\s*\\text\{ ?(?:where|and|so|with|that is,?) ?\}": r"\1 \\qquad ",
    r"\\(?:Longr|R)ightarrow|\\implies": r"\\qquad ",
}
_MATRIX = re.compile(r"(.+?)=(.*?)\\begin\{pmatrix\}(.+)\\end\{pmatrix\}")


class Fault(ValueError):
    """A display fails its check, or its section does not fit it."""


@dataclass(frozen=True)
class Statement:
    """Sides with a relation between each two, and the section's notes on them."""

    tokens: Tokens
    notes: dict[str, Any] = field(default_factory=dict)

    @property
    def sides(self) -> list[Tokens]:
        return tex.split(self.tokens, RELATIONS)[0]

    @property
    def relations(self) -> list[str]:
        return tex.split(self.tokens, RELATIONS)[1]

    def defined(self) -> dict[Tokens, Tokens]:
        """The name that this defines, if any, with its formula."""
        name, *rest = self.sides
        signs = [at for at, token in tex.outermost(name) if token in ("+", "-")]
        is_name = self.relations[:1] == ["="] and all(name[at - 1] in "_^" for at in signs)
        return {name: rest[0]} if "definitions" in self.notes and is_name else {}


@dataclass(frozen=True)
class Step:
    """One display of a chapter."""

    number: int
    """Its place among the chapter's displays, from 1."""
    label: str
    source: str
    section: Section
    statements: list[Statement]
    definitions: dict[Tokens, Tokens]
    """Those of the chapter up to the end of this display."""
    exact: Collection[str] = ()
    """The decimals that a reader has added. The book's own may stand for rounded values."""

    @property
    def called_wrong(self) -> bool:
        """Whether the text shows it as a paper's mistake, or as a slip for the reader to find."""
        return "[paper, wrong]" in self.source or r"\overset?=" in self.source

    def retyped(self, source: str) -> "Step":
        """The same step with other TeX. Each statement keeps the notes of the one in its place."""
        notes = iter([one.notes for one in self.statements])
        parts = [Statement(one, next(notes, {})) for one in _parts(source, self.section)]
        return replace(self, source=source, statements=parts, definitions=_with(self, parts))


def values_file(chapter: str) -> Path:
    return BOOK / "steps" / f"{chapter.replace('-', '_')}.py"


def load(chapter: str, markdown: str) -> list[Step]:
    """The displays in a chapter's text, with the sections of its file in book/steps/."""
    waiting = list(runpy.run_path(str(values_file(chapter)))["steps"].sections)
    steps: list[Step] = []
    unused: list[tuple[str, str]] = []
    for number, (source, label) in enumerate(DISPLAY.findall(markdown), 1):
        if waiting and _names(waiting[0].start, _parts(source, waiting[0])[0], label):
            _require_used(unused)
            section = waiting.pop(0)
            unused = [(kind, key) for kind in (*NOTES, "reads") for key in getattr(section, kind)]
        elif not steps:
            raise Fault(f"the first section must start at the first display: {source.strip()}")
        flat = " ".join(source.split())
        unused = [(kind, key) for kind, key in unused if kind != "reads" or key not in flat]
        parts = [
            Statement(one, _take_notes(section, unused, one, label * (not place)))
            for place, one in enumerate(_parts(source, section))
        ]
        definitions = _with(steps[-1] if steps else None, parts)
        steps.append(Step(number, label, source.strip(), section, parts, definitions))
    _require_used([("start", one.start) for one in waiting[:1]] or unused)
    return steps


def _parts(source: str, section: Section) -> list[Tokens]:
    """The statements of a display. An equation between matrices is one for each entry."""
    for notation, reading in section.reads.items():
        source = " ".join(source.split()).replace(notation, reading)
    for pattern, spelling in _SPELLINGS.items():
        source = re.sub(pattern, spelling, source)
    if matrix := _MATRIX.search(" ".join(source.split())):
        source = r" \qquad ".join(
            f"{matrix[1]}({i}, {j}) = "
            + (f"{matrix[2]} ({entry})" if entry.strip() != "0" else "0")
            for i, row in enumerate(matrix[3].split(tex.ROW), 1)
            for j, entry in enumerate(row.split("&"), 1)
        )
    parts: list[Tokens] = []
    for clause in tex.clauses(source):
        pieces = tex.split(clause, ",")[0]
        parts += pieces if all(tex.split(one, RELATIONS)[1] for one in pieces) else [clause]
    if not any(map(tex.trimmed, parts)):
        raise tex.Unreadable("there is no formula")
    return [one for one in map(tex.trimmed, parts) if one]


def _names(key: str, statement: Tokens, label: str) -> bool:
    """Whether `key` is the label, or the first signs of the statement."""
    signs = [one for one in statement if one not in (tex.SPACE, "{", "}")]
    start = [one for one in tex.tokens(key.replace("{,}", "")) if one not in (tex.SPACE, "{", "}")]
    return key == label or signs[: len(start)] == start


def _take_notes(
    section: Section, unused: list[tuple[str, str]], statement: Tokens, label: str
) -> dict[str, Any]:
    """Each note belongs to the first statement that it names."""
    notes: dict[str, Any] = {}
    for kind, key in list(unused):
        if kind in NOTES and kind not in notes and _names(key, statement, label):
            unused.remove((kind, key))
            notes[kind] = True if kind == "definitions" else getattr(section, kind)[key]
    return notes


def _with(before: Step | None, parts: list[Statement]) -> dict[Tokens, Tokens]:
    new = {name: formula for one in parts for name, formula in one.defined().items()}
    return (before.definitions if before else {}) | new


def _require_used(unused: Collection[tuple[str, str]]) -> None:
    if unused:
        raise Fault("; ".join(f"{kind}: no display fits {key}" for kind, key in unused))
