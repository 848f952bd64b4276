"""The evaluation of a chapter's displays: what passes, and above all what does not."""

import re
import subprocess
import sys

import pytest

from tools.steps import checking, reading

HEAD = """
import math
from ranking_lib.checks import Estimate
from tools.steps import *
steps = Chapter()
X = {"x": (1.5, 3.0)}
"""


@pytest.fixture
def statuses(tmp_path, monkeypatch):
    def run(displays, sections, seed=checking.SEED):
        (tmp_path / "steps").mkdir(exist_ok=True)
        (tmp_path / "steps/page.py").write_text(HEAD + sections, "utf-8")
        monkeypatch.setattr(reading, "BOOK", tmp_path)
        text = "\n\n".join(f"$$\n{one}\n$$" for one in displays)
        return list(checking.check(reading.load("page", text), seed))

    return run


@pytest.mark.parametrize(
    ("display", "kind"),
    [
        (r"x\,(x + 1) = x^2 + x", "checked"),
        (r"x\,(x + 1) = x^2 + 1", "failed"),
        (r"x\,(x + 1) = x^2 + x = x^2 + 2x", "failed"),
        (r"x = x, \qquad x^2 = 2x", "failed"),
        (r"\begin{aligned} x + x &= 2x, & x \cdot x &= 2x \end{aligned}", "failed"),
        (r"x \le x^2", "checked"),
        (r"x \ge x^2", "failed"),
        (r"x < x", "failed"),
        (r"x \approx x + 0.001", "failed"),
        (r"x \sim x", "failed"),
        (r"x + 1", "failed"),
        (r"x = y", "failed"),
        (r"x/x = 1 + 10^{-7}", "failed"),
    ],
)
def test_every_relation_of_a_display_must_hold(statuses, display, kind):
    assert statuses([display], "steps.section('x', over=X)")[0].kind == kind


@pytest.mark.parametrize(
    ("result", "kind"),
    [("= 0.667", "checked"), ("= 0.666", "failed"), ("= 0.668", "failed"), ("= 1", "failed")]
    + [(r"\approx 1", "checked"), (r"= 67\%", "checked"), (r"= 66\%", "failed")],
)
def test_a_printed_number_must_be_the_correct_rounding(statuses, result, kind):
    section = r"steps.section(r'\frac', inert=[r'\frac{20}{30}'])"
    assert statuses([rf"\frac{{20}}{{30}} {result}"], section)[0].kind == kind


def test_a_last_digit_of_rounded_arithmetic_needs_its_true_value(statuses):
    line, section = r"\frac{3.142 + 2.718}2 = 2.93", r"steps.section(r'\frac')"
    assert "would miss a misprint" in statuses([line], section)[0].remark
    section += "(lambda p: {ROUNDED: [math.pi, math.e]})"
    assert statuses([line], section)[0].kind == "checked"
    assert "3.141 is no rounding" in statuses([line.replace("142", "141")], section)[0].remark


def test_a_check_that_would_miss_a_changed_digit_fails(statuses):
    (found,) = statuses(["x^2 = x"], "steps.section('x', over={'x': (1, 1)})")
    assert found.kind == "failed" and "`x^2` could be `x^3`" in found.remark


def test_the_misprint_that_is_shown_has_its_true_effect(statuses):
    (found,) = statuses(["x + x = 2x"], "steps.section('x', over={'x': (5, 5)})")
    assert (found.misprint, found.misprints) == ("`3x` for `2x` gives 15, against 10", 1)


def test_a_definition_is_declared_and_later_displays_rest_on_it(statuses):
    section = "steps.section('b =', over=X, definitions=['b ='])"
    assert [one.kind for one in statuses(["b = 2x", "b - x = x"], section)] == [
        "definition",
        "checked",
    ]
    assert statuses(["b = 3x", "b - x = x"], section)[1].kind == "failed"
    assert statuses(["b = 2x = x^2"], section)[0].kind == "failed"
    assert statuses(["b = 2x"], "steps.section('b =', over=X)")[0].kind == "failed"


