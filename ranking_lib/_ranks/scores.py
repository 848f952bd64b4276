"""Estimates with Gaussian noise, whose size may itself be an estimate: their tests, and their
likelihood. The chapter ``leaderboards`` and the appendix ``methods-ranks`` derive them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._core.validation import Array
from .._model.variances import VariancePrior
from .inputs import Options
from .intervals import MOST_PAIRED, Intervals, by_pairs, by_ranges
from .likelihood import Correlated, Gaussian, precision_weights
from .pair_noise import BootstrapNoise, GaussianNoise, difference_sds

_FEWEST_TO_SIMULATE = 99  # Degrees of freedom. With fewer, simulated critical values are too low.
_RESAMPLES = 10_000  # For the interval of one difference.
KNOWN = 1e9  # With this many degrees of freedom or more, an error is as good as known.


@dataclass(frozen=True, eq=False)
class Scores:
    """Scores and their errors, each on `df` degrees of freedom, with a covariance if correlated.

    With a `bootstrap`, the critical values come from it.
    """

    scores: Array
    errors: Array
    df: Array
    covariance: Array | None = None
    bootstrap: BootstrapNoise | None = None

    def intervals(self, options: Options, z: Array | None = None) -> Intervals:
        """The rank intervals. `z` replaces the usual tests of the pairs."""
        if len(self.scores) > MOST_PAIRED:
            sizes = np.abs(self.scores) if options.absolute else self.scores

            def ranges(tail: float) -> tuple[Array, Array]:
                df, which = np.unique(self.df, return_inverse=True)
                margins = -special.stdtrit(df, tail)[which] * self.errors
                return sizes - margins, sizes + margins

            return by_ranges(ranges, options)
        simulate = not options.absolute and self.df.min() >= _FEWEST_TO_SIMULATE
        z = self.z(options.absolute) if z is None else z
        noise = self.bootstrap or (GaussianNoise(self._matrix()) if simulate else None)
        return by_pairs(z, noise, options)

    def z(self, absolute: bool) -> Array:
        """The z or t test of each pair, as the Gaussian score with the same p-value."""
        sizes, variances = np.abs(self.scores) if absolute else self.scores, self.errors**2
        sums, gaps = np.add.outer(variances, variances), np.subtract.outer(sizes, sizes)
        sds = difference_sds(self._matrix())
        if absolute:  # Sizes may be a difference or a sum apart, so they get the larger sd.
            sds = np.sqrt(sums + 2 * np.abs(self._matrix()))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(gaps == 0, 0, gaps / sds)
        if self.df.min() >= KNOWN and not absolute:
            return t
        higher, lower = np.nonzero(gaps > 0)
        tails = np.zeros_like(t)
        tails[higher, lower] = special.stdtr(self._pair_df(higher, lower), -t[higher, lower])
        # A size can be overstated in either direction, which doubles the p-value.
        tails = (tails + tails.T) * (2 if absolute else 1)
        return -np.sign(t) * special.ndtri(np.where(gaps == 0, 0.5, np.minimum(tails, 0.5)))

    def margin(self, i: int, j: int, confidence: float, seed: int) -> tuple[float, float]:
        """The standard error of the gap between two scores, and its margin of error."""
        error = float(difference_sds(self._matrix([i, j]))[0, 1])
        critical = special.stdtrit(self._pair_df(i, j), (1 + confidence) / 2)
        if self.bootstrap:
            noise = BootstrapNoise(self.bootstrap.items[:, [i, j]])
            t = noise.statistics(0, noise.draw(_RESAMPLES, np.random.default_rng(seed)))[1]
            critical = max(critical, np.quantile(np.abs(t), confidence))
        return error, float(critical * error)

    def likelihood(self, groups: list[Array]) -> Gaussian:
        """The noise as the posterior takes it, which is as known.

        Estimated noise is first shrunk within each group, or an error that is small by accident
        would pass for signal: variances towards each other, and correlations towards 0.
        """
        variances = self.errors**2
        if self.covariance is None:
            for group in groups:
                variances[group] = _moderated(variances[group], self.df[group])
            return Gaussian(self.scores, np.sqrt(variances))
        covariance = self.covariance.copy()
        for group in (group for group in groups if len(group) > 1):
            n, df, block = len(group), self.df[group], np.ix_(group, group)
            # Only the noise around the group's mean can change the ranks within it.
            weights = precision_weights(variances[group])
            own = _centred(covariance[block], weights).diagonal().clip(0)
            own /= np.maximum(1 - weights, 1e-9)
            share = (n - 1) / (n - 1 + np.median(df))
            target = share * _moderated(own, df)
            for side in (covariance, covariance.T):
                side[group] += (np.sqrt(1 - share) - 1) * (side[group] - weights @ side[group])
            covariance[block] += _centred(np.diag(target), weights)
            variances[group] = (1 - share) * own + target
        return Correlated(self.scores, np.sqrt(variances), covariance)

    def _pair_df(self, i: Array | int, j: Array | int) -> Array:
        if self.covariance is not None or np.ptp(self.errors) == 0:  # Equal errors are pooled.
            return np.minimum(self.df[i], self.df[j])
        # Welch and Satterthwaite's approximation.
        mine, theirs = self.errors[i] ** 2, self.errors[j] ** 2
        share = mine / np.maximum(mine + theirs, np.finfo(float).tiny)
        return 1 / (share**2 / self.df[i] + (1 - share) ** 2 / self.df[j])

    def _matrix(self, objects: list[int] | slice = slice(None)) -> Array:
        if self.covariance is None:
            return np.diag(self.errors[objects] ** 2)
        return self.covariance[objects][:, objects]


def _centred(covariance: Array, weights: Array) -> Array:
    """The covariance of noise from which its weighted mean has been subtracted."""
    rows = covariance - weights @ covariance
    return rows - rows @ weights[:, None]


def _moderated(variances: Array, df: Array) -> Array:
    """Each estimated variance, shrunk towards the others. Known variances stay as they are."""
    moderated, used = variances.copy(), (variances > 0) & (df < KNOWN)
    if used.any():
        estimates = variances[used], df[used]
        moderated[used] = VariancePrior.fit(*estimates).moderated(*estimates)
    return moderated
