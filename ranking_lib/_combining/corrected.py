"""The corrected model of the intersection curve, and the count of relevant features it implies.

Two methods score a relevant feature as correlated Gaussians, shifted upwards from the standard
Gaussian scores of the others. On those others they agree much as they do under permuted labels.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from .._core.intersections import expected_intersection_sizes
from .._core.result import Result
from .._core.validation import Array

_THRESHOLDS = np.linspace(14, -6, 401)  # from above the highest shift to below every score
_STARTING_SHIFTS = (2, 5)  # a flat curve and a sharp peak, which have separate minima
# Past a shift of 8 the curve no longer changes, and an excess past a half would replace the null
# curve and not adjust it.
_SHAPE_BOUNDS = (1, 0, -0.5), (8, 0.999, 0.5)
# Of chi-squared at 5%. A short curve fits almost any count, and then gets the least allowed.
_CRITICAL_VALUE = 3.84
_ROUNDING = 1e-11  # Scores that differ by less than this fraction are tied.


@dataclass(frozen=True, repr=False, eq=False)
class FittedCurve(Result):
    """An intersection curve and the corrected model's least-squares fit to it.

    Attributes
    ----------
    measured : numpy.ndarray
        Element ``n - 1`` is the number shared by the two top-n lists.
    fitted : numpy.ndarray
        The model's mean for the same. The model has no ties, so it is too high for a list that ends
        inside a large one.
    count : int
        The number of relevant features that the two rankings suggest. It is sought within the
        interval that `estimate_relevant` gives.
    shift : float
        How many standard deviations the relevant features score above the others.
    correlation : float
        Of the two methods' scores, among the relevant features.
    excess : float
        On irrelevant features, the fraction of the way that the fit moves from the null curve
        towards perfect agreement.
    null : numpy.ndarray
        The mean of the same curve under permuted labels.
    converged : bool
        Whether the search for the four numbers converged.

    Notes
    -----
    The chapter ``experiment`` derives the model, a mixture of two groups of features in which the
    relevant group has bivariate Gaussian scores.

    References
    ----------
    Li, Q., Brown, J. B., Huang, H. and Bickel, P. J. (2011). Measuring reproducibility of
    high-throughput experiments. Annals of Applied Statistics 5, 1752–1779.
    """

    measured: Array
    fitted: Array
    count: int
    shift: float
    correlation: float
    excess: float
    null: Array
    converged: bool = True

    def _title(self) -> str:
        failure = "" if self.converged else " (the fit did not converge)"
        return f"The corrected model, fitted to the intersection curve{failure}"

    def _rows(self) -> list[tuple[str, str]]:
        return [
            ("count", f"{self.count:,}"),
            ("shift", f"{self.shift:.2f}"),
            ("correlation", f"{self.correlation:.2f}"),
            ("excess", f"{self.excess:.2f}"),
            ("largest error", f"{np.abs(self.fitted - self.measured).max():.1f} features"),
        ]


def corrected_curve(
    null: Array, n: Array, p: float, shift: float, correlation: float, excess: float
) -> Array:
    """The mean intersection of two top-`n` lists, given the `null` curve for every length."""
    d = len(null)
    lengths = (d - p) * special.ndtr(-_THRESHOLDS) + p * special.ndtr(shift - _THRESHOLDS)
    t = np.interp(n, lengths, _THRESHOLDS)
    for _ in range(2):  # Newton's method sharpens the threshold that n features pass
        gap = (d - p) * special.ndtr(-t) + p * special.ndtr(shift - t) - n
        density = (d - p) * np.exp(-(t**2) / 2) + p * np.exp(-((t - shift) ** 2) / 2)
        t += np.clip(gap / density * math.sqrt(2 * math.pi), -0.05, 0.05)
    passing = special.ndtr(-t)
    if_permuted = np.interp(passing * d, np.arange(d + 1), np.append(0, null)) / d
    irrelevant = np.maximum(if_permuted + excess * (passing - if_permuted), 0)
    # Owen's T gives the probability that two correlated Gaussians both pass one threshold.
    slope = math.sqrt((1 - correlation) / (1 + correlation))
    relevant = special.ndtr(shift - t) - 2 * special.owens_t(t - shift, slope)
    return (d - p) * irrelevant + p * relevant


def fit_curve(scores: Sequence[Array], null: Array, interval: tuple[int, int]) -> FittedCurve:
    """Fit the model to two rankers' scores, with a count that lies within `interval`.

    There are several starts, because the squared error has false minima.
    """
    d, (low, high), measured = len(null), interval, expected_intersection_sizes(scores)
    if high == 0:
        return FittedCurve(measured, null, 0, 0, 0, 0, null)
    n = np.unique(np.ceil(d * np.linspace(0, 1, 200)[1:] ** 2).astype(int))
    # The number that a list does not share is a count, whose variance is about its own size. A list
    # that ends inside a tie is partly a random choice, which the model does not describe.
    error = np.sqrt(1 + n - measured[n - 1] + sum(_others_tied(one, n) for one in scores))

    def residuals(parameters: Array) -> Array:
        return (corrected_curve(null, n, *parameters) - measured[n - 1]) / error

    def polished(shift: float, high: float = high) -> optimize.OptimizeResult:
        counts = np.unique(np.clip(d * np.linspace(0.02, 0.95, 20) ** 2, low, high))
        starts = np.array([(p, shift, 0.7, 0) for p in counts])
        start = min(starts, key=lambda start: np.sum(residuals(start) ** 2))
        bounds = [max(0, low - 0.4), *_SHAPE_BOUNDS[0]], [high, *_SHAPE_BOUNDS[1]]
        steps = [start[0], 3, 1, 1]
        return optimize.least_squares(residuals, start, bounds=bounds, x_scale=steps, ftol=1e-4)

    best = min(map(polished, _STARTING_SHIFTS), key=lambda fit: fit.cost)
    fewest = polished(_STARTING_SHIFTS[1], low + 0.4)
    if 2 * (fewest.cost - best.cost) < _CRITICAL_VALUE:
        best = fewest
    count, (shift, correlation, excess) = round(best.x[0]), best.x[1:].tolist()
    fitted = corrected_curve(null, np.arange(1, d + 1), count, shift, correlation, excess)
    return FittedCurve(measured, fitted, count, shift, correlation, excess, null, best.success)


def _others_tied(scores: Array, n: Array) -> Array:
    """How many other features have the `n`-th highest score, apart from rounding errors."""
    in_order = np.sort(scores)[::-1]
    group = np.append(0, ~np.isclose(in_order[1:], in_order[:-1], _ROUNDING, atol=0)).cumsum()
    return np.bincount(group)[group[n - 1]] - 1
