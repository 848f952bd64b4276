"""The paper's plug-in formula: a Gaussian prior, and equal, independent noise."""

from dataclasses import replace

import numpy as np

from .._core.search import smallest_sample
from .._core.validation import Array
from .._model.distributions import Gaussian
from .._model.laws import Law
from .._model.prior import Prior
from .._model.ranking import NoisyRanking
from .scoring import Scorer
from .signal import Signal
from .target import Target


class PlugInForecast:
    """It answers as `PosteriorForecast` does. Its ranges come from the two ends of σ_q²."""

    def __init__(self, scorer: Scorer, target: Target, signal: Signal) -> None:
        self._target, self._scale = target, scorer.scale
        self._variances = (signal.variance, *signal.interval)
        self.samples, most, fewest = map(self._samples, self._variances)
        self.samples_interval = (fewest, most)
        replicate = replace(target, against="replicate")
        halves = self._distribution(signal.variance, scorer.n // 2, replicate)
        self.halves = halves.mean(), halves.std()

    def overlaps(self, sizes: Array) -> Array:
        rows = [[self._distribution(v, n, self._target) for v in self._variances] for n in sizes]
        return np.array([[overlap.mean() for overlap in row] for row in rows])

    def model(self, n_samples: float) -> NoisyRanking:
        return self._model(self._variances[0], n_samples, self._target)

    def _model(self, variance: float, n_samples: float, target: Target) -> NoisyRanking:
        sigma_q = Prior.gaussian(variance).sds.item()
        return target.model(Gaussian(0.0, sigma_q), self._scale.sd(n_samples))

    def _distribution(self, variance: float, n_samples: float, target: Target) -> Law:
        return self._model(variance, n_samples, target).overlap(target.k, method="gaussian")

    def _samples(self, variance: float) -> float:
        target = self._target

        def reaches(n: int) -> bool:
            probability = self._distribution(variance, n, target).at_least(target.overlap)
            return n >= self._scale.fewest_samples and probability >= target.probability

        return smallest_sample(reaches) if variance > 0 else float("inf")
