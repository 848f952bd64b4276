"""The values for the displays of "Pair agreement, top-K overlap and the noise model"."""

from itertools import combinations, permutations
from typing import Any

from ranking_lib.checks import Estimate, mean_of
from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values, equally_likely, gaussian
from tools.steps.common import agreement, ranks, require

steps = Chapter()
DRAWS = 100_000
CORRELATION = r"\frac{\mathrm{Cov}(r_i, s_i)}{\sqrt{\mathrm{Var}(r_i)\,\mathrm{Var}(s_i)}}"


def rankings(p: Point) -> Any:
    """A true ranking of N objects, and one with as much noise as signal."""
    require(2 <= p.N <= 300, "N must be from 2 to 300.")
    require(1 <= p.drawn.get("K", 1) <= p.N, "K must be from 1 to N.")
    return ranks(p.rng.normal(size=(2, p.N)).cumsum(axis=0))


def as_functions(first: Any, second: Any) -> Values:
    return {"pi_1": lambda i: first[i - 1], "pi_2": lambda i: second[i - 1], "Theta": zuk.theta}


def random_pairs(p: Point) -> Estimate:
    first, second = rankings(p)
    i = p.rng.integers(p.N, size=DRAWS)
    j = (i + p.rng.integers(1, p.N, size=DRAWS)) % p.N
    return mean_of((first[i] < first[j]) == (second[i] < second[j]))


def random_members(p: Point) -> Estimate:
    first, second = rankings(p)
    return mean_of(p.rng.choice(second[first <= p.K], DRAWS) <= p.K)


@steps.section(
    r"\Theta(t) =",
    definitions=[r"\Theta(t) =", r"\tau_{ij} ="],
    # Θ sees only the sign, so its two arguments are compared as well.
    reads={r"\Theta\big((1": r"\big((1", r"= \Theta(-2) =": r"= -2, \qquad \Theta(-2) ="},
    inert=[r"\Theta(-2)"],
)
def step_function(_: Point) -> Values:
    return {"Theta": zuk.theta}


steps.section(r"\binom N2 =", over={"N": (4, 40)})


@steps.section(
    "eq-measures-tau", over={"N": (5, 20)}, simulations={"eq-measures-tau": random_pairs}
)
def pair_agreement(p: Point) -> Values:
    first, second = rankings(p)
    signs = [
        (a - b) * (c - d) for (a, c), (b, d) in combinations(zip(first, second, strict=True), 2)
    ]
    return {
        **as_functions(first, second),
        **dict.fromkeys("ij", range(1, p.N + 1)),
        "tau": zuk.tau(first, second),
        r"\text{Kendall's coefficient}": sum(1 if one > 0 else -1 for one in signs) / len(signs),
    }


@steps.section(
    r"\Theta\big(K + 1",
    over={"K": (2, 3), "i": (1, 5)},
    means={r"\Theta\big(K + 1": r"\mathbf 1(\pi(i) \le K)"},
    points=20,
)
def in_the_list(_: Point) -> Values:
    return {"Theta": zuk.theta, "pi": lambda i: 6 - i}


@steps.section(
    "eq-measures-overlap",
    over={"N": (20, 30), "K": (8, 15)},
    simulations={"eq-measures-overlap": random_members},
    points=8,
)
def overlap(p: Point) -> Values:
    first, second = rankings(p)
    return {**as_functions(first, second), "f": zuk.overlap(first, second, p.K)}


@steps.section(r"\mathrm{E}\,\tau", over={"N": (4, 5), "K": (2, 3)}, definitions=[r"\alpha ="])
def shuffled(p: Point) -> Values:
    first = range(1, p.N + 1)
    return dict.fromkeys("ij", first) | p.random(
        lambda second: {"tau": zuk.tau(first, second), "f": zuk.overlap(first, second, p.K)},
        second=equally_likely(permutations(first)),
    )


@steps.section(
    "eq-measures-noise",
    over={"sigma_q": (0.5, 2.0), "sigma": (0.3, 2.0)},
    definitions=["eq-measures-noise", r"\frac{\sigma_q}{\sigma}"],
)
def noise_model(p: Point) -> Values:
    return {"rho": CORRELATION} | p.random(r_i=gaussian(0, p.sigma_q), Z_i=gaussian(0, p.sigma))


@steps.section(r"\tau = \frac{\frac12")
def ties(_: Point) -> Values:
    broken = [(3, 2, 1), (2, 3, 1)]  # The scores 1, 1, 2, with the tie broken each way.
    return {
        "tau": sum(zuk.tau(one, (3, 2, 1)) for one in broken) / 2,
        "f": sum(zuk.overlap(one, (3, 2, 1), 2) for one in broken) / 2,
    }


@steps.section(r"\tau = 1 -", inert=["500}"])  # One pair more changes only the tenth digit.
def blocks_exchanged(_: Point) -> Values:
    return {"tau": agreement(range(1000), [*range(10, 20), *range(10), *range(20, 1000)])}


@steps.section(r"\tau = \frac{10")
def blocks_reversed(_: Point) -> Values:
    return {"tau": agreement(range(1000), [*range(9, -1, -1), *range(999, 9, -1)])}


@steps.section(r"1 - \tau \ge", over={"N": (4, 6), "K": (1, 3)}, points=40)
def forced_swaps(p: Point) -> Values:
    first, second = rankings(p)
    return {"tau": zuk.tau(first, second), "f": zuk.overlap(first, second, p.K)}
