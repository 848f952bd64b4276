"""The commands' reports, as a browser shows them. They need no built site."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import ranking_lib as rl
from ranking_lib._command import main, rank_page

SAID = {"source": "schools.csv", "measure": "the estimate", "read": "", "forecast": ""}

LONG = "Royal Infirmary of the North-Western District, Cardiac Unit B"
ODD = "St Zoë's </script><img src=x>"
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main *")]
    .filter((element) => element.offsetParent && element.textContent.trim())
    .map((element) => parseFloat(getComputedStyle(element).fontSize)))"""
OFF_THE_SCREEN = """() => [...document.querySelectorAll(".chart :is(span, b, li), p, h1")]
    .filter((element) => {
        const text = new Range();
        text.selectNodeContents(element);
        const { left, right } = text.getBoundingClientRect();
        return left < 0 || right > innerWidth;
    }).map((element) => element.textContent)"""


@pytest.fixture(scope="module")
def ranks():
    scores = {LONG: 1200, ODD: 1190, **{f"School {i}": 1000 - 100 * i for i in range(38)}}
    return rl.rank_estimates(scores, 30, k=5, rng=0)


@pytest.fixture
def read(visit, tmp_path):
    """Open a report on a phone. A request for any other file fails the test."""
    path = tmp_path / "report.html"

    def open_report(ranks=None, command=None, width=390):
        if command:
            main([*map(str, command), "--seed=0", "--html", str(path)])
        else:
            path.write_text(rank_page.report(ranks, "rank", None, **SAID), "utf-8")
        return visit(path.as_uri(), within=path.as_uri(), width=width)

    return open_report


def names(page):
    return page.locator(".rows tbody th").all_text_contents()


def test_any_of_60_000_rows_can_be_found_though_few_are_drawn(read, ranks):
    table = ranks.table.iloc[np.arange(60_000) // 1500].assign(rank=range(1, 60_001))
    table.index = [*(f"School {i}" for i in range(59_999)), ODD]
    page = read(dataclasses.replace(ranks, table=table))
    assert page.get_by_role("status").text_content() == "60,000 rows"
    assert page.locator("*").count() < 5000
    page.locator(".rows").evaluate("box => box.scrollTo(0, box.scrollHeight)")
    page.locator(".rows tbody th", has_text="School 399").wait_for()
    page.get_by_label("Find a name").fill("zoes ST")
    assert names(page) == [ODD]
    assert page.locator(".rows td").first.text_content() == "60,000"
    assert page.get_by_role("status").text_content() == "1 of 60,000 rows"
    page.get_by_label("Find a name").fill("")
    for _ in range(2):
        page.get_by_role("button", name="Measured rank").click()
    assert names(page)[:2] == [ODD, "School 59998"]


def test_columns_sort_by_value_and_names_by_the_alphabet(read, ranks):
    page, order = read(ranks), list(ranks.table.index)
    assert names(page) == order
    page.get_by_role("button", name="Estimate ↕", exact=True).click()
    assert names(page) == order[::-1]
    page.get_by_role("button", name="Name").click()
    assert names(page) == [LONG, *order[2:], ODD]
    page.get_by_label("Find a name").fill("school 3")
    assert names(page)[:3] == ["School 3", "School 13", "School 23"]


def test_the_first_click_on_a_probability_puts_the_likeliest_first(read, ranks):
    page = read(ranks)
    page.get_by_role("button", name="Name").click()
    page.get_by_role("button", name="Probability").first.click()
    assert set(names(page)[:5]) == set(ranks.table.index[:5])
    page.get_by_role("button", name="Probability").first.click()
    assert not set(names(page)[:5]) & set(ranks.table.index[:5])


def test_a_whole_name_leads_its_search_and_every_row_is_printed(read):
    ranks = rl.rank_estimates({f"School {i}": i for i in range(1, 301)}, 1, rng=0)
    page = read(ranks)
    page.get_by_label("Find a name").fill("School 17")
    assert names(page)[:2] == ["School 17", "School 217"]
    page.get_by_label("Find a name").fill("")
    assert len(names(page)) == 200
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert names(page) == list(ranks.table.index)


def test_names_and_headings_stay_in_view_on_a_phone(read, ranks):
    page = read(ranks)
    page.locator(".rows").evaluate("box => box.scrollTo(9999, 9999)")
    box, name, heading = (
        page.locator(f".rows {part}").last.bounding_box() for part in ("", "tbody th", "thead th")
    )
    assert (name["x"], heading["y"]) == pytest.approx((box["x"], box["y"]), abs=2)
    assert name["x"] + name["width"] < heading["x"] < 390 - heading["width"]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_chart_puts_a_bar_beside_its_name_and_above_its_ranks(read, width):
    page = read(rl.rank_estimates({LONG: 9, "b": 8, "c": 0, "d": -9}, 1, rng=0), width=width)
    shortened = page.locator(".y span").first.text_content()
    assert shortened.startswith("Royal Infirmary") and shortened.endswith("Cardiac Unit B")
    ticks = [tick.bounding_box()["x"] for tick in page.locator(".x span").all()]
    dots = [dot.bounding_box() for dot in page.locator(".shapes i").all()]
    assert [dot["x"] + dot["width"] / 2 for dot in dots] == pytest.approx(ticks, abs=1)
    rows = np.array([name.bounding_box()["y"] for name in page.locator(".y span").all()])
    assert [dot["y"] for dot in dots] == pytest.approx(rows + 5, abs=10)
    bars = page.locator(".shapes path").nth(1).get_attribute("d").replace("M", "").split()
    plot = page.locator(".shapes svg").first.bounding_box()
    ends = plot["x"] + plot["width"] * np.array([float(end.split(",")[0]) for end in bars]) / 100
    places = 1 + (ends - ticks[0]) / (ticks[1] - ticks[0])
    assert places == pytest.approx([0.6, 2.4, 0.6, 2.4, 2.6, 3.4, 3.6, 4.4], abs=0.02)
    assert page.evaluate(OFF_THE_SCREEN) == []


@pytest.mark.parametrize("command", ["rank", "plan", "compare"])
def test_a_report_is_legible_on_a_phone(read, tmp_path, command):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 100))).add_prefix(LONG).rename(index="P{}".format)
    table.assign(outcome=np.arange(40) % 2).to_csv(file := tmp_path / f"{'long' * 20}.csv")
    lists = pd.DataFrame(
        {
            study: table.iloc[0].add(noise).sort_values().index
            for study, noise in table[1:3].iterrows()
        }
    )
    lists.to_csv(tmp_path / "lists.csv", index=False)
    arguments = {
        "rank": [file, "--items"],
        "plan": [file, "--outcome=outcome"],
        "compare": [tmp_path / "lists.csv"],
    }
    page = read(command=[command, *arguments[command], "--top=10"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate(SMALLEST_TEXT) >= 13
    assert page.evaluate(OFF_THE_SCREEN) == []
    assert len(names(page)) >= 10


def test_a_reader_without_scripts_still_gets_the_chart_and_the_rows(browser, ranks):
    with browser.new_page(java_script_enabled=False) as page:
        page.set_content(rank_page.report(ranks, "rank", None, **SAID))
        assert names(page) == list(ranks.table.index)
        assert page.locator(".shapes i").last.is_visible()
