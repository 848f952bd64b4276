"""The two live experiments, as a reader uses them. Python loads once on each page."""

import json
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

import ranking_lib as rl
from tools import labs
from tools.page import simulation
from tools.page.code import define

MEDIANS = """def rank(X, y):
    return abs(np.median(X[y == 1], axis=0) - np.median(X[y == 0], axis=0))"""


class Reader:
    """Someone at a page's panel."""

    def __init__(self, page):
        self.page, self.panel = page, page.locator("live-panel")
        self.code = self.panel.locator("textarea")
        self.status = self.panel.locator(".python-status")
        self.message = self.panel.locator(".message")
        self.panel.locator(".plot > svg").first.wait_for()

    def press(self, name):
        self.panel.get_by_role("button", name=name, exact=True).click()

    def type(self, **texts):
        for label, text in texts.items():
            self.box(label).fill(text)
            self.box(label).blur()

    def box(self, label):
        return self.panel.get_by_label(label).first

    def wait(self):
        self.panel.locator("[data-state]:not([data-state=running])").wait_for(state="attached")
        return self.status.inner_text()

    def run(self):
        self.press("Run")
        return self.wait()

    def origin(self):
        return self.panel.get_attribute("data-origin")

    def readouts(self):
        return self.panel.locator("dd").all_inner_texts()

    def series(self, label, panel=0):
        found = self.panel.evaluate("panel => panel.frame.panels")[panel]["series"]
        return next(one for one in found if one["label"] == label)


def test_her_ranker_gets_the_librarys_curves_and_her_faults_are_shown(served):
    at = Reader(served("live-experiment"))
    before = at.readouts()
    assert at.origin() == "build" and before[:2] == ["200", "n = 200"]
    assert at.run() == "" and at.origin() == "browser" and at.readouts() == before

    at.code.fill(MEDIANS)
    at.type(Features="300", Relevant="40", Effect="0,9", Samples="14", Seed="5")
    assert at.origin() == "stale"
    assert at.run() == ""
    X, y, _ = rl.make_experiment(n_features=300, n_relevant=40, delta=0.9, n_samples=14, rng=5)
    pair = define(MEDIANS, "rank"), rl.relief
    n = np.array(at.series("true labels")["x"])
    shared = rl.intersection_curve(*(rank(X, y) for rank in pair))
    null = rl.null_curve(X, y, rankers=pair, permutations=40, rng=5).mean
    assert at.series("true labels")["y"] == pytest.approx(shared[n - 1] / n, rel=1e-4)
    assert at.series("permuted labels")["y"] == pytest.approx(null[n - 1] / n, rel=1e-4)

    at.type(Relevant="60")  # With Python loaded, a new setting needs no Run.
    assert at.wait() == "" and at.readouts()[0] == "60" and at.origin() == "browser"

    at.code.fill("def rank(X, y):\n    print('<b>so far</b>')\n    return X[99]")
    assert all(part in at.run() for part in ["<b>so far</b>", "Line 3", "IndexError"])
    # This one never returns from its tenth call, so the figure holds five permutations.
    at.code.fill("n = []\ndef rank(X, y):\n n.append(1)\n while len(n) > 9: pass\n return X[0]")
    at.press("Run")
    at.panel.get_by_text("95% of 5 permutations").wait_for()
    at.press("Stop")
    assert at.wait() == "Stopped." and at.origin() == "partial"


def test_the_simulation_gives_the_builds_numbers_and_the_librarys_theory(served):
    at = Reader(served("live-simulation", width=375, scheme="dark"))
    at.press("Heavy-tailed noise")
    at.type(Objects="300", List="30", Repeats="20")
    at.code.press("Control+Enter")
    assert at.wait() == "" and at.origin() == "browser"
    here = labs.built("simulation", "Heavy-tailed noise", N=300, K=30, repeats=20)["frame"]
    assert at.readouts() == [text for _, text in here["readouts"]]
    rng = np.random.default_rng(1)
    r = rng.normal(size=300)
    errors = 0.5 * simulation.LEVELS[:, None, None] * rng.standard_t(3, (9, 20, 300)) / 3**0.5
    tau = [np.mean([rl.pair_agreement(r, r + row) for row in level]) for level in errors]
    assert at.series("simulated mean ± sd")["y"] == pytest.approx(tau, rel=1e-4)


