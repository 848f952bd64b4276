"""The result of counting the relevant features."""

from dataclasses import dataclass
from typing import Any

from .._core.result import Result
from .corrected import FittedCurve


@dataclass(frozen=True, repr=False, eq=False)
class RelevantFeatures(Result):
    """A lower bound on the number of relevant features, an estimate of it, and a ranking.

    Attributes
    ----------
    count : int
        The estimate, which is the sum of `probabilities`, rounded. It lies within `interval`, and
        is 0 when there is no evidence of signal.
    interval : tuple of int
        A 95% interval. Its lower end comes from permutations of the outcome, and needs no model.
        Its upper end is the number of features that are not constant if `is_lower_bound`, and
        otherwise comes from the two-groups model with equal effects.
    pvalue : float
        Of the permutation test that no feature is relevant.
    is_lower_bound : bool
        Whether there is no upper limit. There is one only with ``equal_effects=True``, when some
        feature is counted and the limit reaches the lower bound.
    curve : FittedCurve or None
        The first two rankers' intersection curve, ``measured`` and ``fitted``, and the ``count``
        that it suggests. With one ranker there is none.
    ranking : numpy.ndarray or pandas.Index
        Every feature, best first, as labels for a DataFrame and as positions for an array.
    features : numpy.ndarray or pandas.Index
        The first `count` of them.
    probabilities : numpy.ndarray or pandas.Series
        Each feature's posterior probability of being relevant, which is one minus its local false
        discovery rate, in the order of X's columns. They fall along `ranking`, and one minus their
        mean over a list estimates its false discovery rate. They are too low if most effects are
        too weak to count, and all are 0 when there is no evidence of signal.
    notes : tuple of str
        What to know before quoting the count.
    """

    count: int
    interval: tuple[int, int]
    pvalue: float
    is_lower_bound: bool
    curve: FittedCurve | None
    ranking: Any
    probabilities: Any
    notes: tuple[str, ...]

    @property
    def features(self) -> Any:
        return self.ranking[: self.count]

    def _title(self) -> str:
        return f"Relevant features among {len(self.ranking):,}"

    def _rows(self) -> list[tuple[str, str]]:
        low, high = self.interval
        test = ("p-value for any signal", f"{self.pvalue:.3g}")
        notes = [("note", note) for note in self.notes]
        if self.count == 0:
            nothing = ("count", "0 (no evidence of signal; weak effects may be missed)")
            return [nothing, test, *notes]
        if self.is_lower_bound:
            count = f"{self.count:,} (a model's estimate, which misses weak effects)"
            upper = "no upper limit: any number of effects may be too weak to see"
        else:
            count = f"{self.count:,} (if the effects are equal)"
            upper = f"{high:,} (the upper end of a 95% interval, if the effects are equal)"
        best = ", ".join(map(str, self.features[:5])) + (", ..." if self.count > 5 else "")
        return [
            ("at least", f"{low:,} depend on the outcome (a lower bound, from permutations)"),
            ("count", count),
            ("at most", upper),
            test,
            ("best features", best),
            *notes,
        ]
