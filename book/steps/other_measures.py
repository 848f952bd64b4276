"""The values for the displays of "Triples, larger sets and other measures of agreement"."""

import math
from itertools import permutations
from typing import Any

import numpy as np
from numpy.polynomial import legendre

from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values, gaussian
from tools.steps.common import (
    below,
    both_below,
    correlation,
    density,
    orders,
    positive,
    ranks,
    require,
    rule,
)

steps = Chapter()
SPREADS = {"sigma_q": (0.8, 1.5), "sigma": (0.8, 1.5)}
TRIPLE = r"\mu_{\text{triple}}"


def three_objects(p: Point) -> Values:
    """Every way of ranking three objects by r and by s, with its probability."""
    positive(p, "sigma_q", "sigma")

    def scores(places: Any) -> Values:
        r, s = places
        first, second = np.diff(r) * np.diff(s) > 0
        return {"r": r, "s": s, "tau_{12}": 1 * first, "tau_{23}": 1 * second, "R": 1 * all(r == s)}

    return p.random(scores, places=orders(p.sigma / p.sigma_q)) | {
        **{f"t_{i}": f"u_{i} v_{i}" for i in (1, 2, 3)},
        r"\mu_\tau": r"\mathrm{E}\,\tau_{12}",
        "mu_3": r"\mathrm{E}\,R",
        "rho": p.sigma_q / math.hypot(p.sigma_q, p.sigma),
        "w": r"\arcsin(\rho/2)/\pi",
    }


def exchanges(rankings: Any) -> Any:
    """How many exchanges put each row in order, when each brings one object to its place."""
    rows, count = np.array(rankings), 0
    for place in range(rows.shape[1]):
        holder = np.argmax(rows == place + 1, axis=1)
        count += holder != place
        rows[np.arange(len(rows)), holder] = rows[:, place]
        rows[:, place] = place + 1
    return count


@steps.section(r"\sum_j", over={"N": (5, 9), "i": (1, 5)})
def one_rank(p: Point) -> Values:
    r = p.rng.normal(size=p.N)
    return {"r": r, r"\pi(i)": ranks(r)[p.i - 1], "j": range(1, p.N + 1)}


@steps.section(
    r"\rho_S",
    over={"N": (4, 8)},
    reads={r"\sum_{i, j, l}": r"\sum_i \sum_j \sum_l"},
    definitions=[TRIPLE],
)
def spearman(p: Point) -> Values:
    r, s = p.rng.normal(size=(2, p.N)).cumsum(axis=0)
    found = round(np.corrcoef(ranks([r, s]))[0, 1], 14) or 0
    return {"r": r, "s": s, "rho_S": found, **dict.fromkeys("ijl", range(1, p.N + 1))}


@steps.section("eq-measures-spearman", over={"N": (4, 20), **SPREADS})
def mean_spearman(p: Point) -> Values:
    """Given one object, the numbers of others below it in r and in s are two binomial counts."""
    require(p.N >= 2 and p.sigma >= p.sigma_q / 20, "N must be at least 2, and σ at least σ_q/20.")
    known, n = three_objects(p), p.N - 1
    rho, (t, weights) = known["rho"], np.transpose(gaussian(nodes=60))
    u, v = t[:, None], rho * t[:, None] + math.sqrt(1 - rho**2) * t
    product = n * both_below(u, v, rho) + n * (n - 1) * below(u) * below(v)
    covariance = weights @ product @ weights - (n / 2) ** 2
    return known | {r"\mathrm{E}\,\rho_S": covariance / np.var(range(p.N))}


# Each square bracket has mean zero, so a constant added to the other one changes nothing.
@steps.section("eq-measures-triple", over=SPREADS, inert=[") - 1"], points=1)
def by_integration(p: Point) -> Values:
    return three_objects(p) | {
        "q": lambda r: density(r, p.sigma_q),
        "Q": lambda r: below(r / p.sigma_q),
        **dict.fromkeys("uv", (-7 * p.sigma_q, 7 * p.sigma_q)),
    }


@steps.section("c =", over=SPREADS)
def two_differences(p: Point) -> Values:
    true, noise = gaussian(0, p.sigma_q, 2), gaussian(0, p.sigma, 2)
    return p.random(A=true, B=true, C=true, Y=noise, Z=noise) | {
        "c": correlation("A - B", "A + Y - C - Z"),
        "rho": correlation("A", "A + Y"),
    }


