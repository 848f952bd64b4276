"""The values against which the displays of "Testing a sample size on real data" are evaluated."""

import itertools
import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, indexed
from tools.steps.common import both_below, density, integral, positive, require, root

steps = Chapter()


@steps.section(r"\Pr", over={"n": (2, 6)})
def four_patients(p: Point) -> Values:
    require(1 <= p.n <= 9, "Every study is counted, so n must be from 1 to 9.")
    studies = itertools.product((1, 2, 3, 4), repeat=p.n)
    return {r"\Pr(\text{a study misses patient 4})": np.mean([4 not in one for one in studies])}


@steps.section(
    r"\overline{s^2}",
    over={"sigma_q": (0.1, 0.2), "sigma": (0.05, 0.1)},
    approximations={r"\overline{s^2}": 0.02},
)
def many_features(p: Point) -> Values:
    r, Z = p.rng.normal(0, [[p.sigma_q], [p.sigma]], (2, 100_000))
    return {r"\overline{s^2}": np.mean((r + Z) ** 2), r"\overline{r^2}": np.mean(r**2)}


@steps.section("eq-real-reliability", over={"sigma": (0.05, 0.2), "N": (4, 12)})
def reliability(p: Point) -> Values:
    """The errors have exactly the mean square σ², and are orthogonal to the true scores."""
    require(
        p.sigma > 0 and 2 <= p.N <= 10_000, "This needs a positive sigma, and N from 2 to 10,000."
    )
    r, Z = (np.linalg.qr(p.rng.normal(size=(p.N, 2)))[0] * [0.15, p.sigma]).T * p.N**0.5
    return {"s": r + Z, r"\rho^2": r @ r / ((r + Z) @ (r + Z))}


def size_needed(mean_square: float) -> float:
    """The samples for a mean overlap of one half in the top 1%, with Gaussian true scores."""

    def overlap(n: float) -> float:
        return both_below(-2.326, -2.326, (1 + 1 / ((n - 3) * mean_square)) ** -0.5) / 0.01

    return root(lambda n: overlap(n) - 1 / 2, 4, 1e7)


def two_sizes(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    true, measured = p.sigma_q**2, p.sigma_q**2 + p.sigma**2
    return {
        "C": size_needed(1e-4) * 1e-4,
        **dict.fromkeys([r"\text{required sample size}", r"n_{\text{req}}"], size_needed(true)),
        **dict.fromkeys([r"\text{mean square of the true scores}", r"\overline{r^2}"], true),
        r"n_{\text{plain}}": size_needed(measured),
        r"\overline{s^2}": measured,
        r"\rho^2": true / measured,
    }


SCORES = {"sigma_q": (0.04, 0.1), "sigma": (0.05, 0.1)}
SIZES = [r"\text{required sample size}", r"n_{\text{req}}", r"n_{\text{plain}}"]
steps.section(SIZES[0], over=SCORES, approximations=dict.fromkeys(SIZES, 0.03))(two_sizes)
steps.section("eq-real-plan", over=SCORES, approximations={"eq-real-plan": 0.02})(two_sizes)


def sample(p: Point) -> Values:
    """One feature and the outcome. An influence is a derivative, found by a complex step."""
    require(3 <= p.n <= 2000, "This needs n from 3 to 2,000.")
    x, y = p.rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], p.n).T
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()

    def moments(t: complex, j: int) -> Any:
        weights = (1 - t) / p.n + t * (np.arange(1, p.n + 1) == j)
        dx, dy = x - weights @ x, y - weights @ y
        return np.array([dx * dy, dx * dx, dy * dy]) @ weights

    def influence(j: int) -> float:
        covariance, first, second = moments(1e-20j, j)
        return np.arctanh(covariance / np.sqrt(first * second)).imag / 1e-20

    j, t = p.drawn.get("j", 1), p.drawn.get("t", 0)
    linear = moments(0, j) + t * moments(1e-20j, j).imag / 1e-20
    return {
        "i": 1,
        "x": indexed(lambda _, j: x[j - 1]),
        "y": y,
        "c_i": np.mean(x * y),
        "I_{ij}": influence(j),
        r"\sigma_i^2": sum((influence(j + 1) / p.n) ** 2 for j in range(p.n)),
        **dict(zip(["A", "B", "C"], linear, strict=True)),
    }


steps.section("I_{ij}", over={"n": (5, 12), "j": (1, 5)})(sample)
steps.section("eq-real-error", over={"n": (5, 30)})(sample)


@steps.section("eq-real-mixture", over={"s": (-0.3, 0.3), "sigma_i": (0.05, 0.2)})
def mixture(p: Point) -> Values:
    positive(p, "sigma_i")
    w, mu, sd = np.array([[0.7, 0.3], [0.02, 0.15], [0.04, 0.12]])

    def joint(r: Any) -> Any:
        return density(r[:, None] - mu, sd) @ w * density(p.s - r, p.sigma_i)

    return {
        "m": range(1, 3),
        "w": w,
        "mu": mu,
        "sigma_{q,m}": lambda m: sd[m - 1],
        "g_i(s)": integral(joint, -2, 2, math.ceil(max(100, 1 / p.sigma_i))),
    }


steps.section(r"\frac1{\sqrt u}", over={"u": (0.01, 0.2)})
steps.section(
    "c_i +",
    over={"n": (5, 12), "j": (1, 5), "t": (0.01, 0.1)},
    means={"c_i +": "A", "1 + t (x": "B", "1 + t (y": "C"},
)(sample)
