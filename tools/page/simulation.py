"""The first paper's simulation, with true scores and noise that the reader draws."""

from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import Any

import numpy as np

from ranking_lib._core.arrays import membership
from ranking_lib._core.monte_carlo import mean_of
from ranking_lib._core.validation import Array
from ranking_lib._model.simulation.inversions import inversions
from ranking_lib.plotting import BLUE

from .panel import INK, PALE, SEED, Box, Frame, axis, checked, functions, returned, series

TITLE = "Noise against a ranking"
BOXES = {
    "N": Box("Objects, N", 1000, 10, 20_000),
    "K": Box("List length, K", 100, 1, 20_000),
    "sigma": Box("Noise, σ", 0.5, 0.001, 1000),
    "repeats": Box("Repeats", 100, 10, 5000),
    "seed": SEED,
}
CHOICES: dict[str, tuple[str, list[str]]] = {}
EDITOR = "Your draws"
_STARTER = """\
def true_scores(rng, N):
    # {}
    return {}

def noise(rng, r):
    # {}
    return {}
"""
_SCORES = "Drawn once, and then held fixed.", "rng.normal(size=N)"
_NOISE = "Each repeat measures r + σ * noise(rng, r).", "rng.normal(size=len(r))"
STARTERS = {
    "Gaussian": _STARTER.format(*_SCORES, *_NOISE),
    "Uniform scores": _STARTER.format(
        "This width gives a standard deviation of 1.", "rng.uniform(0, 12**0.5, size=N)", *_NOISE
    ),
    "Exponential scores": _STARTER.format(
        "A few objects stand far above the rest.", "rng.exponential(size=N)", *_NOISE
    ),
    "Heavy-tailed noise": _STARTER.format(
        *_SCORES,
        "Student's t, scaled to a standard deviation of 1.",
        "rng.standard_t(3, size=len(r)) / 3**0.5",
    ),
    "Shared noise": _STARTER.format(
        *_SCORES,
        "All the objects share one part of their error.",
        "0.8 * rng.normal() + 0.6 * rng.normal(size=len(r))",
    ),
}

MOST_VALUES = 2_000_000  # objects × repeats, at each level of noise
LEVELS = 2.0 ** np.arange(-4, 5)  # the multiples of σ that are simulated
_OWN = len(LEVELS) // 2  # σ itself
_CURVE = 2.0 ** np.linspace(-4.5, 4.5, 37)  # and those at which the theory is drawn
_DRAWS = 200_000  # errors that stand for the noise's distribution, and pairs for all the pairs
_QUANTILES = 2000  # that stand for the gaps between two scores or two errors
_TOP = 500  # quantiles that stand for the true top of Gaussian scores
_UNDECIDED = 0.05  # objects between two thresholds that are close enough to interpolate
_AT_ONCE = 50_000  # scores


