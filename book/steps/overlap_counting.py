"""The values for the displays of "Counting the overlap with a threshold"."""

import cmath
import math
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of
from ranking_lib.reference import book, zuk
from tools.steps import ROUNDED, Chapter, Point, Values, bernoulli, gaussian
from tools.steps.common import below, density, positive, ranks, require, rule, typical

steps = Chapter()
DRAWS = 100_000
# With N = 2K or K = 2j, a formula that confused a list with the rest would pass.
LISTS = {"N": (5, 5), "K": (2, 3), "j": (1, 2), "sigma": (0.8, 1.5)}
HAS_OVERLAP = r"\mathbf 1\{\text{the overlap is } f\}"


def delta(t: float) -> int:
    return int(abs(t) < 1e-9)


def scores(p: Point) -> list[float]:
    """N true scores at evenly spaced quantiles of a standard Gaussian, best first."""
    require(1 <= p.K < p.N <= 7, "K must be from 1 to N − 1, and N at most 7.")
    fewest = max(0, 2 * p.K - p.N)
    require(fewest <= p.j <= p.K, f"The number shared, j, must be from {fewest} to {p.K}.")
    require(p.sigma >= 0.1, "σ must be at least 0.1.")
    return typical(p.N).tolist()


def sizes(p: Point) -> Values:
    r = scores(p)
    return {
        "f": p.j / p.K,
        "alpha": p.K / p.N,
        "P": lambda number, x: below((x - r[number - 1]) / p.sigma),
        "delta": delta,
    }


def exactly(selected: Any, j: int) -> float:
    """The probability that j objects are selected, summed over the patterns."""
    patterns = [h for h in product((0, 1), repeat=len(selected)) if sum(h) == j]
    return sum(np.prod(np.where(h, selected, 1 - selected)) for h in patterns)


def gaps(p: Point) -> list[tuple[Any, float]]:
    """The joint distribution of the gap and the number shared, at the nodes of a quadrature.

    A list is measured with that gap if the rest's highest is at x, and its own lowest at x + gap.
    """
    r = np.array(scores(p))
    weights: dict[int, Any] = {}
    reach = r[0] + 8 * p.sigma
    x, dx = rule(np.linspace(-reach, reach, int(reach / p.sigma / 1.5) + 1))
    gap, dgap = rule(np.linspace(0, 2 * reach, int(reach / p.sigma / 2) + 1))

    def highest(z: Any) -> Any:
        cdf, pdf = below(z), density(z) / p.sigma
        return lambda some: sum(pdf[a] * cdf[list(some - {a})].prod(axis=0) for a in some)

    of_rest = highest((x - r[:, None]) / p.sigma)
    of_list = highest((r[:, None, None] - x - gap[:, None]) / p.sigma)
    for chosen in map(set, combinations(range(p.N), p.K)):
        j, found = sum(a < p.K for a in chosen), of_list(chosen) * of_rest({*range(p.N)} - chosen)
        weights[j] = weights.get(j, 0) + found @ dx * dgap
    return [((g, j), w) for j in weights for g, w in zip(gap, weights[j], strict=True)]


def measured(p: Point) -> tuple[Any, Any]:
    """The gap in each of many measurements, and whether j are shared."""
    s = p.rng.normal(scores(p), p.sigma, (DRAWS, p.N))
    low, high = np.sort(s)[:, [-p.K - 1, -p.K]].T
    return high - low, np.sum(s[:, : p.K] > low[:, None], axis=1) == p.j


def thresholds_that_fit(p: Point) -> Estimate:
    gap, fits = measured(p)
    return mean_of(gap * fits)


def weighted_by_gap(p: Point) -> Estimate:
    gap, fits = measured(p)
    share = np.average(fits, weights=gap)
    return mean_of(share + gap * (fits - share) / gap.mean())  # The delta method gives its error.


OFFSET = 0.37  # of a step. It changes no right value, and stops a wrong frequency passing for 0.


