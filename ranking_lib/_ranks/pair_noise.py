"""Draws of the noise in the test of every pair, from which the critical values are read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from .._core.arrays import standardised
from .._core.validation import Array

LARGE = 500  # Past this many objects, most of the time goes on work with their covariance.
_SAME_NOISE = 1e-6  # A difference's sd is at least this share of its parts': less is rounding.
_MOST_BLOCKS = 200  # More items are resampled in random blocks, which keeps their mean's skewness.
# A resample's sd counts as at least this share of the sample's. Otherwise one wild result, by being
# left out, would raise the critical values of all the other objects without limit.
_LEAST_SD = 1 / 6


def difference_sds(covariance: Array) -> Array:
    """The sd of each difference of two estimates."""
    apart = np.add.outer(covariance.diagonal(), covariance.diagonal())
    return np.sqrt(np.maximum(apart - 2 * covariance, _SAME_NOISE**2 * apart))


def noise_factor(covariance: Array) -> Array:
    """A matrix that turns independent standard Gaussians into noise with this covariance.

    For a `LARGE` table it is lower triangular, which halves the time of a product.
    """
    sds = np.sqrt(covariance.diagonal().clip(0))
    units = np.where(sds > 0, sds, 1)  # Without these, a huge error would swamp the small ones.
    correlations = covariance / np.outer(units, units)
    # Cholesky's factor is ten times quicker for a large table, but rounding can defeat it.
    factor, failed = linalg.lapack.dpotrf(correlations + 1e-13 * np.eye(len(sds)), lower=True)
    if failed or len(sds) <= LARGE:
        variances, axes = np.linalg.eigh(correlations)
        factor = axes * np.sqrt(variances.clip(0))
        factor = np.linalg.qr(factor.T).R.T if len(sds) > LARGE else factor
    return sds[:, None] * factor


@dataclass(frozen=True, eq=False)
class GaussianNoise:
    """The z statistics of tied objects whose estimates have this `covariance`.

    Single precision halves the time, and is far finer than the draws' own error.
    """

    covariance: Array
    df = np.inf
    source = "draws of the noise"

    def draw(self, draws: int, rng: np.random.Generator) -> Array:
        """A column for each draw."""
        factor = noise_factor(self.covariance / (self.covariance.max() or 1))
        return (factor @ rng.standard_normal((len(factor), draws))).astype(np.float32)

    @cached_property
    def _scales(self) -> Array:
        sds = difference_sds(self.covariance / (self.covariance.max() or 1))
        return 1 / np.where(sds > 1e-30, sds, np.inf).astype(np.float32)

    def statistics(self, i: int, drawn: Array, start: int = 0) -> Array:
        """Of object `i` against each object (row) from `start` on, in each draw (column)."""
        differences = drawn[i] - drawn[start:]
        differences *= self._scales[i, start:, None]
        return differences


@dataclass(frozen=True, eq=False)
class BootstrapNoise:
    """The paired t statistics of resampled items, whose results less their means are `items`."""

    items: Array
    source = "bootstrap resamples of the items"

    @classmethod
    def of(cls, deviations: Array, rng: np.random.Generator) -> "BootstrapNoise":
        blocks = np.array_split(rng.permutation(len(deviations)), _MOST_BLOCKS)
        return cls(np.array([deviations[rows].sum(axis=0) for rows in blocks if len(rows)]))

    @property
    def df(self) -> int:
        return len(self.items) - 1

    def draw(self, draws: int, rng: np.random.Generator) -> Array:
        """The share of each resample (column) that each item has."""
        n = len(self.items)
        return rng.multinomial(n, np.full(n, 1 / n), draws).T.astype(np.float32) / n

    def statistics(self, i: int, drawn: Array, start: int = 0) -> Array:
        """As for `GaussianNoise`. A resample in which a pair's gaps are all alike gives 0."""
        gaps = standardised(self.items[:, [i]] - self.items[:, start:]).T.astype(np.float32)
        means = gaps @ drawn
        variances = gaps**2 @ drawn - means**2
        means *= variances > 1e-5
        return means / np.sqrt(np.maximum(variances, _LEAST_SD**2) / self.df)


PairNoise = GaussianNoise | BootstrapNoise
