"""Ranks from votes or matches between pairs, by the Bradley–Terry model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from scipy.sparse import csgraph

from .._core.alignment import one_per_row
from .._core.validation import Array, Seed
from .._core.words import abridged, plural
from .bradley_terry import MOST_DUELS, Duels, fit
from .estimates import rank_checked
from .gaps import Difference
from .inputs import Options, check_labels, cluster_codes, matching, refuse, whole_counts
from .intervals import MOST_PAIRED
from .result import Ranks

_ONE_SIDED = 0.9  # If one side has more of the wins, the sides may be ordered by the result.


def rank_duels(
    first: Any,
    second: Any,
    outcome: Any,
    *,
    counts: Any = None,
    clusters: Any = None,
    advantage: Any = None,
    k: int | None = 1,
    confidence: float = 0.95,
    rng: Seed = None,
) -> Ranks:
    """Rank objects by their duels, such as teams by matches or models by votes.

    The estimates are log odds with a mean of 0. An object that leads another by Δ expects to win a
    share 1/(1 + exp(−Δ)) of their duels, with a draw counted as half a win.

    Parameters
    ----------
    first, second : Series or array_like
        The labels of the two sides of each duel, among up to 2,000 objects.
    outcome : Series, array_like or float
        1 if the first won, 0 if it lost, and 0.5 for a draw. Incomplete rows are dropped.
    counts : Series or array_like, optional
        How often each row happened. By default once. They can sum to 10¹².
    clusters : Series or array_like, optional
        A label for each row, if duels come in groups that share their noise, such as the votes on
        one prompt or the matches of one season.
    advantage : bool, Series or array_like, optional
        Whether the first side has an advantage, such as playing at home or being shown first. By
        default one is estimated, unless the order of the sides means nothing: when one side never
        wins, or no pair meets both ways round. If one side has over 90% of the wins, you must say.
        False says that there is none, and True that the first side always has it. An array has 1
        for each duel in which the first side has it, and 0 on neutral ground.
    k, confidence, rng
        As in `rank_estimates`.

    Notes
    -----
    This is Firth's bias-reduced fit of the Bradley–Terry model, which is finite even for an object
    that never lost. Its sandwich covariance allows for draws, and for pairs that the model does
    not fit, as the chapter ``leaderboards`` derives. Objects that no chain of duels links to the
    largest set are left out of the table, and the answer names them.

    References
    ----------
    Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The
    method of paired comparisons. Biometrika, 39, 324-345.

    Kosmidis, I. and Firth, D. (2021). Jeffreys-prior penalty, finiteness and shrinkage in
    binomial-response generalized linear models. Biometrika, 108, 71-82.

    Examples
    --------
    >>> ranks = rank_duels(["A", "A", "B", "B"], ["B", "B", "C", "C"], [1, 0, 1, 0],
    ...                    counts=[30, 10, 22, 18], rng=0)
    >>> ranks.table[["estimate", "low", "high"]].round(2)
       estimate  low  high
    A      0.78    1     1
    B     -0.29    2     3
    C     -0.49    2     3
    """
    Options.checked(MOST_PAIRED, k, False, False, confidence, rng)
    first, second = _listed(first), _listed(second)
    labels, a, b = _sides(first, second)
    results = matching("outcome", outcome, first, "first")
    y = results.to_numpy()
    refuse("outcome must be 1, 0 or 0.5", results, (y != 1) & (y != 0) & (y != 0.5) & ~np.isnan(y))
    times = whole_counts("counts", _optional("counts", counts, first)).to_numpy()
    given = _optional("advantage", advantage, first)
    refuse("advantage must be 1 or 0", given, ~given.isin([1, 0, np.nan]))
    side = given.to_numpy()
    usable = (a >= 0) & (b >= 0) & (a != b) & ~(np.isnan(y) | np.isnan(times + side))
    notes = []
    if not usable.all():
        notes.append(
            f"Dropped {plural(np.sum(~usable), 'row')} with a gap, or with the same label on both "
            f"sides: {abridged(results.index[~usable])}."
        )
    if clusters is None:  # Like duels can then be counted. Dropped rows count as kind 0.
        kinds = (((a * len(labels) + b) * 2 + (side == 1)) * 3 + (y > 0) + (y == 1)) * usable
        totals = np.bincount(kinds, times) if len(times) > 1 else np.bincount(kinds) * times
        kinds = np.flatnonzero(totals)
        (a, b), side, y = np.divmod(kinds // 6, len(labels)), kinds // 3 % 2, kinds % 3 / 2
        times, usable = totals[kinds], kinds > 0
    times, side = np.broadcast_to(times, y.shape), np.broadcast_to(side, y.shape)
    rows = np.flatnonzero(usable & (times > 0))
    if (total := times[rows].sum()) > MOST_DUELS:
        raise ValueError(f"counts must sum to at most {MOST_DUELS:,.0f}, not {total:,.0f}")
    met = np.zeros((len(labels), len(labels)), bool)
    met[a[rows], b[rows]] = True
    kept, caveats = _linked(met, labels)
    rows, places, n = rows[kept[a[rows]]], np.cumsum(kept) - 1, int(kept.sum())
    options = Options.checked(n, k, False, False, confidence, rng)
    a, b, y, times, side = places[a[rows]], places[b[rows]], y[rows], times[rows], side[rows]
    if advantage is None and not ((met & met.T)[kept].any() and _both_sides_win(y, times)):
        side = 0 * side
    duels = Duels(n, np.minimum(a, b), np.maximum(a, b), (np.sign(b - a) * side).astype(int))
    if advantage is not None and side.any() and np.linalg.matrix_rank(duels.gram(times)) < n:
        raise ValueError(
            "advantage cannot be told from the objects' own strength in these duels, since the "
            "same objects always have it. Add duels with the sides swapped"
        )
    errors = "sandwich errors"
    if clusters is not None:
        clusters = cluster_codes(one_per_row("clusters", clusters, first, "first").iloc[rows])
        errors = f"errors from a jackknife over {clusters.max() + 1:,} clusters"
    estimates, covariance, df, pvalue = fit(duels, np.where(a < b, y, 1 - y), times, clusters)
    if pvalue < 0.05:
        caveats.append(
            "One score for each object does not explain these duels, since some do better against "
            "particular opponents. The intervals are for a league in which all meet equally often."
        )
    elif n > 2:
        caveats.append("This assumes that each object is equally strong against every opponent.")
    source = (
        f"The estimates are bias-reduced Bradley–Terry scores from {plural(times.sum(), 'duel')}, "
        f"with a draw counted as half a win, {'an' if side.any() else 'no'} advantage for the "
        f"first side, and {errors}. "
    )
    scores, sds = pd.Series(estimates[:n], labels[kept]), np.sqrt(covariance.diagonal())
    ranks = rank_checked(scores, sds[:n], covariance[:n, :n], df[:n], options, notes, source)
    ranks = replace(ranks, caveats=(*caveats, *ranks.caveats))
    if not side.any():
        return ranks
    worth, margin = estimates[n].item(), special.stdtrit(df[n], (1 + confidence) / 2) * sds[n]
    interval = float(worth - margin), float(worth + margin)
    return replace(ranks, advantage=Difference(worth, sds[n].item(), interval))


def _listed(labels: Any) -> Any:
    """A list as an array of its own objects. NumPy would copy text, and take tuples apart."""
    flat = isinstance(labels, list | tuple) and pd.api.types.is_hashable(tuple(labels[:1]))
    return np.fromiter(labels, object, len(labels)) if flat else labels


def _optional(name: str, values: Any, first: Any) -> pd.Series:
    """A number for each duel, or one for them all, which by default is 1."""
    values = 1 if values is None else values
    return matching(name, values, [0] if np.isscalar(values) else first, "first")


def _sides(first: Any, second: Any) -> tuple[pd.Index, Array, Array]:
    """The objects' labels, and the number of each side's object, which is -1 if it is missing."""
    a, some_labels = pd.factorize(one_per_row("first", first, first, "first"))
    b, more_labels = pd.factorize(one_per_row("second", second, first, "first"))
    places, labels = pd.Index([*some_labels, *more_labels], tupleize_cols=False).factorize()
    check_labels("the table of duels", labels, MOST_PAIRED)
    return labels, a.astype(np.int32), np.r_[places[len(some_labels) :], -1].astype(np.int32)[b]


def _both_sides_win(y: Array, times: Array) -> bool:
    fewer, more = sorted(times[y == outcome].sum() for outcome in (0, 1))
    if fewer and more > _ONE_SIDED * (fewer + more):
        raise ValueError(
            f"one side won {more:,.0f} duels and the other only {fewer:,.0f}, so the sides may be "
            "listed by who won. If so, set advantage=False (--advantage none). If that side has a "
            "real advantage, say in which duels, or set advantage=True (--advantage all)"
        )
    return fewer > 0


def _linked(met: Array, labels: pd.Index) -> tuple[Array, list[str]]:
    """The largest set of objects that chains of duels link, and a caveat that names the others."""
    if not met.any():
        raise ValueError("first, second and outcome must hold at least one whole duel")
    parts = csgraph.connected_components(met, directed=False)[1]
    sizes = np.bincount(parts)
    largest = np.flatnonzero(sizes == sizes.max())
    if len(largest) > 1:
        sets = sorted(abridged(sorted(labels[parts == part], key=str)) for part in largest)
        raise ValueError(
            f"no duel links ({sets[0]}) to ({sets[1]}), so they cannot be ranked together. Rank "
            "each set alone"
        )
    kept = parts == largest[0]
    lost = f"{plural(np.sum(~kept), 'object')} that no chain of duels links to these"
    names = abridged(sorted(labels[~kept], key=str), 10)
    return kept, [] if kept.all() else [f"This leaves out {lost}, and that may be better: {names}."]
