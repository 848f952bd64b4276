"""Read a formula's tokens into a function, by recursive descent.

An expression is a sum of products, a product is a row of powers, and a power has an atom for its
base. Whatever is not understood raises, so no part of a formula is passed over. So does whatever
people write with two meanings, such as a/bc.
"""

import itertools
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from . import operations, operators, tex
from .arithmetic import ROUNDING, USING, Formula, NoValue, Point, applied, inexact, plain
from .operations import CONSTANTS, FUNCTIONS, SIGNS
from .tex import ROW, SPACE, TIMES, Tokens

DEEPEST = 40  # levels of nesting
PLUS_MINUS = ("+", "-", r"\pm")
GAPS = (SPACE, ROW, r"\qquad")
DIGITS = tuple("0123456789.")


def symbols(where: Mapping[str, Any]) -> dict[Tokens, Any]:
    """Fixed values and functions by their tokens. A function is run once at each point."""
    return {tex.name(key): cache(x) if callable(x) else plain(x) for key, x in where.items()}


@dataclass
class Reading:
    """One reading of a display: what its symbols mean, and what has been met so far."""

    symbols: dict[Tokens, Any]
    definitions: dict[Tokens, Tokens] = field(default_factory=dict)
    """The display's other statements, which say what a symbol is if `symbols` does not."""
    omitted: int | None = None
    """The number of a term to leave out, as a misprint would."""
    terms: list[Tokens] = field(default_factory=list)
    used: set[Tokens] = field(default_factory=set)
    depth: int = 0

    def formula(self, tokens: Tokens, variables: tuple[Tokens, ...] = ()) -> Formula:
        """A function of the `variables`. Every other symbol has its value from `symbols`."""
        return Parser(tokens, self, variables, tokens[0] if tokens else "").expression()

    def term(self, tokens: Tokens, formula: Formula, neutral: int) -> Formula:
        """Note a term, factor or exponent. If it is the omitted one, `neutral` takes its place."""
        if tex.trimmed(tokens) == (str(neutral),):
            return formula
        self.terms.append(tokens)
        return (lambda _: neutral) if len(self.terms) - 1 == self.omitted else formula


