"""The values for the displays of "The exact distribution of the overlap"."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, product

import mpmath as mp
import numpy as np

from ranking_lib.reference import book, zuk
from tools.steps import Chapter, Point, Values, bernoulli, equally_likely
from tools.steps.common import below, both_below, density, integral, ranks, require, typical

steps = Chapter()
LISTS = {"N": (7, 7), "K": (3, 3), "j": (1, 2), "sigma": (0.8, 1.5)}
GROUP = {"N": (3, 5), "x": (-1.0, 1.0), "sigma": (0.5, 2.0)}
IN_LIST = r"\Pr(i \text{ is in the list})"


def scores(p: Point) -> list[float]:
    """N true scores at evenly spaced quantiles of a standard Gaussian, best first."""
    require(2 <= p.N <= 8 and p.sigma >= 0.1, "N must be from 2 to 8, and σ at least 0.1.")
    K = p.drawn.get("K", 1)
    require(1 <= K < p.N, "K must be from 1 to N − 1.")
    require(max(0, 2 * K - p.N) <= p.drawn.get("j", K) <= K, "The lists cannot share j objects.")
    require(1 <= p.drawn.get("i", 1) <= p.N, "i must be from 1 to N.")
    return typical(p.N).tolist()


def C(group: Sequence[float], sigma: float) -> Callable[[int, float], float]:
    """The probability that `count` of the group are above x, summed over which they are."""

    def probability(count: int, x: float) -> float:
        out = [below((x - r) / sigma) for r in group]
        sets = combinations(range(len(group)), count) if count >= 0 else ()
        return sum(math.prod(1 - P if i in up else P for i, P in enumerate(out)) for up in sets)

    return probability


def D(group: Sequence[float], sigma: float) -> Callable[[int, float], float]:
    return lambda count, x: sum(
        density(x - r, sigma) * C([*group[:i], *group[i + 1 :]], sigma)(count, x)
        for i, r in enumerate(group)
    )


@cache
def exact(r: tuple[float, ...], sigma: float, K: int) -> list[float]:
    return book.exact_law(r, sigma, K)


def two_groups(p: Point) -> Values:
    r = scores(p)
    return {
        r"C^{\text{top}}": C(r[: p.K], p.sigma),
        r"D^{\text{top}}": D(r[: p.K], p.sigma),
        r"C^{\text{rest}}": C(r[p.K :], p.sigma),
        r"D^{\text{rest}}": D(r[p.K :], p.sigma),
        r"\Pr(j \text{ shared})": lambda: exact(tuple(r), p.sigma, p.K)[p.j],
        r"\Pr(\text{at least } j \text{ shared})": lambda: sum(
            exact(tuple(r), p.sigma, p.K)[p.j :]
        ),
        "G(j/K)": lambda: zuk.G_by_sum(r, p.sigma, p.K, p.j),
    }


@steps.section(r"\Pr(\text{the favourite is below }", over={"x": (0.1, 0.9)})
def three_runners(p: Point) -> Values:
    # Each score lies in one of two unit intervals. Runners in the same one are equally matched.
    races = list(product((0, 1), (-1, 0), (-1, 0)))
    wins = np.mean([[(a == max(one)) / one.count(max(one)) for a in one] for one in races], axis=0)
    return {
        r"\Pr(\text{the favourite is below } x)": np.interp(p.x, (0, 2), (0, 1)),
        r"\Pr(\text{a given rival is below } x)": np.interp(p.x, (-1, 1), (0, 1)),
        r"\Pr(\text{the favourite wins})": wins[0],
        r"\Pr(\text{a rival wins})": wins[1:].sum(),
    }


@steps.section("P_i =", over={"x": (-1.0, 1.0), "r_i": (-1.0, 1.0), "sigma": (0.5, 2.0)})
def one_object(p: Point) -> Values:
    return {
        "P_i": integral(lambda s: density(s - p.r_i, p.sigma), -25, p.x),
        "P_i'": mp.diff(lambda x: zuk.P(x, p.r_i, p.sigma), p.x),
    }


@steps.section(
    "P_i +",
    over={"t": (1.2, 3.0), **dict.fromkeys(["P_i", "P_1", "P_2"], (0.1, 0.9))},
    means={"P_i +": r"\mathrm{E}\,t^h"},
)
def generating_function(p: Point) -> Values:
    return p.random(h=bernoulli(1 - p.P_i))


@steps.section("eq-exact-counts", over={**GROUP, "t": (1.2, 3.0)})
def whole_group(p: Point) -> Values:
    r = scores(p)
    return {
        "C": lambda count: C(r, p.sigma)(count, p.x),
        "D": lambda count: D(r, p.sigma)(count, p.x),
        "P": [below((p.x - one) / p.sigma) for one in r],
        "P_i'": lambda i: density(p.x - r[i - 1], p.sigma),
        "l": range(p.N + 1),
        **dict.fromkeys("im", range(1, p.N + 1)),
    }


steps.section("eq-exact-law", over={**LISTS, "j": (2, 2)}, points=1)(two_groups)


@steps.section(r"C_l^{\text{new}}", over={**GROUP, "l": (1, 2)}, definitions=["o_i ="])
def recursion(p: Point) -> Values:
    new, *old = r = scores(p)
    return {
        "C": lambda count: C(old, p.sigma)(count, p.x),
        "D": lambda count: D(old, p.sigma)(count, p.x),
        r"C_l^{\text{new}}": C(r, p.sigma)(p.l, p.x),
        r"D_l^{\text{new}}": D(r, p.sigma)(p.l, p.x),
        "P_i": below((p.x - new) / p.sigma),
        "P_i'": density(p.x - new, p.sigma),
    }


@steps.section(
    r"\ln \prod",
    over={"t": (0.5, 1.0)},
    reads={r"\cdots": r"\sum_{k=4}^\infty \frac{(-t)^k}k \sum_i o_i^k"},
)
def small_odds(p: Point) -> Values:
    return {"P": p.rng.uniform(0.8, 0.95, 3), "i": range(1, 4)}


@steps.section(
    r"P_{\text{top}}",
    over={"v": (0.0, 1.5), "x": (0.5, 2.0), "sigma": (0.5, 2.0), "K": (4, 6), "l": (1, 3)},
    definitions=["G(j/K) ="],
)
def redrawn(p: Point) -> Values:
    sd = math.hypot(1, p.sigma)
    out = both_below(-p.v, p.x / sd, -1 / sd) / below(-p.v)
    top = p.random(**dict.fromkeys("abcdef"[: p.K], bernoulli(1 - out)))
    return top | {
        "q": lambda r: density(r),
        r"P_{\text{top}}": out,
        r"C^{\text{top}}_l": rf"\Pr({'+'.join('abcdef'[: p.K])} = l)",
    }


def others(p: Point) -> Values:
    r = scores(p)
    return {r"C^{\text{others}}": C([*r[: p.i - 1], *r[p.i :]], p.sigma)}


ONE = {"N": (5, 5), "K": (2, 3), "i": (1, 5), "sigma": (0.8, 1.5)}


@steps.section(r"\Pr(i \text{ is in the list} \mid", over={**ONE, "x": (-1.0, 1.0)})
def measured_at_x(p: Point) -> Values:
    up = below((np.delete(scores(p), p.i - 1) - p.x) / p.sigma)
    sides = np.array(list(product((-1, 1), repeat=p.N - 1)))
    listed = ranks(np.insert(p.x + sides, 0, p.x, axis=1))[:, 0] <= p.K
    found = np.where(sides > 0, up, 1 - up).prod(axis=1) @ listed
    return others(p) | {r"\Pr(i \text{ is in the list} \mid s_i = x)": found}


@steps.section("eq-exact-inclusion", over=ONE, points=1)
def inclusion(p: Point) -> Values:
    r = scores(p)
    return others(p) | {
        IN_LIST: book.inclusion(r, [p.sigma] * p.N, p.K, p.i - 1),
        "P_i'": lambda x: density(x - r[p.i - 1], p.sigma),
    }


@steps.section(r"\mathrm{E}\,f", over={"N": (3, 4), "K": (2, 2), "sigma": (0.8, 1.5)}, points=1)
def mean_overlap(p: Point) -> Values:
    r = scores(p)
    overlaps = [(j / p.K, float(one)) for j, one in enumerate(exact(tuple(r), p.sigma, p.K))]
    return p.random(f=overlaps) | {
        IN_LIST: lambda i: book.inclusion(r, [p.sigma] * p.N, p.K, i - 1)
    }


@steps.section(r"\Pr(1", over={"Delta": (0.2, 2.0), "sigma": (0.5, 2.0)}, points=1)
def two_objects(p: Point) -> Values:
    return {
        r"\Pr(1 \text{ shared})": exact((p.Delta, 0), p.sigma, 1)[1],
        "P_1'": lambda x: density(x - p.Delta, p.sigma),
        "P_2": lambda x: below(x / p.sigma),
        r"\Pr(s_2 < s_1)": zuk.pair_in_order(0, p.Delta, p.sigma),
    }


steps.section(r"\Pr(\text{at least }", over={**LISTS, "j": (2, 2)}, points=1)(two_groups)


@steps.section(r"\frac{\mathrm{E}")
def bias(p: Point) -> Values:
    def outcome(s: list[float]) -> Values:
        return {r"\text{gap}": np.diff(np.sort(s))[-2], "f": np.mean(ranks(s)[:2] <= 2)}

    return p.random(outcome, s=equally_likely(p.rng.normal(typical(5), 1, (50, 5))))
