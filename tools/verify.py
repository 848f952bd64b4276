"""Evaluate the book's displays at new points: ``python -m tools.verify [--seed N] [NAME...]``."""

import argparse
import secrets
import sys
from collections import Counter
from collections.abc import Sequence

from .steps import checking, reading


def verify(chapters: Sequence[str], seed: int, only: Sequence[int] = (), each: bool = False) -> int:
    """Print a line for each chapter and each failure, or `each` display. Count the failures."""
    print(f"To repeat this run: make verify SEED={seed}\n", flush=True)
    total: Counter[str] = Counter()
    for chapter in chapters:
        steps = reading.load(chapter, (reading.BOOK / f"{chapter}.md").read_text("utf-8"))
        found = []
        for one in checking.check(steps, seed, only):
            found.append(one)
            start = " ".join(steps[one.number - 1].source.split())[:50]
            if each or one.kind == "failed":
                kind = one.kind.replace("failed", "FAILED")
                said = "; ".join(filter(None, [one.remark, one.misprint]))
                print(f"{one.number:3} {kind:13} {one.seconds:4.1f} s  {start:50}  {said}")
        kinds = Counter(one.kind for one in found)
        print(f"{chapter}: {_tally(kinds)} ({sum(one.seconds for one in found):.1f} s)", flush=True)
        total += kinds
    print(f"\nIn all: {_tally(total)}.")
    return total["failed"]


def _tally(kinds: Counter[str]) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the chapters, or else all of them")
    parser.add_argument("--seed", type=int, help=f"{checking.SEED} repeats the build's own run")
    parser.add_argument("--only", type=int, nargs="+", default=(), help="the displays' places")
    parser.add_argument("--each", action="store_true", help="print a line for each display")
    asked = parser.parse_args()
    pages = sorted(page.stem for page in reading.BOOK.glob("*.md"))
    known = [page for page in pages if reading.values_file(page).exists()]
    if unknown := set(asked.names) - set(known):
        parser.error(f"no chapter with displays is called {', '.join(unknown)}")
    seed = 1 + secrets.randbelow(10**6) if asked.seed is None else asked.seed
    sys.exit(bool(verify(asked.names or known, seed, asked.only, asked.each)))
