"""What the data say of the true scores, when each has a prior with a given mean and sd.

`Gaussian` is the plain case, which the chapter ``best-list`` derives with `Binomial`. The appendix
``methods-ranks`` derives `Correlated`. Priors run along the rows, and objects along the columns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, special

from .._core.validation import Array
from .._model.prior import gaussian_posterior
from .pair_noise import LARGE, noise_factor

_MEDIAN_WIDTH = 3  # The median that we give to a prior's sd, as a multiple of the typical noise.
_MEDIAN_LOG_ODDS = 0.5  # For rates it is at most this sd of the log odds, however few the trials.
_MOST_PRIOR_TRIALS = 1e11  # A Beta prior that is narrower than this is lost to rounding.
_SMALLEST_ANGLE = 1e-7  # Keeps the mean of a Beta prior off 0 and 1.


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Scores with independent Gaussian noise, whose sds may be 0."""

    scores: Array
    noise: Array

    def __getitem__(self, objects: Array) -> "Gaussian":
        return Gaussian(self.scores[objects], self.noise[objects])

    def values(self, scores: Array) -> Array:
        """Scores on the scale of the estimates."""
        return scores

    def median_width(self, typical: float) -> float:
        """The sd of the true scores that is as probably too low as too high, before the data."""
        return _MEDIAN_WIDTH * typical

    def log_densities(self, means: Array, sds: Array) -> Array:
        """Of each object's data under each prior, up to a constant."""
        variances = sds**2 + self.noise**2
        return -0.5 * ((self.scores - means) ** 2 / variances + np.log(variances))

    def pooled(self, sds: Array) -> Array:
        """If all true scores come from one prior, for each of its `sds`: the estimate of its mean,
        the standard error of that estimate, and the log-likelihood there."""
        return _regress(self.scores, np.ones(len(self.scores)), sds**2 + self.noise**2)

    def expected(self, means: Array, sds: Array) -> Array:
        """The posterior means, on the scale of the estimates."""
        return gaussian_posterior(self.scores, self.noise, means, sds)[0]

    def draw(self, means: Array, sds: Array, noise: Array, rng: np.random.Generator) -> Array:
        """True scores from the posterior, made from draws of the `noise`."""
        reliability = sds**2 / (sds**2 + self.noise**2)
        return (self.scores - means) * reliability + means - np.sqrt(reliability) * noise

    def draw_noise(self, repeats: int, rng: np.random.Generator) -> Array:
        """The noise of new studies like this one."""
        return self.noise * rng.standard_normal((repeats, len(self.noise)))


@dataclass(frozen=True, eq=False)
class Correlated(Gaussian):
    """Scores with correlated Gaussian noise, whose true values all have the same prior.

    Along the eigenvectors of the covariance, both the noise and the prior are independent.
    """

    covariance: Array

    def __getitem__(self, objects: Array) -> "Correlated":
        if len(self.scores[objects]) == len(self.scores):
            return self  # Objects stay in order, so this keeps what has been computed.
        block = self.covariance[np.ix_(objects, objects)]
        return Correlated(self.scores[objects], self.noise[objects], block)

    def pooled(self, sds: Array) -> Array:
        variances, axes = self._eigen
        offset = self.scores[0]  # Rotating large scores would round their small differences.
        fits = _regress((self.scores - offset) @ axes, axes.sum(axis=0), sds**2 + variances)
        fits[0] += offset
        return fits

    def expected(self, means: Array, sds: Array) -> Array:
        return self.scores - self._shrinkage(self.scores[None], sds)

    def draw(self, means: Array, sds: Array, noise: Array, rng: np.random.Generator) -> Array:
        """Matheron's rule: perturb the scores by noise, and shrink them towards a draw from the
        prior. Groups keep the correlation between them, since they share the draws of `noise`."""
        perturbed = self.scores - noise
        apart = perturbed - sds * rng.standard_normal(noise.shape)
        return perturbed - self._shrinkage(apart, sds, self._precision(sds))

    def draw_noise(self, repeats: int, rng: np.random.Generator) -> Array:
        white = rng.standard_normal((repeats, len(self.scores)))
        if len(self.scores) <= LARGE:
            return white @ self._factor.T
        triangular = linalg.get_blas_funcs("trmm", dtype=self._precision(self.noise))
        return triangular(1, self._factor, white.T, lower=True).T.astype(float)

    def _precision(self, sds: Array) -> type:
        """Single precision halves the time of large products. It serves where its rounding is
        under about a thousandth of the least noise and of the least of these `sds`."""
        size = max(np.ptp(self.scores), self.covariance.diagonal().max() ** 0.5, 1e-9)
        coarse = sds.min(initial=self.noise.min()) > 1e-4 * size
        return np.float32 if coarse and len(self.scores) > LARGE else float

    def _shrinkage(self, scores: Array, sds: Array, precision: type = float) -> Array:
        """How far each row of scores is shrunk towards its own generalised least-squares mean.

        The row's inverse-variance mean stays where it is. With correlated noise the other mean can
        lie outside the group, and moving there would carry the group past its neighbours.
        """
        variances, axes = self._eigen
        totals, ones = np.add(sds**2, variances, dtype=precision), axes.sum(0).astype(precision)
        turned = np.matmul(scores - scores[:, :1], axes, dtype=precision)
        centres = np.vecdot(ones / totals, turned) / (1 / totals @ ones**2)
        moves = (turned - np.outer(centres, ones)) * (variances.astype(precision) / totals)
        moves = np.matmul(moves, axes.T, dtype=precision)
        return moves - moves @ precision_weights(self.covariance.diagonal())[:, None]

    @cached_property
    def _eigen(self) -> tuple[Array, Array]:
        variances, axes = np.linalg.eigh(self.covariance)
        return variances.clip(max(1e-14 * variances.max(), 0)), axes  # Less is rounding.

    @cached_property
    def _factor(self) -> Array:
        return noise_factor(self.covariance)


