"""The distribution q of the true scores: one Gaussian, or a mixture fitted to measured scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, special

from .._core.validation import Array

_NO_SIGNAL = 1e-12  # Stands for a variance of 0, which no continuous distribution has.
_WIDTHS = 12  # Components' sds, in equal ratios from an eighth of the noise to the largest score.
_OFFSETS = np.arange(-2, 3)  # Their means, in units of their own sd.
_NARROW = 41  # Components at quantiles of the scores.
_MOST_UNBINNED = 500  # More objects than this are binned, so that a fit costs the same at any N.
_SCORE_BIN, _NOISE_BIN = 0.25, 0.2  # In noise sds, and in the logarithm of the noise.
# The number of Newton steps, and the length of each. A step of length t leaves 1 - t of the weight
# of a component that the data do not support.
_CAREFUL, _QUICK = (25, 0.5), (12, 0.75)


def gaussian_posterior(score: Any, noise: Any, mean: Any, sd: Any) -> tuple[Array, Array]:
    """The posterior mean and sd of a true score whose prior is Gaussian, with this `mean` and `sd`.

    The measured `score` has Gaussian `noise`. The arguments broadcast against each other.
    """
    reliability = sd**2 / (sd**2 + noise**2)
    return mean + reliability * (score - mean), np.sqrt(reliability) * noise


def component_means(scores: Array, size: int) -> Array:
    """Quantiles of the scores, at evenly spaced Gaussian z-scores, to reach into both tails."""
    reach = -special.ndtri(0.5 / len(scores))
    return np.quantile(scores, special.ndtr(np.linspace(-reach, reach, size)))


@dataclass(frozen=True, eq=False)
class Prior:
    """A mixture of Gaussians, with its components along the last axis.

    Wherever a method takes `noise`, that is one standard deviation, or one for each score.
    """

    weights: Array
    means: Array
    sds: Array

    @classmethod
    def gaussian(cls, variance: float) -> "Prior":
        """The paper's q, centred on 0."""
        return cls(np.ones(1), np.zeros(1), np.sqrt([max(variance, _NO_SIGNAL)]))

    @classmethod
    def fit(cls, scores: Array, noise: Array | float, narrow: float | None = None) -> "Prior":
        """The likeliest mixture of a grid of Gaussians. The noise must be positive.

        The further a component is from 0, the wider it is, so the mixture is smooth and its tails
        thin out gradually. `narrow` adds components at quantiles of the scores, whose sd is that
        multiple of the median noise. They can follow a block of like scores, or a sharp edge.
        """
        typical = float(np.median(noise))
        widths = np.geomspace(typical / 8, max(np.abs(scores).max(), typical), _WIDTHS)
        means, sds = np.outer(widths, _OFFSETS).ravel(), widths.repeat(len(_OFFSETS))
        if narrow is not None:
            sd = max(narrow * typical, _NO_SIGNAL)
            means, sds = np.r_[means, component_means(scores, _NARROW)], np.r_[sds, [sd] * _NARROW]
        return cls(np.full(len(sds), 1 / len(sds)), means, sds).refit(scores, noise, quick=True)

    def refit(self, scores: Array, noise: Array | float, quick: bool = False) -> "Prior":
        """The same components with the likeliest weights. Those that get none are left out.

        A `quick` fit bins even a few scores and takes longer steps, for a caller with many to make.
        """
        centres, noises = scores, np.broadcast_to(noise, scores.shape)
        shares = np.full(len(scores), 1 / len(scores))
        if quick or len(scores) > _MOST_UNBINNED:
            centres, noises, shares = _binned(scores, noises)
        likelihood = special.softmax(self._log_densities(centres, noises), axis=0).T
        weights = _best_weights(likelihood, shares, *(_QUICK if quick else _CAREFUL))
        used = weights > 1e-3 / len(scores)
        return Prior(weights[used] / weights[used].sum(), self.means[used], self.sds[used])

    def log_likelihood(self, scores: Array, noise: Array | float) -> float:
        """Of independent measured scores, up to a constant that is the same for every prior."""
        logs = np.log(self.weights)[:, None] + self._log_densities(scores, noise)
        return float(special.logsumexp(logs, axis=0).sum())

    def posterior(self, scores: Array, noise: Array | float) -> "Prior":
        """The distribution of each true score, given its measurement: a row for each object."""
        # The objects run along the last axis until the end, which makes NumPy several times faster.
        logs = np.log(self.weights)[:, None] + self._log_densities(scores, noise)
        means, sds = gaussian_posterior(scores, noise, self.means[:, None], self.sds[:, None])
        return Prior(special.softmax(logs, axis=0).T, means.T, np.broadcast_to(sds, means.shape).T)

    @property
    def mean(self) -> Any:
        return np.sum(self.weights * self.means, axis=-1)

    def draw(self, noise: Array, realised: Array, rng: np.random.Generator) -> Array:
        """A true score for each row of a posterior that came from measurements with this `noise`.

        Within a component, the measurement's noise accounts for a share of the posterior variance
        that equals the reliability. That share comes from `realised`, a draw of the noise in units
        of its sd, so rows whose noise is correlated get correlated draws.
        """
        left, components = rng.random(len(noise)), np.zeros(len(noise), int)
        for weights in self.weights.T[:-1]:
            left -= weights
            components += left > 0
        place = np.arange(len(noise)), components
        reliability = ((self.sds[place] / noise) ** 2).clip(max=1)
        own = np.sqrt(1 - reliability) * rng.standard_normal(len(noise))
        return self.means[place] + self.sds[place] * (own + np.sqrt(reliability) * realised)

    def sample(self, size: int, rng: np.random.Generator) -> Array:
        """Independent true scores from this prior."""
        components = rng.choice(len(self.weights), size, p=self.weights)
        return rng.normal(self.means[components], self.sds[components])

    def _log_densities(self, scores: Array, noise: Array | float) -> Array:
        """Of each score, up to a constant, with a row for each component."""
        variances = self.sds[:, None] ** 2 + noise**2
        return -0.5 * ((scores - self.means[:, None]) ** 2 / variances + np.log(variances))


def _binned(scores: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The mean score and noise of each group of like objects, and its share of them all."""
    # Far from 0 the components are wide, so the bins may widen too.
    place = np.round(8 * np.arcsinh(scores / noise / 8) / _SCORE_BIN)
    _, group, size = np.unique(
        place + 1e6 * np.round(np.log(noise) / _NOISE_BIN), return_inverse=True, return_counts=True
    )
    return np.bincount(group, scores) / size, np.bincount(group, noise) / size, size / len(scores)


def _best_weights(likelihood: Array, shares: Array, steps: int, length: float) -> Array:
    """Maximise the sum of shares × log(likelihood @ weights), by Newton's method.

    Each step is a non-negative least-squares problem, so all but a few weights fall to 0. Going
    only part way keeps a bin in the far tail from losing all its probability at once.
    """
    size = likelihood.shape[1]
    weights, wanted = np.full(size, 1 / size), np.append(np.zeros(len(shares)), 1)
    for _ in range(steps):
        ratios = likelihood / (likelihood @ weights)[:, None]
        system = np.vstack([np.sqrt(shares)[:, None] * (ratios - 2), np.ones(size)])
        best = optimize.nnls(system, wanted, maxiter=100 * size)[0]
        weights = (1 - length) * weights + length * best / best.sum()
    return weights
