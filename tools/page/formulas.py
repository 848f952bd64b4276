"""The form of "Checking your own derivation": the verdict of `verify` on two typed formulas."""

from collections.abc import Mapping, Sequence
from typing import Any

import mpmath as mp

from ranking_lib._printed import tex
from ranking_lib.checks import Undecided, Unreadable, verify

Shown = dict[str, Any]
"""A verdict, as ``check-parts.js`` shows it."""


def shown(kind: str, title: str, message: str = "") -> Shown:
    """A verdict. If the message ends in TeX with a caret beneath, the page marks that place."""
    text, *pointer = message.split("\n")
    verdict: Shown = {"kind": kind, "title": title, "text": text[:1].upper() + text[1:]}
    if pointer and pointer[-1].strip() == "^":
        line, place = pointer[-2], pointer[-1].index("^")
        verdict["excerpt"] = [line[2:place], line[place : place + 1] or " ", line[place + 1 :]]
    elif text and not text.endswith("."):
        verdict["text"] += "."
    return verdict


def unreadable(title: str, fault: Unreadable) -> Shown:
    return shown("unreadable", title, str(fault).partition(": ")[2])


def in_digits(*values: Any, least: int = 7, most: int = 15) -> list[str]:
    """Numbers with as many significant digits as it takes to tell them apart."""
    for digits in range(least, most + 1):
        texts = [mp.nstr(mp.mpmathify(value), digits).removesuffix(".0") for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def at(point: Mapping[str, Any]) -> str:
    """The opening of a sentence about one point."""
    values = ", ".join(f"{name} = {value:.7g}" for name, value in point.items())
    return values and f"at {values}, "


def compare(formulas: Sequence[str], ranges: Sequence[Mapping[str, Any]]) -> Shown:
    """Compare two formulas. Each range has a `symbol`, a `low` and a `high` end, and `whole`."""
    over: dict[str, tuple[float, float]] = {}
    for one in ranges:
        symbol, kind = one["symbol"], int if one["whole"] else float
        name = tex.name(symbol)
        if not name or not (name[0].isalpha() or name[0][1:2].isalpha()) or tex.split(name, ",")[1]:
            raise ValueError(
                f"“{symbol}” is not a symbol. Give one in each row, such as x or mu_1."
            )
        if name in map(tex.name, over):
            raise ValueError(f"{symbol} has two ranges. Remove one of them.")
        over[symbol] = kind(one["low"]), kind(one["high"])
    try:
        found = verify(*formulas, over=over)
    except Unreadable as fault:
        which = {formulas[1]: "The second formula", formulas[0]: "The first formula"}
        return unreadable(f"{which.get(fault.source, 'A formula')} cannot be read.", fault)
    except Undecided as doubt:
        return shown("undecided", "No verdict.", str(doubt))
    if found.counterexample is None:
        return shown("agree", str(found), "That is evidence for these ranges, and not proof.")
    first, second = in_digits(*found.values)
    values = f"the first formula gives {first} and the second gives {second}"
    return shown("differ", "They differ.", at(found.counterexample) + values)
