"""The values for the displays of "Confidence intervals for ranks"."""

import math
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of
from ranking_lib.reference import ranks as reference
from tools.steps import Chapter, Point, Values, indexed
from tools.steps.common import OneGaussian, positive, ranks, require, upper_quantile

steps = Chapter()
TIED = {"N": (3, 10), "z": (1.0, 2.5)}


def noises(p: Point) -> Any:
    require(2 <= p.N <= 1000, "N must be from 2 to 1,000.")
    return p.rng.normal(size=(min(100_000, 2 * 10**6 // p.N), p.N)) / math.sqrt(2)


def own_pairs(p: Point) -> Estimate:
    Z = noises(p)
    return mean_of(np.abs(Z - Z[:, :1]).max(axis=1) < p.z)


@steps.section("eq-ranks-z", over={"N": (4, 8)}, definitions=["eq-ranks-z"], points=30)
def no_false_claim(p: Point) -> Values:
    require(2 <= p.N <= 500, "N must be from 2 to 500.")
    r, sigma = p.rng.normal(0, 3, p.N), p.rng.uniform(0.5, 1.5, p.N)
    s, i = p.rng.normal(r, sigma), int(p.rng.integers(p.N))
    z = (s[:, None] - s) / np.hypot(sigma[:, None], sigma)
    critical = z[r[:, None] <= r].max() + 1e-6  # the least at which no claim is false
    critical += p.rng.choice([0, 2])  # A larger one gives intervals that hold more than one rank.
    margin = critical * np.hypot(sigma, sigma[i])
    return {
        r"\pi^-(i)": ranks(s - margin * (np.arange(p.N) != i))[i],
        r"\pi^+(i)": ranks(s + margin * (np.arange(p.N) != i))[i],
        "s": s,
        "sigma": sigma,
        "i": i + 1,
        "j": range(1, p.N + 1),
        "z": indexed(lambda a, b: z[a - 1, b - 1]),
        "z^*": critical,
        r"\pi(i)": ranks(r)[i],
    }


NOISE = {"Z_i": (-2.0, 3.0), "Z_j": (-3.0, 2.0), "sigma_i": (0.5, 1.5), "sigma_j": (0.5, 1.5)}


@steps.section("s_i - s_j", over={"r_i": (-1.0, 0.0), "r_j": (0.0, 1.0), **NOISE})
def false_claim(_: Point) -> Values:
    return {"s_i": "r_i + Z_i", "s_j": "r_j + Z_j"}


@steps.section(
    r"\frac{Z_i - Z_j}",
    over={**NOISE, "z^*": (0.5, 2.0)},
    means={r"\frac{Z_i - Z_j}": "z_{ij} > z^*"},
    points=40,
)
def tied_pair(p: Point) -> Values:
    """A tie is the case in which the condition is also sufficient."""
    return false_claim(p) | {"r_i": 1, "r_j": 1}


@steps.section(
    r"\Phi(u +",
    over={"u": (-1.5, 1.5), "z": (0.5, 2.5)},
    means={r"\Phi(u +": r"\Pr(|\xi - u|/\sqrt{1 + 1} < z)"},
)
def one_other(_: Point) -> Values:
    return {r"\Pr": OneGaussian()}


@steps.section(
    "eq-ranks-own",
    over=TIED,
    simulations={
        "eq-ranks-own": own_pairs,
        "eq-ranks-joint": lambda p: mean_of(np.ptp(noises(p), axis=1) < p.z),
    },
    definitions=[r"\Pr(\text{no false claim has a z-score above }", r"\Pr(\max", r"\max"]
    + ["z_{ij} =", "s_i^* ="],
    points=1,
)
def equal_errors(p: Point) -> Values:
    positive(p, "z")
    return {
        r"\Pr(\text{none of its pairs passes } z)": reference.all_near_one(p.N, p.z),
        r"\Pr(\text{no pair passes } z)": reference.all_near_each_other(p.N, p.z),
    }


@steps.section("eq-ranks-stability", over={"alpha": (0.01, 0.3)}, points=2)
def stability(p: Point) -> Values:
    return {
        r"z_\alpha": upper_quantile(p.alpha),
        r"\text{stability}": reference.stability_of_noise(p.alpha),
    }
