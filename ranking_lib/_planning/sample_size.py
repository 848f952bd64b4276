"""How many samples a stable gene list needs (Zuk et al., section 5)."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from scipy import special

from .._core.progress import progress
from .._core.search import FEWEST_SAMPLES, MOST_SAMPLES, smallest_sample
from .._core.validation import checked_target, one_of, real_number, whole_number
from .._model.arguments import population_of
from .._model.distributions import Gaussian
from .._model.laws import Law
from .._model.theory import methods

_MOST_NOISE = 1e9  # relative to the signal. Past it, a list is as good as random.
_MOST_STEPS = 12  # of the secant method, which seldom needs five
_LONGEST_STEP = math.log(30)  # in log n, for where the probability is nearly flat


def required_samples(
    *,
    sigma_q: float,
    n_objects: int,
    k: int,
    overlap: float = 0.5,
    probability: float = 0.95,
    absolute: bool = True,
    against: str = "truth",
    redraw: bool = True,
    method: str | None = None,
) -> float:
    """The fewest samples whose top-`k` list reaches `overlap` with the given `probability`.

    True Fisher scores are Gaussian with standard deviation `sigma_q`, and n samples measure
    them with independent Gaussian noise of variance 1/(n - 3). For real data, where genes are
    correlated and `sigma_q` is only estimated, use `plan_study`.

    Parameters
    ----------
    sigma_q : float
        The spread of the true Fisher scores. It may be 0.
    n_objects, k : int
        The number of genes, and the length of the list.
    overlap, probability : float
        The target: the overlap is at least `overlap`, with this `probability`.
    absolute, against, redraw
        As for `NoisyRanking`.
    method : {"gaussian", "saddle", "exact"}, optional
        ``"gaussian"`` is the paper's approximation. The others count ⌈overlap × k⌉ or more shared.
        By default it is the Gaussian if that is reliable at its own answer, by the rule of
        `NoisyRanking.overlap`. If not it is the exact one or, where that does not apply, the
        Gaussian with a warning.

    Returns
    -------
    int or math.inf
        At least 4. It is infinite if no number of samples up to 10¹² is enough: when there is
        no signal, or when the Gaussian approximation is asked for a sure overlap of 1.

    Notes
    -----
    This is the paper's plug-in formula: a search for the smallest n at which the distribution of
    the overlap meets the target. The chapter ``gene-lists`` derives it.

    References
    ----------
    O. Zuk, L. Ein-Dor and E. Domany, "Ranking Under Uncertainty", Proceedings of the 23rd
    Conference on Uncertainty in Artificial Intelligence, 2007, section 5.

    Examples
    --------
    >>> required_samples(sigma_q=0.1, n_objects=5000, k=50, probability=0.9)
    613
    >>> required_samples(sigma_q=0.1, n_objects=2000, k=1, probability=0.9)  # the very best gene
    38966
    """
    sigma_q = real_number("sigma_q", sigma_q, 0)
    _, probability = checked_target(overlap, probability)  # `overlap` keeps its own precision.
    if method is not None:
        one_of("method", method, methods.METHODS)
    genes = population_of(Gaussian(0.0, 1.0), 1.0, n_objects, redraw, absolute, against)
    k = whole_number("k", k, 1, genes.n)

    @cache
    def distribution(n: int, method: str) -> Law:
        # Only the ratio of Fisher's noise to the signal matters.
        ratio = min(1 / math.sqrt(n - 3) / sigma_q, _MOST_NOISE) if sigma_q else _MOST_NOISE
        return methods.law_by(replace(genes, noise=Gaussian(0.0, ratio)), k, method)

    def search(method: str, target: float, start: float, factor: float = 2) -> float:
        def reaches(n: int) -> bool:
            return distribution(n, method).at_least(target) >= probability

        if sigma_q == 0:  # More samples change nothing.
            return FEWEST_SAMPLES if reaches(FEWEST_SAMPLES) else math.inf
        return smallest_sample(reaches, start, factor)

    def discrete_search(method: str) -> float:
        # A discrete distribution is slow, so come close first: with the Gaussian one, half an
        # object short of the target, and then along secants.
        start = min(search("gaussian", (math.ceil(overlap * k) - 0.5) / k, guess), MOST_SAMPLES)
        if sigma_q:
            start = _near_crossing(
                lambda n: distribution(n, method).at_least(overlap), probability, start
            )
        return search(method, overlap, start, 1 + 0.5 / start)

    used = method or "gaussian"
    if overlap == 0:
        distribution(FEWEST_SAMPLES, used)  # It refuses a method that does not apply.
        return FEWEST_SAMPLES
    # The first guess is where the noise has a fifth of the signal's variance.
    guess = min(5 / sigma_q / sigma_q, MOST_SAMPLES) if sigma_q else FEWEST_SAMPLES
    samples = search(used, overlap, guess) if used == "gaussian" else discrete_search(used)
    at_answer = distribution(int(min(samples, MOST_SAMPLES)) if sigma_q else FEWEST_SAMPLES, used)
    if method in (None, "saddle") and methods.is_coarse(genes, k, at_answer, used):
        if method is None and not methods.obstacle(genes, k, "exact"):
            return discrete_search("exact")
        warnings.warn(methods.coarse_warning(genes, k, used), stacklevel=2)
    return samples


def _near_crossing(probability_at: Callable[[int], float], wanted: float, start: float) -> int:
    """An n within about 1 of where a smooth, rising `probability_at` reaches `wanted`.

    It follows secants of the log-odds against log n, which is close to a straight line.
    """

    def excess(n: int) -> float:
        return special.logit(min(max(probability_at(n), 1e-300), 1 - 1e-16)) - special.logit(wanted)

    n, slope = int(start), 2.0
    for _ in progress(range(_MOST_STEPS), "Searching"):
        step = min(max(-excess(n) / slope, -_LONGEST_STEP), _LONGEST_STEP)
        after = min(max(math.ceil(n * math.exp(step)), FEWEST_SAMPLES), MOST_SAMPLES)
        if abs(after - n) <= 1:
            return after
        slope, n = (excess(after) - excess(n)) / math.log(after / n), after
        if not slope > 0:
            break
    return n
