"""The Bradley–Terry model with an advantage for one side: Firth's estimates, and their covariance.

The parameters are the objects' scores, and last the advantage. The chapter ``leaderboards`` and the
appendix ``methods-ranks`` derive each step.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg, sparse, special, stats

from .._core.validation import Array

_MOST_STEPS, _SHARED = 3000, 6  # Of Newton's method: in all, and with one inverse, which is slow.
# It ends at a step of this many standard errors, plus this many for each duel, which is rounding.
_SMALL_STEP, _ROUNDING = 1e-9, 1e-15
_HEAVY = 1e10  # Terms past this size are multiplied out singly, or they would round the rest away.
MOST_DUELS = 1e12  # With more, rounding can move an estimate by over 0.1% of its error.
_UNEVEN = "counts are too uneven: rounding defeats the fit, or an error passes a million"


@dataclass(frozen=True, eq=False)
class Duels:
    """Rows in which `a` meets `b`, among `n` objects. `side` is 1 where `a` has the advantage, -1
    where `b` has it, and otherwise 0."""

    n: int
    a: Array
    b: Array
    side: Array

    @property
    def pair(self) -> Array:
        return self.a * self.n + self.b

    @cached_property
    def design(self) -> sparse.csr_array:
        """A row's log odds are its row of this matrix times the parameters."""
        ones = np.ones(len(self.a))
        signs, columns = np.c_[ones, -ones, self.side], np.c_[self.a, self.b, self.n * ones]
        starts = 3 * np.arange(len(ones) + 1)
        return sparse.csr_array((signs.ravel(), columns.ravel().astype(int), starts))

    def chances(self, estimates: Array) -> Array:
        """The probabilities that `a` wins and that it loses, neither of which rounds to 0."""
        return special.expit(np.outer([1, -1], (self.design @ estimates).clip(-200, 200)))

    def gram(self, weights: Array) -> Array:
        """The sum over the rows d of the design of weight × d dᵀ."""
        return ((self.design.T * weights) @ self.design).toarray()

    def inverse(self, weights: Array) -> Array:
        """Of `gram`, where the scores have a mean of 0. An unused advantage stands apart."""
        matrix = self.gram(weights)
        size = matrix.trace() / self.n
        matrix[:-1, :-1] += size / self.n
        matrix[-1, -1] += size * (not self.side.any())
        # From Cholesky's factor, which takes a third of the time of a general inverse.
        factor, failed = linalg.lapack.dpotrf(matrix)
        if failed:
            raise ValueError(_UNEVEN)
        inverse = linalg.lapack.dpotri(factor, overwrite_c=True)[0]
        inverse += np.tril(inverse.T, -1)
        inverse[:-1, :-1] -= 1 / (size * self.n)
        return inverse

    def variances(self, covariance: Array) -> Array:
        """Of each row's log odds, if the parameters have this covariance."""
        a, b, side, c = self.a, self.b, self.side, covariance
        lead = c[a, a] + c[b, b] - 2 * c[a, b]
        return lead + side * (2 * (c[a, -1] - c[b, -1]) + side * c[-1, -1])


