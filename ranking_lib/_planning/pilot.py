"""Prepare a pilot study for the scorer. Survival, covariates and counts are each one step here."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import standardised
from .._core.limits import check_size
from .._core.numeric import as_container, numbers
from .._core.outcome import read_outcome
from .._core.validation import Array
from .._core.words import dropped, plural
from .._model.variances import VariancePrior
from . import cleaning, inputs
from .design import Design
from .scoring import Scorer
from .sequencing import log_expression, look_like_counts
from .survival import CoxModel

_SMALLEST_GROUP = 3
_LEAST_VARIANCE = 1e-4  # Of the genes' mean variance, so that each has a logarithm.
_DETERMINED = 1e-10  # Covariates that leave less of a variance than this have explained it all.


@dataclass(frozen=True, eq=False)
class Pilot:
    """A scorer, the labels of its features, the `steps` that made it, and any `caveats`."""

    scorer: Scorer
    labels: pd.Index
    covariates: tuple[str, ...]
    steps: tuple[str, ...]
    caveats: tuple[str, ...]


def prepare(
    X: Any, y: Any, time: Any = None, covariates: Any = None, counts: bool = False
) -> Pilot:
    """Check and clean a study. The arguments are those of `plan_study`."""
    X = as_container("X", X)
    if np.ndim(X) != 2:
        raise ValueError(f"X must be a table of samples by features, but has shape {np.shape(X)}")
    check_size("X", *np.shape(X))
    table, notes = pd.DataFrame(X, copy=False), list[str]()
    values, labels = numbers("X", table, ndim=2, missing=True), table.columns
    read = read_outcome(y, X)
    if time is None:
        outcomes = {"outcome": inputs.coded_outcome(read, notes)}
    else:
        outcomes = {"outcome": read.events(notes), "follow-up time": inputs.follow_up(time, X)}
        notes.append("A positive score means higher in patients whose event comes sooner.")
    known = inputs.covariate_table(covariates, X)

    lacking: dict[str, Any] = {what: np.isnan(outcome) for what, outcome in outcomes.items()}
    lacking |= {f"covariate {name}": column.isna().to_numpy() for name, column in known.items()}
    lacking["measurements"] = np.all(np.isnan(values), axis=1)
    kept = cleaning.complete(table.index, read, lacking, notes)
    if kept.sum() < 2 * _SMALLEST_GROUP:
        needs = f"a plan needs {2 * _SMALLEST_GROUP} samples with an outcome, not {kept.sum()}"
        raise ValueError(". ".join([needs, " ".join(notes)]) if notes else needs)
    values, given = values if kept.all() else values[kept], [o[kept] for o in outcomes.values()]
    group_size = _smaller_group(given[0], survival=time is not None)
    design = Design.of(known[kept], notes)
    cox = None if time is None else CoxModel(given[0], given[1], design.basis * len(values) ** 0.5)
    outcome = _adjusted_outcome(design, cox.residuals if cox else given[0])

    raw_counts = not counts and look_like_counts(values)
    if counts:
        values, labels = log_expression(values, table.index[kept], labels, group_size, notes)
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    notes += dropped(labels[~varies], "constant feature")
    values, labels = values[:, varies], labels[varies]  # A copy, whose gaps may be filled.
    _require_features(labels)
    if (copies := cleaning.leaks(values, given, labels, notes)).any():
        values, labels = values[:, ~copies], labels[~copies]
    cleaning.fill_gaps(values, design, notes)
    caveats = tuple(cleaning.caveats(values, group_size, raw_counts))

    residuals = design.residuals(standardised(values))
    left = np.einsum("ij,ij->j", residuals, residuals) / len(outcome)
    if not (free := left > _DETERMINED).all():
        notes += dropped(labels[~free], "feature", " that covariates determine")
        values, residuals = values[:, free], residuals[:, free]
        labels, left = labels[free], left[free]
    _require_features(labels)
    residuals /= np.sqrt(left)
    trend = _trend(values, left, outcome @ residuals / len(outcome), design) if counts else None
    groups = given[0] if len(np.unique(given[0])) == 2 else None
    spread = cox.spread(residuals) if cox else 1.0
    scorer = Scorer(residuals, outcome, design, groups, trend, spread)
    return Pilot(scorer, labels, tuple(map(str, known.columns)), tuple(notes), caveats)


def _smaller_group(y: Array, survival: bool) -> int:
    """The number of events, or of samples outside the commonest outcome, up to half of all."""
    if np.isinf(y).any():
        raise ValueError("the outcome y holds an infinite value")
    size = int(y.sum() if survival else len(y) - np.unique(y, return_counts=True)[1].max())
    if size < _SMALLEST_GROUP and survival:
        raise ValueError(f"the outcome y holds only {plural(size, 'event')}")
    if size == 0:
        raise ValueError("the outcome y has only one value, so no feature can be ranked by it")
    if size < _SMALLEST_GROUP:
        raise ValueError(f"the outcome y is the same in all but {plural(size, 'sample')}")
    return min(size, len(y) // 2)


def _adjusted_outcome(design: Design, y: Array) -> Array:
    """What the covariates leave of the outcome, with variance 1."""
    if not np.ptp(y):
        raise ValueError("every patient has the same time and y, so nothing can be ranked")
    residuals = design.residuals(standardised(y))
    if residuals.var() < _DETERMINED:
        raise ValueError(
            "the covariates determine the outcome y, so no feature's link with it can be told "
            "from theirs. Leave out any covariate that is the outcome or names each sample; if a "
            "batch holds one group alone, the study cannot separate the two"
        )
    if design.residual_df(len(y)) < 2 - 1e-9:
        raise ValueError(f"the covariates leave {len(y)} samples too few to measure any noise")
    return standardised(residuals)


def _require_features(labels: pd.Index) -> None:
    if len(labels) < 2:
        raise ValueError(f"X needs 2 features that vary and are not the outcome, not {len(labels)}")


def _trend(logs: Array, left: Array, correlations: Array, design: Design) -> VariancePrior:
    """The variance trend of log counts, in the units in which each gene has variance 1."""
    units = logs.var(axis=0) * left
    own = units * (1 - correlations**2)
    own = own.clip(min=_LEAST_VARIANCE * own.mean())
    trend = VariancePrior.fit(own, design.residual_df(len(logs)), logs.mean(axis=0))
    return trend._replace(variances=trend.variances / units)
