"""The panel under each equation of the built site."""

import re

import pytest
from playwright.sync_api import expect

from tools.page.equations import steps_of
from tools.steps.checking import SEED
from tools.steps.evaluation import Setting, claims, draw
from tools.steps.sections import Point

MARK = re.compile(r'<p class="equation-mark [^>]*data-chapter="([\w-]+)" data-step="(\d+)">')
# The build's seed takes the place of a new one, so that even the simulations must match.
BUILDS_SEED = f"""() => {{
    const run = bookPython.run;
    bookPython.run = (target, args, options) => run(target, {{ ...args, seed: {SEED} }}, options);
}}"""
# Open a panel, wait for its answer, and give its cards, its verdicts and anything that went wrong.
OPENED = """async (mark) => {
    mark.querySelector("button").click();
    const all = (selector) => [...mark.nextElementSibling?.querySelectorAll(selector) ?? []];
    while (!all(".python-status:not([data-state=running])").length) {
        await new Promise((done) => setTimeout(done, 10));
    }
    const faults = ".python-error, :is(.check-preview, .check-inline) > .check-hint";
    const found = {
        cards: all(".check-card").map((card) => [...card.children].map((e) => e.textContent)),
        verdicts: all(".check-verdict").map((verdict) => verdict.classList[1]),
        faults: all(faults).map((fault) => fault.textContent),
    };
    mark.nextElementSibling.remove();
    return found;
}"""
ARCTAN = "#equation-eq-tau-arctan + p"


def builds_numbers(step):
    """The sides of a display at the build's first point, and its simulations there."""
    point = draw(step.section, SEED)[0]
    setting, sides, simulated = Setting(step.section, point, SEED), [], []
    for statement in step.statements:
        values = {}
        for claim in claims(statement):
            values[claim.left], values[claim.right], _ = setting.compare(step, claim)
        sides += values.values()
        if simulate := statement.notes.get("simulations"):
            simulated.append(str(simulate(Point(point, SEED))))
    return sides, simulated


def disagreement(step, found):
    """How a panel's answer departs from the build's, if it does."""
    sides, simulated = builds_numbers(step)
    cards = [(role, value.replace("−", "-")) for role, value, *_ in found["cards"]]
    truth = {"true": "1", "false": "0"}
    shown = [truth.get(value, value) for role, value in cards if role != "Simulation"]
    numbers = [complex(value.replace(" ", "").replace("i", "j")) for value in shown]
    wanted = {
        "sides": pytest.approx(sides, rel=1e-9, abs=1e-14),
        "simulated": simulated,
        "verdicts": ["differ" if step.called_wrong else "agree"],
        "faults": [],
    }
    got = found | {"sides": numbers, "simulated": [x for role, x in cards if role == "Simulation"]}
    return {key: (got[key], value) for key, value in wanted.items() if got[key] != value}


def built(site, chapter):
    if not (site / f"book/{chapter}.html").exists():
        pytest.skip(f"this small site has no {chapter}")
    return chapter


def answer(panel, **boxes):
    for name, text in boxes.items():
        panel.locator("textarea" if name == "tex" else f"[name={name}]").fill(text)
    if boxes:
        panel.get_by_role("button", name="Check", exact=True).press("Enter")
    panel.locator(".python-status:not([data-state=running])").wait_for(state="attached")
    return " ".join(panel.locator(".check-verdict, [role=alert]").all_inner_texts())


def test_every_numbered_equations_panel_gives_the_builds_numbers(site, served):
    """The marks of every chapter are gathered on one page, so that Python starts only once."""
    pages = sorted((site / "book").glob("*.html"))
    marks = [mark for page in pages for mark in MARK.finditer(page.read_text("utf-8"))]
    page = served("bibliography")
    page.locator("article").evaluate(
        "(article, html) => article.innerHTML = html",
        "".join(f'<div id="{mark[2]}"></div>{mark[0]}</p>' for mark in marks),
    )
    page.add_script_tag(url="../_static/check.js")
    page.evaluate(BUILDS_SEED)
    # The browser goes through them all while this process computes what it should find.
    page.evaluate(f"""() => {{
        let last;
        window.answers = [...document.querySelectorAll(".equation-mark")]
            .map((mark) => last = Promise.resolve(last).then(() => ({OPENED})(mark)));
    }}""")
    steps = {(mark[1], mark[2]): steps_of(mark[1])[int(mark[2]) - 1] for mark in marks}
    wrong = {
        name: fault
        for place, (name, step) in enumerate(steps.items())
        if (fault := disagreement(step, page.evaluate(f"answers[{place}]")))
    }
    assert len(steps) > 0
    assert wrong == {}


