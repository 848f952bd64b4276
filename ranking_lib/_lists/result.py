"""The result of `compare_lists`."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from .._core.chart import BLACK, GREY, RED, Axis, Chart, Series
from .._core.result import Result
from .._core.validation import Array, checked_target
from .._core.words import abridged
from . import words
from .overlap import correlation_for, mean_needed, mean_overlap, noise_for


@dataclass(frozen=True, repr=False, eq=False)
class ListComparison(Result):
    """What two or more published lists say about the true top `k`.

    Attributes
    ----------
    overlap : float
        The expected share of one list's top `k` that is in the true top `k`. With three or more
        lists, it is the median of their figures in `table`.
    overlap_interval : tuple of float
        A confidence interval for that expected share. One list's own share varies around it.
        If no agreement is shown, it starts at the share that a random list gets right.
    table : pandas.DataFrame
        A row for each list, numbered from 1: its own ``overlap``, the ``low`` and ``high`` ends of
        an interval, and the ``pvalue`` for its agreement with any other list. Two lists cannot show
        which is better, so they get the same row.
    shared : float
        The share of their top `k` that two lists have in common, averaged over the pairs of lists.
    pvalue : float
        For the null hypothesis that the lists are unrelated. It allows for objects that are as
        correlated as genes are, and for every depth and every pair of lists that was tried.
    depth : int
        Two of the lists agree at least this far down, with the stated confidence. To agree is to
        be more alike than unrelated lists are, which is much less than being identical.
    ranking : list
        The merged list, best first, as names. A list counts by how much better it is than random.
    noise : float
        The standard deviation of the noise that gives `overlap`, over that of the true scores.
    curve : numpy.ndarray
        Element ``d - 1`` is the number of names in both top-d lists, averaged over the pairs.
    k, n_objects, n_lists : int
        The length of the top list, the number of objects ranked, and the number of lists.
    confidence : float
        Of the intervals and `depth`.
    notes : tuple of str
        What was matched and dropped.
    methods : str
        A paragraph for a paper.
    """

    overlap: float
    overlap_interval: tuple[float, float]
    table: pd.DataFrame
    shared: float
    pvalue: float
    depth: int
    ranking: list[Any]
    noise: float
    curve: Array
    k: int
    n_objects: int
    n_lists: int
    confidence: float
    notes: tuple[str, ...]
    methods: str

    def data_needed(self, overlap: float = 0.5, probability: float = 0.95) -> float:
        """The multiple of the median study's size at which one study's list is stable.

        Parameters
        ----------
        overlap, probability : float
            At least the share `overlap` of the top `k` should be right, with that `probability`.

        Returns
        -------
        float
            Below 1 if the studies are large enough already. It is infinite if the median list shows
            no agreement, which sets no limit on the need. It is a rough figure, within a
            factor of two of the truth about seven times in ten.

        Notes
        -----
        The variance of the noise falls in proportion to the size of a study, and the number right
        is taken as beta-binomial. See the chapter ``published-lists``.
        """
        mean = mean_needed(*checked_target(overlap, probability), self.k)
        allowed = noise_for(mean, self.k / self.n_objects)
        if allowed == math.inf:
            return 0.0
        if allowed == 0 or self.table.pvalue.median() > 1 - self.confidence:
            return math.inf
        return (self.noise / allowed) ** 2

    def plot(self, ax: Any = None) -> Any:
        """Draw the share in common at every depth, beside the model's. Returns the axes."""
        return self._chart().plot(ax)

    def _chart(self) -> Chart:
        """The model is fitted at depth `k` alone, so the other depths show how well it holds."""
        curve, n, k = self.curve, self.n_objects, self.k
        depths = np.unique(np.geomspace(1, len(curve), 100).round().astype(int))
        pairs = combinations([correlation_for(overlap, k / n) for overlap in self.table.overlap], 2)
        model = np.mean([mean_overlap(a * b, depths / n) for a, b in pairs], axis=0)
        series = [
            Series(depths, curve[depths - 1] / depths, "the lists"),
            Series(depths, model, "Gaussian model", "--", RED),
            Series(depths, depths / n, "random lists", ":", GREY),
            Series([k], [curve[k - 1] / k], f"top {k:,}", "o", BLACK, 6),
        ]
        x = Axis("depth: the number of names taken from each list", (1, len(curve)), log=True)
        return Chart(x, Axis("share in common", (0, 1), ".0%"), series)

    def _title(self) -> str:
        return f"The top {self.k:,} of {self.n_objects:,} objects, in {self.n_lists} lists"

    def _rows(self) -> list[tuple[str, str]]:
        figures = words.figures(self.table, self.confidence)
        pvalue = f"{self.pvalue:.2g}" if self.pvalue > 1e-15 else "below 1e-15"
        return [
            *((f"right in {which}", figure) for which, figure in figures.items()),
            ("shared by two", f"{self.shared:.0%} (random lists: {self.k / self.n_objects:.1%})"),
            ("p-value", f"{pvalue}, for any agreement"),
            ("depth of agreement", f"at least {self.depth:,}" if self.depth else "none shown"),
            ("merged list", f"{abridged(self.ranking[:8], 8)}, ..."),
            ("assumed", words.assumed(self.n_lists)),
        ]
