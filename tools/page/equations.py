"""The panel "Check it yourself": one display, at a reader's values and in her own TeX."""

import inspect
import re
import secrets
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ranking_lib._printed import tex
from ranking_lib._printed.arithmetic import DIGITS, NoValue, clock, shared_digits
from ranking_lib.checks import Undecided, Unreadable

from ..steps import reading
from ..steps.checking import SEED, all_claims
from ..steps.evaluation import Setting, draw
from ..steps.reading import Step
from ..steps.sections import Point
from . import sides
from .formulas import Shown, at, shown, unreadable
from .retyping import cautions, misprinted, retyped, tested, whose

PAPER_TAG = re.compile(r"(?:\\q?quad|\\[,; ]|\s)*\\text\{\s*\[paper, ([^\]]*)\]\s*\}")
# Her version is tried at up to 20 random points. After a second, as many as the build's will do.
MOST_POINTS, FEWEST_POINTS, SECONDS = 20, 2, 1.0
# A condition is only true or false, so a wrong one agrees with the right one at most points.
POINTS_FOR_A_CONDITION = 400
# What a section's code may raise at values that its author never had in mind.
OUT_OF_DOMAIN = (ArithmeticError, LookupError, MemoryError, RuntimeError, TypeError, ValueError)


_points_afforded: dict[tuple[str, int], int] = {}  # By display. Their references are kept.


class Refused(Exception):
    """Her values lie outside the domain of the formula, its reference or its simulation."""


@dataclass
class Answer:
    """What ``check-equation.js`` draws."""

    groups: list[list[sides.Card]] = field(default_factory=list)
    """The values of each statement's sides."""
    given: list[sides.Card] = field(default_factory=list)
    verdicts: list[Shown] = field(default_factory=list)


@cache
def steps_of(chapter: str) -> list[Step]:
    return reading.load(chapter, (reading.BOOK / f"{chapter}.md").read_text("utf-8"))


def describe(step: Step) -> dict[str, Any]:
    """What a panel shows before Python is loaded. The build writes this into the site."""
    start = draw(step.section, SEED)[0]
    tag = PAPER_TAG.search(step.source)
    printed = misprinted(step)
    return {
        "tex": _untagged(step.source),
        "inPaper": tag[1].split(",")[0] if tag else "",
        "misprinted": _untagged(printed[0]) if printed else None,
        "code": _code(step),
        "symbols": [
            {"name": name, "tex": tex.written(tex.name(name)), "start": start[name]}
            | {"range": list(ends), "whole": isinstance(start[name], int)}
            for name, ends in _ranges(step).items()
        ],
    }


def _ranges(step: Step) -> Mapping[str, tuple[float, float]]:
    """The symbols that she may set. Plain arithmetic has none, whatever its section has."""
    has_symbols = any(tex.is_letter(token) for one in step.statements for token in one.tokens)
    is_named = any("means" in one.notes for one in step.statements) or r"\text" in step.source
    return step.section.over if has_symbols or is_named else {}


def _code(step: Step) -> str:
    """The functions that give the section's values and simulations, with their file's helpers."""
    functions = [step.section.values, *(one.notes.get("simulations") for one in step.statements)]
    sources: dict[Any, str] = {}
    for function in functions:  # The list grows as helpers are found.
        if not inspect.isfunction(function) or function in sources:
            continue
        source = "" if function.__name__ == "<lambda>" else inspect.getsource(function)
        sources[function] = re.sub(r"(?s)^@.*?\n(?=def )", "", textwrap.dedent(source))
        for word in re.findall(r"\w+", sources[function]):
            helper = inspect.unwrap(function.__globals__.get(word, len))
            if inspect.isfunction(helper) and helper.__globals__ is function.__globals__:
                functions.append(helper)
    return "\n\n".join(filter(None, sources.values()))


def _untagged(source: str) -> str:
    return PAPER_TAG.sub("", source).strip()


