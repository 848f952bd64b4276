"""Read the signs that bind a variable: sums, products, integrals and derivatives."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import mpmath as mp

from . import calculus, operations, tex
from .arithmetic import ROUNDING, USING, Formula, Point, applied, function_of, inexact
from .tex import SPACE, Tokens

if TYPE_CHECKING:
    from .formulas import Parser

INTEGRALS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
SUMS: dict[str, Callable[..., Any]] = {r"\sum": sum, r"\prod": math.prod}
DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")


def integrals_in(source: Any) -> int:
    """How many integral signs a route has, if it is TeX."""
    return (
        sum(INTEGRALS.get(one, 0) for one in tex.tokens(source)) if isinstance(source, str) else 0
    )


def _limits(parser: "Parser") -> tuple[Tokens, Tokens]:
    lower, upper = parser.script("_"), parser.script("^")
    return lower or parser.script("_"), upper


def _variable(tokens: Tokens) -> Tokens:
    """The name that starts `tokens`, such as r, f' or r_1, if one does."""
    if not (tokens and tex.is_letter(tokens[0])):
        return ()
    if tokens[1:3] == ("_", "{") and "}" in tokens:
        return tokens[: tokens.index("}") + 1]
    return tokens[: {"_": 3, "'": 2}.get("".join(tokens[1:2]), 1)]


# ---- Sums and products


def total(parser: "Parser", sign: str) -> Formula:
    """A sum or a product, which reaches to the next + or -. A product also ends at the next one."""
    lower, upper = _limits(parser)
    if lower[1:2] == (r"\ge",) and not (upper or lower[:1] in parser.reading.symbols):
        lower, upper = (lower[0], "=", *lower[2:]), (r"\infty",)
    variables, values, keep = _indices(parser, lower, upper)
    listed = [(r"\in", *variables[0])] if r"\in" in lower else []  # It may take a subscript.
    inner = parser.within(parser.rest, *variables, *listed)
    body = inner.product(sign) if sign == r"\prod" else inner.product()
    _, *divisors = tex.split(inner.since(parser.rest), "/")[0]
    if sign == r"\prod" and divisors and not {one[0] for one in variables} & {*divisors[-1]}:
        raise parser.fault(r"the / after this product is ambiguous: use \frac", sign)
    if r"\infty" in lower:
        raise parser.fault("a series needs a first term: split it in two", sign)
    parser.rest, keys = inner.rest, [tex.keyword(variable) for variable in variables]

    def terms(at: Point) -> Iterator[Any]:
        each, using = values(at), at[USING]
        for choice in zip(each) if len(keys) == 1 else itertools.product(each, repeat=len(keys)):
            using.keep_time()
            if keep(inside := at | dict(zip(keys, map(using.number, choice), strict=True))):
                yield body(inside)

    def series(at: Point) -> calculus.Bounded:
        return calculus.series(function_of(keys[0], body, at), values(at), at[USING])

    if sign == r"\sum" and upper in ((r"\infty",), ("+", r"\infty")):
        return inexact(sign, series)
    if r"\infty" in upper:
        raise parser.fault("a product cannot be infinite: sum the logarithms", sign)
    return lambda at: SUMS[sign](terms(at))


def _indices(parser: "Parser", lower: Tokens, upper: Tokens) -> tuple[list[Tokens], Formula, Any]:
    """The variables of a sum, the values that each takes, and the condition on them.

    In place of the values, a series gets the first.
    """
    sides, signs = tex.split(lower, tex.RELATIONS)
    if lower == (r"\pm",):
        return [lower], lambda _: (1, -1), lambda _: True
    if signs == ["="] and upper and _variable(sides[0]) == sides[0] != ():
        span = applied(signs[0], operations.span, parser.aside(sides[1]), parser.aside(upper))
        return sides[:1], span, lambda _: True
    ranges = {one: parser.reading.symbols.get(one) for one in sides if one not in parser.variables}
    if signs == [r"\in"] and sides[0] and not upper:
        return sides[:1], parser.aside(sides[1]), lambda _: True
    free = [side for side, given in ranges.items() if isinstance(given, range)]
    if upper or len({ranges[side] for side in free}) != 1:
        raise parser.fault("write limits as in _{k=0}^n, or give each index a range", *lower[:1])
    return free, lambda _: ranges[free[0]], parser.condition(lower, *free)


# ---- Integrals


def integral(parser: "Parser", sign: str) -> Formula:
    """An integral over its limits, a named region, its variable's own range, or the whole line."""
    lower, upper = _limits(parser)
    variables, tokens = _integrand(parser, sign)
    formula = parser.read(tokens, *variables)
    # A density peaks at 0 or at a parameter, and there may be a kink where two variables meet.
    kinks = [tex.keyword(one) for one in (*parser.variables, *variables) if one[0] in tokens]
    for variable in variables:
        ends = applied(sign, operations.ends, _ends(parser, variable, lower, upper))
        formula = inexact(sign, partial(_integrate, formula, tex.keyword(variable), ends, kinks))
    return formula