steps.section(
    "eq-measures-triple-gaussian",
    over=SPREADS,
    definitions=[f"{name}_{i} =" for name in "uv" for i in (1, 2, 3)],
    inert=["(t_1)", "(t_1 t_2)"],  # The three pairs are alike.
    points=10,
)(three_objects)


@steps.section(
    "G_m(r, s)", over={"r": (-1.0, 0.0), "s": (-1.0, 0.0), "sigma": (0.8, 1.5)}, points=1
)
def chain_of_two(p: Point) -> Values:
    """For m = 2. The left side is an integral over the lower object, and not the upper."""
    sd = math.hypot(1, p.sigma)

    def lower(r: Any, s: Any) -> Any:
        return both_below(r, s / sd, 1 / sd)

    (u, du), (v, dv) = rule(p.r - np.array([0, 3, 9])), rule(p.s - sd * np.array([0, 3, 9]))
    u = u[:, None]
    between = lower(p.r, p.s) - lower(u, p.s) - lower(p.r, v) + lower(u, v)
    return {
        "G_m(r, s)": du @ (density(u) * density(v - u, p.sigma) * between) @ dv,
        "G_{m-1}": lower,
        "q": lambda r: density(r),
    }


@steps.section("eq-measures-chain", over={"m": (2, 3), **SPREADS}, points=2)
def whole_chain(p: Point) -> Values:
    """The recursion on a grid, with each integral that of the polynomial through the nodes."""
    require(p.m in (2, 3), "m must be 2 or 3, for which the left side is known by another route.")
    require(p.sigma >= 0.3 * p.sigma_q, "The grid needs σ to be at least 0.3 σ_q.")
    known, (x, dx) = three_objects(p), rule([-1, 1], 160)
    up_to = legendre.legval(
        x, legendre.legint(np.linalg.inv(legendre.legvander(x, 159)), lbnd=-1)
    ).T
    a, b = 7 * p.sigma_q, 7 * math.hypot(p.sigma_q, p.sigma)
    joint, G = (
        a * b * density(a * x[:, None], p.sigma_q) * density(b * x - a * x[:, None], p.sigma),
        1,
    )
    for _ in range(p.m - 1):
        G = up_to @ (joint * G) @ up_to.T
    mean = r"\mu_\tau" if p.m == 2 else r"\mu_3"
    return known | {"mu_m": mean, r"G_m(\infty, \infty)": dx @ (joint * G) @ dx}


@steps.section("eq-measures-weighted", over={"N": (4, 10), "vartheta": (0.5, 0.9)}, points=8)
def top_weighted(p: Point) -> Values:
    require(
        1 <= p.N <= 300 and 0 < p.vartheta < 1, "N must be from 1 to 300, and ϑ between 0 and 1."
    )
    true, measured = ranks(p.rng.normal(size=(2, p.N)).cumsum(axis=0))
    f = [float(zuk.overlap(true, measured, K + 1)) for K in range(p.N)]
    return {"f": f, r"\bar f": np.average(f, weights=np.cumprod(np.full(p.N, p.vartheta)))}


@steps.section(r"\text{distance}", over={"N": (4, 10)}, points=6)
def cycles(p: Point) -> Values:
    arrows = p.rng.permutation(p.N)
    reached = [np.arange(p.N)]
    for _ in range(p.N):
        reached.append(arrows[reached[-1]])
    return {
        r"\text{distance}": exchanges([arrows + 1])[0],
        r"\text{number of cycles}": len(set(np.min(reached, axis=0))),
    }


@steps.section(
    r"\mathrm{E}\,(",
    over={"N": (4, 6), "sigma": (0.02, 0.04)},
    approximations={r"\mathrm{E}": 0.08},
    points=1,
)
def low_noise(p: Point) -> Values:
    r = -np.sort(p.rng.normal(size=(200_000, p.N)))
    return {
        r"\mathrm{E}\,(\text{distance})": exchanges(ranks(p.rng.normal(r, p.sigma))).mean(),
        r"\mu_\tau": 2 * both_below(0, 0, 1 / math.hypot(1, p.sigma)),
    }


@steps.section("eq-measures-cayley", over={"N": (3, 7)})
def pure_noise(p: Point) -> Values:
    require(1 <= p.N <= 9, "N must be from 1 to 9, since every ranking is listed.")
    every = list(permutations(range(1, p.N + 1)))
    return {r"\mathrm{E}\,(\text{distance})": exchanges(every).mean()}
