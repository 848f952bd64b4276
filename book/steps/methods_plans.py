"""The values against which the displays of "Methods for plans" are evaluated."""

import math
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, equally_likely, gaussian
from tools.steps.common import below, density, integral, positive, require, root

steps = Chapter()


def standardised(x: Any) -> Any:
    return (x - x.mean()) / x.std()


@steps.section(
    r"\sigma_i(c)",
    over={"c": (0.0, 0.1)},
    approximations={r"\sigma_i(c)": 0.03},
    definitions=[r"\sqrt", "Z ="],
)
def rare_word(p: Point) -> Values:
    x, y = standardised(np.eye(100)[0]), (-1.0) ** np.arange(100)
    influence = (x * y - p.c * (x**2 + y**2) / 2) / (1 - p.c**2)
    return {r"\sigma_i(c)": np.linalg.norm(influence) / 100}


def noise(p: Point) -> Values:
    """A feature with n fixed values, and outcomes that are skewed, with mean 0 and variance 1."""
    require(2 <= p.n <= 12 and p.beta_y >= 1, "This needs n from 2 to 12, and beta_y of 1 or more.")
    x = standardised(p.rng.exponential(size=p.n))
    high = 1 / 2 - math.sqrt(1 / 4 - 1 / (p.beta_y + 3))
    y = [((1 / high - 1) ** 0.5, high), (-((1 / high - 1) ** -0.5), 1 - high)]
    outcomes = {f"y_{{{j}}}": y for j in range(p.n)}
    return {
        **p.random(lambda **y: {"Z": x @ list(y.values()) / p.n**0.5}, **outcomes),
        **dict.fromkeys("jl", range(1, p.n + 1)),
        "x": x,
        "beta_x": np.mean(x**4),
        "beta_Z": r"\mathrm{E}\,Z^4",
    }


KURTOSIS = {"n": (4, 7), "beta_y": (1.0, 2.8)}
steps.section(r"\operatorname{E} Z^4", over=KURTOSIS)(noise)
steps.section("eq-real-kurtosis", over=KURTOSIS, definitions=["e ="])(noise)


@steps.section(
    r"\Pr(Z \ge z)",
    over={"t": (0.3, 1.0), "z": (0.5, 1.5), "n": (4, 7)},
    approximations={r"\operatorname{E} \exp": 0.02},
    definitions=["F(z)", r"\mu_j", r"\sum_{i=1}^N", "w_{ij}", "w_j", "U_i"],
)
def tails(p: Point) -> Values:
    signs = {f"y_{j}": equally_likely([-1, 1]) for j in range(p.n)}
    variables = p.random(lambda **y: {"Z": sum(y.values()) / p.n**0.5}, **signs)
    return variables | {"e": r"\mathrm{E}\,Z^4 - 3"}


@steps.section(
    r"\operatorname{Var} \overline{U^2}",
    over={"N": (100, 300), r"\kappa_{\text{rms}}": (0.05, 0.3)},
    approximations={r"\operatorname{Var}": 0.01},
    points=1,
)
def mean_square(p: Point) -> Values:
    """The mean square is a sum of independent chi-squared variables, times the eigenvalues."""
    kappa = p.drawn[r"\kappa_{\text{rms}}"]
    weights = np.linalg.eigvalsh(kappa + (1 - kappa) * np.eye(p.N)) / p.N
    return {r"\operatorname{Var} \overline{U^2}": 2 * weights @ weights}


@steps.section(r"\overline{c^2} =", over={"n": (4, 8)}, definitions=[r"\overline{c^2} -"])
def mean_squared_correlation(p: Point) -> Values:
    x, y = p.rng.normal(size=(5, p.n)), p.rng.normal(size=p.n)
    return {
        **dict.fromkeys("jl", range(1, p.n + 1)),
        "y": y,
        r"\overline{c^2}": np.mean((x @ y / p.n) ** 2),
        r"\overline{x_j^2}": lambda j: np.mean(x[:, j - 1] ** 2),
        r"\overline{x_j x_l}": lambda j, l: np.mean(x[:, j - 1] * x[:, l - 1]),  # noqa: E741
    }


