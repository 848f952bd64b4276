"""The values for the displays of "Agreement between two independent studies"."""

import math

import numpy as np

from ranking_lib.reference import book, zuk
from tools.steps import Chapter, Point, Values, bernoulli, equally_likely, gaussian
from tools.steps.common import (
    below,
    both_below,
    correlation,
    density,
    positive,
    posterior,
    ranks,
    require,
    root,
    rule,
    upper_quantile,
)

steps = Chapter()
SPREADS = {"sigma_q": (0.7, 2.0), "sigma": (0.5, 1.5)}
LISTS = {**SPREADS, "alpha": (0.05, 0.3)}


def model(p: Point) -> Values:
    """Gaussian true scores, for which both overlaps are bivariate Gaussian probabilities."""
    positive(p, "sigma_q")
    require(p.sigma >= p.sigma_q / 5, "σ must be at least a fifth of σ_q.")
    z, sd = upper_quantile(p.alpha), math.hypot(p.sigma_q, p.sigma)
    true, repeated = (both_below(-z, -z, (p.sigma_q / sd) ** n) / p.alpha for n in (1, 2))
    return {
        "x_0": z * sd,
        "q": lambda r: density(r, p.sigma_q),
        "P": lambda x, r, sigma: below((x - r) / sigma),
        "a": below(z * (p.sigma_q - sd) / p.sigma),
        "b": sum(
            w * below((r - z * sd) / p.sigma) for r, w in posterior(z * sd, p.sigma_q, p.sigma)
        ),
        r"f_{\text{true}}": true,
        **dict.fromkeys(["f_0", r"f_{\text{rep}}"], repeated),
    }


@steps.section(
    "s_i =",
    over={"x_0": (0.0, 1.0), "r": (0.0, 1.0), "sigma": (1.0, 2.0)},
    definitions=["s_i =", "s_i' ="],
    reads={r"\text{ and }": ","},
)
def one_object(p: Point) -> Values:
    noise = np.linspace(-2, 2, 7)
    measured = equally_likely(p.r + p.sigma * noise)
    lower = {"P": lambda x, r, sigma: np.mean(r + sigma * noise < x)}
    return lower | p.random(**dict.fromkeys(["s", "s'"], measured))


steps.section("eq-replicate-overlap", over=LISTS)(model)


@steps.section("Kf", over={**SPREADS, "alpha": (0.2, 0.3)}, approximations={"Kf": 0.05})
def two_studies(p: Point) -> Values:
    known, N = model(p), 5000
    s, K = p.rng.normal(p.rng.normal(0, p.sigma_q, N), p.sigma, (2, N)), round(p.alpha * N)
    h = 1 * (s > known["x_0"])
    return known | {
        "K": K,
        "f": np.sum(ranks(s).max(axis=0) <= K) / K,
        "i": range(1, N + 1),
        "h": h[0],
        "h_i'": lambda i: h[1, i - 1],
    }


@steps.section(
    "eq-replicate-spread", over={**SPREADS, "N": (1000, 5000), "K": (100, 300)}, points=1
)
def spread(p: Point) -> Values:
    require(0 < p.K < p.N, "K must be from 1 to N − 1.")
    alpha = p.K / p.N
    known = model(Point({**p.drawn, "alpha": alpha}, 0))
    both = alpha * known["f_0"]
    passes = [((1, 1), both), ((1, 0), alpha - both), ((0, 1), alpha - both)]
    q, noise = zuk.gaussian(p.sigma_q), book.gaussian_noise(p.sigma)
    return {
        "b": known["b"],
        "alpha": alpha,
        "Sigma_f": book.overlap_moments(q, noise, p.N, p.K, redraw=True, replicate=True)[1],
        **p.random(
            lambda two: {"h": two[0], "h'": two[1]}, two=[*passes, ((0, 0), 1 - 2 * alpha + both)]
        ),
    }


@steps.section("eq-replicate-pair", over={"p_{ij}": (0.55, 0.95)})
def one_pair(p: Point) -> Values:
    require(0 <= p.drawn["p_{ij}"] <= 1, "A probability must be from 0 to 1.")
    right = bernoulli(p.drawn["p_{ij}"])
    return p.random(lambda A, B: {"tau_{ij}": int(A == B)}, A=right, B=right)


@steps.section(r"\rho =", over=SPREADS)
def effective_noise(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    loadings = [[p.sigma_q, p.sigma, 0], [p.sigma_q, 0, p.sigma]]
    between = np.dot(loadings[0], loadings[1]) / np.sum(np.square(loadings[0]))
    noise = gaussian(0, p.sigma)
    angle = root(lambda t: math.cos(t) - between, 0, math.pi / 2)
    return p.random(r=gaussian(0, p.sigma_q), Z=noise) | {
        "rho": correlation("r", "r + Z"),
        r"\sigma_{\text{eff}}": p.sigma_q * math.tan(angle),
    }


# T is 0 or 1, and a constant changes no variance.
@steps.section(r"f_{\text{rep}} \le", over=LISTS, inert=["T^2", r"\mathrm{Var}(1"])
def random_object(p: Point) -> Values:
    known, cut = model(p), upper_quantile(p.alpha)
    u, du = rule([*range(-9, 10, 2), cut])

    def listed(u: float) -> Values:
        g = below((p.sigma_q * u - known["x_0"]) / p.sigma)
        return {"g": g, "P": 1 - g, "T": int(u > cut)}

    return known | p.random(listed, u=list(zip(u, density(u) * du, strict=True)))
