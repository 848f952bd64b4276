"""The Python that the pages call, run here without a browser."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ranking_lib._printed import tex
from ranking_lib._printed.arithmetic import Arithmetic, Undecided
from tools import page
from tools.page import code, equations, formulas, retyping, sides
from tools.steps import reading
from tools.steps.checking import SEED
from tools.steps.evaluation import draw

ROOT = Path(__file__).parent.parent
DISPLAYS = r"""
$$
m = \frac{a + b}2, \qquad v = \frac{w^2}{12}, \qquad w = b - a
\qquad \text{[paper, eq. 7, corrected]}
$$ (eq-uniform)

$$
m = a + b \qquad \text{[paper, wrong]}
$$ (eq-sum)

$$
S = \sum_{i=1}^N r_i
$$

$$
0.33 + 0.67 = 1.00
$$

$$
g \approx \sigma_q
$$

$$
2x < 2y, \qquad g = x
$$
"""
VALUES = r"""
import math
from ranking_lib.checks import mean_of
from tools.steps import ROUNDED, Chapter, indexed
from tools.steps.common import positive, require

steps = Chapter()

@steps.section(
    "eq-uniform",
    over={"a": (1.0, 2.0), "b": (3.0, 4.0)},
    definitions=["w ="],
    simulations={"eq-uniform": lambda p: mean_of(p.rng.uniform(p.a, p.b, 10_000))},
    misprinted={"eq-uniform": r"m = \frac{b - a}2"},
)
def uniform(p):
    require(p.a != p.b, "a and b must differ.")
    m = min(p.a + p.b, 100) / 2  # Like a real reference, it is not accurate everywhere.
    return {"m": m, "v": (p.b - p.a) ** 2 / 12 + 0 / p.a, ROUNDED: [0.49]}

@steps.section(
    "S =",
    over={"N": (2, 4)},
    simulations={"S =": lambda p: mean_of(sum(p.rng.normal(size=p.N)) + p.rng.normal(size=10**4))},
)
def total(p):
    r = p.rng.normal(size=p.N)
    return {"r": r, "S": r.sum()}

steps.section("0.33", over={"a": (1.0, 2.0)})(lambda _: {ROUNDED: [1 / 3, 2 / 3, 0.52]})

def sine(x):
    return math.sin(x)

@steps.section("g", over={"sigma_q": (0.01, 0.1), "N": (4, 4)}, approximations={"g": 0.01})
def small_angle(p):
    positive(p, "sigma_q")
    return {"g": sine(p.sigma_q), "h": indexed(lambda i, j: 1)}

@steps.section("2x", over={"x": (1.0, 2.0), "y": (1.0, 2.0)}, means={"2x": "x < y"})
def event(p):
    return {"g": p.x}
"""


@pytest.fixture
def panel(monkeypatch, tmp_path):
    """The last answer of a panel in a small chapter, with the book's TeX unless she gives some."""
    (tmp_path / "steps").mkdir()
    (tmp_path / f"steps/{tmp_path.name}.py").write_text(VALUES, "utf-8")
    (tmp_path / f"{tmp_path.name}.md").write_text(DISPLAYS, "utf-8")
    monkeypatch.setattr(reading, "BOOK", tmp_path)

    def ask(source=None, number=1, seed=0, **values):
        source = source or ask.describe(number)["tex"]
        return [*equations.check(tmp_path.name, number, {"a": 1, "b": 4} | values, source, seed)][
            -1
        ]

    ask.describe = lambda number: equations.describe(equations.steps_of(tmp_path.name)[number - 1])
    return ask


def kinds(answer):
    return [one["kind"] for one in answer["verdicts"]]


def values(cards):
    return [(card["role"], card["value"]) for card in cards]


def test_a_panel_sets_the_reference_the_formula_and_a_simulation_side_by_side(panel):
    answer = panel()
    draws = np.random.default_rng(0).uniform(1, 4, 10_000)
    simulated = f"{draws.mean():.4f} ± {draws.std() / 100:.4f}"
    mean, variance, definition = map(values, answer["groups"])
    assert mean == [("Reference", "2.5"), ("Simulation", simulated), ("Formula", "2.5")]
    assert variance == [("Reference", "0.75"), ("Formula", "0.75")] and definition == []
    assert kinds(answer) == ["agree"]


def test_a_panel_shows_the_code_of_its_reference(panel):
    assert panel.describe(1)["code"].startswith("def uniform(p):\n    require(")


