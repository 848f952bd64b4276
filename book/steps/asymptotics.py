"""The values for the displays of "Limits: low noise, high noise, short lists and many objects"."""

import math
from itertools import product
from typing import Any

import numpy as np

from ranking_lib.reference import zuk
from tools.steps import Chapter, Point, Values, equally_likely, indexed
from tools.steps.common import (
    agreement,
    below,
    both_below,
    density,
    gaussian_mean,
    positive,
    require,
    root,
    rule,
    upper_quantile,
)

steps = Chapter()
ALPHA = {"alpha": (0.05, 0.3)}
LOW = {"sigma_q": (1.0, 2.0), "sigma": (0.01, 0.05)}
HIGH = {"t": (0.01, 0.05)}
SHORT = {"rho": (0.3, 0.6)}
SAMPLE = {"N": (20, 40), "K": (4, 8), "sigma": (0.5, 1.5)}


def means(t: float, alpha: float = 0.1) -> Values:
    """The mean pair agreement and overlaps for Gaussian scores with σ_q/σ = t."""
    require(1e-6 < t < 1e6, "The signal-to-noise ratio must lie between 10⁻⁶ and 10⁶.")
    rho, z, wide = t / math.hypot(1, t), upper_quantile(alpha), upper_quantile(alpha / 2)
    tails = both_below(-wide, -wide, rho) + both_below(-wide, -wide, -rho)
    return {
        r"\mu_\tau": 2 * both_below(0, 0, rho),
        "f_0": both_below(-z, -z, rho) / alpha,
        r"f_0^{\text{abs}}": 2 * tails / alpha,
    }


