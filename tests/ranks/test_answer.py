"""Whom the answer names, in words and in its figure."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import ranking_lib as rl
from ranking_lib._ranks import words

LONG = "Royal Infirmary of the North-Western District, Cardiac Unit {}"


@pytest.fixture(scope="module")
def league():
    """Eight noisy rows tie for first, ahead of six precise ones that stand clear of the rest."""
    rest = dict(enumerate(np.linspace(-2, 2, 80)))
    estimates = pd.Series({f"lucky {i}": 9 for i in range(8)} | rest)
    estimates = pd.concat([estimates, pd.Series({LONG.format(i): 8 - i / 2 for i in range(6)})])
    return rl.rank_estimates(estimates, np.where(estimates == 9, 20, 0.1), k=5, rng=0)


def test_the_answer_names_the_likeliest_and_counts_how_many_to_expect(league):
    best, measured, first = words.paragraphs(league)
    assert [best.count(LONG.format(i)) for i in range(6)] == [1, 1, 1, 1, 1, 0]
    assert "lucky" not in best
    half_sure = rl.rank_estimates([9, 9, 5, 5, 5, 5, 0], 0.1, k=4, rng=0)  # 1 + 1 + ½ + ½
    assert "Of these, expect about 3 to be right" in words.conclusion(half_sure)
    assert "Of these, expect all or nearly all to be right" in best
    assert "Of the 5 ranked highest, expect fewer than one" in measured
    assert f"could truly be the highest: {LONG.format(0)}" in first


def test_ties_are_stated(league):
    assert "8 tie for the measured rank 1: lucky" in words.conclusion(league)
    level = words.conclusion(rl.rank_estimates([9, 5, 5, 0], 0.1, k=2, rng=0))
    assert "ends within a tie of 2 rows at rank 2" in level
    assert "leaves out 1 with about the same probability" in level
    assert "The likeliest 2 are about level" in repr(rl.rank_estimates([5, 5, 0], 0.1, rng=0))
    clear = words.conclusion(rl.rank_estimates([9, 5, 3, 0], 0.1, k=2, rng=0))
    assert " tie " not in clear and "leaves out" not in clear and "None can" not in clear


@pytest.mark.parametrize("k", [1, 3, 20])
def test_none_is_named_from_noise_even_if_most_of_the_list_must_be_right(k):
    ranks = rl.rank_estimates(np.linspace(-1, 1, 25), 1, k=k, rng=0)
    answer = words.conclusion(ranks)
    assert "None can fairly be named" in answer and "any two differ" in answer
    assert "likeliest to be among" not in answer


def test_none_is_named_from_many_leaders_who_are_level():
    ranks = rl.rank_estimates([*np.linspace(20, 20.2, 10), 0], 1, k=2, rng=0)
    assert words.conclusion(ranks).startswith(
        "None can fairly be named among the true 2 highest, since each has a probability below 50%."
    )


def test_the_figure_shows_the_top_by_whole_names_and_clips_nothing(league):
    ax = league.plot(top=5, order="chance")
    ax.figure.draw_without_rendering()
    labels = ax.get_yticklabels()
    assert ["".join(label.get_text().split()) for label in labels] == [
        "".join(LONG.format(i).split()) for i in range(5)
    ]
    assert ax.lines[2].get_xdata().tolist() == [9, 10, 11, 12, 13]
    boxes = [part.get_window_extent() for part in (*labels, ax.get_legend())]
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert [label.get_text()[:5] for label in league.plot(top=2).get_yticklabels()] == ["lucky"] * 2
    assert league.plot().get_ylabel() == "row of the table"
    pyplot.close("all")


@pytest.mark.parametrize("options", [{"top": 0}, {"top": 201}, {"top": 2.5}, {"order": "best"}])
def test_the_figure_names_a_bad_option(league, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        league.plot(**options)
