"""The live experiment gives the library's numbers, and refuses clearly."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ranking_lib as rl
from tools.page import experiment
from tools.page.code import define
from tools.page.experiment import STARTERS

ROOT = Path(__file__).parents[2]
SMALL = {"d": 120, "p": 30, "delta": 0.8, "samples": 12, "permutations": 23, "seed": 7}


def last(code, **values):
    return list(experiment.run(code, **values))[-1]


def drawn(frame, label, part="y"):
    (found,) = [s for panel in frame["panels"] for s in panel["series"] if s["label"] == label]
    return np.array(found[part])


@pytest.mark.parametrize(("starter", "partner"), [("Mean gap", "ReliefF"), ("Rank sum", "ANOVA")])
def test_every_curve_is_the_librarys_for_the_same_seed(starter, partner):
    frame = last(STARTERS[starter], partner=partner, **SMALL)
    X, y, relevant = rl.make_experiment(
        n_features=120, n_relevant=30, delta=0.8, n_samples=12, rng=7
    )
    pair = define(STARTERS[starter], "rank"), {"ReliefF": rl.relief, "ANOVA": rl.anova}[partner]
    null = rl.null_curve(X, y, rankers=pair, permutations=23, rng=7)
    n = drawn(frame, "true labels", "x").astype(int)
    for label, part, curve in [
        ("true labels", "y", rl.intersection_curve(*(rank(X, y) for rank in pair))),
        ("permuted labels", "y", null.mean),
        ("95% of 23 permutations", "y", null.band[0]),
        ("95% of 23 permutations", "top", null.band[1]),
    ]:
        assert drawn(frame, label, part) == pytest.approx(curve[n - 1] / n, rel=1e-4)
    truth = np.isin(np.arange(120), relevant)
    precision = [rl.top_k_overlap(rank(X, y), truth, 30) for rank in pair]
    assert frame["facts"]["precision"] == pytest.approx(precision)
    assert [text for _, text in frame["readouts"][2:4]] == [f"{one:.0%}" for one in precision]

    def pools(pool, size):
        """The distribution mixes two whole pools. This mixture has the mean of the pool between."""
        whole, part = divmod(between := null.d_corr(pool, size), 1)
        return whole + part * (whole + 1) / between

    m = n * (drawn(frame, "your ranker") + drawn(frame, partner)) / 2
    whole = np.isclose(m, m.round(), rtol=1e-4)
    means = [
        rl.intersection_law(120, k, n_relevant=30, n_found=round(found), d_corr=pools).mean()
        for k, found in zip(n[whole], m[whole], strict=True)
    ]
    assert len(means) > 10
    assert (n * drawn(frame, "the paper’s model"))[whole] == pytest.approx(means, rel=1e-4)


def test_the_pages_lines_for_the_library_give_its_figure():
    page = (ROOT / "book/live-experiment.md").read_text("utf-8")
    names = {"rank": define(STARTERS["Mean gap"], "rank")}
    exec(re.search(r"```python\n(import .*?)```", page, re.DOTALL)[1], names)
    facts = last(STARTERS["Mean gap"])["facts"]
    assert facts["share"] == names["shared"][199] / 200
    assert facts["null_share"] == pytest.approx(names["null"].mean[199] / 200)


def test_the_pages_challenge_turns_out_as_it_says():
    (line,) = re.findall(r"X \+= .*", (ROOT / "book/live-experiment.md").read_text("utf-8"))

    def precision(starter, first_line="pass"):
        code = STARTERS[starter].replace(":\n", f":\n    {first_line}\n", 1)
        runs = (next(experiment.run(code, delta=0.75, seed=seed)) for seed in (1, 2, 3))
        return np.mean([frame["facts"]["precision"][0] for frame in runs])

    assert max(STARTERS, key=precision) == "Mean gap"
    assert precision("Rank sum", line) > precision("Mean gap", line) + 0.1


def test_a_weak_effect_needs_many_samples_for_the_curve_to_reveal_p():
    def misses(samples):
        settings = {"delta": 0.4, "samples": samples, "permutations": 20}
        runs = (last(STARTERS["Mean gap"], **settings, seed=seed) for seed in range(1, 7))
        return [abs(frame["facts"]["clearest"] - 200) for frame in runs]

    assert np.median(misses(20)) > 40 > max(misses(300))


def test_the_curves_arrive_before_the_verdict():
    frames = list(experiment.run(STARTERS["Mean gap"], **SMALL))
    assert [bool(frame["verdict"]) for frame in frames] == [False] * 5 + [True]
    assert np.array_equal(drawn(frames[0], "true labels"), drawn(frames[-1], "true labels"))
    assert len(drawn(frames[1], "95% of 5 permutations"))


def test_with_nothing_relevant_the_p_value_is_uniform():
    settings = {"d": 30, "p": 0, "samples": 12, "permutations": 20, "partner": "ANOVA"}
    found = [last(STARTERS["Mean gap"], **settings, seed=seed) for seed in range(100)]
    pvalues = np.array([frame["facts"]["pvalue"] for frame in found])
    assert abs(pvalues.mean() - 11 / 21) < 4 * 0.29 / 10
    claims = ["agree more" in frame["verdict"] for frame in found]
    assert claims == list(pvalues <= 0.05) and sum(claims) <= 13  # 4 sds above the 4.8 expected


def test_equal_scores_are_a_random_list_whatever_the_order_of_the_columns():
    frame = last("def rank(X, y):\n    return np.zeros(X.shape[1])", **SMALL)
    assert drawn(frame, "true labels") == pytest.approx(drawn(frame, "random lists"), rel=1e-4)
    assert drawn(frame, "your ranker") == pytest.approx(30 / 120)
    assert frame["facts"]["pvalue"] == 1 and "120 features the same score" in frame["verdict"]


def test_a_ranker_may_overwrite_its_arguments_and_call_the_librarys():
    code = "def rank(X, y):\n    s = relief(X, y, neighbors=3)\n    X[:] = y[:] = 0\n    return s"
    assert drawn(last(code, **SMALL), "true labels") == pytest.approx(1)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("X.mean(axis=1)", r"each of the 120 features, but it returned the shape \(12,\)"),
        ("X.mean()", "returned one number"),
        ("None", "return statement"),
        ("['a'] * 120", "not real numbers"),
        ("X[0] * 1j", "not real numbers"),
        ("[X[0], 1]", "different lengths"),
        ("np.where(np.arange(120) < 117, 1, np.nan)", "NaN for 3 of the 120 .* position 117"),
        ("anova(X.T, y)", "a row for each label"),
    ],
)
def test_a_bad_result_is_named(result, message):
    with pytest.raises(ValueError, match=message):
        last(f"def rank(X, y):\n    return {result}", **SMALL)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"d": 100}, "p must be less than d"),
        ({"d": 20_000, "samples": 51}, "at most 1,000,000"),
        ({"samples": 7}, "“Samples” must be from 8 to 500"),
        ({"partner": "lasso"}, "Compare with"),
    ],
)
def test_bad_settings_are_refused_before_her_code_runs(values, message):
    with pytest.raises(ValueError, match=message):
        last("raise SystemExit", **values)


def test_the_smallest_experiment_uses_every_split_of_its_samples():
    frame = last(STARTERS["ANOVA"], d=10, p=9, samples=8, permutations=200)
    assert len(drawn(frame, "95% of 34 permutations")) == 10 and frame["verdict"]


def test_both_experiments_run_with_numpy_alone():
    code = """import sys
sys.modules.update(dict.fromkeys(["scipy", "pandas", "tqdm", "matplotlib"]))
from tools.page import experiment, simulation
list(experiment.run(experiment.STARTERS["ANOVA"], d=50, p=5))
list(simulation.run(simulation.STARTERS["Gaussian"], repeats=10))"""
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_ranker_that_returns_an_order_is_told_that_it_was_read_as_scores():
    ranker = "def rank(X, y):\n    return {}(-anova(X, y))"
    assert "argsort" in last(ranker.format("np.argsort"), **SMALL)["verdict"]
    assert "argsort" not in last(ranker.format("-"), **SMALL)["verdict"]