def test_her_code_survives_a_starter_a_suggestion_a_link_and_a_reload(served):
    at = Reader(served("live-experiment"))
    workers = []
    at.page.on("worker", workers.append)
    at.code.fill(MEDIANS)
    at.type(Relevant="77")
    at.page.reload()
    expect(at.code).to_have_value(MEDIANS)
    assert at.box("Relevant").input_value() == "77" and at.origin() == "stale"

    at.page.get_by_label("Show it: Move the peak").click()
    assert at.origin() == "build" and at.readouts()[0] == "50"
    at.press("Back to the text")
    expect(at.page.get_by_label("Show it: Move the peak")).to_be_focused()
    at.press("Variance")
    at.code.fill("# another")
    at.press("Your version 1")
    at.press("Copy a link")
    address = at.page.url

    hers = Reader(served("live-experiment", address[address.index("#") :]))
    hers.page.on("worker", workers.append)
    assert hers.code.input_value() == MEDIANS and hers.box("Relevant").input_value() == "50"
    hers.box("Relevant").fill("51")
    hers.box("Relevant").press("Enter")
    expect(hers.message).to_contain_text("came with the link")

    link = {"version": 1, "value": {"texts": {"d": 5, "partner": "<i>"}, "code": "# a friend's"}}
    at.page.goto(f"{address.partition('#')[0]}#{urlencode({'live-experiment': json.dumps(link)})}")
    expect(at.code).to_have_value("# a friend's")
    at.page.reload()
    at.press("Your version 2")
    assert at.code.input_value() == "# another"
    assert not workers and not hers.status.count()


def test_what_the_first_release_kept_still_opens(served):
    at = Reader(served("live-simulation"))
    value = {"texts": {"N": "250"}, "code": "# mine", "versions": {"1": "# old", "2": "# mine"}}
    stored = (
        "ranking-under-uncertainty/python/live-simulation",
        json.dumps({"version": 1, "value": value}),
    )
    at.page.evaluate("pair => localStorage.setItem(...pair)", list(stored))
    at.page.reload()
    expect(at.code).to_have_value("# mine")
    at.press("Your version 1")
    assert at.code.input_value() == "# old" and at.box("Objects").input_value() == "250"


def test_from_a_file_it_shows_the_builds_figures_and_names_a_bad_box(visit, site):
    at = Reader(visit((site / "book/live-experiment.html").as_uri(), within=site.as_uri()))
    at.press("Random")
    assert at.origin() == "build" and at.readouts()[1] == "none"
    assert "make serve" in at.run() or "npm" in at.status.inner_text()
    at.page.add_script_tag(path=site / "_static/typed-numbers.js")  # as an explorer would
    at.type(Features="1e9")
    expect(at.message).to_contain_text("“Features, d” takes whole numbers from 10 to 20,000.")
    assert at.box("Features").input_value() == "1e9" and at.origin() == "stale"


def test_a_suggestion_that_does_not_hold_fails_the_build(small_book):
    page = "# Page\n\n```{live-panel} experiment\n```\n\n```{live-try} Wrong\n:set: p=50\n"
    process, _ = small_book({"page": page + ":holds: clearest > 100\n\nIt is.\n```\n"})
    assert process.returncode and "“Wrong” does not hold for seed 1" in process.stderr


def test_print_gets_the_code_and_a_picture(tmp_path):
    figure = labs.built("experiment")
    text = "\n".join(node.astext() for node in labs.for_print("experiment", figure, tmp_path))
    assert "def rank(X, y):" in text and "live-experiment.png" in text and "share 98%" in text
    assert (tmp_path / "live-experiment.png").read_bytes().startswith(b"\x89PNG")