def run(code: str, **values: Any) -> Iterator[Frame]:
    """The figure with the theory alone, and then again as each level of noise is simulated."""
    N, K, sigma, repeats, seed = checked(BOXES, values)
    if K >= N:
        raise ValueError(f"K must be less than N, the number of objects, which is {N:,}.")
    if N * repeats > MOST_VALUES:
        raise ValueError(
            f"Objects × repeats may be at most {MOST_VALUES:,} here, and {N:,} × {repeats:,} is "
            "more. The library takes larger simulations."
        )
    true_scores, noise = functions(code, "true_scores", "noise")
    rng = np.random.default_rng(seed)
    r = _finite("true_scores", true_scores(rng, N), N)
    aside = rng.spawn(1)[0]  # for the theory and for ties, which so leave her draws as they are

    def errors(rng: np.random.Generator, rows: int) -> Array:
        return np.array([_finite("noise", noise(rng, r.copy()), N) for _ in range(rows)])

    z = errors(aside, -(-_DRAWS // N)).ravel()
    hers = theory(r, z, K, sigma * _CURVE, aside)
    gaussian = gaussian_theory(r.std(), z.std() * sigma * _CURVE, K / N)
    simulated: list[Array] = []
    yield _frame(sigma, K, hers, gaussian, simulated)
    for level in sigma * LEVELS:
        simulated.append(_simulate(r, level, lambda rows: errors(rng, rows), K, repeats, aside))
        yield _frame(sigma, K, hers, gaussian, simulated)


def _finite(name: str, values: Any, N: int) -> Array:
    numbers = returned(name, values, N, "object")
    if np.abs(numbers).max() > 1e100:
        raise ValueError(f"{name} returned a number that is infinite, or beyond 1e100.")
    return numbers


def _simulate(
    r: Array, sigma: float, errors: Callable[[int], Array], K: int, repeats: int, rng: Any
) -> Array:
    """A row of τ and a row of f, with a column for each repeat."""
    N, batches = len(r), []
    step = max(1, _AT_ONCE // N)
    for start in range(0, repeats, step):
        measured = r + sigma * errors(min(step, repeats - start))
        true_order = _best_first(np.broadcast_to(r, measured.shape), rng)
        true_ranks = _best_first(np.take_along_axis(measured, true_order, axis=1), rng)
        tau = 1 - inversions(true_ranks) / (N * (N - 1) // 2)
        batches.append([tau, np.mean(true_ranks[:, :K] < K, axis=1)])
    return np.hstack(batches)


def _best_first(scores: Array, rng: np.random.Generator) -> Array:
    """The order of each row, with ties broken at random."""
    order = np.argsort(-scores)
    if np.diff(np.take_along_axis(scores, order, axis=1)).all():
        return order
    return np.lexsort((rng.random(scores.shape), -scores))


def gaussian_theory(sigma_q: float, sigmas: Array, alpha: float) -> Array:
    """A row of the paper's eq. 5 and a row of its f_0, for Gaussian scores and Gaussian noise."""
    angles, standard = np.arctan2(sigma_q, sigmas), NormalDist()
    top = [-standard.inv_cdf(alpha * (i + 0.5) / _TOP) for i in range(_TOP)]
    # The measurements are Gaussian too, so in their own units the threshold is the true cut.
    lead = np.outer(np.sin(angles), top) + standard.inv_cdf(alpha)
    passing = np.vectorize(standard.cdf)(lead / np.cos(angles)[:, None])
    return np.array([0.5 + angles / np.pi, passing.mean(axis=1)])


def theory(r: Array, z: Array, K: int, sigmas: Array, rng: np.random.Generator) -> Array:
    """The same two rows for the fixed scores `r`, and noise of any shape.

    The errors are taken to be independent, and distributed as σ times the values in `z`. The
    library's integrals need a density and SciPy, and here there are only draws.
    """
    gaps, differences = _gaps(r, rng), _gaps(z, rng)
    r, z = np.sort(r), np.sort(z)
    top = membership(r, K)
    means = []
    for sigma in sigmas:
        # A pair is in order if its errors differ by less than its gap, and otherwise half the time.
        smaller = sum(
            np.searchsorted(sigma * differences, gaps, side) for side in ("left", "right")
        )
        tau = 0.5 + 0.5 * np.mean((gaps > 0) * smaller / (2 * len(differences)))
        means.append((tau, top @ _passing(r, sigma * z, K) / K))
    return np.transpose(means)


def _gaps(values: Array, rng: np.random.Generator) -> Array:
    """Evenly spaced quantiles of the distance between two different entries of `values`."""
    first = np.arange(_DRAWS) % len(values)
    second = (first + rng.integers(1, len(values), _DRAWS)) % len(values)
    step = _DRAWS // _QUANTILES
    return np.sort(np.abs(values[first] - values[second]))[step // 2 :: step]


def _passing(r: Array, errors: Array, K: int) -> Array:
    """Each object's probability of being measured above the threshold that K are expected to pass.

    The `errors` are in increasing order.
    """

    def above(x: float) -> Array:
        return 1 - np.searchsorted(errors, x - r) / len(errors)

    # Bisect. K or more objects pass the lower end, and fewer pass the upper one.
    cut = np.partition(r, -K)[-K]
    spare = 1e-9 * (abs(cut) + np.abs(errors[[0, -1]]).max()) or 1.0
    low, high = cut + errors[0] - spare, cut + errors[-1] + spare
    most, fewest = above(low), above(high)
    while (most - fewest).sum() > _UNDECIDED and low < (middle := (low + high) / 2) < high:
        if (passing := above(middle)).sum() >= K:
            low, most = middle, passing
        else:
            high, fewest = middle, passing
    # The measurements between the two ends, which may be a tie, share the places that are left.
    return fewest + (most - fewest) * (K - fewest.sum()) / (most - fewest).sum()


def _frame(sigma: float, K: int, hers: Array, gaussian: Array, simulated: list[Array]) -> Frame:
    """The figure so far. Only a finished one has a verdict."""
    grid, levels = sigma * _CURVE, sigma * LEVELS[: len(simulated)]
    x = axis("noise, σ", grid[0], grid[-1], {s: f"{s:.3g}" for s in sigma * LEVELS[::2]})
    measures = [
        ("τ", "Pairs in the right order", "pair agreement", 0.45),
        ("f", f"How much of the true top {K:,} is kept", "overlap", 0),
    ]
    panels, readouts, facts = [], [], {}
    for i, (symbol, title, name, lowest) in enumerate(measures):
        mean = np.array([runs[i].mean() for runs in simulated])
        sd = np.array([runs[i].std(ddof=1) for runs in simulated])
        bars = np.column_stack([mean - sd, mean + sd, mean * np.nan]).ravel()
        curves = [
            series("dashed", "Gaussian theory", PALE, grid, gaussian[i]),
            series("line", "theory for your draws", BLUE, grid, hers[i]),
            series("thin", "", INK, levels.repeat(3), bars),
            series("points", "simulated mean ± sd", INK, levels, mean),
        ]
        y = axis(f"{name}, {symbol}", min([lowest, *mean]), 1.02)
        panels.append({"title": title, "x": x, "y": y, "series": curves, "radius": 3})
        theory, normal = (np.interp(sigma * LEVELS, grid, row[i]) for row in (hers, gaussian))
        found, text = {"theory": theory[_OWN], "gaussian": normal[_OWN]}, "…"
        if len(simulated) > _OWN:
            estimate = mean_of(simulated[_OWN][i])
            found |= {"mean": estimate.value, "gap": np.abs(mean - theory[: len(mean)]).max()}
            text = str(estimate)
        readouts += [(f"{symbol}, simulated", text), (f"{symbol}, theory", f"{theory[_OWN]:.3f}")]
        facts[name.split()[-1]] = found
    verdict = ""
    if len(simulated) == len(LEVELS):
        tau, f = facts.values()
        verdict = (
            f"These numbers are for σ = {sigma:g}, and each ± is a standard error. The Gaussian "
            f"theory gives τ = {tau['gaussian']:.3f} and f = {f['gaussian']:.3f}. Over all the "
            "levels of noise, the largest gap between a point and its solid curve is "
            f"{tau['gap']:.3f} for τ and {f['gap']:.3f} for f."
        )
    return {"panels": panels, "readouts": readouts, "verdict": verdict, "facts": facts}
