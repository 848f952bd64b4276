"""The values against which the displays of "Methods for ranks" are evaluated."""

import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, gaussian, indexed
from tools.steps.common import density, integral

steps = Chapter()
PRIOR = {"sigma_q": (0.5, 2.0), "mu": (-1.0, 1.0)}
EACH = range(1, 4)  # The tables here have three objects.


def table(p: Point) -> tuple[Any, Any]:
    """Three estimates, and their standard errors."""
    return p.rng.normal(size=3), p.rng.uniform(0.5, 1.5, 3)


@steps.section("v_i", over={**PRIOR, "sigma_i": (0.5, 1.5)})
def one_estimate(p: Point) -> Values:
    variables = p.random(r=gaussian(p.mu, p.sigma_q), Z=gaussian(0, p.sigma_i))
    return variables | {"v_i": r"\operatorname{Var}(r + Z)"}


@steps.section(r"\frac1{\bar v}", over=PRIOR, reads={r"\propto": r"= (2\pi)^{-1}"})
def mean_of_the_prior(p: Point) -> Values:
    """The weighted mean and its variance are the moments of the posterior of μ."""
    s, errors = table(p)
    v = p.sigma_q**2 + errors**2

    def moment(power: int) -> float:
        return integral(lambda m: m**power * density(s - m[:, None], v**0.5).prod(axis=1), -15, 15)

    mean = moment(1) / moment(0)
    return {
        "i": EACH,
        "s": s,
        "v": v,
        r"\bar s": mean,
        r"\bar v": moment(2) / moment(0) - mean**2,
        r"\mathcal L(\sigma_q)": moment(0),
    }


steps.section(
    r"\left|",
    over={"sigma_q": (0.5, 1.0), "sigma_0": (1.2, 2.0)},
    reads={
        r"\frac{d}{d\ln\sigma_q}\,\frac{\sigma_0^2}{\sigma_q^2 + \sigma_0^2}": (
            r"\sigma_q \frac{d}{d\sigma_q}\,\frac{\sigma_0^2}{\sigma_q^2 + \sigma_0^2}"
        )
    },
)


@steps.section(
    r"\hat r_i",
    over={**PRIOR, "sigma_i": (0.5, 1.5), "s_i": (1.0, 3.0)},
    definitions=["z_{ij}", "q(r)"],
)
def shrinkage(p: Point) -> Values:
    def joint(r: Any) -> Any:
        return density(r - p.mu, p.sigma_q) * density(p.s_i - r, p.sigma_i)

    return {
        r"\hat r_i": integral(lambda r: r * joint(r), -15, 15, 30) / integral(joint, -15, 15, 30)
    }


@steps.section(
    r"\frac{w_j}",
    over={"w_j": (0.1, 0.9), "mu_j": (-1.0, 0.0), "s_i": (0.5, 2.0)}
    | dict.fromkeys(["sigma_{q,j}", "sigma_i"], (0.5, 1.5)),
    means={r"\frac{w_j}": "w_j m"},
    definitions=[r"\frac{e^{-J}"],
)
def one_component(p: Point) -> Values:
    sd = p.drawn["sigma_{q,j}"]
    m = integral(lambda r: density(r - p.mu_j, sd) * density(p.s_i - r, p.sigma_i), -15, 15, 30)
    return {"m": m}


@steps.section(r"\mathcal L", over={"a": (2, 5), "b": (6, 9)}, reads={r"\propto": "="})
def rates(p: Point) -> Values:
    """The probability of one particular sequence of events in each object's trials."""
    x, n = [1, 4, 2], [5, 7, 4]

    def moment(events: int, others: int) -> float:
        return integral(lambda r: r ** (p.a + events - 1) * (1 - r) ** (p.b + others - 1), 0, 1)

    likelihood = math.prod(moment(k, m - k) / moment(0, 0) for k, m in zip(x, n, strict=True))
    return {"i": EACH, "x": x, "n": n, r"\mathcal L": likelihood}


@steps.section(
    "a =",
    over={"a": (1.0, 5.0), "b": (6.0, 20.0), "n_i": (3, 9)},
    definitions=[r"\sigma_0", r"\sin^2 \bar s", r"\frac1{\bar v}"],
)
def beta_prior(p: Point) -> Values:
    """The design effect comes from the beta-binomial distribution, built one trial at a time."""
    mean, n = p.a / (p.a + p.b), p.n_i
    ways = [
        math.comb(n, x) * math.prod([p.a + k for k in range(x)] + [p.b + k for k in range(n - x)])
        for x in range(n + 1)
    ]
    variance = np.cov(range(n + 1), aweights=ways, bias=True)
    return {
        "mu": math.asin(math.sqrt(mean)),
        "sigma_q": (4 * (p.a + p.b)) ** -0.5,
        "g_i": n * mean * (1 - mean) / variance,
    }


