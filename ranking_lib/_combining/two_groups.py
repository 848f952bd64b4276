"""The two-groups model: a histogram of p-values as a mixture of irrelevant and relevant features.

Each p-value is read as that of a two-sided t test. A relevant feature's t statistic is shifted by
an effect drawn from a Gaussian, whose spread is 0 if the effects are equal. Correlation between
features stretches the noise of both groups by a common width. The posterior is computed on a grid,
as in the chapter ``counting-relevant``.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from .._core.validation import Array
from .goodness_of_fit import predictive_pvalue
from .lower_bound import TAIL

EDGES = np.arange(0, 8.1, 0.25)  # of the bins of |t|; the last bin has no upper edge
WIDTH_STEPS = np.linspace(-3, 3, 13)  # the log widths, in standard deviations of their prior
# Below this mean effect, many weak features look the same as fewer and stronger ones.
WEAKEST = 2
# Each candidate distribution of the effects has a mean and a standard deviation.
_EQUAL = [(mean, 0.0) for mean in np.arange(WEAKEST, 12.1, 0.25)]
_UNEQUAL = [(mean, mean * thirds / 3) for mean in range(1, 13) for thirds in (1, 2, 3)]
MEAN, SPREAD = np.transpose(_EQUAL + _UNEQUAL)
IS_EQUAL = SPREAD == 0
EFFECT_PRIOR = np.where(IS_EQUAL, 0.5 / len(_EQUAL), 0.5 / len(_UNEQUAL))
_NEGLIGIBLE = 1e-15  # posterior probability of a grid point


class TwoGroups(NamedTuple):
    """What the posterior says, and how far the model behind it can be believed."""

    probabilities: Array  # that each feature is relevant
    upper_limit: int  # the 97.5% point of their number
    bayes_factor: float  # for equal effects, against effects that spread down to 0
    fit_pvalue: float  # of the model's fit to the histogram


def design_effect(null_pvalues: Array) -> float:
    """How many times more the width of a row of z-scores varies than for independent features."""
    widths = np.sqrt(np.mean(special.ndtri(null_pvalues / 2) ** 2, axis=1))
    if_independent = 1 / (2 * null_pvalues.shape[1])
    return max(1.0, float(np.log(widths).var() / if_independent))


def fit_two_groups(pvalues: Array, censored: Array, degrees: int, inflation: float) -> TwoGroups:
    """The posterior, given the t tests' `degrees` of freedom and the design effect `inflation`.

    A `censored` p-value is known only to be at most the one given.
    """
    d = len(pvalues)
    edge_pvalues = 2 * stats.t.sf(EDGES, degrees)
    places = np.sum(pvalues[:, None] < edge_pvalues[1:], axis=1)
    used, bins, histogram = np.unique(
        places + len(EDGES) * censored, return_inverse=True, return_counts=True
    )

    # The design effect was measured on d/2 features, whose log width has a variance of 1/d.
    widths = np.exp(WIDTH_STEPS * np.sqrt((inflation - 1) / d))[:, None]
    null_tail = 2 * special.ndtr(special.ndtri(edge_pvalues / 2) / widths)
    relevant_tail = _relevant_tail(widths[:, None], degrees)
    irrelevant, relevant = (_bin_probabilities(t)[..., used] for t in (null_tail, relevant_tail))
    # Jeffreys' prior for a fraction is uniform in the angle whose squared sine it is.
    points = int(2 * np.sqrt(d)) + 10
    fractions = np.sin(np.pi / 2 * (np.arange(points) + 0.5) / points) ** 2

    # The axes are the fraction, the width and the distribution of the effects.
    log_likelihood = np.array(
        [np.log((1 - f) * irrelevant[:, None] + f * relevant) @ histogram for f in fractions]
    )
    log_posterior = log_likelihood - WIDTH_STEPS[:, None] ** 2 / 2 + np.log(EFFECT_PRIOR)
    evidence = special.logsumexp(log_posterior, axis=(0, 1))
    log_factor = special.logsumexp(evidence[IS_EQUAL]) - special.logsumexp(evidence[~IS_EQUAL])

    posterior = special.softmax(np.where(MEAN >= WEAKEST, log_posterior, -np.inf))
    fraction, width, effect = kept = np.nonzero(posterior > _NEGLIGIBLE)
    share = fractions[fraction, None]
    from_relevant = share * relevant[width, effect]
    by_bin = from_relevant / (from_relevant + (1 - share) * irrelevant[width])
    means = by_bin @ histogram
    variances = inflation * (by_bin * (1 - by_bin)) @ histogram
    probabilities = np.clip(np.maximum.accumulate(posterior[kept] @ by_bin), 0, 1)[bins]
    tail = (1 - share) * null_tail[width] + share * relevant_tail[width, effect]
    return TwoGroups(
        probabilities,
        _upper_limit(posterior[kept], means, variances, d),
        float(np.exp(np.clip(log_factor, -700, 700))),
        _fit_pvalue(places, censored, tail, posterior[kept]),
    )


def raised_to(probabilities: Array, bound: int) -> Array:
    """Multiply every feature's odds by the least factor that brings their sum up to `bound`."""
    target = min(bound, len(probabilities) - 1e-6)
    if probabilities.sum() >= target:
        return probabilities
    log_odds = special.logit(np.clip(probabilities, 1e-300, 1 - 1e-16))
    log_factor = optimize.brentq(lambda x: special.expit(log_odds + x).sum() - target, -1, 800)
    return special.expit(log_odds + log_factor)


def _relevant_tail(widths: Array, degrees: int) -> Array:
    """The probability that |t| passes each edge, by the Gaussian approximation to noncentral t."""
    sd = np.sqrt(widths**2 + SPREAD[:, None] ** 2 + EDGES**2 / (2 * degrees))
    return special.ndtr((MEAN[:, None] - EDGES) / sd) + special.ndtr((-MEAN[:, None] - EDGES) / sd)


def _bin_probabilities(tail: Array) -> Array:
    """The probability of each bin, and then of each bin or any higher one. None is quite 0."""
    return np.maximum(np.concatenate([-np.diff(tail, append=0), tail], axis=-1), 1e-100)


def _fit_pvalue(places: Array, censored: Array, tail: Array, weights: Array) -> float:
    """A censored feature could be in any bin from its own upwards, so those bins count as one."""
    size = places[censored].min(initial=len(EDGES) - 1) + 1
    histogram = np.bincount(places.clip(max=size - 1), minlength=size)
    expected = len(places) * _bin_probabilities(tail[:, :size])[:, :size]
    return predictive_pvalue(histogram, expected, weights)


def _upper_limit(weights: Array, means: Array, variances: Array, d: int) -> int:
    """At each grid point the count is nearly Gaussian. This is a quantile of their mixture."""
    sd = np.sqrt(variances) + 1e-9

    def surplus(count: float) -> float:
        return float(weights @ special.ndtr((count - means) / sd)) - (1 - TAIL)

    reach = d + 10 * sd.max()
    return min(d, round(optimize.brentq(surplus, -reach, reach, xtol=1e-6)))
