"""The checks that the four ways in share. A fault in the data is named by its label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.alignment import check_unique, one_per_row
from .._core.numeric import as_container, numbers
from .._core.validation import Array, Seed, checked_confidence, flag, generator, whole_number
from .._core.words import abridged, plural

MOST_OBJECTS = 200_000
LARGEST = 1e100  # The square of a sum of larger numbers may overflow.


@dataclass(frozen=True)
class Options:
    """The options that the ways in have in common."""

    k: int
    ascending: bool
    absolute: bool
    confidence: float
    rng: np.random.Generator

    @classmethod
    def checked(
        cls, n: int, k: int | None, ascending: bool, absolute: bool, confidence: float, rng: Seed
    ) -> "Options":
        return cls(
            1 if k is None else whole_number("k", k, 1, n),
            flag("ascending", ascending),
            flag("absolute", absolute),
            checked_confidence(confidence),
            generator(rng),
        )

    def merit(self, scores: Array) -> Array:
        """Scores turned so that the highest has rank 1."""
        sizes = np.abs(scores) if self.absolute else scores
        return -sizes if self.ascending else sizes


def column(name: str, values: Any) -> pd.Series:
    """One number for each object, or NaN, under its label."""
    values = as_container(name, values)
    if np.ndim(values) != 1:
        raise ValueError(f"{name} must be one column of numbers, but has shape {np.shape(values)}")
    check_labels(name, pd.Series(values).index)
    return _as_numbers(name, pd.Series(values))


def matching(name: str, values: Any, first: Any, first_name: str) -> pd.Series:
    """A second column for the same rows as `first`. One number stands for them all."""
    if not isinstance(values, list) and np.ndim(as_container(name, values)) == 0:
        values = np.full(len(first), values)
    matched = one_per_row(name, values, first, first_name)
    labels = range(len(first)) if isinstance(first, np.ndarray) else pd.Series(first).index
    return _as_numbers(name, matched.set_axis(labels))


def _as_numbers(name: str, values: pd.Series) -> pd.Series:
    """Floats, with NaN for what is missing."""
    floats = pd.Series(numbers(name, values, missing=True), values.index, copy=False)
    refuse(f"{name} must be below {LARGEST:g}", floats, (floats >= LARGEST) | (floats <= -LARGEST))
    return floats


def whole_counts(name: str, counts: pd.Series) -> pd.Series:
    """Counts, which may be missing, but are neither negative nor fractional."""
    refuse(f"{name} must not be negative", counts, counts < 0)
    refuse(f"{name} must be whole numbers", counts, (counts - counts.round()).abs() > 1e-6)
    return counts.round()


def cluster_codes(clusters: pd.Series) -> Array:
    """The clusters numbered from 0."""
    refuse("clusters must label every row", clusters, clusters.isna())
    if clusters.nunique() < 2:
        raise ValueError("clusters must have at least 2 different labels, to measure the noise")
    return pd.factorize(clusters)[0]


def check_labels(name: str, labels: pd.Index, most: int = MOST_OBJECTS) -> None:
    if len(labels) > most:
        raise ValueError(f"{name} has {len(labels):,} objects, past the limit of {most:,}")
    check_unique(name, labels)


def refuse(rule: str, values: pd.Series, broken: Any) -> None:
    """Name the rows that break a rule, if any do."""
    if np.any(broken):
        faults = [
            f"{label} has {f'{value:g}' if isinstance(value, float) else repr(value)}"
            for label, value in values[np.asarray(broken)].items()
        ]
        raise ValueError(f"{rule}, but {abridged(faults)}")


def dropped(name: str, labels: pd.Index, kept: Any, noun: str = "row") -> list[str]:
    """A note that counts the objects without an estimate. Two must be left."""
    if np.sum(kept) < 2:
        raise ValueError(f"{name} must give an estimate for at least 2 objects, not {np.sum(kept)}")
    lost = labels[~np.asarray(kept)]
    if lost.empty:
        return []
    return [f"Dropped {plural(len(lost), noun)} without an estimate: {abridged(lost)}."]
