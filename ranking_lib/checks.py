"""Compare independent routes to one quantity.

`verify` compares two formulas at random points, and `check` holds the book's equations to their
references. Checking a formula needs only NumPy and mpmath.
"""

import math
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from ._core.monte_carlo import Estimate, mean_of, std_of, variance_of
from ._core.validation import Seed, generator, one_of, whole_number
from ._printed import routes, tex
from ._printed.arithmetic import DIGITS, NoValue, Undecided, shared_digits
from ._printed.comparison import STANDARD_ERRORS, Verdict, compare, is_vague
from ._printed.displays import BY_VALUE, DISPLAYS, Printed, find
from ._printed.operators import integrals_in
from ._printed.tex import Unreadable
from .display import Shown, table

__all__ = [
    "BY_VALUE",
    "DISPLAYS",
    "CheckFailed",
    "Estimate",
    "Undecided",
    "Unreadable",
    "Verdict",
    "check",
    "mean_of",
    "report",
    "std_of",
    "variance_of",
    "verify",
]

MOST_POINTS = 10_000


def verify(
    formula: str | Callable[..., Any] | Estimate | float,
    other: str | Callable[..., Any] | Estimate | float,
    *,
    over: Mapping[str, tuple[float, float]] | None = None,
    where: Mapping[str, Any] | None = None,
    points: int = 20,
    rng: Seed = None,
) -> Verdict:
    r"""Compare two routes to one quantity at random points, and look for a counterexample.

    Two numbers agree if they share 9 significant digits, and a simulation agrees if it lies within
    4 standard errors. A difference is confirmed with more digits before it is reported. Agreement
    is evidence, and not proof. :doc:`your-derivation` lists the TeX that is understood.

    Parameters
    ----------
    formula, other : str, function, number or Estimate
        TeX, or a function that takes the symbols as keywords and returns a number or an `Estimate`
        from a simulation. It gets the symbols that it names, and may name λ ``lambda_``.
    over : dict, optional
        A range for each symbol, such as ``{"sigma": (0.2, 5.0), "N": (2, 50)}``. Two integers mean
        whole numbers, with both ends. A Greek letter needs no backslash. The same `over`, `points`
        and seed give the same points, so the steps of a derivation can share them.
    where : dict, optional
        Fixed values and functions, as in `check`.
    points : int
        How many points to draw.
    rng : int or Generator, optional
        The source of the points.

    Returns
    -------
    Verdict

    Raises
    ------
    Unreadable
        A ValueError. The TeX is not understood, is ambiguous, or has over 4,000 characters or 40
        levels of nesting. The message points to the place.
    Undecided
        A ValueError. No counterexample was found, but a route has no value at some point, or the
        TeX took over 20 seconds, or a simulation is too vague. That means a standard error of over
        5% of the value (over 0.05 if the value is 0) at half the points or more.

    Examples
    --------
    >>> mean = r"\sum_{k=0}^\infty k\,\frac{a^k e^{-a}}{k!}"
    >>> verify(mean, "a", over={"a": (0.1, 9.0)}, rng=0).agrees
    True
    >>> verify(r"(n + 1)^2", "n^2 + 1", over={"n": (0, 1)}, rng=0)
    They differ at n = 1:
      4.0 against 2.0.
    """
    over, where = _by_symbol("over", over), _by_symbol("where", where)
    if len({*map(tex.name, (*over, *where))}) < len(over) + len(where):
        raise ValueError("over and where must give each symbol once between them")
    drawn = routes.draw(over, whole_number("points", points, 1, MOST_POINTS), generator(rng))
    given = {"formula": formula, "other": other}
    # The TeX is read first, so that a fault in it is reported before a simulation runs.
    in_turn = sorted(given, key=lambda name: callable(given[name]))
    both = {name: routes.route(name, given[name], drawn, where) for name in in_turn}
    integrals = max(integrals_in(formula), integrals_in(other))
    return compare({"first": both["formula"], "second": both["other"]}, drawn, integrals)


def _by_symbol(name: str, given: Any) -> Mapping[str, Any]:
    given = {} if given is None else given
    if not (isinstance(given, Mapping) and all(isinstance(k, str) and tex.name(k) for k in given)):
        raise TypeError(f"{name} must be a dict whose keys name symbols, not {given!r}")
    return given


