"""ANOVA and ReliefF. Each scores a stack of labellings at once, which makes permutations cheap."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .._core.validation import Array, whole_number
from .labelled import labelled

Ranker: TypeAlias = Callable[[Any, Any], Any]

MAX_RELIEF_SAMPLES = 5_000  # Their distances take 200 MB.
_NEIGHBORS = 3  # few enough to be near in the paper's classes of 10
_PAIRS = 2**23  # weights of pairs held at once, over all labellings: 64 MB
_CANCELLED = 1e-5  # A difference this far below its terms keeps only 11 of its 16 digits.
_BLOCK = 2**17  # numbers in a working array: few enough to stay in the processor's cache


def anova(X: Any, y: Any) -> Any:
    """Score each feature by the F statistic of a one-way analysis of variance.

    F is the variance between the class means over the variance within the classes. A constant
    feature scores 0, and one that varies only between classes scores infinity.

    Parameters
    ----------
    X : array_like, DataFrame or sparse matrix
        Samples by features.
    y : array_like
        One of two or more classes for each sample. A Series is matched to a DataFrame by label.

    Returns
    -------
    numpy.ndarray, or Series for a DataFrame
        One score per feature; higher is better.

    Notes
    -----
    The chapter ``experiment`` gives the formula, and works an example by hand.

    References
    ----------
    Gaudel, R. and Cornuéjols, A. Combining feature ranking methods for high dimensional data
    analysis.

    Examples
    --------
    >>> anova([[1, 0, 1], [1, 0, 2], [1, 1, 3], [1, 1, 5]], [0, 0, 1, 1])
    array([ 0., inf,  5.])
    """
    study = labelled(X, y)
    return study.named(_anova(study.data, study.codes[None])[0])


def relief(X: Any, y: Any, *, neighbors: int = _NEIGHBORS) -> Any:
    """Score each feature by ReliefF: how well it tells a sample from its nearest neighbours.

    Features are scaled to a range of 1, and the distance between two samples is the sum of
    their absolute differences. A feature gains its mean difference from each sample's nearest
    *misses* (other classes, weighted by their sizes) and loses its mean difference from the
    nearest *hits* (the same class). Samples at the same distance share a place.

    Parameters
    ----------
    X : array_like, DataFrame or sparse matrix
        Samples by features, all taken as continuous. At most 5,000 samples.
    y : array_like
        One of two or more classes for each sample. A Series is matched to a DataFrame by label.
    neighbors : int
        The number of neighbours in each class. A smaller class gives what it has.

    Returns
    -------
    numpy.ndarray, or Series for a DataFrame
        One score per feature, from -1 to 1; higher is better.

    Notes
    -----
    The chapter ``experiment`` gives the formula, and works an example by hand. ReliefF is
    multivariate: every feature takes part in choosing the neighbours.

    References
    ----------
    Robnik-Šikonja, M. and Kononenko, I. (2003). Theoretical and empirical analysis of ReliefF and
    RReliefF. Machine Learning 53.

    Examples
    --------
    >>> relief([[0], [1], [3], [4]], [0, 0, 1, 1], neighbors=1)
    array([0.375])
    """
    study = labelled(X, y)
    return study.named(_relief(study.data, study.codes[None], neighbors)[0])


def stacked(ranker: Ranker) -> Callable[[Array, Array], Array] | None:
    """The form of a built-in ranker that takes one labelling per row, or None for any other."""
    options = {}
    if isinstance(ranker, partial) and not ranker.args:
        options, ranker = ranker.keywords, ranker.func
    if ranker is anova and not options:
        return _anova
    if ranker is relief and options.keys() <= {"neighbors"}:
        return partial(_relief, **options)
    return None


def _anova(data: Array, labellings: Array) -> Array:
    """F for each row of `labellings`. Every row has the same class sizes."""
    sizes = np.bincount(labellings[0])
    # Helmert contrasts compare each class with those before it. They are orthonormal, so the
    # squared projections of a feature on them add up to its sum of squares between classes.
    contrasts = []
    for c, before in enumerate(np.cumsum(sizes)[:-1], start=1):
        contrast = (labellings == c) / sizes[c] - (labellings < c) / before
        contrasts.append(contrast / np.sqrt(1 / sizes[c] + 1 / before))
    scores = np.empty((len(labellings), data.shape[1]))
    for block in _blocks(data.shape[1], max(labellings.shape)):
        x = _unit_range(data[:, block])
        x -= x.mean(axis=0)
        total = np.einsum("ij,ij->j", x, x)
        total[total == 0] = 1
        between = np.square(contrasts[0] @ x)
        for contrast in contrasts[1:]:
            between += np.square(contrast @ x)
        within = total - between
        # Where that subtraction has lost its digits, sum the residuals themselves.
        lost = within < _CANCELLED * total
        for row in np.flatnonzero(lost.any(axis=1)):
            groups = (x[np.ix_(labellings[row] == c, lost[row])] for c in range(len(sizes)))
            within[row, lost[row]] = sum(len(g) * (g - g[0]).var(axis=0) for g in groups)
        between *= (len(data) - len(sizes)) / (len(sizes) - 1)
        with np.errstate(divide="ignore"):
            np.divide(between, within, out=scores[:, block])
    return scores


def _relief(data: Array, labellings: Array, neighbors: int = _NEIGHBORS) -> Array:
    """ReliefF for each row of `labellings`. The distances do not depend on the labels."""
    n = len(data)
    neighbors = min(whole_number("neighbors", neighbors, 1), n)
    if n > MAX_RELIEF_SAMPLES:
        raise ValueError(
            f"X has {n:,} samples, but relief compares every pair and takes at most "
            f"{MAX_RELIEF_SAMPLES:,}; use anova, or a random subset of the samples"
        )
    x = _unit_range(data)
    apart = _distances(x)
    batch = max(1, _PAIRS // n**2)  # with ties, any pair can be neighbours
    return np.vstack(
        [
            _weighted_gaps(x, [_neighbour_weights(apart, row, neighbors) for row in rows])
            for rows in np.split(labellings, range(batch, len(labellings), batch))
        ]
    )


def _distances(x: Array) -> Array:
    """The sums of absolute differences between the rows, and infinity from a row to itself.

    Since |a - b| = 2 max(a, b) - a - b, a pair takes one pass. The rows stand in a ring, and each
    step compares every row with the one that is `lag` places on.
    """
    n = len(x)
    lags, rows, totals = range(1, n // 2 + 1), np.arange(n), x.sum(axis=1)
    larger = np.zeros((len(lags), n))
    for block in _blocks(x.shape[1], 4 * n):  # The ring and the maxima share the cache.
        ring = np.vstack([x[:, block], x[: len(lags), block]])
        work, ones = np.empty_like(ring[:n]), np.ones(ring.shape[1])
        for lag, sums in zip(lags, larger, strict=True):
            sums += np.maximum(ring[:n], ring[lag : lag + n], out=work) @ ones
    apart = np.full((n, n), np.inf)
    for lag, sums in zip(lags, larger, strict=True):
        others = (rows + lag) % n
        distances = 2 * sums - (totals + totals[others])
        apart[rows, others] = apart[others, rows] = distances.round(9)  # Rounding restores ties.
    return apart


def _weighted_gaps(x: Array, weighted: list[tuple[Array, Array]]) -> Array:
    """Sums of differences over pairs of neighbours. The same pairs recur under each labelling."""
    pairs = np.unique(np.concatenate([pair for pair, _ in weighted]))
    weights = np.array(
        [np.bincount(pairs.searchsorted(pair), weight, len(pairs)) for pair, weight in weighted]
    )
    first, second = np.divmod(pairs, len(x))
    scores = np.zeros((len(weighted), x.shape[1]))
    for block in _blocks(x.shape[1], 256):
        for some in _blocks(len(pairs), 512):
            gaps = x[first[some], block] - x[second[some], block]
            scores[:, block] += weights[:, some] @ np.abs(gaps, out=gaps)
    return scores


def _neighbour_weights(apart: Array, labels: Array, neighbors: int) -> tuple[Array, Array]:
    """Pairs of neighbours i < j, coded as i n + j, and their weights: negative for hits."""
    n, sizes = len(labels), np.bincount(labels)
    pairs, weights = [], []
    for c, size in enumerate(sizes):
        members, hit = np.flatnonzero(labels == c), labels == c
        wanted = np.minimum(neighbors, size - hit)
        to_class = apart[:, members]
        furthest = np.sort(to_class, axis=1)[np.arange(n), wanted - 1]
        i, j = np.nonzero((to_class <= furthest[:, None]) & (wanted > 0)[:, None])
        tied = to_class[i, j] == furthest[i]
        left, rivals = wanted - np.bincount(i, ~tied, n), np.bincount(i, tied, n)
        share = np.where(tied, left[i] / rivals[i], 1) / wanted[i]
        weights.append(share * np.where(hit, -1, size / (n - sizes[labels]))[i] / n)
        pairs.append(np.minimum(i, members[j]) * n + np.maximum(i, members[j]))
    return np.concatenate(pairs), np.concatenate(weights)


def _unit_range(data: Array) -> Array:
    """A copy in which each column runs from 0 to 1. A constant column is exactly 0."""
    with np.errstate(over="ignore"):
        x = np.subtract(data, data.min(axis=0), order="C")
    span = x.max(axis=0)
    if np.isinf(span).any():
        raise ValueError("a feature of X spans more than a float can hold; rescale it")
    x /= np.where(span > 0, span, 1)
    return x


def _blocks(length: int, height: int) -> list[slice]:
    step = max(16, _BLOCK // height)
    return [slice(start, start + step) for start in range(0, length, step)]
