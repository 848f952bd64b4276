"""Find the exercises in a chapter's text, and rewrite them for its notebook."""

import inspect
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..page import marking
from . import keys
from .testing import BadKey, key_source, python_name

QUESTION = re.compile(
    r"^(`{3,})\{exercise\}[^\n]*\n:label: (?P<label>\S+)\n.*?^\1 *$", re.DOTALL | re.MULTILINE
)
ANSWERS = re.compile(r"^```\{answers\} (?P<label>\S+)\n(?P<block>.*?)^``` *$", re.S | re.M)
GIVEN = re.compile(r"\{given\}`(.+?)`")
IMPORT = re.compile(r"^from (\w\S*) import (.+)", re.MULTILINE)
VARIANT = f"""\
# Your variant number, from 0 to {keys.LAST_VARIANT}. The book and its solutions use 0.
# After changing it, run this cell and those below it, to see your own numbers.
Exercise.variant = 0"""


def check_question(question: str, data: Mapping[str, Any]) -> None:
    """The question of a checked exercise must have a hint, and show each of its given values."""
    if "{hint}" not in question:
        raise BadKey("the exercise needs a hint")
    fields, given = GIVEN.findall(question), data["sets"][0]["given"]
    for name in given:
        if not any(re.search(rf"\b{name}\b", field) for field in fields):
            raise BadKey(f"the question must show {name}, as in {{given}}`{name}`")
    if any("{given}" in tex for tex in re.findall(r"\$\$.+?\$\$|\$.+?\$", question, re.DOTALL)):
        raise BadKey("{given} must stand outside the dollar signs")
    for one in data["sets"]:
        one["shown"] = [keys.written(field, one["given"]) for field in fields]


@dataclass(frozen=True)
class ForNotebook:
    """A chapter in which ``{answers}`` has become code cells, and ``{given}`` ``{eval}``."""

    chapter: str
    values: list[tuple[str, str]]
    """Each new ``{eval}`` expression, with its text in the book."""


def for_notebook(chapter: str, checked: Mapping[str, Any]) -> ForNotebook:
    """`checked` holds the data of each checked exercise, by its label."""
    values: list[tuple[str, str]] = []
    first = QUESTION.search(chapter)
    if not (checked and first):
        return ForNotebook(chapter, values)

    def question(match: re.Match[str]) -> str:
        def role(given: re.Match[str]) -> str:
            expression = f'{python_name(match["label"])}.shown("{given[1]}")'
            book = checked[match["label"]]["sets"][0]["given"]
            values.append((expression, keys.written(given[1], book)))
            return f"{{eval}}`{expression}`"

        return GIVEN.sub(role, match[0])

    def answers(match: re.Match[str]) -> str:
        how = {"number": "a number", "formula": r'TeX, as in r"\frac{x}{2}"'}
        lines = [
            f"    {letter}=...,  # {how.get(part['kind']) or 'your function, ' + part['name']}"
            for letter, part in zip(
                keys.LETTERS, checked[match["label"]]["sets"][0]["parts"], strict=False
            )
        ]
        call = [f"{python_name(match['label'])}.check(", *lines, ")"]
        return _cell("\n".join(["# Put your answers in place of the dots, and run this.", *call]))

    sources = [key_source(label, block) for label, block in ANSWERS.findall(chapter)]
    cells = [
        _cell(_checker(), folded=True),
        _cell("# The keys. Unfold this only to see the answers.\n" + "\n\n\n".join(sources), True),
    ]
    if any(data["variants"] for data in checked.values()):
        cells.append(_cell(VARIANT))
    rest = ANSWERS.sub(answers, QUESTION.sub(question, chapter[first.start() :]))
    return ForNotebook(chapter[: first.start()] + "\n\n".join([*cells, rest]), values)


def _cell(code: str, folded: bool = False) -> str:
    return "`````{code-cell}\n" + ":tags: [folded]\n\n" * folded + f"{code}\n`````"


def _checker() -> str:
    """The two modules inside one function, so that their names and a reader's never clash."""
    source = "\n\n".join(inspect.getsource(one).split('"""\n\n', 1)[1] for one in (marking, keys))
    imports: dict[str, set[str]] = {}
    for module, listed in IMPORT.findall(source):
        imports.setdefault(module, set()).update(listed.split(", "))
    lines = [f"from {module} import {', '.join(sorted(imports[module]))}" for module in imports]
    lines += dict.fromkeys(re.findall(r"^import .*", source, re.MULTILINE))
    lines = [f"{line}  # noqa: F811" for line in lines]  # The chapter may import the same.
    body = "\n".join([*lines, re.sub(r"^(from|import) .*", "", source, flags=re.MULTILINE)])
    body = re.sub(r"\n{3,}", "\n\n", body)
    names = "Exercise, Number, Formula, Function"
    return (
        "# Set-up: marks your answers.\ndef book_exercises():\n"
        f"{textwrap.indent(body, '    ')}\n\n    return {names}\n\n\n{names} = book_exercises()"
    )
