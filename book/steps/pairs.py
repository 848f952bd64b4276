"""The values for the displays of "Ranking pairs of genes"."""

import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, equally_likely, gaussian
from tools.steps.common import (
    OneGaussian,
    below,
    both_below,
    density,
    gaussian_mean,
    integral,
    require,
    upper_quantile,
)

steps = Chapter()
RHO = {"rho": (0.5, 0.85)}
GENE = {"u": (-1.0, 2.0), "v": (-1.0, 2.0), **RHO}
ROOT = math.sqrt(2)


def rest(p: Point) -> float:
    """The standard deviation of one standardised score, given the other."""
    require(0 < p.rho <= 0.99, "ρ must be above 0 and at most 0.99.")
    return math.sqrt(1 - p.rho**2)


def both_above(p: Point, a: float, b: float) -> float:
    return gaussian_mean(lambda U: below((p.rho * U - b) / rest(p)), a)


def on_the_cut(p: Point, z: float) -> float:
    """The probability that one score is above z, when the other equals z."""
    return integral(lambda v: density(v - p.rho * z, rest(p)), z, abs(z) + 10)


def over_one_gene(p: Point, g: Any) -> float:
    """The variance of g(u, v)."""
    t, weights = np.transpose(gaussian(nodes=24))
    values = g(t[:, None], p.rho * t[:, None] + rest(p) * t)
    return weights @ values**2 @ weights - (weights @ values @ weights) ** 2


def genes(p: Point, studies: int) -> Any:
    """The standardised true and measured scores of d genes, in each study."""
    require(5 <= p.d <= 300, "d must be from 5 to 300, since the studies are simulated.")
    u, w = p.rng.standard_normal((2, studies, p.d), np.float32)
    return u, p.rho * u + rest(p) * w


@steps.section(
    r"\frac{\operatorname{Cov}",
    over={"c_i": (0.1, 0.6), "c_j": (0.1, 0.6)},
    definitions=["r_{ij} =", "s_{ij} ="],
)
def sum_of_two(p: Point) -> Values:
    own = gaussian(0, math.sqrt(1 - p.c_i**2 - p.c_j**2))
    return p.random(x_i=gaussian(), x_j=gaussian(), w=own) | {"y": "c_i x_i + c_j x_j + w"}


# The two pairs may share gene 2 in place of gene 1.
@steps.section(r"\operatorname{Cov}(Z", over={"sigma": (0.5, 2.0)}, inert=["Z_1 + Z_3"])
def shared_gene(p: Point) -> Values:
    r, s = p.rng.normal(size=(2, 3))
    return {
        **{
            f"{name}_{{1{j}}}": (x[0] + x[j - 1]) / ROOT
            for name, x in zip("rs", (r, s), strict=True)
            for j in (2, 3)
        },
        "r": r,
        "s": s,
        **p.random(
            lambda Z_1, Z_2, Z_3: {"Z_{12}": (Z_1 + Z_2) / ROOT, "Z_{13}": (Z_1 + Z_3) / ROOT},
            **dict.fromkeys(["Z_1", "Z_2", "Z_3"], gaussian(0, p.sigma, 2)),
        ),
    }


@steps.section(
    r"\frac{2\,(d",
    over={"d": (5, 50)},
    approximations={"Kf": "eq-pairs-overlap"},
    definitions=[r"\psi_{ij} ="],
)
def count(p: Point) -> Values:
    return {"N": len(np.triu_indices(p.d, 1)[0])}


