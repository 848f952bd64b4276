"""The explorers in the built site, worked by keyboard and compared with the library."""

import numpy as np
import pytest
from scipy import stats

import ranking_lib as rl

TITLES = {
    "reshuffle": "Noise reshuffles a ranking",
    "signal_to_noise": "Pairs survive noise that a short list does not",
    "overlap_law": "Four routes to the law of the overlap",
    "planner": "How many samples does a gene list need?",
    "intersection": "What two lists share, by chance, by skill and by likeness",
    "combination": "Two models of one measured curve",
}


class Reader:
    """Someone at one explorer."""

    def __init__(self, explorer):
        self.explorer = explorer
        self.picture = explorer.locator(".plot > svg")
        self.picture.wait_for()

    def slide(self, *texts):
        """Move the sliders, in order, until they show these texts. None leaves one alone."""
        for slider, text in zip(self.explorer.locator(".slider").all(), texts, strict=True):
            if text is not None:
                handle, shown = slider.locator("input"), slider.locator("output")
                handle.press("Home")
                for _ in range(int(handle.get_attribute("max"))):
                    if shown.inner_text() != text:
                        handle.press("ArrowRight")
                assert shown.inner_text() == text

    def readouts(self):
        return self.explorer.locator("dd").all_inner_texts()

    def series(self, label):
        drawn = self.explorer.evaluate("explorer => explorer.frame.series")
        return next(series for series in drawn if series["label"] == label)


@pytest.fixture
def reader(visit, site):
    def at(kind, **options):
        mark = f'"title":"{TITLES[kind]}"'
        pages = [p for p in sorted(site.glob("book/*.html")) if mark in p.read_text("utf-8")]
        assert pages, f"no chapter shows explorers.{kind}()"
        page = visit(pages[0].as_uri(), within=site.as_uri(), **options)
        return Reader(page.locator(f"ranking-explorer[data-figure*='{mark}']").first)

    return at


@pytest.mark.parametrize("kind", TITLES)
def test_every_control_changes_the_figure_by_keyboard_on_a_phone(reader, kind):
    at = reader(kind, width=375, scheme="dark")
    assert at.explorer.bounding_box()["width"] <= 375
    assert len(at.explorer.locator(".hint").inner_text()) > 40
    ink = at.picture.locator("text").first.evaluate("text => getComputedStyle(text).fill")
    assert min(map(int, ink[4:-1].split(","))) > 150, "the labels are dark on a dark page"
    controls = at.explorer.locator(".slider, fieldset").all()
    assert len(controls) >= 2
    for control in controls:
        handle = control.locator("input[type=range], input:checked")
        assert handle.get_attribute("aria-label") or control.locator("legend").inner_text()
        before = at.picture.inner_html()
        handle.press("ArrowLeft")
        after = at.picture.inner_html()
        if after == before:
            handle.press("ArrowRight")  # It was at the left end.
            after = at.picture.inner_html()
        assert after != before and "NaN" not in after, control.inner_text()


def test_reshuffle_shows_the_measures_of_the_ranking_it_draws(reader):
    at = reader("reshuffle")
    at.slide("0", "5", "1")
    assert at.readouts() == ["1.00"] * 4
    at.slide("1.5", "15", "3")
    kinds = ("the rest", "stayed in", "got in by luck", "fell out")
    true, measured, _ = np.reshape(sum((at.series(kind)["x"] for kind in kinds), []), (-1, 3)).T
    assert sorted(true) == sorted(measured) == list(range(1, 41))
    a, b = -true.astype(float), -measured.astype(float)
    model = rl.NoisyRanking(stats.norm(), 1.5, n_objects=40, redraw=False)
    means = [model.agreement().mean(), model.overlap(15, method="exact").mean()]
    wanted = [rl.pair_agreement(a, b), rl.top_k_overlap(a, b, 15), *means]
    assert at.readouts() == [f"{value:.2f}" for value in wanted]
    assert len(at.series("stayed in")["x"]) / 3 == pytest.approx(15 * rl.top_k_overlap(a, b, 15))


def test_signal_to_noise_shows_the_librarys_means_where_the_axes_say(reader):
    at = reader("signal_to_noise")
    at.slide("0.1", "4")
    model = rl.NoisyRanking(stats.norm(), 1 / 4, n_objects=10_000)
    f = model.overlap(1000).mean()
    assert at.readouts() == [f"{model.agreement().mean():.3f}", f"{f:.3f}"]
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
        (0.1, 25_000, 50, 0.5, 0.95),
        (0.05, 1000, 200, 0.75, 0.8),
        (0.025, 25_000, 20, 0.9, 0.95),
    ]:
        at.slide(f"{signal:.3f}", f"{genes:,}", str(k), f"{overlap:.0%}", f"{probability:.0%}")
        wanted = rl.required_samples(
            sigma_q=signal,
            n_objects=genes,
            k=k,
            overlap=overlap,
            probability=probability,
            against=against.split()[1],
        )
        assert at.readouts() == [f"{wanted:,}"]


def test_a_preset_of_the_planner_is_the_cohorts_plan(reader):
    at = reader("planner")
    at.explorer.get_by_role("button", name="van 't Veer").press("Enter")
    study = rl.load_cohort("vdv")
    plan = rl.plan_study(study.data, study.outcome, 50, rng=0)
    shown = at.explorer.locator("output").all_inner_texts()
    assert shown[:2] == [f"{plan.sigma_q:.3f}", f"{study.data.shape[1]:,}"]
    wanted = rl.required_samples(sigma_q=plan.sigma_q, n_objects=study.data.shape[1], k=50)
    assert at.readouts() == [f"{wanted:,}"]


def test_intersection_shows_the_librarys_law(reader):
    at = reader("intersection")
    at.slide("200", "20", "40%")
    law = rl.intersection_law(1000, 50, n_relevant=200, n_found=20, d_corr=lambda d, _: 0.4 * d)
    assert at.series("correlated methods")["y"] == pytest.approx(law.probabilities, abs=1e-5)
    assert at.readouts()[2] == f"{law.mean():.1f} ± {law.std():.1f}"


def test_combination_shows_the_measured_curve_and_its_fit(reader):
    at = reader("combination")
    at.slide("100", "1")
    at.explorer.get_by_label("number").check()
    X, y, _ = rl.make_experiment(n_relevant=100, delta=1, rng=0)
    measured = rl.intersection_curve(rl.anova(X, y), rl.relief(X, y))
    fit = rl.estimate_relevant(X, y, permutations=50, significance=1, rng=0).curve
    positions = np.array(at.series("measured")["x"]) - 1
    assert at.series("measured")["y"] == pytest.approx(measured[positions], rel=1e-4)
    assert at.series("corrected model")["y"] == pytest.approx(fit.fitted[positions], rel=1e-3)
