"""The panel "Check it yourself": one display, at a reader's values and in her own TeX."""

import inspect
import re
import secrets
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ranking_lib._printed import tex
from ranking_lib._printed.arithmetic import NoValue, clock
from ranking_lib.checks import Undecided, Unreadable

from ..steps import reading
from ..steps.checking import SEED, all_claims
from ..steps.evaluation import Claim, Setting, draw
from ..steps.reading import Step
from ..steps.sections import Point
from . import sides
from .formulas import Shown, at, in_digits, shown, unreadable
from .retyping import misprinted, retyped, untested, whose

PAPER_TAG = re.compile(r"(?:\\q?quad|\\[,; ]|\s)*\\text\{\s*\[paper, ([^\]]*)\]\s*\}")
# Her version is tried at up to 20 random points. After a second, as many as the build's will do.
MOST_POINTS, FEWEST_POINTS, SECONDS = 20, 2, 1.0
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
            for name, ends in step.section.over.items()
        ],
    }


def _code(step: Step) -> str:
    """The functions that give the section's values and the display's simulations."""
    functions = [step.section.values, *(one.notes.get("simulations") for one in step.statements)]
    named = [one for one in functions if inspect.isfunction(one) and one.__name__ != "<lambda>"]
    sources = [textwrap.dedent(inspect.getsource(one)) for one in dict.fromkeys(named)]
    return "\n\n".join(re.sub(r"(?s)^@.*?\n(?=def )", "", source) for source in sources)


def _untagged(source: str) -> str:
    return PAPER_TAG.sub("", source).strip()


def check(
    chapter: str, number: int, values: Mapping[str, float], source: str, seed: int | None = None
) -> Iterator[dict[str, Any]]:
    """The answer so far, each time that it grows.

    `source` is her TeX for display `number`. The simulation's `seed` is new unless it is given.
    """
    book, answer = steps_of(chapter)[number - 1], Answer()
    point = {name: type(x)(values[name]) for name, x in draw(book.section, SEED)[0].items()}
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
        answer.verdicts.append(_at_her_values(book, hers, failure, bool(outside and in_book)))
        yield asdict(answer)
        for statement in [one for one in book.statements if "simulations" in one.notes]:
            with _refusing():
                found = statement.notes["simulations"](Point(point, seed))
            answer.verdicts += sides.add_simulation(
                answer.groups, book, statement.sides[0], setting, found, seed
            )
            yield asdict(answer)
        if hers is not book and all_claims(hers):
            answer.verdicts += [_at_random_points(chapter, book, hers), *untested(book, hers)]
    except Refused as reason:
        refusal = {"kind": "refused", "title": "These values cannot be used.", "text": str(reason)}
        answer = Answer(verdicts=[refusal, *outside])
    except Unreadable as fault:
        answer.verdicts.append(unreadable("Your TeX cannot be read.", fault))
    except (NoValue, Undecided) as fault:
        answer.verdicts.append(shown("undecided", "Your version has no verdict.", str(fault)))
    except reading.Fault:
        advice = "Only an equation or an inequality can be tested here."
        answer.verdicts.append(shown("undecided", "Your version has no verdict.", advice))
    yield asdict(answer)


def _outside(step: Step, point: Mapping[str, float]) -> list[Shown]:
    """A note on the values that lie beyond the book's ranges, if any do."""
    beyond = " and ".join(
        f"{name} from {low:g} to {high:g}"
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
        setting = Setting(step.section, dict(point), seed)
    if not re.search(r"\d\.\d", step.source):
        setting.rounded = []  # A decimal that she types is exact, unless the display rounds.
    return setting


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
            return sides.in_words(claim, *in_digits(a, b))
    return ""


def _at_her_values(book: Step, hers: Step, failure: str, doubtful: bool) -> Shown:
    """`doubtful` means that the book's own formula fails at values beyond its ranges."""
    name, made = whose(book, hers), all_claims(hers)
    if not made:
        return shown("undecided", "There is nothing to test.", "Your version only defines symbols.")
    if doubtful and not book.called_wrong:
        why = "Its assumptions may not hold there, or its reference may not be accurate."
        return shown("undecided", "The book's formula does not match at these values.", why)
    if failure:
        return shown("differ", f"{name} fails at your values.", failure)
    return shown("agree", f"{name} holds at your values.", _how_closely(made))


def _how_closely(made: Sequence[Claim]) -> str:
    if bounds := [claim.bound for claim in made if claim.bound is not None]:
        return f"It is an approximation, and is allowed an error of {100 * max(bounds):.2g}%."
    if any(claim.is_equality and claim.rounding() for claim in made):
        return "A rounded number counts as right if it is the correct rounding."
    compared = all(claim.is_equality and not sides.is_event(claim.right) for claim in made)
    return "The sides agree to 9 digits or more." if compared else ""


def _at_random_points(chapter: str, book: Step, hers: Step) -> Shown:
    fewest, started = max(FEWEST_POINTS, len(draw(book.section, SEED))), clock()
    points = draw(book.section, SEED + 1, max(MOST_POINTS, fewest))
    for tried, point in enumerate(points[: _points_afforded.get((chapter, book.number))], 1):
        setting = _setting(chapter, book.number, tuple(point.items()), SEED + tried)
        if not (point or _draws(setting, SEED + tried)):
            return shown("note", "", "This display has no symbols to try at random points.")
        try:
            failure = _failure(hers, setting)
        except (NoValue, Undecided) as fault:
            return shown("undecided", "It has no value at a random point.", f"{at(point)}{fault}")
        if failure and not book.called_wrong and _failure(book, setting):
            title = "It fails at a random point, but so does the book's formula."
            return shown("undecided", title, at(point) + failure)
        if failure:
            return shown("differ", "It fails at a random point.", at(point) + failure)
        if tried >= fewest and clock() - started > SECONDS:
            _points_afforded[chapter, book.number] = tried
            break
    count = f"{tried} random point{'s' * (tried > 1)}"
    return shown("agree", f"It holds at {count}.", "That is evidence, and not proof.")
