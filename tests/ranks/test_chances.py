"""What rests on the prior: `shrunk`, `chance`, `overlap` and `data_needed`."""

import math

import numpy as np
import pytest
from scipy import integrate, linalg, optimize, stats

import ranking_lib as rl
from ranking_lib._ranks import likelihood, pair_noise, summary, words


def test_a_gaussian_prior_is_recovered():
    rng = np.random.default_rng(0)
    truth, errors = rng.normal(50, 2, 2500), rng.uniform(1, 4, 2500)
    ranks = rl.rank_estimates(rng.normal(truth, errors), errors, k=250, rng=0)
    table = ranks.table
    reliability = 4 / (4 + table["error"] ** 2)
    mean = 50 + reliability * (table["estimate"] - 50)
    chance = stats.norm.sf(stats.norm.isf(0.1, 50, 2), mean, np.sqrt(reliability) * table["error"])
    assert np.abs(table["shrunk"] - mean).mean() < 0.1
    assert np.abs(table["chance"] - chance).mean() < 0.015
    assert table["chance"].sum() == pytest.approx(250)
    assert ranks.overlap == pytest.approx(chance[:250].mean(), abs=0.03)


def test_a_few_real_effects_are_not_shrunk_with_the_crowd():
    truth = np.repeat([13.0, 7], [10, 590])
    table = rl.rank_estimates(np.random.default_rng(0).normal(truth, 1), 1, k=10, rng=0).table
    assert table["shrunk"].iloc[:10].mean() == pytest.approx(13, abs=1)  # One Gaussian would say 9.
    assert table["shrunk"].iloc[10:].std() < 0.2


@pytest.mark.slow
def test_identical_hospitals_promise_no_more_than_a_random_list():
    rng = np.random.default_rng(0)
    totals = rng.integers(1, 90, 54)
    found = [rl.rank_rates(rng.binomial(totals, 0.34), totals, k=5, rng=rng) for _ in range(8)]
    assert np.mean([ranks.overlap for ranks in found]) == pytest.approx(5 / 54, abs=0.05)
    assert found[0].data_needed() > 100
    assert "all may be tied" in found[0].notes[-1]


def test_two_of_two_heads_the_table_and_has_no_lead():
    events, totals = [2, 0, 30, 35, 41, 28, 47, 33], [2, 1, *[100] * 6]
    ranks = rl.rank_rates(events, totals, rng=0)
    assert ranks.table.index[[0, -1]].tolist() == [0, 1]
    assert ranks.table.loc[[0, 1], ["low", "high"]].to_numpy().tolist() == [[1, 8]] * 2
    assert ranks.table["chance"].idxmax() == 6
    assert "The likeliest is 6" in repr(ranks)


@pytest.mark.slow
def test_many_tied_objects_on_few_items_show_no_signal():
    rng = np.random.default_rng(0)
    tables = rng.normal(0, 5, (6, 10, 1)) + rng.standard_normal((6, 10, 100))
    found = [rl.rank_means(results, k=10, rng=0).overlap for results in tables]
    assert np.mean(found) < 0.25  # The truth is 0.1.


def test_noise_shared_by_families_leaves_no_comparison_exact_by_accident():
    # Within a family, every contrast of unit length has the variance 1 on one item.
    rng = np.random.default_rng(0)
    results = rng.normal(np.tile(rng.normal(0, 1, (200, 4)), 8))
    data = rl.rank_means(results, rng=0)._forecast.posterior.data
    covariance = data.covariance * (results[:, 0].mean() / data.scores[0]) ** 2
    contrasts = linalg.null_space(np.ones((1, 32)))
    quiet = 200 * np.linalg.eigvalsh(contrasts.T @ covariance @ contrasts)[:28]
    # The mean precision is the factor by which noise in the estimates is overrated as signal.
    assert np.mean(1 / quiet) == pytest.approx(1, abs=0.05)


def test_copies_of_objects_do_not_hide_a_signal():
    rng = np.random.default_rng(0)
    results = rng.normal(np.linspace(0, 1, 10), 1, (100, 10))
    alone = rl.rank_means(results, k=3, rng=0).overlap
    copied = rl.rank_means(np.c_[results, results[:, :3]], k=3, rng=0).overlap
    assert copied == pytest.approx(alone, abs=0.1)


def test_data_needed_is_the_models_answer_when_the_truth_is_clear():
    # A gap of 100 errors is in order with probability 0.95 once it is 1.645 × √2 errors.
    ranks = rl.rank_estimates([100, 0], 1, rng=0)
    assert ranks.data_needed(1) == pytest.approx(2 * (1.645 / 100) ** 2, rel=0.1)
    assert ranks.data_needed(1, 0.3) == 0
    assert ranks.data_needed(1) == ranks.data_needed(1)
    with pytest.raises(ValueError, match="probability must be between"):
        ranks.data_needed(1, 0.999999)


