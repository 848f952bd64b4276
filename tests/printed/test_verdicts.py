""" "Wrong", "cannot be read" and "cannot tell" are three different answers."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import special

from ranking_lib._printed import arithmetic
from ranking_lib.checks import Estimate, Undecided, Unreadable, mean_of, verify

X = {"x": (0.2, 3.0)}


def test_a_counterexample_is_a_point_at_which_the_two_differ():
    found = verify(r"\max(x, 1)", "x", over=X, rng=0)
    x = found.counterexample["x"]
    assert not found and not found.agrees and found.values == (1, pytest.approx(x))
    assert x == min(point["x"] for point in found.points)
    assert found.digits == pytest.approx(-math.log10(1 - x))
    assert f"x = {x:.7g}" in repr(found)


@pytest.mark.parametrize(("error", "agrees"), [(1e-8, False), (1e-10, True)])
def test_nine_digits_are_needed(error, agrees):
    found = verify("x", lambda x: x * (1 + error), over=X, rng=0)
    assert found.agrees is agrees and (found.counterexample is None) is agrees
    assert found.digits == pytest.approx(-math.log10(error), abs=0.01)


def test_the_points_cover_each_range_and_do_not_depend_on_the_formulas():
    over = {"x": (0.0, 20.0), "N": (2, 5)}
    points = verify("x", "x", over=over, rng=1).points
    assert sorted(int(point["x"]) for point in points) == list(range(20))
    assert {point["N"] for point in points} == {2, 3, 4, 5}
    assert verify("N", "2x", over=over, rng=1).points == points
    assert verify("x", "x", over=over, rng=2).points != points


def test_a_range_of_two_integers_is_said_back():
    assert "2 points, with whole numbers for p" in repr(verify("p", "p^2", over={"p": (0, 1)}))


def test_a_function_gets_the_symbols_that_it_names():
    given = {"over": {r"\lambda": (1.0, 2.0), "sigma_q": (1.0, 2.0)}, "where": {"N": 3}, "rng": 0}
    assert verify(r"N\lambda", lambda lambda_, N: N * lambda_, **given)
    assert verify(lambda **all: all["lambda"] / all["sigma_q"], r"\lambda/\sigma_q", **given)
    with pytest.raises(ValueError, match="other takes y"):
        verify("N", lambda y: y, **given)


@pytest.mark.parametrize(
    ("formula", "other", "agrees"),
    [
        ("e^{9000x}/e^{8999x}", "e^x", True),
        ("e^{-9000x}", "2e^{-9000x}", False),
        (r"1 - \Phi(20 + x)", r"\Phi(-20 - x)", True),
        (r"1 - \Phi(20 + x)", r"1 - \Phi(21 + x)", False),
        (r"\sin^2 x + \cos^2 x - 1", "0", True),
        (r"\sin(\pi) + a - 0.1", "0", True),
        (r"\int u\,\varphi(xu)\,du", "0", True),
        (r"\int u\,\varphi(xu)\,du", "10^{-9}", False),
        (r"\int e^{-(u - 900 - x)^2} du", r"\sqrt\pi", True),
        (r"\sum_{k=0}^\infty \frac{(980 + x)^k}{k!}", "e^{980 + x}", True),
        (r"\sum_{k=1}^\infty k\,(1 - x/500)^{k-1}", "(500/x)^2", True),
        (r"\frac{d}{dx} F(x)", r"\varphi(x)", True),
        (r"\frac{d}{dx} F(x)", r"\varphi(2x)", False),
        ("F(x) + F(-x) - 1", "0", True),
    ],
)
def test_overflow_underflow_and_rounding_decide_nothing(formula, other, agrees):
    where = {"F": special.ndtr, "a": 0.1}
    assert verify(formula, other, over=X, where=where, points=2, rng=0).agrees is agrees


@pytest.mark.parametrize(
    ("formula", "other", "message"),
    [
        (r"\sqrt{-x}", r"\sqrt{-x}", "not real, at character 1"),
        (r"\ln((x - 1)^2)", r"2\ln(x - 1)", "second formula has no value"),
        (r"\frac x0", r"\frac x0", "division by zero"),
        (r"\infty", r"\infty", "infinite"),
        ("9^{9^{9^9}}", "x", "infinite"),
        (lambda x: math.nan, lambda x: math.nan, "it gave nan"),
        (lambda x: math.log(-x), "x", "ValueError"),
        (r"\sum_{k=1}^x k", "x", "not a whole number"),
        (r"\binom{-2}{1}", "0", "some writers"),
        (r"1 - \Phi(50 + x)", r"\Phi(-50 - x)", "terms cancel"),
    ],
)
def test_a_point_with_no_value_is_never_agreement(formula, other, message):
    with pytest.raises(Undecided, match=message):
        verify(formula, other, over=X, rng=0)


@pytest.mark.parametrize(
    ("formula", "other"),
    [(r"\sum_{k=0}^\infty 2^k", "-1"), (r"\sum_{k=0}^\infty (-1)^k", "1/2"), (r"\int u\,du", "0")],
)
def test_what_diverges_is_given_no_value(formula, other):
    with pytest.raises(Undecided, match="does not converge"):
        verify(formula, other)


def test_a_counterexample_stands_though_other_points_have_no_value():
    assert verify(r"\sqrt{x - 1}", "x", over=X, rng=0).counterexample["x"] > 1


@pytest.mark.parametrize(
    ("before", "fault", "message"),
    [
        ("x + ", r"\heartsuit", "not understood"),
        ("2 ", "y", "no value is given for y"),
        ("2 + ", "x_1", "no value is given for x_1"),
        ("x + ", "(x", "not closed"),
        ("", r"\choose x", "too soon"),
        ("x ", "= 1", "each side"),
        ("x ", r"\pm 1", "each sign"),
        ("", r"\int_0^1 x", "no differential"),
        ("", "__import__('os')", "not understood"),
        ("1", "/2x", "ambiguous"),
        ("x", "/x/2", "ambiguous"),
        ("x", "/2 x", "ambiguous"),
        ("x", "/2e^x", "ambiguous"),
        ("2", r"\ln{2}x", "ambiguous"),
        ("x", r"/2 \cdot x", "ambiguous"),
        ("2", r"\ln x/2", "ambiguous"),
        ("2", r"\sin x x", "ambiguous"),
        (r"\ln(x)", "^2", "ambiguous"),
        (r"\Gamma", "^{-1}(x)", "ambiguous"),
        ("x", "^10", "ambiguous"),
        ("x + ", "1e-5", "ambiguous"),
        ("x + ", r"1\,000", "ambiguous"),
        ("x + ", r"2\frac12", "ambiguous"),
        ("x + ", "exp(x)", "backslash"),
        ("1 + x", r"\wedge 2", "ambiguous"),
        (r"\int \varphi(x)\,d", "x", "ambiguous"),
        ("1 + ", r"\frac{d}{dx}(x)\,x", "ambiguous"),
        ("1 + ", r"\frac{d^2}{dx} x", "do not match"),
        ("1 + ", r"\frac{d}{dx}e^x/x", "ambiguous"),
        ("1 + ", r"\frac{d}{dx}x \cdot e^x", "ambiguous"),
        ("1 + ", r"\frac d{dx}x\frac d{dx}x", "ambiguous"),
        (r"\mathbf 1_{\{x>0\}}", "(x)", "drop the argument"),
        (r"\ln(1+x)", "(2+x)", "ambiguous"),
        ("x^{", "(x)}", "drop the brackets"),
        ("x ", r"\qquad (2)", "number"),
        ("x ", r"- \\ - x", "only once"),
        ("F", "^2(x)", "ambiguous"),
        (r"\mathbf 1(", "x)", "comparison"),
    ],
)
def test_tex_that_cannot_be_read_is_refused_at_its_place(before, fault, message):
    with pytest.raises(Unreadable, match=message) as raised:
        verify("x", before + fault, over=X, where={"F": lambda x: x})
    *_, excerpt, caret = str(raised.value).splitlines()
    assert raised.value.place == len(before) and excerpt[caret.index("^") :] == fault


@pytest.mark.parametrize(
    ("formula", "message"),
    [("x+" * 2001, "too long"), ("(" * 41 + "x" + ")" * 41, "too deep"), ("-" * 999, "too deep")],
)
def test_a_formula_past_the_limits_is_refused(formula, message):
    with pytest.raises(Unreadable, match=message):
        verify(formula, "x", over=X)


@pytest.mark.parametrize(
    "formula", [r"\sum_{k=1}^{10^{12}} k", r"\int_0^1" * 6 + r"x\,da\,db\,dc\,du\,dv\,dw"]
)
def test_a_slow_formula_is_stopped(monkeypatch, formula):
    monkeypatch.setattr(arithmetic, "SECONDS", 0.05)
    with pytest.raises(Undecided, match="too slow"):
        verify(formula, "x", over=X)


def uniform_mean(draws):
    rng = np.random.default_rng(0)
    return lambda x: mean_of(rng.uniform(0, x, draws))


def test_tex_is_compared_with_a_simulation():
    assert verify("x/2", uniform_mean(10_000), over=X, rng=0)
    assert not verify(uniform_mean(10_000), "0.52x", over=X, rng=0)
    assert verify("1", Estimate(1.039, 0.01)) and not verify("1", Estimate(1.041, 0.01))


@pytest.mark.parametrize(
    ("formula", "simulation"),
    [
        ("x/2", uniform_mean(20)),
        ("1", Estimate(1, 0.051)),
        ("0", Estimate(0.5, 100)),
        ("10^{-6}", Estimate(0, 0)),
        ("0.006", Estimate(0.001, 0.001)),
    ],
)
def test_a_vague_simulation_decides_nothing(formula, simulation):
    with pytest.raises(Undecided, match="too vague"):
        verify(formula, simulation, over=X, rng=0)


def test_a_formula_may_pass_through_zero_beside_a_simulation():
    assert verify("x", lambda x: Estimate(x + 0.01, 0.01), over={"x": (-1.0, 1.0)}, rng=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"over": {"x": (3.0, 1.0)}}, r"high end of over\['x'\]"),
        ({"over": {"x": (0.0, math.inf)}}, "must be finite"),
        ({"over": {"x": 2.0}}, "must be a pair"),
        ({"over": [("x", 1, 2)]}, "over must be a dict"),
        ({"over": X, "where": {"x": 1}}, "each symbol once"),
        ({"over": X, "points": 0}, "points must be"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        verify("x", "x", **arguments)


def test_checking_a_formula_needs_only_numpy_and_mpmath():
    """The browser has no others."""
    code = r"""
