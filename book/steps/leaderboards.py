"""The values for the displays of "Leaderboards: few runs, clusters and duels".

An equation between vectors or matrices is checked in one entry.
"""

import math
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ranking_lib.reference import ranks as reference
from tools.steps import Chapter, Point, Values, gaussian, indexed
from tools.steps.common import positive, require

steps = Chapter()
PLAYERS = np.eye(4)
SCHEDULE = np.array(
    [PLAYERS[a] - PLAYERS[b] for a, b in [(0, 1), (1, 0), (0, 2), (1, 2), (2, 3), (3, 0)]]
)


def table(p: Point, rows: int) -> tuple[Any, Values]:
    """The results of two objects, i and j."""
    x = p.rng.normal(size=(rows, 2))
    entries = indexed(lambda row, column: x[row - 1, column - 1])
    return x, {"x": entries, "s": x.mean(axis=0), "i": 1, "j": 2}


def wins(r: Any, d: Any = SCHEDULE) -> Any:
    return 1 / (1 + np.exp(-d @ r))


def information(r: Any, d: Any = SCHEDULE) -> Any:
    return d.T * wins(r, d) * (1 - wins(r, d)) @ d


def leverage(r: Any, d: Any = SCHEDULE) -> Any:
    """The diagonal of the projection on to the weighted duels."""
    weighted = d * np.sqrt(wins(r, d) * (1 - wins(r, d)))[:, None]
    return np.sum(np.linalg.qr(weighted[:, 1:])[0] ** 2, axis=1)


def slope(f: Callable[[Any], Any], r: Any, player: int) -> Any:
    """The derivative in one player's score, by Cauchy's integral round a small circle."""
    moves = 0.2 * np.exp(2j * np.pi * np.arange(16) / 16)
    return np.mean([f(r + move * PLAYERS[player]) / move for move in moves])


def by_duel(**columns: Any) -> Values:
    def entry(column: Any) -> Callable[[int], Any]:
        return lambda duels: column[duels]

    found = {name.replace("T", r"d^{\mathsf T}"): entry(one) for name, one in columns.items()}
    return found | {r"\text{duels}": range(len(columns["p"]))}


@steps.section(
    r"\mathrm{E}(\hat", over={"nu": (1, 3), "sigma": (0.5, 2.0)}, definitions=["t_{ij} ="]
)
def estimated_error(p: Point) -> Values:
    n = p.nu + 1
    return p.random(
        lambda **runs: {r"\hat\sigma": np.std([*runs.values()], ddof=1) / math.sqrt(n)},
        **{f"x_{run}": gaussian(0, p.sigma * math.sqrt(n), 3) for run in range(n)},
    )


@steps.section(
    r"\frac{2\,(\sigma_i^2",
    over={"sigma_i": (0.5, 2.0), "sigma_j": (0.5, 2.0), "nu_i": (2, 9), "nu_j": (2, 9)},
)
def welch(p: Point) -> Values:
    """Each estimate is the mean of ν squared Gaussians, and the two are independent."""
    positive(p, "sigma_i", "sigma_j", "nu_i", "nu_j")
    variance = r"\mathrm{Var}(A^2)/\nu_i + \mathrm{Var}(B^2)/\nu_j"
    return p.random(A=gaussian(0, p.sigma_i), B=gaussian(0, p.sigma_j), U=gaussian()) | {
        "nu_{ij}": rf"\frac{{\mathrm{{Var}}(U^2\,\mathrm{{E}}(A^2 + B^2))}}{{{variance}}}"
    }


@steps.section("C_{ij} =", over={"n": (4, 12)})
def shared_items(p: Point) -> Values:
    x, known = table(p, p.n)
    C, gaps = np.cov(x.T) / p.n, x[:, 0] - x[:, 1]
    t = gaps.mean() / (gaps.std(ddof=1) / math.sqrt(p.n))
    return known | {"C": indexed(lambda i, j: C[i - 1, j - 1]), "t_{ij}": t}


@steps.section(r"-\frac{U", over={"n": (8, 20), "n_g": (1, 5)}, means={r"-\frac": r"\text{change}"})
def one_cluster(p: Point) -> Values:
    x = p.rng.normal(size=p.n)
    return {"U_{gi}": np.sum(x[: p.n_g] - x.mean()), r"\text{change}": x[p.n_g :].mean() - x.mean()}


@steps.section("eq-board-jackknife", over={"G": (3, 8)}, definitions=[r"\nu ="])
def jackknife(p: Point) -> Values:
    require(2 <= p.G <= 1000, "G must be from 2 to 1,000.")
    cluster = np.repeat(range(1, p.G + 1), p.rng.integers(1, 6, p.G))
    x, known = table(p, len(cluster))
    changes = np.array([x[cluster != g + 1].mean(axis=0) for g in range(p.G)]) - known["s"]
    return known | {
        "n": len(x),
        "n_g": lambda g: np.sum(cluster == g),
        "U": indexed(lambda g, i: np.sum((x - known["s"])[cluster == g, i - 1])),
        "C_{ij}": (p.G - 1) * changes.prod(axis=1).mean(),
    }


