"""The values for the displays of "Case study: shrinkage and overlap in baseball"."""

import math
from itertools import product

import numpy as np

from ranking_lib.reference import gaudel
from tools.steps import Chapter, Point, Values, equally_likely, gaussian
from tools.steps.common import (
    both_below,
    correlation,
    density,
    integral,
    positive,
    posterior,
    require,
    root,
    upper_quantile,
)

steps = Chapter()
SEASONS, TALENT = r"rho_{\text{seasons}}", r"rho_{\text{talent}}"
SPREADS = {"sigma_q": (0.015, 0.03), "sigma": (0.015, 0.03)}


@steps.section(r"\sigma_i^2 =", over={"r_i": (0.2, 0.35), "n_i": (5, 40)})
def at_bats(p: Point) -> Values:
    hits = np.polynomial.polynomial.polypow([1 - p.r_i, p.r_i], p.n_i)
    averages = [(count / p.n_i, weight) for count, weight in enumerate(hits)]
    return p.random(s_i=averages) | {"sigma_i": r"\sqrt{\mathrm{Var}\,s_i}"}


@steps.section("eq-batting-signal", over=SPREADS)
def constant_talent(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    noise = gaussian(0, p.sigma, 2)
    return p.random(r=gaussian(0.27, p.sigma_q, 2), Z=noise, W=noise) | {
        "V_o": r"\mathrm{Var}(r + Z)",
        "rho": correlation("r", "r + Z"),
        SEASONS: correlation("r + Z", "r + W"),
    }


@steps.section(
    r"\hat r_i",
    over={"s_i": (0.28, 0.35), r"\bar s": (0.25, 0.27), "sigma_q": (0.015, 0.03)}
    | {"sigma_i": (0.015, 0.03)},
)
def shrunk(p: Point) -> Values:
    lead = p.random(t=posterior(p.s_i - p.drawn[r"\bar s"], p.sigma_q, p.sigma_i))
    return lead | {r"\hat r_i": r"\mathrm{E}(\bar s + t)"}


steps.section(r"\rho_{\text{seasons}} =", over=SPREADS)(constant_talent)


@steps.section(r"\Pr(v", over={"u": (0.0, 2.0), "z": (0.5, 1.5), SEASONS: (0.2, 0.8)}, points=1)
def next_season(p: Point) -> Values:
    joint = np.vectorize(lambda v: float(gaudel.pair_density(p.u, v, p.drawn[SEASONS])))
    return {r"\Pr(v > z \mid u)": integral(joint, p.z, 10, 4) / density(p.u)}


@steps.section("eq-batting-overlap", over={"alpha": (0.05, 0.3), SEASONS: (0.2, 0.8)})
def overlap(p: Point) -> Values:
    require(abs(p.drawn[SEASONS]) < 1, "The correlation must lie between −1 and 1.")
    z = upper_quantile(p.alpha)
    return {"z": z, "f_0": both_below(-z, -z, p.drawn[SEASONS]) / p.alpha}


@steps.section(
    r"\operatorname{Cov}(s",
    over={TALENT: (0.5, 0.95), **SPREADS, "sigma_q'": (0.015, 0.03), "sigma'": (0.015, 0.03)},
    definitions=["u =", "v ="],
)
def drift(p: Point) -> Values:
    kept, spread, noise = (p.drawn[name] for name in (TALENT, "sigma_q'", "sigma'"))
    require(abs(kept) <= 1, "The correlation must be from −1 to 1.")
    positive(p, "sigma_q", "sigma_q'")

    def seasons(U: float, V: float, Z: float, W: float) -> Values:
        r, later = p.sigma_q * U, spread * (kept * U + math.sqrt(1 - kept**2) * V)
        return {"r": r, "r'": later, "s": r + p.sigma * Z, "s'": later + noise * W}

    return p.random(seasons, **dict.fromkeys("UVZW", gaussian(nodes=2))) | {
        "rho": correlation("r", "s"),
        "rho'": correlation("r'", "s'"),
        SEASONS: correlation("s", "s'"),
    }


@steps.section(
    r"\mathrm{E}(u^2 v)",
    over={SEASONS: (0.2, 0.8)},
    inert=[r"2\sqrt{\rho_{\text{seasons}}}\;t^2 e + t\,e^2"],  # These terms have mean zero.
)
def skewed(p: Point) -> Values:
    require(0 < p.drawn[SEASONS] < 1, "The correlation must lie between 0 and 1.")
    t = [(-0.5, 0.8), (2, 0.2)]
    e = [(math.sqrt(1 - p.drawn[SEASONS]) * value, weight) for value, weight in t]
    return p.random(**{"t": t, "e": e, "e'": e})


@steps.section("n =", over={"rho": (0.5, 0.95)})
def season_length(p: Point) -> Values:
    noise = np.std(np.arange(100) < 27)  # of one at-bat
    return {"n": root(lambda n: 0.02 / math.hypot(0.02, noise / n**0.5) - p.rho, 1, 1e7)}


@steps.section(r"\ln(", over={TALENT: (0.5, 0.95), "sigma_q": (0.015, 0.03), "l": (1, 4)})
def lag(p: Point) -> Values:
    def later(r: float, changes: list[float]) -> Values:
        for e in changes:
            r = p.drawn[TALENT] * r + e
        return {"r'": r}

    changes = equally_likely(product((-0.01, 0.01), repeat=p.l))
    talents = p.random(later, r=gaussian(0, p.sigma_q, 2), changes=changes)
    return talents | {r"\text{covariance}": r"\mathrm{Cov}(r, r')"}
