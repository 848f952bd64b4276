"""The values for the displays of "Survival, covariates, pairs and counts"."""

import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, gaussian
from tools.steps.common import integral, positive, require, root

steps = Chapter()


def patients(p: Point) -> Values:
    """The expected number of events is built up as the patients leave, in order of time."""
    require(1 <= p.j <= p.n <= 500, "This needs j from 1 to n, and n up to 500.")
    t, x = p.rng.exponential(size=p.n), p.rng.normal(size=p.n)
    E, expected, followed = (np.arange(p.n) % 3 < 2) * 1, np.zeros(p.n), np.ones(p.n, bool)
    for one in np.argsort(t):
        expected[followed] += E[one] / followed.sum()
        followed[one] = False
    return {
        "t": t,
        "x": x,
        "E": E,
        "y": E - expected,
        "n_l": lambda l: np.sum(t >= t[l - 1]),  # noqa: E741
        r"\text{mean of } x \text{ among those followed at } t_l": (
            lambda l: x[t >= t[l - 1]].mean()  # noqa: E741
        ),
    }


steps.section("eq-designs-residual", over={"n": (6, 12), "j": (1, 6)}, points=6)(patients)
steps.section(r"\sum_j", over={"n": (6, 12), "j": (1, 1)})(
    lambda p: patients(p) | dict.fromkeys("jl", range(1, p.n + 1))
)
steps.section(r"\mathrm{E}", over={"beta": (0.1, 0.5)}, inert=["(1 +"])(
    lambda p: p.random(x=gaussian())
)


def cohort(p: Point) -> Values:
    """The correlation in a very large cohort, which is followed until its share of events."""
    share = p.drawn[r"\bar E"]
    require(0 < share < 0.99 and abs(p.beta) <= 2, "This needs a share below 0.99, and |beta| ≤ 2.")
    x, weights = np.array(gaussian(nodes=30)).T
    rate = np.exp(p.beta * x)

    def covariance_at(t: Any) -> Any:
        followed = weights * np.exp(-np.outer(t, rate))
        return followed @ (rate * x) - (followed @ rate) * (followed @ x) / followed.sum(axis=1)

    end = root(lambda t: 1 - weights @ np.exp(-t * rate) - share, 0, 1e4)
    c = integral(covariance_at, 0, end) / math.sqrt(share)
    return {"c": c, "n": 300, r"\frac{\sum_j x_j\,y_j}{\sqrt{\sum_j x_j^2\,\sum_j y_j^2}}": c}


EVENTS = {"beta": (0.1, 0.3), r"\bar E": (0.2, 0.7)}
steps.section(r"\frac{\sum_j", over=EVENTS, approximations={r"\frac{\sum_j": 0.05})(cohort)
steps.section(
    "eq-designs-events",
    over=EVENTS,
    approximations={"eq-designs-events": 0.05},
    definitions=["s =", "g", "X -", "Y -"],
)(cohort)


def confounded(p: Point, c: float, with_gene: float) -> Values:
    """A gene, an outcome and a covariate. A and B are the residuals of least squares."""
    with_outcome = p.drawn["rho_{YW}"]
    matrix = [[1, with_gene, with_outcome], [with_gene, 1, c], [with_outcome, c, 1]]
    require(np.linalg.eigvalsh(matrix)[0] > 0, "No three variables have these correlations.")
    # After the covariate's column, the Cholesky factor holds what it leaves unexplained.
    left = np.linalg.cholesky(matrix)[1:, 1:]
    residuals = p.random(
        lambda U, V: dict(zip("AB", left @ [U, V], strict=True)), U=gaussian(), V=gaussian()
    )
    covariance = r"\operatorname{Cov}(A, B)"
    partial = rf"\frac{{{covariance}}}{{\sqrt{{\operatorname{{Var}} A \operatorname{{Var}} B}}}}"
    return residuals | {r"c_{\text{partial}}": partial}


LINKS = {"c": (0.1, 0.2), "rho_{YW}": (0.2, 0.7)}
RESIDUALS = {"c -": "Cov}(A, B)", r"1 - \rho_{XW}": "Var} A", r"1 - \rho_{YW}": "Var} B"}
for start, means in [("c -", RESIDUALS), ("eq-designs-partial", {})]:
    steps.section(
        start,
        over=LINKS | {"rho_{XW}": (0.3, 0.6)},
        means={key: rf"\operatorname{{{moment}" for key, moment in means.items()},
    )(lambda p: confounded(p, p.c, p.drawn["rho_{XW}"]))
steps.section(r"c_{\text{partial}} =", over=LINKS)(lambda p: confounded(p, p.c, 0))
steps.section(r"c_{\text{partial}} \approx", over=LINKS, approximations={"c_": 0.01})(
    lambda p: confounded(p, p.c, p.c * p.drawn["rho_{YW}"])
)
steps.section("1 + 1", over={"kappa": (0.1, 0.9)})


@steps.section("eq-designs-pairs", over={"kappa": (0.1, 0.9), "n": (4, 60)}, definitions=["x ="])
def pairs(p: Point) -> Values:
    require(0 <= p.kappa < 1 and p.n > 0, "This needs kappa from 0 to below 1, and a positive n.")
    own = gaussian(0, (1 - p.kappa) ** 0.5)
    readings = p.random(P=gaussian(0, p.kappa**0.5), A=own, B=own)
    variance = r"\frac{\operatorname{Var}((P + A) - (P + B))}{n/2}"
    return readings | {r"\operatorname{Var}(\text{mean difference})": variance}


@steps.section("s =", over={"n": (6, 20)}, definitions=["eq-designs-moderated"])
def fisher_score(p: Point) -> Values:
    y = p.rng.normal(size=p.n)
    x, y = y + p.rng.normal(size=p.n), (y - y.mean()) / y.std()
    return {
        "s": np.arctanh(np.corrcoef(x, y)[0, 1]),
        r"\text{covariance of } x \text{ and } y": np.cov(x, y, bias=True)[0, 1],
        r"\sigma_{\text{own}}": np.std(x - np.polyval(np.polyfit(y, x, 1), y)),
    }


def log_moments(log_density: Any) -> tuple[float, float]:
    """The mean and variance of a logarithm u, whose density is known but for a factor."""
    total, first, second = (
        integral(lambda u, k=k: u**k * np.exp(log_density(u)), -40, 40, 80)  # type: ignore[misc]
        for k in range(3)
    )
    return first / total, second / total - (first / total) ** 2


@steps.section(
    r"\text{bias}",
    over={"nu": (3, 10), "nu_0": (3, 10)},
    reads={r"(\ln\Gamma)''": r"\psi'", r"(\ln\Gamma)'": r"\psi"},
    definitions=[r"\frac1{\nu - 1"],
)
def log_variance(p: Point) -> Values:
    """A variance estimate is a gamma variable, and a ratio of two has the F distribution."""
    positive(p, "nu", "nu_0")

    def of_estimate(nu: float) -> tuple[float, float]:
        return log_moments(lambda u: nu / 2 * (u - np.exp(u)))

    ratio = log_moments(
        lambda u: p.nu / 2 * u - (p.nu + p.nu_0) / 2 * np.log1p(p.nu / p.nu_0 * np.exp(u))
    )
    return {
        r"\text{bias}": lambda nu: of_estimate(nu)[0],
        r"\text{scatter}": lambda nu: of_estimate(nu)[1],
        r"\operatorname{Var}(\ln(\sigma_{\text{own}}^2/\sigma_{\text{trend}}^2))": ratio[1],
    }