def _ends(parser: "Parser", variable: Tokens, lower: Tokens, upper: Tokens) -> Formula:
    if upper:
        low, high = parser.aside(lower), parser.aside(upper)
        return lambda at: (low(at), high(at))
    if lower not in ((), (r"\mathbb R",)):
        return parser.aside(lower)
    if not lower and variable in parser.variables:
        raise parser.fault("this integral is ambiguous without limits", variable[0])
    return lambda _: parser.reading.symbols.get(variable, (-math.inf, math.inf))


def _integrand(parser: "Parser", sign: str) -> tuple[list[Tokens], Tokens]:
    """Take the integrand, and return its variables, innermost first, and its other tokens.

    It ends at its differential. If that comes first or in a numerator, it ends at a + or -.
    """
    tokens, inner = parser.rest, 0  # `inner` counts the integrals that lie inside this one.
    found: dict[int, Tokens] = {}
    for place, token in tex.outermost(tokens):
        inner += INTEGRALS.get(token, 0)
        places = [place]
        if tokens[place : place + 2] == (r"\frac", "{") and not parser.has_value("d"):
            numerator = parser.within(tokens[place + 1 :]).argument()
            places = [place + 2 + at for at, _ in tex.outermost(numerator)]
        for at in places:
            if tokens[at] in DIFFERENTIALS[:2] and (variable := _variable(tokens[at + 1 :])):
                found |= {} if inner else {at: variable}
                inner = max(inner - 1, 0)
        if len(found) == INTEGRALS[sign]:
            break
    else:
        raise parser.fault("this integral has no differential, such as dx", sign)
    parser.take(max(found) + 1 + len(found[max(found)]) if places == [place] else place)
    body = list(tex.trimmed(tokens[: min(found)]))
    if places != [place] or not body:
        parser.until("+-")
        body = list(parser.since(tokens))
        for at, variable in reversed(found.items()):
            body[at : at + 1 + len(variable)] = SPACE, "1", SPACE
    return list(found.values()), tuple(body)


def _integrate(body: Formula, key: str, ends: Formula, kinks: list[str], at: Point) -> Any:
    cuts = [0, *(at[one] for one in kinks if isinstance(at.get(one), float | mp.mpf))]
    return calculus.integral(function_of(key, body, at), ends(at), cuts, at[USING])


# ---- Derivatives


def substitution(parser: "Parser", tokens: Tokens) -> Formula:
    r"""The formula in \left. ... \right|_{t=0}, at that value."""
    sides, _ = tex.split(parser.script("_"), "=")
    if len(sides) != 2 or parser.next == "^":
        raise parser.fault("one value is needed here, as in _{t=0}")
    key, value, body = tex.keyword(sides[0]), parser.aside(sides[1]), parser.read(tokens, sides[0])
    return lambda at: body(at | {key: value(at)})


def derivative(parser: "Parser", sign: str, top: Tokens, bottom: Tokens) -> Formula | None:
    r"""The fraction as a derivative, if it is one. \frac{d}{dx} reaches to the next + or -."""
    above, below = parser.within(top), parser.within(bottom)
    if not (above.skip(*DIFFERENTIALS) and below.next == above.last and _variable(below.rest[1:])):
        return None
    if parser.has_value(below.next):
        raise parser.fault(r"d has a value, so this is ambiguous: write \mathrm{d}, or d\,x", sign)
    steps = []
    while below.skip(*DIFFERENTIALS) and (variable := _variable(below.rest)):
        steps.append((below.take(len(variable)), below.script("^") or ("1",)))
        below.skip_gaps()
    variables, orders = zip(*steps, strict=True)
    mixed = (str(len(steps)),) if set(orders) == {("1",)} else ()
    if below.rest or (above.script("^") or ("1",)) != (mixed if steps[1:] else orders[0]):
        raise parser.fault("the top and bottom of this derivative do not match", sign)
    if above.rest:
        formula = above.read(above.rest, *variables)
    else:
        inner = parser.within(parser.rest, *variables)
        before, formula = inner.rest, inner.product()
        parser.rest = inner.rest
        body = [token for _, token in tex.outermost(tex.trimmed(inner.since(before)))]
        bracketed = body[0] in ("(", "[", r"\{") and body[2:3] not in ([], ["^"])
        again = any(a == r"\frac" and b in DIFFERENTIALS for a, b in itertools.pairwise(body[1:]))
        if bracketed or again or {"/", tex.TIMES} & {*body}:
            raise parser.fault("this derivative's reach is ambiguous: bracket all of it", sign)
    rough = any(callable(parser.reading.symbols.get(name)) for name in parser.reading.used)
    for variable, order in steps:
        formula = _differentiated(parser, formula, variable, order, rough)
    return formula


def _differentiated(parser: "Parser", body: Formula, x: Tokens, n: Tokens, rough: bool) -> Formula:
    """The nth derivative of `body`, which is `rough` if it calls a function of floats."""
    point, order = parser.aside(x), applied(x[0], operations.whole, parser.aside(n))

    def compute(at: Point) -> calculus.Bounded:
        f, using = function_of(tex.keyword(x), body, at), at[USING]
        rounding = ROUNDING if rough else using.context.eps
        return calculus.derivative(f, point(at), order(at), rounding, using)

    return inexact(x[0], compute)
