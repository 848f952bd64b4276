"""How alike two rankings are. Ties are broken at random, and each measure is the expectation."""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from .alignment import aligned, check_unique
from .arrays import membership
from .intersections import expected_intersection_sizes
from .numeric import as_container, numbers
from .validation import Array, whole_number


def pair_agreement(a: ArrayLike, b: ArrayLike) -> float:
    r"""The fraction of pairs that two rankings put in the same order (Zuk et al., eq. 1).

    This is the paper's :math:`\tau`, which is (1 + the usual Kendall's τ)/2. A pair that is
    tied in either ranking counts one half.

    Parameters
    ----------
    a, b : array_like
        One score per object; higher is better. Two Series or dicts are matched by label.

    Notes
    -----
    The chapter ``measures`` defines it, and relates it to Kendall's rank correlation.

    References
    ----------
    Zuk, Ein-Dor and Domany (2007). Ranking under uncertainty.

    Examples
    --------
    >>> pair_agreement([4, 3, 2, 1], [4, 2, 3, 1])  # one pair in six is swapped
    0.8333333333333334
    """
    first, second = _aligned(a, b)
    if len(first) < 2:
        raise ValueError("a and b must hold at least 2 objects to make a pair")
    pairs = math.comb(len(first), 2)
    untied = [
        pairs - int(np.sum(size * (size - 1) // 2))
        for size in (np.unique(scores, return_counts=True)[1] for scores in (first, second))
    ]
    if 0 in untied:
        return 0.5
    # SciPy's τ-b is (agreeing - disagreeing pairs) / sqrt(untied pairs of a × untied pairs of b).
    lead = round(stats.kendalltau(first, second).statistic * math.sqrt(math.prod(untied)))
    return (pairs + lead) / (2 * pairs)


def top_k_overlap(a: ArrayLike, b: ArrayLike, k: int) -> float:
    """The fraction of objects that two top-`k` lists share (Zuk et al., eq. 2).

    Parameters
    ----------
    a, b : array_like
        One score per object; higher is better. Two Series or dicts are matched by label.
    k : int
        The length of each list.

    Notes
    -----
    The chapter ``measures`` defines it. Ties at the cut are broken at random, and the result is
    the expected overlap.

    References
    ----------
    Zuk, Ein-Dor and Domany (2007). Ranking under uncertainty.

    Examples
    --------
    >>> top_k_overlap([4, 3, 2, 1], [4, 2, 3, 1], 2)
    0.5
    """
    first, second = _aligned(a, b)
    k = whole_number("k", k, 1, len(first))
    both = membership(first, k) * membership(second, k)
    return math.fsum(both[both > 0]) / k


def intersection_curve(a: ArrayLike, b: ArrayLike) -> Array:
    """The number of objects that two top-k lists share, for every k.

    Parameters
    ----------
    a, b : array_like
        One score per object; higher is better. Two Series or dicts are matched by label.

    Returns
    -------
    numpy.ndarray
        Element ``k - 1`` is the number shared by the two top-k lists.

    Notes
    -----
    The chapter ``intersection-laws`` derives what to expect of this curve.

    References
    ----------
    Gaudel and Cornuéjols. Combining feature ranking methods for high dimensional data analysis.

    Examples
    --------
    >>> intersection_curve([4, 3, 2, 1], [4, 2, 3, 1])
    array([1., 1., 3., 4.])
    """
    return expected_intersection_sizes(_aligned(a, b))


def _scores(name: str, values: ArrayLike) -> Array:
    """Floats in the order of the values. Large integers would round to ties, so they are ranked."""
    scores, given = numbers(name, values, finite=False), np.asarray(values)
    return (
        stats.rankdata(given)
        if given.dtype.kind in "iu" and np.any(np.abs(scores) > 2**53)
        else scores
    )


def _aligned(a: Any, b: Any) -> tuple[Array, Array]:
    """The two scores of each object that both rankings hold."""
    a, b = as_container("a", a), as_container("b", b)
    first, second = _scores("a", a), _scores("b", b)
    if isinstance(a, pd.Series) and isinstance(b, pd.Series) and not a.index.equals(b.index):
        check_unique("a", a.index)
        second = aligned("b", pd.Series(second, b.index), a, "a").to_numpy()
        first, second = first[~np.isnan(second)], second[~np.isnan(second)]
        if dropped := len(a) + len(b) - 2 * len(first):
            warnings.warn(
                f"a and b are compared on their {len(first)} shared labels; dropped {dropped} "
                f"({len(a) - len(first)} only in a, {len(b) - len(first)} only in b)",
                stacklevel=3,
            )
    if len(first) != len(second):
        raise ValueError(f"a and b must have the same length, not {len(first)} and {len(second)}")
    if len(first) == 0:
        raise ValueError("a and b are empty")
    return first, second
