"""What a report holds. tests/book/test_reports.py reads them in a browser."""

import dataclasses
import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import ranking_lib as rl
from ranking_lib._command import plan_page, rank_page
from ranking_lib._command.answer import block
from ranking_lib._core.result import Result

ODD = '</script><!--<img src=x> {{ name }} {% if %} & "p"'


class Page(HTMLParser):
    """A report's tags, its prose on one line, and the data of its table."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)
        self.prose = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.texts.append(data)
        elif self.tags[-1] == ("script", {"type": "application/json"}):
            self.table, self.numbers = json.loads(data)


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    outcome = pd.Series(np.arange(60) % 2, name=ODD)
    data = pd.DataFrame(rng.normal(size=(60, 200)) + np.outer(outcome, np.linspace(2, -1, 200)))
    data[0] += 5 * outcome
    return rl.Study(data.add_prefix("G").rename(columns={"G0": ODD}), outcome, data[[]], ODD)


@pytest.fixture(scope="module")
def plan(study):
    return rl.plan_study(study.data, study.outcome, 20, rng=0)


def league(ranks, order="rank", words=""):
    said = dict.fromkeys(["source", "measure", "read", "forecast"], words)
    return rank_page.report(ranks, order, None, **said)


def test_a_report_stands_alone_and_keeps_text_as_text(study, plan):
    ranks = rl.rank_estimates({ODD: 3, "plain": 1}, 1, rng=0)
    ranks = dataclasses.replace(ranks, notes=[ODD])
    for html in (league(ranks, words=ODD), plan_page.report(study, plan)):
        page = Page(html)
        names = [tag for tag, _ in page.tags]
        assert (
            names.count("script") == 2 and "img" not in names and names[-2:] == ["cite", "script"]
        )
        links = [a.get("src") or a["href"] for _, a in page.tags if {"src", "href"} & set(a)]
        assert links == ["data:,"] and not re.search(r"url\(|@import|https?:", html)
        paths = [attributes["d"] for tag, attributes in page.tags if tag == "path"]
        assert paths and all(re.fullmatch(r"(M( -?[\d.]+,-?[\d.]+)+ ?)+", path) for path in paths)
        assert page.table["index"][0] == ODD and ODD in page.texts


def test_a_league_report_says_what_is_ranked_which_way_and_who_could_be_first():
    deaths = pd.Series({"Ash": 90, "Birch": 88, "Cedar": 40, "Deal": 10})
    for ascending, first, contenders in [(False, "highest", "Ash Birch"), (True, "lowest", "Deal")]:
        ranks = rl.rank_rates(deaths, 0 * deaths + 1000, k=2, ascending=ascending, rng=0)
        prose = Page(league(ranks, words="deaths divided by patients")).prose
        assert f"by deaths divided by patients . Rank 1 is the {first} ," in prose
        assert f"rank (1 is the {first})" in prose and "is best" not in prose
        assert f" {contenders} The whole table" in prose


def test_the_list_and_the_column_are_the_contenders_and_not_the_intervals():
    """Ash leads by 1.8 standard errors, which is between the one-sided and two-sided values."""
    ranks = rl.rank_estimates({"Ash": 9, "Birch": 0}, [3, 4], rng=0)
    page = Page(league(ranks))
    assert "which holds 1 of the 2 rows. Ash The whole table" in page.prose
    assert [(row[1], row[-1]) for row in page.table["data"]] == [
        ("1 to 2", "yes"),
        ("1 to 2", "no"),
    ]


def test_the_rows_may_open_in_the_order_of_their_probability():
    scores = {"lucky": 9, "solid": 8.9, **{f"other {i}": i / 2 for i in range(12)}}
    ranks = rl.rank_estimates(scores, [8] + [0.5] * 13, rng=0)
    page = Page(league(ranks, "chance"))
    assert page.table["index"][:2] == ["solid", "lucky"]
    assert [row[0] for row in page.table["data"][:2]] == ["2", "1"]
    assert [row[0] for row in page.numbers[:2]] == [2, 1]


def test_a_plan_with_no_signal_says_so_and_gives_a_next_step(study, plan):
    noise = np.random.default_rng(1).normal(size=(60, 200))
    noise -= 0.2 * pd.DataFrame(noise).groupby(study.outcome).transform("mean").to_numpy()
    nothing = rl.plan_study(noise, study.outcome.to_numpy(), 20, rng=0)
    assert nothing.sigma_q2 < 0 and plan.detected
    without, found = (Page(plan_page.report(study, one)).prose for one in (nothing, plan))
    for words in ("what to do next", "Why is σ_q² negative?", "does not support any sample size"):
        assert words in without and words not in found
    assert "where the line meets it" in found and "where the line meets it" not in without


def test_a_refuted_forecast_is_not_offered_for_reading(study, plan):
    prose = Page(plan_page.report(study, dataclasses.replace(plan, refuted=True))).prose
    assert "Do not read a sample size" in prose and "where the line meets it" not in prose


def test_the_terminal_wraps_a_row_under_itself_whatever_its_label(monkeypatch):
    class Spaced(Result):
        def _rows(self):
            return [("two  spaces", "word " * 9), ("b", "short")]

    monkeypatch.setenv("COLUMNS", "50")
    assert block(Spaced()).splitlines() == [
        "Spaced",
        "  two  spaces  word word word word word word word",
        "               word word",
        "  b            short",
    ]
