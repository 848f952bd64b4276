"""Lists of names, checked and matched with each other."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy import stats

from .._core.limits import MAX_FEATURES
from .._core.validation import Array
from .._core.words import abridged, dropped, plural

_TOP_ONLY = 0.01  # Unmatched names that stand lower than the others, at this p-value, mean a top.
_SHORT = 50  # On a shorter list that test has too little power to clear it.


def matched(
    given: Sequence[Any], n_objects: int | None
) -> tuple[list[Array], pd.Index, int, list[str]]:
    """Each list as places in one index of names, that index, the number of objects, and notes."""
    notes, lists = list[str](), {}
    for place, values in enumerate(given, 1):
        name = getattr(values, "name", None)
        label = f"list {place}" if name is None else f"list {place} ({name})"
        lists[label] = _names(label, values, notes)
    codes, names = pd.factorize(_in_one_case(list(lists.values()), notes))
    orders = np.split(codes, np.cumsum([len(each) for each in lists.values()])[:-1])
    holders = np.bincount(codes)
    for (label, own), order in zip(lists.items(), orders, strict=True):
        if holders[order].max() == 1:
            raise ValueError(
                f"{label} has no name in common with any other list. It has {abridged([*own])}: "
                "check that all the lists use the same kind of identifier"
            )
    common = holders == len(lists)
    n_common = int(common.sum())
    if n_objects is None and n_common < len(names) and _look_cut([common[x] for x in orders]):
        raise ValueError(
            f"the lists have {n_common:,} of their {len(names):,} names in common, and may be "
            "only the tops of rankings. Set n_objects to the number of objects that were ranked. "
            f"If they are whole rankings from different platforms, set it to {n_common}"
        )
    if n_objects is None or n_objects == n_common:
        notes.append(f"Took the lists as whole rankings of the {n_common:,} names that all hold.")
        for label, order in zip(lists, orders, strict=True):
            notes += dropped(names[order[~common[order]]], "name", f" from {label}")
        renumbered, names, n_objects = common.cumsum() - 1, names[common], n_common
        orders = [renumbered[order[common[order]]] for order in orders]
    elif n_objects < len(names):
        raise ValueError(
            f"n_objects must be at least the {len(names):,} different names in the lists, or "
            f"else the {n_common:,} that they have in common, not {n_objects:,}"
        )
    else:
        notes.append(f"Took the lists as tops of rankings of the same {n_objects:,} objects.")
    return orders, names, n_objects, notes


def _names(label: str, values: Any, notes: list[str]) -> pd.Series:
    """One list's names, without spaces around them. Blanks at the end only pad a short column."""
    unordered = isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable)
    if unordered or getattr(values, "ndim", 1) != 1:
        raise TypeError(f"{label} must be a sequence of names, not a {type(values).__name__}")
    tidy = (normalize("NFC", x.strip()) if isinstance(x, str) else x for x in values)
    names = pd.Series(tidy, dtype=object)
    if not all(issubclass(kind, Hashable) for kind in set(map(type, names.tolist()))):
        raise TypeError(f"{label} must be a sequence of names, but it holds other sequences")
    names = names[names.notna() & (names != "")]
    if not 2 <= len(names) <= MAX_FEATURES:
        raise ValueError(f"{label} must hold 2 to {MAX_FEATURES:,} names, not {len(names):,}")
    if _are_scores(values, names.infer_objects()):
        raise ValueError(
            f"{label} holds scores or ranks. Give the names from best to worst, such as "
            "ranks.sort_values().index. If the numbers are the names, give them as a list of int"
        )
    if len(repeated := names[names.duplicated()].unique()):
        raise ValueError(
            f"{label} repeats {abridged([*repeated])}. Keep only the best place of each"
        )
    if blanks := names.index[-1] + 1 - len(names):
        notes.append(f"Skipped {plural(blanks, 'blank name')} in {label}.")
    return names


def _are_scores(values: Any, names: pd.Series) -> bool:
    """Whether numbers are fractions, or have names in an index, or look like a column of ranks."""
    if names.dtype.kind not in "iuf":
        return False
    series = isinstance(values, pd.Series)
    labelled = series and (values.index.dtype.kind not in "iu" or values.index.name is not None)
    ranks = (series or names.dtype.kind == "f") and names.equals(names.rank().astype(names.dtype))
    return labelled or ranks or bool((names % 1 != 0).any())


def _in_one_case(lists: list[pd.Series], notes: list[str]) -> pd.Series:
    """All the names, each spelt in one way, unless some list tells two names apart by case."""
    names = pd.concat(lists, keys=range(len(lists)))
    keys = names.map(lambda name: name.casefold() if isinstance(name, str) else name)
    if keys.nunique() == names.nunique() or keys.groupby(level=0).nunique().sum() < len(keys):
        return names
    spellings = {keys.iat[j]: names.iat[j] for j in np.argsort(names.map(str).to_numpy())[::-1]}
    notes.append("Matched the names whatever their letter case.")
    return keys.map(spellings)


def _look_cut(kept: list[Array]) -> bool:
    """Whether a list is short or mostly unmatched, or unmatched names gather towards the ends."""
    if any(len(each) < _SHORT or each.mean() < 0.5 for each in kept):
        return True
    place = np.concatenate([np.linspace(0, 1, len(each)) for each in kept])
    common = np.concatenate(kept)
    test = stats.mannwhitneyu(place[~common], place[common], alternative="greater")
    return bool(test.pvalue < _TOP_ONLY)