@steps.section(
    r"\sum_{j=1}^3",
    over={"i": (1, 3)},
    definitions=["L_{ij}"],
    reads={
        r"L\,\theta": r"\sum_{j=1}^3 L_{ij}\,\theta_j",
        r"M_l \circ (x_l - \bar x_l)": r"M_{li}\,(x_{li} - \bar x_l)",
        r"L = \sum_l": r"L_{ij} = \sum_l",
        r"\operatorname{diag} M_l": r"\mathbf 1\{i = j\}\,M_{li}",
        r"M_l\,M_l^{\mathsf T}": r"M_{li}\,M_{lj}",
    },
    inert=["_{j=1}^3"],
)
def blanks(p: Point) -> Values:
    """The objects' effects come from least squares with an effect for each item too."""
    x, M = p.rng.normal(size=(4, 3)), np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1], [1, 0, 1]])
    items, objects = np.nonzero(M)
    design = np.hstack([np.eye(3)[objects], np.eye(4)[items]])
    return {
        "l": range(1, 5),
        "theta": np.linalg.lstsq(design, x[items, objects])[0][:3],
        "M": indexed(lambda item, i: M[item - 1, i - 1]),
        "x": indexed(lambda item, i: x[item - 1, i - 1]),
        "m": M.sum(axis=1),
        r"\bar x": (x * M).sum(axis=1) / M.sum(axis=1),
    }


@steps.section(
    r"\frac1{w_g}",
    over={"rho": (0.2, 2.0), "sigma": (0.5, 2.0), "n_g": (2, 4)},
)
def one_cluster(p: Point) -> Values:
    noise = {f"Z_{n}": gaussian(0, p.sigma, 2) for n in range(p.n_g)}
    variables = p.random(
        lambda U, **Z: {r"\bar d_g": U + sum(Z.values()) / p.n_g},
        U=gaussian(0, p.sigma * p.rho**0.5, 2),
        **noise,
    )
    return variables | {"w_g": r"\frac{\sigma^2}{\operatorname{Var} \bar d_g}"}


@steps.section("S^2", over={"rho": (0.2, 2.0), "S": (0.5, 2.0)}, definitions=["S^2"])
def mean_of_clusters(p: Point) -> Values:
    """V is the variance of the mean over all the items, if each has the variance S²."""
    sizes = np.array([2, 5, 3])
    same = np.equal.outer(*[np.repeat(range(3), sizes)] * 2)
    covariance = p.S**2 * (p.rho * same + np.eye(10))
    return {
        "g": EACH,
        "n_g": lambda g: sizes[g - 1],
        "n": 10,
        "w": 1 / (p.rho + 1 / sizes),
        "S^2": p.S**2,
        "V": covariance.mean(),
    }


steps.section(
    "C_{ii}",
    over={"C_{ii}": (0.5, 2.0), "w_i": (0.1, 0.9)},
    definitions=["(I - A", r"\lambda"],
)


def correlated(p: Point) -> tuple[Any, Any, Values]:
    """Three estimates with a covariance, and the symbols for their matrices' entries."""
    s, root = p.rng.normal(size=3), p.rng.normal(size=(3, 5)) / 2
    C = root @ root.T
    inverse = np.linalg.inv(C + p.sigma_q**2 * np.eye(3))
    entries = {
        "C": indexed(lambda i, j: C[i - 1, j - 1]),
        "W": indexed(lambda i, j: inverse[i - 1, j - 1]),
    }
    return s, C, entries | {"s": s, "k": EACH, "l": EACH}


def conditioned(covariance: Any, last: Any) -> tuple[Any, Any]:
    """The mean and covariance of the first variables of a Gaussian, given the last three."""
    precision = np.linalg.inv(covariance)
    left = np.linalg.inv(precision[:-3, :-3])
    return -left @ precision[:-3, -3:] @ last, left


@steps.section(
    r"\bar s",
    over=PRIOR,
    reads={
        r"\mathbf 1^{\mathsf T} V^{-1} s": r"\sum_k \sum_l W_{kl}\,s_l",
        r"\mathbf 1^{\mathsf T} V^{-1} \mathbf 1": r"\sum_k \sum_l W_{kl}",
    },
)
def correlated_mean(p: Point) -> Values:
    """Generalised least squares is least squares after the noise is made independent."""
    s, C, values = correlated(p)
    ones, white = np.linalg.solve(
        np.linalg.cholesky(C + p.sigma_q**2 * np.eye(3)), np.array([np.ones(3), s]).T
    ).T
    size = ones @ ones
    return values | {r"\bar s": ones @ white / size, r"\bar v": 1 / size, r"\frac1{\bar v}": size}


@steps.section(
    "s_i -",
    over={**PRIOR, "i": (1, 3), "j": (1, 3)},
    reads={
        r"s - C V^{-1} (s - \mu\,\mathbf 1)": r"s_i - \sum_k \sum_l C_{ik}\,W_{kl}\,(s_l - \mu)",
        r"C - C V^{-1} C": r"C_{ij} - \sum_k \sum_l C_{ik}\,W_{kl}\,C_{lj}",
    },
    means={"s_i -": r"\text{mean}", "C_{ij}": r"\text{covariance}"},
)
def correlated_posterior(p: Point) -> Values:
    s, C, values = correlated(p)
    prior = p.sigma_q**2 * np.eye(3)
    mean, left = conditioned(np.block([[prior, prior], [prior, prior + C]]), s - p.mu)
    return values | {
        r"\text{mean}": p.mu + mean[p.i - 1],
        r"\text{covariance}": left[p.i - 1, p.j - 1],
    }


steps.section(
    "A =", definitions=["A =", "B =", r"\hat\tau^2 =", r"\hat\tau^2 \sum", "b =", r"\frac{G - 1}"]
)
