"""The explorers in the built site, worked by keyboard and compared with the library."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import ranking_lib as rl
from ranking_lib import explorers
from ranking_lib.explorers._combining import mean_difference

# Each explorer's name in an address. Readers have saved links, so these never change.
NAMES = {
    "reshuffle": "reshuffle",
    "signal_to_noise": "signal-to-noise",
    "overlap_law": "overlap-law",
    "planner": "planner",
    "intersection": "intersection",
    "combination": "combination",
    "published_lists": "published-lists",
    "saddle_point": "saddle-point",
    "posteriors": "posteriors",
    "hits_and_misses": "hits-and-misses",
    "permutation_bound": "permutation-bound",
    "league_table": "how-much-does-a-place-in-a-league-table-tell",
}


class Reader:
    """Someone at one explorer."""

    def __init__(self, explorer):
        self.explorer = explorer
        self.picture = explorer.locator(".plot > svg").first
        self.picture.wait_for()

    def slide(self, *texts):
        """Move the sliders, in order, until they show these texts. None leaves one alone."""
        for slider, text in zip(self.explorer.locator(".slider").all(), texts, strict=True):
            if text is not None:
                handle = slider.locator("input[type=range]")
                handle.press("Home")
                for _ in range(int(handle.get_attribute("max"))):
                    if handle.get_attribute("aria-valuetext") == text:
                        break
                    handle.press("ArrowRight")
                assert handle.get_attribute("aria-valuetext") == text

    def setting(self):
        chosen = self.explorer.locator(".value, label:has(input:checked)")
        return chosen.evaluate_all("all => all.map(one => one.value ?? one.innerText)")

    def type(self, *texts):
        for box, text in zip(self.explorer.locator("input.value").all(), texts, strict=True):
            if text is not None:
                box.fill(text)
                box.press("Enter")

    def message(self):
        return self.explorer.locator(".message").inner_text()

    def percent(self, readout):
        return float(self.readouts()[readout].split("%")[0])

    def readouts(self):
        return self.explorer.locator("dd").all_inner_texts()

    def series(self, label):
        drawn = self.explorer.evaluate("explorer => explorer.frame.series")
        return next(series for series in drawn if series["label"] == label)


def chapter_with(site, kind):
    mark = f"id='explorer-{NAMES[kind]}'"
    pages = [p for p in sorted(site.glob("book/*.html")) if mark in p.read_text("utf-8")]
    assert pages, f"no chapter shows explorers.{kind}()"
    return pages[0]


@pytest.fixture
def in_chapter(visit, site):
    """An explorer in its place, for the tests of its layout, its address and the text around it."""

    def at(kind, **options):
        page = visit(chapter_with(site, kind).as_uri(), within=site.as_uri(), **options)
        return Reader(page.locator(f"ranking-explorer#explorer-{NAMES[kind]}").first)

    return at


@pytest.fixture
def reader(visit, site, tmp_path):
    """An explorer cut from its built chapter, since its numbers need no formula to be typeset."""

    def at(kind):
        output = f"<ranking-explorer id='explorer-{NAMES[kind]}'.*?</script>"
        found = re.search(output, chapter_with(site, kind).read_text("utf-8"), re.DOTALL)
        path = tmp_path / "explorer.html"
        path.write_text(f"<!doctype html><meta charset=utf-8><article>{found[0]}", "utf-8")
        return Reader(visit(path.as_uri(), within=path.as_uri()).locator("ranking-explorer"))

    return at


@pytest.mark.parametrize("kind", NAMES)
def test_every_control_changes_the_figure_by_keyboard_on_a_phone(in_chapter, kind):
    at = in_chapter(kind, width=375, scheme="dark")
    assert at.explorer.bounding_box()["width"] <= 375
    assert len(at.explorer.locator(".hint").inner_text()) > 40
    ink = at.picture.locator("text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, ink[4:-1].split(","))) > 150, "the labels are dark on a dark page"
    for target in at.explorer.locator("input[type=range], fieldset label, button").all():
        assert target.bounding_box()["height"] >= 44
    assert not any(re.fullmatch(r"[\d.,± ]+", text) for text in at.readouts()), "no unit"
    controls = at.explorer.locator(".slider, fieldset").all()
    assert len(controls) >= 2
    for control in controls:
        handle = control.locator("input[type=range], input:checked")
        assert handle.get_attribute("aria-label") or control.locator("legend").inner_text()
        before = at.picture.inner_html()
        at_left_end = handle.input_value() == "0"
        there, back = ("ArrowRight", "ArrowLeft") if at_left_end else ("ArrowLeft", "ArrowRight")
        handle.press(there)
        after = at.picture.inner_html()
        handle.press(back)
        assert after != before and "NaN" not in after, control.inner_text()


def test_reshuffle_shows_the_measures_of_the_ranking_it_draws(reader):
    at = reader("reshuffle")
    at.slide("0", "5", "1")
    assert at.readouts() == ["100%", "100% (5 of 5)", "100% (0%)", "100% (0%)"]
    at.slide("1.5", "15", "3")
    kinds = ("the rest", "stayed in", "wrongly listed", "fell out")
    true, measured, _ = np.reshape(sum((at.series(kind)["x"] for kind in kinds), []), (-1, 3)).T
    assert sorted(true) == sorted(measured) == list(range(1, 41))
    a, b = -true.astype(float), -measured.astype(float)
    model = rl.NoisyRanking(stats.norm(), 1.5, n_objects=40, redraw=False)
    laws = [model.agreement(), model.overlap(15, method="exact")]
    f = rl.top_k_overlap(a, b, 15)
    wanted = [f"{rl.pair_agreement(a, b):.0%}", f"{f:.0%} ({15 * f:.0f} of 15)"]
    assert at.readouts() == wanted + [f"{law.mean():.0%} ({law.std():.0%})" for law in laws]
    assert len(at.series("stayed in")["x"]) / 3 == pytest.approx(15 * rl.top_k_overlap(a, b, 15))


def test_signal_to_noise_shows_the_librarys_means_where_the_axes_say(reader):
    at = reader("signal_to_noise")
    at.slide("0.1", "4")
    model = rl.NoisyRanking(stats.norm(), 1 / 4, n_objects=10_000)
    f = model.overlap(1000).mean()
    assert at.readouts() == [f"{model.agreement().mean():.1%} of pairs", f"{f:.1%} of the list"]
    middle = "node => { const b = node.getBBox(); return [b.x + b.width / 2, b.y + b.height / 2] }"
    x, y = at.picture.locator(".dots").last.evaluate(middle)
    one, ten = (at.picture.locator(f"text:text-is('{t}')").first.evaluate(middle) for t in (1, 10))
    low, high = (at.picture.locator(f"text:text-is('{t}')").last.evaluate(middle) for t in (0, 1))
    assert (x - one[0]) / (ten[0] - one[0]) == pytest.approx(np.log10(4), abs=0.01)
    assert (y - low[1]) / (high[1] - low[1]) == pytest.approx(f, abs=0.01)


@pytest.mark.parametrize(("label", "method"), [("exact", "exact"), ("saddle point", "saddle")])
def test_overlap_law_shows_the_librarys_laws_into_the_tails(reader, label, method):
    at = reader("overlap_law")
    at.slide("1,000", "50", "0.25")
    model = rl.NoisyRanking(stats.norm(), 0.25, n_objects=1000, redraw=False)
    wanted = model.overlap(50, method=method).probabilities
    assert at.series(label)["y"] == pytest.approx(wanted, rel=1e-4, abs=0)


@pytest.mark.parametrize("against", ["the truth", "a replicate"])
def test_planner_shows_required_samples(reader, against):
    at = reader("planner")
    at.explorer.get_by_label(against).check()
    for signal, genes, k, overlap, probability in [
        (0.2, 1000, 100, 0.25, 0.5),
        (0.1, 5000, 50, 0.5, 0.9),
        (0.075, 20_000, 90, 0.8, 0.95),
        (0.05, 1000, 200, 0.75, 0.8),
        (0.025, 50_000, 2000, 0.9, 0.95),
        (0.0837, 12_345, 57, 0.625, 0.99),
        (0.9, 500, 250, 0.6, 0.5),
        (0.011, 1_000_000, 5000, 0.03, 0.6),
    ]:
        at.type(str(signal), f"{genes:,}", str(k), f"{overlap:.1%}", f"{100 * probability:g}")
        wanted = rl.required_samples(
            sigma_q=signal,
            n_objects=genes,
            k=k,
            overlap=overlap,
            probability=probability,
            against=against.split()[1],
        )
        assert at.readouts() == [f"{k:,} genes", f"{wanted:,} samples"]


@pytest.mark.parametrize(("k", "overlap"), [(5, 0.9), (20, 0.5), (50, 0.9)])
def test_the_planner_gives_no_number_where_the_library_would_give_another(reader, k, overlap):
    design = {"sigma_q": 0.1, "n_objects": 5000, "k": k, "overlap": overlap}
    assert rl.required_samples(**design) != rl.required_samples(**design, method="gaussian")
    at = reader("planner")
    at.type("0.1", "5,000", str(k), f"{overlap:.0%}", "95")
    assert at.readouts()[1] == "K is too small to say"
    assert set(at.series("reached with that probability")["y"]) == {None}


def test_the_planner_names_a_value_that_it_cannot_take(reader):
    at = reader("planner")
    start = at.setting()
    for text in ("0.5", "12,34", "many", "", "<b>"):
        at.type(None, text, None, None, None)
        assert f"cannot be “{text}”" in at.message() and "500 to 1,000,000" in at.message()
        assert at.setting() == start
    at.type("0,08", "600", "301", None, None)
    assert (at.setting()[0], at.message()) == ("0.08", "")
    assert at.readouts()[1] == "K must be at most half of N"


@pytest.mark.parametrize(
    ("kind", "label", "readings"),
    [
        (
            "published_lists",
            "Objects, N",
            {
                **{"450,000": "450,000", "1e4": "10,000", "1 000": "1,000", "２０００": "2,000"},
                **{"1.250.000": "1,250,000", "10%": "no percentage", "2,5": "That is 2.5."},
                **{"450.000": "could mean 450 or 450000", "": "empty", "0x10": "not a number"},
                **{"10²": "not a number", "1,000 000": "not a number"},
            },
        ),
        (
            "planner",
            "List, K",
            {"10%": "no percentage", "2,5": "That is 2.5.", "2,0": "from 5 to", "1,000": "1,000"},
        ),
        ("planner", "Signal, σ_q", {"0,125": "0.125", "1e-1": "0.100", "1,000": "1000 or 1."}),
        ("planner", "Target overlap", {"10%": "10%", "2,5": "2.5%", "0.5": "That is 0.5%."}),
    ],
)
def test_a_box_takes_the_number_that_was_meant_or_says_what_is_unclear(
    reader, kind, label, readings
):
    at = reader(kind)
    box = at.explorer.get_by_label(f"{label}, typed")
    for text, wanted in readings.items():
        before = box.input_value()
        box.fill(text)
        box.press("Enter")
        if re.fullmatch(r"[\d.,%]+", wanted):
            assert (box.input_value(), at.message()) == (wanted, "")
        else:
            assert box.input_value() == before and wanted in at.message()


def test_the_hint_on_published_lists_is_true(reader):
    at = reader("published_lists")
    right = at.percent(0)
    assert at.setting() == ["5,000", "50", "10"] and right > 100 / 3
    at.type("50,000", None, None)
    assert at.setting()[0] == "50,000" and abs(at.percent(0) - right) <= 3
    at.type(None, None, "1")
    assert at.percent(1) <= 5


def test_a_released_link_gives_the_same_setting(reader):
    for kind, link, setting in [
        ("published_lists", "450000_1000_7", ["450,000", "1,000", "7"]),
        (
            "planner",
            "1_20000_1-of-N_2.125_99.5_a-replicate",
            ["1", "20,000", "1% of N", "2.125%", "99.5%", "a replicate"],
        ),
    ]:
        at = reader(kind)
        at.explorer.page.goto(f"{at.explorer.page.url}?explorer-{NAMES[kind]}={link}")
        at.picture.wait_for()
        assert (at.setting(), at.message()) == (setting, "")


def test_a_link_to_the_planner_keeps_any_value_and_back_restores_the_figure(in_chapter):
    at = in_chapter("planner")
    page = at.explorer.page
    page.goto(f"{page.url}?explorer-planner=0.083_12345_37_50_90_the-truth#explorer-planner")
    at.picture.wait_for()
    linked = at.setting(), at.readouts()
    assert linked[0] == ["0.083", "12,345", "37", "50%", "90%", "the truth"]
    page.locator("article h2 a.headerlink").first.evaluate("link => link.click()")
    at.type("0.2", None, None, None, None)
    assert "=0.200_12345" in page.url and at.readouts() != linked[1]
    page.go_back()
    expect(at.explorer.locator("dd").last).to_have_text(linked[1][1])
    assert "=0.083_" in page.url and at.setting() == linked[0]


def test_the_planners_hint_is_true(reader):
    at = reader("planner")

    def needed(signal):
        at.slide(signal, None, None, None, None)
        return int(at.readouts()[1].split()[0].replace(",", ""))

    assert needed("0.050") / (strong := needed("0.100")) == pytest.approx(4, abs=0.1)
    at.explorer.get_by_label("a replicate").check()
    assert needed("0.100") > strong


def test_the_hint_on_the_signal_to_noise_ratio_is_true(reader):
    at = reader("signal_to_noise")
    tau, f = at.percent(0), at.percent(1)
    at.slide("0.002", None)
    assert at.percent(0) == tau and at.percent(1) < f
    at.slide("0.01", "4")
    assert at.percent(0) > 90
    at.slide("0.01", "10")
    assert at.percent(1) < 90


def test_the_hint_on_the_distribution_of_the_overlap_is_true(reader):
    at = reader("overlap_law")
    at.explorer.get_by_label("log").check()
    assert at.series("simulated 2,000 times")["y"][:5] == [None] * 5
    ratios = np.divide(at.series("Gaussian")["y"][::4], at.series("exact")["y"])
    assert ratios[:12].min() < 1 / 10 and ratios[18:].max() > 10

    def excess(k):
        at.slide(None, str(k), None)
        exact, saddle, _ = (float(text.split()[0]) for text in at.readouts())
        return (saddle - exact) / k

    assert excess(5) > max(0.01, 3 * excess(25))


def test_a_preset_of_the_planner_is_a_row_of_the_chapters_table(in_chapter):
    at = in_chapter("planner")
    at.slide(None, None, "200", "90%", "50%")
    at.explorer.get_by_label("a replicate").check()
    for name in ("AML_Bull", "gse1992"):
        at.explorer.get_by_role("button", name=name).press("Enter")
        samples = at.readouts()[1].split()[0]
        rows = at.explorer.page.locator("tr", has_text=name).all_inner_texts()
        assert any(samples in row.split() for row in rows), (samples, rows)


def test_the_planners_answer_is_on_a_phones_screen_with_every_control(in_chapter):
    at = in_chapter("planner", width=375)
    top = at.explorer.locator(".controls").bounding_box()["y"]
    answer = at.explorer.locator("dd").last.bounding_box()
    assert 0 < answer["y"] + answer["height"] - top < 450


def test_intersection_shows_the_librarys_law(reader):
    at = reader("intersection")
    at.slide("200", "50%", "40%")
    law = rl.intersection_law(1000, 50, n_relevant=200, n_found=30, d_corr=lambda d, _: 0.4 * d)
    assert at.series("correlated methods")["y"] == pytest.approx(law.probabilities, abs=1e-5)
    assert at.readouts()[::3] == ["30 of 50", f"{law.mean():.1f} ({law.std():.1f}) shared"]


def test_better_or_more_correlated_rankers_never_share_less(reader):
    texts = reader("intersection").explorer.evaluate("e => e.figure.readouts[3][1].values")
    means = np.vectorize(lambda text: float(text.split()[0]))(texts)  # By p, skill and pool.
    assert (np.diff(means, axis=1) >= 0).all() and (np.diff(means, axis=2) <= 0).all()


@pytest.mark.parametrize(("label", "partner"), [("ReliefF", rl.relief), ("gap", mean_difference)])
def test_combination_shows_the_curve_its_fit_and_the_count(reader, label, partner):
    at = reader("combination")
    at.slide("100", "1", "40")
    at.explorer.get_by_label(label).check()
    at.explorer.get_by_label("number").check()
    X, y, _ = rl.make_experiment(n_samples=40, n_relevant=100, delta=1, rng=10_004_010)
    measured = rl.intersection_curve(rl.anova(X, y), partner(X, y))
    rankers = rl.anova, partner
    found = rl.estimate_relevant(X, y, rankers=rankers, permutations=50, equal_effects=True, rng=0)
    n = np.array(at.series("measured")["x"]) - 1
    assert at.series("measured")["y"] == pytest.approx(measured[n], rel=1e-4)
    assert at.series("corrected model")["y"] == pytest.approx(found.curve.fitted[n], rel=1e-3)
    assert at.readouts()[:2] == [
        "100 features",
        "{} ({} to {})".format(found.count, *found.interval),
    ]


def test_the_league_table_counts_the_intervals_that_it_draws(reader):
    at = reader("league_table")
    at.slide("1,000")
    low, high, _ = np.reshape(at.series("rank interval")["x"], (-1, 3)).T.astype(float)
    true = np.array(at.series("true rank")["x"])
    assert sorted(true) == list(range(1, 21))
    assert at.readouts()[1] == f"{np.sum(true == np.arange(1, 21))} of 20"
    assert np.all((low < true) & (true < high))


def test_further_panels_stand_two_to_a_row_and_one_to_a_row_on_a_phone(reader):
    at = reader("saddle_point")
    panels = at.explorer.locator(".plot > svg")

    def tops():
        return panels.evaluate_all("all => all.map(one => one.getBoundingClientRect().top)")

    assert tops()[0] == tops()[1] < tops()[2]
    waves = panels.last.inner_html()
    at.slide("2.2", None)
    assert at.readouts() == ["34.6 heads", "u = 2.23", "0.0 digits"]
    assert (
        panels.last.inner_html() != waves
        and "saddle point" in at.explorer.locator(".key").inner_text()
    )
    at.explorer.page.set_viewport_size({"width": 375, "height": 900})
    expect(panels.first).to_have_attribute("viewBox", re.compile(" 210$"))
    assert tops()[0] < tops()[1] < tops()[2]


def test_the_opening_explorer_can_give_the_lecture(reader):
    at = reader("reshuffle")
    draws = []
    for draw in "123456":
        at.slide(None, None, draw)
        draws.append([float(text.split("%")[0]) for text in at.readouts()[:2]])
    tau_moves, f_moves = np.ptp(draws, axis=0)
    assert f_moves > 2 * tau_moves
    at.explorer.get_by_role("button", name="top 5%").click()
    assert at.setting()[:2] == ["1", "2"] and len(at.series("the rest")["x"]) >= 3 * 36


@pytest.mark.parametrize("kind", NAMES)
def test_a_reload_keeps_the_setting_and_shows_the_explorer(in_chapter, kind):
    at = in_chapter(kind)
    start = at.setting()
    for control in at.explorer.locator("input[type=range], input:checked").all():
        control.press("ArrowLeft")
    moved = at.setting(), at.readouts()
    page, address = at.explorer.page, at.explorer.page.url
    page.goto("about:blank")
    page.goto(address)
    at.picture.wait_for()
    assert (at.setting(), at.readouts()) == moved and moved[0] != start
    expect(at.explorer.locator(".title")).to_be_in_viewport()
    page.goto(re.sub("=[^#]*", "=9e9_<b>", address))
    at.picture.wait_for()
    assert at.setting() == start and "cannot be “9e9”" in at.message()


def test_one_page_links_to_every_explorer(visit, site):
    assert set(NAMES) == set(explorers.__all__)
    page = visit((site / "book/explorers.html").as_uri(), within=site.as_uri())
    for name in NAMES.values():
        link = page.locator(f"article a[href$='#explorer-{name}']")
        chapter = (site / "book" / link.get_attribute("href").split("#")[0]).read_text("utf-8")
        title = re.escape(link.inner_text())
        assert re.search(f"id=.explorer-{name}. data-figure=.{{.title.:.{title}", chapter)