@pytest.mark.parametrize(("bound", "kind"), [(0.02, "approximation"), (0.0001, "failed")])
def test_an_approximation_stays_within_its_bound(statuses, bound, kind):
    section = f"steps.section('e', over={{'x': (0.05, 0.1)}}, approximations={{'e': {bound}}})"
    assert statuses([r"e^x \approx 1 + x"], section)[0].kind == kind
    assert statuses([r"e^x \approx 1 + x = 1 - x"], section)[0].kind == "failed"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"\operatorname{Var}(Z + h) = x^2 + \frac3{16}", r"x^2 + \frac14"),
        (r"\mathrm{E}(Z - 1)^2 = x^2 + 1", "x^2"),
        (r"\operatorname{Cov}(S, Z) = \frac{x^2}4", "x^2"),
        (r"\mathrm{E}\operatorname{Var}(S \mid h) = \frac{x^2}4", r"\frac{x^2}{16}"),
        (r"\Pr(S > 0 \mid h > \tfrac12) = \frac{x}{x + x}", r"\frac18"),
    ],
)
def test_averages_sum_over_the_outcomes(statuses, right, wrong):
    section = f"""
@steps.section({right.partition("(")[0]!r}, over=X,
               inert=["> 0", r"\\tfrac12"])
def values(p):
    return p.random(lambda Z, h: {{"S": h * Z}}, Z=gaussian(0, p.x), h=bernoulli(0.25))
"""
    assert statuses([right], section)[0].kind == "checked"
    assert statuses([f"{right.partition(' = ')[0]} = {wrong}"], section)[0].kind == "failed"


def test_an_event_is_held_to_an_equivalent_one(statuses):
    section = "steps.section('x', over=X, means={'x': 'x > 2'}, points=20)"
    assert statuses(["x^2 > 4"], section)[0].kind == "checked"
    assert statuses(["x^2 > 5"], section)[0].kind == "failed"


@pytest.mark.parametrize(
    ("estimate", "said"),
    [("p.x + 0.01, 0.01", ""), ("p.x + 0.05, 0.01", "simulation gives"), ("p.x, 1", "too vague")],
)
def test_a_simulation_must_agree_and_be_sharp(statuses, estimate, said):
    section = f"steps.section('x', over=X, simulations={{'x': lambda p: Estimate({estimate})}})"
    (found,) = statuses([r"x = \sqrt{x^2}"], section)
    assert said in found.remark and (found.kind == "failed") == bool(said)


def test_what_is_called_wrong_must_fail(statuses):
    tag, section = r"\qquad \text{[paper, wrong]}", "steps.section('x', over=X)"
    assert statuses([f"x = 2x {tag}"], section)[0].kind == "wrong"
    assert statuses([f"x + x = 2x {tag}"], section)[0].kind == "failed"
    section = "steps.section('x', over=X, misprinted={'x': 'x + x = x + x'})"
    assert "called a misprint" in statuses(["x + x = 2x"], section)[0].remark


@pytest.mark.parametrize(
    "section",
    ["steps.section('y')", "steps.section('x'); steps.section('y')"]
    + ["steps.section('x', definitions=['y'])", "steps.section('x', reads={'y': ''})"],
)
def test_a_note_that_fits_no_display_is_an_error(statuses, section):
    with pytest.raises(reading.Fault):
        statuses(["x = x"], section)


def test_each_digit_of_a_chapter_that_is_changed_in_its_text_fails():
    """The build alters tokens. This alters the Markdown, as an editor would."""
    text = (reading.BOOK / "measures.md").read_text("utf-8")
    steps, tried = reading.load("measures", text), 0
    for step, display in zip(steps, reading.DISPLAY.finditer(text), strict=True):
        if any(one.notes.keys() - {"simulations"} or one.relations != ["="] * len(one.relations)
               for one in step.statements):  # fmt: skip
            continue
        for digit in re.finditer(r"\d", display[1].partition(r"\text{[paper")[0]):
            at, tried = display.start(1) + digit.start(), tried + 1
            changed = text[:at] + str((int(digit[0]) + 1) % 10) + text[at + 1 :]
            try:
                (found,) = checking.check(reading.load("measures", changed), only=[step.number])
            except reading.Fault:
                continue
            assert found.kind == "failed", changed[at - 20 : at + 20]
    assert tried > 40


def test_the_values_need_only_numpy_and_mpmath():
    code = (
        "import runpy, sys; from tools.steps import checking, reading;"
        "[runpy.run_path(str(one)) for one in (reading.BOOK / 'steps').glob('*.py')];"
        "print({'scipy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", code], cwd=reading.BOOK.parent, capture_output=True)
    assert ran.stdout.strip() == b"set()", ran.stderr


@pytest.mark.parametrize("name", ["t_+", r"\pi^-"])
def test_a_sign_in_a_script_is_part_of_a_defined_name(statuses, name):
    section = f"steps.section({name!r}, over=X, definitions=[{name!r}])"
    found = statuses([f"{name} = x + x", f"{name} = 2x"], section)
    assert [one.kind for one in found] == ["definition", "checked"]


@pytest.mark.parametrize(("right", "kind"), [(r"2\,\Phi(-x)", "checked"), (r"\Phi(-x)", "failed")])
def test_an_event_in_one_gaussian_has_its_probability(statuses, right, kind):
    section = r"""
from tools.steps.common import OneGaussian
steps.section(r"\Pr", over=X)(lambda p: {r"\Pr": OneGaussian()})
"""
    assert statuses([rf"\Pr(|\xi| > x) = {right}"], section)[0].kind == kind
