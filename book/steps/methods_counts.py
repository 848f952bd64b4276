"""The values against which the displays of "Methods for counts" are evaluated."""

import math

import numpy as np

from tools.steps import Chapter, Point, Values, bernoulli
from tools.steps.common import density, gaussian_mean, upper_quantile

steps = Chapter()
steps.section(r"\zeta", definitions=[r"\zeta", r"\mathcal T_l", "c_i", "u_j", "u^*"])


@steps.section(r"\Pr(|t_j|", over={"u": (0.01, 0.5), "w": (0.7, 1.5)})
def wider_null(p: Point) -> Values:
    tail = gaussian_mean(np.ones_like, above=upper_quantile(p.u / 2) / p.w)
    return {r"\Pr(|t_j| > t \mid \text{irrelevant})": 2 * tail}


def two_groups(p: Point) -> tuple[Values, np.ndarray]:
    """Three bins, and the joint probability of each group and bin."""
    g = p.rng.dirichlet([2, 2, 2], size=2)
    joint = g * [[p.pi_0], [1 - p.pi_0]]
    return {"g_0": lambda b: g[0, b - 1], "g_1": lambda b: g[1, b - 1]}, joint


@steps.section(r"\sum_b", over={"pi_0": (0.5, 0.95)}, means={r"\sum_b": "L"})
def likelihood(p: Point) -> Values:
    values, joint = two_groups(p)
    bins = p.rng.permutation([0, 0, 0, 0, 1, 1, 2])
    probability = math.prod(joint[:, b].sum() for b in bins)
    return values | {"b": range(1, 4), "h": np.bincount(bins), "L": math.log(probability)}


@steps.section(r"\gamma(b)", over={"pi_0": (0.5, 0.95), "b": (1, 3)})
def posterior(p: Point) -> Values:
    values, joint = two_groups(p)
    cells = [((group, b + 1), share) for (group, b), share in np.ndenumerate(joint)]
    features = p.random(lambda cell: {"R": cell[0], "J": cell[1]}, cell=cells)
    return values | features | {r"\gamma(b)": r"\Pr(R = 1 \mid J = b)"}


@steps.section(r"\text{mean}", over={"D": (2, 4)})
def number_relevant(p: Point) -> Values:
    """Each feature has D perfectly correlated copies, so the design effect is D."""
    gamma = p.rng.uniform(0.1, 0.9, 2)
    groups = {"X": bernoulli(gamma[0]), "Y": bernoulli(gamma[0]), "Z": bernoulli(gamma[1])}
    return {
        **p.random(lambda X, Y, Z: {"S": p.D * (X + Y + Z)}, **groups),
        "b": range(1, 3),
        "h": [2 * p.D, p.D],
        "gamma": lambda b: gamma[b - 1],
        r"\text{mean}": r"\mathrm{E}\,S",
        r"\text{variance}": r"\operatorname{Var} S",
    }


@steps.section(r"\sum_r", means={r"\sum_r": "L"}, points=3)
def combined_score(p: Point) -> Values:
    a, z = p.rng.dirichlet([2, 2]), p.rng.normal(1, 1, 2)
    ratio = a @ (density(z - 3) / density(z))
    return {"r": range(1, 3), "a": a, "z^{(r)}": lambda r: z[r - 1], "L": ratio}
