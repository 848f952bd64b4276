"""What an author writes in ``book/steps/NAME.py``: the values for each run of displays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate

from .probability import Distribution, sample_space

Values = dict[str, Any]
"""By symbol: a number, list or function, as `check` takes them, or a formula in TeX."""

ROUNDED = "the rounded numbers"
"""The key of the true values that a worked example prints as decimals."""


class Point:
    """The values that were drawn, as attributes, and the generator for anything else."""

    def __init__(self, drawn: Mapping[str, Any], seed: int) -> None:
        self.drawn, self.rng = drawn, np.random.default_rng(seed)

    def __getattr__(self, name: str) -> Any:
        if name.removesuffix("_") not in self.drawn:
            raise AttributeError(f"the section gives no range for {name}")
        return self.drawn[name.removesuffix("_")]

    def random(
        self, derived: Callable[..., Values] = lambda **_: {}, /, **independent: Distribution
    ) -> Values:
        """Independent random variables, and those that a function of them returns by symbol."""
        return sample_space(self.rng, derived, independent)


@dataclass
class Section:
    """A run of displays that share their values. It lasts until the next section starts.

    `start` and the keys of `definitions`, `means`, `approximations`, `unchecked`, `simulations`
    and `misprinted` name a statement by its first few signs of TeX, or by its display's label.
    """

    start: str
    over: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """A range for each free symbol, as in `verify`."""
    definitions: Sequence[str] = ()
    """Statements that define or assume. A name that one defines has that value from then on."""
    means: Mapping[str, str] = field(default_factory=dict)
    """For a bare formula, the quantity that it equals. For a condition, an equivalent one."""
    approximations: Mapping[str, float | str] = field(default_factory=dict)
    """The largest relative error over the ranges, or the label of the equation whose check
    bounds the error."""
    unchecked: Mapping[str, str] = field(default_factory=dict)
    """The reason, which the ledger prints."""
    reads: Mapping[str, str] = field(default_factory=dict)
    """Notation that cannot be evaluated, such as dots, with the TeX to read in its place."""
    inert: Sequence[str] = ()
    """Stretches of TeX in which a changed digit leaves the statement true."""
    simulations: Mapping[str, Callable[[Point], Estimate]] = field(default_factory=dict)
    """A simulation of the statement's left side."""
    misprinted: Mapping[str, str] = field(default_factory=dict)
    """The display as its paper prints it, which must fail."""
    points: int | None = None
    values: Callable[[Point], Values] = lambda _: {}

    def __call__(self, values: Callable[[Point], Values]) -> Callable[[Point], Values]:
        """As a decorator, take the function that gives the other symbols their values."""
        self.values = values
        return values


class Chapter:
    """The sections of one chapter, in reading order."""

    def __init__(self) -> None:
        self.sections: list[Section] = []

    def section(self, start: str, **fields: Any) -> Section:
        self.sections.append(Section(start, **fields))
        return self.sections[-1]
