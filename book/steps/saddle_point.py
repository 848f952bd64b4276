"""The values against which the displays of "The overlap for large N" are evaluated."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import mpmath as mp
import numpy as np

from ranking_lib.checks import Estimate, mean_of, variance_of
from ranking_lib.reference import book, zuk
from tools.steps import Chapter, Point, Values
from tools.steps.common import below, density, positive, require, root, rule, typical
from tools.steps.common import upper_quantile as cut

steps = Chapter()
MODEL = {"sigma": (0.7, 1.5), "alpha": (0.1, 0.3)}
LARGE = {**MODEL, "N": (1000, 2000)}
LISTS = {"sigma": (0.9, 1.1), "N": (190, 210), "K": (39, 41), "j": (20, 23)}
COINS = {"P": (0.3, 0.45), "N": (20, 26), "k": (5, 10)}
FAR = 9  # The true scores are standard Gaussians, and none lies farther out.


@cache
def paper(sigma: float, alpha: float) -> zuk.LargeN:
    require(sigma > 0 and 0 < alpha < 1, "sigma must be positive, and alpha between 0 and 1.")
    return zuk.LargeN(zuk.gaussian(1), sigma, alpha)


@cache
def at_peak(sigma: float, alpha: float) -> tuple[float, float, Any]:
    """The threshold, the overlap and the Hessian R, from the reference."""
    x_0, f_0 = paper(sigma, alpha).peak
    return float(x_0), float(f_0), paper(sigma, alpha).derivatives(x_0, 0, 0, f_0)[1]


def determinants(R: Any) -> Values:
    return {"|H|": abs(mp.det(R[:3, :3])), "|R|": abs(mp.det(R))}


def integrands(sigma: float, alpha: float, x: float) -> Values:
    """What the chapter's integrals over the true scores need."""
    paper(sigma, alpha)
    return {
        "x": x,
        "r_alpha": cut(alpha),
        r"\text{top}": (cut(alpha), FAR),
        r"\text{rest}": (-FAR, cut(alpha)),
        r"\text{all}": (-FAR, cut(alpha), FAR),
        "q": lambda r: density(r),
        "P": r"\Phi((x - r)/\sigma)",
        "P_x": lambda r: density(x - r, sigma),
        "t": r"u + w\,\mathbf 1\{r > r_\alpha\}",
        "D": r"1 + P\,(e^t - 1)",
        r"\tilde P": r"\frac{P e^t}D",
    }


def peak(p: Point) -> Values:
    x_0, f_0, _ = at_peak(p.sigma, p.alpha)
    return integrands(p.sigma, p.alpha, x_0) | {"x_0": x_0, "f_0": f_0}


def exponent(sigma: float, alpha: float, x: float, u: Any, w: Any, f: float) -> Any:
    """F at the tilts u and w, which may be complex arrays: minus a log generating function."""
    r, dr = rule([*np.linspace(-FAR, FAR, 7), cut(alpha)])
    out = below((x - r) / sigma)
    tilt = np.exp(np.expand_dims(u, -1) + np.multiply.outer(w, r > cut(alpha)))
    return u * (1 - alpha) + w * alpha * (1 - f) - np.log(1 - out + out * tilt) @ (density(r) * dr)


def slope(f: Callable[[Any], Any], at: Any, along: Any = 1) -> Any:
    """A derivative by central differences of the sixth order."""
    weights, step = {1: 45, 2: -9, 3: 1}, 5e-3
    rises = [c * (f(at + n * step * along) - f(at - n * step * along)) for n, c in weights.items()]
    return sum(rises) / (60 * step)


def gradient(f: Callable[[Any], Any], at: Any) -> Any:
    return np.array([slope(f, at, along) for along in np.eye(len(at))])


def saddle(sigma: float, alpha: float, f: float) -> tuple[Any, float, Any]:
    """The point (x, u, w) at which the exponent is flat, its value there, and its Hessian."""
    require(0 < f < 1, "The overlap must lie strictly between 0 and 1.")

    def F(at: Any) -> Any:
        return exponent(sigma, alpha, *at, f)  # type: ignore[call-arg]

    at = np.array([cut(alpha) * math.hypot(1, sigma), 0, 0])
    for _ in range(40):
        now = gradient(F, at)
        H = np.array([gradient(F, at + h) - gradient(F, at - h) for h in 1e-3 * np.eye(3)]) / 2e-3
        at -= (move := np.linalg.solve(H, now)) / max(1, abs(move).max())
        if abs(move).max() < 1e-10:
            return at, F(at), H
    raise ValueError("No saddle point was found at these values.")


