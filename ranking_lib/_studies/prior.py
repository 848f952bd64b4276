"""The distribution q of the true scores: one Gaussian, or a mixture fitted to the scores."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from .._basics.validation import Array

_NO_SIGNAL = 1e-12  # Stands for a variance of 0, which no continuous distribution has.


@dataclass(frozen=True, eq=False)
class Prior:
    """A mixture of Gaussians that share one standard deviation, `width`."""

    weights: Array
    means: Array
    width: float

    @classmethod
    def gaussian(cls, variance: float) -> "Prior":
        """The paper's q, centred on 0."""
        return cls(np.ones(1), np.zeros(1), math.sqrt(max(variance, _NO_SIGNAL)))

    @classmethod
    def fit(cls, scores: Array, noise: float) -> "Prior":
        """Weights on a grid of means, by maximum likelihood (the EM algorithm) on binned scores.

        The components are a quarter as wide as the noise, since the scores cannot show finer
        detail, and lie close enough to blend.
        """
        counts, edges = np.histogram(scores, 400)
        centres, shares = (edges[1:] + edges[:-1])[counts > 0] / 2, counts[counts > 0] / len(scores)
        width = max(noise / 4, float(np.ptp(scores)) / 120)
        means = np.linspace(scores.min(), scores.max(), 1 + math.ceil(np.ptp(scores) / width / 1.5))
        likelihood = stats.norm.pdf(centres[:, None], means, math.hypot(width, noise))
        weights = np.full(len(means), 1 / len(means))
        for _ in range(2000):
            weights = np.maximum(weights * (shares / (likelihood @ weights) @ likelihood), 1e-100)
        used = weights > 0.01 / len(scores)
        return cls(weights[used] / weights[used].sum(), means[used], width)

    def with_variance(self, variance: float) -> "Prior":
        """The same shape, stretched or shrunk."""
        if variance <= 0:
            return Prior.gaussian(0)
        spread = self.weights @ (self.means - self.weights @ self.means) ** 2
        factor = math.sqrt(variance / (spread + self.width**2))
        return Prior(self.weights, factor * self.means, factor * self.width)

    def distribution(self, noise: float = 0) -> Any:
        """The SciPy distribution of a true score, or of one measured with `noise`."""
        parts = [stats.Normal(mu=mean, sigma=math.hypot(self.width, noise)) for mean in self.means]
        return parts[0] if len(parts) == 1 else stats.Mixture(parts, weights=self.weights)
