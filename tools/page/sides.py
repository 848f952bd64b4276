"""The values that "Check it yourself" sets side by side: each side, and the simulation."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from ranking_lib._printed import tex
from ranking_lib._printed.comparison import STANDARD_ERRORS
from ranking_lib._printed.tex import Tokens
from ranking_lib.checks import Estimate

from ..steps.evaluation import Claim, Setting, claims
from ..steps.reading import RELATIONS, Statement, Step
from .formulas import Shown, in_digits, shown

Card = dict[str, Any]
"""A `role`, a `value` as text, and perhaps the `tex` that has that value and a `remark`."""

LONGEST_LIST = 12
_TALL = {r"\frac", r"\binom", r"\sum", r"\prod", r"\int"}
_STRETCHED = {"(": r"\left(", ")": r"\right)", tex.ROW: " ", r"\qquad": tex.SPACE}


def is_event(side: Tokens) -> bool:
    return bool(tex.split(side, RELATIONS)[1])


def as_tex(side: Tokens) -> str:
    """A side as TeX that can be typeset. Tokens have lost the sizes of their brackets."""
    if tex.CASES not in side and _TALL & set(side) and side.count("(") == side.count(")"):
        side = tuple(_STRETCHED.get(token, token) for token in side)
    written = tex.written(tuple(_whole(token) for token in side if token != tex.AT))
    return written.replace(rf"^{tex.TIMES}", "^*")  # A star is read as a multiplication sign.


def in_text(side: Tokens) -> str:
    """A side for the text of a verdict, where the page typesets it."""
    return rf"\({as_tex(side)}\)"


def _whole(token: str) -> str:
    """A token in another font, in braces so that it can be an argument."""
    if token.startswith(r"\mathrm") and " " in token:
        token = token.replace("mathrm", "text")
    return f"{{{token}}}" if token.startswith((r"\math", r"\text")) else token


def is_reference(side: Tokens, setting: Setting) -> bool:
    """Whether a side only names a quantity that the section computed without the display."""
    drawn = {tex.name(name) for name in setting.point.drawn}
    names = [one for one in (*setting.symbols, *setting.formulas) if side[: len(one)] == one]
    name = max(names, key=len, default=None)
    if name is None or name in drawn:
        return False
    rest = [token for _, token in tex.outermost(side[len(name) :])]
    while rest[:1] in (["_"], ["^"]):
        rest = rest[3 if rest[1:2] == ["{"] else 2 :]
    return rest in ([], ["(", ")"], ["[", "]"])


def in_words(claim: Claim, a: Any, b: Any) -> str:
    """What the two sides of a claim that fails are, given their values."""
    if is_event(claim.right):
        was, hers = (str(bool(x)).lower() for x in (a, b))
        return f"your condition is {hers}, and the one that it restates is {was}"
    words = "the left side is {}, and the right side is {}".format(*in_digits(a, b))
    if claim.bound is not None:
        return f"{words}. {error(claim, a, b)}"
    if claim.relation == r"\approx" and not claim.rounding():
        return f"{words}. The book allows no error here, so ≈ is tested as ="
    return words


def error(claim: Claim, a: Any, b: Any) -> str:
    """A sentence on the error of an approximation."""
    allowed = f"the book allows this approximation {100 * (claim.bound or 0):.2g}%"
    found = in_digits(100 * abs((a - b) / a), least=2)[0] + "%" if a else "undefined"
    return f"The error is {found}, and {allowed}."


def cards(step: Step, statement: Statement, setting: Setting) -> list[Card]:
    """A card for each side of a statement that a claim compares."""
    values: dict[Tokens, Any] = {}
    for claim in claims(statement):
        values[claim.left], values[claim.right], _ = setting.compare(step, claim)
    texts = in_digits(*values.values(), least=10, most=10)
    return [
        {
            "role": _role(side, setting),
            "tex": as_tex(side),
            "value": str(bool(value)).lower() if is_event(side) else text,
        }
        for (side, value), text in zip(values.items(), texts, strict=True)
    ]


def _role(side: Tokens, setting: Setting) -> str:
    if is_event(side):
        return "Condition"
    return "Reference" if is_reference(side, setting) else "Formula"


def add_simulation(
    groups: list[list[Card]], book: Step, left: Tokens, setting: Setting, found: Estimate, seed: int
) -> list[Shown]:
    """Put a simulation of the side `left` beside it. Returns a caution if the two are far apart."""
    card = {"role": "Simulation", "value": str(found), "remark": f"A fresh run, with seed {seed}."}
    what = "the reference" if is_reference(left, setting) else "the left side"
    z = abs(found.value - setting.value(book, left)) / (found.standard_error or math.inf)
    if found.standard_error:
        card["remark"] = f"{z:.1f} standard errors from {what}. {card['remark']}"
    if beside := [one for one in groups if any(c.get("tex") == as_tex(left) for c in one)]:
        beside[0].insert(1, card)
    else:
        groups.append([card | {"tex": as_tex(left)}])
    advice = "That seldom happens by chance, unless it counts a rare event. Run it again."
    far = shown("undecided", f"The simulation is far from {what}.", advice)
    return [far] if z > STANDARD_ERRORS else []


def given(step: Step, setting: Setting) -> list[Card]:
    """The numbers and short lists that the formulas use, other than hers and the references."""
    used = [side for one in step.statements for c in claims(one) for side in (c.left, c.right)]
    apart = {*used, *map(tex.name, setting.point.drawn)}
    found = []
    for name, value in setting.symbols.items():
        is_differential = name[:1] == ("d",) and name[1:2] and tex.is_letter(name[1])
        if name in apart or is_differential or not any(holds(side, name) for side in used):
            continue
        if isinstance(value, Real):
            found.append({"tex": as_tex(name), "value": in_digits(value)[0]})
        elif isinstance(value, list | np.ndarray) and _is_short(value):
            found.append(
                {"tex": as_tex(name), "value": f"({', '.join(in_digits(*value, most=7))})"}
            )
    return found


def holds(side: Tokens, name: Tokens) -> bool:
    return any(side[start : start + len(name)] == name for start in range(len(side)))


def _is_short(values: Sequence[Any] | np.ndarray) -> bool:
    return len(values) <= LONGEST_LIST and all(isinstance(one, Real) for one in values)