@cache
def exact_G(sigma: float, N: int, K: int) -> Any:
    """G at each number shared, for N quantiles, by counting at each threshold."""
    require(0 < K < N <= 3000 and sigma > 0, "This needs 0 < K < N ≤ 3000 and a positive sigma.")
    x, dx = thresholds(sigma, N, K)
    counts = []
    for group in np.split(typical(N), [K]):
        C = np.zeros((K + 1, len(x)))
        C[0] = 1
        for out in below((x - group[:, None]) / sigma):
            C[1:], C[0] = out * C[1:] + (1 - out) * C[:-1], out * C[0]
        counts.append(C)
    return counts[0] * counts[1][::-1] @ dx


def thresholds(sigma: float, N: int, K: int) -> tuple[Any, Any]:
    """A grid over the measured scores at which the list's threshold can fall."""
    x = (cut(K / N) + np.linspace(-8, 8, 33) / math.sqrt(min(K, N - K))) * math.hypot(1, sigma)
    return x, np.full(len(x), x[1] - x[0])


def measured(p: Point, N: int, K: int, repeats: int, redraw: bool = False) -> tuple[Any, Any]:
    """The number shared, and the gap at the threshold, in each simulated measurement."""
    require(0 < K < N <= 20_000, "The simulation needs a list of 1 to N - 1, and N ≤ 20,000.")
    r = -np.sort(p.rng.normal(size=(repeats, N))) if redraw else typical(N)
    s = r + p.rng.normal(0, p.sigma, (repeats, N))
    first_out, last_in = np.partition(s, [N - K - 1, N - K])[:, N - K - 1 : N - K + 1].T
    return (s[:, :K] >= last_in[:, None]).sum(axis=1), last_in - first_out


def mean_overlap(p: Point) -> Estimate:
    K = round(4000 * p.alpha)
    return mean_of(measured(p, 4000, K, 100)[0] / K)


def overlap_variance(p: Point, redraw: bool = False) -> Estimate:
    K = round(p.N * p.alpha)
    return variance_of(measured(p, p.N, K, 1500, redraw)[0] / K)


def weighted_by_gap(p: Point, normalised: bool = False) -> Estimate:
    shared, gap = measured(p, p.N, p.K, 25_000)
    return mean_of(gap * (shared == p.j) * (p.K / gap.mean() if normalised else 1))


def left_out_of_top(p: Point) -> Estimate:
    """Weigh each measurement by its tilt, which is exp(t) if it is below the threshold."""
    (x, u, w), r = saddle(p.sigma, p.alpha, p.f)[0], p.rng.normal(size=200_000)
    is_out, out = r + p.rng.normal(0, p.sigma, len(r)) < x, below((x - r) / p.sigma)
    return mean_of((r > cut(p.alpha)) * is_out / (out + (1 - out) * math.exp(-u - w)))


steps.section(r"\int_{r_\alpha}", over=MODEL, points=1)(peak)
steps.section(
    "eq-overlap-peak",
    over=MODEL,
    simulations={"f_0 =": mean_overlap},
    definitions=["b_1 =", "b_2 =", "b ="],
    points=1,
)(peak)


@steps.section(
    r"\text{number shared}",
    over=LARGE,
    approximations={r"\text{number shared}": "eq-overlap-spread", r"\operatorname{Var}": 0.02},
    definitions=["v_1 =", "v_2 ="],
    reads={
        r"\sum_{\text{top}}": r"\sum_{i=1}^K",
        r"\sum_{\text{rest}}": r"\sum_{i=K+1}^N",
        "P_i(": r"P_i\,(",
    },
    points=1,
)
def counting(p: Point) -> Values:
    values, (T, h) = peak(p), p.rng.integers(2, size=(2, 12))
    r, dr = rule(np.linspace(values["r_alpha"], FAR, 6))
    near = density(r) * density(values["x_0"] - r, p.sigma) @ dr
    out = below((values["x_0"] - typical(p.N)) / p.sigma)
    return values | {
        "K": round(p.N * p.alpha),
        "i": range(1, 13),
        "T": T,
        "h": h,
        "b": near / density(values["x_0"], math.hypot(1, p.sigma)),
        "P_i": lambda i: out[i - 1],
        r"\operatorname{Var}(\text{number shared})": (p.N * p.alpha * spread(p)) ** 2,
    }