def fit(
    duels: Duels, y: Array, times: Array, clusters: Array | None
) -> tuple[Array, Array, Array, float]:
    """The parameters, their covariance and degrees of freedom, and the p-value of the test of fit.

    Each row has `a` < `b`, and happened `times` with the outcome `y` for `a`.
    """
    kind, keys = pd.factorize(duels.pair * 3 + duels.side + 1)
    distinct = Duels(duels.n, keys // 3 // duels.n, keys // 3 % duels.n, keys % 3 - 1)
    games = np.bincount(kind, times)
    estimates, inverse = _firth(distinct, np.bincount(kind, times * y), games)
    p, q = distinct.chances(estimates)
    v, residuals = p * q, y - p[kind]
    leverages = games * v * distinct.variances(inverse)
    # The sandwich counts Firth's extra wins and losses too, or a perfect record would seem exact.
    middle = distinct.gram(leverages * (p**2 + q**2) / 2)
    if clusters is None:
        part = distinct.gram(np.bincount(kind, times * residuals**2))
        df = np.full(len(estimates), np.inf)
    else:
        sums, sizes = (sparse.csr_array((x, (clusters, kind))) for x in (times * residuals, times))
        part, df = _clustered(sums @ distinct.design, sizes * v @ distinct.design**2)
    bread = distinct.inverse((games + leverages) * v)
    misfit, pvalue = _lack_of_fit(duels, y, times, clusters, estimates, inverse)
    covariance = bread @ (middle + part) @ bread + misfit
    least = 1e-14 * bread**2 @ part.diagonal()  # Rounding can be 1% of a variance this small.
    if not np.all((least <= covariance.diagonal()) & (covariance.diagonal() < 1e12)):
        raise ValueError(_UNEVEN)
    # Equal records must stay tied, and rounding that is not symmetric would swamp a precise gap.
    return np.round(estimates, 12), (covariance + covariance.T) / 2, df, pvalue


def _firth(duels: Duels, wins: Array, games: Array) -> tuple[Array, Array]:
    """The estimates and the inverse information. Each side gets half its leverage in extra wins."""
    estimates = np.zeros(duels.n + 1)
    small = _SMALL_STEP + _ROUNDING * games.sum()
    for count in range(_MOST_STEPS):
        p, q = duels.chances(estimates)
        if fresh := count % _SHARED == 0:
            inverse = duels.inverse(games * p * q)
            leverages = games * p * q * duels.variances(inverse)
        gradient = (wins * q - (games - wins) * p + leverages * (0.5 - p)) @ duels.design
        step = inverse @ gradient
        if gradient @ step > small**2:
            # The extra wins add to the curvature, which shortens the step. No log odds move past 2.
            moves = duels.design @ step
            curvature = ((games + leverages) * p * q) @ moves**2
            estimates += step * min(gradient @ step / curvature, 2 / np.abs(moves).max())
        elif fresh:
            return estimates, inverse
    raise ValueError(f"the Bradley–Terry fit did not converge in {_MOST_STEPS} steps")


def _clustered(sums: sparse.csr_array, information: sparse.csr_array) -> tuple[Array, Array]:
    """The middle of the sandwich, and each parameter's degrees of freedom, from the summed
    residuals and the information that each cluster (row) has for each parameter (column).

    Dividing by the share of a parameter's information that lies in other clusters approximates the
    jackknife. A parameter with only one cluster gets the model's variance, on 1 degree of freedom.
    """
    totals = information.sum(axis=0)
    shares = information.data / totals[information.indices]
    concentration = np.bincount(information.indices, shares**2, len(totals))
    scaling, alone = information.copy(), concentration > 1 - 1e-12
    scaling.data = 1 / np.where(alone[information.indices], 1, 1 - shares)
    scaled = sums * scaling
    middle = (scaled.T @ scaled).toarray() * (1 - 1 / sums.shape[0]) + np.diag(totals * alone)
    return middle, np.maximum(1 / concentration.clip(1e-12) - 1, 1)


def _lack_of_fit(
    duels: Duels, y: Array, times: Array, clusters: Array | None, estimates: Array, inverse: Array
) -> tuple[Array | float, float]:
    """What pairs' own effects add to the covariance, and the p-value for there being none.

    Without such effects, the square of a pair's summed residuals is about the sum of their squares.
    The excess estimates the effects' variance, by the method of moments.
    """
    (pair, keys), (p, q) = pd.factorize(duels.pair), duels.chances(estimates)
    v = p * q

    def squares(values: Array) -> Array:
        """For each pair, the sum of the squares of its independent parts."""
        if clusters is None:
            return np.bincount(pair, times * values**2)
        return (sparse.csr_array((times * values, (pair, clusters))) ** 2).sum(axis=1)

    weights = np.bincount(pair, times * v)
    side = np.bincount(pair, times * v * duels.side) / weights
    pairs = Duels(duels.n, keys // duels.n, keys % duels.n, side)
    leverages, concentration = weights * pairs.variances(inverse), squares(v) / weights**2
    # The rounding in a leverage grows with the pair's weight.
    used = (concentration < 1 - 1e-9) & (1 - leverages > 1e-9 + 1e-13 * weights * inverse.max())
    free = used * (1 - leverages)
    sums = np.bincount(pair, times * (y - p + v * duels.variances(inverse) * (0.5 - p)))
    observed = np.sum(used * sums**2 / weights)
    expected = np.sum(free * squares(y - p) / weights / (1 - used * leverages * concentration))
    df = free.sum()
    if df < 0.5 or not observed > expected > 0:
        return 0, 1
    variance = (observed - expected) / np.sum(free * weights * (1 - concentration))
    # An upset at very long odds inflates that without limit. No duels can show an effect past this.
    variance = min(variance, (np.ptp(estimates) + np.log(2 * times.sum())) ** 2)
    pvalue = stats.chi2.sf(df * observed / expected, df)
    return variance * _schedule_effect(pairs, weights, estimates, inverse), pvalue


def _schedule_effect(pairs: Duels, weights: Array, estimates: Array, inverse: Array) -> Array:
    """The covariance of the estimates about those of a round robin on neutral ground, if each pair
    has an effect of unit variance. It is 0 if every pair met equally often."""
    a, b = np.triu_indices(pairs.n, 1)
    everyone, neutral = Duels(pairs.n, a, b, 0 * a), replace(pairs, side=0 * pairs.side)
    v, met = (duels.chances(estimates).prod(axis=0) for duels in (everyone, neutral))
    fair = everyone.inverse(v)

    def product(left: Array, one: Duels, w: Array, other: Duels, right: Array) -> Array:
        """left × the sum of w d eᵀ × right, over the rows d and e of the two designs."""
        d, e, heavy = one.design, other.design, w * left.max() * right.max() > _HEAVY
        half = ((d.T * (~heavy * w)) @ e).toarray() @ right
        for rows in np.array_split(np.flatnonzero(heavy), 1 + heavy.sum() // 5000):
            half += (d[rows].T * w[rows]) @ (e[rows] @ right)
        return left @ half

    shared = product(inverse, pairs, weights * met, neutral, fair)
    own = product(inverse, pairs, weights**2, pairs, inverse)
    return own + product(fair, everyone, v**2, everyone, fair) - shared - shared.T