class CheckFailed(AssertionError):
    """Two routes to one quantity disagree."""


@dataclass(frozen=True)
class Check:
    """A check that passed: one row of the ledger. A route that was not taken is None."""

    paper: str
    equation: str
    quantity: str
    reference: float | None
    library: float | None
    digits: float | None
    simulation: str | None
    simulation_z: float | None
    labels: tuple[str, ...] = ()
    """The book's equations that it checks."""
    route: str = "library"
    """What computed `library`."""
    printed: float | None = None
    """The value of the first equation's own TeX."""
    parts: tuple[int, ...] = ()
    """Which of that display's statements were evaluated."""
    misprints: int = 0
    """How many alterations of the TeX were tried. The check failed on each."""
    misprint: str = ""
    """One of those, in words."""
    unchecked_power: bool = False
    """Whether the statement has a power on its left side, which was not evaluated."""

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return report(self)._repr_mimebundle_(**options)


def check(
    paper: str,
    equation: str | int,
    quantity: str,
    *,
    reference: Any = None,
    library: Any = None,
    simulated: Estimate | None = None,
    route: str = "library",
    label: str | Sequence[str] = (),
    where: Mapping[str, Any] | None = None,
    part: int = 1,
    side: int | None = None,
    inert: Collection[str] = (),
    left: Mapping[str, Any] | None = None,
) -> Check:
    r"""Require two or more routes to one quantity to agree.

    The reference, the library and the displayed formula must share 9 significant digits, and two
    fractions must be equal. A simulation must lie within 4 standard errors. Neither tolerance can
    be changed. A simulation also fails if its standard error is over 5% of the value, or over
    0.05 if the value is 0, since so vague a one would hide a real fault.

    Parameters
    ----------
    paper : {"zuk", "gaudel", "book"}
        Whose result it is.
    equation : int or str
        The paper's equation number, or a short name.
    quantity : str
        What is compared, in a few words.
    reference : mpmath number, Fraction or float, optional
        The value from mpmath or from exact enumeration.
    library : float or Fraction, optional
        The value from the library, or from the formula under test.
    simulated : Estimate, optional
        From `mean_of`, `std_of` or `variance_of`.
    route : str
        What computed `library`, if the library did not: "chapter's code", say.
    label : str or sequence of str
        The book's equations that this checks, which must exist. Without `where` their TeX is not
        read, which draws a warning for an equation that is in `DISPLAYS` and not in `BY_VALUE`.
    where : dict, optional
        Values for the symbols of the first of those, whose TeX is then evaluated. Each of its
        terms is also left out in turn, and the check must notice.
    part, side : int
        Which statement of the display to evaluate, and which side of it, counting from 1. By
        default every side that is a formula, in the first statement.
    inert : collection of str
        Terms whose absence can be noticed at no point, such as one that integrates to zero.
    left : dict, optional
        Values for the symbols on the left side, which is then evaluated too. If the display
        gives a variance, pass the standard deviation here, and its square is checked.

    Raises
    ------
    CheckFailed

    Examples
    --------
    >>> check("zuk", 5, "mean of τ", reference=Fraction(3, 4), library=0.75).digits
    16.0
    >>> DISPLAYS["eq-disc"] = r"A = \pi r^2"
    >>> check("book", "disc", "area", label="eq-disc", where={"r": 1.5}, library=9 * math.pi / 4)
    Check(...printed=7.068...)
    """
    one_of("paper", paper, ("zuk", "gaudel", "book"))
    if sum(given is not None for given in (reference, library, simulated, where)) < 2:
        raise ValueError("a check needs at least two of reference, library, simulated and where")
    labels = (label,) if isinstance(label, str) else tuple(label)
    title = f"{paper} {equation}, {quantity}"
    digits, z = [], None
    try:
        sources = [find(one) for one in labels]
    except ValueError as fault:
        raise CheckFailed(f"{title}: {fault}") from None
    if where is None and labels and labels[0] in DISPLAYS.keys() - BY_VALUE:
        warnings.warn(f"{title}: the TeX of {labels[0]} is not checked: give where=", stacklevel=2)
    if reference is not None and library is not None:
        digits.append(shared_digits(reference, library))
        exact = isinstance(reference, Fraction) and isinstance(library, Fraction)
        if not digits[0] >= DIGITS or (exact and reference != library):
            raise CheckFailed(
                f"{title}: the reference {reference} and {library}, from the {route}, "
                f"share {digits[0]:.1f} digits"
            )
    as_printed: dict[str, Any] = {}
    if where is not None:
        wanted = library if reference is None else reference
        if wanted is None or not labels:
            raise ValueError("where needs a label, and a reference or library to compare with")
        try:
            formula = Printed(sources[0], where, part, side, left, wanted)
        except (NoValue, ValueError) as fault:
            raise CheckFailed(f"{title}: {labels[0]} cannot be evaluated: {fault}") from fault
        digits.append(_printed_digits(formula, wanted, f"{title}: {labels[0]}"))
        as_printed = {
            "printed": formula.values[-1],
            "unchecked_power": formula.unchecked_power,
            "parts": tuple(formula.parts),
            **_misprints_caught(formula, wanted, inert, f"{title}: {labels[0]}"),
        }
    if simulated is not None:
        theory = float(reference if library is None else library)
        gap, error = simulated.value - theory, simulated.standard_error
        z = gap / error if 0 < error < math.inf else 0.0 if gap == 0 else math.inf
        if not abs(z) <= STANDARD_ERRORS:
            raise CheckFailed(
                f"{title}: the simulation's {simulated} is {z:.1f} standard errors from {theory}"
            )
        if is_vague(error, theory):
            raise CheckFailed(
                f"{title}: the simulation's {simulated} is too vague: run more repeats"
            )
    return Check(
        paper,
        str(equation),
        quantity,
        None if reference is None else float(reference),
        None if library is None else float(library),
        min(digits, default=None),
        None if simulated is None else str(simulated),
        z,
        labels,
        route,
        **as_printed,
    )


