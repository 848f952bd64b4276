"""Features that cannot be scored as they stand, with a note on all that is changed."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from .._core.arrays import standardised
from .._core.outcome import Outcome
from .._core.validation import Array
from .._core.words import dropped, plural
from .design import Design
from .scoring import FEW_UNITS

_COPY = 0.999  # A correlation this large is a copy of the outcome, except in a small study.
_FILLING_ROUNDS = 20  # Each takes the filled values nearer to what the covariates predict.
_SKEWED = 1.5  # The median skewness at which a few samples decide each correlation.
_FEW_BINARY = 5  # With more features of two values than this, one may match y by accident.
_SMALL_GROUP = 10
# Gaps follow the outcome if its groups lose shares this far apart, and a test has this p-value.
_SELECTIVE_GAP, _SELECTIVE_LEVEL = 0.25, 0.01


def complete(samples: pd.Index, y: Outcome, lacking: dict[str, Array], notes: list[str]) -> Array:
    """The samples that lack nothing. To drop the rest must not favour one outcome."""
    for what, rows in lacking.items():
        shares = pd.Series(rows).groupby(y.codes).mean().drop(-1, errors="ignore")
        is_time = what == "follow-up time"  # An event may be written in more than one way.
        uneven = (is_time or len(shares) == 2) and shares.max() - shares.min() > _SELECTIVE_GAP
        table = pd.crosstab(y.codes, rows).loc[shares.index] if uneven else None
        if uneven and stats.chi2_contingency(table, correction=False).pvalue < _SELECTIVE_LEVEL:
            remedy = "If it is in another column, merge the two (--censored-time)"
            raise ValueError(
                f"{shares.max():.0%} of the samples whose outcome is {y.labels[shares.idxmax()]} "
                f"have no {what}, and to drop them would bias the result. "
                f"{remedy if is_time else 'Fill it in, or leave it out'}"
            )
        notes += dropped(samples[rows], "sample", f" with no {what}")
    return ~np.any(list(lacking.values()), axis=0)


def fill_gaps(values: Array, design: Design, notes: list[str]) -> None:
    """Put in each gap the value that says nothing of the outcome: the mean, given the design."""
    gapped = np.isnan(values).any(axis=0)
    if not gapped.any():
        return
    columns = values[:, gapped]
    missing, adjusted = np.isnan(columns), design.blocked or design.basis.size
    notes.append(
        f"Filled {plural(missing.sum(), 'missing value')} in {plural(gapped.sum(), 'feature')} "
        f"with the feature's mean{' at the same covariates' if adjusted else ''}, which shrinks "
        "its score. The plan assumes that as many will be missing in future."
    )
    np.copyto(columns, np.nanmean(columns, axis=0), where=missing)
    for _ in range(_FILLING_ROUNDS if adjusted else 0):
        columns -= missing * design.residuals(columns)
    values[:, gapped] = columns


def leaks(values: Array, outcomes: list[Array], labels: pd.Index, notes: list[str]) -> Array:
    """Which features are copies of an outcome, where they were measured.

    In a small study a real gene can come that close, so only an exact copy counts.
    """
    present = ~np.isnan(values)
    sizes, small = present.sum(axis=0), len(values) < FEW_UNITS
    filled = standardised(np.where(present, values, np.nanmean(values, axis=0)))
    found = np.zeros(len(labels), bool)
    for y in (standardised(outcome) for outcome in outcomes):
        total, squares = (np.einsum("i,ij->j", power, present) for power in (y, y**2))
        explained = (y @ filled) ** 2 / (len(y) * np.maximum(squares - total**2 / sizes, 1e-6))
        found |= explained >= np.where(sizes < FEW_UNITS, 1 - 1e-9, _COPY**2)
    found &= sizes >= min(len(values), FEW_UNITS // 2)
    if small:
        binary = np.all((filled == filled.min(axis=0)) | (filled == filled.max(axis=0)), axis=0)
        found &= ~binary | (binary.sum() <= _FEW_BINARY)
    notes += dropped(labels[found], "feature", " as a likely leak, a copy of the outcome")
    if found.any():
        warnings.warn(notes[-1], stacklevel=4)
    return found


def caveats(values: Array, group_size: int, raw_counts: bool) -> list[str]:
    """What the whole plan assumes of these features, which have no gaps, and cannot check."""
    found = []
    if raw_counts:
        found.append(
            "The table looks like raw counts, and was taken as it is, so sequencing depth and a "
            "few samples may decide the list. If they are counts, set counts=True (--counts)."
        )
    if group_size < _SMALL_GROUP <= len(values) / 2:  # A smaller study is called rough anyway.
        found.append(f"With only {group_size} samples in one group, each can decide the list.")
    if repeats := len(values) - len({row.tobytes() for row in values[:, :5000]}):
        found.append(
            f"Found {plural(repeats, 'sample')} identical to another, and took each as a different "
            "patient. If they are copies, keep one, or their noise will pass for signal."
        )
    some_values = values[:, :: 1 + values.shape[1] // 2000]
    # Mostly zeros are skewed after logarithms too, and the plan allows for those.
    dense = np.mean(some_values == some_values.min(axis=0), axis=0) < 0.5
    skewness = np.mean(standardised(some_values[:, dense]) ** 3, axis=0)
    if dense.mean() > 0.5 and np.median(skewness) > _SKEWED and not raw_counts:
        found.append(
            "The features are strongly skewed, so a few samples decide each correlation. Take "
            "logarithms first, unless you mean to rank them on this scale."
        )
    return found
