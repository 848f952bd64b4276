"""The values against which the displays of "Counting the relevant features" are evaluated."""

import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, bernoulli, gaussian
from tools.steps.common import below, density, gaussian_mean, positive, require, root

steps = Chapter()


@steps.section(
    "eq-counting-pvalue",
    over={"B": (9, 30), "N_0": (3, 6)},
    approximations={r"p \ge N_0": "eq-counting-bound", "eq-counting-bound": "eq-counting-bound"},
)
def permutations(p: Point) -> Values:
    """The p-value is the share of all the rows, the true one too, that count at least as many."""
    require(1 <= p.B <= 10_000, "This needs B from 1 to 10,000.")
    counts = p.rng.poisson(4, p.B)
    return {"N": counts, r"\text{p-value}": np.mean(np.append(counts, p.N_0) >= p.N_0)}


steps.section("eq-counting-z", over={"u_j": (0.01, 0.45)})(
    lambda p: {"z_j": root(lambda z: below(-z) - p.u_j, -30, 30)}
)
steps.section(r"\frac{\varphi", over={"z": (-2.0, 3.0), "Delta": (0.5, 3.0)})


def chance(pi_0: float, shift: float, z: Any) -> Any:
    """Bayes' rule, with the two densities."""
    relevant = (1 - pi_0) * density(z - shift)
    return relevant / (relevant + pi_0 * density(z))


@steps.section(
    "eq-counting-chance", over={"pi_0": (0.3, 0.95), "Delta": (1.0, 3.0), "z_j": (-1.0, 3.0)}
)
def posterior(p: Point) -> Values:
    require(0 < p.pi_0 < 1, "pi_0 must lie between 0 and 1.")
    return {"gamma_j": chance(p.pi_0, p.Delta, p.z_j)}


@steps.section("eq-counting-count", over={"d": (30, 80), "Delta": (2.5, 4.0)}, definitions=["p ="])
def greatest_likelihood(p: Point) -> Values:
    """A third of the features are shifted. The slope of the log likelihood is a complex step."""
    require(6 <= p.d <= 10_000, "This needs d from 6 to 10,000.")
    z = p.rng.normal(size=p.d) + p.Delta * (np.arange(p.d) % 3 == 0)

    def slope(pi_0: float) -> float:
        share = pi_0 + 1e-20j
        return np.log(share * density(z) + (1 - share) * density(z - p.Delta)).sum().imag

    pi_0 = root(slope, 1e-6, 1 - 1e-6)
    return {"pi_0": pi_0, "gamma": chance(pi_0, p.Delta, z)}


@steps.section("eq-counting-fdr", over={"n": (3, 6)})
def false_discoveries(p: Point) -> Values:
    require(1 <= p.n <= 12, "Every outcome is counted, so n must be from 1 to 12.")
    gamma = p.rng.uniform(0.5, 1, p.n)
    relevant = {f"R_{{{j}}}": bernoulli(one) for j, one in enumerate(gamma)}
    shares = p.random(lambda **R: {"Q": list(R.values()).count(0) / p.n}, **relevant)
    return shares | {"gamma": gamma, r"\mathrm{FDR}": r"\mathrm{E}\,Q"}


@steps.section("eq-counting-pearson", over={"J": (3, 8), "d": (50, 200)})
def pearson(p: Point) -> Values:
    """The statistic is the squared distance of the counts, measured by their covariance."""
    require(2 <= p.J <= 200 and p.d > 0, "This needs J from 2 to 200, and a positive d.")
    shares = p.rng.dirichlet(np.full(p.J, 9))
    h, e = p.rng.multinomial(p.d, shares), p.d * shares
    covariance, gap = (np.diag(e) - np.outer(e, shares))[1:, 1:], (h - e)[1:]
    return {"h": h, "e_b": lambda b: e[b - 1], r"\chi^2": gap @ np.linalg.solve(covariance, gap)}


@steps.section(
    "eq-counting-combined",
    over={**dict.fromkeys(["z", "z'", "Delta", r"\Delta'"], (0.5, 3.0)), "rho_0": (0.2, 0.8)},
    definitions=["g'"],
)
def two_rankers(p: Point) -> Values:
    require(-1 < p.rho_0 < 1, "rho_0 must lie strictly between -1 and 1.")
    z, shift = np.array([[p.z, p.drawn["z'"]], [p.Delta, p.drawn[r"\Delta'"]]])
    precision = np.linalg.inv([[1, p.rho_0], [p.rho_0, 1]])
    return {r"\ln \text{ratio}": (z @ precision @ z - (z - shift) @ precision @ (z - shift)) / 2}


@steps.section(r"p \ge", over={"d": (900, 1100), "p": (100, 300), "w": (0.5, 0.9)})
def what_the_data_show(p: Point) -> Values:
    """The relevant features' z-scores have the standard deviation 1/w, and no shift."""
    z = np.linspace(-6, 6, 121)
    ratio = 1 - p.p / p.d + p.p / p.d * density(z, 1 / p.w) / density(z)
    return {r"\inf_z \frac{g_{\text{all}}(z)}{\varphi(z)}": ratio.min()}


@steps.section(
    "eq-counting-tail",
    over={"t": (1.5, 3.0), "Delta": (0.5, 3.0), "nu": (10, 60)}
    | dict.fromkeys(["w", "sigma_Delta"], (0.7, 1.5)),
)
def t_statistic(p: Point) -> Values:
    """As in the exercise, the denominator V is taken to be Gaussian."""
    positive(p, "nu", "w")
    spread, sd = math.hypot(p.w, p.sigma_Delta), (2 * p.nu) ** -0.5

    def beyond(v: Any) -> Any:
        return sum(below((sign * p.Delta - p.t * (1 + sd * v)) / spread) for sign in (1, -1))

    return p.random(U=gaussian(p.Delta, spread), V=gaussian(1, sd)) | {
        "G(t)": gaussian_mean(beyond)
    }