def spread(p: Point) -> float:
    """The standard deviation of the overlap by the paper's route, from two determinants."""
    positive(p, "N")
    size = determinants(at_peak(p.sigma, p.alpha)[2])
    return math.sqrt(size["|H|"] / (p.N * size["|R|"]))


def direct_spread(p: Point, redraw: bool = False) -> float:
    noise, K = book.gaussian_noise(p.sigma), p.N * p.alpha
    return book.overlap_moments(zuk.gaussian(1), noise, p.N, K, redraw=redraw)[1]


@steps.section(
    "eq-overlap-spread",
    over=LARGE,
    simulations={"eq-overlap-spread": overlap_variance},
    definitions=["a ="],
    points=1,
)
def fixed_variance(p: Point) -> Values:
    return peak(p) | {r"\Sigma_f^2": spread(p) ** 2}


@steps.section(
    r"\text{number shared}",
    over={"a": (0.1, 0.9), "b": (0.1, 0.9), "K": (3, 9)},
    approximations={r"\text{number shared}": "eq-overlap-redrawn"},
)
def counting_twice(p: Point) -> Values:
    T, h = p.rng.integers(2, size=(2, 12))
    return {"i": range(1, 13), "T": T, "h": h}


@steps.section(
    "eq-overlap-redrawn",
    over=LARGE,
    simulations={"eq-overlap-redrawn": partial(overlap_variance, redraw=True)},
    points=1,
)
def redrawn_variance(p: Point) -> Values:
    values = peak(p)
    both = p.alpha * values["f_0"]
    one, neither = p.alpha - both, 1 - 2 * p.alpha + both
    cells = [((1, 1), both), ((1, 0), one), ((0, 1), one), ((0, 0), neither)]
    return values | {
        **p.random(lambda cell: dict(zip("Th", cell, strict=True)), cell=cells),
        r"P(x_0, r_\alpha, \sigma)": zuk.P(values["x_0"], values["r_alpha"], p.sigma),
        r"\Sigma_f^2": direct_spread(p, redraw=True) ** 2,
    }


def bowl(p: Point) -> Values:
    """F is c cosh x, whose minimum is at 0."""
    positive(p, "c")
    return {"F": lambda x: p.c * math.cosh(x), "F''": lambda x: p.c * math.cosh(x), "x^*": 0}


steps.section("F(x)", over={"c": (1.0, 2.0), "x": (0.2, 0.5)}, approximations={"F(x)": 0.003})(bowl)
steps.section(
    "eq-saddle-laplace",
    over={"c": (1.0, 2.0), "N": (15, 60)},
    approximations={"eq-saddle-laplace": 0.01},
)(lambda p: bowl(p) | {"x": (-8, 0, 8)})
steps.section(
    "F(u, v)",
    over=dict.fromkeys(["F_{uu}", "F_{uv}", "F_{vv}"], (0.5, 3.0)),
    definitions=["F(u, v)"],
)


def coins(p: Point) -> Values:
    """Of N coins, k show heads. F is the exponent at the tilt u, which makes k the mean."""
    require(0 < p.k < p.N and 0 < p.P < 1, "This needs 0 < k < N, and P between 0 and 1.")
    odds = root(lambda u: p.N / (1 + (1 / p.P - 1) * math.exp(-u)) - p.k, -40, 40)
    return {
        "i": 1j,
        "f": p.k / p.N,
        "u": p.drawn.get("u", odds),
        "F": r"\left. F(y) \right|_{y = iu}",
        r"\frac{d^2F}{dy^2}": r"\left. \frac{d^2}{dy^2}[F(y)] \right|_{y = iu}",
        r"\Pr(Nf \text{ heads})": math.comb(p.N, p.k) * p.P**p.k * (1 - p.P) ** (p.N - p.k),
    }


steps.section(
    r"\Pr(Nf",
    over={"P": (0.3, 0.6), "N": (5, 9), "k": (1, 4), "u": (-1.0, 1.0)},
    definitions=["F(y)", r"\tilde P ="],
)(coins)
steps.section("e^u =", over=COINS)(coins)
steps.section(
    "eq-saddle-coins",
    over=COINS,
    approximations={"eq-saddle-coins": 0.02},
    simulations={"eq-saddle-coins": lambda p: mean_of(p.rng.binomial(p.N, p.P, 10**6) == p.k)},
)(coins)


def two_integrals(p: Point) -> Values:
    theory = paper(p.sigma, p.alpha)
    return integrands(p.sigma, p.alpha, p.x) | {
        "i": 1j,
        r"g_{\text{top}}": theory.g(True, p.x, p.y, p.z),
        r"g_{\text{rest}}": theory.g(False, p.x, p.y, 0),
    }


