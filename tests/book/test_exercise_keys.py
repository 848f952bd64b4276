"""An exercise's key: how it marks, how the build tests it, and its copy in a notebook."""

import math

import numpy as np
import pytest

from tools.exercises import testing
from tools.exercises.keys import Exercise, Formula, Function, Number
from tools.exercises.source import ANSWERS, check_question
from tools.notebooks import Facts, notebook
from tools.page.marking import mark

BLOCK = r"""
def key(n=(16, 25, 36, 49, 64, 81, 100)):
    def centred(x):
        return x - np.mean(x)

    yield Number("The error", spread / n**0.5, slips={"That is the variance.": spread**2 / n})
    yield Formula("The sum", "N(N + 1)/2", over={"N": (2, 9)}, slips={"One short.": "N(N - 1)/2"})
    yield Function("Centring", centred, cases=[([1.0, 2],), ([0.0, 5, 7],), ([3.0],)])


def worked(n):
    yield np.sqrt(spread**2 / n)
    yield r"\sum_{k=1}^N k"
    yield lambda x: x - x.sum() / len(x)
"""
QUESTION = """```{exercise}
:label: ex-mean

Take {given}`n` values.

:::{hint}
Variances add.
:::
```"""
CHAPTER = f"""# Errors

```{{code-cell}} ipython3
import numpy as np

spread = 3
```

```{{only}} html
A form for the page.
```

```{{raw}} html
<a-form></a-form>
```

{QUESTION}

```{{solution-start}} ex-mean
```

```{{solution-end}}
```

```{{answers}} ex-mean{BLOCK}```
"""


@pytest.fixture(autouse=True)
def names(monkeypatch):
    monkeypatch.setattr(testing, "chapter_names", {"np": np, "spread": 3})


def tried(block=BLOCK):
    return testing.tested("ex-mean", block, {"np": np, "spread": 3, "secret": 3})


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (Number("", 7843.2), [7800, 7843, 7751, 7890], [7900, 7700, 8000, -7800]),
        (Number("", 0.125), [0.12, 0.13], [0.11, 0.14, 0.1]),
        (Number("", 0.0996), [0.1, 0.0996], [0.099, 0.11, 0.09]),
        (Number("", 1.04), [1, 1.04, 1.0], [0.96, 0.98, 1.1]),
        (Number("", -2.7182, digits=3), [-2.72, -2.718], [-2.7, -2.71, 2.72]),
        (Number("", 3.1e-12), [3.1e-12], [0, 3.2e-12, 1e-11]),
        (Number("", 0.54, within=0.03), [0.51, 0.57], [0.509, 0.571]),
        (Number("", np.int64(750)), [750, 0.1 * 7500], [749, 750.4]),
        (Number("", 0), [0], [0.001]),
    ],
)
def test_a_number_is_marked_to_the_stated_precision(key, right, wrong):
    verdicts = [mark(key.part(), number)["verdict"] for number in right + wrong]
    assert verdicts == ["right"] * len(right) + ["wrong"] * len(wrong)


@pytest.mark.parametrize("result", [0.0, [[0.0, 0.0]], [0.0, math.nan], "zero", [0.0, 1e-5]])
def test_a_function_must_give_the_right_shape_and_values(result):
    part = Function("", lambda x: 0 * x, cases=[([1.0, 2.0],)]).part()
    assert mark(part, lambda x: [0, 0])["verdict"] == "right"
    assert mark(part, lambda x: result)["verdict"] == "wrong"


def test_a_formula_that_has_no_value_is_never_right():
    part = tried()["sets"][0]["parts"][1]
    assert mark(part, r"\sqrt{-N}")["verdict"] == mark(part, "")["verdict"] == "unclear"
    assert mark(part | {"tex": r"\ln(-N)"}, r"\sqrt{-N}")["verdict"] == "unclear"


def test_a_formula_may_have_a_left_side_and_its_symbols_are_spelt_out():
    part = Formula("", r"2\omega", over={"omega": (1.0, 2.0)}).part()
    for answer in (r"g \approx 2\omega", r"g = \sum_{k=1}^2 \omega", "g ≈ 2ω Γ(2)"):
        assert mark(part, answer)["verdict"] == "right"
    assert r"typed like this: `\omega`" in mark(part, "2w")["message"]


SPELT = Formula(
    "",
    r"\frac{\bar s \mu_1^2}{2} + \sqrt{2\pi} e^{-l}",
    over={r"\bar s": (1.0, 2.0), "mu_1": (1.0, 2.0), "l": (1.0, 2.0)},
).part()


@pytest.mark.parametrize(
    "typed",
    [
        r"\overline{s}\mu_1^2/2 + \sqrt{2\pi}\operatorname{exp}(-\ell)",
        "½ s\u0304 \u00b5₁² + √(2π) (e^ℓ)⁻¹",
        r"\bar s*mu_1**2/2 + np.sqrt(2*np.pi)*exp(-l)",
        r"\bar s mu_1^(1 + (3 - 2))/2 + (2pi)**0.5 * e**(-l)",
        r"\bar s \mu_1^2/2 + √2 * √π * \mathrm{e}^{-l}",
        r"\bar s \mu_1^2 * 2^-1 + \sqrt{2\pi} e^-l",
    ],
)
def test_a_formula_may_be_typed_in_unicode_or_as_code(typed):
    assert mark(SPELT, typed)["verdict"] == "right"
    assert mark(SPELT, f"{typed} + 1")["verdict"] == "wrong"


