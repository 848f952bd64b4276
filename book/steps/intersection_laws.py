"""The values for the displays of "The intersection of two top lists"."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of, variance_of
from ranking_lib.reference import gaudel
from tools.steps import Chapter, Point, Values, equally_likely
from tools.steps.common import (
    below,
    both_below,
    density,
    gaussian_mean,
    require,
    root,
    upper_quantile,
)

steps = Chapter()
Pools = Sequence[tuple[int, int]]
"""The size of each pool, with the number of features that a list takes from it."""

H = {r"\mathcal H": gaudel.hypergeometric}
RANDOM = {"d": (11, 16), "n": (5, 6), "k": (2, 3)}
IMPERFECT = {"d": (12, 14), "p": (5, 6), "n": (5, 7), "m": (3, 3), "k": (2, 4)}
NOISY = {"d": (900, 1100), "n": (200, 300), "sigma": (0.4, 0.7), "M": (3, 3)}
EVERY = r"h_1 \cdots h_M"


def random(p: Point) -> Pools:
    require(1 <= p.n <= p.d <= 20_000, "n must be from 1 to d, and d at most 20,000.")
    return [(p.d, p.n)]


def uncorrelated(p: Point, m: int | None = None) -> Pools:
    random(p)
    require(0 < p.p < p.d, "p must be from 1 to d − 1.")
    m, fewest, most = p.m if m is None else m, max(0, p.n + p.p - p.d), min(p.n, p.p)
    require(fewest <= m <= most, f"m must be from {fewest} to {most}.")
    return [(p.p, m), (p.d - p.p, p.n - m)]


def perfect(p: Point) -> Pools:
    return uncorrelated(p, min(p.n, p.p))


def reduced(p: Point, pool: int, size: int) -> int:
    require(0 < p.shrinkage <= 1, "The pools' shrinkage must be above 0 and at most 1.")
    return max(size, math.ceil(p.shrinkage * pool))


def correlated(p: Point) -> Pools:
    return [(reduced(p, *one), one[1]) for one in uncorrelated(p)]


def distribution(pools: Pools) -> Any:
    """The probability of each intersection, as the second list draws one feature at a time."""
    total = np.ones(1)
    for pool, size in pools:
        shared = 1.0 * (np.arange(size + 1) == 0)
        for drawn in range(size):
            hit = shared * (size - np.arange(size + 1)) / (pool - drawn)
            shared += np.roll(hit, 1) - hit
        total = np.convolve(total, shared)
    return total


def intersection(p: Point, pools: Pools) -> Values:
    found = distribution(pools)
    require(0 <= p.drawn.get("k", 0) < len(found), "k must be from 0 to n.")
    return {**H, r"\Pr": lambda k: found[k], r"\mathrm{E}\,k": found @ np.arange(len(found))}


def drawn(p: Point, pools: Pools, lists: int = 2) -> Any:
    """The size of the intersection in each of many draws of the lists."""
    repeats = min(20_000, 3 * 10**6 // (p.d * lists))
    members = [np.tile(np.arange(pool) < size, (lists, repeats, 1)) for pool, size in pools]
    return sum(p.rng.permuted(one, axis=2).all(axis=0).sum(axis=1) for one in members)


def frequency(pools: Callable[[Point], Pools]) -> Callable[[Point], Estimate]:
    return lambda p: mean_of(drawn(p, pools(p)) == p.k)


def second_lists(p: Point) -> Values:
    """The lists with m relevant features, counted by what they share with the first of them."""
    uncorrelated(p)
    require(math.comb(p.d, p.n) <= 200_000, "Every list is counted, so d must be about 20 at most.")
    lists = [set(one) for one in combinations(range(p.d), p.n) if sum(a < p.p for a in one) == p.m]
    shared = [len(one & lists[0]) for one in lists]
    return {r"\mathcal W": shared.count, r"\mathcal W_{\text{all}}": len(lists)}


def ways(p: Point) -> Estimate:
    every = second_lists(p)[r"\mathcal W_{\text{all}}"]
    return mean_of(every * (drawn(p, uncorrelated(p)) == p.k))


def noisy(p: Point) -> Any:
    """The size of the intersection of M noisy lists, in each of many experiments."""
    r = p.rng.standard_normal((max(5 * 10**6 // (p.d * p.M), 50), p.d), np.float32)
    s = r + p.sigma * p.rng.standard_normal((p.M, *r.shape), np.float32)
    return np.all(s >= np.partition(s, -p.n)[..., [-p.n]], axis=0).sum(axis=1)


def in_every_list(p: Point) -> Any:
    s = p.rng.normal(size=100_000) + p.rng.normal(0, p.sigma, (p.M, 100_000))
    return np.all(s > threshold(p), axis=0)


def near_the_threshold(p: Point) -> Estimate:
    """Whether the last feature of one list is in all the others."""
    r = p.rng.normal(size=(max(2 * 10**6 // p.d, 50), p.d))
    s = r + p.rng.normal(0, p.sigma, (p.M, *r.shape))
    cuts = np.partition(s, -p.n)[..., [-p.n]]
    return mean_of(np.all(s >= cuts, axis=0)[s[0] == cuts[0]])


@steps.section(
    "eq-intersection-hypergeometric",
    over=RANDOM,
    simulations={"eq-intersection-hypergeometric": frequency(random)},
)
def random_lists(p: Point) -> Values:
    return {r"\mathcal H(d, n, k)": intersection(p, random(p))[r"\Pr"](p.k)}


@steps.section(
    "eq-intersection-chance-mean",
    over={"d": (20, 100), "n": (5, 15)},
    simulations={"eq-intersection-chance-mean": lambda p: mean_of(drawn(p, random(p)))},
)
def random_mean(p: Point) -> Values:
    return intersection(p, random(p))


@steps.section(
    "eq-intersection-perfect",
    over={"d": (10, 11), "p": (5, 6), "n": (5, 7), "k": (5, 5)},
    simulations={"eq-intersection-perfect": frequency(perfect)},
    points=12,
)
def perfect_methods(p: Point) -> Values:
    return intersection(p, perfect(p))


steps.section(
    "eq-intersection-ways",
    over={**IMPERFECT, "p": (4, 7)},
    simulations={"eq-intersection-ways": ways},
    points=8,
)(second_lists)


@steps.section(
    "eq-intersection-printed",
    over=IMPERFECT,
    simulations={"eq-intersection-printed": frequency(uncorrelated)},
)
def as_printed(p: Point) -> Values:
    return intersection(p, uncorrelated(p)) | second_lists(p)


@steps.section(r"\sum_k", over={name: IMPERFECT[name] for name in "dpnm"})
def its_sum(p: Point) -> Values:
    return second_lists(p) | {"k": range(p.n + 1)}


def uncorrelated_methods(p: Point) -> Values:
    return intersection(p, uncorrelated(p)) | {"k_+": range(p.m + 1)}


steps.section(
    r"\Pr(k) = \sum_{k_+} \frac",
    over=IMPERFECT,
    simulations={"eq-intersection-uncorrelated": frequency(uncorrelated)},
    misprinted={
        "eq-intersection-uncorrelated": r"\Pr(k) = \frac{\binom pm \binom{d-p}{n-m}}{\binom dn^2}"
        r" \sum_{k_+} \binom{m}{k_+} \binom{p - m}{m - k_+} \binom{n - m}{k - k_+}"
        r" \binom{d - n - (p - m)}{n - m - (k - k_+)}"
    },
)(uncorrelated_methods)


def correlated_methods(p: Point) -> Values:
    pools = {r"d_{\mathrm{corr}}": lambda pool, size: reduced(p, pool, size)}
    return intersection(p, correlated(p)) | pools


SMALLER = {"d": (30, 40), "p": (12, 15), "n": (8, 9), "m": (3, 4), "shrinkage": (0.6, 0.9)}
steps.section(
    "eq-intersection-correlated",
    over={**SMALLER, "k": (2, 3)},
    simulations={"eq-intersection-correlated": frequency(correlated)},
)(correlated_methods)
steps.section(
    "eq-intersection-mean",
    over=SMALLER,
    simulations={"eq-intersection-mean": lambda p: mean_of(drawn(p, correlated(p)))},
)(correlated_methods)


@steps.section(
    r"\frac{n^2}{d_",
    over={"d": (50, 100), "n": (5, 15), "shrinkage": (0.4, 0.9)},
)
def null_curve(p: Point) -> Values:
    mean = intersection(p, [(reduced(p, p.d, p.n), p.n)])[r"\mathrm{E}\,k"]
    return {"mu_0(n)": mean, r"d_{\mathrm{corr}}": lambda pool, size: reduced(p, pool, size)}


@steps.section(
    "eq-intersection-d-corr",
    over={"d": (800, 1200), "pool": (150, 300), "size": (10, 50), "correlation": (0.2, 0.8)},
)
def another_pool(p: Point) -> Values:
    """The null curve is that of two Gaussian scores with this correlation."""
    require(0 < p.size < p.pool <= p.d, "The size must be below the pool, and the pool at most d.")
    require(0 <= p.correlation < 1, "The correlation must be at least 0, and below 1.")

    def in_both(fraction: float) -> float:
        return both_below(-upper_quantile(fraction), -upper_quantile(fraction), p.correlation)

    shared = p.pool * in_both(p.size / p.pool)
    return {
        r"\text{pool}": p.pool,
        r"\text{size}": p.size,
        "mu_0": lambda n: p.d * in_both(n / p.d),
        "n_0": root(lambda n: n / p.d - p.size / p.pool, 0, p.d),
        r"d_{\mathrm{corr}}": lambda pool, size: root(
            lambda D: size**2 / D - shared, 1e-9, 2 * pool
        ),
    }


def shared_by(p: Point) -> Any:
    random(p)
    require(p.M >= 1 and p.n <= 200, "M must be at least 1, and n at most 200.")
    return cache(lambda many, k: gaudel.shared_by_all(p.d, p.n, k, many))


@steps.section(
    "eq-intersection-chain",
    over={"d": (10, 12), "n": (6, 7), "k": (1, 2), "M": (2, 3)},
    simulations={"eq-intersection-chain": lambda p: mean_of(drawn(p, random(p), p.M + 1) == p.k)},
)
def one_more_list(p: Point) -> Values:
    return {r"\mathcal H": shared_by(p)}


@steps.section(
    "eq-intersection-many-mean",
    over={"d": (10, 15), "n": (6, 8), "M": (2, 4)},
    simulations={"eq-intersection-many-mean": lambda p: mean_of(drawn(p, random(p), p.M))},
)
def many_lists(p: Point) -> Values:
    probability = shared_by(p)
    return {r"\mathrm{E}\,k": sum(k * probability(p.M, k) for k in range(p.n + 1))}


def threshold(p: Point) -> float:
    require(0 < p.n < p.d and 2 <= p.M <= 8, "n must be from 1 to d − 1, and M from 2 to 8.")
    require(p.sigma >= 0.1, "σ must be at least 0.1.")
    return upper_quantile(p.n / p.d) * math.hypot(1, p.sigma)


@steps.section(
    "eq-intersection-noisy-mean",
    over=NOISY,
    simulations={
        "eq-intersection-noisy-mean": lambda p: mean_of(in_every_list(p)),
        "eq-intersection-edge": near_the_threshold,
    },
    points=1,
)
def noisy_lists(p: Point) -> Values:
    return {
        "x_0": threshold(p),
        "q": lambda r: density(r),
        r"\bar h_M": lambda: gaudel.noisy_lists(p.d, p.n, p.sigma, p.M)[0] / p.d,
        "b": lambda: gaudel.on_threshold(p.d, p.n, p.sigma, p.M),
    }


@steps.section(
    r"k \approx",
    over={"d": (8, 12), "n": (3, 5), "M": (2, 4), "b": (0.2, 0.8)},
    approximations={r"k \approx": "eq-intersection-noisy-variance"},
    reads={
        r"\sum_{\text{features}}": r"\sum_{g=1}^d",
        EVERY: r"(\prod_{l=1}^M h_l)",
        r"h_1 + \dots + h_M": r"\sum_{l=1}^M h_l",
    },
    points=8,
)
def surplus(p: Point) -> Values:
    passes = p.rng.random((p.M, p.d)) < 0.8
    return {"h": lambda number, g: int(passes[number - 1, g - 1])}


def one_feature(p: Point) -> Values:
    x = threshold(p)

    @cache
    def weight(hits: int, misses: int) -> float:
        return gaussian_mean(
            lambda r: below((r - x) / p.sigma) ** hits * below((x - r) / p.sigma) ** misses
        )

    b = float(gaudel.on_threshold(p.d, p.n, p.sigma, p.M))
    return {
        "b": b,
        "alpha": p.n / p.d,
        r"\bar h": [weight(lists, 0) for lists in range(1, p.M + 2)],
        r"\operatorname{Var} k": r"d\,\mathrm{Var}(\text{one term})",
        **p.random(
            lambda h: {EVERY: min(h), r"\text{one term}": min(h) - b * sum(h)},
            h=[(h, weight(sum(h), p.M - sum(h))) for h in product((0, 1), repeat=p.M)],
        ),
    }


steps.section(
    r"\operatorname{Var}(h_1",
    over=NOISY,
    means={r"\operatorname{Var}(h_1": r"\mathrm{Var}(\text{one term})"},
    simulations={"eq-intersection-noisy-variance": lambda p: variance_of(noisy(p))},
    inert=["h_1", "h_2)"],  # The lists are alike.
    points=1,
)(one_feature)


@steps.section(r"\Pr(k = 2)")
def three_lists(p: Point) -> Values:
    lists = equally_likely(gaudel.every_list(5, 2, 0, 0))
    return p.random(lambda A, B: {"k": len({0, 1} & A & B)}, A=lists, B=lists)


@steps.section(r"\frac{2m}p", over={"d": (40, 60), "p": (10, 20), "n": (5, 10)})
def least_mean(p: Point) -> Values:
    # The mean is a parabola in m, so three of its values give its lowest point.
    means = [intersection(p, uncorrelated(p, m))[r"\mathrm{E}\,k"] for m in range(3)]
    return {"m": np.roots(np.polyder(np.polyfit(range(3), means, 2)))[0]}


@steps.section(r"\operatorname{Var} k", over={"d": (10, 30), "n": (3, 8)})
def variance(p: Point) -> Values:
    return p.random(k=list(enumerate(distribution(random(p)))))
