"""Mark one answer to one part of an exercise, in the page, in a notebook and in the build.

A part is the dict that its key in `tools/exercises/keys.py` writes. A reply's message is plain
text, with TeX between dollar signs and code between backticks.
"""

import inspect
import re
import unicodedata
from collections.abc import Callable
from numbers import Real
from typing import Any

import mpmath as mp
import numpy as np

from ranking_lib.checks import Undecided, Unreadable, Verdict, verify

NAMES = (
    "alpha|beta|gamma|[dD]elta|eta|lambda|mu|nu|pi|rho|[sS]igma|tau|phi|Phi|omega"
    "|sqrt|exp|ln|log|(?:arc)?(?:sin|cos|tan)"
)
SPELLINGS = {
    r"[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+": r"^{\g<0>}",
    r"[₀-₉ᵢ]+": r"_{\g<0>}",
    r"_(\d\d+)": r"_{\1}",
    r"\^(-(?:\d+|\w))(?=\s*(?:$|[-+−*)}]))": r"^{\1}",
    r"½": r"\\frac12 ",
    r"([a-zA-Z])[\u0304\u0305]": r"\\bar \1",
    r"\\overline(?![a-zA-Z])": r"\\bar",
    r"\\ell(?![a-zA-Z])": " l",
    r"√(?=[({])": r"\\sqrt",
    r"√(\d+|\w)(?=\s*(?:$|[-+−*/)}]))": r"\\sqrt{\1}",
    r"\*\*\s*(-?\d*\.?\d+)": r"^{\1}",
    r"\*\*": "^",
    r"\b(?:np|math)\.": "",
    rf"(?<![\\a-zA-Z])(?<!name{{)(?<!mathrm{{)(?<!text{{)(?:{NAMES})(?![a-zA-Z])": r"\\\g<0>",
}


def reply(verdict: str, message: str, listing: str = "") -> dict[str, str]:
    """`verdict` is "right", "wrong" or "unclear". `listing` is shown as it is, in a block."""
    return {"verdict": verdict, "message": message, "listing": listing}


def mark(part: dict[str, Any], answer: Any) -> dict[str, str]:
    """The reply to `answer`. An error in a reader's function is left for her to see."""
    markers: dict[str, Callable[..., dict[str, str]]] = {
        "number": mark_number,
        "formula": mark_formula,
        "function": mark_function,
    }
    return markers[part["kind"]](part, answer)


def mark_number(part: dict[str, Any], answer: Any) -> dict[str, str]:
    """The first of the part's ranges that holds the answer decides, as it does in the page."""
    if isinstance(answer, np.ndarray) and answer.size == 1:
        answer = answer.item()
    if not isinstance(answer, Real) or not np.isfinite(float(answer)):
        return reply("unclear", "Give one number, without quotes, such as `0.25` or `1 / 4`.")
    for low, high, verdict, message in part["ranges"]:
        if low <= float(answer) <= high:
            return reply(verdict, message)
    return reply("wrong", part["otherwise"])


def right_side(tex: str) -> str:
    """What follows the last = or ≈ that is outside every brace."""
    for sign in reversed(list(re.finditer(r"=|≈|\\approx", tex))):
        before = tex[: sign.start()]
        if before.count("{") == before.count("}"):
            return tex[sign.end() :]
    return tex


def as_command(letter: re.Match[str]) -> str:
    """A Greek letter as TeX writes it. Unicode spells lambda without its b."""
    name = unicodedata.name(letter[0]).split()[-1].replace("LAMDA", "LAMBDA")
    return f"\\{name.title() if letter[0].isupper() else name.lower()} "


def braced(tex: str) -> str:
    """Put braces round the brackets of a power or a root, where TeX would take only the (."""
    for opening in reversed(list(re.finditer(r"(?:\^|\\sqrt)\s*(?=\()", tex))):
        start = opening.end()
        for end in range(start + 1, len(tex) + 1):
            if tex.count("(", start, end) == tex.count(")", start, end):
                tex = f"{tex[:start]}{{{tex[start:end]}}}{tex[end:]}"
                break
    return tex


