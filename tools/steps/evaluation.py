"""Evaluate the sides of a display at one point, and say whether each relation holds."""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ranking_lib._printed import operations, routes, tex
from ranking_lib._printed.arithmetic import (
    DIGITS,
    FAST,
    PRECISE,
    Arithmetic,
    NoValue,
    Undecided,
    clock,
    plain,
    shared_digits,
    timed,
)
from ranking_lib._printed.formulas import Parser, Reading, symbols
from ranking_lib._printed.operators import INTEGRALS
from ranking_lib._printed.tex import Tokens

from .reading import RELATIONS, Fault, Statement, Step
from .sections import ROUNDED, Point, Section

SEED = 0  # that of the build
POINTS = 3
ZERO = 1e-10  # What counts as equal to an exact 0, which has no digits to share.
PLAIN_DIGITS, SECONDS = 3, 0.5  # Floats that share fewer digits get only this long a second look.
_DECIMAL = re.compile(r"\d+\.\d+")
_NUMERAL = re.compile(r"-?\d+(?:\.(\d+))?(?:\\cdot10\^\{?(-?\d+)\}?)?")


@dataclass(frozen=True)
class Claim:
    """Two sides and the relation between them."""

    left: Tokens
    relation: str
    right: Tokens
    bound: float | None = None
    """The relative error that an approximation is allowed."""

    @property
    def is_equality(self) -> bool:
        return self.relation in tex.EQUALS and self.bound is None

    def holds(self, a: Any, b: Any) -> bool:
        """Whether it holds if its sides have these values."""
        if self.bound is not None:
            return bool(abs(a - b) <= self.bound * abs(a))
        zero = any(x == 0 and isinstance(x, int) for x in (a, b))
        equal = shared_digits(a, b) >= DIGITS or (zero and abs(a - b) < ZERO)
        if self.is_equality:
            return equal or bool(abs(a - b) <= self.rounding() * (1 + 10**-DIGITS))
        if equal:
            return self.relation in (r"\le", r"\ge")
        return bool(operations.COMPARISONS[self.relation](a.real, b.real))

    def rounding(self) -> float:
        """Half a unit in the last place of a side that is one rounded number, or else 0."""
        numerals = [_NUMERAL.fullmatch("".join(side)) for side in (self.left, self.right)]
        units = [
            10.0 ** (int(one[2] or 0) - len(one[1] or ""))
            for one in numerals
            if one and (one[1] or one[2] or self.relation != "=")
        ]
        return max(units, default=0) / 2


def decimals(side: Tokens) -> list[str]:
    """The decimals inside a formula. A side that is one number has none."""
    text = "".join(side)
    return [] if _NUMERAL.fullmatch(text) else _DECIMAL.findall(text)


def claims(statement: Statement) -> Iterator[Claim]:
    """What a statement asserts, apart from a definition and what another check bounds."""
    notes, sides, relations = statement.notes, statement.sides, statement.relations
    if "unchecked" in notes:
        return
    if "means" in notes:
        yield Claim(tex.tokens(notes["means"]), "=", statement.tokens)
        return
    if not (relations or "definitions" in notes):
        raise Fault(f"{tex.written(statement.tokens)} is no equation: say what it means")
    pairs = list(zip(itertools.pairwise(sides), relations, strict=True))
    if "definitions" in notes:
        pairs = pairs[1:] if relations[:1] == ["="] else []
    bound = notes.get("approximations")
    for (left, right), relation in pairs:
        claim = Claim(left, relation, right)
        if relation != "=" and isinstance(bound, str):
            continue
        if relation == "=" or relation in (*tex.BOUNDS, r"\ne"):
            yield claim
        elif isinstance(bound, float):
            yield replace(claim, bound=bound)
        elif claim.is_equality:
            yield claim  # The sign stands for a rounding.
        else:
            raise Fault(f"{relation} cannot be evaluated: say what bounds it, or what it defines")


def draw(section: Section, seed: int, count: int | None = None) -> list[dict[str, Any]]:
    """Random values for the free symbols. The build's first are short, for a reader to edit."""
    count = count or section.points or (POINTS if section.over else 1)
    points = routes.draw(section.over, count, np.random.default_rng(seed))
    short = {name: type(x)(float(f"{x:.3g}")) for name, x in points[0].items()}
    short = short if seed == SEED else points[0]  # Two short values could coincide.
    # With no free symbols the points are alike, but each still has its own generator.
    return [short, *points[1:]] if section.over else [short] * count


class Setting:
    """The values of a section's symbols at one point."""

    def __init__(self, section: Section, drawn: Mapping[str, Any], seed: int) -> None:
        self.point = Point(drawn, seed)
        values = {**drawn, **section.values(self.point)}
        self.rounded = [plain(one) for one in values.pop(ROUNDED, ())]
        self.formulas = {tex.name(k): tex.tokens(x) for k, x in values.items() if type(x) is str}
        self.symbols = symbols({key: x for key, x in values.items() if type(x) is not str})
        self.known: dict[tuple[Any, ...], Any] = {}

    def value(self, step: Step, side: Tokens, using: Arithmetic = FAST) -> Any:
        """A side's value. That of a condition is 1 if it holds, and 0 if not."""
        key = (step.number, step.source, side, using.digits, using.tolerance)
        if key not in self.known:
            values = self.symbols | self._decimals(side, step.exact)
            reading = Reading(values, step.definitions | self.formulas)
            parser = Parser(side, reading, (), side[0] if side else "")
            is_condition = tex.split(side, RELATIONS)[1]
            formula = parser.condition(side) if is_condition else parser.expression()
            limited = using if using.deadline < np.inf else timed(using)[0]
            self.known[key] = plain(limited.value(formula, {}))
        return self.known[key]

    def compare(self, step: Step, claim: Claim) -> tuple[Any, Any, bool]:
        """The two sides' values, and whether the claim holds. Floats get a second opinion."""
        sides = (claim.left, claim.right)
        slow = any(sum(INTEGRALS.get(token, 0) for token in side) > 1 for side in sides)
        a = b = None
        try:
            a, b = (self.value(step, side) for side in sides)
            if slow or claim.holds(a, b):
                return a, b, claim.holds(a, b)
        except NoValue:
            if slow:
                raise
        # A precise integral can take minutes, which is too long to confirm a plain difference.
        is_plain = a is not None and shared_digits(a, b) < PLAIN_DIGITS and abs(a - b) > ZERO
        using = replace(PRECISE[0], deadline=clock() + SECONDS if is_plain else np.inf)
        try:
            a, b = (self.value(step, side, using) for side in sides)
        except Undecided:
            if not is_plain:
                raise
        return a, b, claim.holds(a, b)

    def nearest(self, decimal: str) -> tuple[float, bool]:
        """The section's true value that is nearest to a decimal, and whether it rounds to it."""
        nearest = min(map(abs, self.rounded), key=lambda x: abs(x - float(decimal)))
        half_a_unit = 0.5 * 10 ** -len(decimal.partition(".")[2])
        return nearest, abs(nearest - float(decimal)) <= half_a_unit * (1 + 10**-DIGITS)

    def _decimals(self, side: Tokens, exact: Collection[str]) -> dict[Tokens, float]:
        """The true value of each decimal inside a formula, if the section gives true values."""
        found: dict[Tokens, float] = {}
        for decimal in decimals(side) if self.rounded else ():
            nearest, rounds = (float(decimal), True) if decimal in exact else self.nearest(decimal)
            if not rounds:
                raise NoValue(f"{decimal} is no rounding of a true value: {nearest} is nearest")
            found[tuple(decimal)] = nearest
        return found
