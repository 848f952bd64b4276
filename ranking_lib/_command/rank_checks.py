"""Where a table cannot be taken as it stands: rows that repeat, and columns that are no results.

A heading may raise one of these questions, and only a flag answers it.
"""

import re
from argparse import Namespace
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .._core.validation import Array
from .._core.words import abridged
from .._data.columns import NamedColumns
from .._data.decorated import is_result

_ID = r"(.*[ _.])?(id|idx|index)|item|question|sample|example|case|task|prompt|problem|data.?set"
_FOLD = r"(cv.?)?folds?(.?(id|no|index|number))?$|(fold|split|cv).?\d"
_FACT = r"\W*(average|avg|mean|total|overall|size|year|n|param(eter)?s)\W*(\(.*\))?"
_STATISTIC = r"[\W_]*(?<![a-z])(min|max|mean|std|sd|se|stderr)(?![a-z])[\W_]*"
_LARGER, _SMALLER = 5, 20  # A hard task may well have scores a tenth of the others'.
_MIRRORED = 0.95  # A list of each side's games may lack a row or two.
_SEPARATE = "If they really are separate, set --repeats independent"


def refuse_unlike_columns(results: pd.DataFrame) -> None:
    """Taking every column is a guess, which stops at a column that is unlike the median one.

    Its values are all beyond that column's, and much larger or smaller. Or else it is headed as a
    fact about the row, or as a statistic of another column.
    """
    sizes, headings = results.abs().where(results != 0), results.columns.to_series()
    usual = sizes.iloc[:, np.argsort(sizes.mean().to_numpy())[(sizes.any().sum() - 1) // 2]]
    larger = (sizes.mean() > _LARGER * usual.mean()) & (sizes.min() > usual.max())
    smaller = (sizes.mean() < usual.mean() / _SMALLER) & (sizes.max() < usual.min())
    stems = headings.str.replace(_STATISTIC, "", case=False, regex=True)
    derived = (stems != headings) & stems.duplicated(keep=False)
    if (unlike := larger | smaller | derived | headings.str.fullmatch(_FACT, case=False)).any():
        raise ValueError(
            f"{abridged(results.columns[unlike], 12)} may not be results like the other columns. "
            "Leave them out with --exclude, or name the results after --items, where '*' is every "
            "column"
        )


def clusters(table: NamedColumns, args: Namespace) -> Array | None:
    """Each row's cluster, or None if no column is named."""
    if not args.clusters:
        return None
    written = table.text(args.clusters)
    if args.cluster_separator:
        written = written.str.partition(args.cluster_separator)[0]
    return written.mask(written == "").to_numpy()


def refuse_folds(names: Iterable[object], args: Namespace) -> None:
    folds = list(dict.fromkeys(x for x in names if re.match(_FOLD, str(x), re.I)))
    if folds and not (args.folds or args.clusters or args.repeats == "independent"):
        raise ValueError(
            f"these are cross-validation results ({abridged(folds, 4)}), and folds are not "
            "independent. Set --folds to the number in one repeat, and for scikit-learn's "
            f"cv_results_ add --objects rows --labels params --items 'split*test*'. {_SEPARATE}"
        )


def counted_once(results: pd.DataFrame, table: NamedColumns, args: Namespace) -> pd.DataFrame:
    """A row for each item. The items' names are in the most varied column that is headed as they
    are, or else in another that has more names than rows for each: fewer are only categories."""
    others = {j: x for j, x in enumerate(table.headings) if x not in results.columns}
    ids = [j for j, x in others.items() if re.fullmatch(_ID, x, re.I)]
    words = [j for j, x in others.items() if x and not table.mostly(j, is_result)]
    columns = ids or words or [j for j, x in others.items() if not x]
    items = max(map(table.text, columns), key=pd.Series.nunique, default=pd.Series())
    items = items.where(items != "", np.arange(len(items)))
    if items.is_unique or items.nunique() ** 2 <= (1 if ids else len(items)):
        return results
    if not args.repeats:
        raise ValueError(
            f"the {items.name or 'item'} {items.mode()[0]} has several rows, which are not "
            f"independent. Set --repeats once to average each item's rows. {_SEPARATE}"
        )
    return results.groupby(items.to_numpy(), sort=False).mean()


def played_once(duels: pd.DataFrame, args: Namespace) -> pd.DataFrame:
    """A row for each game. They are listed twice if each result comes as often from the other side.

    Only sides that have rows of their own are compared. Two sides alone may balance by accident.
    """
    own = duels["second"].isin(duels["first"])
    counts = duels[own & (duels["counts"] > 0)].groupby(["first", "second", "lead"])["counts"].sum()
    first, second, lead = map(counts.index.get_level_values, range(3))
    mirrors = counts.reindex(pd.MultiIndex.from_arrays([second, first, 0 - lead])).to_numpy()
    if first.nunique() < 3 or np.mean(mirrors == counts.to_numpy()) < _MIRRORED:
        return duels
    if not args.repeats:
        raise ValueError(
            "every game appears twice, once from each side. Set --repeats once to count it once. "
            + _SEPARATE
        )
    return duels[~own | (duels["first"] < duels["second"])]
