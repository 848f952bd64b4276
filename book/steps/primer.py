"""The values for the displays of "A primer on statistical inference"."""

import math

import mpmath as mp
import numpy as np

from tools.steps import Chapter, Point, Values, gaussian
from tools.steps.common import (
    OneGaussian,
    both_below,
    density,
    positive,
    posterior,
    require,
    root,
    tail,
)

steps = Chapter()
LEVEL = {"delta": (0.01, 0.2)}
MEASURED = {"s": (0.5, 4.0), "sigma": (0.8, 2.0)}
PRIOR = {**MEASURED, "sigma_q": (0.8, 2.0)}
POSTERIOR = r"q(r \mid s)"


@steps.section("eq-primer-critical", over=LEVEL)
def critical_value(p: Point) -> Values:
    require(0 < p.delta < 1, "δ must lie between 0 and 1.")
    return {"z^*": root(lambda z: 2 * tail(z) - p.delta, 0, 12)}


@steps.section(r"1 - \delta", over={**LEVEL, "r": (-3.0, 3.0), "sigma": (0.5, 2.0)})
def interval(p: Point) -> Values:
    return critical_value(p) | {r"\Pr": OneGaussian(), "s": r"r + \sigma\xi"}


@steps.section("eq-primer-p-value", over=MEASURED)
def p_value(p: Point) -> Values:
    positive(p, "sigma")
    return {"p": tail(p.s / p.sigma)}


@steps.section(r"\Pr(p", over={**LEVEL, "sigma": (0.5, 2.0)})
def under_the_null(_: Point) -> Values:
    return {r"\Pr": OneGaussian(), "s": r"\sigma\xi", "p": r"\Phi(-s/\sigma)"}


@steps.section("eq-primer-permutation", over={"B": (10, 40)}, points=12)
def shuffles(p: Point) -> Values:
    require(1 <= p.B <= 10_000, "B must be from 1 to 10,000.")
    statistics = p.rng.integers(10, size=p.B + 1)  # The observed one is the first.
    return {
        r"\mathcal T": statistics[0],
        r"\mathcal T_l": lambda l: statistics[l],  # noqa: E741
        "p": np.mean(statistics >= statistics[0]),
    }


def likelihood(p: Point) -> Values:
    positive(p, "sigma")
    return {r"\mathcal L": lambda r: mp.fp.npdf(p.s, r, p.sigma)}


steps.section(r"\mathcal L(r)", over={**MEASURED, "r": (-1.0, 3.0)})(likelihood)
steps.section(r"\frac{\mathcal L", over={**MEASURED, "Delta": (1.0, 4.0)})(likelihood)


def given_s(p: Point, r: float) -> float:
    """The density of r given s, from the regression of r on s."""
    slope = p.sigma_q**2 / (p.sigma_q**2 + p.sigma**2)
    return density(r - slope * p.s, math.hypot((1 - slope) * p.sigma_q, slope * p.sigma))


@steps.section("eq-primer-bayes", over={**PRIOR, "r": (-1.0, 3.0)})
def bayes(p: Point) -> Values:
    positive(p, "sigma_q")
    return likelihood(p) | {"q": lambda r: density(r, p.sigma_q), POSTERIOR: given_s(p, p.r)}


@steps.section(r"\underbrace", over={**MEASURED, "Delta": (1.2, 4.0), "good": (0.05, 0.5)})
def odds(p: Point) -> Values:
    joint = np.array([1 - p.good, p.good]) * density(p.s - np.array([0, p.Delta]), p.sigma)
    return {
        **likelihood(p),
        **p.random(r=[(0, 1 - p.good), (p.Delta, p.good)]),
        r"\Pr(r = 0 \mid s)": joint[0] / joint.sum(),
        r"\Pr(r = \Delta \mid s)": joint[1] / joint.sum(),
    }


# Each constant of proportionality is found at r = 0, and must then serve at any r.
@steps.section(
    POSTERIOR,
    over={**PRIOR, "r": (0.5, 3.0)},
    reads={r"s) &\propto": "s) &= A", r"\\ &\propto": r"\\ &= B"},
)
def product(p: Point) -> Values:
    at_zero = given_s(p, 0)
    ratio = density(0, p.sigma) / density(p.s, p.sigma)
    return {POSTERIOR: given_s(p, p.r), "A": at_zero * ratio, "B": at_zero}


@steps.section(r"\exp", over=dict.fromkeys("ruv", (0.5, 3.0)), reads={r"\propto": "= A"})
def any_gaussian(p: Point) -> Values:
    return {"A": density(p.u, p.v**0.5) / density(0, p.v**0.5)}


@steps.section(r"\frac1v", over=PRIOR, definitions=["V ="])
def posterior_moments(p: Point) -> Values:
    moments = {"u": r"\mathrm{E}\,r", "v": r"\mathrm{Var}\,r"}
    return moments | p.random(r=posterior(p.s, p.sigma_q, p.sigma))


steps.section(
    r"\exp",
    over={"u": (-2.0, 2.0), "v": (-2.0, 2.0), "rho": (-0.9, 0.9)},
    definitions=["U =", "V ="],
)


@steps.section("eq-primer-correlation", over={"sigma_q": (0.5, 2.0), "sigma": (0.5, 2.0)})
def standard_units(p: Point) -> Values:
    scores = p.random(r=gaussian(0, p.sigma_q), Z=gaussian(0, p.sigma))
    return scores | {"s": "r + Z", "rho": r"\mathrm{E}(UV)"}


@steps.section("eq-primer-orthant", over={"u": (-1.5, 1.5), "v": (-1.5, 1.5), "rho": (-0.8, 0.8)})
def orthant(p: Point) -> Values:
    require(abs(p.rho) < 1, "ρ must lie between −1 and 1.")
    return {"L": lambda u, v: both_below(-u, -v, p.rho)}


@steps.section(r"\sum_l", over={"n": (2, 8), "r": (-2.0, 2.0)})
def repeated(p: Point) -> Values:
    s = p.rng.normal(size=p.n)
    return {"s": s, r"\bar s": s.mean(), "l": range(1, p.n + 1)}
