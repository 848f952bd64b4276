"""Ranks from estimates with standard errors, or with a covariance."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._core.alignment import aligned, one_per_row
from .._core.numeric import as_container, numbers
from .._core.validation import Array, Seed
from .._core.words import abridged
from .inputs import Options, column, dropped, matching, refuse
from .intervals import MOST_PAIRED
from .result import Ranks
from .scores import KNOWN, Scores
from .summary import summarise

_ROUNDING = 1e-6  # How far a correlation may be off, from being saved with few digits.
_NEGLIGIBLE = 1e-100  # The square of an error below this share of the largest number would vanish.
_DEPENDENCE = (0.2, 0.01)  # A rank correlation that is worth stating, and its largest p-value.


def rank_estimates(
    estimates: Any,
    errors: Any = None,
    *,
    covariance: Any = None,
    df: Any = None,
    k: int | None = None,
    ascending: bool = False,
    absolute: bool = False,
    confidence: float = 0.95,
    rng: Seed = None,
) -> Ranks:
    """Rank estimates, with a confidence interval for each true rank.

    Parameters
    ----------
    estimates : Series, dict or array_like
        One for each object. Objects without one (NaN) are dropped, and counted in the notes.
    errors : Series, dict, array_like or float
        The standard errors of independent, roughly Gaussian estimates. 0 means exactly known.
        They are matched by label if both sides have labels.
    covariance : DataFrame or array_like, optional
        Of the estimates, in place of `errors`. For up to 2,000 objects.
    df : Series, dict, array_like or float, optional
        The degrees of freedom of the errors, if those are estimates too: 2 for the mean and error
        of 3 runs. One number of at least 1, or one for each object. By default they are known.
        Errors that are all equal are taken as one pooled estimate. If unequal errors come from
        one pooled variance, give their squares as a diagonal `covariance`.
    k : int, optional
        The length of the top list that ``chance`` and ``overlap`` are about. By default 1.
    ascending : bool
        Put the lowest first.
    absolute : bool
        Rank by size, whatever the sign.
    confidence : float
        Of the intervals and the contenders.
    rng : int or Generator, optional
        The same seed gives the same answer.

    Notes
    -----
    The intervals come from step-down multiple tests of all pairs, which the chapter
    ``rank-intervals`` derives. With `df`, each is Welch's test, as in the chapter
    ``leaderboards``. The probabilities are from empirical Bayes, as in the chapter ``best-list``.

    References
    ----------
    Mogstad, M., Romano, J. P., Shaikh, A. M. and Wilhelm, D. (2024). Inference for ranks with
    applications to mobility across neighbourhoods and academic achievement across countries.
    Review of Economic Studies, 91, 476-518.

    Welch, B. L. (1947). The generalization of "Student's" problem when several different
    population variances are involved. Biometrika, 34, 28-35.

    Examples
    --------
    >>> ranks = rank_estimates({"Ash": 71, "Birch": 69, "Cedar": 60}, [2, 2, 1], rng=0)
    >>> ranks.table[["rank", "low", "high"]]
           rank  low  high
    Ash       1    1     2
    Birch     2    1     2
    Cedar     3    3     3
    >>> ranks.contenders
    ['Ash', 'Birch']
    """
    if errors is None and covariance is None:
        raise ValueError("give the estimates' standard errors as errors, or else their covariance")
    if errors is not None and covariance is not None:
        raise ValueError("give either errors or covariance, and not both")
    values = column("estimates", estimates)
    kept = values.notna().to_numpy()
    notes, caveats = dropped("estimates", values.index, kept), []
    if covariance is None:
        given = matching("errors", errors, estimates, "estimates")
        refuse("errors must not be negative", given, kept & (given < 0))
        lacking = kept & given.isna().to_numpy()
        kept = kept & ~lacking
        if kept.sum() < 2:
            refuse("each estimate needs an error (0 if it is exact)", given, lacking)
        if lacking.any():
            names = abridged(values.index[lacking])
            caveats.append(f"This leaves out, for lack of an error: {names}.")
    options = Options.checked(kept.sum(), k, ascending, absolute, confidence, rng)
    degrees = _degrees(df, estimates, kept)
    if covariance is not None:
        covariance = _covariance(covariance, estimates, kept)
    sds = given.to_numpy()[kept] if covariance is None else np.sqrt(covariance.diagonal())
    ranks = rank_checked(values[kept], sds, covariance, degrees, options, notes)
    return replace(ranks, caveats=(*caveats, *ranks.caveats, *_dependence(ranks)))


def rank_checked(
    estimates: pd.Series,
    errors: Array,
    covariance: Array | None,
    df: Array,
    options: Options,
    notes: list[str],
    source: str = "",
) -> Ranks:
    """`rank_estimates` after its checks. `source` says where the estimates are from."""
    unit = float(max(estimates.abs().max(), errors.max()) or 1)
    noise = np.where(errors > _NEGLIGIBLE * unit, errors / unit, 0)
    degrees = np.minimum(df, KNOWN)
    scaled = None if covariance is None else covariance / unit / unit
    scores = Scores(estimates.to_numpy() / unit, noise, degrees, scaled)
    intervals = scores.intervals(options)
    data = scores.likelihood(intervals.groups)
    tests = f"{source}Pairs were compared by {'z' if degrees.min() == KNOWN else 't'} tests."
    ranks = summarise(estimates, errors, scores, intervals, data, options, notes, tests, unit)
    exact = abridged(estimates.index[noise == 0])
    caveat = f"This takes as exactly known what has an error of 0: {exact}."
    return replace(ranks, caveats=(caveat,)) if noise.any() and not noise.all() else ranks


def _degrees(df: Any, estimates: Any, kept: Array) -> Array:
    """The degrees of freedom of the errors that are kept. They may be infinite."""
    if np.ndim(as_container("df", df)) == 0:
        df = np.full(len(kept), math.inf if df is None else df)
    given = numbers("df", one_per_row("df", df, estimates, "estimates"), finite=False, missing=True)
    degrees = pd.Series(given, pd.Series(estimates).index)[kept]
    refuse("df must be at least 1", degrees, ~(degrees >= 1))
    return degrees.to_numpy()


def _dependence(ranks: Ranks) -> list[str]:
    """A caveat if the errors go with the estimates, and so the prior changes the top list."""
    table = ranks.table
    changed = table["chance"].iloc[ranks.k :].max() > table["chance"].iloc[: ranks.k].min() + 0.05
    if not changed or len(table) < 3 or table[["estimate", "error"]].nunique().min() < 2:
        return []
    correlation, pvalue = stats.spearmanr(table["estimate"], table["error"])
    if abs(correlation) < _DEPENDENCE[0] or pvalue > _DEPENDENCE[1]:
        return []
    return [
        f"Noisier objects have {'higher' if correlation > 0 else 'lower'} estimates (a rank "
        f"correlation of {correlation:.2f}). The probabilities take that for noise; the table "
        "cannot show whether their true scores differ too. The intervals hold either way."
    ]


def _covariance(covariance: Any, estimates: Any, kept: Array) -> Array:
    """The covariance of the estimates that are kept, if any noise could have it."""
    given = pd.Series(estimates)
    if len(given) > MOST_PAIRED:
        raise ValueError(f"covariance is for at most {MOST_PAIRED:,} objects; give errors instead")
    if np.ndim(covariance) != 2 or len(set(np.shape(covariance))) != 1:
        raise ValueError(f"covariance must be a square table, not {np.shape(covariance)}")
    if isinstance(covariance, pd.DataFrame):
        if set(covariance.columns) == set(covariance.index) and covariance.index.is_unique:
            covariance = covariance[covariance.index]
        if isinstance(estimates, pd.Series | Mapping):
            rows = aligned("covariance", covariance, given, "estimates")
            covariance = aligned("covariance", rows.set_axis(covariance.index, axis=1).T, given).T
    cells = aligned("covariance", np.asarray(covariance), given, "estimates")[np.ix_(kept, kept)]
    matrix = numbers("covariance", cells, ndim=2, finite=False, missing=True)
    labels = given.index[kept]
    variances = pd.Series(matrix.diagonal(), labels)
    refuse("covariance must hold each variance", variances, ~np.isfinite(variances))
    refuse("the variances in covariance must not be negative", variances, variances < 0)
    sds = np.sqrt(matrix.diagonal())
    limits = np.outer(sds, sds)
    for fault, broken in {
        "is missing or infinite": ~np.isfinite(matrix),
        "is not symmetric": np.abs(matrix - matrix.T) > _ROUNDING * limits,
        "implies a correlation beyond ±1": np.abs(matrix) > (1 + _ROUNDING) * limits,
    }.items():
        if broken.any():
            first, second = labels[np.argwhere(broken)[0]]
            raise ValueError(f"covariance {fault} for {first} and {second}")
    spreads, axes = np.linalg.eigh(matrix / np.where(limits > 0, limits, 1))
    if spreads[0] < -_ROUNDING * len(labels):
        involved = np.abs(axes[:, 0]) > np.abs(axes[:, 0]).max() / 3
        raise ValueError(
            "covariance is impossible (not positive semi-definite): it gives a negative variance "
            f"to a combination of {abridged(labels[involved])}"
        )
    return (matrix + matrix.T) / 2
