"""The values for the displays of "Paired comparisons, and the data needed to find the best"."""

import math
from itertools import product

import numpy as np

from ranking_lib.reference import ranks as reference
from tools.steps import Chapter, Point, Values, equally_likely, gaussian
from tools.steps.common import OneGaussian, below, gaussian_mean, positive, require, root, tail

steps = Chapter()
PAIR, ITEM = r"sigma_{\text{pair}}", r"sigma_{\text{item}}"
GAP = {"Delta": (0.02, 0.05), PAIR: (0.2, 0.5)}
ZONE = {"n": (200, 1000), "Delta^*": (0.01, 0.03), ITEM: (0.2, 0.5)}
GENES = {"x": (0.1, 0.3), "pi_0": (0.5, 0.95), "sigma_q": (0.1, 0.3), "sigma": (0.07, 0.15)}


def power(p: Point, n: float) -> float:
    """The probability that the mean difference passes the critical value."""
    require(0 < p.delta < 1, "δ must lie between 0 and 1.")
    error, critical = p.drawn[PAIR] / math.sqrt(n), root(lambda z: 2 * below(-z) - p.delta, 0, 12)
    return tail((critical * error - p.Delta) / error)


# Each formula is given a name, whose value comes from the answers themselves.
@steps.section(
    r"A = \sqrt",
    reads={
        r"\sqrt{\frac{0.88": r"A = \sqrt{\frac{0.88",
        r"\sqrt{\frac{0.8 ": r"B = \sqrt{\frac{0.8 ",
        r"2 \times \frac": r"p = 2 \times \frac",
    },
    inert=[r"\binom{10}0"],  # There is one way to choose none of any number.
)
def two_models(_: Point) -> Values:
    A, B = (np.std(np.arange(100) < right) / 10 for right in (88, 80))
    uneven = [abs(sum(tosses)) >= 9 - 1 for tosses in product((1, -1), repeat=10)]
    return {"A": A, "B": B, "p": np.mean(uneven)}


@steps.section(
    "eq-one-paired", over={"sigma_i": (0.5, 2.0), "sigma_j": (0.5, 2.0), "kappa_{ij}": (0.1, 0.9)}
)
def paired(p: Point) -> Values:
    kappa = p.drawn["kappa_{ij}"]
    require(abs(kappa) <= 1, "κ must be from −1 to 1.")
    return p.random(
        lambda U, W: {"s_i": p.sigma_i * U, "s_j": p.sigma_j * (kappa * U + W)},
        U=gaussian(),
        W=gaussian(0, math.sqrt(1 - kappa**2)),
    )


@steps.section(r"\frac{\sqrt n", over={**GAP, "n": (2, 6)}, means={r"\frac": r"\mathrm{E}\,z"})
def z_score(p: Point) -> Values:
    items = product([p.Delta - p.drawn[PAIR], p.Delta + p.drawn[PAIR]], repeat=p.n)
    means = equally_likely(map(np.mean, items))
    return p.random(D=means) | {"z": r"D/\sqrt{\mathrm{Var}\,D}"}


@steps.section(r"\text{power}", over={**GAP, "n": (100, 500), "delta": (0.01, 0.1)})
def given_items(p: Point) -> Values:
    return {r"\text{power}": power(p, p.n)}


@steps.section("eq-one-items", over={**GAP, "delta": (0.01, 0.1), "power": (0.6, 0.95)}, points=2)
def items_needed(p: Point) -> Values:
    positive(p, "Delta", PAIR)
    require(p.delta / 2 < p.power < 1, "The power must lie between δ/2 and 1.")
    n = math.exp(root(lambda log: power(p, math.exp(log)) - p.power, -20, 40))
    return {r"\text{power}": p.power, "n": n}


@steps.section(r"\sigma_{\text{pair}}^2", over={ITEM: (0.2, 0.5)})
def shared_noise(p: Point) -> Values:
    own = gaussian(0, p.drawn[ITEM])
    difference = {PAIR: r"\sqrt{\mathrm{Var}((c + a) - (c + b))}"}
    return difference | p.random(a=own, b=own, c=gaussian())


@steps.section(
    r"\Phi\Big(u",
    over={**ZONE, "u": (-2.0, 1.0)},
    means={r"\Phi": r"\Pr(\xi\,E - \Delta^* < u\,E)"},
)
def one_rival(p: Point) -> Values:
    return {r"\Pr": OneGaussian(), "E": p.drawn[ITEM] / math.sqrt(p.n)}


@steps.section("eq-one-zone", over={**ZONE, "N": (3, 10)}, points=2)
def worst_case(p: Point) -> Values:
    """Every rival is exactly Δ* behind, so the bound is reached."""
    positive(p, "n", ITEM)
    require(p.N >= 2, "N must be at least 2.")
    lead = p.drawn["Delta^*"] / (p.drawn[ITEM] / math.sqrt(p.n))
    return {r"\Pr(\text{a good winner})": reference.leader_wins(p.N, lead)}


@steps.section(
    r"2\,\pi_0",
    over=GENES,
    means={r"2\,\pi_0": r"\pi_0 \Pr(|\sigma\xi| > x)", r"2\,(1": r"(1 - \pi_0)\,L"},
    definitions=[r"\Pr(Z < z)"],
)
def listed_genes(p: Point) -> Values:
    positive(p, "x", "sigma_q", "sigma")
    require(0 < p.pi_0 < 1, "π₀ must lie between 0 and 1.")
    require(p.x <= 5 * math.hypot(p.sigma_q, p.sigma), "x is so large that no gene is listed.")
    missed = gaussian_mean(
        lambda u: below((p.x - p.sigma_q * u) / p.sigma) - below((-p.x - p.sigma_q * u) / p.sigma)
    )
    rate = reference.false_discovery_rate(p.x, p.pi_0, p.sigma_q, p.sigma)
    return {r"\Pr": OneGaussian(), "L": 1 - missed, r"\mathrm{FDR}": rate}


DUEL = {"Delta": (0.2, 2.0), "omega": (0.5, 2.0)}
T = {"t": r"e^{-Z/\omega}"}


@steps.section(r"\Pr(t > x)", over={"x": (0.2, 3.0), "omega": (0.5, 2.0)})
def gumbel_noise(_: Point) -> Values:
    return T | {r"\Pr": OneGaussian(), "Z": r"-\omega \ln(-\ln(\Phi(\xi)))"}


steps.section(r"\exp", over={**DUEL, "Z": (-0.5, 2.0)})(lambda _: T)


@steps.section("eq-one-logistic", over=DUEL, points=2)
def duel(p: Point) -> Values:
    positive(p, "omega")
    return {r"\Pr(\text{the better wins})": reference.gumbel_pair(p.Delta, p.omega)}