import sys
before = set(sys.modules)
sys.modules.update(dict.fromkeys(["scipy", "pandas", "matplotlib", "tqdm"]))
from ranking_lib.checks import DISPLAYS, check, mean_of, verify
from ranking_lib.reference import book, gaudel, ranks, zuk
assert verify(r"\int_0^a \varphi(u)\,du", r"\Phi(a) - 1/2", over={"a": (0.1, 2.0)})
assert verify("1/2", mean_of([True, False] * 500))
DISPLAYS["eq"] = r"\mu = \frac12 + \frac{\arctan t}\pi"
mean = zuk.mean_agreement(zuk.gaussian(2), 1)
check("zuk", 5, "mean", label="eq", where={"t": 2}, reference=mean)
loaded = {name.partition(".")[0] for name in set(sys.modules) - before if sys.modules[name]}
print(*sorted(one for one in loaded - sys.stdlib_module_names if "cython" not in one))
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert set(loaded.split()) - {"gmpy2"} == {"mpmath", "numpy", "ranking_lib"}


@pytest.mark.parametrize(("sign", "value"), [("/", "n!"), (r"\cdot", "(n!)^3"), ("", "(n!)^3")])
def test_a_product_ends_at_the_next_product(sign, value):
    formula = rf"\prod_{{k=1}}^n k^2 {sign} \prod_{{k=1}}^n k"
    assert verify(formula, value, over={"n": (2, 9)}, rng=0).agrees


@pytest.mark.parametrize(
    ("formula", "cause"),
    [(r"\prod_{k=1}^n k / n!", "ambiguous"), (r"\sum_{k=-\infty}^\infty e^{-n k^2}", "first term")],
)
def test_a_product_over_a_constant_and_a_series_without_a_start_are_refused(formula, cause):
    with pytest.raises(Unreadable, match=cause):
        verify(formula, "1", over={"n": (2, 5)})
