"""The checks can fail."""

import math
from fractions import Fraction

import pytest
from scipy import stats

import ranking_lib as rl
from ranking_lib.checks import CheckFailed, Estimate, check, mean_of, report, std_of
from ranking_lib.reference import zuk


def model(sigma):
    return rl.NoisyRanking(stats.norm(), sigma, n_objects=1000)


def test_a_library_value_off_by_one_part_in_a_million_is_caught():
    reference, library = zuk.mean_agreement(zuk.gaussian(1), 1), model(1).agreement().mean()
    assert check("zuk", 5, "mean", reference=reference, library=library).digits >= 9
    with pytest.raises(CheckFailed, match=r"share 6\.0 digits"):
        check("zuk", 5, "mean", reference=reference, library=library * (1 + 1e-6))


def test_a_simulation_with_the_wrong_sigma_is_caught():
    right, wrong = (mean_of(model(sigma).simulate(rng=0).agreement) for sigma in (1, 1.02))
    assert abs(check("zuk", 5, "mean", library=0.75, simulated=right).simulation_z) <= 4
    with pytest.raises(CheckFailed, match="standard errors"):
        check("zuk", 5, "mean", library=0.75, simulated=wrong)


def test_the_spread_of_fixed_scores_is_not_taken_for_that_of_redrawn_ones():
    runs = rl.NoisyRanking(stats.norm(), 0.1, n_objects=1000, redraw=False).simulate(rng=0)
    with pytest.raises(CheckFailed):
        check(
            "zuk", 6, "sd", library=model(0.1).agreement().std(), simulated=std_of(runs.agreement)
        )


@pytest.mark.parametrize(
    "routes",
    [
        {"reference": math.nan, "library": math.nan},
        {"reference": math.inf, "library": math.inf},
        {"reference": 1e-30, "library": 2e-30},
        {"reference": Fraction(1), "library": 1 + Fraction(1, 10**20)},
        {"library": math.nan, "simulated": Estimate(1, 1)},
        {"library": 1, "simulated": Estimate(2, 0)},
        {"library": 1, "simulated": Estimate(2, math.inf)},
    ],
)
def test_degenerate_values_do_not_pass(routes):
    with pytest.raises(CheckFailed):
        check("book", "", "value", **routes)


def test_one_route_is_no_check():
    with pytest.raises(ValueError, match="at least two"):
        check("book", "", "value", library=1)


def test_a_report_carries_its_rows_to_the_ledger():
    _, metadata = report(check("zuk", 1, "τ", reference=1, library=1))._repr_mimebundle_()
    assert [row["equation"] for row in metadata["ranking_lib_checks"]] == ["1"]