@dataclass
class OverAngles:
    """∬ dy dz by evenly spaced angles, which is exact for the polynomial in e^(iy) and e^(iz)."""

    counts: tuple[int, int]

    def read(self, parser: Any) -> Any:
        low, high = parser.aside(parser.script("_")), parser.aside(parser.script("^"))
        inner = parser.within(parser.rest, ("y",), ("z",))
        body, parser.rest = inner.product(), inner.rest

        def integral(at: Any) -> Any:
            ys, zs = (
                (low(at) + (high(at) - low(at)) * (np.arange(n) + OFFSET) / n).tolist()
                for n in self.counts
            )
            values = [body({**at, "y": y, "z": z}) for y, z in product(ys, zs)]
            total = (high(at) - low(at)) ** 2 * sum(values) / len(values)
            return total if abs(total) > 1e-14 else 0  # Rounding error has no finite integral in x.

        return integral


@steps.section(r"\frac{0.353}")
def three_objects(_: Point) -> Values:
    # The table above the display multiplies probabilities that it has rounded to two places.
    selected = np.round([1 - float(zuk.not_selected(0, r, 1)) for r in (1, 0, -1)], 2)
    return {ROUNDED: np.where(np.eye(3), selected, 1 - selected).prod(axis=1)}


@steps.section(
    "eq-overlap-pass",
    over={"x": (-1.0, 1.0), "r": (-1.0, 1.0), "sigma": (0.5, 2.0)},
    simulations={"eq-overlap-pass": lambda p: mean_of(p.rng.normal(p.r, p.sigma, DRAWS) < p.x)},
)
def one_object(p: Point) -> Values:
    positive(p, "sigma")
    return {"P": zuk.not_selected}


@steps.section(r"\Pr(h_l)", over={"P_l": (0.05, 0.95), "h_l": (0, 1)})
def one_indicator(p: Point) -> Values:
    return {r"\Pr(h_l)": r"\Pr(H = h_l)"} | p.random(H=bernoulli(1 - p.P_l))


@steps.section(r"\Pr(h)", over={"N": (3, 6)})
def pattern(p: Point) -> Values:
    P, h = p.rng.random(p.N), p.rng.integers(2, size=p.N)
    return {"P": P, "h": h, r"\Pr(h)": r"\Pr(H = 1)"} | p.random(
        lambda **each: {"H": int(list(each.values()) == h.tolist())},
        **{f"H_{n}": bernoulli(1 - one) for n, one in enumerate(P)},
    )


@steps.section(r"\sum_{l=1}^N h_l", over={"N": (6, 10), "K": (2, 4)}, points=6)
def constraints(p: Point) -> Values:
    places = ranks(p.rng.normal(typical(p.N)))
    return {"h": 1 * (places <= p.K), "f": zuk.overlap(range(1, p.N + 1), places, p.K)}


@steps.section(
    "eq-overlap-sum", over=LISTS, simulations={"eq-overlap-sum": thresholds_that_fit}, points=1
)
def sum_over_patterns(p: Point) -> Values:
    return sizes(p) | {
        "G(f)": zuk.G_by_fourier(scores(p), p.sigma, p.K, p.j),
        r"\{0,1\}^N": list(product((0, 1), repeat=p.N)),
    }


@steps.section(
    "eq-overlap-normalised",
    over=LISTS,
    reads={r"\int_0^1 G(f')\,df'": r"\sum_{l=0}^K G(l/K)"},  # as the text below it says
    simulations={"eq-overlap-normalised": weighted_by_gap},
    points=1,
)
def normalised(p: Point) -> Values:
    r = scores(p)
    by_gap = np.zeros(p.K + 1)
    for (gap, j), weight in gaps(p):
        by_gap[j] += gap * weight

    def selected(group: list[float]) -> Any:
        return lambda j, x: exactly(below((np.array(group) - x) / p.sigma), j)

    return sizes(p) | {
        r"P_{\sigma,\alpha}(f)": zuk.normalised(by_gap.tolist())[p.j],
        "G": lambda f: zuk.G_by_sum(r, p.sigma, p.K, round(f * p.K)),
        r"C^{\text{top}}": selected(r[: p.K]),
        r"C^{\text{rest}}": selected(r[p.K :]),
    }


@steps.section(r"C_j^{\text{new}}", over={"j": (1, 4), "P_l": (0.05, 0.95)})
def recursion(p: Point) -> Values:
    group = p.rng.random(5)
    return {
        "C": lambda j: exactly(group, j),
        r"C_j^{\text{new}}": exactly(np.append(group, 1 - p.P_l), p.j),
    }


