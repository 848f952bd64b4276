"""Run rankers on a study: with its true labels and with permuted ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import standardised
from .._core.numeric import numbers
from .._core.progress import progress
from .._core.validation import Array, Seed, generator, whole_number
from .labelled import Labelled, labelled
from .null import NullCurve, null_of
from .permutations import Permutations
from .rankers import Ranker, anova, relief, stacked
from .scale import untied


class ScoreTable:
    """One ranker's scores, with a row for each permutation. Row 0 is for the true labels."""

    def __init__(self, name: str, ranker: Ranker, permutations: Permutations) -> None:
        self.name, self.ranker, self.permutations = name, ranker, permutations
        self._rows = self.run(permutations.study, permutations.first(0))
        self.observed = self._rows[0]

    def rows(self, size: int) -> Array:
        """Row 0 and the rows of `size` permutations. No row is computed twice."""
        new = self.permutations.first(size)[len(self._rows) :]
        if len(new):
            self._rows = np.vstack([self._rows, self.run(self.permutations.study, new)])
        return self._rows[: size + 1]

    def varying(self, size: int) -> Array:
        """The same, without the constant features."""
        varies = self.permutations.study.varies
        return self.rows(size) if varies.all() else self.rows(size).compress(varies, axis=1)

    def run(self, study: Labelled, orders: Array) -> Array:
        """The scores for each order of the labels. For a measurement, F is that of a regression."""
        if self.ranker is anova and study.is_measurement:
            outcomes = standardised(study.y.astype(float))[orders]
            explained = (outcomes @ standardised(study.data) / len(study.y)) ** 2
            return study.degrees[1] * explained / np.maximum(1 - explained, 1e-16)
        if at_once := stacked(self.ranker):
            return at_once(study.data, study.codes[orders])
        steps = progress(orders, self.name)
        return np.array([_call(self.name, self.ranker, study, order) for order in steps])


def null_curve(
    X: Any,
    y: Any,
    *,
    rankers: Sequence[Ranker] = (anova, relief),
    permutations: int = 200,
    rng: Seed = None,
) -> NullCurve:
    """The intersection curve of two or more rankers when the labels are permuted.

    Parameters
    ----------
    X : array_like, DataFrame or sparse matrix
        Samples by features.
    y : array_like
        The class of each sample, or a measurement if every ranker is made for one.
    rankers : sequence of callables
        Each is ``(X, y) -> one score per feature``, and higher is better. Of a pair such as
        scikit-learn's ``(scores, p-values)``, the first is used.
    permutations : int
        Permutations times features, or times samples, may be at most 40,000,000.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    NullCurve
        With ``mean``, ``band`` and ``d_corr``.

    Notes
    -----
    This is the permutation distribution of the intersection. The chapter ``intersection-laws``
    derives the effective pool size ``d_corr`` from it.

    References
    ----------
    Gaudel, R. and Cornuéjols, A. Combining feature ranking methods for high dimensional data
    analysis.

    Examples
    --------
    A ranker always agrees with itself, which leaves no choice of features:

    >>> X = np.random.default_rng(0).normal(size=(8, 50))
    >>> null_curve(X, [0, 1] * 4, rankers=(anova, anova), rng=0).d_corr(50, 10)
    10.0
    """
    if isinstance(rankers, Sequence) and len(rankers) < 2:
        raise ValueError(f"rankers must be two or more functions, not {len(rankers)}")
    permutations = whole_number("permutations", permutations, 1)
    random = generator(rng)
    scores = [table.rows(permutations)[1:] for table in score_tables(X, y, rankers, random)]
    # The mean over ways to break ties takes twice as long with each further ranker.
    return null_of(scores if len(scores) == 2 else [untied(table, random) for table in scores])


def score_tables(
    X: Any, y: Any, rankers: Sequence[Ranker], random: np.random.Generator
) -> list[ScoreTable]:
    """A table for each ranker. They share their permutations."""
    if not isinstance(rankers, Sequence) or not rankers or not all(map(callable, rankers)):
        raise TypeError("rankers must be a list of functions (X, y) -> scores")
    permutations = Permutations(labelled(X, y, needs_classes=any(map(stacked, rankers))), random)
    return [ScoreTable(f"rankers[{i}]", ranker, permutations) for i, ranker in enumerate(rankers)]


def _call(name: str, ranker: Ranker, study: Labelled, order: Array) -> Array:
    """One call of a user's ranker. It gets a copy of X, which it is free to overwrite."""
    X, labels = study.table, study.y[order]
    scores = ranker(X.copy(), pd.Series(labels, X.index) if isinstance(X, pd.DataFrame) else labels)
    features = getattr(X, "columns", pd.RangeIndex(X.shape[1]))
    if isinstance(scores, tuple) and [np.ndim(part) for part in scores] == [1, 1]:
        scores = scores[0]  # scikit-learn's score functions return the scores and their p-values
    wanted = f"{name} must return one score for each of the {len(features):,} features"
    try:
        values = np.array(scores)
    except ValueError:
        raise ValueError(f"{wanted}, not sequences of different lengths") from None
    if values.shape != features.shape:
        raise ValueError(f"{wanted}, not {type(scores).__name__} of shape {values.shape}")
    if isinstance(scores, pd.Series) and not scores.index.equals(features):
        # It may have been sorted, under the features' labels or under their numbers.
        named = features.is_unique and features.isin(scores.index).all()
        keys = features if named else pd.RangeIndex(len(features))
        if not keys.isin(scores.index).all():
            raise ValueError(
                f"{name} returned a Series whose labels repeat or are not the features of X; "
                "return an array in the order of the columns"
            )
        values = np.array(scores.loc[keys])
    if values.dtype.kind == "f" and np.isnan(values).any():
        # Many statistics are 0/0 on a constant feature, which belongs last.
        values[np.isnan(values) & ~study.varies] = -np.inf
    return numbers(f"the score from {name}", values, finite=False)
