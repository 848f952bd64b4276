"""The values against which the displays of "The mean of the pair agreement τ" are evaluated."""

import math
from functools import cache

import mpmath as mp
import numpy as np

from ranking_lib.checks import Estimate, mean_of
from ranking_lib.reference import zuk
from tools.steps import ROUNDED, Chapter, Point, Values, gaussian
from tools.steps.common import below, density, gaussian_mean, positive, require

steps = Chapter()
PAIRS = 100_000
SPREADS = {"sigma_q": (0.5, 2.0), "sigma": (0.3, 2.0)}


def in_order(gap: float, sigma: float) -> float:
    """The probability that one error exceeds another by less than the gap, by integration."""
    return mp.fp.quad(
        lambda z: density(z) * mp.fp.ncdf(z + gap / sigma), np.linspace(-10, 10, 5).tolist()
    )


def one_pair(p: Point) -> Estimate:
    Z_i, Z_j = p.rng.normal(0, p.sigma, (2, PAIRS))
    return mean_of(p.r_i + Z_i < p.r_j + Z_j)


def redrawn_pairs(p: Point) -> Estimate:
    gap, noise = (np.diff(p.rng.normal(0, sd, (PAIRS, 2))).ravel() for sd in (p.sigma_q, p.sigma))
    return mean_of(gap * (gap + noise) > 0)


@cache
def mean_of_tau(sigma_q: float, sigma: float) -> float:
    require(sigma_q > 0 and sigma > 0, "The standard deviations must be positive.")
    return zuk.mean_agreement(zuk.gaussian(sigma_q), sigma)


@steps.section(
    "r_i + Z_i <",
    over={"r_i": (-1.0, 0.0), "r_j": (0.1, 1.0), "sigma": (0.5, 2.0)},
    means=dict.fromkeys(["r_i + Z_i <", "Z_i - Z_j <", r"\frac{Z_i - Z_j}"], "s_i < s_j"),
    points=40,
)
def two_errors(p: Point) -> Values:
    return p.random(
        lambda Z_i, Z_j: {"s_i": p.r_i + Z_i, "s_j": p.r_j + Z_j},
        Z_i=gaussian(0, p.sigma),
        Z_j=gaussian(0, p.sigma),
    )


@steps.section(
    "eq-tau-pair",
    over={"r_i": (-1.0, 0.0), "r_j": (0.1, 1.0), "sigma": (0.5, 2.0)},
    simulations={"eq-tau-pair": one_pair},
)
def pair(p: Point) -> Values:
    positive(p, "sigma")
    return {
        r"\Pr(\tau_{ij} = 1)": in_order(p.r_j - p.r_i, p.sigma),
        ROUNDED: [in_order(gap, 0.5**0.5) for gap in (1, 2, 3)],
    }


@steps.section(
    r"\mathrm{E}(\tau \mid r) =",
    over={"N": (3, 6), "sigma": (0.3, 2.0)},
)
def fixed_scores(p: Point) -> Values:
    require(p.sigma > 0 and 2 <= p.N <= 40, "This needs a positive sigma, and N from 2 to 40.")
    r = p.rng.normal(size=p.N)

    def agrees(i: int, j: int) -> float:
        return in_order(abs(r[j - 1] - r[i - 1]), p.sigma)

    return {
        "r": r,
        **dict.fromkeys("ij", range(1, p.N + 1)),
        r"\Pr(\tau_{ij} = 1)": agrees,
        r"\mathrm{E}(\tau_{ij} \mid r)": lambda i, j: 1 * agrees(i, j) + 0 * (1 - agrees(i, j)),
        r"\mathrm{E}(\tau \mid r)": zuk.mean_agreement_of(r.tolist(), p.sigma),
    }