class Parser:
    """The tokens of one expression that are still to be read, and the variables in scope."""

    def __init__(
        self, tokens: Tokens, reading: Reading, variables: tuple[Tokens, ...], last: str
    ) -> None:
        self.rest, self.reading, self.variables = tex.trimmed(tokens), reading, variables
        self.last = last  # the token taken most recently

    # ---- Taking tokens

    def fault(self, reason: str, token: str = "") -> tex.Unreadable:
        return tex.Unreadable(reason, *tex.position(token or self.next or self.last))

    @property
    def next(self) -> str:
        return self.rest[0] if self.rest else ""

    def take(self, count: int = 1) -> Tokens:
        if len(self.rest) < count:
            raise self.fault("the formula ends too soon")
        taken, self.rest = self.rest[:count], self.rest[count:]
        self.last = taken[-1] if taken else self.last
        return taken

    def skip(self, *tokens: str) -> bool:
        """Take one token, if it is among these."""
        return self.next in tokens and bool(self.take())

    def skip_gaps(self) -> None:
        while self.skip(*GAPS):
            pass

    def since(self, before: Tokens) -> Tokens:
        return before[: len(before) - len(self.rest)]

    def until(self, marks: Collection[str]) -> Tokens:
        """Take all that precedes the first outermost of `marks`."""
        stops = (at for at, token in tex.outermost(self.rest) if token in marks)
        return self.take(next(stops, len(self.rest)))

    def bracketed(self) -> Tokens:
        opening = self.next
        if opening not in tex.BRACKETS:
            raise self.fault("a bracket is needed here")
        inside = self.until(tex.BRACKETS.values())
        if not self.skip(tex.BRACKETS[opening]):
            raise self.fault("this bracket is not closed", opening)
        return inside[1:]

    def argument(self) -> Tokens:
        """An argument as TeX takes it: a group in braces, or one token."""
        return self.bracketed() if self.next == "{" else self.take()

    def script(self, mark: str) -> Tokens:
        """The subscript or the superscript, if that comes next."""
        return self.argument() if self.skip(mark) else ()

    def within(self, tokens: Tokens, *new: Tokens, reading: Reading | None = None) -> "Parser":
        return Parser(tokens, reading or self.reading, (*self.variables, *new), self.last)

    def read(self, tokens: Tokens, *new: Tokens) -> Formula:
        return self.within(tokens, *new).expression()

    def aside(self, tokens: Tokens, *new: Tokens) -> Formula:
        """Read a limit, a condition or an index. None has terms that must matter."""
        main = self.reading
        apart = Reading(main.symbols, main.definitions, used=main.used, depth=main.depth)
        return self.within(tokens, *new, reading=apart).expression()

    # ---- The grammar

    def expression(self) -> Formula:
        halves, marks = tex.split(self.rest, operations.INFIX)
        if marks[1:] or {*marks} & {r"\wedge", r"\vee"} and tex.split(self.rest, PLUS_MINUS)[1]:
            raise self.fault(f"the reach of {marks[0]} is ambiguous: add brackets", marks[0])
        if marks:
            return applied(marks[0], operations.INFIX[marks[0]], *map(self.read, halves))
        terms: list[tuple[Tokens, Formula]] = []
        while self.rest or not terms:
            sign = self.take()[0] if self.next in PLUS_MINUS else "+"
            if sign == r"\pm" and (sign,) not in self.variables:
                raise self.fault(r"\pm is ambiguous: check each sign in turn", sign)
            before, product = self.rest, self.product()
            terms.append((self.since(before), _signed(sign, product)))
        if len(terms) == 1:
            return terms[0][1]
        parts = [self.reading.term(tokens, formula, 0) for tokens, formula in terms]
        with_rounding = inexact(self.last, partial(_rounded_sum, parts))
        return lambda at: with_rounding(at) if at[USING].perturbed else sum([f(at) for f in parts])

    def product(self, *stops: str) -> Formula:
        """The factors up to the next sign, or the next of `stops`."""
        factors: list[tuple[Tokens, Formula]] = []
        self.skip_gaps()
        while not (factors and self.next in ("", *PLUS_MINUS, *stops)):
            before = self.rest
            if factors and self.next in (TIMES, "/") and self.within(before[1:]).next in stops:
                break
            if factors and self.skip("/"):
                factor = applied(self.last, operations.divide, lambda _: 1, self.divisor(factors))
            else:
                if factors and self.skip(TIMES):
                    self.skip_gaps()
                    before = self.rest
                factor = self.power()
            factors.append((self.since(before), factor))
            self.skip_gaps()
        if len(factors) == 1:
            return factors[0][1]
        parts = [self.reading.term(tokens, formula, 1) for tokens, formula in factors]
        return lambda at: math.prod([part(at) for part in parts])

    def divisor(self, factors: list[tuple[Tokens, Formula]]) -> Formula:
        r"""What follows a slash. x^2/2\sigma^2 has one meaning, but 1/2x and a/bc have two."""
        slash = self.last
        self.skip_gaps()
        divisor = self.power() if set(factors[-1][0]) <= {*DIGITS} else self.multiple()
        self.skip_gaps()
        if self.next not in ("", *PLUS_MINUS):
            raise self.fault(r"this / is ambiguous: use \frac, or brackets", slash)
        return divisor

    def multiple(self) -> Formula:
        """A power, or a number with a symbol that touches it."""
        before, first = self.rest, self.power()
        number = self.since(before)
        touches = tex.position(self.next)[1] == tex.position(self.last)[1] + 1
        if not (set(number) <= {*DIGITS} and touches and (self.known() or self.next == r"\pi")):
            return first
        before, second = self.rest, self.power()
        first = self.reading.term(number, first, 1)
        second = self.reading.term(self.since(before), second, 1)
        return lambda at: first(at) * second(at)

    def power(self) -> Formula:
        self.reading.depth += 1
        if self.reading.depth > DEEPEST:
            raise self.fault(f"it is too deep, with over {DEEPEST} levels")
        base = _signed("-", self.power()) if self.skip("-") else self.atom()
        if self.skip("!"):
            base = applied(self.last, SIGNS["!!" if self.skip("!") else "!"], base)
        if self.next == "^":
            base = self.raised(base, self.script("^"))
        self.reading.depth -= 1
        return base

    def raised(self, base: Formula, tokens: Tokens) -> Formula:
        if tokens == ("+",):  # the positive part
            return applied(self.last, FUNCTIONS["max.."], base, lambda _: 0)
        if tokens[::2] == ("(", ")") and len(tokens) == 3:
            raise self.fault("this is ambiguous: for a power, drop the brackets", tokens[0])
        exponent = self.reading.term(("^", *tokens), self.read(tokens), 1)
        return applied(self.last, operations.power, base, exponent)

    def atom(self) -> Formula:
        if name := self.known():
            return self.symbol(self.take(len(name)))
        if self.next in tex.BRACKETS:
            return self.group(self.next, self.bracketed())
        (token,) = self.take()
        if token in DIGITS:
            return self.number(token)
        if token in CONSTANTS:
            return lambda at: getattr(at[USING].context, CONSTANTS[token])
        if _function_name(token) in operations.NAMES:
            return self.standard_function(token)
        if token in operators.SUMS:
            return operators.total(self, token)
        if token in operators.INTEGRALS:
            return operators.integral(self, token)
        if token == r"\frac":
            top, bottom = self.argument(), self.argument()
            if derivative := operators.derivative(self, token, top, bottom):
                return derivative
            parts = [self.reading.term(part, self.read(part), 1) for part in (top, bottom)]
            return applied(token, operations.divide, *parts)
        if token == r"\binom":
            n, k = self.read(self.argument()), self.read(self.argument())
            return applied(token, SIGNS[token], n, k)
        if token == r"\sqrt":
            degree = [self.read(self.bracketed())] if self.next == "[" else []
            root = SIGNS[token + "[" * len(degree)]
            return applied(token, root, *degree, self.read(self.argument()))
        if token == tex.ONE:
            indicator = self.condition(self.script("_") or self.bracketed())
            if self.rest[:3:2] == ("(", ")"):
                raise self.fault(r"this is ambiguous: drop the argument, or write \cdot before it")
            return indicator
        if token == r"\underbrace":
            braced = self.read(self.argument())
            self.script("_")
            return braced
        raise self.unknown(token)

    def unknown(self, token: str) -> tex.Unreadable:
        if token in tex.RELATIONS:
            return self.fault(f"give each side of {token} as a formula of its own", token)
        if tex.is_letter(token):
            name = tex.written((token, *self.rest[: 2 if self.next == "_" else 0]))
            return self.fault(f"no value is given for {name.removesuffix('_{')}", token)
        return self.fault(f"{token} is not understood here", token)

    def number(self, first: str) -> Formula:
        text = first
        while self.skip(*DIGITS):
            text += self.last
        if not text.replace(".", "", 1).isdigit():
            raise self.fault(f"{text} is not a number", first)
        if "." in text:
            return lambda at: at[USING].context.mpf(text)
        value = int(text)
        return lambda _: value

    def group(self, bracket: str, tokens: Tokens) -> Formula:
        if bracket == tex.CASES:
            return self.cases(tokens)
        if bracket == tex.AT:
            return operators.substitution(self, tokens)
        inside = self.read(tokens)
        if self.rest[:2] == ("_", "+"):
            return self.raised(inside, self.script("_"))
        return applied(bracket, SIGNS[bracket], inside) if bracket in SIGNS else inside

    # ---- Symbols and functions

    def known(self) -> Tokens:
        r"""The longest symbol with a value that comes next. \sigma^2_q is \sigma_q^2."""
        names = [*self.variables, *self.reading.symbols, *self.reading.definitions]
        name = max((one for one in names if self.rest[: len(one)] == one), key=len, default=())
        if len(name) > 1 or self.rest[1:4:2] != ("^", "_"):
            return name
        base, exponent, before = self.take(), self.take(2), self.rest
        self.script("_")
        self.rest = (*base, *self.since(before), *exponent, *self.rest)
        return self.known()

    def has_value(self, letter: str) -> bool:
        return (letter,) in (*self.variables, *self.reading.symbols)

    def symbol(self, name: Tokens) -> Formula:
        reading = self.reading
        if name in self.variables:
            key = tex.keyword(name)
            return self.subscripted(name, lambda at: at[key])
        reading.used.add(name)
        if name not in reading.symbols:
            return self.read(reading.definitions[name])
        value = reading.symbols[name]
        if hasattr(value, "read"):  # an operator, which reads its own arguments
            return value.read(self)
        if callable(value):
            return self.call(name[0], value)
        return self.subscripted(name, lambda at: at[USING].number(value))

    def subscripted(self, name: Tokens, value: Formula) -> Formula:
        if self.next != "_":
            return value
        before, index = self.rest, self.script("_")
        listed = hasattr(self.reading.symbols.get(name), "__getitem__")
        if not (listed or (r"\in", *name) in self.variables):
            whole = tex.written(name + self.since(before))
            raise self.fault(f"no value is given for {whole}", name[0])
        entry = applied(name[0], operations.entry, value, self.aside(index), real=False)
        return lambda at: at[USING].number(entry(at))

    def arguments(self) -> list[Formula]:
        return [self.read(one) for one in tex.split(self.bracketed(), ",;")[0]]

    def call(self, token: str, function: Callable[..., Any]) -> Formula:
        """An author's function gets its subscript, its arguments, then variables by their names."""
        arguments = [self.aside(self.script("_"))] if self.next == "_" else []
        if self.next == "(":
            arguments += self.arguments()
        elif self.next in ("[", "{") or self.next == "^" and self.rest[2:3] == ("(",):
            raise self.fault("this is ambiguous: put a function's arguments in ( ) after its name")
        for key in operations.further_parameters(function, len(arguments)):
            if key not in map(tex.keyword, self.variables):
                raise self.fault(f"this function asks for {key}, which nothing runs over", token)
            arguments.append(lambda at, key=key: at[key])  # type: ignore[misc]
        return _given(token, function, arguments)

    def standard_function(self, token: str) -> Formula:
        name, mark = _function_name(token), self.next
        subscript, exponent = self.script("_"), self.script("^")
        if exponent == ("-", "1") and f"{name}^-1" in operations.NAMES:
            name, exponent = f"{name}^-1", ()
        elif name == "psi" and exponent[:1] == ("(",):
            subscript, exponent = exponent, ()
        elif exponent[:1] in (("-",), ("(",)):
            raise self.fault("this superscript is ambiguous on a function", mark)
        name += "'" * self.skip("'")
        self.skip_gaps()
        if self.next in tex.BRACKETS and self.next not in (tex.CASES, tex.AT):
            arguments = [self.atom()] if self.next in SIGNS else self.arguments()
            if name in ("ln", "log") and self.next in ("^", "!", "("):
                raise self.fault("this is ambiguous after a logarithm: add brackets")
        elif _function_name(token) in operations.LETTERS:
            raise self.fault(f"no value is given for {token}, and it has no brackets", token)
        else:
            arguments = [self.bare_argument(token)]
        key = name + "_" * bool(subscript) + "." * len(arguments)
        if key not in FUNCTIONS:
            raise self.fault(f"no function {token} is known that has these arguments", token)
        operation = FUNCTIONS[key]
        if subscript:
            arguments.insert(0, self.aside(subscript))
        formula = applied(token, operation, *arguments)
        return self.raised(formula, exponent) if exponent else formula

    def bare_argument(self, token: str) -> Formula:
        r"""The argument in \sin 2x. It must be clear where it ends, as it is not in \ln x/2."""
        argument, after = self.multiple(), self.within(self.rest)
        word = _function_name(after.next) in operations.NAMES - operations.LETTERS
        spaced = self.next in GAPS and after.next in ("(", "[", "e", r"\Phi", r"\varphi", r"\phi")
        ends = ("", TIMES, *PLUS_MINUS, *operators.SUMS, *operators.INTEGRALS)
        if word or spaced or after.next in ends:
            return argument
        raise self.fault(f"the argument of {token} is ambiguous: put brackets round it", token)

    # ---- Conditions

    def condition(self, tokens: Tokens, *new: Tokens) -> Formula:
        """1 or 0, by comparisons such as ``i < j \\le K``, with commas for "and"."""
        if tokens[:1] == (r"\{",) and tokens[-1] == r"\}":
            tokens = tokens[1:-1]
        tests = []
        for clause in tex.split(tokens, ",")[0]:
            sides, signs = tex.split(clause, operations.COMPARISONS)
            if not (signs or clause in new):
                raise self.fault("a comparison, such as x < a, is needed here", *clause[:1])
            pairs = itertools.pairwise([self.aside(side, *new) for side in sides])
            for sign, pair in zip(signs, pairs, strict=True):
                tests.append(applied(sign, partial(_compare, sign), *pair))
        return lambda at: int(all(test(at) for test in tests))

    def cases(self, tokens: Tokens) -> Formula:
        """A case is read when it first applies, so a check needs values for that case alone."""
        rows, end = [], self.last
        for row in filter(None, tex.split(tokens, [ROW])[0]):
            (value, *tests), _ = tex.split(row, _CASE_WORDS)
            test = tests[-1] if tests else value
            holds = self.condition(test) if test else lambda _: 1
            rows.append((holds, cache(partial(self.read, value))))

        def formula(at: Point) -> Any:
            for holds, value in rows:
                if holds(at):
                    return value()(at)
            raise NoValue("none of the cases applies", end)

        return formula


_CASE_WORDS = ("&", *(rf"\mathrm{{{word}}}" for word in ("if", "for", "otherwise", "else")))


def _compare(sign: str, _: Any, left: Any, right: Any) -> bool:
    return operations.COMPARISONS[sign](left, right)


def _function_name(token: str) -> str:
    return tex.keyword((token,))


def _signed(sign: str, formula: Formula) -> Formula:
    if sign == r"\pm":
        return lambda at: at["pm"] * formula(at)
    return formula if sign == "+" else lambda at: -formula(at)


def _rounded_sum(parts: list[Formula], at: Point) -> tuple[Any, Any]:
    terms = [part(at) for part in parts]
    exact = all(isinstance(term, int) for term in terms)
    return sum(terms), 0 if exact else at[USING].context.eps * sum(map(abs, terms))


def _given(token: str, function: Callable[..., Any], arguments: list[Formula]) -> Formula:
    """An author's function works in floats, whatever the arithmetic."""
    call = applied(
        token, lambda _, *values: plain(function(*map(plain, values))), *arguments, real=False
    )

    def bounded(at: Point) -> tuple[Any, float]:
        value = call(at)
        return at[USING].number(value), ROUNDING * abs(value) if isinstance(value, float) else 0

    return inexact(token, bounded)
