"""How many features are relevant, and which."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from .._core.measures import intersection_curve
from .._core.validation import Array, Seed, generator, real_number, whole_number
from . import scale
from .cautions import unequal_spread, warn_if_upside_down
from .combination import combined
from .corrected import FittedCurve, fit_curve
from .lower_bound import FEWEST_PERMUTATIONS, TAIL, lower_bound, permutation_pvalue
from .multivariate import permuted_feature_scores, recentred
from .null import null_of
from .rankers import Ranker, anova, relief
from .result import RelevantFeatures
from .scoring import Permuted, f_statistics, permuted_scores
from .two_groups import design_effect, fit_two_groups, raised_to

STRONG_EVIDENCE = 20  # a Bayes factor, on the scale of Kass and Raftery
FIT_LEVEL = 0.05  # of the test of the model's fit
_MISFIT = (
    "The two-groups model does not fit these scores, so quote the lower bound alone. The count and "
    "the probabilities may be far out. The effects may come in very different sizes, or the noise "
    "may be strongly correlated or have heavy tails."
)
_MEASUREMENT = "y was taken as a measurement, not as classes. Every ranker must be made for one."
_MULTIVARIATE = (
    "Every ranker's score for a feature depends on the other features, or is random. Permutations "
    "give no valid bound for such scores, so the lower bound comes from an F test of each feature, "
    "and there is no upper limit."
)


def estimate_relevant(
    X: Any,
    y: Any,
    *,
    rankers: Sequence[Ranker] | Ranker = (anova, relief),
    permutations: int = 200,
    significance: float = 0.05,
    rng: Seed = None,
) -> RelevantFeatures:
    """Test whether any feature is relevant, bound and estimate their number, and rank them all.

    The rankers run on the true labels and on permuted ones. That gives a permutation test, and a
    lower confidence bound that allows any correlation between the features. The two-groups model
    then gives each feature its posterior probability of being relevant. The count is the sum of
    these probabilities, and the ranking follows their order. Constant features come last. A
    posterior predictive check tests the model's fit, and a note says if it fails.

    Parameters
    ----------
    X : array_like, DataFrame or sparse matrix
        Samples by features. Features may be correlated; samples must be independent.
    y : array_like
        One of two or more classes for each sample. A Series is matched to a DataFrame by label.
        It may be a measurement if every ranker is made for one, as ``f_regression`` is.
    rankers : callable or sequence of callables
        One or more. Each is ``(X, y) -> one score per feature``. Higher is better, on any scale.
        Of a pair such as scikit-learn's ``(scores, p-values)``, the first is used. A ranker is
        called once for each permutation, and up to as often again with some columns permuted.
    permutations : int
        At least 19. Permutations times features, or times samples, may be at most 20,000,000.
        With many fewer than 200, strong features are harder to tell from the best irrelevant ones.
    significance : float
        The most that the probability of a count above 0 may be when no feature is relevant. 1 turns
        the test off.
    rng : int or numpy.random.Generator, optional

    Returns
    -------
    RelevantFeatures

    Notes
    -----
    The chapter ``counting-relevant`` derives each step. The bound is a step-down form of
    Meinshausen and Bühlmann's. Its proof needs scores that are computed one feature at a time, so
    it leaves out multivariate rankers such as ReliefF and random forests. If no ranker remains, it
    uses the F test. All the rankers take part in the test, the probabilities and the ranking.

    References
    ----------
    Meinshausen, N. and Bühlmann, P. (2005). Lower bounds for the number of false null hypotheses
    for multiple testing of associations. Biometrika 92, 893–907.

    Efron, B. (2008). Microarrays, empirical Bayes and the two-groups model. Statistical Science 23,
    1–22.

    Gelman, A., Meng, X.-L. and Stern, H. (1996). Posterior predictive assessment of model fitness
    via realized discrepancies. Statistica Sinica 6, 733–760.

    Kass, R. E. and Raftery, A. E. (1995). Bayes factors. Journal of the American Statistical
    Association 90, 773–795.

    Examples
    --------
    >>> from ranking_lib import make_experiment
    >>> X, y, relevant = make_experiment(n_features=200, n_relevant=10, delta=3, rng=0)
    >>> found = estimate_relevant(X, y, rng=0)
    >>> found.count, set(found.features) == set(relevant)
    (10, True)
    """
    significance = real_number("significance", significance, 0, 1)
    permutations = whole_number("permutations", permutations, FEWEST_PERMUTATIONS)
    if significance < 1 / (permutations + 1):
        raise ValueError(
            f"significance must be at least 1/(permutations + 1) = {1 / (permutations + 1):.3g}, "
            "the smallest possible p-value; raise one of them"
        )
    rankers = [rankers] if callable(rankers) else rankers
    # A stream of its own: a caller who permuted some columns with the same seed would otherwise
    # see our permutations repeat theirs, and make those columns relevant again.
    random = np.random.default_rng(generator(rng).integers(2**63))
    permuted = permuted_scores(X, y, rankers, permutations, random)
    study, d = permuted.study, int(permuted.study.varies.sum())
    if d == 0:
        raise ValueError("every feature of X is constant")
    splits = _distinct_splits(permuted, significance)
    f, degrees = f_statistics(study, permuted.orders[splits])
    warn_if_upside_down(permuted, f[0])

    tables = [scores[np.ix_(splits, study.varies)] for scores in permuted.scores]
    ranks = [scale.comparable_ranks(table, random) for table in tables]
    pvalue = permutation_pvalue(np.max(ranks, axis=0))
    z, univariate = [scale.z_scores(table) for table in ranks], []
    for place, ranker in enumerate(rankers):
        irrelevant = permuted_feature_scores(permuted, place, ranker, random)
        if irrelevant is None:
            univariate.append(ranks[place])
        else:
            z[place][0] = recentred(z[place], irrelevant)
    score, weights = combined(z)
    ranking = _ranking(permuted, score[0], weights)

    probabilities = np.zeros(len(study.varies))
    notes = [_MEASUREMENT] if study.is_measurement else []
    low, high, model, is_lower_bound = 0, d, None, True
    if pvalue <= significance:
        if not univariate:
            notes.append(_MULTIVARIATE)
        notes += unequal_spread(permuted)
        low = lower_bound(np.max(univariate or [scale.comparable_ranks(f, random)], axis=0))
        low = max(low, int(pvalue <= 2 * TAIL))
        pvalues = scale.p_values(score)
        inflation = design_effect(pvalues[1:, scale.lower_half(score)])
        observed, censored = scale.extrapolated(pvalues[0], f, degrees)
        model = fit_two_groups(observed, censored, degrees[1], inflation)
        # The F test helped to shape the histogram, but the order of the features is the rankers'.
        probabilities[ranking[:d]] = np.sort(raised_to(model.probabilities, low))[::-1]
        if model.fit_pvalue <= FIT_LEVEL:
            notes.append(_MISFIT)
        elif univariate and model.bayes_factor >= STRONG_EVIDENCE and model.upper_limit >= low:
            high, is_lower_bound = max(model.upper_limit, round(probabilities.sum())), False

    return RelevantFeatures(
        round(probabilities.sum()),
        (low, high),
        pvalue,
        is_lower_bound,
        _curve(permuted, pvalue <= significance, random),
        study.table.columns[ranking] if isinstance(study.table, pd.DataFrame) else ranking,
        study.named(probabilities),
        tuple(notes),
        model.bayes_factor if model else None,
        model.fit_pvalue if model else None,
    )


def _distinct_splits(permuted: Permuted, significance: float) -> Array:
    """The first row to split the samples in each way. With few samples, splits repeat."""
    labellings = permuted.study.codes[permuted.orders]
    if not permuted.study.is_measurement:  # Swapping the names of two classes changes nothing.
        labellings = np.array([pd.factorize(row)[0] for row in labellings])
    splits = np.sort(np.unique(labellings, axis=0, return_index=True)[1])
    if significance < 1 / len(splits):
        warnings.warn(
            f"the permutations split the samples in only {len(splits)} different ways, so the "
            f"p-value cannot fall below {1 / len(splits):.3g}; showing a signal takes more "
            "samples or more permutations",
            stacklevel=3,
        )
    return splits if len(splits) > 1 else np.arange(len(labellings))


def _curve(permuted: Permuted, has_signal: bool, random: np.random.Generator) -> FittedCurve | None:
    """The first two rankers' intersection curve, with the corrected model's fit."""
    if len(permuted.scores) < 2:
        return None
    first, second = permuted.scores[:2]
    measured = intersection_curve(first[0], second[0])
    null = null_of([first[1:], second[1:]], random).mean
    if has_signal:
        return fit_curve(measured, null)
    return FittedCurve(measured, null, 0, 0, 0, 0, null)


def _ranking(permuted: Permuted, score: Array, weights: Array) -> Array:
    """Best first. Features beyond every permutation tie, and the rankers' own ranks part them."""
    varies = permuted.study.varies
    everyone = np.full(len(varies), -np.inf)
    everyone[varies] = score
    ranks = stats.rankdata([-scores[0] for scores in permuted.scores], axis=1)
    return np.lexsort((weights @ ranks, -everyone))