ANGLES = {**MODEL, "x": (0.5, 1.5), "y": (0.2, 1.0), "z": (0.2, 1.0)}
steps.section("eq-saddle-groups", over=ANGLES, points=1)(two_integrals)


@steps.section(
    "eq-saddle-integral",
    over=LISTS,
    approximations={"eq-saddle-integral": 0.02},
    simulations={"eq-saddle-integral": weighted_by_gap},
    points=1,
)
def triple_integral(p: Point) -> Values:
    """An adaptive rule would take minutes in three dimensions, so the integral gets a grid."""
    G, (x, dx) = exact_G(p.sigma, p.N, p.K), thresholds(p.sigma, p.N, p.K)
    require(0 < p.j < p.K, "The number shared, j, must lie strictly between 0 and K.")
    x, dx = x[9:-9], dx[9:-9]  # Farther out the grid of angles would add only its own error.
    angles = np.linspace(-1, 1, 41) * min(14 / math.sqrt(p.K), 3)
    u, w = np.meshgrid(-1j * angles, -1j * angles)
    F = np.array([exponent(p.sigma, p.K / p.N, at, u, w, p.j / p.K) for at in x])
    total = np.exp(-p.N * F).sum(axis=(1, 2)).real @ dx * (angles[1] - angles[0]) ** 2
    signs = r"\int_{-\infty}^\infty dx \iint_{-\pi}^\pi \frac{dy\,dz}{(2\pi)^2}\,e^{-NF}"
    return {"G(f)": G[p.j], signs: total / (2 * math.pi) ** 2}


def exponent_by_sampling(p: Point) -> Estimate:
    """The integral over the true scores as a mean over random ones."""
    r = p.rng.normal(size=100_000)
    out, tilt = below((p.x - r) / p.sigma), np.exp(p.u + p.w * (r > cut(p.alpha)))
    linear = p.u * (1 - p.alpha) + p.w * p.alpha * (1 - p.f)
    return mean_of(linear - np.log(1 - out + out * tilt))


@steps.section(
    "eq-saddle-exponent",
    over={**MODEL, "x": (-1.5, -1.0), "u": (1.0, 2.0), "w": (0.5, 1.0), "f": (0.2, 0.8)},
    simulations={"eq-saddle-exponent": exponent_by_sampling},
    points=1,
)
def imaginary_angles(p: Point) -> Values:
    """At y = iu and z = iw, as at the saddle point, the exponent is real."""
    theory, y, z = paper(p.sigma, p.alpha), 1j * p.u, 1j * p.w
    return {
        "i": 1j,
        "y": y,
        "z": z,
        r"g_{\text{top}}": theory.g(True, p.x, y, z),
        r"g_{\text{rest}}": theory.g(False, p.x, y, 0),
        "F": exponent(p.sigma, p.alpha, p.x, p.u, p.w, p.f),
    }


@steps.section(
    "F = u",
    over={**MODEL, "x": (0.5, 1.5), "u": (-1.0, -0.2), "w": (1.2, 2.0), "f": (0.2, 0.8)},
    points=1,
)
def tilted(p: Point) -> Values:
    at = np.array([p.x, p.u, p.w, p.f])
    slopes = gradient(lambda at: exponent(p.sigma, p.alpha, *at), at)
    return integrands(p.sigma, p.alpha, p.x) | {
        "F": paper(p.sigma, p.alpha).F(p.x, 1j * p.u, 1j * p.w, p.f).real,
        **{rf"\frac{{\partial F}}{{\partial {v}}}": s for v, s in zip("xuwf", slopes, strict=True)},
    }


@steps.section(
    "eq-saddle-equations",
    over={**MODEL, "f": (0.15, 0.3)},
    simulations={"eq-saddle-equations": left_out_of_top},
    points=1,
)
def solved(p: Point) -> Values:
    require(0 < p.f < 1, "The overlap f must lie strictly between 0 and 1.")
    x, u, w = map(float, paper(p.sigma, p.alpha).saddle(p.f))
    return integrands(p.sigma, p.alpha, x) | {"u": u, "w": w}


steps.section(
    r"\frac{\partial F}{\partial f}",
    over={**MODEL, "x": (0.5, 1.5), "u": (-1.0, -0.2), "w": (1.2, 2.0), "f": (0.2, 0.8)},
    reads={r"-\alpha w = 0": r"-\alpha w"},  # That it is 0 is the equation to be solved.
    points=1,
)(tilted)


