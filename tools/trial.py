"""Run a chapter as it is, and then with its parameters changed, without Sphinx or a kernel.

    python -m tools.trial NAME                   with every value that the chapter says to try
    python -m tools.trial NAME noise=0.5 n=30    with these values

It prints the second run's tables, notices and computed paragraphs, as ⟦in the book → now⟧.
"""

import argparse
import ast
import contextlib
import dis
import gc
import io
import os
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt
import mpmath
from myst_nb.core.read import read_myst_markdown_notebook

from ranking_lib._printed.displays import FOLDER_VARIABLE
from ranking_lib.display import Shown

from . import live, parameters
from .notebooks import ROLE, SOLUTION_EDGE, paragraphs
from .rerun import book_number

BOOK = Path(__file__).resolve().parent.parent / "book"
FEWEST_WORDS = 3  # Fewer would be found somewhere in any chapter.


@dataclass(frozen=True)
class Piece:
    """A code cell, a paragraph or a caption."""

    source: str
    is_code: bool
    in_solution: bool
    sets_parameters: bool = False

    def expressions(self) -> list[str]:
        """The code of each ``{eval}`` in a paragraph."""
        roles = ROLE.findall(self.source)
        return [" ".join(content.split()) for name, _, content in roles if name == "eval"]


@dataclass
class Outcome:
    """What a piece gave when it ran."""

    printed: str = ""
    values: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def pieces(chapter: str) -> Iterator[Piece]:
    in_solution = False
    for cell in read_myst_markdown_notebook(chapter).cells:
        if cell.cell_type == "code":
            tags = cell.metadata.get("tags", [])
            yield Piece(cell.source, True, in_solution, "parameters" in tags)
            if caption := cell.metadata.get("mystnb", {}).get("figure", {}).get("caption"):
                yield Piece(caption, False, in_solution)
            continue
        for position, text in enumerate(SOLUTION_EDGE.split(cell.source)):
            if position % 2:
                in_solution = text == "start"
            elif text.strip():
                yield from (Piece(one, False, in_solution) for one in paragraphs(text.strip()))


def as_read(text: str) -> str:
    """The words of some Markdown, with … for a value, a number or a citation."""

    def words(role: re.Match[str]) -> str:
        title, angle, _ = role[3].partition("<")
        return title.strip() if role[1] == "term" or (angle and role[1] != "eval") else "…"

    return " ".join(re.sub(r"[*`]", "", ROLE.sub(words, text)).lower().split())


def misquotations(chapter: str) -> list[str]:
    """Each assert outside a solution whose message is not a quotation from one paragraph."""
    shown = [piece for piece in pieces(chapter) if not piece.in_solution]
    text = "\n".join(as_read(piece.source) for piece in shown if not piece.is_code)

    def is_quoted(message: ast.expr | None) -> bool:
        if not (isinstance(message, ast.Constant) and isinstance(message.value, str)):
            return False
        parts = [part.strip() for part in as_read(message.value).rstrip(".").split("…")]
        enough = len(" ".join(parts).split()) >= FEWEST_WORDS
        return enough and bool(re.search(".*".join(map(re.escape, parts)), text))

    return [
        f"does not quote the text: {ast.unparse(node)}"
        for piece in shown
        if piece.is_code
        for node in ast.walk(ast.parse(piece.source))
        if isinstance(node, ast.Assert) and not is_quoted(node.msg)
    ]


def parameter_faults(chapter: str) -> list[str]:
    """What would keep a change to a parameter from reaching the rest of the chapter."""
    shown = [piece for piece in pieces(chapter) if not piece.in_solution]
    names = parameters.of_chapter(chapter).keys()
    if not names or sum(piece.sets_parameters for piece in shown) != 1:
        return ["there must be one cell with `:tags: [parameters]`"]
    cells = [piece.source for piece in shown if piece.is_code and not piece.sets_parameters]
    steps = [step for code in cells for step in dis.Bytecode(compile(code, "<cell>", "exec"))]
    assigned = {step.argval for step in steps if step.opname == "STORE_NAME"}
    code = cells + [one for piece in shown if not piece.is_code for one in piece.expressions()]
    nodes = [node for one in code for node in ast.walk(ast.parse(one))]
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    return [f"another cell sets {name}" for name in names if name in assigned] + [
        f"nothing uses {name}" for name in names if name not in used
    ]


