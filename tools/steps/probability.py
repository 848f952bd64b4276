"""Random variables with finitely many outcomes, and the TeX that averages over those."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ranking_lib._printed import operations, tex
from ranking_lib._printed.arithmetic import USING, Formula, Point, applied, plain
from ranking_lib._printed.formulas import Parser

Distribution = list[tuple[Any, float]]
"""Each value with its probability."""

OUTCOME = "the outcome"  # The key under which a point holds the number of its outcome.


def gaussian(mean: float = 0, sd: float = 1, nodes: int = 4) -> Distribution:
    """Gauss–Hermite nodes, which give the exact mean of a polynomial of degree below 2 `nodes`."""
    values, weights = np.polynomial.hermite_e.hermegauss(nodes)
    return list(zip((mean + sd * values).tolist(), (weights / weights.sum()).tolist(), strict=True))


def bernoulli(probability: float) -> Distribution:
    return [(1, probability), (0, 1 - probability)]


def equally_likely(values: Iterable[Any]) -> Distribution:
    listed = list(values)
    return [(value, 1 / len(listed)) for value in listed]


@dataclass(frozen=True, eq=False)
class Variable:
    """A symbol with a number, a list or a function at each outcome."""

    values: Sequence[Any]
    observed: int = 0
    """The outcome that holds outside any expectation."""

    def now(self, at: Point) -> Any:
        return self.values[at.get(OUTCOME, self.observed) if self.values[1:2] else 0]

    def read(self, parser: Parser) -> Formula:
        token, kind = parser.last, self.values[0]
        if callable(kind):
            arguments = [parser.aside(index) for index in _indices(parser.script("_"))]
            arguments += parser.arguments() if parser.next == "(" else []
            value = applied(token, _call, self.now, *arguments, real=False)
        elif isinstance(kind, Sequence | Mapping | np.ndarray):
            value = applied(token, operations.entry, self.now, parser.aside(parser.script("_")))
        else:
            value = self.now
        return lambda at: at[USING].number(plain(value(at)))


def indexed(function: Callable[..., Any]) -> Variable:
    """A function that gets each index of a subscript such as ``_{ij}``, and then its arguments."""
    return Variable([function])


def _call(_: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*map(plain, arguments))


def _indices(subscript: tex.Tokens) -> list[tex.Tokens]:
    if all(token.isdigit() or tex.is_letter(token) for token in subscript):
        return [(token,) for token in subscript]
    return tex.split(subscript, ",")[0]


@dataclass(frozen=True)
class Average:
    r"""One of E, Var, Cov and Pr, perhaps with a condition after ``\mid``."""

    kind: str
    weights: Sequence[float]

    def read(self, parser: Parser) -> Formula:
        token, conditions = parser.last, []
        parser.skip_gaps()
        if parser.next in ("(", "["):
            (inside, *given), _ = tex.split(parser.bracketed(), [r"\mid"])
            conditions = [_condition(parser, c) for g in given for c in tex.split(g, ",")[0]]
            if self.kind == "Pr":
                bodies = [parser.condition(inside)]
            else:
                bodies = [parser.read(one) for one in tex.split(inside, ",")[0]]
            if self.kind == "E" and parser.next == "^":  # E(X - m)^2 is the mean of a square.
                bodies = [parser.raised(bodies[0], parser.script("^"))]
        else:
            bodies = [parser.power()]
        if len(bodies) != 1 + (self.kind == "Cov"):
            raise parser.fault(f"{self.kind} has the wrong number of arguments", token)

        def average(at: Point) -> Any:
            rows = []
            for outcome, weight in enumerate(self.weights):
                at[USING].keep_time()
                there = {**at, OUTCOME: outcome}
                if all(holds(at, there) for holds in conditions):
                    rows.append((weight, [body(there) for body in bodies]))
            total = math.fsum(weight for weight, _ in rows)
            a, b = (sum(weight * row[side] for weight, row in rows) / total for side in (0, -1))
            if self.kind in ("E", "Pr"):
                return a
            return sum(weight * (row[0] - a) * (row[-1] - b) for weight, row in rows) / total

        return applied(token, lambda _, value: value, average)


def _condition(parser: Parser, tokens: tex.Tokens) -> Callable[[Point, Point], Any]:
    """Whether another outcome lies in an event, or gives a variable the value that it has now."""
    if tex.split(tokens, operations.COMPARISONS)[1]:
        event = parser.condition(tokens)
        return lambda _, there: event(there)
    given = parser.reading.symbols.get(tokens)
    if given is not None and not isinstance(given, Variable):
        return lambda *_: True
    value = parser.aside(tokens) if given is None else given.now
    return lambda at, there: np.array_equal(value(at), value(there))


def sample_space(
    rng: np.random.Generator,
    derived: Callable[..., Mapping[str, Any]],
    independent: Mapping[str, Distribution],
) -> dict[str, Any]:
    """The symbols of the `independent` variables, of those `derived` from them, and of averages."""
    outcomes, weights = [], []
    for choice in itertools.product(*independent.values()):
        drawn = {name: value for name, (value, _) in zip(independent, choice, strict=True)}
        outcomes.append(drawn | dict(derived(**drawn)))
        weights.append(math.prod(probability for _, probability in choice))
    observed = int(rng.integers(len(outcomes)))
    variables = {name: Variable([one[name] for one in outcomes], observed) for name in outcomes[0]}
    averages = {rf"\mathrm{{{kind}}}": Average(kind, weights) for kind in ("E", "Var", "Cov")}
    return {**variables, **averages, r"\Pr": Average("Pr", weights)}
