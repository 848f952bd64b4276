import numpy as np
import pytest
from scipy import stats

from ranking_lib._combining.goodness_of_fit import predictive_pvalue


def test_one_point_gives_pearsons_test():
    observed, expected = np.array([48, 40, 12]), np.array([[60.0, 30, 10]])
    pearson = stats.chisquare(observed, expected[0]).pvalue
    assert predictive_pvalue(observed, expected, np.ones(1)) == pytest.approx(pearson)


def test_the_p_values_of_several_points_are_averaged_by_their_weights():
    observed, expected = np.array([48, 40, 12]), np.array([[60.0, 30, 10], [50, 40, 10]])
    each = stats.chisquare(observed, expected, axis=1).pvalue
    weights = np.array([0.9, 0.1])
    assert predictive_pvalue(observed, expected, weights) == pytest.approx(weights @ each)


def test_bins_that_expect_fewer_than_five_are_merged():
    observed, expected = np.array([20, 6, 0, 9, 1, 4]), np.array([[25.0, 2, 3, 6, 3, 1]])
    merged = stats.chisquare([20, 6, 14], [25, 5, 10]).pvalue
    assert predictive_pvalue(observed, expected, np.ones(1)) == pytest.approx(merged)


def test_too_few_features_for_two_cells_cannot_fail():
    assert predictive_pvalue(np.array([9, 0]), np.array([[1.0, 8]]), np.ones(1)) == 1
