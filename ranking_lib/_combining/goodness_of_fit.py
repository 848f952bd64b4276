"""Whether a fitted model explains a histogram: a posterior predictive check, with Pearson's X²."""

import numpy as np
from scipy import stats

from .._core.validation import Array

FEWEST_EXPECTED = 5  # in a cell: the usual condition for the chi-squared approximation


def predictive_pvalue(histogram: Array, expected: Array, weights: Array) -> float:
    """The probability that a new histogram from the model would fit it as badly as this one.

    `expected` has a row of expected counts for each point of the posterior, whose probabilities
    are `weights`.
    """
    starts = _cell_starts(weights @ expected)
    if len(starts) == 1:
        return 1.0
    observed, expected = np.add.reduceat(histogram, starts), np.add.reduceat(expected, starts, 1)
    discrepancies = np.sum((observed - expected) ** 2 / expected, axis=1)
    return min(1.0, float(weights @ stats.chi2.sf(discrepancies, len(starts) - 1)))


def _cell_starts(expected: Array) -> list[int]:
    """The first bin of each cell. A cell ends once it, and all that is left, expect enough."""
    starts = [0]
    for end in range(1, len(expected)):
        if min(expected[starts[-1] : end].sum(), expected[end:].sum()) >= FEWEST_EXPECTED:
            starts.append(end)
    return starts
