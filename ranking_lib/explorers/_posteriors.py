"""An explorer of shrinkage, on the four candidates of the chapter ``best-list``."""

from functools import partial

import numpy as np
from scipy import special

from .._core.validation import Array
from .._model.prior import gaussian_posterior
from ..plotting import BLUE, GREEN, PURPLE, RED
from ._explorer import INK, PALE, Axis, Control, Explorer, Grid, Panel, Series

NAMES, COLORS = "ABCD", (RED, GREEN, PURPLE, BLUE)
ESTIMATES = (4.0, 1.2, 1.3, 2.4)
CUT = special.ndtri(0.9)
RULES = ("estimate", "z-score", "shrunk", "probability")


def posteriors() -> Explorer:
    """Four schools' posteriors under a standard Gaussian prior, and their order by four rules."""
    stops = [0.25, 0.35, 0.5, 0.65, 0.8, 1, 1.3, 1.6, 2, 2.5, 3, 4]
    a, d = Control("Error of A", stops, 3), Control("Error of D", stops, 1)

    def places(a: float, d: float) -> Array:
        """Each school's place, from 0, under each rule."""
        s, error = np.array(ESTIMATES), np.array([a, 0.1, 0.25, d])
        mean, _, probability = _posterior(s, error)
        return np.argsort(np.argsort(-np.array([s, s / error, mean, probability]))).T

    def path(i: int, a: float, d: float) -> list[Series]:
        """A school's letter under each rule, with lines that stop short of the letters."""
        x, y = np.arange(4), -places(a, d)[i]
        steps = (np.arange(3)[:, None] + [0.16, 0.84, np.nan]).ravel()
        return [
            Series("line", "", COLORS[i], steps, np.interp(steps, x, y)),
            Series("text", "", COLORS[i], x, y, texts=[NAMES[i]] * 4),
        ]

    def first(rule: int, a: float, d: float) -> str:
        return f"school {NAMES[places(a, d)[:, rule].argmin()]}"

    return Explorer(
        "A posterior crosses the cut",
        "Lower the error of A. Its posterior moves towards its estimate, more of it passes the "
        "cut, and A climbs to first place by probability. Then put A back at 3, and raise the "
        "error of D: its posterior is pulled towards 0, and C takes the lead.",
        [a, d],
        Axis("true score", (-1.5, 5.4)),
        Axis("", (-3.25, 0.95), ticks=[(-i, name) for i, name in enumerate(NAMES)]),
        [
            Series("dashed", "cut of the top tenth", INK, [CUT, CUT], [-4, 1]),
            Series("dotted", "shrinkage", PALE, [], []),
            Grid(partial(_row, 0), a),
            _row(1, 0.1),
            _row(2, 0.25),
            Grid(partial(_row, 3), d),
            Series("points", "shrunk estimate", INK, [], []),
            Series("rings", "estimate", INK, ESTIMATES, -np.arange(4)),
        ],
        [(f"first by {RULES[i]}", Grid(partial(first, i), a, d)) for i in (0, 3)],
        name="posteriors",
        panels=[
            Panel(
                Axis("rule that orders the list", (-0.3, 3.3), ticks=list(enumerate(RULES))),
                Axis("place", (-3.25, 0.25), ticks=[(-i, str(i + 1)) for i in range(4)]),
                [Grid(partial(path, i), a, d) for i in range(4)],
            )
        ],
    )


def _posterior(s: Array | float, error: Array | float) -> tuple[Array, Array, Array]:
    """The posterior's mean, its standard deviation, and its probability above the cut."""
    mean, sd = gaussian_posterior(s, error, mean=0, sd=1)
    return mean, sd, special.ndtr((mean - CUT) / sd)


def _row(i: int, error: float) -> list[Series]:
    """School `i`'s posterior, standing on the line y = −i. Every curve has the same height."""
    mean, sd, probability = _posterior(ESTIMATES[i], error)
    z = np.linspace([-3.5, np.clip((CUT - mean) / sd, -3.5, 3.5)], 3.5, 57).T
    x, y = mean + sd * z, 0.72 * np.exp(-z * z / 2) - i
    return [
        *[Series("band", "", COLORS[i], x[1], np.full(57, -i), y[1])] * 2,  # Twice is darker.
        Series("line", "", COLORS[i], x[0], y[0]),
        Series("dotted", "", PALE, [mean, ESTIMATES[i]], [-i, -i]),
        Series("points", "", INK, [mean], [-i]),
        Series("text", "", COLORS[i], [4.9], [0.5 - i], texts=[f"{probability:.0%}"]),
    ]
