"""The chart of the rank intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._core.chart import BLACK, BLUE, GREY, PALE, Axis, Chart, Series

MOST_NAMED = 60  # Rows. A longer table is named only on request.
_MOST_DRAWN = 2000  # Rows, evenly spaced. More would fall on the same pixels.
_ROOM = 240  # In points: the height that the bars of a long table share.


def chart(
    table: pd.DataFrame, k: int, confidence: float, first: str, names: Sequence[str] = ()
) -> Chart:
    """A row for each object: its rank, its own interval, and the joint one behind it.

    `first` says what rank 1 is, such as "highest". Without `names`, the rows are numbered.
    """
    n, last, level = len(table), table["joint_high"].max(), f"{100 * confidence:g}%"
    rows = np.arange(1, n + 1, 1 + n // _MOST_DRAWN)
    shown, thick = table.iloc[rows - 1], float(np.clip(_ROOM / n, 1, 6))

    def bars(low: str, high: str, label: str, colour: str, width: float) -> Series:
        ends = np.c_[shown[low] - 0.4, shown[high] + 0.4, np.nan * rows]
        return Series(ends.ravel(), rows.repeat(3), label, "-", colour, width)

    series = [
        bars("joint_low", "joint_high", f"{level} interval, all rows", PALE, thick),
        bars("low", "high", f"{level} interval, one row", BLUE, max(thick / 3, 1)),
        Series(shown["rank"], rows, "measured rank", "o", BLACK, 0.6 * thick),
    ]
    if 1 < k < last:
        series.append(Series([k + 0.5] * 2, [0, n + 1], f"end of the top {k:,}", ":", GREY, 1))
    x = Axis(f"rank (1 is the {first})", (0.4, last + 0.6))
    x = x._replace(
        names={1: "1"} | {r: text for r, text in x.ticks().items() if r > 1 and r % 1 == 0}
    )
    if not names:
        return Chart(x, Axis("row of the table", (n + 0.7, 0.3)), series, 5)
    lines = 1 + max(name.count("\n") for name in names)
    y = Axis("", (n + 0.7, 0.3), names=dict(enumerate(names, 1)))
    return Chart(x, y, series, 1.6 + 0.18 * lines * n)
