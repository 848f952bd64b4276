"""The values for the displays of "Simulations, and the accuracy of the approximations"."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ranking_lib.reference import book, zuk
from tools.steps import Chapter, Point, Values, equally_likely
from tools.steps.common import below, density, ranks, root, typical

steps = Chapter()
N, K = 1000, 100  # The chapter's example, in which the noise is as large as the signal.


@cache
def moments(redraw: bool) -> tuple[float, float]:
    mean, sd = book.overlap_moments(zuk.gaussian(1), book.gaussian_noise(1), N, K, redraw=redraw)
    return float(mean), float(sd)


@cache
def at_least() -> Any:
    """The exact probability of sharing at least j, for j from 1 to K.

    That needs the j-th highest of the true top to beat the (K - j + 1)-th highest of the rest.
    """
    r, x = typical(N), np.linspace(-1, 6, 351)

    def at_most(group: Any) -> Any:
        counts = np.outer(np.arange(K) == 0, np.ones_like(x))
        for out in below(x - group[:, None]):
            counts[1:] = counts[1:] * out + counts[:-1] * (1 - out)
            counts[0] *= out
        return counts.cumsum(axis=0)

    top, rest = at_most(r[:K]), at_most(r[K:])[::-1]
    return np.sum(np.diff(top) * (rest[:, 1:] + rest[:, :-1]) / 2, axis=1)


@steps.section(r"\operatorname{Var}\Big(", over={"B": (2, 4)})
def repeats(p: Point) -> Values:
    overlaps = equally_likely(product(p.rng.random(3), repeat=p.B))
    return {"Sigma_f": r"\sqrt{\mathrm{Var}(f_1)}"} | p.random(f=overlaps)


@steps.section(r"\operatorname{Var} f")
def total_variance(p: Point) -> Values:
    return p.random(
        lambda r, Z: {"f": zuk.overlap(ranks(r), ranks(np.add(r, Z)), 2)},
        r=equally_likely([(0, 0.1, 0.2, 0.3), (0, 0.7, 1.8, 2.5), (0, 3, 6, 9)]),
        Z=equally_likely(product((-1, 1), repeat=4)),
    )


@steps.section(r"\operatorname{Var}\mathrm{E}", approximations={r"\mathrm{Var}": 0.15})
def between_sets(p: Point) -> Values:
    """The mean overlap of each of 2,000 sets of scores, at the threshold that K of them pass."""
    r, grid = -np.sort(p.rng.normal(size=(2000, N))), np.linspace(-9, 9, 1801)
    x = np.full((len(r), 1), 1.8)
    for _ in range(3):  # Newton's method
        passes = np.interp(r - x, grid, below(grid))
        x += ((passes.sum(axis=1) - K) / density(r - x).sum(axis=1))[:, None]
    return {
        r"\operatorname{Var}\mathrm{E}(f \mid r)": passes[:, :K].mean(axis=1).var(),
        r"\Sigma_{f,\text{redrawn}}": moments(True)[1],
        r"\Sigma_{f,\text{fixed}}": moments(False)[1],
    }


def tail(p: Point) -> Values:
    mean, sd = moments(False)
    return {r"\Pr(\text{at least } j \text{ shared})": at_least()[p.j - 1], "K": K} | {
        "f_0": mean,
        "Sigma_f": sd,
    }


TARGET = {"j": (40, 50)}
steps.section(r"\frac{\mathrm{E}", definitions=[r"\frac{\mathrm{E}"])
steps.section(r"\Pr(", over=TARGET, approximations={r"\Pr(": 0.25})(tail)
steps.section(r"\Pr(", over=TARGET, approximations={r"\Pr(": 0.02})(tail)


@steps.section(r"\frac12 \sum", over={"K": (2, 6)}, means={r"\frac12": r"\text{the largest error}"})
def total_variation(p: Point) -> Values:
    approximate, exact = p.rng.dirichlet(np.ones(p.K + 1), 2)
    events = np.array(list(product((0, 1), repeat=p.K + 1)))
    return {
        r"\Pr_{\text{approximate}}(j \text{ shared})": lambda j: approximate[j],
        r"\Pr_{\text{exact}}(j \text{ shared})": lambda j: exact[j],
        r"\text{the largest error}": np.abs(events @ (approximate - exact)).max(),
    }


@steps.section(
    r"\text{largest error}",
    approximations={r"\text{largest error}": 0.05},
    definitions=[r"K\Sigma_f \ge"],
)
def largest_error(_: Point) -> Values:
    mean, sd = moments(False)
    errors = at_least() - below((mean - np.arange(1, K + 1) / K) / sd)
    return {r"\text{largest error}": np.abs(errors).max(), "K": K, "Sigma_f": sd}


@steps.section("B =")
def repeats_needed(_: Point) -> Values:
    return {"B": root(lambda B: 0.04 / B**0.5 - 0.001, 1, 1e6)}
