"""The form of "Checking your own derivation": the verdict of `verify` on two typed formulas."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import mpmath as mp

from ranking_lib._printed import tex
from ranking_lib.checks import Undecided, Unreadable, verify

from .marking import as_tex

Shown = dict[str, Any]
r"""A verdict, as ``check-parts.js`` shows it. Its text may hold TeX between \( and \)."""

_SIGNS = {
    **{"≤": r"\le", "≥": r"\ge", "≈": r"\approx", "≠": r"\ne", "∞": r"\infty"},
    **{"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "φ": r"\varphi", "ε": r"\varepsilon"},
}


def in_tex(typed: str) -> str:
    """What she typed or pasted, read as an exercise's answer is, and without a label or a tag."""
    typed = re.sub(r"\\(?:label|tag\*?)\{[^{}]*\}|\\no(?:number|tag)\b", "", typed)
    typed = re.sub("|".join(_SIGNS), lambda sign: f"{_SIGNS[sign[0]]} ", typed)
    # An exercise takes the first two for \bar and l, but here they may be symbols of their own.
    pieces = re.split(r"(\\overline|\\ell|\\text\{[^{}]*\})", typed)
    return "".join(one if place % 2 else as_tex(one) for place, one in enumerate(pieces))


def shown(kind: str, title: str, message: str = "") -> Shown:
    """A verdict. If the message ends in TeX with a caret beneath, the page marks that place."""
    text, *pointer = message.split("\n")
    text = re.sub(r", at character \d+:$", "", text)
    text = re.sub(r"^[a-z]+ ", lambda word: word[0].title(), text)
    verdict: Shown = {"kind": kind, "title": title, "text": text and f"{text.removesuffix('.')}."}
    if pointer and pointer[-1].strip() == "^":
        line, place = pointer[-2], pointer[-1].index("^")
        sign = re.findall(r"\\[a-zA-Z]+|.", f"{line[place:]} ")[0]
        verdict["excerpt"] = [line[2:place], sign, line[place + len(sign) :]]
    return verdict


def unreadable(title: str, fault: Unreadable, for_a_new_symbol: str) -> Shown:
    verdict = shown("unreadable", title, str(fault).partition(": ")[2])
    if verdict["text"].startswith("No value is given"):
        verdict["text"] += f" {for_a_new_symbol}"
    return verdict


def in_digits(*values: Any, least: int = 7, most: int = 15) -> list[str]:
    """Numbers with as many significant digits as it takes to tell them apart."""
    values = tuple(x.real if abs(x.imag) <= 1e-12 * abs(x) else x for x in values)
    for digits in range(least, most + 1):
        texts = [mp.nstr(mp.mpmathify(value), digits).removesuffix(".0") for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return [text.replace("j", "i") for text in texts]


def at(point: Mapping[str, Any]) -> str:
    """The opening of a sentence about one point."""
    values = ", ".join(f"{name} = {value:.7g}" for name, value in point.items())
    return values and f"at {values}, "


def compare(formulas: Sequence[str], ranges: Sequence[Mapping[str, Any]]) -> Shown:
    """Compare two formulas. Each range has a `symbol`, a `low` and a `high` end, and `whole`."""
    over: dict[str, tuple[float, float]] = {}
    formulas = [in_tex(one) for one in formulas]
    for one in ranges:
        symbol, kind = one["symbol"], int if one["whole"] else float
        if not symbol.isascii():
            symbol = in_tex(symbol).replace(" _", "_").strip()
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
        title = f"{which.get(fault.source, 'A formula')} cannot be read."
        return unreadable(title, fault, "Each symbol needs a range.")
    except Undecided as doubt:
        return shown("undecided", "No verdict.", str(doubt))
    if found.counterexample is None:
        return shown("agree", str(found), "That is evidence for these ranges, and not proof.")
    first, second = in_digits(*found.values)
    values = f"the first formula gives {first} and the second gives {second}"
    return shown("differ", "They differ.", at(found.counterexample) + values)