def low_noise(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    alpha = p.drawn.get("alpha", 0.1)
    return means(p.sigma_q / p.sigma, alpha) | {
        "q": lambda r: density(r, p.sigma_q),
        r"r_\alpha": p.sigma_q * upper_quantile(alpha),
        r"\text{objects lost}": r"N \alpha\,(1 - f_0)",
    }


steps.section(
    r"\text{objects lost}",
    over={"N": (1000, 5000), **LOW, **ALPHA},
    approximations={r"\text{objects lost}": 0.005},
)(low_noise)
steps.section("1 - f_0", over=LOW | ALPHA, approximations={"1 - f_0": 0.005})(low_noise)
steps.section(
    r"1 - \mu", over=LOW, approximations={r"1 - \mu": 0.001, "eq-asymptotics-tau-low": 0.001}
)(low_noise)


@steps.section(
    r"\Phi\Big(",
    over={"r": (-1.0, 1.0), "sigma": (10.0, 30.0), "sigma_q": (0.5, 1.0), **ALPHA},
    approximations={r"\Phi": 0.03},
)
def one_tail(p: Point) -> Values:
    return {"z": upper_quantile(p.alpha)}


@steps.section(
    "eq-asymptotics-high", over=HIGH | ALPHA, approximations={r"\mu": 0.001, "f_0 -": 0.08}
)
def high_noise(p: Point) -> Values:
    return means(p.t, p.alpha) | one_tail(p)


@steps.section(
    r"\Phi\Big(",
    over={"r": (1.2, 2.0), "sigma": (15.0, 30.0), "sigma_q": (0.5, 1.0), **ALPHA},
    approximations={r"\Phi": 0.0001, r"\Pr": 0.001},
)
def two_tails(p: Point) -> Values:
    z = upper_quantile(p.alpha / 2)
    x = z * math.hypot(p.sigma, p.sigma_q)
    passes = below((p.r - x) / p.sigma) + below((-p.r - x) / p.sigma)
    return {"z": z, r"\Pr(\text{the object passes})": passes}


@steps.section("eq-asymptotics-f-absolute", over=HIGH | ALPHA, approximations={"f_0": 0.005})
def absolute_overlap(p: Point) -> Values:
    return means(p.t, p.alpha) | {"z": upper_quantile(p.alpha / 2)}


@steps.section("eq-asymptotics-absolute", over={"t": (0.3, 2.0)}, points=2)
def absolute_agreement(p: Point) -> Values:
    """Twice the probability that a new object is nearer to 0 in both of its scores."""
    require(0.001 <= p.t <= 5, "t must be from 0.001 to 5.")
    rho, (u, du) = p.t / math.hypot(1, p.t), rule([0, 1, 2, 3, 5, 8], 16)
    a, b = np.meshgrid(u, u)
    nearer = sum(i * j * both_below(i * a, j * b, rho) for i, j in product((1, -1), repeat=2))
    joint = sum(2 * density(a) * density(b - c * a, math.sqrt(1 - c * c)) for c in (rho, -rho))
    return means(p.t) | {r"\mu_\tau^{\text{abs}}": 2 * du @ (nearer * joint) @ du}


steps.section("eq-asymptotics-mills", over={"z": (0.5, 5.0)})
steps.section(
    r"\Phi(-z - u)", over={"z": (4.0, 6.0), "u": (-0.1, 0.1)}, approximations={r"\Phi": 0.03}
)
steps.section(
    r"\Phi\Big(",
    over={"z": (6.0, 8.0), "u": (0.02, 0.15), **SHORT},
    definitions=["v ="],
    approximations={r"\Phi\Big({-v}": 0.05},
)


def short_list(p: Point) -> Values:
    require(0 < p.rho < 1 and p.alpha < 0.5, "ρ must lie between 0 and 1, and α be below ½.")
    z = upper_quantile(p.alpha)
    both = gaussian_mean(lambda u: below((p.rho * u - z) / math.sqrt(1 - p.rho**2)), z)
    return {"z": z, "f_0": both / p.alpha}


steps.section(
    "eq-asymptotics-alpha", over={"alpha": (1e-10, 1e-8), **SHORT}, approximations={r"\frac": 0.05}
)(short_list)
steps.section(
    "e^{-v^2", over={"alpha": (0.001, 0.01), "rho": (0.7, 0.9)}, approximations={"e^": 0.35}
)(short_list)


def projection(p: Point) -> Values:
    """The remainder is what is left of the table of pairs once its rows and columns are centred."""
    require(2 <= p.N <= 200, "N must be from 2 to 200.")
    r, s = p.rng.normal(size=(2, 20)).cumsum(axis=0)
    table, centre = 1 * ((r[:, None] - r) * (s[:, None] - s) > 0), np.eye(20) - 1 / 20
    rest, drawn = centre @ table @ centre, p.rng.integers(20, size=p.N)
    return {
        "tau": agreement(r[drawn], s[drawn]),
        "tau_{ij}": table[drawn[0], drawn[1]],
        r"\mu_\tau": table.mean(),
        "A": table.mean(axis=1)[drawn],
        r"\text{rem}": indexed(lambda i, j: rest[drawn[i - 1], drawn[j - 1]]),
        **dict.fromkeys("ij", range(1, p.N + 1)),
    }


steps.section(r"\tau_{ij} -", over={"N": (4, 10)})(lambda p: projection(p) | {"i": 1, "j": 2})
steps.section("eq-asymptotics-projection", over={"N": (4, 10)})(projection)


@steps.section(r"\operatorname{Var}\tau", over={"N": (3, 4)}, definitions=["Kf ="])
def variance(p: Point) -> Values:
    kinds = np.array([(0, 1), (1, 3), (2, 0), (3, 2), (4, 4)])

    def measures(objects: Any) -> Values:
        A = np.mean((kinds - objects[0]).prod(axis=1) > 0)
        return {"tau": agreement(*np.transpose(objects)), "A": A}

    objects = equally_likely(product(kinds, repeat=p.N))
    return p.random(measures, objects=objects) | {r"\mu_\tau": r"\mathrm{E}\,\tau"}


def corrections(p: Point, repeats: int) -> Values:
    """The terms of the display that defines the remainder, for standard Gaussian true scores."""
    require(1 <= p.K < p.N <= 5000, "K must be from 1 to N − 1, and N at most 5,000.")
    positive(p, "sigma")
    z, sd = upper_quantile(p.K / p.N), math.hypot(1, p.sigma)
    r = p.rng.normal(size=(repeats, p.N))
    s = p.rng.normal(r, p.sigma)
    a, b = below(z * (1 - sd) / p.sigma), below(z * (1 / sd - 1) / (p.sigma / sd))
    T, h = 1 * (r > z), 1 * (s > z * sd)
    listed = [x >= np.partition(x, -p.K)[:, [-p.K]] for x in (r, s)]
    shared = np.sum(listed[0] & listed[1], axis=1)
    rest = shared - (T * h).sum(axis=1) + b * (h.sum(axis=1) - p.K) + a * (T.sum(axis=1) - p.K)
    return {"a": a, "b": b, "T": T[0], "h": h[0], "f": shared[0] / p.K, r"\text{rem}": rest}


@steps.section("eq-asymptotics-linear", over=SAMPLE)
def linear(p: Point) -> Values:
    found = corrections(p, 1)
    return found | {
        r"\text{rem}": found[r"\text{rem}"][0],
        "psi_i": r"T_i h_i - a\,T_i - b\,h_i",
        "i": range(1, p.N + 1),
    }


@steps.section(
    "eq-asymptotics-rest",
    over={"N": (800, 1000), "K": (150, 250), "sigma": (0.5, 1.5)},
    approximations={r"\mathrm{Var}": 0.2},
    points=1,
)
def remainder(p: Point) -> Values:
    found = corrections(p, 3000)
    return found | {
        "alpha": p.K / p.N,
        r"\operatorname{Var}(\text{rem})": found[r"\text{rem}"].var(),
    }


@steps.section("n =", over={"eta": (10.0, 40.0), "f": (0.5, 0.95)})
def samples(p: Point) -> Values:
    def lost(n: float) -> float:
        return p.eta * gaussian_mean(lambda u: u, 0) / math.sqrt(n - 3)

    return {"n": root(lambda n: lost(n) - (1 - p.f), 3.001, 1e6)}


@steps.section(r"\mu_\tau =", over={"sigma": (10.0, 30.0)}, approximations={r"\mu": 0.00003})
def any_scores(p: Point) -> Values:
    r = p.rng.random(4)
    mean = sum(zuk.pair_in_order(*sorted(two), p.sigma) for two in product(r, r)) / 16
    return {r"\mu_\tau": mean} | p.random(r_1=equally_likely(r), r_2=equally_likely(r))
