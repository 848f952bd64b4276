"""The values for the displays of "Correlated noise"."""

import math
from itertools import combinations, product
from typing import Any

import numpy as np

from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values, equally_likely, gaussian, indexed
from tools.steps.common import (
    below,
    both_below,
    density,
    positive,
    ranks,
    require,
    root,
    upper_quantile,
)

steps = Chapter()
SIGMA = {"sigma": (0.5, 1.5)}
SPREADS = {"sigma_q": (0.7, 2.0), **SIGMA}
PAIR = {**SIGMA, "kappa_{ij}": (0.1, 0.8)}
OWN, RMS, BLOCK = r"\sigma_{\text{own}}", r"\kappa_{\text{rms}}", r"N_{\text{block}}"


def errors(p: Point, kappa: Any) -> Values:
    """Gaussian errors Z with this matrix of correlations, and the mean v of their squares."""

    def mixed(**units: float) -> Values:
        Z = p.sigma * np.linalg.cholesky(kappa) @ [*units.values()]
        return {"Z_i": Z[0], "Z_j": Z[1], "all": Z, "v": np.mean(Z**2)}

    return p.random(mixed, **{f"U_{n}": gaussian(nodes=3) for n in range(len(kappa))})


def any_correlations(p: Point) -> Any:
    require(2 <= p.N <= 30, "N must be from 2 to 30.")
    return np.corrcoef(p.rng.normal(size=(p.N, p.N + 5)))


def mean_of_tau(sigma_q: float, sigma: float) -> float:
    return 2 * both_below(0, 0, sigma_q / math.hypot(sigma_q, sigma))


def given(w: float, loading: float, alpha: float, sigma_q: float, sigma: float) -> Values:
    """The overlap under mixed loadings when the factor is w, with N times its variance."""
    own, shifts = sigma * math.sqrt(1 - loading**2), sigma * loading * np.array([w, -w])
    sd, z = math.hypot(sigma_q, own), upper_quantile(alpha)
    x = root(lambda x: below((shifts - x) / sd).mean() - alpha, -40 * sd, 40 * sd)
    cuts, rho = (x - shifts) / sd, sigma_q / sd
    both = both_below(-z, -cuts, rho).mean()
    a = below((sigma_q * z + shifts - x) / own).mean()
    b = np.average(below((rho * cuts - z) * sd / own), weights=density(cuts))
    terms, weights = np.array([1 - a - b, -a, -b]), np.array([both, alpha - both, alpha - both])
    variance = (weights @ terms**2 - (weights @ terms) ** 2) / alpha**2
    return {"x": x, OWN: own, r"r_\alpha": sigma_q * z, "f_0(w)": both / alpha, "spread": variance}


@steps.section(r"\operatorname{Var}(Z_i", over=PAIR)
def two_errors(p: Point) -> Values:
    kappa = p.drawn["kappa_{ij}"]
    return errors(p, [[1, kappa], [kappa, 1]]) | {"V": r"Z_j - \kappa_{ij} Z_i"}


