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

_MOST_STEPS, _SMALL_STEP = 500, 1e-10  # Of Newton's method.


@dataclass(frozen=True, eq=False)
class Duels:
    """Rows in which `a` meets `b`, among `n` objects. `side` is 1 where `a` has the advantage, -1
    where `b` has it, and otherwise 0."""

    n: int
    a: Array
    b: Array
    side: Array

    def __getitem__(self, rows: Array) -> "Duels":
        return Duels(self.n, self.a[rows], self.b[rows], self.side[rows])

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

    def gram(self, weights: Array) -> Array:
        """The sum over the rows d of the design of weight × d dᵀ."""
        return ((self.design.T * weights) @ self.design).toarray()

    def inverse(self, weights: Array) -> Array:
        """Of `gram`, where the scores have a mean of 0, and an advantage that no side has is 0."""
        matrix, idle = self.gram(weights), not self.side.any()
        fixed = np.outer(*[np.r_[np.ones(self.n), 0]] * 2) / self.n
        fixed[-1, -1], size = idle, matrix.trace() / self.n
        # From Cholesky's factor, which takes a third of the time of a general inverse.
        upper = linalg.lapack.dpotri(linalg.cholesky(matrix + size * fixed))[0]
        return upper + np.triu(upper, 1).T - fixed / size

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
    kind, rows = _kinds(duels.pair * 3 + duels.side)
    distinct, games = duels[rows], np.bincount(kind, times)
    estimates, inverse = _firth(distinct, np.bincount(kind, times * y), games)
    p = special.expit(distinct.design @ estimates)
    v, residuals = p * (1 - p), y - p[kind]
    leverages = games * v * distinct.variances(inverse)
    # The sandwich counts Firth's extra wins and losses too, or a perfect record would seem exact.
    middle = distinct.gram(leverages * (p**2 + (1 - p) ** 2) / 2)
    if clusters is None:
        part = distinct.gram(np.bincount(kind, times * residuals**2))
        df = np.full(len(estimates), np.inf)
    else:
        sums, sizes = (sparse.csr_array((x, (clusters, kind))) for x in (times * residuals, times))
        part, df = _clustered(sums @ distinct.design, sizes * v @ distinct.design**2)
    bread = distinct.inverse((games + leverages) * v)
    misfit, pvalue = _lack_of_fit(duels, y, times, clusters, estimates, inverse)
    covariance = bread @ (middle + part) @ bread + misfit
    return np.round(estimates, 12), covariance, df, pvalue  # So equal records stay tied.


def _kinds(keys: Array) -> tuple[Array, Array]:
    """The number of each row's key, and one row with each key."""
    kind, distinct = pd.factorize(keys)
    rows = np.empty(len(distinct), int)
    rows[kind] = np.arange(len(keys))
    return kind, rows


def _firth(duels: Duels, wins: Array, games: Array) -> tuple[Array, Array]:
    """The estimates and the inverse information. Each side gets half its leverage in extra wins."""
    estimates = np.zeros(duels.n + 1)
    for _ in range(_MOST_STEPS):
        p, q = special.expit(np.outer([1, -1], duels.design @ estimates))  # 1 - p would round.
        inverse = duels.inverse(games * p * q)
        leverages = games * p * q * duels.variances(inverse)
        gradient = (wins * q - (games - wins) * p + leverages * (0.5 - p)) @ duels.design
        step = inverse @ gradient
        if np.abs(step).max() < _SMALL_STEP:
            return estimates, inverse
        # The extra wins add to the curvature, which shortens the step. No log odds move past 2.
        moves = duels.design @ step
        curvature = ((games + leverages) * p * q) @ moves**2
        estimates += step * min(gradient @ step / curvature, 2 / np.abs(moves).max())
    raise ValueError(f"the Bradley–Terry fit did not converge in {_MOST_STEPS} steps")


def _clustered(sums: sparse.csr_array, information: sparse.csr_array) -> tuple[Array, Array]:
    """The middle of the sandwich, and each parameter's degrees of freedom, from the summed
    residuals and the information that each cluster (row) has for each parameter (column).

    Dividing by the share of a parameter's information that lies in other clusters approximates the
    jackknife. A parameter with only one cluster gets the model's variance, on 1 degree of freedom.
    """
    totals, alone = information.sum(axis=0), (information > 0).sum(axis=0) == 1
    shares = information.data / totals[information.indices]
    scaling = information.copy()
    scaling.data = 1 / np.where(alone[information.indices], 1, 1 - shares)
    scaled = sums * scaling
    middle = (scaled.T @ scaled).toarray() * (1 - 1 / sums.shape[0]) + np.diag(totals * alone)
    concentration = np.bincount(information.indices, shares**2, len(totals))
    return middle, np.maximum(1 / concentration.clip(1e-12) - 1, 1)


def _lack_of_fit(
    duels: Duels, y: Array, times: Array, clusters: Array | None, estimates: Array, inverse: Array
) -> tuple[Array | float, float]:
    """What pairs' own effects add to the covariance, and the p-value for there being none.

    Without such effects, the square of a pair's summed residuals is about the sum of their squares.
    The excess estimates the effects' variance, by the method of moments.
    """
    (pair, rows), p = _kinds(duels.pair), special.expit(duels.design @ estimates)
    v = p * (1 - p)

    def squares(values: Array) -> Array:
        """For each pair, the sum of the squares of its independent parts."""
        if clusters is None:
            return np.bincount(pair, times * values**2)
        return (sparse.csr_array((times * values, (pair, clusters))) ** 2).sum(axis=1)

    weights = np.bincount(pair, times * v)
    pairs = replace(duels[rows], side=np.bincount(pair, times * v * duels.side) / weights)
    leverages, concentration = weights * pairs.variances(inverse), squares(v) / weights**2
    used = (concentration < 1 - 1e-9) & (leverages < 1 - 1e-9)
    free = used * (1 - leverages)
    sums = np.bincount(pair, times * (y - p + v * duels.variances(inverse) * (0.5 - p)))
    observed = np.sum(used * sums**2 / weights)
    expected = np.sum(free * squares(y - p) / weights / (1 - used * leverages * concentration))
    df = free.sum()
    if df < 0.5 or not observed > expected > 0:
        return 0, 1
    variance = (observed - expected) / np.sum(free * weights * (1 - concentration))
    pvalue = stats.chi2.sf(df * observed / expected, df)
    return variance * _schedule_effect(pairs, weights, estimates, inverse), pvalue


def _schedule_effect(pairs: Duels, weights: Array, estimates: Array, inverse: Array) -> Array:
    """The covariance of the estimates about those of a round robin on neutral ground, if each pair
    has an effect of unit variance. It is 0 if every pair met equally often."""
    a, b = np.triu_indices(pairs.n, 1)
    everyone, neutral = Duels(pairs.n, a, b, 0 * a), replace(pairs, side=0 * pairs.side)
    v, met = (stats.logistic.pdf(duels.design @ estimates) for duels in (everyone, neutral))
    fair = everyone.inverse(v)
    shared = inverse @ ((pairs.design.T * (weights * met)) @ neutral.design) @ fair
    own = inverse @ pairs.gram(weights**2) @ inverse + fair @ everyone.gram(v**2) @ fair
    return own - shared - shared.T