@steps.section("C_{ij} =", over={"B": (4, 12)})
def resamples(p: Point) -> Values:
    x, known = table(p, p.B)
    return known | {"C_{ij}": np.cov(x.T)[0, 1]}


@steps.section("p_{ij} =", over={"r_i": (0.0, 2.0), "r_j": (-1.0, 1.0)}, points=1)
def one_duel(p: Point) -> Values:
    return {"p_{ij}": reference.gumbel_pair(p.r_i - p.r_j, 1)}


def season(p: Point) -> tuple[Any, Any, Callable[[Any], Any]]:
    """Scores, outcomes, and the logarithm of the probability of those outcomes."""
    r, y = p.rng.normal(0, 0.5, 4), p.rng.permutation([0, 0, 1, 1, 1, 0])
    return r, y, lambda at: np.log(np.where(y, wins(at), wins(-at)).prod())


@steps.section(r"\ln\mathcal L", points=3)
def likelihood(p: Point) -> Values:
    r, y, log_likelihood = season(p)
    return by_duel(y=y, p=wins(r)) | {r"\ln\mathcal L": log_likelihood(r)}


steps.section(r"\Big(\frac yp", over={"y": (0.0, 1.0), "p": (0.1, 0.9)})


@steps.section("U =", points=3)
def derivatives(p: Point) -> Values:
    r, y, log_likelihood = season(p)
    return by_duel(y=y, p=wins(r), d=SCHEDULE[:, 0], T=SCHEDULE[:, 1]) | {
        "U": slope(log_likelihood, r, 0).real,
        "H": -slope(lambda at: slope(log_likelihood, at, 0), r, 1).real,
    }


@steps.section("h =", points=3)
def one_leverage(p: Point) -> Values:
    r, d = season(p)[0], SCHEDULE[0]
    form = d @ np.linalg.pinv(information(r), 1e-9) @ d
    return {"h": leverage(r)[0], "p": wins(r)[0], r"d^{\mathsf T} H^+ d": form}


@steps.section(r"\sum_{\text{duels}}", means={r"\sum": r"\text{the gradient}"}, points=3)
def firth(p: Point) -> Values:
    """Firth's method adds half the logarithm of the information's determinant to ln L."""
    r, y, log_likelihood = season(p)

    def penalised(at: Any) -> Any:
        return log_likelihood(at) + np.log(np.linalg.det(information(at)[1:, 1:])) / 2

    duels = by_duel(y=y, p=wins(r), d=SCHEDULE[:, 0], h=leverage(r))
    return duels | {r"\text{the gradient}": slope(penalised, r, 0).real}


@steps.section(
    "C =",
    reads={
        r"H^+ \operatorname{Var}(U)\,H^+": r"\sum_k \sum_l H^+_{ak} \mathrm{Cov}(U_k, U_l) H^+_{lb}"
    },
)
def sandwich(p: Point) -> Values:
    r = season(p)[0]
    inverse = np.linalg.pinv(information(r), 1e-9)
    outcomes = [(y, np.where(y, wins(r), wins(-r)).prod()) for y in product((0, 1), repeat=6)]
    return {
        **p.random(lambda y: {"U": (U := (y - wins(r)) @ SCHEDULE), "Z": inverse @ U}, y=outcomes),
        **dict.fromkeys("kl", range(1, 5)),
        "a": 1,
        "b": 2,
        "H^+": indexed(lambda k, m: inverse[k - 1, m - 1]),
        "C": r"\mathrm{Cov}(Z_a, Z_b)",
    }


@steps.section(r"\operatorname{Var}(U)", approximations={r"\mathrm{Var}": 0.1})
def residuals(p: Point) -> Values:
    """A long season. Each outcome is the mean of two games, so that many duels are drawn."""
    r, d = season(p)[0], np.tile(SCHEDULE, (700, 1))
    won = wins(r, d)
    y = p.rng.binomial(2, won) / 2
    variance = d[:, 0] ** 2 @ (won * (1 - won) / 2)
    duels = by_duel(y=y, p=won, h=leverage(r, d), d=d[:, 0], T=d[:, 0])
    return duels | {r"\operatorname{Var}(U)": variance}


@steps.section(r"m \sum", over={"m": (1, 4), "N": (3, 8), "i": (1, 3)})
def round_robin(p: Point) -> Values:
    s = p.rng.normal(size=p.N)
    strength = np.exp(s)
    share = indexed(lambda i, j: strength[i - 1] / (strength[i - 1] + strength[j - 1]))
    return {"s": s, "p": share, "j": range(1, p.N + 1)}
