"""Show that a check can fail: change each digit of a display, and see the check notice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ranking_lib._printed import tex
from ranking_lib._printed.arithmetic import FAST, NoValue, Undecided, clock
from ranking_lib._printed.displays import ROUGH
from ranking_lib._printed.tex import Tokens

from .evaluation import Claim, Setting
from .reading import Fault, Step

SECONDS = 3  # A misprint that takes longer has no value, and would fail the build too.
OPPOSITE = {"<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le"}
WIDEST = 32  # characters of TeX that the ledger quotes


def caught(step: Step, claims: Sequence[Claim], settings: Sequence[Setting]) -> tuple[int, str]:
    """How many misprints were caught, and one of them in words. Raises if a digit can change."""
    sides = dict.fromkeys(side for claim in claims for side in (claim.right, claim.left))
    printed = [side for side in sides if any(_holds(one.tokens, side) for one in step.statements)]
    exact = [side for side in printed if any(_pins(claim, side) for claim in claims)]
    count, shown, missed = 0, "", []
    for side in exact:
        for place in reversed(_digits(side, step.section.inert)):
            wrong = _with(side, place, str((int(side[place]) + 1) % 10))
            effect = _effect(step, claims, settings, side, wrong)
            count += effect is not None
            if effect is None:
                missed.append(f"{_around(side, place)} could be {_around(wrong, place)}")
            elif effect and not shown:
                shown = f"{_around(wrong, place)} for {_around(side, place)} {effect}"
    if missed:
        raise Fault(f"the check would miss a misprint: {'; '.join(missed)}")
    for side, wrong, words in () if shown else _others(printed):
        if effect := _effect(step, claims, settings, side, wrong):
            return count + 1, f"{words} {effect}"
    for claim in () if shown else [one for one in claims if one.relation in tex.BOUNDS]:
        for setting in settings:
            a, b = (setting.value(step, side) for side in (claim.left, claim.right))
            if not replace(claim, relation=OPPOSITE[claim.relation]).holds(a, b):
                values = f"{_shown(a, 3)} against {_shown(b, 3)}"
                return (
                    count + 1,
                    f"`{OPPOSITE[claim.relation]}` for `{claim.relation}` has {values}",
                )
    if not (shown or count) and exact:
        raise Fault("the check notices no misprint: choose ranges in which the sides are not 0")
    return count, shown


def _pins(claim: Claim, side: Tokens) -> bool:
    """Whether a claim fixes a side's value. A condition has no value but true or false."""
    is_condition = tex.split(side, tex.RELATIONS)[1]
    return claim.is_equality and side in (claim.left, claim.right) and not is_condition


def _holds(whole: Tokens, part: Tokens) -> list[int]:
    """The places at which `part` starts in `whole`."""
    return [at for at in range(len(whole)) if whole[at : at + len(part)] == part]


def _digits(side: Tokens, inert: Sequence[str]) -> list[int]:
    stretches = [tex.tokens(one) for one in inert]
    spared = {at + n for one in stretches for at in _holds(side, one) for n in range(len(one))}
    return [at for at, token in enumerate(side) if token.isdigit() and at not in spared]


def _others(sides: Sequence[Tokens]) -> Iterator[tuple[Tokens, Tokens, str]]:
    """Misprints for a display with no digit that shows: a wrong sign, or a stray factor."""
    for side in sides:
        for place, token in enumerate(side):
            if token in ("+", "-"):
                wrong = _with(side, place, "-" if token == "+" else "+")
                yield side, wrong, f"{_around(wrong, place)} for {_around(side, place)}"
    for side in sides:
        yield side, ("2", tex.TIMES, *side), f"a factor of 2 before {_around(side, 0)}"


def _with(side: Tokens, place: int, token: str) -> Tokens:
    return (*side[:place], token, *side[place + 1 :])


def _around(side: Tokens, place: int) -> str:
    """The term that holds a place, within the nearest brackets."""
    start, stop, depth = 0, len(side), 0
    for end in range(place + 1, len(side)):
        depth += (side[end] in tex.BRACKETS) - (side[end] in tex.BRACKETS.values())
        if depth < 0 or (not depth and side[end] in "+-" and end > place + 1):
            stop = end
            break
    depth = 0
    for end in reversed(range(place)):
        depth += (side[end] in tex.BRACKETS.values()) - (side[end] in tex.BRACKETS)
        if depth < 0 or (not depth and side[end] in "+-" and end < place - 1):
            start = end + 1
            break
    text = tex.written(side[start:stop])
    if len(text) > WIDEST:
        text = f"…{tex.written(side[max(start, place - 4) : min(stop, place + 5)])}…"
    return f"`{text}`".replace(r"^\cdot", "^*")


def _effect(
    step: Step, claims: Sequence[Claim], settings: Sequence[Setting], side: Tokens, wrong: Tokens
) -> str | None:
    """What a misprint does, in words: nothing if it leaves no value, and None if it passes."""
    for setting in settings:
        for claim in [one for one in claims if side in (one.left, one.right)]:
            is_right = claim.right == side
            other = claim.left if is_right else claim.right
            altered = replace(claim, right=wrong) if is_right else replace(claim, left=wrong)
            try:
                wanted = setting.value(step, other)
                value = _value(step, setting, wrong, setting.value(step, side))
            except (NoValue, Undecided, tex.Unreadable):
                return ""
            if not altered.holds(*((wanted, value) if is_right else (value, wanted))):
                if tex.split(side, tex.RELATIONS)[1]:
                    return "gives another event"
                pairs = [(_shown(value, n), _shown(wanted, n)) for n in range(3, 17)]
                return "gives {}, against {}".format(*next(p for p in pairs if p[0] != p[1]))
    return None


def _shown(value: Any, digits: int) -> str:
    is_real = abs(value.imag) <= 1e-6 * abs(value)
    return format(value.real if is_real else value, f".{digits}g").replace("j", "i")


def _value(step: Step, setting: Setting, wrong: Tokens, right_value: Any) -> Any:
    """Rough quadrature is enough, unless the misprint changes the value very little."""
    using = replace(FAST, deadline=clock() + SECONDS)
    value = setting.value(step, wrong, replace(using, tolerance=ROUGH))
    near = abs(value - right_value) <= 100 * ROUGH * abs(right_value)
    return setting.value(step, wrong, replace(using, deadline=FAST.deadline)) if near else value
