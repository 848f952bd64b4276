"""Names and numbers as they stand in a message."""

from collections.abc import Sequence
from typing import SupportsInt

import pandas as pd


def abridged(names: Sequence[object] | pd.Index, most: int = 5) -> str:
    """Names on one line: all of a few, or the first and the last of many.

    >>> abridged(range(100))
    '0, 1, 2, ..., 98, 99'
    """
    shown = names if len(names) <= most else [*names[: most - 2], "...", *names[-2:]]
    return ", ".join(" ".join(str(name).split()) or "(no name)" for name in shown)


def plural(number: SupportsInt, noun: str) -> str:
    """A number with its noun: "1 sample", "2,000 samples"."""
    return f"{int(number):,} {noun}{'' if int(number) == 1 else 's'}"


def dropped(labels: pd.Index, noun: str, reason: str = "") -> list[str]:
    """A note on the samples, features or names that are left out, or no note if there are none."""
    note = f"Dropped {plural(len(labels), noun)}{reason}: {abridged(labels)}."
    return [note] if len(labels) else []
