"""What rankers share when the labels are permuted, so that no feature is relevant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._core.arrays import membership
from .._core.intersections import expected_intersection_sizes
from .._core.result import Result
from .._core.validation import Array, real_number

BAND = (0.025, 0.975)  # the middle 95% of the permutations


@dataclass(frozen=True, repr=False, eq=False)
class NullCurve(Result):
    """How many features the rankers' top lists share under permuted labels.

    Attributes
    ----------
    mean : numpy.ndarray
        Element ``n - 1`` is the mean number shared by all the top-n lists.
    band : tuple of numpy.ndarray
        The 2.5% and 97.5% points over the permutations, at each n separately.
    n_lists : int
        The number of rankers.
    """

    mean: Array
    band: tuple[Array, Array]
    n_lists: int = 2

    def d_corr(self, pool: float, size: float) -> float:
        """The smaller pool in which random lists would share as much as these rankers do.

        For two rankers and all d features it is n² / mean(n). Another pool shrinks by the same
        factor as d does at the same fraction ``size / pool``. The result is kept between `size`
        and `pool`.
        """
        pool = real_number("pool", pool, 0)
        size = real_number("size", size, 0, pool)
        if size == 0:
            return pool
        d = len(self.mean)
        shared = np.interp(d * size / pool, np.arange(d + 1), np.append(0, self.mean)) * pool / d
        if shared == 0:
            return pool
        return float(np.clip(size * (size / shared) ** (1 / (self.n_lists - 1)), size, pool))

    def _title(self) -> str:
        return "Features shared under permuted labels"

    def _rows(self) -> list[tuple[str, str]]:
        d, (low, high) = len(self.mean), self.band
        return [
            (
                f"top {n:,}",
                f"{self.mean[n - 1]:.1f} (95% band {low[n - 1]:.0f} to {high[n - 1]:.0f}); "
                f"random lists share {d * (n / d) ** self.n_lists:.1f}",
            )
            for n in sorted({max(1, d // part) for part in (100, 10, 2)})
        ]


def null_of(scores: Sequence[Array]) -> NullCurve:
    """The null curve from each ranker's scores, which have one row for each permutation."""
    curves = [expected_intersection_sizes(lists) for lists in zip(*scores, strict=True)]
    return summarised(curves, len(scores))


def summarised(curves: Sequence[Array], n_lists: int = 2) -> NullCurve:
    """The null curve from the intersection curve of each permutation."""
    low, high = np.quantile(curves, BAND, axis=0)
    return NullCurve(np.mean(curves, axis=0), (low, high), n_lists)


def relevant_found(scores: Array, relevant: Array, lengths: Array) -> Array:
    """The paper's m: how many of the `relevant` features a top list of each length holds."""
    return np.array([membership(scores, n)[relevant].sum() for n in lengths])


def published_mean(null: NullCurve, p: int, found: Array, lengths: Array) -> Array:
    """The paper's mean intersection, for lists that hold `found` of the `p` relevant features."""
    mean = np.zeros(len(lengths))
    for pool, sizes in (p, found), (len(null.mean) - p, lengths - found):
        taken = np.clip(sizes, 0, pool)  # Shares of a tie may add up to a rounding error more.
        mean += [size and size**2 / null.d_corr(pool, size) for size in taken]
    return mean