def test_a_side_is_written_so_that_it_can_be_typeset():
    side = tex.tokens(r"\frac{C}{\text{a b}}\,(x^* + 1)")
    assert sides.as_tex(side) == r"\frac C{\text{a b}}\,\left(x^*+1\right)"


def test_each_simulation_is_new(panel):
    assert len({panel(seed=None)["groups"][0][1]["value"] for _ in range(5)}) > 1


def test_a_simulation_shares_the_values_that_its_section_draws(panel):
    answer = panel(number=3, seed=7, N=3)
    r = np.random.default_rng(7).normal(size=3)
    assert float(answer["groups"][0][0]["value"]) == pytest.approx(r.sum())
    assert answer["given"] == [{"tex": "r", "value": f"({r[0]:.7g}, {r[1]:.7g}, {r[2]:.7g})"}]
    assert kinds(answer) == ["agree"]


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (r"m = a + \frac{b - a}2, \qquad v = w^2/12", ["agree", "agree"]),
        (r"2m = a + b, \qquad w^2/12 = v", ["agree", "agree"]),
        (r"m = a + \frac{b - a}2", ["agree", "agree", "undecided"]),  # v is left out
        ("a + a = 2a", ["agree", "agree", "undecided"]),
        ("m = m", ["undecided"]),
        ("m < a + 2, \\qquad v > 0", ["agree", "agree"]),
        (r"a + \frac{b - a}2", ["agree", "agree", "undecided"]),  # a right side alone
        ("m = 0.5 (a + b)", ["agree", "agree", "undecided"]),  # and not the section's rounded 0.49
        (r"m = \frac{a^2 + b}2", ["agree", "differ"]),  # right only at a = 1
        ("m = a + b", ["differ", "differ"]),
        (r"w = b - a, \qquad m = a + b, \qquad v = w^2/12", ["differ", "differ"]),
        (r"v = \frac{w^2}{12}, \qquad w = b + a", ["differ", "differ", "undecided"]),
        (r"m = \frac{a + b}2, \qquad w = 5", ["agree", "agree", "undecided", "undecided"]),
        ("w = b - a", ["undecided"]),
        (r"m = \ln(-a)", ["undecided"]),
        (r"m = \frac{a + b}2 + 0 \sqrt{1 - a}", ["agree", "undecided"]),
        (r"m \to a", ["undecided"]),
        ("m = x", ["unreadable"]),
        ("m = a^10", ["unreadable"]),
    ],
)
def test_her_version_is_judged_at_her_values_and_at_random_points(panel, source, wanted):
    assert kinds(panel(source)) == wanted


def said(answer):
    return " ".join(f"{one['title']} {one['text']}" for one in answer["verdicts"])


ANGLE = {"number": 5, "sigma_q": 0.1, "N": 4}
EVENT = {"number": 6, "x": 1.1, "y": 1.9}


def test_a_statement_that_she_deletes_is_named(panel):
    assert r"It says nothing about \(v\), so" in said(panel(r"m = \frac{b + a}2"))


def test_no_verdict_is_green_once_her_version_has_failed(panel):
    assert kinds(panel(r"m \le 3", a=2, b=4.5)) == ["note", "differ", "note"]


def test_her_own_decimals_in_a_worked_example_are_exact(panel):
    assert kinds(panel(r"0.5 \cdot 2 (0.33 + 0.67) = 1.00", 4))[0] == "agree"  # 0.5, not 0.52
    assert values(panel("0.33 + 0.335 = 1.00", 4)["groups"][0])[0] == ("Formula", "0.6683333333")
    slip = panel("0.35 + 0.67 = 1.00", 4)
    assert kinds(slip)[0] == "differ" and "The nearest is 0.3333333." in said(slip)


def test_plain_arithmetic_has_no_boxes_and_no_random_points(panel):
    assert panel.describe(4)["symbols"] == []
    assert kinds(panel("0.67 + 0.33 = 1.00", 4)) == ["agree", "note"]


def test_an_approximation_keeps_its_allowance_when_it_is_rearranged(panel):
    answer = panel(r"g/\sigma_q \approx 1 + 0", **ANGLE)
    assert kinds(answer) == ["agree", "agree"]
    assert "The error is 0.17%, and the book allows this approximation 1%." in said(answer)
    assert "The error is 19%" in said(panel(**ANGLE | {"sigma_q": 1}))


def test_a_symbol_that_never_varied_is_named(panel):
    assert r"Every point had \(N\) = 4," in said(panel(r"g \approx 4\sigma_q/N", **ANGLE))