@steps.section(
    r"\mu_\tau = \binom",
    over={**SPREADS, "N": (3, 6)},
    points=1,
)
def any_pair(p: Point) -> Values:
    mean = mean_of_tau(p.sigma_q, p.sigma)
    # One pair's gap is √2 σ_q |U|, for a standard Gaussian U.
    one = 2 * gaussian_mean(lambda u: below(u * p.sigma_q / p.sigma), above=0)
    return {
        r"\mu_\tau": mean,
        **dict.fromkeys("ij", range(1, p.N + 1)),
        **dict.fromkeys([r"\mathrm{E}\,\tau_{ij}", r"\mathrm{E}\,\tau_{12}"], one),
    }


@steps.section("eq-tau-mean", over=SPREADS, simulations={"eq-tau-mean": redrawn_pairs}, points=1)
def redrawn_scores(p: Point) -> Values:
    return {
        r"\mu_\tau": mean_of_tau(p.sigma_q, p.sigma),
        "q": lambda r: density(r, p.sigma_q),
        **dict.fromkeys(["r_1", "r_2"], (-8 * p.sigma_q, 8 * p.sigma_q)),
    }


@steps.section(
    "r_2 - r_1",
    over={**SPREADS, "U": (0.1, 2.0), "V": (-3.0, 1.0), "u": (-2.0, 2.0), "v": (-2.0, 2.0)},
    definitions=["r_2 - r_1", "Z_2 - Z_1"],
    means={
        r"\sigma_q U +": "s_2 > s_1",
        r"\tan\theta": "s_2 > s_1",
        r"\frac\pi2 +": r"\text{the wedge}",
    },
    points=20,
)
def wedge(p: Point) -> Values:
    r_1, Z_1 = p.rng.normal(size=2)
    r_2, Z_2 = r_1 + 2**0.5 * p.sigma_q * p.U, Z_1 + 2**0.5 * p.sigma * p.V
    edge = mp.fp.findroot(
        lambda t: p.sigma_q * math.cos(t) + p.sigma * math.sin(t), (-1.57, 0), solver="illinois"
    )
    return {
        "s_1": r_1 + Z_1,
        "s_2": r_2 + Z_2,
        "theta": math.atan2(p.V, p.U),
        r"\text{the wedge}": math.pi / 2 - edge,
    }


@steps.section(
    "eq-tau-arctan",
    over=SPREADS,
    simulations={"eq-tau-arctan": redrawn_pairs},
    definitions=["p ="],
    reads={r"\qquad i = 1, \dots, N": ""},
    inert=[r"\pi\,(1"],  # The tangent has period π.
    points=1,
)
def closed_form(p: Point) -> Values:
    moments = p.random(r=gaussian(0, p.sigma_q), Z=gaussian(0, p.sigma))
    return {
        r"\mu_\tau": mean_of_tau(p.sigma_q, p.sigma),
        "rho": r"\frac{\mathrm{Cov}(r, r + Z)}{\sqrt{\mathrm{Var}\,r\,\mathrm{Var}(r + Z)}}",
        **moments,
    }


@steps.section(r"\rho^2 =", over=SPREADS, points=1)
def two_judges(p: Point) -> Values:
    # One judge's score is the other's, shrunk, plus independent noise.
    shrink = p.sigma_q**2 / (p.sigma_q**2 + p.sigma**2)
    between = mean_of_tau(shrink, math.sqrt(1 - shrink**2))
    return {"rho": p.sigma_q / math.hypot(p.sigma_q, p.sigma), r"\tau_{\text{judges}}": between}


@steps.section(r"\mu_\tau = 2\int", over={"t": (0.3, 3.0)}, points=1)
def by_calculus(p: Point) -> Values:
    mean = mean_of_tau(p.t, 1)
    # The derivative is that of the display before it, whose value is checked.
    slope = r"\frac{d}{dt}\Big[2\int_0^\infty \varphi(u)\,\Phi(tu)\,du\Big]"
    return {r"\mu_\tau": mean, r"\frac{d\mu_\tau}{dt}": slope}
