"""Whether lists agree, and how far down. A list is an array of object numbers, best first."""

import itertools
from collections.abc import Sequence

import numpy as np
from scipy import special

from .._core.intersections import intersection_sizes
from .._core.validation import Array
from .overlap import INTRACLASS


def shared_counts(a: Array, b: Array) -> Array:
    """The intersection curve, to the end of the shorter list. Element 0 is for depth 1."""
    length = min(len(a), len(b))
    place_in_a = np.full(max(a.max(), b.max()) + 1, length)
    place_in_a[a[:length]] = np.arange(length)
    return intersection_sizes([place_in_a[b[:length]], np.arange(length)], length)


def tail(count: int, depth: int, n_objects: int) -> float:
    """The probability that unrelated lists of correlated objects share at least `count` names.

    The count is Pólya's. With no correlation, that is the hypergeometric distribution.
    """
    steps = np.arange(depth) * (INTRACLASS - 1 / n_objects)
    share, j = depth / n_objects, np.arange(depth + 1)
    hits, misses = (np.r_[0, np.log(start + steps).cumsum()] for start in (share, 1 - share))
    weights = hits + misses[::-1] - special.gammaln(j + 1) - special.gammaln(depth - j + 1)
    return float(special.softmax(weights)[count:].sum())


def pair_pvalue(a: Array, b: Array, n_objects: int, k: int) -> float:
    """Tests at one depth, its half, its quarter and so on down to 8, with Bonferroni's correction.

    The deepest is the top 5% of the objects, unless `k` or 20 is more. Further down, one factor
    that moves most of the objects makes unrelated lists agree more often than `tail` allows.
    """
    last = min(len(a), len(b), n_objects // 2, max(n_objects // 20, k, 20))
    if last == 0:
        return 1.0
    depths = [last // 2**i for i in range(max(1, (last // 8).bit_length()))]
    counts = shared_counts(a[:last], b[:last])
    return min(1.0, len(depths) * min(tail(counts[t - 1], t, n_objects) for t in depths))


def agreement_depth(lists: Sequence[Array], n_objects: int, k: int, level: float) -> int:
    """One more than the deepest cut below which some pair of lists still agrees at this `level`.

    The cuts are tested in a fixed sequence that stops at the first failure, so the error rate
    needs no correction for their number.
    """

    def agree_below(a: Array, b: Array, cut: int) -> bool:
        below = np.ones(max(a.max(), b.max()) + 1, bool)
        below[a[:cut]] = below[b[:cut]] = False
        left = n_objects - int(np.count_nonzero(~below))
        return pair_pvalue(a[below[a]], b[below[b]], left, k) <= level

    depth, cut = 0, 0
    while any(agree_below(a, b, cut) for a, b in itertools.combinations(lists, 2)):
        depth, cut = cut + 1, cut + max(1, cut // 10)
    return depth