def test_an_inequality_whose_sides_are_equal_says_that_its_direction_is_untested(panel):
    assert "does not test the inequality's direction" in said(panel(r"m \le \frac{a + b}2"))


def test_a_slightly_wrong_condition_is_caught(panel):
    answer = panel(r"2x < 2.01y, \qquad g = x", **EVENT)
    assert kinds(answer) == ["agree", "differ"]
    assert values(answer["groups"][0]) == [("Condition", "true")] * 2


def test_a_condition_is_still_one_when_its_neighbour_is_deleted(panel):
    assert kinds(panel("2x < 2y", **EVENT)) == ["agree", "agree", "undecided"]


def test_messages_have_no_names_from_the_code(panel):
    assert r"\(\sigma_q\) must be positive." in said(panel(**ANGLE | {"sigma_q": -1}))
    assert "wrong number of subscripts or arguments" in said(panel("g = h(1)", **ANGLE))


def test_the_code_of_a_reference_comes_with_its_helpers(panel):
    assert "def sine(x):" in panel.describe(5)["code"]


@pytest.mark.parametrize(
    "source", ["g ≈ σ_q", "g = sin(σ_q)", r"g = σ_q² σ_q⁻¹ \sin(σ_q)/σ_q. \label{a} \tag{1}"]
)
def test_letters_and_labels_are_read_as_she_pastes_them(panel, source):
    assert set(kinds(panel(source, **ANGLE))) == {"agree"}


def in_the_book(chapter, start, old, new):
    """The verdicts on one of the book's own displays, with `old` changed to `new`."""
    step = next(one for one in equations.steps_of(chapter) if start in one.source)
    display = equations.describe(step)
    assert old in display["tex"]
    point = {one["name"]: one["start"] for one in display["symbols"]}
    source = display["tex"].replace(old, new)
    return kinds([*equations.check(chapter, step.number, point, source, 0)][-1])


@pytest.mark.parametrize(
    "slip",
    [
        ("tau-mean", r"\frac{Z_i - Z_j}", r"r_i}{\sqrt2", r"r_i}{\sqrt3"),
        ("rank-intervals", r"\pi^-(i) \le", r"\pi^-(i) \le", r"\pi^-(i) \ge"),
    ],
    ids=lambda slip: slip[0],
)
def test_the_books_ranges_are_not_so_special_that_a_slip_passes(slip):
    assert "differ" in in_the_book(*slip)


def test_the_count_of_the_overlap_is_tried_where_a_list_and_the_rest_differ_in_size():
    (step,) = [one for one in equations.steps_of("overlap-counting") if "eq. 10]" in one.source]
    points = draw(step.section, SEED + 1, equations.MOST_POINTS)[: equations.FEWEST_POINTS]
    assert any(one["N"] != 2 * one["K"] and one["K"] != 2 * one["j"] for one in points)


def test_a_plain_difference_stands_if_the_second_opinion_is_too_slow(panel, monkeypatch):
    def slow(arithmetic):
        if arithmetic.digits > 15:
            raise Undecided("too slow")

    monkeypatch.setattr(Arithmetic, "keep_time", slow)
    assert kinds(panel(r"m = \int_0^1 a x\,dx")) == ["differ", "differ"]
    assert kinds(panel(r"m = \int_0^1 1.00001 (a + b) x\,dx")) == ["undecided"]


def test_she_is_not_blamed_where_the_book_fails_too(panel, tmp_path):
    faulty = VALUES.replace("min(p.a + p.b, 100)", "min(p.a + p.b, 5)")
    (tmp_path / f"steps/{tmp_path.name}.py").write_text(faulty, "utf-8")
    assert kinds(panel(r"m = a + \frac{b - a}2")) == ["agree", "undecided"]


def test_the_counterexample_is_one(panel):
    text = panel(r"m = \frac{a^2 + b}2")["verdicts"][1]["text"]
    a, b, left, right = map(float, re.findall(r"\d+\.\d+", text))
    assert (left, right) == pytest.approx(((a + b) / 2, (a * a + b) / 2), rel=1e-6)


def test_the_papers_own_formulas_fail(panel):
    display = panel.describe(1)
    assert display["inPaper"] == "eq. 7" and "paper" not in display["tex"]
    for answer in (panel(display["misprinted"]), panel(number=2)):
        assert answer["verdicts"][0]["title"] == "The paper's formula fails at your values."


