"""The values for the displays of "Gene lists: how many samples does a study need?"."""

import math
from functools import cache
from typing import Any

import mpmath as mp
import numpy as np

from ranking_lib.checks import Estimate, variance_of
from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values, gaussian
from tools.steps.common import (
    below,
    both_below,
    density,
    gaussian_mean,
    integral,
    positive,
    require,
    root,
    rule,
    upper_quantile,
)

steps = Chapter()
COHORT = {"c": (-0.6, 0.6), "n": (100, 300)}
TRANSFORM = {"g": math.atanh, "g'": lambda c: mp.diff(mp.atanh, c)}


def correlation_density(x: Any, c: float, n: int) -> Any:
    """The exact density of the correlation of n Gaussian samples, by Fisher's integral."""
    w, dw = rule(np.array([0, 2, 5, 12, 40]) / math.sqrt(n))
    x = x[:, None]
    log = (n - 1) * np.log(math.sqrt(1 - c * c) / (np.cosh(w) - c * x))
    return (n - 2) / math.pi * np.exp(log + (n - 4) / 2 * np.log1p(-x * x)) @ dw


def fisher_scores(p: Point, c: Any) -> Any:
    """The measured scores of genes with true correlations c, each from its own n patients."""
    require(p.n <= 1000, "The simulation needs n to be at most 1,000.")
    y, noise = p.rng.normal(size=(2, p.n, len(c)))
    x, y = (one - one.mean(axis=0) for one in (c * y + np.sqrt(1 - c * c) * noise, y))
    return np.arctanh(
        np.sum(x * y, axis=0) / np.sqrt(np.sum(x * x, axis=0) * np.sum(y * y, axis=0))
    )


def variance_less_noise(p: Point) -> Estimate:
    found = variance_of(fisher_scores(p, np.tanh(p.rng.normal(0, p.sigma_q, 2 * 10**6 // p.n))))
    return Estimate(found.value - 1 / (p.n - 3), found.standard_error)


@cache
def ratio_for_half() -> float:
    """The σ_q/σ at which the top 1% by absolute score is half right on average."""
    z = upper_quantile(0.005)

    def overlap(ratio: float) -> float:
        rho = ratio / math.hypot(1, ratio)
        return 2 * (both_below(-z, -z, rho) + both_below(-z, -z, -rho)) / 0.01

    return root(lambda ratio: overlap(ratio) - 0.5, 0.1, 10)


@steps.section(r"\operatorname{Var} c(n)", over=COHORT, approximations={r"\mathrm{Var}": 0.04})
def sample_correlation(p: Point) -> Values:
    require(abs(p.c) < 1 and p.n > 3, "c must lie between −1 and 1, and n must exceed 3.")
    x, dx = rule(np.tanh(math.atanh(p.c) + np.linspace(-8, 8, 5) / math.sqrt(p.n)))
    nodes = list(zip(x, correlation_density(x, p.c, p.n) * dx, strict=True))
    return TRANSFORM | p.random(**{"c(n)": nodes})


@steps.section(
    r"g\big(c(n)\big)",
    over={"c": (0.3, 0.6), "error": (-0.05, 0.05)},
    approximations={"g": 0.01},
)
def tangent(p: Point) -> Values:
    return TRANSFORM | {"c(n)": p.c + p.error}


steps.section(r"\mathrm{Var} g", over=COHORT, approximations={r"\mathrm{Var}": 0.04})(
    sample_correlation
)


@steps.section("g(c) =", over={"c": (-0.9, 0.9)})
def integrated_slope(_: Point) -> Values:
    return {"g": lambda c: integral(lambda x: 1 / (1 - x * x), 0, c)}


@steps.section(
    "eq-genes-fisher",
    over={"c_i": (0.4, 0.7), "n": (100, 300), "quantile": (0.025, 0.975)},
    definitions=[r"\sigma^2 ="],
    approximations={"eq-genes-fisher": 0.02},
    simulations={r"\sigma^2 =": lambda p: variance_of(fisher_scores(p, np.full(4000, p.c_i)))},
)
def fisher_noise(p: Point) -> Values:
    """The measured correlation and the Gaussian error, at the same quantile of each."""
    require(abs(p.c_i) < 1 and p.n > 3, "c_i must lie between −1 and 1, and n must exceed 3.")
    u = -upper_quantile(p.quantile)

    def excess(c: float) -> float:
        return integral(lambda x: correlation_density(x, p.c_i, p.n), -0.9999, c, 6) - p.quantile

    return {"c_i(n)": root(excess, -0.999, 0.9999), "u": u, "Z_i": r"u \sqrt{\sigma^2}"}


SIGNAL = {"sigma_q": (0.08, 0.15), "n": (80, 150)}


@steps.section(r"V_o \approx", over=SIGNAL, approximations={"V_o": 0.04})
def observed_variance(p: Point) -> Values:
    r, Z = p.rng.normal(0, [[p.sigma_q], [(p.n - 3) ** -0.5]], (2, 40_000))
    return {"V_o": np.var(r + Z)}


@steps.section("eq-genes-signal", over=SIGNAL, simulations={"eq-genes-signal": variance_less_noise})
def signal(p: Point) -> Values:
    require(p.n > 3, "n must exceed 3.")
    positive(p, "sigma_q")
    genes = p.random(r=gaussian(0, p.sigma_q), Z=gaussian(0, (p.n - 3) ** -0.5))
    return genes | {"V_o": r"\mathrm{Var}(r + Z)"}


@steps.section(r"\sigma_q^2 = 0.0125")
def example(_: Point) -> Values:
    return {"sigma_q": root(lambda sd: math.hypot(sd, (103 - 3) ** -0.5) ** 2 - 0.0125, 0, 1)}


@steps.section(
    r"\frac{\sigma_q}\sigma",
    over={"sigma_q": (0.03, 0.15)},
    approximations={r"\frac": 0.02, r"n \approx": 0.04},
)
def half_right(p: Point) -> Values:
    sigma = p.sigma_q / ratio_for_half()
    return {"sigma": sigma, "n": 3 + sigma**-2}


@steps.section(r"\Pr(|s|", over={"x": (0.1, 2.0), "r": (-1.0, 1.0), "sigma": (0.5, 2.0)})
def absolute(p: Point) -> Values:
    return {r"\Pr(|s| < x)": integral(lambda s: density(s - p.r, p.sigma), -p.x, p.x), "P": zuk.P}


@steps.section(r"\text{SE}", over={"n": (4, 30)})
def jackknife_of_an_average(p: Point) -> Values:
    data = p.rng.normal(size=p.n)
    v = [np.delete(data, j).mean() for j in range(p.n)]
    return {"v": v, r"\bar v": np.mean(v), r"\text{SE}": data.std(ddof=1) / math.sqrt(p.n)}


@steps.section(
    r"\Phi\Big(-",
    over={"Delta_1": (0.2, 1.0), "Delta_2": (0.5, 2.0)},
    means={r"\Phi": r"\text{the error rate}"},
    definitions=[r"\sum_{u, v}"],
)
def two_genes(p: Point) -> Values:
    # With means of 0, the weighted sum must pass half of its value at the other outcome's means.
    a, b = p.Delta_1, p.Delta_2
    rate = gaussian_mean(lambda u: below((a * u - (a * a + b * b) / 2) / b))
    return {r"\text{the error rate}": rate, "Delta": [a, b], "i": range(1, 3)}