def check(
    chapter: str, number: int, values: Mapping[str, float], source: str, seed: int | None = None
) -> Iterator[dict[str, Any]]:
    """The answer so far, each time that it grows.

    `source` is her TeX for display `number`. The simulation's `seed` is new unless it is given.
    """
    book, answer = steps_of(chapter)[number - 1], Answer()
    start = draw(book.section, SEED)[0]
    point = start | {name: type(start[name])(values[name]) for name in _ranges(book)}
    seed = secrets.randbelow(10**6) if seed is None else seed
    outside = _outside(book, point)
    answer.verdicts += outside
    yield asdict(answer)
    try:
        hers = retyped(book, source)
        with _refusing():
            setting = _setting_for(chapter, book, point, seed)
            in_book = _failure(book, setting)
        failure = in_book if hers is book else _failure(hers, setting)
        answer.groups = [sides.cards(hers, one, setting) for one in hers.statements]
        answer.given = sides.given(hers, setting)
        doubt = in_book if outside and not book.called_wrong else ""
        answer.verdicts.append(_at_her_values(book, hers, setting, failure, doubt))
        yield asdict(answer)
        for statement in [one for one in book.statements if "simulations" in one.notes]:
            with _refusing():
                found = statement.notes["simulations"](Point(point, seed))
            answer.verdicts += sides.add_simulation(
                answer.groups, book, statement.sides[0], setting, found, seed
            )
            yield asdict(answer)
        if hers is not book and tested(hers):
            elsewhere = _at_random_points(chapter, book, hers)
            if failure and not doubt and elsewhere["kind"] == "agree":
                elsewhere |= {
                    "kind": "note",
                    "text": "But one failure shows that it is not general.",
                }
            holds = not failure and elsewhere["kind"] in ("agree", "note")
            answer.verdicts += [elsewhere, *cautions(book, hers, setting, holds)]
    except Refused as reason:
        text = _with_symbols(book, str(reason))
        refusal = {"kind": "refused", "title": "These values cannot be used.", "text": text}
        answer = Answer(verdicts=[refusal, *outside])
    except Unreadable as fault:
        advice = "Use the symbols of the book's formula, or those above the boxes."
        answer.verdicts.append(unreadable("Your TeX cannot be read.", fault, advice))
    except (NoValue, Undecided) as fault:
        answer.verdicts.append(shown("undecided", "Your version has no verdict.", _reason(fault)))
    except reading.Fault:
        advice = "Only an equation or an inequality can be tested here."
        answer.verdicts.append(shown("undecided", "Your version has no verdict.", advice))
    yield asdict(answer)


def _symbol(name: str) -> str:
    return sides.in_text(tex.name(name))


def _with_symbols(step: Step, sentence: str) -> str:
    """A section's sentence, with each name such as sigma_q as its box shows it."""
    names = "|".join(re.escape(name) for name in step.section.over if len(name) > 1)
    return re.sub(rf"(?<!\w)({names or '(?!)'})(?!\w)", lambda name: _symbol(name[0]), sentence)


def _reason(fault: Exception) -> str:
    """Why her version has no value. Python's words about a section's function would not help."""
    plainly = "a symbol has the wrong number of subscripts or arguments"
    return re.sub(r"^\S+\(\) (?:missing|takes) .*", plainly, str(fault))


def _outside(step: Step, point: Mapping[str, float]) -> list[Shown]:
    """A note on the values that lie beyond the book's ranges, if any do."""
    beyond = " and ".join(
        f"{_symbol(name)} from {low:g} to {high:g}"
        for name, (low, high) in step.section.over.items()
        if not low <= point[name] <= high
    )
    return [shown("note", "", f"The book checks this only for {beyond}")] if beyond else []


@contextmanager
def _refusing() -> Iterator[None]:
    """Pass on a section's own sentence about her values. Python's words would not help her."""
    try:
        with np.errstate(all="ignore"):
            yield
    except MemoryError:
        raise Refused("They need more memory than the page has.") from None
    except Undecided:
        raise Refused("The formula takes too long to compute at them.") from None
    except OUT_OF_DOMAIN as fault:
        sentence = re.search(r"^[^\n]+?\.(?=$|, at character)", str(fault))
        usual = "The book's formula, its reference or its simulation has no value there."
        raise Refused(sentence[0] if sentence else usual) from None


@lru_cache(maxsize=200)
def _setting(chapter: str, number: int, point: tuple[tuple[str, Any], ...], seed: int) -> Setting:
    """A reference can take a second, so it is kept for her next version."""
    step = steps_of(chapter)[number - 1]
    with np.errstate(all="ignore"):
        return Setting(step.section, dict(point), seed)


