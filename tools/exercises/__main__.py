"""Test a chapter's ``{answers}`` without building its page: ``python -m tools.exercises NAME``."""

import argparse
import io
import os
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from myst_nb.core.read import read_myst_markdown_notebook

from . import testing
from .source import ANSWERS, QUESTION, check_question

BOOK = Path(__file__).resolve().parents[2] / "book"


def try_chapter(name: str) -> bool:
    """Run the chapter's cells, and print each block's answers in the book or its fault."""
    chapter = (BOOK / f"{Path(name).stem}.md").read_text("utf-8")
    questions = {match["label"]: match[0] for match in QUESTION.finditer(chapter)}
    names: dict[str, Any] = {"__name__": "__main__"}
    testing.chapter_names.clear()
    good = True
    for cell in read_myst_markdown_notebook(chapter).cells:
        if cell.cell_type == "code":
            with redirect_stdout(io.StringIO()):
                exec(compile(cell.source, f"<cell {cell.source[:40]!r}>", "exec"), names)
            continue
        if QUESTION.search(cell.source) and not testing.chapter_names:
            testing.chapter_names.update(names)
        for label, block in ANSWERS.findall(cell.source):
            started = time.process_time()
            try:
                data = testing.tested(label, block, names)
                check_question(questions[label], data)
            except Exception as fault:
                good = False
                print(f"{label} FAILS. {type(fault).__name__}: {fault}")
                continue
            seconds = time.process_time() - started
            print(f"{label} passes in {seconds:.1f} s. Sets of given values: {len(data['sets'])}")
            for part in data["sets"][0]["parts"]:
                answer = part.get("value", part.get("tex", part.get("results")))
                print(f"  {part['label']}{part['form']}: {str(answer)[:70]}")
    return good


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="+", help="the chapter's file name")
    os.environ.update(MPLBACKEND="agg", RANKING_LIB_BOOK=str(BOOK))
    results = [try_chapter(name) for name in parser.parse_args().name]
    sys.exit(not all(results))
