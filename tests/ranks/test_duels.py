"""Duels: Firth's scores, the first side's advantage, clusters, and pairs that do not fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, special

import ranking_lib as rl
from ranking_lib._ranks import bradley_terry


@pytest.fixture(scope="module")
def duels():
    rng = np.random.default_rng(0)
    first = rng.integers(4, size=6000)
    second = (first + rng.integers(1, 4, 6000)) % 4
    voters, home = rng.integers(300, size=6000), rng.integers(2, size=6000)
    skill = rng.normal([0.9, 0.5, 0.4, 0], 1, (300, 4))
    lead = rng.logistic(skill[voters, first] - skill[voters, second] + 0.5 * home)
    outcome = np.digitize(lead, [-1, 1]) / 2
    return pd.DataFrame(
        {"first": first, "second": second, "outcome": outcome, "voter": voters, "home": home}
    )


def test_the_scores_maximise_the_likelihood_times_jeffreys_prior(duels):
    few = duels.head(25)
    contrasts = np.eye(4)[:, 1:] - 1 / 4  # From three free scores to four with a mean of 0.
    design = np.c_[contrasts[few["first"]] - contrasts[few["second"]], few["home"]]

    def loss(parameters):
        p, y = special.expit(design @ parameters), few["outcome"].to_numpy()
        prior = np.linalg.slogdet(design.T * p * (1 - p) @ design)[1] / 2
        return -prior - y @ np.log(p) - (1 - y) @ np.log(1 - p)

    wanted = optimize.minimize(loss, np.zeros(4), jac="3-point", tol=1e-10).x
    ranks = rl.rank_duels(few["first"], few["second"], few["outcome"], advantage=few["home"])
    found = [*ranks.table["estimate"].sort_index(), ranks.advantage.estimate]
    np.testing.assert_allclose(found, [*contrasts @ wanted[:3], wanted[3]], atol=1e-7)


@pytest.mark.parametrize("clustered", [False, True])
def test_duels_get_a_logistic_regressions_robust_errors(duels, clustered):
    duels = duels[duels["first"] * duels["second"] == 0]  # With no cycle, every pair is fitted.
    contrasts = np.eye(4)[:, 1:] - 1 / 4
    design = np.c_[contrasts[duels["first"]] - contrasts[duels["second"]], duels["home"]]
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": duels["voter"]}}
    model = sm.GLM(duels["outcome"].to_numpy(), design, sm.families.Binomial())
    fit = model.fit(**errors) if clustered else model.fit(cov_type="HC0")
    options = {"advantage": duels["home"], "clusters": duels["voter"] if clustered else None}
    ranks = rl.rank_duels(duels["first"], duels["second"], duels["outcome"], **options)
    wanted = np.sqrt(np.diag(contrasts @ fit.cov_params()[:3, :3] @ contrasts.T))
    np.testing.assert_allclose(ranks.table["error"].sort_index(), wanted, rtol=0.004)
    assert ranks.advantage.error == pytest.approx(fit.bse[3], rel=0.004)


def test_counts_stand_for_repeated_rows(duels):
    rows = duels[["first", "second", "outcome"]]
    counted = rows.value_counts().reset_index()
    one = rl.rank_duels(*(rows[name] for name in rows)).table
    other = rl.rank_duels(*(counted[name] for name in rows), counts=counted["count"]).table
    np.testing.assert_allclose(one.loc[:, :"rank"], other.loc[:, :"rank"], atol=1e-9)


def test_draws_alone_do_not_make_a_score_exact():
    # Firth's rule adds a third duel, won half by each. Only it has a residual, which is 1/2.
    table = rl.rank_duels(["a", "a"], ["b", "b"], 0.5).table
    np.testing.assert_allclose(2 * table["error"], 0.5 / (3 * 0.25))


def test_lopsided_duels_converge():
    # Without a cycle, Firth's rule adds half a win to each side of each pair.
    ranks = rl.rank_duels([0, 1, 1, 2], [1, 0, 2, 1], 1, counts=[10**6, 1, 10**6, 1])
    np.testing.assert_allclose(-np.diff(ranks.table["estimate"]), np.log((10**6 + 0.5) / 1.5), 1e-5)


@pytest.mark.parametrize("many", [1e9, 1e11])
def test_huge_counts_beside_small_ones_get_the_right_scores_and_errors(many):
    # In a chain, each gap is the log odds of its own pair, with half a win added to each side.
    wins, losses = np.array([[2 * many, 3, many, 1, many], [many, 1, 2, 4, 3 * many]])
    first = np.tile(np.arange(5), 2)
    ranks = rl.rank_duels(first, first + 1, np.repeat([1, 0], 5), counts=np.r_[wins, losses])
    gaps = [ranks.difference(i, i + 1) for i in range(5)]
    errors = np.sqrt(1 / (wins + 0.5) + 1 / (losses + 0.5))
    misses = [gap.estimate for gap in gaps] - np.log((wins + 0.5) / (losses + 0.5))
    assert np.abs(misses / errors).max() < 0.001
    np.testing.assert_allclose([gap.error for gap in gaps], errors, rtol=0.001)


def test_huge_counts_do_not_round_away_the_misfit_of_small_ones():
    # A billion duels and a hundred billion fix a gap equally well, so the errors must agree.
    def errors(many):
        counts = [many, 40, 40, 40, 2 * many, many, 5, 5, 5, many]
        duels = [*"abcde"] * 2, [*"bcdaa"] * 2, np.repeat([1, 0], 5)
        ranks = rl.rank_duels(*duels, counts=counts, advantage=False)
        assert "does not explain" in ranks.caveats[0]
        return ranks.table["error"].sort_index()

    for many in (1e10, 3e10, 1e11):
        np.testing.assert_allclose(errors(many), errors(1e9), rtol=0.001)


def test_upsets_at_very_long_odds_leave_errors_on_the_scale_of_the_scores():
    ranks = rl.rank_duels([*"abcdae"], [*"bcdaea"], 1, counts=[1e9, 1e9, 1e9, 3, 5, 5])
    assert ranks.table.index[2:].tolist() == [*"bcd"]
    assert 1 < ranks.table["error"].max() < 2 * np.ptp(ranks.table["estimate"])


def test_counts_past_the_limit_are_refused():
    with pytest.raises(ValueError, match="counts must sum to at most 1,000,000,000,000, not 1,2"):
        rl.rank_duels(["a", "b"], ["b", "a"], 1, counts=6e11)


def test_counts_that_leave_meaningless_errors_are_refused():
    with pytest.raises(ValueError, match="counts are too uneven"):
        rl.rank_duels(["a"] * 2, ["b"] * 2, [1, 0], counts=[1e9, 1], clusters=[1, 2])


def test_clusters_whose_disagreement_rounds_away_a_small_pair_are_refused():
    duels = [*"aabbbb"], [*"bbcccc"], [1, 0] * 3
    options = {"clusters": [1, 2, 1, 1, 2, 2], "advantage": False}
    assert rl.rank_duels(*duels, counts=[1e5, 1e5, 1, 1, 1, 1], **options).table["error"].max() < 2
    with pytest.raises(ValueError, match="counts are too uneven"):
        rl.rank_duels(*duels, counts=[1e9, 1e9, 1, 1, 1, 1], **options)


def test_information_that_is_singular_after_rounding_is_refused():
    chain = bradley_terry.Duels(4, np.arange(3), np.arange(1, 4), np.zeros(3))
    with pytest.raises(ValueError, match="counts are too uneven"):
        chain.inverse(np.array([2.0**40, 1e-30, 2.0**40]))


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    monkeypatch.setattr(bradley_terry, "_MOST_STEPS", 2)
    with pytest.raises(ValueError, match="did not converge"):
        rl.rank_duels(["a"], ["b"], 1, counts=[1000])


def test_an_unbeaten_side_is_ranked_and_a_short_run_of_wins_proves_nothing():
    ranks = rl.rank_duels([*"AABB"], [*"BCCC"], [1, 1, 1, 0], counts=[100, 100, 40, 10], rng=0)
    assert ranks.contenders == ["A"]
    assert rl.rank_duels(["A"], ["B"], 1, counts=[3], rng=0).contenders == ["A", "B"]
    seven = rl.rank_duels(["A"], ["B"], 1, counts=[7], rng=0)
    assert seven.contenders == ["A"]
    assert seven.difference("A", "B").error == pytest.approx(np.sqrt(1 / 7.5 + 1 / 0.5))


def test_the_answer_names_the_objects_that_no_duel_links_to_the_rest():
    rows = ["ab", "bc", "ca", "Ua", "bL", "xy", "yx", "aa"]
    ranks = rl.rank_duels([row[0] for row in rows], [row[1] for row in rows], 1)
    assert ranks.table.index[[0, -1]].tolist() == ["U", "L"]
    assert "Dropped 1 row" in ranks.notes[0]
    assert "may be better: x, y." in repr(ranks)


def test_being_shown_first_is_not_taken_for_strength():
    # Three equals: the first side wins 60%, and "a" is first in 90% of its duels.
    first, second = [*"abacbc"] * 2, [*"bacacb"] * 2
    counts = np.outer([6, 4], [90, 10, 90, 10, 50, 50]).ravel()
    duels = first, second, np.repeat([1, 0], 6)
    ranks = rl.rank_duels(*duels, counts=counts, rng=0)
    np.testing.assert_allclose(ranks.table["estimate"], 0, atol=0.001)
    assert ranks.advantage.estimate == pytest.approx(special.logit(0.6), abs=0.001)
    assert ranks.advantage.interval[0] > 0.3
    assert "first side's advantage" in repr(ranks)
    assert rl.rank_duels(*duels, counts=counts, advantage=False, rng=0).contenders == ["a"]


@pytest.mark.parametrize(
    ("first", "second", "outcome"), [("abb", "bac", 1), ("aab", "bbc", [1, 0, 1])]
)
def test_sides_that_mean_nothing_get_no_advantage(first, second, outcome):
    assert rl.rank_duels([*first], [*second], outcome).advantage is None


def test_a_side_that_nearly_always_wins_raises_a_question():
    duels, counts = ([*"AABBCCC"], [*"BCACABA"], [1] * 6 + [0]), [30, 36, 10, 30, 4, 10, 1]
    with pytest.raises(ValueError, match="won 120 duels and the other only 1.*advantage=False"):
        rl.rank_duels(*duels, counts=counts)
    assert rl.rank_duels(*duels, counts=counts, advantage=False, rng=0).contenders == ["A"]


@pytest.mark.parametrize("games", [[100, 100, 100], [1000, 300, 500]])
def test_a_side_that_beats_all_is_first_though_the_model_does_not_fit(games):
    counts = np.outer(games, [0.9, 0.1]).ravel()
    ranks = rl.rank_duels([*"AABBAA"], [*"BBCCCC"], [1, 0] * 3, counts=counts, rng=0)
    assert ranks.contenders == ["A"]
    assert "does not explain" in ranks.caveats[0]


def test_a_cycle_has_no_winner_and_the_answer_says_why():
    counts = [800, 200, 80, 20, 80, 20]
    ranks = rl.rank_duels([*"AABBCC"], [*"BBCCAA"], [1, 0] * 3, counts=counts, rng=0)
    assert len(ranks.contenders) == 3
    assert ranks.table["chance"].max() < 0.5
    assert "better against particular opponents" in repr(ranks)


def test_a_large_misfit_adds_the_variance_of_the_gap_to_a_round_robin():
    # Six objects, of whose pairs the first three never meet.
    first, second = np.triu_indices(6, 1)
    design, shares = (np.eye(6)[first] - np.eye(6)[second])[:, 1:], np.linspace(0.48, 0.52, 12)
    rows = np.tile(first[3:], 2), np.tile(second[3:], 2), np.repeat([1, 0], 12)
    gap = rl.rank_duels(*rows, counts=(1e9 * np.r_[shares, 1 - shares]).round()).difference(1, 0)
    variance = sm.OLS(special.logit(shares), design[3:]).fit().scale
    apart = np.r_[0, 0, 0, np.linalg.pinv(design[3:])[0]] - np.linalg.pinv(design)[0]
    assert gap.error == pytest.approx(np.sqrt(variance * apart @ apart), rel=0.002)


def test_uneven_clusters_of_duels_get_the_jackknife_of_the_share_of_wins():
    wins, games = np.array([700, 100, 120]), np.array([1000, 300, 200])
    share = wins.sum() / games.sum()
    changes = (wins.sum() - wins) / (games.sum() - games) - share
    wanted = np.sqrt(2 / 3 * changes @ changes) / (share * (1 - share))  # By the delta method.
    options = {"counts": np.r_[wins, games - wins], "clusters": [1, 2, 3] * 2}
    table = rl.rank_duels(["a"] * 6, ["b"] * 6, [1, 1, 1, 0, 0, 0], **options).table
    np.testing.assert_allclose(2 * table["error"], wanted, rtol=0.001)


def test_tuples_can_be_labels():
    teams = [("Ash", 2020), ("Ash", 2021), ("Elm", 2020)]
    first, second, outcome = [0, 1, 2, 0], [1, 2, 0, 2], [1, 1, 0, 0.5]
    plain = rl.rank_duels(first, second, outcome, rng=0)
    named = rl.rank_duels([teams[i] for i in first], [teams[i] for i in second], outcome, rng=0)
    assert named.table.index.tolist() == [teams[i] for i in plain.table.index]
    assert named.difference(teams[0], teams[2]) == plain.difference(0, 2)
    assert "('Ash', 2020)" in repr(named)
    with pytest.raises(ValueError, match="first must hold one value for each row"):
        rl.rank_duels([[0, 1], [1, 2]], [1, 2], 1)