def test_a_subscript_of_two_digits_needs_no_braces():
    part = Formula("", "2c_{12}", over={"c_{12}": (1.0, 2.0)}).part()
    assert mark(part, "2c_12")["verdict"] == mark(part, "2c₁₂")["verdict"] == "right"


@pytest.mark.parametrize("typed", ["√2π", "√2l", "e^-l/2", "1½", "sqrt(2", "l^(2"])
def test_a_formula_with_two_meanings_or_none_is_not_marked(typed):
    assert mark(SPELT, typed)["verdict"] == "unclear"


def test_a_rounded_constant_is_pointed_out():
    rounded = r"\bar s \mu_1^2/2 + 2.507 e^{-l}"
    assert "rounded a constant" in mark(SPELT, rounded)["message"]
    assert "rounded a constant" not in mark(SPELT, f"9 + {rounded}")["message"]


def test_a_variant_keeps_its_numbers():
    """A lecturer's printed key depends on this order."""

    def ex_order(n=tuple(range(40))):
        yield Number("", n)

    exercise = Exercise(ex_order)
    dealt = [exercise.sets[exercise.set_of(variant)]["n"] for variant in range(201)]
    assert dealt[:6] + dealt[-1:] == [0, 26, 31, 19, 4, 28, 24]
    assert len(set(dealt[1:25])) == 24 and 0 not in dealt[1:]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("np.sqrt(spread**2 / n)", "np.sqrt(spread**2 / min(n, 81))", "'n': 100}: worked gives"),
        ("^N k", "^N k^2", "“The sum”.*worked gives"),
        ("x.sum() / len(x)", "np.median(x)", "“Centring”.*worked gives"),
        ("(16, 25,", "(16, 9,", "'n': 9}: the slip “That is the variance.”"),
        ('"N(N - 1)/2"', '"(N^2 + N)/2"', "the slip “One short.”"),
        ('slips={"That is the variance.": spread**2 / n}', "within=1", "a wrong answer"),
        ("([1.0, 2],), ([0.0, 5, 7],)", "([1.0],), ([7.0],)", "a wrong answer"),
        ("spread / n**0.5", "0.75", "typed in"),
        ("np.sqrt(spread**2 / n)", "spread / n ** 0.5", "another route"),
        ("25, 36, 49, ", "", "6 or more ways"),
        ("    yield lambda x: x - x.sum() / len(x)\n", "", "equally many"),
    ],
)
def test_the_build_refuses_a_faulty_key(old, new, fault):
    assert old in BLOCK
    with pytest.raises(testing.BadKey, match=fault):
        tried(BLOCK.replace(old, new))


def test_a_key_cannot_use_a_solutions_variable():
    with pytest.raises(NameError, match="secret"):
        tried(BLOCK.replace("spread / n", "secret / n"))


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{hint}", "{note}", "a hint"),
        ("{given}`n`", "16", "show n"),
        ("Take {given}`n`", "$n = {given}`n`$", "dollar"),
    ],
)
def test_the_build_refuses_a_faulty_question(old, new, fault):
    with pytest.raises(testing.BadKey, match=fault):
        check_question(QUESTION.replace(old, new), tried())


def test_a_solution_that_fails_its_key_fails_the_build(small_book):
    process, site = small_book({"errors": CHAPTER.replace("^N k", "^N k^2")})
    assert process.returncode and not site.exists()
    assert "ex-mean: BadKey: “The sum”" in process.stderr


def test_a_notebook_marks_answers_in_the_students_variant():
    data = tried(ANSWERS.search(CHAPTER)["block"])
    front = "---\nkernelspec: {name: python3, display_name: Python 3}\n---\n"
    cells = notebook(front + CHAPTER, Facts([], {}, {}, {}, exercises={"ex-mean": data})).cells
    text = "\n".join(cell.source for cell in cells[3:])
    assert "<summary>Hint</summary>" in text
    assert not any(word in text for word in ("def worked", "sum_{k=1}", "A form for", "a-form"))
    names = {"book_text": lambda *_: None}
    *earlier, last = [cell.source for cell in cells[3:] if cell.cell_type == "code"]
    exec("\n".join(earlier), names)
    assert eval(last, names).count("Not answered yet") == 3

    names.update(spread=100, mark=None, reply=None)  # As her own solution might.
    check = names["ex_mean"].check
    assert check(a=3 / 4, b="(N^2 + N)/2", c=lambda x: x - x.mean()).count("Right") == 3
    assert "That is the variance" in check(9 / 16)
    assert "without quotes" in check(a="0.75") and "without quotes" in check(a=math.nan)
    assert "Put `r` before" in check(b="\frac{N}{2}")
    assert "must take `x`" in check(c=lambda x, y: x)
    names["Exercise"].variant = 7
    n = data["sets"][data["variants"][7]]["given"]["n"]
    assert names["ex_mean"].shown("n") == str(n) != "16"
    assert "Right" in check(a=3 / n**0.5) and "Not yet" in check(a=3 / 4)
    names["Exercise"].variant = 201
    with pytest.raises(ValueError, match="from 0 to 200"):
        check()
