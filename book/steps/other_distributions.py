"""The values for the displays of "Non-Gaussian scores and noise"."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tools.steps import Chapter, Point, Values, gaussian
from tools.steps.common import (
    below,
    both_below,
    density,
    gaussian_mean,
    integral,
    positive,
    require,
    root,
    tail,
    upper_quantile,
)

steps = Chapter()
NOISE = {"sigma": (0.3, 1.0)}
TAIL = {"eta": (0.5, 2.0), "sigma": (0.3, 1.0)}
CUT = {**TAIL, r"r_\alpha": (3.0, 5.0)}


def mixed(p: Point, of_gaussian: Callable[[float], Any]) -> Any:
    """The mean over noise that is not Gaussian: a fifth of the errors are three times as large."""
    positive(p, "sigma")
    return 0.8 * of_gaussian(p.sigma) + 0.2 * of_gaussian(3 * p.sigma)


def model(p: Point) -> Values:
    return {
        "q": lambda r: density(r),
        "P": lambda x, r: mixed(p, lambda sd: below((x - r) / sd)),
        "P_x": lambda x, r: mixed(p, lambda sd: density(x - r, sd)),
    }


def both_lower(p: Point, r: float, s: float) -> float:
    """The probability that an object's true score is below r, and its measured score below s."""
    return mixed(p, lambda sd: both_below(r, s / math.hypot(1, sd), 1 / math.hypot(1, sd)))


@steps.section("eq-other-pass", over={**NOISE, "alpha": (0.02, 0.3)}, definitions=["eq-other-pass"])
def overlap(p: Point) -> Values:
    cut = upper_quantile(p.alpha)
    x = root(lambda x: mixed(p, lambda sd: below(-x / math.hypot(1, sd))) - p.alpha, -30, 30)
    return model(p) | {"x_0": x, r"r_\alpha": cut, "f_0": both_lower(p, -cut, -x) / p.alpha}


PAIR = {"r_1": (-1.0, 0.0), "r_2": (0.1, 1.0), **NOISE}


@steps.section(r"\Pr(\tau", over={**PAIR, "x": (-1.0, 1.0)})
def one_measured(p: Point) -> Values:
    lower = mixed(p, lambda sd: tail((p.r_1 - p.x) / sd))
    return model(p) | {r"\Pr(\tau_{12} = 1 \mid s_2 = x)": lower}


@steps.section("eq-other-pair", over=PAIR)
def pair(p: Point) -> Values:
    in_order = mixed(p, lambda a: mixed(p, lambda b: below((p.r_2 - p.r_1) / math.hypot(a, b))))
    return model(p) | {r"\Pr(\tau_{12} = 1)": in_order}


@steps.section("A(r, s)", over={"r": (-1.0, 1.0), "s": (-1.5, 1.5), **NOISE}, definitions=[r"\Pr"])
def one_object_fixed(p: Point) -> Values:
    return model(p) | {"A": lambda r, s: both_lower(p, r, s) + both_lower(p, -r, -s)}


def passing(p: Point, height: float) -> float:
    """The share measured this far above the cut or more, over α, by summing over true scores."""
    peak, reach = height - p.eta * p.sigma**2, 10 * p.sigma

    def terms(u: Any) -> Any:
        return p.eta * np.exp(-p.eta * u) * below((u - height) / p.sigma)

    return integral(terms, peak - reach, height + reach) + math.exp(-p.eta * (height + reach))


def rise(p: Point) -> float:
    positive(p, "eta", "sigma")
    require(p.eta * p.sigma <= 8, "The product of η and σ must be at most 8.")
    return root(lambda height: passing(p, height) - 1, -p.sigma, 5 * p.sigma)


@steps.section(r"\Pr(s", over={**CUT, "alpha": (0.001, 0.01), "x": (5.0, 7.0)}, points=2)
def exponential_tail(p: Point) -> Values:
    cut = p.drawn[r"r_\alpha"]
    return p.random(Z=gaussian(0, p.sigma, 20)) | {
        r"\Pr(s > x)": p.alpha * passing(p, p.x - cut),
        "x_0": cut + rise(p),
    }


@steps.section("eq-other-exponential", over=TAIL, points=2)
def exponential_overlap(p: Point) -> Values:
    # A member passes if its noise is above the threshold's height, or its own height makes that up.
    z = rise(p) / p.sigma
    return {"f_0": tail(z) + gaussian_mean(lambda w: np.exp(-p.eta * p.sigma * (z + w)), -z)}


steps.section(r"\eta u", over={**TAIL, "u": (0.1, 2.0)})


@steps.section("1 - P_i", over={"r_i": (0.0, 2.0), "x_0": (1.0, 2.0), "sigma_i": (0.3, 1.5)})
def unequal_noise(p: Point) -> Values:
    return {"1 - P_i": tail((p.x_0 - p.r_i) / p.sigma_i)}


@steps.section(r"\operatorname{Cov}", over=dict.fromkeys(["sigma_q", "sigma_i", "t_i"], (0.3, 2.0)))
def regression(p: Point) -> Values:
    return p.random(r_i=gaussian(0, p.sigma_q), Z=gaussian(0, p.sigma_i)) | {"s_i": "r_i + Z"}
