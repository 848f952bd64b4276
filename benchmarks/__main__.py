"""``make bench``: print each ratio as a row of Markdown, and exit with 1 if a target is missed."""

import itertools
import sys

from . import noisy, rankers


def main() -> int:
    print("| Work | Ours | Beside | Its time | Ratio | Target |\n|---|--:|---|--:|--:|--:|")
    missed = False
    for case in itertools.chain(noisy.cases(), rankers.cases()):
        ours, theirs = case.measure()
        miss = case.target is not None and theirs / ours < case.target
        missed |= miss
        print(
            f"| {case.work} | {ours * 1e3:,.2f} ms | {case.peer} | {theirs * 1e3:,.2f} ms "
            f"| {theirs / ours:,.1f} | {case.target or ''}{' MISSED' if miss else ''} |",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