def test_a_reader_tests_an_equation_by_keyboard_on_a_phone(site, served, cut_off):
    page = served(built(site, "tau-mean"), width=375, scheme="dark")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((one) => one.name)")
    assert not [name for name in loaded if re.search("/python/|/displays/|check-eq|worker", name)]
    opener, panel = page.locator(f"{ARCTAN} button"), page.locator(".check-panel")
    assert panel.count() == 0
    opener.press("Enter")
    assert answer(panel).startswith("The book's formula holds at your values.")

    assert "holds" in answer(panel, sigma_q="1", sigma="1,0")
    reference, simulation, formula = panel.locator("output").all_inner_texts()
    assert reference == formula == "0.75"
    assert float(simulation.split()[0]) == pytest.approx(0.75, abs=0.01)

    hers = r"\mu_\tau = \frac12 + \frac1\pi \arctan(\sigma_q^2/\sigma^2)"
    assert re.match("Your version holds.* It fails at a random point", answer(panel, tex=hers))
    expect(panel.locator(".check-verdict.differ mjx-container")).to_have_count(2)  # σ_q and σ
    assert cut_off(page) == []
    assert answer(panel, sigma="0").startswith("These values cannot be used.")
    assert panel.locator("output").count() == 0

    panel.get_by_role("button", name="Back to the book’s").press("Enter")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(opener).to_be_focused()
    page.reload()
    opener.press("Enter")
    panel.get_by_role("button", name="Back to mine").press("Enter")
    assert panel.locator("textarea").input_value() == hers
    assert panel.locator("[name=sigma]").input_value() == "0"


def test_a_link_to_a_step_restores_her_values_and_tex_and_runs_nothing(site, served):
    page = served(built(site, "tau-mean"))
    page.locator("a.step-mark[data-step]").first.press(" ")
    page.locator(".check-panel textarea").fill("<b>x</b> = 1")
    page.locator(".check-panel input").first.fill("1.25")
    page.get_by_role("button", name="Copy a link").click()
    friend = served("tau-mean", page.url.partition(".html")[2])
    expect(friend.locator(".check-panel textarea")).to_be_in_viewport(timeout=60_000)
    assert friend.locator(".check-panel textarea").input_value() == "<b>x</b> = 1"
    assert friend.locator(".check-panel input").first.input_value() == "1.25"
    assert friend.workers == [] and friend.locator(".check-panel b").count() == 0


def test_the_papers_equation_7_fails_as_it_was_printed(site, served, cut_off):
    page = served(built(site, "tau-variance"), width=375)
    page.locator("#equation-eq-tau-triple + p button").click()
    panel = page.locator(".check-panel")
    panel.get_by_role("button", name="Try the paper’s eq. 7 as printed").click()
    assert answer(panel).startswith("The paper's formula fails at your values.")
    reference, simulation, printed = panel.locator("output").all_inner_texts()
    value, error = map(float, simulation.split("±"))
    assert abs(float(printed) - value) > 20 * error > 3 * abs(float(reference) - value)
    assert cut_off(page) == []


def test_a_panel_opened_from_a_file_says_how_to_serve_the_site(site, served, visit):
    address = (site / f"book/{built(site, 'tau-mean')}.html").as_uri()
    page = visit(address, within=site.as_uri())
    page.locator(f"{ARCTAN} button").click()
    assert "make serve" in answer(page.locator(".check-panel"))


def test_firefox_gives_the_builds_numbers(site, serve, need_python, firefox):
    need_python(site)
    firefox.goto(f"{serve(site)}book/{built(site, 'tau-mean')}.html", width=375)
    firefox.evaluate(BUILDS_SEED)
    found = firefox.evaluate(f"() => ({OPENED})(document.querySelector('{ARCTAN}'))")
    (step,) = [one for one in steps_of("tau-mean") if one.label == "eq-tau-arctan"]
    assert disagreement(step, found) == {} and firefox.errors == []
