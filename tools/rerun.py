"""What lets a notebook's text follow a rerun. Each notebook holds a copy of this file."""

import re
import traceback
from collections.abc import Callable

from IPython.display import display_markdown


def book_number(value: object) -> str:
    """A computed value as the book prints it: 2.72e-14 becomes 2.72 × 10⁻¹⁴."""

    def power(number: re.Match[str]) -> str:
        exponent = str(int(number[2])).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{number[1]}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{exponent}"

    text = re.sub(r"(?<![\w.])(\d+(?:\.\d+)?)e([-+]\d+)\b", power, str(value))
    return re.sub(r"(?<![^\s(\[])-(?=\d)", "\N{MINUS SIGN}", text)


def book_markdown(text: str, values: list[str]) -> str:
    """`text` with a value in place of each ⟦⟧. A value is never read as markup."""
    plain = (re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", value) for value in values)
    return re.sub("⟦⟧", lambda _: next(plain), text).strip()


def book_text(text: str, *values: Callable[[], object]) -> None:
    """Show a passage with its numbers as they are now."""
    shown = []
    for value in values:
        try:
            shown.append(book_number(value()))
        except Exception as error:  # A sentence is no reason to stop the cells below it.
            shown.append(f"⚠ (no value: {error})")
    display_markdown(book_markdown(text, shown), raw=True)


def book_says(holds: object, sentence: str = "") -> None:
    """Quote a sentence of the text if it has stopped being true. In the book this is an assert."""
    if not holds:
        code = book_markdown("⟦⟧", [str(traceback.extract_stack()[-2].line)])
        claim = f"“{sentence}”" if sentence else code
        notice = "> ⚠ **With your changes, this claim in the text no longer holds:**"
        display_markdown(f"{notice} {claim}", raw=True)
