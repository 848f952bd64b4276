"""The values for the displays of "Comparing and merging published lists"."""

import math
from functools import partial
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values
from tools.steps.common import below, both_below, gaussian_mean, integral, positive, require, root
from tools.steps.common import upper_quantile as cut

steps = Chapter()
SHARED, RIGHT = r"f_{\text{shared}}", r"f_{\text{right}}"
STUDIES = {"rho": (0.5, 0.9), "alpha": (0.01, 0.2)}


def g(alpha: float, c: float) -> float:
    """The mean overlap, from the four corners of the plane in which both lists hold an object."""
    require(-1 < c < 1, "A correlation must lie strictly between -1 and 1.")
    z = cut(alpha / 2)
    return 2 * (both_below(-z, -z, c) + both_below(-z, -z, -c)) / alpha


def listed(alpha: float, rho: float, r: Any) -> Any:
    """The probability that a study lists an object with the standardised true score r."""
    return sum(below((s * rho * r - cut(alpha / 2)) / (1 - rho**2) ** 0.5) for s in (1, -1))


def two_studies(p: Point) -> Values:
    require(0 < p.rho < 0.99, "This needs rho between 0 and 0.99.")
    one, other = (partial(listed, p.alpha, p.drawn.get(key, p.rho)) for key in ("rho", "rho_m"))
    return {
        "g": partial(g, p.alpha),
        "g^{-1}": lambda f: root(lambda c: g(p.alpha, c) - f, 0, 0.999),
        "rho_l": p.rho,
        **dict.fromkeys([SHARED, "f_{lm}"], gaussian_mean(lambda r: one(r) * other(r)) / p.alpha),
        RIGHT: 2 * gaussian_mean(one, above=cut(p.alpha / 2)) / p.alpha,
    }


steps.section("50", definitions=["50"])(lambda p: {"f": root(lambda f: f * f - 10 / 50, 0, 1)})
steps.section("z =", over={"alpha": (0.01, 0.2)})(
    lambda p: {"z": root(lambda z: below(z) - below(-z) - (1 - p.alpha), 0, 9)}
)
steps.section("eq-lists-overlap", over={"c": (0.2, 0.9), "alpha": (0.01, 0.2)})(
    lambda p: {"g(c)": g(p.alpha, p.c), "z": cut(p.alpha / 2)}
)
steps.section(SHARED, over=STUDIES)(two_studies)
steps.section("eq-lists-right", over=STUDIES, definitions=[r"\hat f"])(two_studies)


def beta_binomial(trials: int, mean: float, step: float) -> Any:
    """The distribution of the successes, when each draw adds `step` to the weight of its kind."""
    found = np.ones(1)
    for drawn in range(trials):
        succeeds = found * (mean + step * np.arange(drawn + 1)) / (1 + step * drawn)
        found = np.append(found - succeeds, 0) + np.append(0, succeeds)
    return found


def correlated_trials(p: Point) -> Values:
    f = p.drawn[SHARED]
    require(0 < f < 1 and 0 <= p.kappa < 1, "The fraction and kappa must lie between 0 and 1.")
    require(1 <= p.K <= 2000, "This needs K from 1 to 2,000.")
    counts = p.random(j=list(enumerate(beta_binomial(p.K, f, p.kappa / (1 - p.kappa)))))
    effective = rf"\frac{{{SHARED}\,(1 - {SHARED})}}{{\operatorname{{Var}}(j/K)}}"
    return counts | {r"K_{\text{eff}}": effective}


steps.section(
    "eq-lists-variance",
    over={"K": (10, 60), SHARED: (0.1, 0.7), "kappa": (0.01, 0.1)},
    definitions=[r"(\frac jK"],
)(correlated_trials)


@steps.section(r"\Pr", over={"a": (2, 6), "b": (7, 12)})
def beta_distribution(p: Point) -> Values:
    total, one, both = (
        integral(lambda x, k=k: x ** (p.a + k - 1) * (1 - x) ** (p.b - 1), 0, 1)  # type: ignore[misc]
        for k in range(3)
    )
    mean = one / total
    kappa = (both / total - mean**2) / (mean * (1 - mean))
    return {
        **dict.fromkeys([r"\Pr(\text{success})", r"f_{\text{goal}}"], mean),
        **dict.fromkeys([r"\text{correlation of two trials}", "kappa"], kappa),
    }


steps.section(r"\frac{\sigma^2}", over={"sigma": (0.5, 2.0), "sigma_q": (0.5, 2.0)})(
    lambda p: {"rho": p.sigma_q / math.hypot(p.sigma_q, p.sigma)}
)


@steps.section("eq-lists-multiple", over={"rho": (0.3, 0.6), r"\rho_{\text{goal}}": (0.7, 0.95)})
def growth(p: Point) -> Values:
    """The size at which a noise variance of 1/n gives each correlation, for a signal of 0.1."""
    goal = p.drawn[r"\rho_{\text{goal}}"]
    n, n_goal = (
        root(lambda n, rho=rho: 0.1 / math.hypot(0.1, n**-0.5) - rho, 1e-3, 1e6)  # type: ignore[misc]
        for rho in (p.rho, goal)
    )
    return {"n": n, r"n_{\text{goal}}": n_goal}


@steps.section(
    r"\Pr",
    over={"t": (6, 20), "j": (2, 4), "N": (100, 300), "theta": (0.005, 0.05)},
    inert=[r"{\prod_{i=0}^{t"],
)
def urn(p: Point) -> Values:
    positive(p, "N")
    require(0 <= p.j <= p.t <= min(p.N, 2000), "This needs j ≤ t ≤ N, and t up to 2,000.")
    return {r"\Pr(j_t = j)": beta_binomial(p.t, p.t / p.N, p.theta)[p.j]}


@steps.section("p_3")
def three_studies(_: Point) -> Values:
    return {"p_3": beta_binomial(3, 3 / 100, 0.02 - 1 / 100)[3]}


steps.section("eq-lists-pvalue", definitions=["p ="])
steps.section("f_{lm}", over=STUDIES | {"rho_m": (0.3, 0.8)}, definitions=[r"\pi_1"])(two_studies)
steps.section(r"\frac{c_{12}", over=dict.fromkeys(["rho_1", "rho_2", "rho_3"], (0.3, 0.9)))(
    lambda p: {f"c_{{{k}{m}}}": rf"\rho_{k}\,\rho_{m}" for k, m in [(1, 2), (1, 3), (2, 3)]}
)