@steps.section("eq-correlated-tau-mean", over={"N": (3, 6), **SPREADS})
def any_pairs(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    kappa, unit = any_correlations(p), np.eye(p.N)
    gaps = [p.sigma * math.sqrt((a - b) @ kappa @ (a - b)) for a, b in combinations(unit, 2)]
    return {
        r"\mathrm{E}\,\tau": np.mean([mean_of_tau(p.sigma_q * 2**0.5, one) for one in gaps]),
        "kappa": indexed(lambda i, j: kappa[i - 1, j - 1]),
        **dict.fromkeys("ij", range(1, p.N + 1)),
    }


@steps.section(r"\operatorname{Var}\Big(", over={"N": (2, 4), "kappa": (0.1, 0.8), **SIGMA})
def average(p: Point) -> Values:
    known = errors(p, np.where(np.eye(p.N), 1, p.kappa))
    del known["Z_i"]
    return known | {"Z": known["all"], "i": range(1, p.N + 1)}


@steps.section("eq-correlated-factor", over={"lambda": (0.2, 0.8), **SIGMA}, definitions=["Z_i ="])
def one_factor(p: Point) -> Values:
    own = {"lambda_i": p.lambda_, OWN: r"\sqrt{\mathrm{Var}(Z_i \mid W)}"}
    return own | p.random(W=gaussian(), U_i=gaussian())


@steps.section(
    "eq-correlated-given",
    over={"w": (0.5, 2.0), "lambda": (0.2, 0.8), "alpha": (0.05, 0.3), **SPREADS},
)
def one_study(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    require(abs(p.lambda_) < 1, "λ must lie between −1 and 1.")
    return given(p.w, p.lambda_, p.alpha, p.sigma_q, p.sigma) | {
        "q": lambda r: density(r, p.sigma_q)
    }


def four_objects(p: Point) -> Values:
    """The top two of four, with a few values for the factor and for each object's own error."""
    require(abs(p.lambda_) < 1, "λ must lie between −1 and 1.")
    r, signs = np.array([0.9, 0.5, 0.2, 0]), np.array([1, -1, 1, -1])
    units = list(product((-1, 1), repeat=4))

    def overlap(W: float, U: Any) -> float:
        Z = p.sigma * (p.lambda_ * signs * W + math.sqrt(1 - p.lambda_**2) * np.array(U))
        return float(zuk.overlap(ranks(r), ranks(r + Z), 2))

    return {
        "f_0": lambda w: np.mean([overlap(w, U) for U in units]),
        r"\Sigma_f^2": lambda w: np.var([overlap(w, U) for U in units]),
        **p.random(lambda W, U: {"f": overlap(W, U)}, W=gaussian(nodes=5), U=equally_likely(units)),
    }


FACTOR = {"lambda": (0.4, 0.8), "sigma": (0.8, 1.5)}
steps.section("f -", over=FACTOR, definitions=["v ="], inert=[r"\text{falls as } 1/N"], points=6)(
    four_objects
)
steps.section(
    r"f_0' \times",
    over={"f_0'": (-1.0, -0.1), "sigma": (0.98, 1.02), "v": (1.05, 1.15)},
    approximations={"f_0'": 0.05},
)
steps.section("Z_j^2", over=PAIR, points=12)(two_errors)


@steps.section(r"\operatorname{Var} v", over={"N": (2, 4), **SIGMA})
def realised_variance(p: Point) -> Values:
    kappa = any_correlations(p)
    return errors(p, kappa) | {RMS: np.mean(kappa[np.triu_indices(p.N, 1)] ** 2) ** 0.5}


@steps.section(
    "eq-correlated-rule",
    over={"lambda": (0.1, 0.3), "N": (5000, 20_000), "alpha": (0.05, 0.2), **SIGMA},
    approximations={r"\mathrm{Var}": 0.5},  # It is 7% at a loading of 0.2, and up to 43% at 0.3.
    points=2,
)
def weak_factor(p: Point) -> Values:
    """The variance by conditioning on the factor, for mixed loadings and σ_q = 1."""
    positive(p, "sigma", "N")
    require(abs(p.lambda_) < 1, "λ must lie between −1 and 1.")
    w, weights = np.transpose(gaussian(nodes=16))
    studies = [given(one, p.lambda_, p.alpha, 1, p.sigma) for one in w]
    f, spread = (np.array([one[key] for one in studies]) for key in ("f_0(w)", "spread"))
    less, same, more = (given(0, 0, p.alpha, 1, p.sigma * by) for by in (0.999, 1, 1.001))
    return {
        r"\operatorname{Var} f": weights @ (spread / p.N + (f - weights @ f) ** 2),
        "Sigma_f": math.sqrt(same["spread"] / p.N),
        "f_0'": (more["f_0(w)"] - less["f_0(w)"]) / (0.002 * p.sigma),
        RMS: p.lambda_**2,
    }


@steps.section(
    RMS,
    over={"lambda": (0.2, 0.8), BLOCK: (2, 6), "blocks": (2, 6), "W": (-2.0, 2.0)}
    | dict.fromkeys(["u", "r_i", r"\text{own error}"], (0.1, 1.0)),
    definitions=["s_i ="],
)
def blocks(p: Point) -> Values:
    loadings = p.lambda_ * np.repeat(np.eye(p.blocks), p.drawn[BLOCK], axis=0)
    kappa = [a @ b for a, b in combinations(loadings, 2)]
    return {"N": len(loadings), RMS: np.mean(np.square(kappa)) ** 0.5}


steps.section(r"\Pr(f", over={**FACTOR, "t": (0.3, 0.9)})(four_objects)


@steps.section(r"\sigma\,\frac", over={**SPREADS, "lambda": (0.2, 0.8), "n_W": (2, 9)})
def slope(p: Point) -> Values:
    return {r"\mu_\tau": r"M(\sigma)", "M": lambda sigma: mean_of_tau(p.sigma_q, sigma)}
