"""The values for the displays of "The variance of τ, and a PAC bound"."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of, variance_of
from ranking_lib.reference import book, zuk
from tools.steps import Chapter, Point, Values, equally_likely, gaussian, indexed
from tools.steps.common import (
    agreement,
    below,
    both_below,
    density,
    gaussian_mean,
    orders,
    positive,
    require,
    root,
)
from tools.steps.probability import OUTCOME

steps = Chapter()
SPREADS = {"sigma_q": (0.5, 2.0), "sigma": (0.3, 2.0)}
BOTH = r"\mathrm{E}(\tau_{12}\tau_{23})"
COVARIANCE = r"\operatorname{Cov}(\tau_{12}, \tau_{23})"
# Four kinds of object, as (r, s). The counting and the conditioning hold for any distribution.
OBJECT = [((0, 0.5), 0.2), ((1, 2.5), 0.3), ((2, 0.1), 0.1), ((3, 1.5), 0.4)]


def in_order(r: Any, s: Any, i: int, j: int) -> int:
    return int((r[i - 1] - r[j - 1]) * (s[i - 1] - s[j - 1]) > 0)


def in_order_with(r: Any, s: Any, sigma_q: float, sigma: float) -> Any:
    """A(r, s): a new object is below in both of its scores, or above in both."""
    sd = math.hypot(sigma_q, sigma)
    return sum(both_below(sign * r / sigma_q, sign * s / sd, sigma_q / sd) for sign in (1, -1))


@cache
def moments(ratio: float) -> tuple[float, float]:
    """The mean of τ and E(τ_12 τ_23) at this σ/σ_q, by conditioning on object 2."""
    u, weight = np.transpose(gaussian(nodes=60))
    A = in_order_with(u[:, None], u[:, None] + ratio * u, 1, ratio)
    return weight @ A @ weight, weight @ A**2 @ weight


def gaussian_moments(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    mean, both = moments(p.sigma / p.sigma_q)
    return {r"\mu_\tau": mean, BOTH: both}


@dataclass
class OverOrders:
    """∭ Pr(…) dq over a region, which sums the probabilities of the `orders` in that region."""

    ratio: float

    def read(self, parser: Any) -> Any:
        region, body = parser.condition(parser.script("_")), parser.product()
        weights = [weight for _, weight in orders(self.ratio)]
        return lambda at: sum(
            weight * body(there)
            for n, weight in enumerate(weights)
            if region(there := {**at, OUTCOME: n})
        )


class Happens:
    """Pr(…) inside `OverOrders`, where the outcome is known."""

    def read(self, parser: Any) -> Any:
        return parser.condition(parser.bracketed())


def redrawn(p: Point, repeats: int, N: int) -> tuple[Any, Any]:
    r = p.rng.normal(0, p.sigma_q, (repeats, N))
    return r, r + p.rng.normal(0, p.sigma, (repeats, N))


def variance_of_tau(p: Point) -> Estimate:
    require(p.N <= 100, "The simulation needs N to be at most 100.")
    return variance_of(agreement(*redrawn(p, min(20_000, 2 * 10**7 // p.N**2), p.N)))


def two_pairs(p: Point) -> Estimate:
    r, s = redrawn(p, 200_000, 3)
    return mean_of(np.all(np.diff(r) * np.diff(s) > 0, axis=1))


def new_objects(p: Point) -> Estimate:
    r, s = redrawn(p, 200_000, 1)
    return mean_of(((r - p.r) * (s - p.s) > 0).ravel())


def fixed_count(p: Point) -> Estimate:
    r = p.rng.normal(size=p.N)
    return variance_of(math.comb(p.N, 2) * agreement(r, p.rng.normal(r, p.sigma, (50_000, p.N))))


def indicators(r: Any, s: Any) -> Values:
    """The indicators τ_ij, and their average t."""
    return {"tau": lambda *ij: in_order(r, s, *ij), "t": agreement(r, s), "r": r, "s": s}


def objects(p: Point, N: int) -> Values:
    """N independent objects of the four kinds."""
    return p.random(
        lambda **each: indicators(*zip(*each.values(), strict=True)),
        **dict.fromkeys("abcd"[:N], OBJECT),
    )


steps.section(r"\frac{9 + 4")


# Other objects would do in place of objects 1, 2 and 3.
@steps.section(r"\Sigma_\tau^2 = \binom N2^{-2}", over={"N": (4, 4)}, inert=[r"(\tau_{12}", "3})"])
def covariances(p: Point) -> Values:
    return {
        **objects(p, p.N),
        **dict.fromkeys("ijkl", range(1, p.N + 1)),
        r"\Sigma_\tau": r"\sqrt{\mathrm{Var}\,t}",
        r"\mu_\tau": r"\mathrm{E}\,t",
    }


@steps.section(
    "eq-tau-variance",
    over={"N": (5, 30), **SPREADS},
    simulations={"eq-tau-variance": variance_of_tau},
)
def variance(p: Point) -> Values:
    require(p.N >= 2, "N must be at least 2.")
    known = gaussian_moments(p)
    mean, both = known.values()
    return known | {
        r"\Sigma_\tau": math.sqrt(zuk.variance_of_agreement(p.N, mean, both)),
        COVARIANCE: both - mean**2,
        r"\operatorname{Var} A": both - mean**2,
    }


LARGE = {"N": (2000, 10_000), **SPREADS}
steps.section(r"\Sigma_\tau^2 \approx", over=LARGE, approximations={r"\Sigma": 0.02})(variance)


@steps.section(
    "eq-tau-triple",
    over=SPREADS,
    simulations={"eq-tau-triple": two_pairs},
    misprinted={
        "eq-tau-triple": r"\mathrm{E}(\tau_{12}\tau_{23}) ="
        r" 2 \iiint_{r_1 < r_2 < r_3} \Pr(s_1 < s_2,\ s_2 < s_3)\,dq"
        r" + 4 \iiint_{r_2 < r_1 < r_3} \Pr(s_2 < s_1,\ s_1 < s_3)\,dq"
    },
)
def triple(p: Point) -> Values:
    known, ratio = gaussian_moments(p), p.sigma / p.sigma_q
    places = p.random(lambda both: dict(zip("rs", both, strict=True)), both=orders(ratio))
    return known | places | {r"\iiint": OverOrders(ratio), r"\Pr": Happens(), "dq": 1}


@steps.section(
    "eq-tau-focus",
    over={"r": (-1.0, 1.0), "s": (-1.5, 1.5), **SPREADS},
    simulations={"eq-tau-focus": new_objects},
)
def one_object_fixed(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    return {
        "A": lambda r, s: in_order_with(r, s, p.sigma_q, p.sigma),
        "q": lambda t: density(t, p.sigma_q),
    }


def share_in_order(r: float, s: float) -> float:
    return sum(weight for (a, b), weight in OBJECT if (a - r) * (b - s) > 0)


@steps.section(r"\mathrm{E}(\tau_{12}\tau_{23} \mid", over={"r_2": (0.1, 2.9), "s_2": (0.6, 2.4)})
def conditioned(p: Point) -> Values:
    return {"A": share_in_order} | p.random(
        lambda a, c: {"tau": indicators(*zip(a, (p.r_2, p.s_2), c, strict=True))["tau"]},
        a=OBJECT,
        c=OBJECT,
    )


# The pair (1, 3) would do in place of the pair (1, 2).
@steps.section(BOTH, inert=[r"(\tau_{12}"])
def averaged(p: Point) -> Values:
    known = objects(p, 3)
    return known | {"A": "B(r_2, s_2)", "B": share_in_order, r"\mu_\tau": r"\mathrm{E}\,t"}


@steps.section(
    "eq-tau-triple-gaussian", over=SPREADS, simulations={"eq-tau-triple-gaussian": two_pairs}
)
def closed_form(p: Point) -> Values:
    return gaussian_moments(p) | {"rho": p.sigma_q / math.hypot(p.sigma_q, p.sigma)}


steps.section(r"\Sigma_\tau \approx", over=LARGE, approximations={r"\Sigma": 0.01})(variance)


def three_errors(p: Point) -> list[tuple[Any, float]]:
    """Three independent errors, each with three values."""
    return equally_likely(product(*p.rng.uniform([-3, -0.5, 1], [-1, 0.5, 3], (3, 3))))


@steps.section(r"\Sigma_\tau^2 = \underbrace")
def total_variance(p: Point) -> Values:
    return {r"\Sigma_\tau": r"\sqrt{\mathrm{Var}\,\tau}"} | p.random(
        lambda r, Z: {"tau": agreement(r, np.add(r, Z))},
        r=equally_likely([(0, 0.1, 0.2), (0, 2, 4)]),
        Z=three_errors(p),
    )


def given_one(s_i: float, r_i: float, r_j: float, sigma: float) -> float:
    """The probability that object j is measured on its own side of s_i."""
    side = 1 if r_j > r_i else -1
    return gaussian_mean(np.ones_like, side * (s_i - r_j) / sigma)


@steps.section(
    "p_{ij}(s_i) =",
    over={"r_i": (-0.1, 0.1), "r_j": (-1.0, 1.0), "s_i": (-1.0, 1.0), "sigma": (0.5, 2.0)},
    points=6,
)
def one_measurement_fixed(p: Point) -> Values:
    return {"p_{ij}": lambda s: given_one(s, p.r_i, p.r_j, p.sigma)}


@steps.section(r"\operatorname{Cov}(\tau_{ij}")
def shared_object(p: Point) -> Values:
    r, errors = np.array([0, 0.3, -0.4]), three_errors(p)
    measured = [r + Z for Z, _ in errors]

    def probability(i: int, j: int, s_i: float | None = None) -> Any:
        return np.mean([in_order(r, s, i, j) for s in measured if s_i in (None, s[i - 1])])

    known = p.random(lambda Z: indicators(r, r + Z), Z=errors)
    return known | {"i": 1, "j": 2, "l": 3, "p": indexed(probability)}


@steps.section(
    "eq-tau-fixed-variance",
    over={"N": (3, 4), "sigma": (0.5, 2.0)},
    reads={r"\sum_{j \ne l}": r"\sum_{j \ne l \ne i \ne j}"},
    simulations={"eq-tau-fixed-variance": fixed_count},
    points=1,
)
def fixed_scores(p: Point) -> Values:
    require(2 <= p.N <= 10, "N must be from 2 to 10, since the sum has about N³ terms.")
    positive(p, "sigma")
    r = p.rng.normal(size=p.N)

    @cache
    def probability(i: int, j: int, s_i: float | None = None) -> Any:
        if s_i is None:
            return zuk.pair_in_order(*sorted(r[[i - 1, j - 1]]), p.sigma)
        return below(np.sign(r[i - 1] - r[j - 1]) * (s_i - r[j - 1]) / p.sigma)

    return {
        **p.random(lambda Z: {"s": r + Z}, Z=gaussian(0, p.sigma, 40)),
        **dict.fromkeys("ijl", range(1, p.N + 1)),
        "p": indexed(probability),
        r"\operatorname{Var}(\tau \mid r)": book.variance_of_fixed_agreement(
            sorted(r, reverse=True), p.sigma
        ),
    }


REQUIREMENT = r"\Pr(1 - \tau \le \epsilon)"
MET = REQUIREMENT + r" \ge 1 - \delta"


@steps.section(
    REQUIREMENT,
    over={
        r"mu_\tau": (0.9, 0.94),
        r"Sigma_\tau": (0.005, 0.02),
        "epsilon": (0.08, 0.12),
        "delta": (0.01, 0.2),
    },
    definitions=[REQUIREMENT, "z ="],
    means={r"\Phi": MET, "eq-tau-pac": MET},
    points=40,
)
def gaussian_tau(p: Point) -> Values:
    mean, sd = p.drawn[r"mu_\tau"], p.drawn[r"Sigma_\tau"]
    require(sd > 0 and 0 < p.delta < 1, "Σ must be positive, and δ must lie between 0 and 1.")
    return {REQUIREMENT: gaussian_mean(np.ones_like, (1 - p.epsilon - mean) / sd)}


@steps.section(r"\Pr(\tau \le", over={"z": (0.5, 3.0), "w": (0.02, 0.6)}, points=40)
def cantelli(p: Point) -> Values:
    # Distributions on two points come closest to the bound.
    moments = {r"\mu_\tau": r"\mathrm{E}\,\tau", r"\Sigma_\tau": r"\sqrt{\mathrm{Var}\,\tau}"}
    return moments | p.random(tau=[(0.6, p.w), (0.9, 1 - p.w)])


@steps.section(r"z = \sqrt", over={"delta": (0.001, 0.5)})
def margin(p: Point) -> Values:
    return {"z": root(lambda z: 1 / (1 + z * z) - p.delta, 0, 1e4)}


@steps.section(r"\Sigma_\tau^2 = \frac{2N", over={"N": (3, 7)})
def pure_noise(p: Point) -> Values:
    require(2 <= p.N <= 8, "N must be from 2 to 8, since every order is listed.")
    return {r"\Sigma_\tau": np.std(agreement(range(p.N), list(permutations(range(p.N)))))}


@steps.section(r"\tau_{12} =", over={"sigma": (0.5, 2.0)}, points=10)
def signs(p: Point) -> Values:
    r, s = np.cumsum(p.rng.normal(0, [[1], [p.sigma]], (2, 2)), axis=0)
    return {r"\tau_{12}": in_order(r, s, 1, 2), "U_1": r[0] - r[1], "V_1": s[0] - s[1]}


def mean_of_signs(rho: float) -> float:
    found = orders(math.sqrt(1 / rho**2 - 1))
    return sum(weight * np.prod(np.sign(np.diff(places))) for places, weight in found)


@steps.section(COVARIANCE, over={"rho": (0.3, 0.9)}, points=2)
def four_signs(p: Point) -> Values:
    require(0 < p.rho < 1, "ρ must lie between 0 and 1.")
    mean, both = moments(math.sqrt(1 / p.rho**2 - 1))
    return {COVARIANCE: both - mean**2, "g": r"G(\rho)", "G": mean_of_signs}
