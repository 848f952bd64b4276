"""The rank intervals: their ends, their coverage, and the bounds that stand in for the draws."""

import numpy as np
import pytest
from scipy import stats

import ranking_lib as rl
from ranking_lib._ranks import intervals, rates
from ranking_lib._ranks.inputs import Options
from ranking_lib._ranks.pair_noise import GaussianNoise

ENDS = ["low", "high", "joint_low", "joint_high"]


def options(confidence):
    return Options.checked(2, 1, False, False, confidence, 0)


def ends(ranks):
    return ranks.table.sort_index()[ENDS].to_numpy()


def test_two_objects_are_parted_by_the_two_sided_z_test():
    assert ends(rl.rank_estimates([1.85 * 5, 0], [3, 4], rng=0)).tolist() == [[1, 2, 1, 2]] * 2
    assert ends(rl.rank_estimates([2.05 * 5, 0], [3, 4], rng=0)).tolist() == [[1] * 4, [2] * 4]


def test_joint_intervals_among_ties_follow_the_studentised_range():
    reach = stats.studentized_range.ppf(0.95, 12, np.inf)
    for share, high in [(0.98, 12), (1.02, 11)]:
        scores = np.r_[share * reach / 2, np.zeros(10), -share * reach / 2]
        assert rl.rank_estimates(scores, 1, rng=0).table["joint_high"].iloc[0] == high


def test_stepping_down_settles_a_pair_that_one_step_leaves_open():
    z = np.subtract.outer(*[np.array([72, 70, 63, 58]) / 2.97] * 2)
    assert stats.norm.isf(0.05 / 5) < z[1, 2] < stats.norm.isf(0.05 / 6)
    assert intervals.by_pairs(z, None, options(0.95)).high[1] == 2


def test_looking_only_at_the_most_extreme_draws_changes_no_critical_value():
    rng = np.random.default_rng(0)
    errors, scores = rng.uniform(0.5, 2, 12), rng.normal(0, 5, 12)
    sds = np.hypot.outer(errors, errors)
    z = np.subtract.outer(scores, scores) / sds
    noise = intervals._Maxima(z, GaussianNoise(np.diag(errors**2)), 1999, rng)
    every = errors.max() * (noise.drawn[:, None] - noise.drawn) / sds[..., None]
    critical = [np.inf]
    for _ in range(10):
        critical.append(np.sort(every[z <= critical[-1]].max(axis=0))[-100])
    assert critical[-1] < critical[1] - 0.02
    assert noise.critical_value(range(12), 0.05) == pytest.approx(critical[-1], rel=1e-5)


def test_ascending_is_descending_in_the_negatives():
    scores = np.array([0, 1, 5, 9, 30.0])
    up = rl.rank_estimates(scores, 1, ascending=True, k=2, rng=0)
    down = rl.rank_estimates(-scores, 1, k=2, rng=0)
    assert ends(up).tolist() == ends(down).tolist()
    assert up.table["high"].tolist() == [2, 2, 3, 4, 5]
    np.testing.assert_allclose(up.table["chance"], down.table["chance"], atol=0.01)


def test_absolute_ranks_by_size_and_keeps_the_sign():
    table = rl.rank_estimates({"up": 10, "down": -20, "flat": 0.1}, 1, absolute=True, rng=0).table
    assert table.index.tolist() == ["down", "up", "flat"]
    assert table["joint_high"].tolist() == [1, 2, 3]
    assert table["shrunk"].iloc[0] == pytest.approx(-20, abs=0.5)
    assert table["chance"].iloc[0] == 1


def test_noise_that_two_objects_share_does_not_blur_their_order():
    shared = rl.rank_estimates([1, 0], covariance=[[1, 0.99], [0.99, 1]], rng=0).table
    assert shared["high"].tolist() == [1, 2]
    assert shared["chance"].iloc[0] > 0.99
    assert rl.rank_estimates([1, 0], [1, 1], rng=0).table["high"].tolist() == [2, 2]


def test_exact_estimates_have_exact_ranks_and_share_their_ties():
    table = rl.rank_estimates([3, 3, 1], 0, rng=0).table
    assert table[["rank", "low", "high"]].to_numpy().tolist() == [[1, 1, 2], [1, 1, 2], [3, 3, 3]]
    assert table["chance"].tolist() == [0.5, 0.5, 0]


def test_the_bound_for_many_objects_covers_ties_and_parts_clear_gaps():
    scores = np.random.default_rng(0).standard_normal(3000) + np.repeat([30, 0], [10, 2990])
    ranks = rl.rank_estimates(scores, 1, k=10, rng=0)
    assert np.unique(ends(ranks)[:, 2:], axis=0).tolist() == [[1, 10], [11, 3000]]
    assert "Bonferroni" in ranks.notes[0]
    assert sorted(ranks.contenders) == list(range(10))
    assert ranks.overlap == 1


