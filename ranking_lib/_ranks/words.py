"""A league table in words, for a reader who knows no statistics."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from .._core.words import abridged
from .gaps import Difference

if TYPE_CHECKING:
    from .result import Ranks

_MOST_CONTENDERS, _MOST_LISTED = 5, 30  # Names in a sentence.
_CLEAR_LEAD = 0.02  # A smaller lead in probability may come from the draws alone.


def extreme(ranks: "Ranks") -> str:
    """What rank 1 means."""
    if ranks.absolute:
        return "nearest to zero" if ranks.ascending else "furthest from zero"
    return "lowest" if ranks.ascending else "highest"


def likeliest(table: pd.DataFrame) -> pd.DataFrame:
    """The rows in order of their probability of being in the top k."""
    return table.sort_values("chance", ascending=False, kind="stable")


def contenders(ranks: "Ranks") -> pd.Index:
    """Those that could be first, from the likeliest. The first in the table may be accidents."""
    return likeliest(ranks.table).index.intersection(ranks.contenders, sort=False)


def conclusion(ranks: "Ranks") -> str:
    """The whole answer as one paragraph."""
    return " ".join(paragraphs(ranks))


def paragraphs(ranks: "Ranks") -> list[str]:
    """Whom to name in the top k, who could be first, and then what that assumes."""
    parts = [_contenders(ranks), _lead(ranks), _first(ranks)]
    if ranks.advantage:
        worth = _with_error(ranks.advantage)
        parts.append(f"The scores allow for the first side's advantage in log odds, of {worth}.")
    top = [_best_list(ranks), _measured_list(ranks)] if 1 < ranks.k < len(ranks.table) else []
    return [*top, " ".join(filter(None, [*parts, *ranks.caveats]))]


def _listed(names: Sequence[object] | pd.Index, most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return abridged(names[:most], most) + more


def _contenders(ranks: "Ranks") -> str:
    n, word = len(ranks.table), extreme(ranks)
    sure, count = f"With {100 * ranks.confidence:g}% confidence", len(ranks.contenders)
    names = _listed(contenders(ranks), _MOST_CONTENDERS)
    if count == 1:
        return f"{sure}, {names} is truly the {word} of the {n:,}."
    if count == n:
        none = "none" if n > 2 else "neither"
        return f"{sure}, {none} of the {n:,} can be ruled out as truly the {word}."
    return f"{sure}, {count:,} of the {n:,} could truly be the {word}: {names}."


def _lead(ranks: "Ranks") -> str:
    if len(tied := ranks.table.index[ranks.table["rank"] == 1]) > 1:
        return f"{len(tied):,} tie for the measured rank 1: {_listed(tied, _MOST_CONTENDERS)}."
    first, second = ranks.table.index[:2]
    gap = ranks.difference(*((second, first) if ranks.ascending else (first, second)))
    if ranks.absolute:
        return ""
    return f"{abridged([first])} leads {abridged([second])} by {_with_error(gap)}."


def _with_error(gap: Difference) -> str:
    style = _style(gap.error / 10)
    return f"{gap.estimate:{style}} (standard error {gap.error:{style}})"


def _why_name_none(ranks: "Ranks") -> str:
    """Why naming any row would mislead. It is empty if some can fairly be named."""
    if ranks.table["joint_low"].max() == 1 and len(ranks.contenders) > 1:
        return "the data do not show that any two differ"
    return "each has a probability below 50%" if ranks.table["chance"].max() < 0.5 else ""


def _first(ranks: "Ranks") -> str:
    if ranks.k > 1 or len(ranks.contenders) == 1:
        return ""
    chances = ranks.table["chance"][contenders(ranks)]
    close = chances.index[chances >= chances.max() - _CLEAR_LEAD]
    who = f"is {abridged(close)}" if len(close) == 1 else f"{len(close):,} are about level"
    text = f"The likeliest {who}, at {percent(chances.max())}, under a prior fitted to the table."
    if reason := _why_name_none(ranks):
        text += f" None can fairly be named the {extreme(ranks)}, since {reason}."
    return text


def _best_list(ranks: "Ranks") -> str:
    k, chances = ranks.k, likeliest(ranks.table)["chance"]
    best, among = chances.iloc[:k], f"among the true {ranks.k:,} {extreme(ranks)}"
    expected = f"expect {_count(best.mean(), k)} to be right, under a prior fitted to the table."
    if reason := _why_name_none(ranks):
        return f"None can fairly be named {among}, since {reason}. Of the best list, {expected}"
    names = _listed([f"{name} ({percent(p)})" for name, p in best.items()], _MOST_LISTED)
    text = f"The likeliest to be {among}, with that probability, are {names}. Of these, {expected}"
    if close := (chances.iloc[k:] > max(best.iloc[-1] - _CLEAR_LEAD, _CLEAR_LEAD)).sum():
        text += f" The list leaves out {close:,} with about the same probability as its last."
    return text


def _measured_list(ranks: "Ranks") -> str:
    table, k, n = ranks.table, ranks.k, len(ranks.table)
    possible, certain = (table["joint_low"] <= k).sum(), (table["joint_high"] <= k).sum()
    text = (
        f"By the intervals that hold for all rows at once, {certain or 'none'} "
        f"{'is' if certain <= 1 else 'are'} certain to be in the true top {k:,}, and "
        f"{'any row' if possible == n else f'{possible:,}'} could be. Of the {k:,} ranked "
        f"{extreme(ranks)}, expect {_count(ranks.overlap, k)} to be there; a random list would "
        f"have {_count(k / n, k)}."
    )
    if (rank := table["rank"].iloc[k]) <= k:
        tied = (table["rank"] == rank).sum()
        text += f" The measured top {k:,} ends within a tie of {tied:,} rows at rank {rank:,}."
    return text


def forecast(
    ranks: "Ranks", multiple: float, overlap: float, probability: float, tolerance: float = 0
) -> str:
    """What `data_needed` found. It is about a new study, whatever this one has already shown."""
    k, wanted = ranks.k, math.ceil(overlap * ranks.k * (1 - 1e-7))
    goal = f"at least {wanted:,} of the top {k:,}" if k > 1 else "the first place"
    goal = f"be {100 * probability:g}% sure of getting {goal} right"
    if tolerance:
        goal += f", counting a gap below {tolerance:g} as no mistake"
    shown = len(ranks.contenders) == 1 if k == 1 else sum(ranks.table["joint_high"] <= k) >= wanted
    if multiple <= 1 and (shown or tolerance):
        return f"There is already enough data to {goal}."
    if multiple <= 1:
        return (
            f"Under the fitted prior, a study of this size is enough to {goal}, if not to prove it."
        )
    opening = "These data settle the question, but a new study" if shown else "A new study"
    times = "over a million" if multiple == math.inf else f"about {float(f'{multiple:.2g}'):,.12g}"
    text = f"{opening} would need {times} times as much data to {goal}."
    if not tolerance:
        text += (
            " That counts the tiniest gap as a mistake, so it is rough. To ask for less, give a "
            "tolerance (--tolerance): a gap that is too small to matter."
        )
    return text


def key(ranks: "Ranks") -> str:
    """How to read `head`."""
    return (
        f"Rank 1 is the {extreme(ranks)}. Each interval holds one object's true rank with "
        f"{100 * ranks.confidence:g}% confidence, and the joint intervals hold for all at once. "
        "Asking only who is first rules out more objects than the intervals do. Shrunk is the "
        "estimate corrected for regression to the mean. It and the probability rest on a prior "
        "fitted to the table."
    )


def head(ranks: "Ranks", rows: int = 10) -> pd.DataFrame:
    """The first rows of the table as text, with as many digits as the errors warrant."""
    table = ranks.table.iloc[:rows]
    errors = table["error"][table["error"] > 0]
    style = _style(min(errors.median() / 10, errors.min()))  # No error may print as 0.
    shown = table[["estimate", "error", "shrunk"]].map(lambda value: format(value, style))

    def span(low: str, high: str) -> list[str]:
        ends = zip(table[low], table[high], strict=True)
        return [f"{a:,}" if a == b else f"{a:,} to {b:,}" for a, b in ends]

    place = "first" if ranks.k == 1 else f"top {ranks.k:,}"
    columns = {
        "rank": table["rank"].map("{:,}".format),
        "interval": span("low", "high"),
        "joint interval": span("joint_low", "joint_high"),
        **shown,
        f"probability of {place}": table["chance"].map(percent),
    }
    return pd.DataFrame(columns).set_axis([abridged([label]) for label in table.index])


def _style(finest: float) -> str:
    """The format that shows the first digit of `finest`."""
    decimals = -math.floor(math.log10(finest)) if finest > 0 else math.inf
    return f",.{max(decimals, 0)}f" if -10 < decimals < 10 else ".6g"


def _count(share: float, k: int) -> str:
    """A share of `k` in whole objects. A fraction of one would be misread as a percentage."""
    if share * k <= 0.5:
        return "fewer than one"
    return "all or nearly all" if round(share * k) == k else f"about {share * k:,.0f}"


def percent(probability: float) -> str:
    """A probability from draws, which can never show it to be exactly 0 or 1."""
    return "<1%" if probability < 0.005 else ">99%" if probability > 0.995 else f"{probability:.0%}"
