"""Permutations of a study's outcome, drawn as they are needed."""

import math
from collections import Counter

import numpy as np

from .._core.validation import Array
from .labelled import Labelled

MAX_SCORES = 40_000_000  # for each ranker: 320 MB, and a few times that while they are sorted
STAGES = 200, 1000, 4000, 20_000  # the numbers of permutations that are tried in turn


class Permutations:
    """Orders of the samples, each of which splits them in a new way. The first is the true one."""

    def __init__(self, study: Labelled, random: np.random.Generator) -> None:
        self.study, self.random = study, random
        self.most = MAX_SCORES // max(study.data.shape)
        sizes = np.bincount(study.codes).tolist()
        # Exchanging the names of two classes of one size leaves the split as it was.
        alike = [] if study.is_measurement else Counter(sizes).values()
        log_splits = math.lgamma(sum(sizes) + 1) - sum(math.lgamma(k + 1) for k in [*sizes, *alike])
        self.n_splits = round(math.exp(min(log_splits, 100)))
        self.orders: dict[int, Array] = {}
        self._add(np.arange(len(study.data)))

    def first(self, size: int) -> Array:
        """The true order and `size` others, or all the others if there are fewer."""
        if size > self.most:
            n, d = self.study.data.shape
            what = "samples" if n > d else "features"
            raise ValueError(
                f"permutations × {what} must be at most {MAX_SCORES:,}, not {size:,} × "
                f"{max(n, d):,}; use fewer permutations, or drop {what} without looking at y"
            )
        while len(self.orders) < min(size + 1, self.n_splits):
            self._add(self.random.permutation(len(self.study.data)))
        return np.array(list(self.orders.values())[: size + 1])

    def _add(self, order: Array) -> None:
        labels = self.study.codes[order]
        if not self.study.is_measurement:  # Name each class by its first sample.
            labels = np.unique(labels, return_index=True)[1][labels]
        self.orders.setdefault(hash(labels.tobytes()), order)