@pytest.mark.slow
def test_data_needed_comes_true():
    rng = np.random.default_rng(0)
    truth = rng.standard_normal(600)
    multiple = rl.rank_estimates(rng.normal(truth, 0.7), 0.7, k=60, rng=0).data_needed(0.8, 0.5)
    model = rl.NoisyRanking(stats.norm(), 0.7 / math.sqrt(multiple), n_objects=600)
    assert model.overlap(60, method="gaussian").mean() == pytest.approx(0.8, abs=0.04)


def test_the_answer_states_a_link_between_error_and_estimate():
    rng = np.random.default_rng(0)
    errors = np.exp(rng.normal(0, 0.5, 200))
    options = {"k": 20, "confidence": 0.999, "rng": 0}  # Such intervals need no draws.
    ranks = rl.rank_estimates(rng.normal(2 * np.log(errors), errors), errors, **options)
    correlation = ranks.table.corr("spearman").loc["estimate", "error"]
    assert "Noisier objects have higher" in words.conclusion(ranks)
    assert f"{correlation:.2f}" in ranks.caveats[-1]
    # Here the prior changes no place on the list, so the link does no harm.
    assert not rl.rank_estimates(20 * errors, errors / 10, **options).caveats


@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (1e80, 0), (1, 1e8)])
def test_units_do_not_matter(scale, shift):
    scores, errors = np.array([0, 1, 3, 3.5, 6]), np.array([0, 1, 2, 1, 1])
    plain = rl.rank_estimates(scores, errors, rng=0).table
    other = rl.rank_estimates(scale * scores + shift, scale * errors, rng=0).table
    np.testing.assert_allclose(other[["low", "chance"]], plain[["low", "chance"]], atol=0.01)
    assert other.loc[0, "shrunk"] == pytest.approx(shift, abs=1e-6 * scale)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rank",
    [
        lambda: rl.rank_rates([0] * 10, [1, 5] * 5, rng=0),
        lambda: rl.rank_rates([70] * 10, 70, rng=0),
        lambda: rl.rank_estimates([0] * 10, 0, rng=0),
        lambda: rl.rank_estimates([4] * 10, 1, rng=0),
        lambda: rl.rank_estimates([4] * 10, covariance=np.ones((10, 10)), rng=0),
        lambda: rl.rank_means(np.ones((5, 10)), rng=0),
        lambda: rl.rank_means(np.tile(np.arange(5)[:, None] / 7, 10), rng=0),
    ],
)
def test_objects_that_cannot_be_told_apart_share_the_chance(rank):
    table = rank().table
    assert table[["low", "high"]].to_numpy().tolist() == [[1, 10]] * 10
    np.testing.assert_allclose(table["chance"], 0.1, atol=0.04)
    assert table.notna().all(axis=None)


LEADERS = np.array([82, 81, 80.8, 80.5, 80.2])


def test_a_small_table_gets_the_posterior_of_the_hierarchical_model():
    # With equal errors, the shrunk fraction B has the likelihood B^((N-1)/2) exp(-B S/2).
    gaps = LEADERS - LEADERS.mean()
    squares = np.sum(gaps**2) / 0.6**2

    def evidence(power):  # A tie has B = 1, and otherwise 9B/(1 + 8B) is uniform.
        def weight(b):
            return b ** (2 + power) * np.exp(-b * squares / 2) * 9 / (1 + 8 * b) ** 2

        return 0.1 * np.exp(-squares / 2) + 0.9 * integrate.quad(weight, 0, 1)[0]

    wanted = LEADERS - gaps * evidence(1) / evidence(0)
    np.testing.assert_allclose(rl.rank_estimates(LEADERS, 0.6).table["shrunk"], wanted, atol=0.002)


@pytest.mark.parametrize("stragglers", [[25], [76, 74, 72], [-1e13]])
def test_objects_far_behind_change_nothing_about_the_leaders(stragglers):
    alone = rl.rank_estimates(LEADERS, 0.6, rng=0).table
    together = rl.rank_estimates(np.r_[LEADERS, stragglers], 0.6, rng=1).table.iloc[:5]
    np.testing.assert_allclose(together["shrunk"], alone["shrunk"], atol=1e-6)
    np.testing.assert_allclose(together["chance"], alone["chance"], atol=0.02)


def test_a_group_is_cut_again_at_its_own_level():
    # A lead of 1.8 sds parts two objects, but would not part three.
    table = rl.rank_estimates([1.8 * 2**0.5, 0, -50], 1, rng=0).table
    assert table["chance"].iloc[0] == pytest.approx(stats.norm.cdf(1.8), abs=0.006)


