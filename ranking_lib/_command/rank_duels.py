"""From a table of votes or matches to ranks of their sides."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from .._core.words import abridged, plural
from .._data.cells import is_missing
from .._data.columns import NamedColumns
from .._data.names import excluded, one_spelling, words_in
from .._ranks.duels import rank_duels
from .answer import Ranked, called
from .rank_checks import clusters, played_once

_DRAW = r"(tie|tied|draw|drawn)\b.*|both.?bad"
_EVERYWHERE = {"all": True, "none": False}  # The words of --advantage that name no column.
_SIDES = ["first", "second"]


def ranked_duels(table: NamedColumns, args: Namespace) -> Ranked:
    """Rank by duels. A row of several counts becomes a row for each."""
    written = pd.DataFrame({side: table.text(getattr(args, side)) for side in _SIDES})
    if len(args.outcome or []) == 1:
        written["winner"] = table.text(args.outcome[0]).map(table.decoded)
    written = one_spelling(written, table.file)
    duels = written[_SIDES].replace("", np.nan).assign(clusters=clusters(table, args))
    if args.advantage not in (None, *_EVERYWHERE):
        duels["advantage"] = _advantage(table, args.advantage)
    if args.outcome:
        duels["lead"], win = _lead(table, args, written)
        table.codes = {}  # They are the outcome's, and must not turn a count of 1 into 0.
        duels["counts"] = table.numbers(args.counts[0]) if args.counts else 1
    else:
        pairs = zip([1, -1, *[0] * (len(args.counts) - 2)], args.counts, strict=True)
        parts = [duels.assign(lead=y, counts=table.numbers(x)) for y, x in pairs]
        duels = pd.concat(parts, ignore_index=True)
        win = f"{args.counts[0]} as the wins of {args.first}"
    sides = pd.Index(written[_SIDES].to_numpy().ravel()).unique()
    unwanted = sides[excluded(args.exclude, sides, table.file)]
    duels = duels[~duels[_SIDES].isin(unwanted).any(axis=1)]
    rows = len(duels)
    if args.repeats == "once" or not (args.repeats or args.clusters):
        duels = played_once(duels, args)
    advantage = duels.get("advantage", _EVERYWHERE.get(args.advantage))
    if len(duels) < rows:  # Of a game that was listed from both sides, neither side is the first.
        advantage = False
    groups = duels["clusters"] if args.clusters else None
    options = {"counts": duels["counts"], "clusters": groups, "advantage": advantage}
    outcome = (1 + np.sign(duels["lead"])) / 2
    ranks = called(rank_duels, args, duels["first"], duels["second"], outcome, **options)
    played = duels.dropna(subset=[*_SIDES, "lead"]).query("first != second")["counts"].sum()
    details = f"and {plural(played, 'duel')} between {args.first} and {args.second}"
    return Ranked(ranks, f"the Bradley–Terry score, with {win}", details)


def _advantage(table: NamedColumns, flag: str) -> pd.Series:
    """1 where the first side has the advantage: where COLUMN=VALUE, or COLUMN is 1 or True."""
    name, _, value = flag.partition("=")
    cells = table.text(name).str.casefold()
    known = ~cells.map(is_missing).astype(bool)
    has = cells.isin([value.casefold()] if value else ["1", "1.0", "true", "yes"])
    if not has.any() or not value and ("neutral" in name.casefold() or cells[known].nunique() > 2):
        raise ValueError(
            f"say which of {abridged(table.text(name).unique())} in {name} marks the first side's "
            f"advantage, as in --advantage {name}=VALUE"
        )
    return has.astype(float).where(known)


def _lead(table: NamedColumns, args: Namespace, written: pd.DataFrame) -> tuple[Any, str]:
    """By how much the first side won, and what was counted as a win."""
    name = args.outcome[0]
    if len(args.outcome) == 2:
        lead = table.numbers(name) - table.numbers(args.outcome[1])
        return lead, f"{name} above {args.outcome[1]} as a win for {args.first}"
    # The winner may be named, or given as the heading of its column, such as model_a.
    winner = written["winner"]
    folded = winner.str.lower()
    won = [(winner == written[x]) | (folded == getattr(args, x).lower()) for x in _SIDES]
    lead = np.select([*won, winner.str.fullmatch(_DRAW, case=False)], [1, -1, 0], np.nan)
    unknown = [cell for cell in winner[np.isnan(lead)].unique() if not is_missing(cell)]
    if not unknown:
        return lead, f"a win for the side that {name} names"
    advice = f"Say what each code means, as in --codes H={args.first} A={args.second} D=draw"
    try:
        shares = table.numbers(name)
    except ValueError:
        shares = winner
    if not shares.dropna().isin([1, 0, 0.5]).all():
        raise ValueError(
            f"{name} must hold 1, 0 or 0.5; or else the winner's name, {args.first}, {args.second} "
            f"or tie. It has {abridged(list(map(repr, unknown)))}. {advice}"
        )
    first, second, own = (set(words_in(x)) for x in (args.first, args.second, name))
    numbered = (args.first[-1], args.second[-1]) in [("0", "1"), ("2", "1")]
    if (numbered or own & second > own & first) and not args.codes:
        raise ValueError(
            f"a 1 in {name} may be a win for {args.first} or for {args.second}. Say which, as in "
            f"--codes 0={args.first} 1={args.second}"
        )
    ones = abridged([code for code, x in table.codes.items() if x == "1"] or [1])
    return shares - 0.5, f"{ones} in {name} as a win for {args.first}"
