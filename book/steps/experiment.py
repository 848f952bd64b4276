"""The values for the displays of "An experiment with two feature rankers"."""

import math
from typing import Any

import numpy as np

from ranking_lib.checks import Estimate, mean_of
from ranking_lib.reference import gaudel
from tools.steps import ROUNDED, Chapter, Point, Values
from tools.steps.common import both_below, gaussian_mean, ranks, require, upper_quantile

steps = Chapter()
DRAWS = 200_000
LISTS = {"d": (800, 1200), "p": (100, 300), "n": (100, 400), "Delta": (1.0, 4.0)}
NULL_CORRELATION = (
    0.6  # The corrected model takes any null curve. Ours is that of this correlation.
)


def anova(X: Any, y: Any) -> Any:
    """For two classes, F is the square of Student's t."""
    a, b = X[y], X[~y]
    pooled = (len(a) * a.var(axis=0) + len(b) * b.var(axis=0)) / (len(X) - 2)
    return (a.mean(axis=0) - b.mean(axis=0)) ** 2 / (pooled * (1 / len(a) + 1 / len(b)))


def neighbours(X: Any, y: Any, count: int) -> list[Any]:
    """Each sample's nearest misses and nearest hits, for features with a range of 1."""
    distance = np.abs(X[:, None] - X).sum(axis=2) + np.diag(np.full(len(X), np.inf))
    same = y[:, None] == y
    return [np.argsort(np.where(kind, distance, np.inf))[:, :count] for kind in (~same, same)]


def relief(X: Any, y: Any, count: int = 3) -> Any:
    X = X / np.ptp(X, axis=0)
    misses, hits = (
        np.abs(X[:, None] - X[one]).mean(axis=(0, 1)) for one in neighbours(X, y, count)
    )
    return misses - hits


def passing(cut: float) -> float:
    return gaussian_mean(np.ones_like, cut)


def threshold(p: Point) -> float:
    require(0 < p.p < p.d and 0 < p.n < p.d, "p and n must each be from 1 to d − 1.")
    require(p.Delta >= 0, "Δ must not be negative.")
    return float(gaudel.list_threshold(p.d, p.p, p.n, p.Delta))


def correlation(p: Point) -> float:
    require(abs(p.drawn["rho_+"]) < 1, "ρ₊ must lie between −1 and 1.")
    return p.drawn["rho_+"]


def lower_score(p: Point, rho: float) -> Any:
    """The lower of two standard Gaussians with correlation rho, in many draws."""
    return p.rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], DRAWS).min(axis=1)


def length(p: Point) -> Estimate:
    shift = p.Delta * (p.rng.random(DRAWS) < p.p / p.d)
    return mean_of(p.d * (p.rng.normal(shift) > threshold(p)))


def in_both(p: Point) -> Estimate:
    """An irrelevant feature gets the same score from both rankers with probability ξ_0."""
    require(0 <= p.xi_0 <= 1, "The simulation needs ξ₀ to be from 0 to 1.")
    same = p.rng.random(DRAWS) < p.xi_0
    irrelevant = np.where(same, p.rng.normal(size=DRAWS), lower_score(p, NULL_CORRELATION))
    relevant, t = p.Delta + lower_score(p, correlation(p)), threshold(p)
    return mean_of(p.p * (relevant > t) + (p.d - p.p) * (irrelevant > t))


@steps.section("eq-experiment-anova", over={"S": (8, 20)})
def variance_ratio(p: Point) -> Values:
    require(3 <= p.S <= 10_000, "S must be from 3 to 10,000.")
    x, y = p.rng.normal(size=p.S), np.arange(p.S) < p.S // 2
    return {
        "x": x,
        r"\tilde x": np.where(y, x[y].mean(), x[~y].mean()),
        r"\bar x": x.mean(),
        r"F_{\text{ANOVA}}": anova(x, y),
    }