@steps.section(
    r"\text{gap} =",
    over=LISTS,
    definitions=[r"\text{gap} ="],
    reads={r"\int_{-\infty}^\infty": r"\int"},  # The whole line, cut at the measurements.
    points=8,
)
def one_measurement(p: Point) -> Values:
    s = p.rng.normal(scores(p), p.sigma)
    return {
        "s": sorted(s, reverse=True),
        "x": (-math.inf, *sorted(s), math.inf),
        HAS_OVERLAP: int(np.sum(ranks(s)[: p.K] <= p.K) == p.j),
        r"\mathbf 1\{x \text{ selects } K \text{ objects, with overlap } f\}": lambda x: int(
            np.sum(s > x) == p.K and np.sum(s[: p.K] > x) == p.j
        ),
    }


@steps.section(
    "eq-overlap-gap", over=LISTS, simulations={"eq-overlap-gap": thresholds_that_fit}, points=1
)
def size_bias(p: Point) -> Values:
    r = scores(p)
    return {
        "G(f)": zuk.G_by_sum(r, p.sigma, p.K, p.j),
        r"\Pr(\text{the overlap is } f)": lambda: book.exact_law(r, p.sigma, p.K)[p.j],
        **p.random(
            lambda both: {r"\text{gap}": both[0], HAS_OVERLAP: int(both[1] == p.j)}, both=gaps(p)
        ),
    }


@steps.section(r"\delta(t) =", over={"t": (-3, 3)}, definitions=["t_1 =", "t_2 ="], points=7)
def one_delta(_: Point) -> Values:
    return {"delta": delta, "i": 1j}


steps.section(r"\delta(t_1)", over={"t_1": (0, 1), "t_2": (-1, 0)}, points=12)(one_delta)


@steps.section(
    "e^{iyt_1",
    over={"N": (5, 9), "K": (2, 4), "j": (0, 1), "y": (-3.0, 3.0), "z": (-3.0, 3.0)},
    points=6,
)
def factors(p: Point) -> Values:
    return {
        "i": 1j,
        "l": range(1, p.N + 1),
        "h": p.rng.integers(2, size=p.N),
        "alpha": p.K / p.N,
        "f": p.j / p.K,
    }


steps.section("a_0 b_0", over=dict.fromkeys(["a_0", "a_1", "b_0", "b_1"], (0.1, 2.0)))
steps.section("P_l", over={"P_l": (0.05, 0.95), "y": (-3.0, 3.0), "z": (-3.0, 3.0)})(one_delta)


@steps.section(
    "eq-overlap-fourier",
    over=LISTS,
    simulations={"eq-overlap-fourier": thresholds_that_fit},
    points=1,
)
def fourier(p: Point) -> Values:
    return sizes(p) | {
        "G(f)": zuk.G_by_sum(scores(p), p.sigma, p.K, p.j),
        r"\iint": OverAngles((p.N + 1, p.K + 1)),
        r"dy\,dz": 1,
        "i": 1j,
        "l": range(1, p.N + 1),
    }


@steps.section(r"\Pr(j", over={"N": (7, 12), "K": (3, 4), "j": (1, 3)})
def equal_scores(p: Point) -> Values:
    shared = [sum(a < p.K for a in chosen) for chosen in combinations(range(p.N), p.K)]
    return {r"\Pr(j \text{ shared})": shared.count(p.j) / len(shared)}


@steps.section("G(1) - G(0)", over={"Delta": (0.2, 2.0), "sigma": (0.5, 2.0)}, points=1)
def two_objects(p: Point) -> Values:
    return {
        "G": lambda f: zuk.G_by_sum([p.Delta, 0], p.sigma, 1, f),
        r"\text{the sign of }": lambda t: math.copysign(1, t),
        **p.random(s_1=gaussian(p.Delta, p.sigma), s_2=gaussian(0, p.sigma)),
    }


@steps.section(
    r"\frac1{N + 1}",
    over={"N": (5, 9), "t": (1, 5)},
    inert=[r"\frac1{N + 1}", "(N + 1)(1 - v)"],  # Any multiple of 0 is 0.
)
def geometric_series(p: Point) -> Values:
    return {"v": cmath.exp(2j * math.pi * p.t / (p.N + 1))}