@dataclass(frozen=True, eq=False)
class Binomial(Gaussian):
    """Events out of totals, with their exact likelihood.

    A score is the angle arcsin √rate, whose noise does not depend on the rate. A prior with a
    mean and an sd on that scale is the Beta distribution that is worth 1/(4 sd²) trials.
    """

    events: Array
    totals: Array

    @classmethod
    def of(cls, events: Array, totals: Array) -> "Binomial":
        """With Anscombe's constants, which stabilise the variance at small counts."""
        angles = _angle((events + 3 / 8) / (totals + 3 / 4))
        return cls(angles, 1 / np.sqrt(4 * totals + 2), events, totals)

    def __getitem__(self, objects: Array) -> "Binomial":
        return Binomial.of(self.events[objects], self.totals[objects])

    def values(self, scores: Array) -> Array:
        return np.sin(scores) ** 2

    def median_width(self, typical: float) -> float:
        """A few events cannot rule out a very wide prior, under which one event proves a lead."""
        rate = (self.events.sum() + 0.5) / (self.totals.sum() + 1)
        return min(_MEDIAN_WIDTH * typical, _MEDIAN_LOG_ODDS * np.sqrt(rate * (1 - rate)) / 2)

    def log_densities(self, means: Array, sds: Array) -> Array:
        return special.betaln(*self._updated(means, sds)) - special.betaln(*_beta(means, sds))

    def pooled(self, sds: Array) -> Array:
        """The wider the prior, the less each further trial of one object says of its mean."""
        weights = (1 + 4 * sds**2) / (1 + 4 * sds**2 * self.totals)
        trials = weights @ self.totals + 1
        centres = _angle((weights @ self.events + 0.5) / trials)
        fits = self.log_densities(centres[:, None], sds).sum(axis=1)
        return np.array([centres, 1 / np.sqrt(4 * trials), fits])

    def expected(self, means: Array, sds: Array) -> Array:
        events, others = self._updated(means, sds)
        return events / (events + others)

    def draw(self, means: Array, sds: Array, noise: Array, rng: np.random.Generator) -> Array:
        return _angle(rng.beta(*self._updated(means, sds)))

    def _updated(self, means: Array, sds: Array) -> tuple[Array, Array]:
        events, others = _beta(means, sds)
        return events + self.events, others + (self.totals - self.events)


def precision_weights(variances: Array) -> Array:
    """The weights of an inverse-variance mean, which leaves out objects that have no noise."""
    variances = np.where(variances > 0, variances, 1e300)
    return (weights := variances.min() / variances) / weights.sum()


def _regress(scores: Array, loadings: Array, variances: Array) -> Array:
    """Weighted least squares for scores = centre × loadings + noise, for each row of variances."""
    precisions = np.sum(loadings**2 / variances, axis=1)
    centres = np.sum(loadings * scores / variances, axis=1) / precisions
    misfits = (scores - np.outer(centres, loadings)) ** 2 / variances + np.log(variances)
    return np.array([centres, 1 / np.sqrt(precisions), -0.5 * misfits.sum(axis=1)])


def _angle(rates: Array) -> Array:
    return np.arcsin(np.sqrt(rates))


def _beta(means: Array, sds: Array) -> tuple[Array, Array]:
    angles = np.clip(means, _SMALLEST_ANGLE, np.pi / 2 - _SMALLEST_ANGLE)
    trials = np.minimum(1 / (4 * sds**2), _MOST_PRIOR_TRIALS)
    return trials * np.sin(angles) ** 2, trials * np.cos(angles) ** 2
