"""The values for the displays of "Empirical Bayes and the best top list"."""

import math
from itertools import combinations
from typing import Any

import mpmath as mp
import numpy as np

from ranking_lib.reference import ranks as reference
from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values
from tools.steps.common import integral, positive, posterior, ranks, require, upper_quantile

steps = Chapter()
SPREADS = {"sigma_q": (0.7, 2.0), "sigma": (0.5, 2.0)}
MEASURED = {"s": (0.5, 3.0), **SPREADS}
ALPHA = {"alpha": (0.02, 0.3)}


@steps.section("f =", over={"N": (5, 7), "K": (2, 4)}, points=8)
def any_posterior(p: Point) -> Values:
    require(1 <= p.K <= p.N <= 12, "K must be from 1 to N, and N at most 12.")
    ours = ranks(p.rng.random(p.N))
    tops = np.array([np.isin(range(p.N), top) for top in combinations(range(p.N), p.K)]) * 1
    weights = p.rng.dirichlet(np.ones(len(tops)))
    return {"h": 1 * (ours <= p.K), "gamma": weights @ tops, r"\text{data}": 0} | p.random(
        lambda T: {"f": zuk.overlap(ours, ranks(T), p.K)}, T=list(zip(tops, weights, strict=True))
    )


@steps.section("eq-best-posterior", over=MEASURED)
def shrunk(p: Point) -> Values:
    moments = {r"\hat r": r"\mathrm{E}\,r", r"\sigma_{\text{post}}": r"\sqrt{\mathrm{Var}\,r}"}
    return moments | p.random(r=posterior(p.s, p.sigma_q, p.sigma))


@steps.section("eq-best-chance", over=MEASURED | ALPHA, points=2)
def in_the_top(p: Point) -> Values:
    cut = p.sigma_q * upper_quantile(p.alpha)
    return shrunk(p) | {
        r"r_\alpha": cut,
        "gamma": reference.posterior_mean(lambda _: 1, p.s, p.sigma, p.sigma_q, cut),
    }


@steps.section(r"\sqrt{\sigma_q^2", over=SPREADS | ALPHA)
def curse(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    return {
        r"z_\alpha": upper_quantile(p.alpha),
        r"\mathrm{E}(s - r \mid \text{listed})": reference.winners_curse(
            p.sigma_q, p.sigma, p.alpha
        ),
    }


@steps.section(
    r"\hat\sigma_q^2 =",
    over={"s_i": (1.0, 3.0), r"\bar s": (-1.0, 0.5), "sigma_i": (0.5, 2.0), "sigma_q": (0.7, 2.0)},
    definitions=[r"\hat\sigma_q^2 ="],
)
def estimated_prior(p: Point) -> Values:
    lead = p.random(t=posterior(p.s_i - p.drawn[r"\bar s"], p.sigma_q, p.sigma_i))
    return lead | {r"\hat\sigma_q^2": p.sigma_q**2, r"\hat r_i": r"\mathrm{E}(\bar s + t)"}


@steps.section(
    "r^{a-1}", over={"r": (0.1, 0.9), "a": (1, 6), "b": (1, 6), "x_i": (0, 5), "n_i": (5, 20)}
)
def rates(p: Point) -> Values:
    def weight(r: Any) -> Any:
        prior = r ** (p.a - 1) * (1 - r) ** (p.b - 1)
        return prior * math.comb(p.n_i, p.x_i) * r**p.x_i * (1 - r) ** (p.n_i - p.x_i)

    return {r"\hat r_i": integral(lambda r: r * weight(r), 0, 1) / integral(weight, 0, 1)}


steps.section(r"\frac{\hat r}", over=MEASURED)(shrunk)


@steps.section("g(s) =", over={"s": (0.5, 3.0), "sigma": (0.5, 2.0)}, points=2)
def tweedie(p: Point) -> Values:
    def mixture(x: Any, noise: float = p.sigma) -> Any:
        """A prior of two Gaussians, to each of whose variances the noise adds its own."""
        return sum(mp.npdf(x, mean, math.hypot(sd, noise)) for mean, sd in [(0, 1), (2, 0.7)]) / 2

    return {"q": lambda r: mixture(r, 0), "g": mixture, "g'": lambda s: mp.diff(mixture, s)}