def run(
    chapter: str, values: Mapping[str, str] | None = None, figures: Path | None = None
) -> list[tuple[Piece, Outcome]]:
    """Run a chapter as the build does or, with `values` for its parameters, as its notebook does.

    It stops at the first cell that fails. A figure is drawn only to save it in `figures`.
    """
    names: dict[str, Any] = {"__name__": "__main__"}
    results = []
    plt.switch_backend("agg")
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        mock.patch.dict(os.environ, {FOLDER_VARIABLE: str(BOOK)}),
        mpmath.workprec(mpmath.mp.prec),
        plt.rc_context(),
        warnings.catch_warnings(action="error"),
    ):
        for place, piece in enumerate(pieces(chapter)):
            if values is not None and piece.in_solution:
                continue
            if not piece.is_code:
                results.append((piece, _compute(piece, names)))
                continue
            code = piece.source
            if values is not None and piece.sets_parameters:
                code = parameters.with_values(code, values)
            outcome = _execute(code if values is None else live.with_guards(code), names)
            results.append((piece, outcome))
            if figures and plt.get_fignums():
                plt.savefig(figures / f"{place}.png", dpi=80)
            plt.close("all")
            if outcome.faults:
                break
    # A kernel ends in silence, though a chapter may leave it a temporary folder to remove.
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        names.clear()
        gc.collect()
    return results


def _execute(code: str, names: dict[str, Any]) -> Outcome:
    def book_says(holds: object, sentence: str = "") -> None:
        if not holds:
            outcome.notices.append(sentence)

    outcome = Outcome()
    names["book_says"] = book_says
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for statement in ast.parse(code).body:
            try:
                if not isinstance(statement, ast.Expr):
                    exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
                    continue
                value = eval(compile(ast.Expression(statement.value), "<cell>", "eval"), names)
                if isinstance(value, Shown) and not value.metadata:  # A table, but not of checks.
                    print(value)
            except Exception as error:
                outcome.faults.append(f"{error!r} in `{ast.unparse(statement)[:200]}`")
                break
    outcome.printed = printed.getvalue().rstrip()
    return outcome


def _compute(paragraph: Piece, names: dict[str, Any]) -> Outcome:
    outcome = Outcome()
    for expression in paragraph.expressions():
        try:
            value = book_number(eval(expression, names))
            if re.search(r"\b(nan|inf|None)\b", value):
                raise ValueError(value)
        except Exception as error:
            value = "no value"
            outcome.faults.append(f"{error!r} in the value `{expression}`")
        outcome.values.append(value)
    return outcome


def _compared(paragraph: str, before: list[str], after: list[str]) -> str:
    """A paragraph with its values from two runs."""
    pairs = zip(before or after, after, strict=True)
    shown = (f"⟦{new}⟧" if old == new else f"⟦{old} → {new}⟧" for old, new in pairs)
    text = ROLE.sub(lambda role: next(shown) if role[1] == "eval" else role[0], paragraph)
    return " ".join(text.split())


def main() -> None:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("name", help="the chapter's file name")
    parser.add_argument("values", nargs="*", metavar="parameter=value")
    parser.add_argument("--changed-only", action="store_true", help="skip the first run")
    parser.add_argument("--figures", type=Path, help="a folder for the second run's figures")
    arguments = parser.parse_args()
    chapter = (BOOK / f"{Path(arguments.name).stem}.md").read_text("utf-8")
    values = dict(one.split("=", 1) for one in arguments.values) or parameters.of_chapter(chapter)
    if figures := arguments.figures and arguments.figures.resolve():
        figures.mkdir(parents=True, exist_ok=True)

    faults = parameter_faults(chapter) + misquotations(chapter)
    first = [] if arguments.changed_only else run(chapter)
    faults += [f"as it is: {fault}" for _, outcome in first for fault in outcome.faults]
    before = (outcome.values for piece, outcome in first if not piece.in_solution)
    start = time.process_time()
    for piece, outcome in run(chapter, values, figures):
        old = next(before, [])
        text = _compared(piece.source, old, outcome.values) if outcome.values else outcome.printed
        for passage in filter(None, [text, *(f"⚠ NOTICE: {one}" for one in outcome.notices)]):
            print(passage, end="\n\n")
        faults += [f"changed: {fault}" for fault in outcome.faults]
    changes = ", ".join(map("=".join, values.items()))
    print(f"The run with {changes or 'no change'} took {time.process_time() - start:.1f} s of CPU.")
    sys.exit("\n".join(f"FAULT, {fault}" for fault in faults) or None)


if __name__ == "__main__":
    main()