@pytest.mark.parametrize(
    ("point", "reason"),
    [({"a": 4}, "a and b must differ."), ({"a": 0}, "no value"), ({"a": 5}, "no value")],
)
def test_values_outside_the_domain_get_a_reason_and_no_numbers(panel, point, reason):
    answer = panel(**point)
    refusal, note = answer["verdicts"]
    assert refusal["kind"] == "refused" and reason in refusal["text"] and not answer["groups"]
    assert note["text"] == r"The book checks this only for \(a\) from 1 to 2."


def test_beyond_the_ranges_a_mismatch_blames_neither_formula_and_the_simulation_says_so(panel):
    assert kinds(panel(b=20)) == ["note", "agree"]
    answer = panel(b=200)
    assert kinds(answer) == ["note", "undecided", "undecided"]
    assert answer["verdicts"][2]["title"] == "The simulation is far from the reference."


@pytest.mark.parametrize("path", sorted((ROOT / "book/steps").glob("*.py")), ids=lambda p: p.stem)
def test_a_panel_starts_from_the_tex_that_the_build_checked(path):
    for step in equations.steps_of(path.stem.replace("_", "-")):
        assert retyping.retyped(step, equations.describe(step)["tex"]) is step


def compare(first, second, *ranges):
    keys = ("symbol", "low", "high", "whole")
    return formulas.compare([first, second], [dict(zip(keys, one, strict=True)) for one in ranges])


def test_the_form_takes_whole_numbers_only_when_asked():
    assert compare(r"\sin(\pi n) + 1", "1", ("n", 1, 9, True))["kind"] == "agree"
    assert compare(r"\sin(\pi n) + 1", "1", ("n", 1, 9, False))["kind"] == "differ"


def test_the_form_takes_a_greek_letter_in_either_spelling():
    assert compare("σ²", r"\sigma^2", ("σ", 1, 2, False))["kind"] == "agree"


def test_a_complex_number_is_written_with_i_and_without_its_rounding_error():
    assert formulas.in_digits(0.25 + 1e-17j, 1 + 2j) == ["0.25", "(1.0 + 2.0i)"]


def test_the_form_shows_enough_digits_to_see_a_difference():
    text = compare("x", "x + 10^{-8}", ("x", 1, 1, False))["text"]
    assert text == "At x = 1, the first formula gives 1 and the second gives 1.00000001."


def test_the_form_marks_the_place_that_cannot_be_read():
    found = compare("x", r"x + \foo y", ("x", 0, 1, False))
    assert found["title"] == "The second formula cannot be read."
    assert found["excerpt"] == ["x + ", r"\foo", " y"]


@pytest.mark.parametrize(("symbol", "message"), [("2", "not"), ("x, y", "not"), (r"\mu", "two")])
def test_the_form_refuses_a_range_with_no_symbol_of_its_own(symbol, message):
    with pytest.raises(ValueError, match=message):
        compare("1", "1", ("mu", 0, 1, False), (symbol, 0, 1, False))


def test_answers_are_json_that_a_browser_can_read():
    assert page.plain({"x": (np.array([1.5, math.nan]), np.int32(2))}) == {"x": [[1.5, None], 2]}


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("def g():\n    return 1 / 0\ng()", 2, "ZeroDivisionError: division by zero"),
        ("x = 1\ndef f(:", 2, "SyntaxError: invalid syntax"),
        ("\n\nnp.ones(2) + np.ones(3)", 3, "ValueError: operands could not be broadcast"),
        ("raise SystemExit", 1, "SystemExit"),
        ("import absent_package", 1, "absent_package is not available in the page"),
        ("g = 1", None, "Your code must define a function called f."),
    ],
)
def test_an_error_names_her_line(source, line, message):
    arguments = json.dumps({"source": source, "name": "f"})
    (answer,) = page.answers(f"{code.__name__}:define", arguments)
    error = json.loads(answer)["error"]
    assert error.get("line") == line and error["message"].startswith(message)


def test_the_pages_python_needs_only_numpy_and_mpmath():
    modules = [path.stem for path in (ROOT / "tools/page").glob("[a-z]*.py")]
    absent = dict.fromkeys(["scipy", "pandas", "matplotlib", "tqdm", "sphinx", "IPython", "yaml"])
    program = (
        f"import pathlib, runpy, sys; sys.modules.update({absent})\n"
        f"from tools.page import {', '.join(modules)}\n"
        "for path in pathlib.Path('book/steps').glob('*.py'): runpy.run_path(str(path))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
