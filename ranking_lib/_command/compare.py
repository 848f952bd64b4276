"""``ranking-lib compare``."""

import argparse
import dataclasses
from pathlib import Path

import pandas as pd

from .._core.words import abridged, plural
from .._data.list_order import ranked_part
from .._data.lists import read_lists
from .._data.source import Source
from .._lists import words
from .._lists.compare import compare_lists
from .._lists.names import matched
from .._lists.result import ListComparison
from .answer import Answer, block, called, noted, public_fields, wrapped
from .report import page


def add_flags(compare: argparse.ArgumentParser) -> None:
    compare.description = (
        "How much of each list is right, how far down do they agree, and what is the merged list? "
        "Each file holds names, best first: one name a line, or a column of a table. A single file "
        "holds the lists side by side."
    )
    compare.epilog = "Example: ranking-lib compare a.txt b.txt --top 50 --n-objects 20000"
    add = compare.add_argument_group("the lists").add_argument
    add("files", metavar="FILE", nargs="+", help="text, CSV or TSV (also .gz), GMT, JSON or .xlsx")
    add("--columns", metavar="COLUMN", nargs="+", default=[], help="those that hold the names")
    add("--scores", metavar="COLUMN", nargs="+", default=[], help="sort the rows by this column")
    add("--ascending", action="store_true", help="the lowest of those scores is the best")
    add("--n-objects", metavar="N", type=int, help="how many were ranked, if a list is only a top")
    add = compare.add_argument_group("the question").add_argument
    add("--top", "--k", metavar="K", type=int, required=True, help="the length of the top list")
    add("--confidence", type=float, default=0.95, help="of the interval and depth (default: 0.95)")


def answer(args: argparse.Namespace) -> Answer:
    target, notes = (args.overlap, args.probability), list[str]()
    files = [Source(Path(x), args.sheet, args.encoding, notes, args.decimal) for x in args.files]
    read = read_lists(files, args.columns, args.scores, args.ascending)
    if len(read) < 2:
        raise ValueError("give two or more files, or one table with the lists side by side")
    lists = [ranked_part(names, scores, args.top) for names, scores in read]
    for (names, scores), part in zip(read, lists, strict=True):
        order = f" by {abridged(scores.columns)}" if scores.size else ""
        count, ends = plural(part.count(), "name"), abridged(part.dropna().tolist())
        ties = f" The other {len(names) - len(part):,} start with ties." * (part is not names)
        notes.append(f"Read {count} from {names.name}, best first{order}: {ends}.{ties}")
    whole, *others = {frozenset(names.dropna()) for names, _ in read}  # Before ties were cut.
    n_objects = len(whole) if args.n_objects is None and not others else args.n_objects
    found = called(compare_lists, args, *lists, n_objects=n_objects)
    found = dataclasses.replace(found, notes=(*notes, *found.notes))
    lead = words.conclusion(found.table, found.k, found.confidence)
    multiple = found.data_needed(*target)
    forecast = words.forecast(multiple, *target)
    merged = wrapped(", ".join(found.ranking[: found.k]), f"The merged top {found.k:,}: ", "  ")
    parts = [wrapped(lead), block(found), merged, wrapped(forecast), noted(found.notes)]
    fields = public_fields(found) | {"data_needed": multiple}
    return Answer(parts, fields, lambda: _report(found, lists, answer=lead, forecast=forecast))


def _report(found: ListComparison, lists: list[pd.Series], **said: str) -> str:
    orders, names, *_ = matched(lists, found.n_objects)
    ranks = pd.DataFrame({"Merged rank": range(1, len(names) + 1)}, found.ranking)
    for place, order in enumerate(orders, 1):
        ranks[f"Place in list {place}"] = pd.Series(range(1, len(order) + 1), names[order])
    text = ranks.map("{:,.0f}".format).replace("nan", "not listed")
    text.iloc[: found.k, 0] += f" (in the top {found.k:,})"
    return page("compare.html", text, ranks, found._chart(), found=found, lists=lists, **said)