@pytest.mark.parametrize("worst", [100, 10])
def test_one_noisy_object_does_not_blur_the_precise_ones(worst):
    results = np.random.default_rng(0).normal([1, 2, worst], [0.1, 0.1, 300], (500, 3))
    table = rl.rank_means(results, ascending=True, rng=0).table
    assert table.loc[0, "shrunk"] == pytest.approx(table.loc[0, "estimate"], abs=0.004)
    assert table.loc[1, "chance"] == 0


@pytest.mark.parametrize(
    ("scores", "errors"), [([40, 1, 0, 0, 0, 0, -1], [10, *[1] * 6]), ([2.5 * 2**0.5, 0], 1)]
)
def test_a_sole_contender_is_probably_first_and_is_not_called_tied(scores, errors):
    ranks = rl.rank_estimates(scores, errors, rng=0)
    assert ranks.contenders == [0]
    assert ranks.overlap > 0.99
    assert "tied" not in " ".join(ranks.notes)
    assert "already enough data" in words.forecast(ranks, ranks.data_needed(), 0.5, 0.95)


@pytest.mark.parametrize("tolerance", [0, 10])
def test_data_needed_allows_for_our_uncertainty_about_the_gap(tolerance):
    gap, sd = 20, 10  # The posterior of the true gap, and the noise in a measured one.

    def failure(multiple):
        def density(true):
            return stats.norm.pdf([true, -true], gap, sd).sum() * stats.norm.sf(
                true * multiple / sd
            )

        return integrate.quad(density, tolerance, 100)[0] - 0.05

    wanted = optimize.brentq(failure, 0.1, 10, xtol=0.001) ** 2
    ranks = rl.rank_estimates([gap, 0], sd / 2**0.5, rng=0)
    assert ranks.data_needed(tolerance=tolerance) == pytest.approx(wanted, rel=0.1)


def test_a_tolerance_asks_for_less_data():
    ranks = rl.rank_rates([500, 505, 510], 1000, rng=0)
    assert ranks.data_needed() > 100
    assert "--tolerance" in words.forecast(ranks, ranks.data_needed(), 0.5, 0.95)
    assert 0 < ranks.data_needed(tolerance=0.02) < ranks.data_needed(tolerance=0.005) < 100
    with pytest.raises(ValueError, match="tolerance must be at least 0"):
        ranks.data_needed(tolerance=-1)


@pytest.mark.slow
def test_data_needed_hardly_depends_on_the_seed():
    scores = np.random.default_rng(0).normal(0, 3, 20_000)
    found = [rl.rank_estimates(scores, 1, rng=seed).data_needed() for seed in range(3)]
    assert max(found) < 1.3 * min(found)


def test_the_words_give_the_direction_and_count_whole_objects():
    deaths = rl.rank_estimates({"a": 9, "b": 1, "c": 1.5}, 1, k=2, ascending=True, rng=0)
    assert words.conclusion(deaths).endswith(
        "With 95% confidence, 2 of the 3 could truly be the lowest: b, c. b leads c by 0.5 "
        "(standard error 1.4)."
    )
    assert "Of the 2 ranked lowest, expect all or nearly all" in words.conclusion(deaths)
    tied = rl.rank_estimates(np.zeros(30), 1, k=2, confidence=0.999, rng=0)
    assert "expect fewer than one" in words.conclusion(tied)
    assert "at least 1 of the top 2" in words.forecast(tied, 4, 0.5, 0.95)
    assert "Gupta" in tied.methods


def test_noise_that_all_share_leaves_the_posterior_of_the_ranks_unchanged():
    scores, errors = [5, 4, 2.5, 1, 0], np.array([2, 1, 1.5, 1, 2])
    plain = rl.rank_estimates(scores, errors, rng=0).table
    shared = rl.rank_estimates(scores, covariance=np.diag(errors**2) + 9, rng=0).table
    np.testing.assert_allclose(shared["chance"], plain["chance"], atol=0.025)


def test_no_events_and_all_events_are_shrunk_alike():
    shrunk = rl.rank_rates([50, 0], 50, rng=0).table["shrunk"]
    assert shrunk.sum() == pytest.approx(1)
    assert 0 < shrunk[1] <= 0.5 / 51  # At most what Jeffreys' prior gives.


def test_two_close_leaders_need_as_much_data_alone_as_at_the_head_of_a_table():
    scores = np.array([10, 9.9, 7.5, 6, 5, 4.5, 3, 1, 0])
    whole, alone = (
        rl.rank_estimates(part, 1, rng=0).data_needed() for part in (scores, scores[:2])
    )
    assert whole / 3 < alone < 3 * whole