def as_tex(typed: str) -> str:
    """A formula as students also type it, in Unicode or as code, rewritten in TeX.

    What has two meanings, such as √2x or e^-x/2, is left for `verify` to refuse.
    """
    for pattern, tex in SPELLINGS.items():
        typed = re.sub(pattern, tex, typed)
    typed = unicodedata.normalize("NFKC", typed)
    return braced(re.sub("[α-ωΓΔΘΛΞΠΣΦΨΩ]", as_command, typed))


def mark_formula(part: dict[str, Any], answer: Any) -> dict[str, str]:
    """Compare TeX, or a function of the symbols, with the key at random points."""
    if isinstance(answer, str):
        if re.search(r"[\a\b\f\v]|\t[a-z]|\r[a-z]", answer):
            return reply("unclear", "Put `r` before the quotes, to keep the backslashes.")
        answer = as_tex(right_side(answer))

    def against(tex: str) -> Verdict:
        return verify(answer, tex, over=part["over"], rng=0)

    try:
        verdict = against(part["tex"])
    except Unreadable as fault:
        advice = r"Write TeX, such as `\frac{\pi e^{-2x}}{\sqrt{3x}}`."
        if typed := ", ".join(f"`{symbol}`" for symbol in part["symbols"]):
            advice += f" The symbols that you may use are typed like this: {typed}."
        return reply("unclear", advice, str(fault))
    except Undecided as doubt:
        return reply("unclear", "Your formula could not be compared with ours.", str(doubt))
    if verdict:
        return reply("right", "Your formula agrees with ours at every point that we tried.")
    for message, tex in part["slips"].items():
        try:
            if against(tex):
                return reply("wrong", message)
        except Undecided:
            continue
    digits = max(int(verdict.digits), 0) + 4
    yours, ours = (mp.nstr(mp.mpmathify(value), digits) for value in verdict.values)
    values = (verdict.counterexample or {}).values()
    point = ", ".join(f"${s} = {x:.7g}$" for s, x in zip(part["symbols"], values, strict=True))
    opening = f"At {point}, your" if point else "Your"
    message = f"{opening} formula gives {yours}, and ours gives {ours}."
    if verdict.digits >= 2 and isinstance(answer, str) and re.search(r"\.\d\d", answer):
        message += " If you rounded a constant, write it exactly."
    return reply("wrong", message)


def mark_function(part: dict[str, Any], answer: Any) -> dict[str, str]:
    """Call the function on each case. A list among the arguments becomes an array."""
    if not callable(answer):
        return reply("unclear", f"Give the function itself, as in `{part['name']}`.")
    try:
        inspect.signature(answer).bind(*part["arguments"])
    except TypeError:
        return reply("unclear", f"Your function must take `{', '.join(part['arguments'])}`.")
    except ValueError:  # One of NumPy's own may have no signature.
        pass
    results = [
        answer(*(np.array(one) if isinstance(one, list) else one for one in case))
        for case in part["cases"]
    ]

    def matches(result: Any, wanted: Any) -> bool:
        try:
            result = np.asarray(result, dtype=float)
        except (TypeError, ValueError):
            return False
        same = result.shape == np.shape(wanted)
        return same and np.allclose(result, wanted, rtol=1e-6, atol=part["within"] or 1e-12)

    passed = list(map(matches, results, part["results"]))
    if all(passed):
        return reply("right", f"Your function passes all {len(passed)} cases.")
    if all(result is None for result in results):
        return reply("unclear", "Your function returns nothing. End it with `return`.")
    for message, wanted in part["slips"].items():
        if all(map(matches, results, wanted)):
            return reply("wrong", message)

    def shown(value: Any) -> str:
        value = np.array(value) if isinstance(value, list) and value else value
        if isinstance(value, np.ndarray | np.number):
            return np.array2string(np.asarray(value), 60, 7, separator=", ", threshold=40)
        return f"{value:.8g}" if isinstance(value, float) else repr(value)

    first = passed.index(False)
    names = [*part["arguments"], "yours", "ours"]
    values = [*part["cases"][first], results[first], part["results"][first]]
    lines = [f"{name}: {shown(value)}" for name, value in zip(names, values, strict=True)]
    message = f"Your function passes {sum(passed)} of {len(passed)} cases. It fails this one."
    return reply("wrong", message, "\n".join(lines))
