"""From a wide or a long table of results to ranks of their means."""

import re
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from .._core.words import abridged, plural
from .._data.columns import NamedColumns
from .._data.decorated import is_result
from .._data.names import excluded, matching, one_spelling
from .._data.summaries import summary_rows
from .._ranks.estimates import rank_estimates
from .._ranks.means import rank_means
from .._ranks.result import Ranks
from .answer import Ranked, called
from .rank_checks import clusters, counted_once, refuse_folds, refuse_unlike_columns

_ITEM = r"item|question|sample|example|case|task|fold|seed|run|repeat|iteration|trial|row|rank"
_NUMBERING = rf"({_ITEM})?[ _.]?(id|no|number)?"
_OBJECTS = r"(model|method|system|algorithm|classifier|agent)s?([ _.]?(name|id))?"


def ranked_wide(table: NamedColumns, args: Namespace) -> Ranked:
    """Rank the columns, or the rows, of a table with one result in each cell."""
    patterns = any("*" in name and not table.has(name) for name in args.items)
    named = [] if patterns else list(map(table.place, args.items))
    aside = [table.label(args.labels, named), args.clusters and table.place(args.clusters)]
    every = table.labels.append(table.headings)
    unwanted = every[excluded(args.exclude, every, table.file)]
    table.kept &= ~table.labels.isin(unwanted)
    used = named or _columns_of_results(table, aside, args.items)
    results = table.objects([j for j in used if table.headings[j] not in unwanted], ())
    results = results.loc[:, ~summary_rows(results.T, table.file)]
    details, corner = f"the columns {abridged(results.columns, 8)}", str(results.index.name or "")
    headed = re.fullmatch(_OBJECTS, corner, re.I) and not args.clusters
    by_row = args.objects == "rows" or headed and not args.objects
    if by_row and results.index.has_duplicates:
        raise ValueError("some names have several rows: for a long table, set --object-column")
    # Beside a column that tells the items apart, one of folds only describes them.
    around = [corner] if corner and results.index.is_unique else table.headings
    refuse_folds([*results, *results.index[:1], *around], args)
    if not args.items:
        refuse_unlike_columns(results)
    if by_row:
        results = results.T
    elif not (args.clusters or args.resamples or args.folds or args.repeats == "independent"):
        results = counted_once(results, table, args)
    details += f", with each {'row' if by_row else 'column'} as an object"
    ranks = _ranked_means(results, clusters(table, args), args)
    return Ranked(ranks, "the mean result", f"and {plural(len(results), 'item')} from {details}")


def _columns_of_results(table: NamedColumns, aside: list[Any], patterns: list[str]) -> list[int]:
    """The columns that mostly hold numbers, and that fit the patterns if there are any.

    Where bare numbers are the commoner kind, those such as 7b and True only describe the rows.
    """
    headings = table.headings
    ids = headings.str.fullmatch(_NUMBERING, case=False)
    free = [j for j in np.flatnonzero(~ids).tolist() if j not in aside]
    numeric = [j for j in free if table.mostly(j, is_result)]
    bare = [j for j in numeric if table.mostly(j, lambda cell: not cell[-1].isalpha())]
    used = bare if len(bare) > max(1, len(numeric) - len(bare) - 1) else numeric
    fitting = matching("--items", patterns or ["*"], headings, table.file)
    used = [j for j in used if fitting[j]]
    if not used:
        raise ValueError(
            f"{table.file} has no column of numbers, or of True and False. Name the columns after "
            f"--items to see the cells at fault, or set --codes. They are {abridged(headings, 20)}"
        )
    others = [] if patterns else sorted({*free} - {*used})
    table.file.note("Left out, as labels and not results", headings[others])
    return used


def ranked_long(table: NamedColumns, args: Namespace) -> Ranked:
    """Rank a table with a row for each result.

    An object's runs on one item are averaged, since they share that item's difficulty. With no
    items, the objects' runs are independent samples.
    """
    table.label(args.object_column)
    table.kept &= ~excluded(args.exclude, table.labels, table.file)
    if nameless := np.sum(table.labels == ""):
        table.file.notes.append(f"Left out {plural(nameless, 'row')} with no {args.object_column}.")
        table.kept &= table.labels != ""
    named = {"object": args.object_column, "item": args.item_column, "run": args.run_column}
    keys = pd.DataFrame({key: table.text(x).array for key, x in named.items() if x})
    keys[["object"]] = one_spelling(keys[["object"]], table.file)
    again = keys.duplicated() & (keys.shape[1] > 1)
    if again.any() and not (args.item_column and args.repeats == "once"):
        raise ValueError(
            f"{table.file} has several rows for {abridged(list(keys[again].iloc[0]))}. Name the "
            "columns that tell them apart, with --item-column and --run-column, or set "
            "--repeats once to average an item's rows"
        )
    values = table.numbers(args.items[0]).reset_index(drop=True)
    measure = f"the mean of {values.name}"
    details = ", ".join(f"{key}s in {x}" for key, x in named.items() if x)
    items = keys.get("item", keys.groupby("object").cumcount())
    results = values.groupby([items, keys["object"]]).mean().unstack().rename_axis(columns=None)
    refuse_folds([args.item_column, *items[:1]] if args.item_column else table.headings, args)
    if not args.item_column:
        single = results.columns[results.count() < 2]
        table.file.note("Left out, since one result gives no error", single)
        runs = _widened(results.drop(columns=single), args.folds)
        ranks = called(rank_estimates, args, runs.mean(), runs.sem(), df=runs.count() - 1)
        return Ranked(ranks, measure, f"and {plural(runs.count().sum(), 'run')}, with {details}")
    groups = pd.Series(clusters(table, args)).groupby(items) if args.clusters else None
    if groups and groups.nunique().max() > 1:
        raise ValueError(f"the item {groups.nunique().idxmax()} is in more than one cluster")
    details += ", which were averaged" if args.run_column else ""
    results = results[~summary_rows(results, table.file)]
    ranks = _ranked_means(results, groups and groups.first(), args)
    return Ranked(ranks, measure, f"and {plural(len(results), 'item')}, with {details}")


def _ranked_means(results: pd.DataFrame, groups: Any, args: Namespace) -> Ranks:
    widened = _widened(results, args.folds)
    return called(rank_means, args, widened, clusters=groups, resamples=bool(args.resamples))


def _widened(results: pd.DataFrame, folds: int | None) -> pd.DataFrame:
    """The results spread about their means, so that t tests have Nadeau and Bengio's correction.

    That multiplies the variance of a mean of n results from k-fold cross-validation by
    1 + n/(k − 1), since the folds share their training data.
    """
    if not folds:
        return results
    return results.mean() + (results - results.mean()) * np.sqrt(1 + results.count() / (folds - 1))