@steps.section("eq-experiment-relief", over={"S": (10, 20), r"N_{\text{near}}": (2, 4)})
def hits_and_misses(p: Point) -> Values:
    count = p.drawn[r"N_{\text{near}}"]
    require(
        1 <= count < p.S // 2 <= 250, "The neighbours must be fewer than S/2, and S at most 500."
    )
    X, y = p.rng.normal(size=(p.S, 5)), np.arange(p.S) < p.S // 2
    X /= np.ptp(X, axis=0)
    misses, hits = neighbours(X, y, count)
    return {
        "x": X[:, 0],
        r"\text{misses}": lambda i: (misses[i - 1] + 1).tolist(),
        r"\text{hits}": lambda i: (hits[i - 1] + 1).tolist(),
        r"\text{score}": relief(X, y, count)[0],
    }


@steps.section(r"F_{\text{ANOVA}}", definitions=["eq-experiment-one-constant"])
def by_hand(_: Point) -> Values:
    X, y = np.array([[0], [1], [3], [4]]), np.arange(4) < 2
    return {r"F_{\text{ANOVA}}": anova(X, y)[0], r"\text{score}": relief(X, y, 1)[0]}


@steps.section("u =", over={"t": (-1.0, 3.0)})
def irrelevant_passes(p: Point) -> Values:
    return {"u": passing(p.t)}


@steps.section(
    "eq-experiment-threshold", over=LISTS, simulations={"eq-experiment-threshold": length}
)
def list_length(p: Point) -> Values:
    return {"t": threshold(p)}


@steps.section(
    "n = 800",
    approximations={"n = 800": 0.003},
    definitions=["t_+ ="],
)
def example(_: Point) -> Values:
    return {"n": 800 * passing(2) + 200 * passing(2 - 3), ROUNDED: [passing(2), passing(2 - 3)]}


@steps.section(
    "eq-experiment-both",
    over={"t_+": (-1.5, 1.5), "rho_+": (0.1, 0.9)},
    simulations={
        "eq-experiment-both": lambda p: mean_of(lower_score(p, correlation(p)) > p.drawn["t_+"])
    },
)
def both_pass(p: Point) -> Values:
    correlation(p)
    return {"L": lambda a, b, rho: both_below(-a, -b, rho)}


@steps.section(
    r"\Pr(\text{an irrelevant feature is in both lists})",
    over={"u": (0.1, 0.5)},
    approximations={r"\Pr": 0.25},
    points=2,
)
def null_curve(p: Point) -> Values:
    """The paper's experiment, 25 times with its true labels and 25 times with permuted ones."""
    y, irrelevant, permuted = np.arange(20) < 10, [], []
    for X in p.rng.normal(size=(25, 20, 1000)):
        X[:, :200] += np.where(y, 1.5, -1.5)[:, None]
        irrelevant.append(ranks([anova(X, y)[200:], relief(X, y)[200:]]).max(axis=0))
        shuffled = p.rng.permutation(y)
        permuted.append(ranks([anova(X, shuffled), relief(X, shuffled)]).max(axis=0))
    return {
        r"\Pr(\text{an irrelevant feature is in both lists})": np.mean(
            np.array(irrelevant) <= 800 * p.u
        ),
        "mu_0": lambda n: np.sum(np.array(permuted) <= n) / len(permuted),
        "d": 1000,
    }


@steps.section(
    "eq-experiment-corrected",
    over={**LISTS, "rho_+": (0.1, 0.9), "xi_0": (0.05, 0.3)},
    simulations={"eq-experiment-corrected": in_both},
    definitions=[r"\sum_n"],
    points=1,
)
def corrected(p: Point) -> Values:
    def null(u: float) -> float:
        t = upper_quantile(float(u))
        return both_below(-t, -t, NULL_CORRELATION)

    def habit(u: float) -> Any:
        return np.average([null(u), u], weights=[1 - p.xi_0, p.xi_0])

    t = threshold(p)
    return both_pass(p) | {
        "t_+": t - p.Delta,
        "u": passing(t),
        "mu_0": lambda n: p.d * null(n / p.d),
        r"\mathrm{E}\,k": gaudel.corrected(p.d, p.p, p.n, p.Delta, correlation(p), habit),
    }


@steps.section(r"\frac kn", over={"p": (100, 300), "rho_+": (0.1, 0.9)}, points=1)
def half_of_them(p: Point) -> Values:
    k = gaudel.corrected(1000, p.p, p.p / 2, 20, correlation(p), lambda u: u)
    return both_pass(p) | {"k": k, "n": p.p / 2, "theta": math.acos(correlation(p))}
