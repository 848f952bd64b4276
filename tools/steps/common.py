"""Quadrature, roots and Gaussian probabilities in floats, for the files in ``book/steps/``."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise, permutations
from statistics import NormalDist
from typing import Any

import numpy as np

from .probability import Distribution
from .sections import Point

_erfc = np.vectorize(math.erfc, otypes=[float])
_legendre = cache(np.polynomial.legendre.leggauss)


def require(holds: Any, sentence: str) -> None:
    """Tell a reader what her values must satisfy."""
    if not holds:
        raise ValueError(sentence)


def positive(p: Point, *names: str) -> None:
    for name in names:
        require(p.drawn[name] > 0, f"{name} must be positive.")


def density(x: Any, sd: Any = 1) -> Any:
    """The density of a Gaussian with mean 0, at a number or an array."""
    exp = np.exp if isinstance(x / sd, np.ndarray) else math.exp
    return exp(-((x / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))


def below(z: Any) -> Any:
    """The probability that a standard Gaussian is below a number or an array."""
    return (_erfc if isinstance(z, np.ndarray) else math.erfc)(-z / math.sqrt(2)) / 2


def upper_quantile(alpha: float) -> float:
    """The point that a standard Gaussian exceeds with probability alpha."""
    require(0 < alpha < 1, f"A probability must lie between 0 and 1, and {alpha:g} does not.")
    return -NormalDist().inv_cdf(alpha)


def rule(breaks: Iterable[float], order: int = 20) -> tuple[Any, Any]:
    """The nodes and weights of Gauss's rule, on each piece between the breaks."""
    ends, (nodes, weights) = np.unique(list(breaks)), _legendre(order)
    half = np.diff(ends)[:, None] / 2
    return (ends[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def integral(f: Callable[[Any], Any], low: float, high: float, pieces: int = 12) -> Any:
    """The integral of a smooth function that takes an array."""
    x, dx = rule(np.linspace(low, high, pieces + 1))
    return f(x) @ dx * np.sign(high - low)


def gaussian_mean(f: Callable[[Any], Any], above: float = -12) -> Any:
    """The mean of f(U) for a standard Gaussian U, where f counts as 0 below `above`."""
    return integral(lambda u: density(u) * f(u), max(above, -12), max(above, 0) + 12, 24)


def both_below(a: Any, b: Any, rho: float) -> Any:
    """The probability that two standard Gaussians with correlation rho are below a and b.

    Its derivative in the correlation is the joint density. That is integrated over the angle
    whose cosine is the correlation, in pieces that shrink towards a correlation of 1.
    """
    if rho < 0:
        return below(a) - both_below(a, -b, -rho)
    last = math.acos(rho)
    angles = rule(np.geomspace(last, math.pi / 2, 2 + int(2 * math.log(math.pi / 2 / last))), 14)
    gain = sum(
        np.exp(-((a - b) ** 2) / (2 * math.sin(t) ** 2) - a * b / (1 + math.cos(t))) * dt
        for t, dt in zip(*angles, strict=True)
    )
    return below(a) * below(b) + gain / (2 * math.pi)


def root(f: Callable[[float], Any], low: float, high: float) -> float:
    """The point between low and high at which f changes sign, by bisection."""
    rises = f(high) > 0
    require((f(low) > 0) != rises, "The equation has no solution at these values.")
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if (f(middle) > 0) == rises else (middle, high)
    return (low + high) / 2


def typical(n: int) -> Any:
    """The quantiles of a standard Gaussian at (i - 1/2)/n, best first."""
    return np.array([upper_quantile((i + 0.5) / n) for i in range(n)])


def ranks(scores: Any) -> Any:
    """The rank of each score along the last axis, from 1 for the highest."""
    return np.argsort(np.argsort(-np.asarray(scores))) + 1


def agreement(r: Any, s: Any) -> Any:
    """The fraction of the pairs along the last axis that r and s put in the same order."""
    r, s = np.asarray(r), np.asarray(s)
    i, j = np.triu_indices(s.shape[-1], 1)
    return np.mean((r[..., i] - r[..., j]) * (s[..., i] - s[..., j]) > 0, axis=-1)


def tail(z: float) -> float:
    """The probability that a standard Gaussian exceeds z, by integrating its density."""
    return gaussian_mean(np.ones_like, z)


def posterior(s: float, sigma_q: float, sigma: float) -> Distribution:
    """The true score given a measurement s: a Gaussian prior times the likelihood, at nodes."""
    require(sigma_q > 0 and sigma > 0, "Both standard deviations must be positive.")
    reach = np.linspace(-12, 12, 7)
    r, dr = rule([*(sigma_q * reach), *(s + sigma * reach)])
    weights = density(r, sigma_q) * density(s - r, sigma) * dr
    return list(zip(r.tolist(), (weights / weights.sum()).tolist(), strict=True))


@cache
def orders(ratio: float) -> Distribution:
    """The places of three objects by r and by s, lowest first, with their probability.

    The true scores are Gaussian, and `ratio` is σ/σ_q. The integral runs over their two gaps.
    """
    gap, weight = rule([0, 2, 5, 12, *(x for x in (3 * ratio, 10 * ratio) if x < 12)], 16)
    g, h = np.meshgrid(gap, gap)
    gaps = np.exp(-(g * g + g * h + h * h) / 3) / (2 * math.pi * math.sqrt(3))
    r, found = np.array([0 * g, g, g + h]) / (math.sqrt(2) * ratio), []
    for order in permutations(range(3)):
        low, middle, high = r[list(order)]
        measured = both_below(middle - low, high - middle, -0.5)
        probability, s = weight @ (gaps * measured) @ weight, np.argsort(order)
        found += [((names, s[list(names)]), probability) for names in permutations(range(3))]
    return found


def correlation(a: str, b: str) -> str:
    """The TeX for the correlation of two random variables."""
    return rf"\frac{{\mathrm{{Cov}}({a}, {b})}}{{\sqrt{{\mathrm{{Var}}({a}) \mathrm{{Var}}({b})}}}}"


class OneGaussian:
    r"""The ``\Pr`` of an event that depends on one standard Gaussian, ``\xi``.

    Give the random symbols as TeX in ``\xi``. The ends of the event are found by bisection.
    """

    def read(self, parser: Any) -> Callable[[Any], float]:
        event = parser.condition(parser.bracketed(), (r"\xi",))

        def probability(at: Any) -> float:
            def holds(xi: float) -> int:
                return event({**at, "xi": xi})

            grid = pairwise(np.linspace(-8, 8, 65).tolist())
            ends = [(root(holds, a, b), holds(b)) for a, b in grid if holds(a) != holds(b)]
            return holds(-8.0) + sum(below(-xi) * (1 if starts else -1) for xi, starts in ends)

        return probability
