"""The values against which the displays of "Checking your own derivation" are evaluated."""

import math
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of
from tools.steps import Chapter, Point, Values
from tools.steps.common import below, gaussian_mean, integral, positive

steps = Chapter()


def logistic(z: Any) -> Any:
    return (1 + np.tanh(z / 2)) / 2


def in_order(gap: float) -> float:
    """The probability that one logistic error exceeds another by less than the gap."""
    return integral(lambda z: logistic(z) * logistic(-z) * logistic(z + gap), -40, 40, 20)


def pairs_in_order(p: Point) -> Estimate:
    gap = np.diff(p.rng.normal(0, p.sigma_q, (100_000, 2)))
    return mean_of((gap * (gap + np.diff(p.rng.logistic(0, p.omega, (100_000, 2)))) > 0).ravel())


steps.section("(p - p^2)", over={"p": (0.05, 0.45)})


@steps.section("F(z)", over={"z": (-3.0, 3.0)})
def distribution(p: Point) -> Values:
    return {"F": logistic, "F'(z)": r"\frac{d}{dz}\Big[\frac{1 + \tanh(z/2)}2\Big]"}


@steps.section(
    r"P = \int",
    over={"a": (0.3, 3.0)},
    approximations={r"\ln\frac": 0.0001},
    reads={r"\quad \text{as } v \to \infty": ""},
)
def one_pair(p: Point) -> Values:
    positive(p, "a")
    return {"P": in_order(p.a), "c": math.exp(-p.a), "v": 1e6}


@steps.section(
    "eq-derivation-logistic",
    over={"sigma_q": (0.5, 2.0), "omega": (0.5, 2.0)},
    definitions=["t ="],
    simulations={"eq-derivation-logistic": pairs_in_order},
    points=1,
)
def mean_of_tau(p: Point) -> Values:
    positive(p, "sigma_q", "omega")
    # The gap between two true scores has twice the variance of one.
    gaps = math.sqrt(2 * p.sigma_q**2) / p.omega
    return {r"\mu_\tau": 2 * gaussian_mean(lambda u: np.vectorize(in_order)(gaps * u), above=0)}


@steps.section(r"\mathrm{E}(X", over={"x": (-1.0, 1.0), "sigma": (1.5, 3.0)})
def tail_mean(p: Point) -> Values:
    mean = gaussian_mean(lambda u: p.sigma * u, p.x / p.sigma) / below(-p.x / p.sigma)
    return {r"\mathrm{E}(X \mid X > x)": mean}


@steps.section(r"\int_{-\infty}", over={"w": (-3.0, 3.0), "a": (0.3, 3.0)})
def laplace_noise(p: Point) -> Values:
    distribution_function = r"\frac{1 + \operatorname{sgn}(z + a)\,(1 - e^{-|z + a|})}2"
    return {
        "z": (-40, *sorted([-p.a, 0, p.w]), 40),
        "P": rf"\int \frac{{e^{{-|z|}}}}2\,{distribution_function}\,dz",
    }