def report(*checks: Check) -> Shown:
    """Show checks side by side. The book's ledger gathers every check that a chapter shows."""
    values = {
        "Reference": [one.reference for one in checks],
        "Formula shown": [one.printed for one in checks],
    }
    for route in dict.fromkeys(one.route for one in checks):
        heading = route[:1].upper() + route[1:]
        if heading in values:
            heading += " (second)"
        values[heading] = [one.library if one.route == route else None for one in checks]
    columns: dict[str, list[Any]] = {
        "Quantity": [one.quantity for one in checks],
        **values,
        "Digits": [one.digits for one in checks],
        "Simulation": [one.simulation for one in checks],
        "z": [one.simulation_z for one in checks],
    }
    shown = table(
        {name: cells for name, cells in columns.items() if any(c is not None for c in cells)},
        dict.fromkeys(values, ".7g") | {"Digits": ".0f", "z": "+.1f"},
    )
    rows = [asdict(one) for one in checks]
    return Shown(shown.text, shown.markdown, {"ranking_lib_checks": rows})


def _printed_digits(formula: Printed, wanted: Any, title: str) -> float:
    """The digits that the worst side shares with `wanted`, if they are enough."""
    digits, value = min((shared_digits(wanted, value), value) for value in formula.values)
    if not digits >= DIGITS:
        raise CheckFailed(f"{title} as shown gives {value}, and not {wanted}")
    return digits


def _misprints_caught(
    formula: Printed, wanted: Any, inert: Collection[str], title: str
) -> dict[str, Any]:
    """Leave out each term in turn, and require the comparison with `wanted` to fail."""
    misprints = list(formula.misprints(inert))
    missed = [
        term
        for term, values in misprints
        if all(shared_digits(wanted, value) >= DIGITS for value in values)
    ]
    if missed:
        raise CheckFailed(
            f"{title} would pass without {' or '.join(dict.fromkeys(missed))}. "
            "Choose a point at which no term is 0 and no factor 1"
        )
    # A term of about eight characters is easy to find in the formula, and short enough to quote.
    valued = [(abs(len(t) - 8), t, x) for t, (*_, x) in misprints if shared_digits(wanted, x) < 3]
    words = [
        f"without `{term}` it gives {x:.3g}" for _, term, x in sorted(valued) if math.isfinite(x)
    ]
    return {"misprints": len(misprints), "misprint": words[0] if words else ""}
