"""A table of measurements with an outcome for each sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import SupportsInt, TypeVar

import pandas as pd
from tqdm import tqdm

from .._basics.result import Result

MAX_VALUES = 200_000_000
MAX_FEATURES = 1_000_000
T = TypeVar("T")


@dataclass(frozen=True, repr=False, eq=False)
class Study(Result):
    """What `read_study` and `load_cohort` return. Print it to see what was read.

    Attributes
    ----------
    data : pandas.DataFrame
        Samples by features, as floats. A missing value is NaN.
    outcome : pandas.Series or None
        One number or label per sample, in the order of `data`.
    annotations : pandas.DataFrame
        Whatever else is known about the samples, and was not taken as a feature.
    source : str
        The file or the cohort.
    notes : tuple of str
        How the file was understood, and what was left out.
    """

    data: pd.DataFrame
    outcome: pd.Series | None
    annotations: pd.DataFrame
    source: str
    notes: tuple[str, ...] = ()

    def _title(self) -> str:
        return f"Study: {self.source}"

    def _rows(self) -> list[tuple[str, str]]:
        return [
            ("samples", f"{len(self.data):,}: {some(self.data.index)}"),
            ("features", f"{self.data.shape[1]:,}: {some(self.data.columns)}"),
            ("outcome", "none" if self.outcome is None else _describe(self.outcome)),
            *(("note", note) for note in self.notes),
        ]


def some(names: Sequence[object] | pd.Index, most: int = 5) -> str:
    """Names on one line: all of a few, or the first and the last of many.

    >>> some(range(100))
    '0, 1, 2, ..., 98, 99'
    """
    shown = names if len(names) <= most else [*names[: most - 2], "...", *names[-2:]]
    return ", ".join(" ".join(str(name).split()) or "(no name)" for name in shown)


def count(number: SupportsInt, noun: str) -> str:
    """A number with its noun: "1 sample", "2,000 samples"."""
    return f"{int(number):,} {noun}{'' if int(number) == 1 else 's'}"


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is past the size limit."""
    if rows * columns > MAX_VALUES or max(rows, columns) > MAX_FEATURES:
        raise ValueError(
            f"{name} is past the limit of {MAX_VALUES:,} values and {MAX_FEATURES:,} rows or "
            "columns. Use a random subset of the features, and shorten the list in proportion"
        )


def progress(steps: Iterable[T], task: str, total: int | None = None) -> Iterable[T]:
    """Show a bar on a terminal, once the work has taken half a second."""
    return tqdm(steps, task, total, disable=None, delay=0.5, leave=False)


def _describe(outcome: pd.Series) -> str:
    counts = outcome.value_counts().sort_index()
    if pd.api.types.is_numeric_dtype(outcome) and len(counts) > 2:
        values = f"from {outcome.min():g} to {outcome.max():g}"
    else:
        labels = [f"{v:g}" if isinstance(v, float) else v for v in counts.index]
        values = some([f"{label} ({n} samples)" for label, n in zip(labels, counts, strict=True)])
    missing = f"; {outcome.isna().sum()} missing" if outcome.hasnans else ""
    return f"{outcome.name}: {values}{missing}"