def _draws(setting: Setting, seed: int) -> bool:
    """Whether the section has drawn values of its own, besides those in its ranges."""
    return setting.point.rng.bit_generator.state != Point({}, seed).rng.bit_generator.state


def _setting_for(chapter: str, book: Step, point: Mapping[str, Any], seed: int) -> Setting:
    """The values at her point. Any that a section draws for itself must be the simulation's too."""
    setting = _setting(chapter, book.number, tuple(point.items()), SEED)
    if _draws(setting, SEED) and any("simulations" in one.notes for one in book.statements):
        return _setting(chapter, book.number, tuple(point.items()), seed)
    return setting


def _failure(step: Step, setting: Setting) -> str:
    """What the two sides of the first claim that fails are, in words."""
    made = all_claims(step)
    with np.errstate(all="ignore"):
        results = [setting.compare(step, claim) for claim in made]
    for claim, (a, b, holds) in zip(made, results, strict=True):
        if not holds:
            return sides.in_words(claim, a, b)
    return ""


def _at_her_values(book: Step, hers: Step, setting: Setting, failure: str, doubt: str) -> Shown:
    """`doubt` is how the book's own formula fails, if it does so at values beyond its ranges."""
    name = whose(book, hers)
    if not tested(hers):
        why = "has the same formula on both sides" if all_claims(hers) else "only defines symbols"
        return shown("undecided", "There is nothing to test.", f"Your version {why}.")
    if doubt:
        why = "Its assumptions may not hold there, or its reference may not be accurate."
        title = "The book's formula does not match at these values."
        return shown("undecided", title, f"{doubt.removesuffix('.')}. {why}")
    if failure:
        return shown("differ", f"{name} fails at your values.", failure)
    return shown("agree", f"{name} holds at your values.", _how_closely(hers, setting))


def _how_closely(step: Step, setting: Setting) -> str:
    made = {claim: setting.compare(step, claim)[:2] for claim in tested(step)}
    if errors := [sides.error(one, *made[one]) for one in made if one.bound is not None]:
        return f"{' '.join(errors)} A small slip could hide within that."
    if any(claim.is_equality and claim.rounding() for claim in made):
        return "A rounded number counts as right if it is the correct rounding."
    if any(sides.is_event(claim.right) for claim in made):
        return "The two conditions are both true or both false here, as they must be for one event."
    if bounds := [made[claim] for claim in made if claim.relation in tex.BOUNDS]:
        if all(shared_digits(*pair) >= DIGITS for pair in bounds):
            return "The sides are equal here, so this does not test the inequality's direction."
        return "It is an inequality, so a weaker one would hold too."
    return "The sides agree to 9 digits or more." * all(claim.is_equality for claim in made)


def _at_random_points(chapter: str, book: Step, hers: Step) -> Shown:
    fewest, started = max(FEWEST_POINTS, len(draw(book.section, SEED))), clock()
    if any(sides.is_event(claim.right) for claim in all_claims(hers)):
        fewest = POINTS_FOR_A_CONDITION
    points = draw(book.section, SEED + 1, max(MOST_POINTS, fewest))
    for tried, point in enumerate(points[: _points_afforded.get((chapter, book.number))], 1):
        setting = _setting(chapter, book.number, tuple(point.items()), SEED + tried)
        if not (_ranges(book) or _draws(setting, SEED + tried)):
            return shown("note", "", "This display has no symbols to try at random points.")
        where = at({_symbol(name): value for name, value in point.items()})
        try:
            failure = _failure(hers, setting)
        except (NoValue, Undecided) as fault:
            return shown("undecided", "It has no value at a random point.", where + _reason(fault))
        if failure and not book.called_wrong and _failure(book, setting):
            title = "It fails at a random point, but so does the book's formula."
            return shown("undecided", title, where + failure)
        if failure:
            return shown("differ", "It fails at a random point.", where + failure)
        if tried >= fewest and clock() - started > SECONDS:
            _points_afforded[chapter, book.number] = tried
            break
    text = "That is evidence, and not proof."
    if fixed := [name for name, x in point.items() if all(p[name] == x for p in points[:tried])]:
        values = " and ".join(f"{_symbol(name)} = {point[name]:g}" for name in fixed)
        text += f" Every point had {values}, so try other values too."
    return shown("agree", f"It holds at {tried:,} random point{'s' * (tried > 1)}.", text)