def laplace_values(p: Point) -> Values:
    """For j shared objects: the exact G, and what Laplace's method needs."""
    G, alpha = exact_G(p.sigma, p.N, p.K), p.K / p.N
    (_, F, H), (_, _, R) = saddle(p.sigma, alpha, p.j / p.K), at_peak(p.sigma, alpha)
    return {
        "G(f)": G[p.j],
        r"\int_0^1 G(f)\,df": G.sum() / p.K,
        r"P_{\sigma,\alpha}(f)": p.K * G[p.j] / G.sum(),
        "F(f)": F,
        "F(f_0)": 0,
        "|H|": abs(np.linalg.det(H)),
        "|R|": determinants(R)["|R|"],
    }


steps.section("G(f)", over=LISTS, approximations={"G(f)": 0.05, r"\int_0^1": 0.05}, points=1)(
    laplace_values
)
steps.section(
    "eq-saddle-law",
    over=LISTS,
    approximations={"eq-saddle-law": 0.05},
    simulations={"eq-saddle-law": partial(weighted_by_gap, normalised=True)},
    points=1,
)(laplace_values)


@steps.section(
    "F(f) -", over={**MODEL, "step": (0.005, 0.02)}, approximations={"F(f) -": 0.02}, points=1
)
def near_the_peak(p: Point) -> Values:
    _, f_0, R = at_peak(p.sigma, p.alpha)
    F = {"F": lambda f: saddle(p.sigma, p.alpha, f)[1]}
    return {"f_0": f_0, "f": f_0 + p.step, **F, **determinants(R)}


@steps.section(
    "eq-saddle-gaussian",
    over=LARGE,
    approximations={r"f \sim": "eq-saddle-gaussian"},
    simulations={r"\Sigma_f^2": overlap_variance},
    points=1,
)
def gaussian_variance(p: Point) -> Values:
    return determinants(at_peak(p.sigma, p.alpha)[2]) | {r"\Sigma_f^2": direct_spread(p) ** 2}


@steps.section(r"\frac{\partial \tilde P}", over={**MODEL, "x": (0.5, 1.5), "r": (-1.0, 2.0)})
def no_tilt(p: Point) -> Values:
    return integrands(p.sigma, p.alpha, p.x) | {"t": 0.0, "P_x": density(p.x - p.r, p.sigma)}


@steps.section(
    "R(1, 1)", over=LARGE, inert=[f"R({i}, {j})" for i in "1234" for j in "1234"], points=1
)
def hessian(p: Point) -> Values:
    R = at_peak(p.sigma, p.alpha)[2]
    return peak(p) | determinants(R) | {"R": lambda i, j: R[i - 1, j - 1]}


steps.section("N! =", over={"N": (10, 30)}, approximations={r"N! \approx": 0.01})


@steps.section(r"v_1 = \alpha^2", over={"N": (20, 40), "K": (3, 9)}, points=1)
def no_signal(p: Point) -> Values:
    """The overlap is hypergeometric, and (N - 1)/N turns its variance into that for large N."""
    ways = [math.comb(p.K, j) * math.comb(p.N - p.K, p.K - j) for j in range(p.K + 1)]
    overlaps = [(j / p.K, count / sum(ways)) for j, count in enumerate(ways)]
    return integrands(1, p.K / p.N, 0) | {
        **p.random(f=overlaps),
        "alpha": p.K / p.N,
        "P": 1 - p.K / p.N,
        r"\Sigma_f^2": r"\frac{N - 1}N \operatorname{Var} f",
    }


def along_the_saddles(sigma: float, alpha: float, f: float) -> Values:
    at = saddle(sigma, alpha, f)[0]
    return {
        "w": at[2],
        r"\frac{dF}{df}": slope(lambda f: saddle(sigma, alpha, f)[1], f, 0.3) / 0.3,
        r"\frac{\partial F}{\partial f}": slope(partial(exponent, sigma, alpha, *at), f),
    }


steps.section(r"\frac{dF}{df}", over={**MODEL, "f": (0.15, 0.3)}, points=1)(
    lambda p: along_the_saddles(p.sigma, p.alpha, p.f)
)


@steps.section(r"\ln\frac", approximations={r"\ln\frac": 0.02})
def ratio_of_probabilities(p: Point) -> Values:
    exact = {r"P_{\sigma,\alpha}": lambda f: exact_G(1, 2000, 200)[round(200 * f)], "N": 2000}
    return along_the_saddles(1, 0.1, 0.3) | exact