@pytest.mark.parametrize(
    ("events", "totals"), [([1] + [0] * 30, 1), ([2, 1, 1, 1, 1] + [0] * 25, 20)]
)
def test_an_event_or_two_makes_no_favourite(events, totals):
    assert rl.rank_rates(events, totals, confidence=0.999, rng=0).table["chance"].max() < 0.15


@pytest.mark.parametrize("k", [1, 3])
def test_the_tests_prevail_over_the_prior(k):
    # Each of the last three is a copy of a leader that is slightly worse on every item. With so
    # few items the posterior's shrunk covariance cannot see that, but the paired tests can.
    rng = np.random.default_rng(0)
    results = rng.normal(np.r_[1, np.zeros(8)], 1, (8, 9))
    copies = results[:, [0]] - rng.normal([0.01, 0.02, 0.03], 1e-4, (8, 3))
    ranks = rl.rank_means(np.c_[results, copies], k=k, rng=0)
    assert ranks.table.loc[11, "low"] > 3
    assert ranks.table.loc[11, "chance"] <= 0.05 + 1e-9
    assert ranks.table["chance"].sum() == pytest.approx(k)


def test_groups_with_correlated_noise_are_not_shrunk_past_each_other():
    # As in cross-validation: a fold's difficulty goes with how much it favours a large setting.
    rng = np.random.default_rng(0)
    settings, folds = np.arange(8), rng.standard_normal((10, 1))
    results = 5 * folds - 0.3 * folds * settings - 0.05 * settings**2 + rng.normal(0, 0.01, (10, 8))
    ranks = rl.rank_estimates(results.mean(axis=0), covariance=np.cov(results.T) / 10, rng=0)
    table = ranks.table
    assert table["shrunk"].idxmax() in ranks.contenders
    assert table["shrunk"].between(table["estimate"].min(), table["estimate"].max() + 1e-9).all()


@pytest.mark.parametrize("known", [0, 1e-3])
def test_a_long_table_keeps_the_precise_rival_of_a_noisy_leader(known):
    """The rival is first when the leader's true score is 1.5 errors below its estimate."""
    scores, errors = np.r_[1000, 985, np.linspace(0, 1, 3000)], np.r_[10, known, np.ones(3000)]
    long, pair = (rl.rank_estimates(scores[:n], errors[:n], rng=0) for n in (None, 2))
    assert long.table["chance"][1] == pytest.approx(pair.table["chance"][1], abs=0.05)
    assert long.data_needed() == pytest.approx(pair.data_needed(), rel=0.2)


def test_studies_that_share_their_draws_give_the_answer_of_independent_ones():
    """A clear leader needs the multiple at which it beats all the others with probability 0.95."""
    scores, errors = np.r_[100, np.zeros(150)], np.r_[1e-3, np.ones(150)]
    wanted = (stats.norm.ppf(0.95 ** (1 / 150)) / 100) ** 2
    found = rl.rank_estimates(scores, covariance=np.diag(errors**2), rng=0).data_needed()
    assert found == pytest.approx(wanted, rel=0.03)


@pytest.mark.parametrize("k", [1, 6])
def test_leaving_out_groups_that_are_far_behind_changes_no_chance(monkeypatch, k):
    rng = np.random.default_rng(0)
    scores, loadings = rng.normal(np.arange(15).repeat(4) * 20), rng.normal(0, 0.5, (60, 3))
    options = {"covariance": np.eye(60) + loadings @ loadings.T, "k": k, "rng": 0}
    quick = rl.rank_estimates(scores, **options).table["chance"]
    monkeypatch.setattr(summary, "_FEW_GROUPS", 60)
    whole = rl.rank_estimates(scores, **options).table["chance"]
    assert 0 < (quick - whole).abs().max() < 0.025


@pytest.mark.parametrize(("width", "shared"), [(1, 1), (1e-5, 1), (1, 1e6)])
def test_single_precision_is_used_only_where_it_cannot_matter(monkeypatch, width, shared):
    def draws():
        rng = np.random.default_rng(0)
        data = likelihood.Correlated(rng.normal(size=501), np.ones(501), np.eye(501) + shared**2)
        sds = np.full((10, 1), width)
        return np.diff(data.draw(0 * sds, sds, data.draw_noise(10, rng), rng))

    quick = draws()
    monkeypatch.setattr(likelihood, "LARGE", 501)
    assert np.abs(quick - draws()).max() < 1e-4 * width


@pytest.mark.parametrize("rounding", [0, 1e-7])
def test_a_large_singular_covariance_gets_its_noise_even_if_it_was_rounded(rounding):
    loadings = np.random.default_rng(0).normal(size=(501, 20))
    covariance = loadings @ loadings.T - rounding * np.eye(501)
    factor = np.tril(pair_noise.noise_factor(covariance))  # No more of it is read.
    np.testing.assert_allclose(factor @ factor.T, covariance, atol=1e-6)
