"""A league table as an HTML report."""

import pandas as pd

from .._core.words import abridged
from .._ranks import words
from .._ranks.figure import MOST_NAMED, chart
from .._ranks.result import Ranks
from .report import page

_FIRST_DRAWN = 25  # Rows of a table too long to draw.
_LONGEST_NAME = 44  # Characters that fit across a phone.
_SORTED_BY = ["rank", "low", "joint_low", "estimate", "error", "shrunk", "chance", "contender"]
_HEADINGS = ["Measured rank", "Rank interval, one row", "Rank interval, all rows", "Estimate"]


def report(ranks: Ranks, order: str, counts: pd.DataFrame | None, **said: str) -> str:
    """The page, whose rows open in `order`, "rank" or "chance".

    `counts` holds the events and totals of rates. `said` has the template's own words: the
    `source`, the `measure` that is ranked, what was `read`, and the `forecast`.
    """
    table = ranks.table.assign(contender=ranks.table.index.isin(ranks.contenders))
    probability = f"Probability of {'rank 1' if ranks.k == 1 else f'the top {ranks.k:,}'}"
    text, numbers = words.head(ranks, len(table)), table[_SORTED_BY]
    text.columns = [*_HEADINGS, "Standard error", "Shrunk estimate", probability]
    text["Could be first"] = ["yes" if could else "no" for could in table["contender"]]
    if counts is not None:
        pairs = counts.loc[table.index].to_numpy()
        text.insert(3, "Counts", [f"{events:,.0f} of {total:,.0f}" for events, total in pairs])
        numbers.insert(3, "total", pairs[:, 1])
    rows = (-table["chance"] if order == "chance" else table["rank"]).argsort(kind="stable")
    drawn = table if len(table) <= MOST_NAMED else words.likeliest(table).head(_FIRST_DRAWN)
    names = [_short(label) for label in drawn.index]
    figure = chart(drawn, ranks.k, ranks.confidence, words.extreme(ranks), names)
    own = {"ranks": ranks, "words": words, "probability": probability, **said}
    return page("rank.html", text.iloc[rows], numbers.iloc[rows], figure, **own)


def _short(label: object) -> str:
    """A label on one line. Similar names often differ only at one end, so both ends stay."""
    text, half = abridged([label]), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"
