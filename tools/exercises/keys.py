"""The key to an exercise: its three kinds of answer, and its variants.

Each notebook holds a copy of this file and of `tools/page/marking.py`.
"""

import hashlib
import inspect
import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from types import FunctionType
from typing import Any, ClassVar

import numpy as np

from ..page.marking import mark

LAST_VARIANT = 200
MOST_SETS = 24  # The variants of one exercise share this many sets of given values.
LETTERS = "abcdef"  # These name the parts.
WORDS = {"right": "✓ Right.", "wrong": "✗ Not yet.", "unclear": "Not checked."}


@dataclass
class Number:
    """A number, to `digits` significant figures or `within` a distance. An int is exact."""

    label: str
    value: Any
    _: KW_ONLY
    digits: int | None = None
    within: float | None = None
    slips: Mapping[str, Any] = field(default_factory=dict)

    @property
    def figures(self) -> int:
        """The significant figures that are asked for, or 0 if the precision is not that."""
        whole = isinstance(self.value, Integral)
        return 0 if self.within else self.digits or (0 if whole else 2)

    def around(self, value: float, slack: int = 1) -> list[float]:
        """What rounds as `value` does, or is no further from it than rounding can be."""
        centres, reach = [value], self.within or 0
        if self.figures and value:
            power = math.floor(math.log10(abs(value)))
            reach = 10.0 ** (power - self.figures + 1) / 2
            rounded = float(f"{value:.{self.figures}g}")
            if abs(rounded) != float(f"1e{power}"):  # 1.04 rounds to 1.0, but 0.96 does not.
                centres.append(rounded)
        reach = slack * reach + 1e-10 * (abs(value) or 1)
        return [min(centres) - reach, max(centres) + reach]

    def part(self) -> dict[str, Any]:
        value = float(self.value)
        precision = f"to within {self.within:g}" if self.within else "exactly"
        if self.figures:
            precision = f"to {self.figures} significant figure{'s' * (self.figures > 1)}"
        ranges = [[*self.around(value), "right", ""]]
        for message, slip in self.slips.items():
            ranges.append([*self.around(float(slip)), "wrong", message])
        for fewer in range(1, self.figures):
            rounded = float(f"{value:.{fewer}g}")
            ends = [rounded - 1e-10 * abs(rounded), rounded + 1e-10 * abs(rounded)]
            rough = f"That is too rough: it is near the answer, but not right {precision}."
            ranges.append([*ends, "wrong", rough])
        if 0 < abs(value) <= 1 and not isinstance(self.value, Integral):
            ends = [100 * end for end in self.around(value)]
            ranges.append([*ends, "unclear", "If that is a percentage, divide it by 100."])
        close = f"That is close, but not right {precision}."
        ranges.append([*self.around(value, 3), "wrong", close])
        ranges.append([*self.around(-value), "wrong", "Check the sign."])
        return {
            "kind": "number",
            "label": self.label,
            "form": f", {precision}",
            "value": value,
            "ranges": ranges,
            "otherwise": "Check your working, or read the hint.",
        }


@dataclass
class Formula:
    """A formula in TeX, with a range for each symbol that the reader may use."""

    label: str
    tex: str
    _: KW_ONLY
    over: Mapping[str, tuple[float, float]]
    slips: Mapping[str, str] = field(default_factory=dict)

    def part(self) -> dict[str, Any]:
        names = [re.sub(r"^(?=[a-zA-Z]{2})", r"\\", name) for name in self.over]
        listed = " and ".join(", ".join(f"${name}$" for name in names).rsplit(", ", 1))
        return {
            "kind": "formula",
            "label": self.label,
            "form": f", in terms of {listed}" if listed else "",
            "tex": self.tex,
            "symbols": names,
            "over": dict(self.over),
            "slips": dict(self.slips),
        }