@steps.section(
    r"\operatorname{Var}(Kf)",
    over={"d": (120, 150), "alpha": (0.1, 0.3), **RHO},
    approximations={r"\mathrm{Var}(Kf)": 0.25, "eq-pairs-overlap": 0.25},
    definitions=["u =", "v ="],
    points=1,
)
def simulated_overlap(p: Point) -> Values:
    z, (i, j) = upper_quantile(p.alpha), np.triu_indices(p.d, 1)
    scores = [x[:, i] + x[:, j] for x in genes(p, min(5000, 10**7 // max(len(i), 1)))]
    N, K, a = len(i), math.ceil(p.alpha * len(i)), on_the_cut(p, z)
    true, measured = (x >= np.partition(x, -K)[:, [-K]] for x in scores)
    shared, both = np.sum(true & measured, axis=1), both_below(-z, -z, p.rho)
    one = both * (1 - 2 * a) ** 2 + 2 * (p.alpha - both) * a**2 - (both - 2 * a * p.alpha) ** 2

    def g(u: Any, v: Any) -> Any:
        u, v = u - ROOT * z, v - ROOT * z
        return both_below(u, v, p.rho) - a * below(u) - a * below(v)

    return {
        "N": N,
        r"\operatorname{Var}(Kf)": shared.var(),
        r"\operatorname{Var} f": shared.var() / K**2,
        r"\operatorname{Var}\psi_{12}": one,
        "Sigma_f": math.sqrt(one / N) / p.alpha,
        "zeta_f": over_one_gene(p, g),
    }


@steps.section(r"\zeta_f", inert=[r"\,\psi_{12}"], points=2)  # The pairs are alike.
def conditioned(p: Point) -> Values:
    """Four kinds of gene, and any symmetric table of ψ."""
    half = p.rng.normal(size=(4, 4))
    psi = half + half.T
    return {"zeta_f": r"\mathrm{Cov}(\psi_{12}, \psi_{13})"} | p.random(
        lambda A, B, C: {"psi_{12}": psi[A, B], "psi_{13}": psi[A, C], "g": psi[A].mean()},
        **dict.fromkeys("ABC", equally_likely(range(4))),
    )


@steps.section(r"\mathrm{E}\,T", over={**GENE, "z": (0.5, 1.5)})
def given_one_gene(p: Point) -> Values:
    T, h = r"\Pr((u + U)/\sqrt2 > z)", r"\Pr((v + V)/\sqrt2 > z)"
    both = both_above(p, ROOT * p.z - p.u, ROOT * p.z - p.v)
    return {
        **dict.fromkeys("UV", r"\xi"),  # Each is a standard Gaussian, and no event has both.
        **dict.fromkeys("ab", on_the_cut(p, p.z)),
        r"\Pr": OneGaussian(),
        r"\mathrm{E}\,T_{12}": T,
        r"\mathrm{E}\,h_{12}": h,
        r"\mathrm{E}\,T_{12} h_{12}": both,
        "L": lambda u, v: both_below(-u, -v, p.rho),
        "g(u, v)": rf"\mathrm{{E}}\,T_{{12}} h_{{12}} - a {T} - b {h}",
    }


@steps.section(
    "u + (U_2",
    over=dict.fromkeys("uv", (-2.0, 2.0)),
    means={
        "u +": r"\sqrt2\,(\frac{u + U_2}{\sqrt2} - \frac{U_3 + U_4}{\sqrt2})",
        "v +": r"\sqrt2\,(\frac{v + V_2}{\sqrt2} - \frac{V_3 + V_4}{\sqrt2})",
    },
)
def four_genes(p: Point) -> Values:
    return {"U": p.rng.normal(size=4), "V": p.rng.normal(size=4)}


@steps.section(r"g_\tau", over=GENE, approximations={r"\tau -": "eq-pairs-tau"})
def in_order(p: Point) -> Values:
    sd = math.hypot(1, 1, 1)
    return {
        r"g_\tau": lambda u, v: both_above(p, -u / sd, -v / sd) + both_above(p, u / sd, v / sd),
        "L": lambda u, v: both_below(-u, -v, p.rho),
    }


@steps.section(
    "eq-pairs-tau", over={"d": (80, 120), **RHO}, approximations={r"\mathrm{Var}": 0.25}, points=1
)
def simulated_agreement(p: Point) -> Values:
    """Each study's τ comes from two samples of comparisons, whose covariance is its variance."""
    u, v = genes(p, 1500)
    taus = []
    for _ in range(2):
        chosen = p.rng.random((4000, p.d)).argsort()
        other = p.rng.random((4000, p.d)).argsort()
        signs = (1 * (chosen < 2) - (other < 2)).astype(np.float32).T
        taus.append(np.mean((u @ signs) * (v @ signs) >= 0, axis=1))

    def g(u: Any, v: Any) -> Any:
        return sum(both_below(sign * u / 3**0.5, sign * v / 3**0.5, p.rho) for sign in (1, -1))

    return {r"\operatorname{Var}\tau": np.cov(taus)[0, 1], r"\zeta_\tau": over_one_gene(p, g)}


@steps.section(
    r"\tfrac12",
    # The genes are alike, and a product with a factor of mean zero has mean zero.
    inert=["(x_1 + x_3)", "(x_1^2)", r"y^2 x_1^2\,x_2 x_3"],
)
def one_patient(p: Point) -> Values:
    return p.random(**dict.fromkeys(["y", "x_1", "x_2", "x_3"], gaussian(nodes=2)))