@steps.section(
    r"\overline{x_j^2}",
    over={"n": (3, 6), "j": (1, 3)},
    definitions=[
        r"\frac1{n - 3}",
        r"\text{posterior}",
        r"\sigma_q \ge",
        r"\tilde\sigma_i",
        r"\frac{\text{mean of the }",
    ]
    + [r"\frac18", "s_i^*"],
)
def centring(p: Point) -> Values:
    V = p.rng.uniform(0.5, 2, p.n)
    values = {f"x_{k + 1}": gaussian(0, one**0.5, 2) for k, one in enumerate(V)}
    variables = p.random(lambda **x: {"c": x[f"x_{p.j}"] - sum(x.values()) / p.n}, **values)
    return variables | {"V": V, "l": range(1, p.n + 1), r"\overline{x_j^2}": r"\mathrm{E}\,c^2"}


def posterior(p: Point) -> Values:
    positive(p, "sigma_q", "sigma")
    ends = min(p.s_i, 0) - 10 * p.sigma_q, max(p.s_i, 0) + 10 * p.sigma_q

    def moment(power: int) -> float:
        return integral(
            lambda r: r**power * density(r, p.sigma_q) * density(p.s_i - r, p.sigma), *ends, 200
        )

    mean = moment(1) / moment(0)
    return {
        r"\hat r_i": mean,
        r"\operatorname{Var}(r_i \mid s_i)": moment(2) / moment(0) - mean**2,
        "rho": p.sigma_q / math.hypot(p.sigma_q, p.sigma),
        "Z_i": "s_i - r_i",
    }


MEASURED = {"sigma_q": (0.5, 2.0), "sigma": (0.5, 2.0), "s_i": (0.5, 3.0)}
steps.section("eq-yours-posterior", over=MEASURED)(posterior)
steps.section(
    "r_i -",
    over=MEASURED | {"r_i": (-2.0, 0.0)},
    definitions=["r_i =", r"\sigma_i'", "a_i", "F_i(z)", "e_i"],
)(posterior)


@steps.section("p_i", over={"r_i": (-1.0, 1.0), "x": (0.5, 2.0), r"\sigma_i'": (0.5, 1.5)})
def beyond_the_threshold(p: Point) -> Values:
    inside = integral(lambda s: density(s - p.r_i, p.drawn[r"\sigma_i'"]), -p.x, p.x)
    return {"p_i": 1 - inside, "F_i": below}


@steps.section(
    "f_0",
    over={"b": (0.2, 0.8)},
    definitions=["b =", r"\operatorname{Var} f", "f_0 -", r"\delta"],
)
def overlap(p: Point) -> Values:
    """The overlap is the corrected count of the chapter on large N, for a list of two."""
    T, chance = np.array([1, 1, 0, 0]), p.rng.uniform(0.1, 0.9, 4)
    h = {f"h_{i}": [(1, one), (0, 1 - one)] for i, one in enumerate(chance)}

    def counts(**h: int) -> Values:
        return {"S": T @ list(h.values()), "C": sum(h.values())}

    return p.random(counts, **h) | {
        "K": 2,
        "i": range(1, 5),
        "T": T,
        "p": chance,
        "f_0": r"\mathrm{E}(S/K)",
        r"\Sigma_f^2": r"\operatorname{Var}\Big(\frac{S - b\,(C - K)}K\Big)",
    }


@steps.section("n''", over={"n'": (50, 500), "z": (-2.0, 2.0), "sigma_delta": (0.05, 0.2)})
def rescaled_size(p: Point) -> Values:
    """The size at which the shorter scores stand as many standard errors apart."""
    ratio, factor = (p.drawn["n'"] - 3) ** 0.5, 1 - p.z * p.sigma_delta
    return {"n''": root(lambda n: factor * (n - 3) ** 0.5 - ratio, 3, 1e5)}


@steps.section(
    r"\sigma_q^2 +",
    over={"sigma_q": (0.5, 2.0), "c": (0.2, 0.8)},
    means={r"\sigma_q^2 +": r"\operatorname{Var}(\sigma_q d + Z)"},
)
def measured_variance(p: Point) -> Values:
    return p.random(lambda d, W: {"Z": p.c * d + W}, d=gaussian(), W=gaussian())