def test_the_bound_for_many_objects_spends_its_whole_allowance():
    tails = []
    intervals.by_ranges(
        lambda tail: tails.append(tail) or (np.zeros(50), np.ones(50)), options(0.9)
    )
    own, everyone, others = tails
    assert 2 * 50 * everyone == pytest.approx(0.1)
    assert 2 * own + 2 * 50 * others == pytest.approx(0.1)


def test_one_rare_event_in_one_trial_proves_nothing():
    table = rl.rank_rates([1, *[40] * 9], [1, *[2000] * 9], rng=0).table
    assert table[["low", "high"]].iloc[0].tolist() == [1, 10]


def test_large_counts_rank_as_their_gaussian_estimates_do():
    events = np.array([3000, 3100, 3300, 3330, 3700])
    rates = rl.rank_rates(events, 10_000, k=2, rng=0)
    plain = rl.rank_estimates(events / 10_000, rates.table["error"].sort_index(), k=2, rng=0)
    assert ends(rates).tolist() == ends(plain).tolist()
    np.testing.assert_allclose(rates.table["chance"], plain.table["chance"], atol=0.03)
    np.testing.assert_allclose(rates.table["shrunk"], plain.table["shrunk"], atol=0.001)


@pytest.mark.parametrize(("wins", "high"), [(5, 2), (6, 1)])
def test_passes_and_fails_get_the_exact_sign_test(wins, high):
    results = np.ones((40, 2))
    results[:wins, 1] = 0
    assert rl.rank_means(results, rng=0).table["high"].iloc[0] == high


@pytest.mark.parametrize(("share", "high"), [(0.99, 2), (1.01, 1)])
def test_few_items_get_the_paired_t_test(share, high):
    difficulty, gaps = np.array([10, 90, 40, 70.0]), np.array([-1, 1, -1, 1.0])
    gaps += share * stats.t.isf(0.025, 3) * stats.sem(gaps)
    assert rl.rank_means(np.c_[difficulty + gaps, difficulty], rng=0).table["high"].iloc[0] == high


@pytest.mark.parametrize(("confidence", "high"), [(0.8, 1), (0.95, 2)])
def test_the_confidence_sets_the_critical_value(confidence, high):
    scores = np.array([1.6 * 2**0.5, 0])  # Its two-sided p-value is 0.11.
    for given in ({}, {"df": 50}):
        ranks = rl.rank_estimates(scores, 1, confidence=confidence, rng=0, **given)
        assert ranks.table[["high", "joint_high"]].iloc[0].tolist() == [high, high]


@pytest.mark.parametrize(("z", "high"), [(2.2, 2), (2.28, 1)])
def test_a_size_can_be_overstated_in_either_direction(z, high):
    # Each of two claims gets 2.5%, and each has two tails, which gives the critical value 2.24.
    assert rl.rank_estimates([-5 * z, 0], [3, 4], absolute=True).table["high"].iloc[0] == high


def test_the_ranges_of_rates_are_clopper_and_pearsons():
    lower, upper = rates._exact_ranges(np.array([0, 3, 20]), np.full(3, 20), 0.025)
    wanted = [stats.binomtest(x, 20).proportion_ci() for x in (0, 3, 20)]
    np.testing.assert_allclose(np.c_[lower, upper], wanted, atol=1e-9)


@pytest.mark.parametrize(("share", "contenders"), [(0.97, [0, 1, 2]), (1.03, [0, 1])])
def test_contenders_follow_the_one_sided_critical_value(share, contenders):
    # Dunnett's one-sided value for two comparisons. Bonferroni's is 1.96, and the two-sided 2.21.
    scores = np.array([1.916 * 2**0.5 * share, 1, 0])
    assert rl.rank_estimates(scores, 1, rng=0).contenders == contenders
    assert rl.rank_estimates(-scores, 1, ascending=True, rng=0).contenders == contenders


@pytest.mark.slow
def test_many_passes_and_fails_keep_their_pairing():
    rng = np.random.default_rng(0)
    skill = np.r_[1.5, np.zeros(2000)]
    results = rng.logistic(skill + rng.normal(0, 3, (600, 1))) > 0
    assert rl.rank_means(results, rng=0).table["high"].iloc[0] == 1
    assert rl.rank_rates(results.sum(axis=0), 600, rng=0).table["high"].iloc[0] > 1


@pytest.mark.parametrize(("z", "contenders"), [(1.95, [0, 1, 2]), (1.97, [0, 1])])
def test_without_draws_contenders_follow_bonferronis_value(z, contenders):
    # Two comparisons share 5%, which gives 1.96. So few degrees of freedom get no draws.
    scores = [stats.t.isf(stats.norm.sf(z), 50) * 2**0.5, 1, 0]
    assert rl.rank_estimates(scores, 1, df=50).contenders == contenders


def test_an_infinite_critical_value_ends_the_steps():
    values = iter([np.inf] * 5)  # A sixth call raises, where an endless loop would hang.
    assert intervals._step_down(np.array([1.0, 50.0]), lambda last: next(values)) == np.inf
