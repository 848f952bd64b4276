"""Find a numbered equation, and evaluate it as printed and with each of its terms left out."""

import math
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from . import tex
from .arithmetic import DIGITS, FAST, PRECISE, Arithmetic, Formula, NoValue, shared_digits, timed
from .formulas import Reading, symbols
from .operators import INTEGRALS, SUMS, integrals_in

FOLDER_VARIABLE = "RANKING_LIB_BOOK"
"""The environment variable in which the build names the folder of the chapters."""

DISPLAY = re.compile(r"\$\$(.+?)\$\$(?: *\(([\w:-]+)\))?", re.DOTALL)
"""A display in Markdown: its TeX, and its label if it has one."""

DISPLAYS: dict[str, str] = {}
"""TeX by label. A downloaded notebook has no chapter beside it, so its first cell fills this."""

BY_VALUE: set[str] = set()
"""The labels in `DISPLAYS` that a check may name without evaluating their TeX."""

# Most misprints change the value so much that quadrature to this tolerance shows it.
ROUGH = 1e-4


@cache
def displays_in(chapter: str) -> dict[str, str]:
    """The TeX of each numbered equation in a chapter's Markdown, by its label."""
    return {label: source for source, label in DISPLAY.findall(chapter) if label}


def find(label: str) -> str:
    """The TeX of the equation with this label."""
    if label in DISPLAYS:
        return DISPLAYS[label]
    for page in Path(os.environ.get(FOLDER_VARIABLE, ".")).glob("*.md"):
        if label in (found := displays_in(page.read_text("utf-8", "replace"))):
            return found[label]
    raise ValueError(f"label: no equation is called {label}. In a notebook, run the first cell")


def _has_power(side: tex.Tokens) -> bool:
    """Whether something outside all brackets is raised to a number, as in a variance."""
    return any(token == "^" and side[at + 1].isdigit() for at, token in tex.outermost(side))


class Printed:
    """One statement of a display, with values for its symbols.

    Every side to the right of the first is evaluated, and the first too if it holds a sum or an
    integral. `side` picks one instead. It and `part` count from 1. With values for the symbols on
    the `left`, the first side is evaluated in any case. If floats give no value, or not the one
    that is `wanted`, more digits are tried.
    """

    def __init__(
        self,
        source: str,
        where: Mapping[str, Any],
        part: int = 1,
        side: int | None = None,
        left: Mapping[str, Any] | None = None,
        wanted: Any = None,
    ) -> None:
        self.statements = tex.statements(source)
        if not 1 <= part <= len(self.statements):
            raise ValueError(f"part is {part}, and the display has {len(self.statements)}")
        first, *right = sides = self.statements[part - 1]
        if side is None:
            self.sides = sides if {*INTEGRALS, *SUMS} & set(first) else right
        elif 1 <= side <= len(sides):
            self.sides = [sides[side - 1]]
        else:
            raise ValueError(f"side is {side}, and the statement has {len(sides)}")
        if any(_has_power(tex.name(key)) for key in left or ()):
            raise ValueError("left must give each symbol without its power")
        if left and first not in self.sides:
            self.sides = [first, *self.sides]
        self.unchecked_power = _has_power(first) and first not in self.sides
        self.symbols = symbols({**where, **(left or {})})
        self.definitions = {one[0]: one[-1] for one in self.statements if one is not sides}
        self.reading = Reading(self.symbols, self.definitions)
        formulas = [self.reading.formula(side) for side in self.sides]
        for self.using in (FAST, *PRECISE):
            try:
                self.values = _values(formulas, self.using)
            except NoValue:
                if self.using is PRECISE[-1]:
                    raise
                continue
            digits = [16 if wanted is None else shared_digits(wanted, x) for x in self.values]
            if min(digits) >= DIGITS or integrals_in(source) > 1:
                break
        borrowed = self.reading.used - set(self.symbols)
        self.parts = [n for n, one in enumerate(self.statements, 1) if one[0] in borrowed] + [part]

    def misprints(self, inert: Collection[str] = ()) -> Iterator[tuple[str, list[float]]]:
        """Each term, factor and exponent but the `inert`, with the sides' values without it."""
        spared = {tex.name(term) for term in inert}
        for number, term in enumerate(self.reading.terms):
            if tex.tokens(tex.written(term)) in spared:
                continue
            values = self._without(number, ROUGH)
            if math.isclose(values[-1], self.values[-1], rel_tol=100 * ROUGH):
                values = self._without(number, self.using.tolerance)
            yield tex.written(term), values

    def _without(self, term: int, tolerance: float) -> list[float]:
        try:
            reading = Reading(self.symbols, self.definitions, term)
            formulas = [reading.formula(side) for side in self.sides]
            return _values(formulas, replace(self.using, tolerance=tolerance))
        except NoValue:
            return [math.nan]  # Without the term the formula has no value at all.


def _values(formulas: list[Formula], using: Arithmetic) -> list[float]:
    values = [complex(timed(using)[0].value(one, {})) for one in formulas]
    if any(abs(value.imag) > FAST.tolerance * abs(value) for value in values):
        raise NoValue("the result is not real")
    return [value.real for value in values]