@dataclass
class Function:
    """A function that must match `function` on each case, to 6 digits or `within`."""

    label: str
    function: Callable[..., Any]
    _: KW_ONLY
    cases: Sequence[tuple[Any, ...]]
    within: float | None = None
    slips: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def part(self) -> dict[str, Any]:
        cases = [[np.asarray(one).tolist() for one in case] for case in self.cases]

        def results(function: Callable[..., Any]) -> list[Any]:
            calls = [[np.array(a) if isinstance(a, list) else a for a in c] for c in cases]
            return [np.asarray(function(*call)).tolist() for call in calls]

        name = self.function.__name__
        arguments = list(inspect.signature(self.function).parameters)
        within = f", to within {self.within:g}" if self.within else ""
        return {
            "kind": "function",
            "label": self.label,
            "form": f", as the function `{name}({', '.join(arguments)})`{within}",
            "name": name,
            "arguments": arguments,
            "cases": cases,
            "results": results(self.function),
            "within": self.within,
            "slips": {message: results(slip) for message, slip in self.slips.items()},
        }


def written(field: str, given: Mapping[str, Any]) -> str:
    """A given value as the question shows it. `field` is what an f-string has in braces."""
    return re.sub(r"^-", "\N{MINUS SIGN}", eval(f"f'''{{{field}}}'''", dict(given)))


class Replies(str):
    """Text that a notebook shows as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)


class Exercise:
    """The key to an exercise, made from a function that yields its answers.

    Each default of that function lists the choices for one given value, the book's first.
    """

    variant: ClassVar[int] = 0

    def __init__(self, key: Any) -> None:
        self.name = key.__name__
        # The key keeps the chapter's values, whatever names a reader's solution then reuses.
        self.key = FunctionType(key.__code__, dict(key.__globals__), closure=key.__closure__)
        choices = {name: one.default for name, one in inspect.signature(key).parameters.items()}
        book, *others = itertools.product(*choices.values())
        chosen = [book, *self.shuffled(others, "sets")[:MOST_SETS]]
        self.sets = [dict(zip(choices, values, strict=True)) for values in chosen]

    def shuffled(self, items: Sequence[Any], salt: object) -> list[Any]:
        """An order that no computer, and no version of Python or NumPy, changes."""
        seeds = [f"{self.name} {salt} {place}".encode() for place in range(len(items))]
        order = sorted(range(len(items)), key=lambda i: hashlib.sha256(seeds[i]).digest())
        return [items[place] for place in order]

    def set_of(self, variant: int) -> int:
        """Which set a variant has. Each run of variants deals out every set but the book's."""
        if not isinstance(variant, Integral) or not 0 <= variant <= LAST_VARIANT:
            raise ValueError(f"The variant must be a whole number from 0 to {LAST_VARIANT}.")
        others = range(1, len(self.sets))
        if not (variant and others):
            return 0
        run, place = divmod(variant - 1, len(others))
        return self.shuffled(others, run)[place]

    @property
    def given(self) -> dict[str, Any]:
        """The given values in the present variant."""
        return self.sets[self.set_of(self.variant)]

    def shown(self, field: str) -> str:
        return written(field, self.given)

    def parts(self, given: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [answer.part() for answer in self.key(**given)]

    def check(self, *in_order: Any, **named: Any) -> Replies:
        """Mark the answers `a`, `b` and so on. Three dots stand for one not yet given."""
        parts = dict(zip(LETTERS, self.parts(self.given), strict=False))
        answers = dict(zip(LETTERS, in_order, strict=False)) | named
        if unknown := sorted(answers.keys() - parts.keys()):
            raise TypeError(f"There is no part {unknown[0]}, but only {', '.join(parts)}.")
        lines = []
        for letter, part in parts.items():
            lines.append(f"**({letter})** {part['label']}{part['form']}.")
            if (answer := answers.get(letter, ...)) is ...:
                lines[-1] += " *Not answered yet.*"
                continue
            said = mark(part, answer)
            lines[-1] += f" **{WORDS[said['verdict']]}** {said['message']}"
            if said["listing"]:
                lines.append(f"```text\n{said['listing']}\n```")
        return Replies("\n\n".join(lines))
