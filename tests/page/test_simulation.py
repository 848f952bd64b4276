"""The live simulation gives the library's measures and theory, and refuses clearly."""

import numpy as np
import pytest
from scipy import stats

import ranking_lib as rl
from tools.page import simulation
from tools.page.simulation import LEVELS, STARTERS

SIGMAS = np.array([0.03, 0.5, 8])


def code(scores="rng.normal(size=N)", noise="rng.normal(size=len(r))"):
    return f"def true_scores(rng, N):\n return {scores}\ndef noise(rng, r):\n return {noise}"


def last(source, **values):
    return list(simulation.run(source, **values))[-1]


def test_the_points_and_bars_are_the_librarys_measures_of_the_same_draws():
    frame = last(STARTERS["Gaussian"], N=200, K=20, sigma=0.7, repeats=10, seed=5)
    rng = np.random.default_rng(5)
    r = rng.normal(size=200)
    measured = r + 0.7 * LEVELS[:, None, None] * rng.normal(size=(9, 10, 200))
    measures = rl.pair_agreement, lambda a, b: rl.top_k_overlap(a, b, 20)
    for panel, measure in zip(frame["panels"], measures, strict=True):
        runs = np.array([[measure(r, row) for row in level] for level in measured])
        *_, bars, points = panel["series"]
        assert points["x"] == pytest.approx(0.7 * LEVELS, rel=1e-4)
        assert points["y"] == pytest.approx(runs.mean(axis=1), rel=1e-4)
        assert bars["y"][1::3] == pytest.approx(runs.mean(1) + runs.std(1, ddof=1), rel=1e-4)
    assert frame["facts"]["overlap"]["mean"] == pytest.approx(runs[4].mean())


@pytest.mark.parametrize(
    ("scores", "noise"),
    [(stats.norm(), stats.norm()), (stats.uniform(), stats.t(3)), (stats.expon(), stats.expon())],
)
def test_the_theory_for_her_draws_is_the_librarys_to_two_decimal_places(scores, noise):
    rng = np.random.default_rng(0)
    r = scores.rvs(size=200, random_state=rng)
    z = noise.rvs(size=200_000, random_state=rng)
    tau, f = simulation.theory(r, z, 20, SIGMAS, rng)
    models = [rl.NoisyRanking(r, noise.dist(*noise.args, scale=sigma)) for sigma in SIGMAS]
    assert tau == pytest.approx([model.agreement().mean() for model in models], abs=0.003)
    assert f == pytest.approx([m.overlap(20, method="gaussian").mean() for m in models], abs=0.003)


@pytest.mark.parametrize("K", [1, 100, 900])
def test_the_gaussian_theory_is_the_librarys(K):
    tau, f = simulation.gaussian_theory(2, SIGMAS, K / 1000)
    models = [rl.NoisyRanking(stats.norm(0, 2), sigma, n_objects=1000) for sigma in SIGMAS]
    assert tau == pytest.approx([model.agreement().mean() for model in models])
    assert f == pytest.approx([m.overlap(K, method="gaussian").mean() for m in models], abs=0.001)


def test_the_gaussian_theory_takes_the_spreads_of_her_draws():
    facts = last(code("3 * (-1) ** np.arange(N)", "rng.choice([-6, 6], len(r))"), repeats=10)[
        "facts"
    ]
    assert facts["agreement"]["gaussian"] == pytest.approx(0.75, abs=1e-4)


@pytest.mark.parametrize(
    ("scores", "noise"),
    [
        ("np.arange(N) // 100", "rng.integers(-2, 3, len(r))"),
        ("np.zeros(N)", "np.zeros(len(r))"),
        ("np.arange(N)", "np.zeros(len(r))"),
        ("1e6 + rng.normal(size=N)", "rng.standard_cauchy(len(r)) ** 3"),
    ],
)
def test_ties_and_wild_errors_are_treated_fairly(scores, noise):
    facts = last(code(scores, noise), N=500, K=150, sigma=1)["facts"]
    # Four standard errors of 100 repeats, in which τ has an sd below 0.02 and f below 0.04.
    assert facts["agreement"]["gap"] < 0.008 and facts["overlap"]["gap"] < 0.016


def test_the_theory_comes_first_and_then_each_level():
    frames = list(simulation.run(STARTERS["Gaussian"], repeats=10))
    assert [len(frame["panels"][1]["series"][-1]["y"]) for frame in frames] == list(range(10))
    assert [bool(frame["verdict"]) for frame in frames] == [False] * 9 + [True]


@pytest.mark.parametrize(
    ("source", "values", "message"),
    [
        (code(noise="rng.normal()"), {}, "noise must return one number for each of the 1,000"),
        (code(scores="np.full(N, np.nan)"), {}, "true_scores returned NaN"),
        (code(noise="r * np.inf"), {}, "noise returned a number that is infinite"),
        ("def true_scores(rng, N): pass", {}, "a function called noise"),
        ("raise SystemExit", {"K": 1000}, "K must be less than N"),
        ("raise SystemExit", {"repeats": 2001}, "at most 2,000,000"),
    ],
)
def test_bad_draws_and_settings_are_named(source, values, message):
    with pytest.raises(ValueError, match=message):
        last(source, **values)
