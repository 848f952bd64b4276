"""``ranking-lib rank``."""

import argparse
import dataclasses
import textwrap
from pathlib import Path

from .._core.validation import checked_confidence
from .._core.words import abridged, plural
from .._data.source import Source
from .._ranks import words
from .._ranks.forecast import checked_goal
from .answer import Answer, noted, public_fields, wrapped
from .rank_columns import ranked
from .rank_page import report

_MOST_ROWS, _FIRST_ROWS = 60, 20  # The terminal shows a short table whole, and a long one's head.
_FOLDS = " The variances have Nadeau and Bengio's correction for {}-fold cross-validation."


def add_flags(rank: argparse.ArgumentParser) -> None:
    rank.description = "Where does each object truly rank, and how far can I trust the top K?"
    rank.epilog = (
        "Example: ranking-lib rank schools.csv --estimates score --errors se --top 5. "
        "The result tables of DESeq2 and limma need no column names."
    )
    add = rank.add_argument_group("the table").add_argument
    add("file", metavar="FILE", help="CSV, TSV, Markdown or JSON (also .gz), or a workbook")
    add("--labels", metavar="COLUMN", help="the rows' names (default: the first column of names)")
    add("--exclude", metavar="NAME", nargs="+", default=[], help="names or patterns to leave out")
    meaning = "what codes mean, as in C=1 P=0.5 I=0, H=home, or RED= for a gap; --codes=-1=0"
    add("--codes", type=_code, nargs="+", action="extend", default=[], help=meaning)
    add = rank.add_argument_group("a row for each object").add_argument
    add("--estimates", metavar="COLUMN", help="what is ranked; a cell may be as in 71.3 ± 0.4")
    add("--errors", metavar="COLUMN", help="standard errors, or intervals as in (79.2, 83.1)")
    add("--bounds", metavar=("LOW", "HIGH"), nargs=2, help="the ends of confidence intervals")
    add("--level", type=float, help="of the intervals; with it, --errors are margins of error")
    add("--sample-size", type=_number_or_name, help="behind each mean, if --errors are SDs")
    add("--df", type=_number_or_name, help="the errors' degrees of freedom, or their column")
    add("--covariance", metavar="FILE", dest="covariance_file", help="a square table, by label")
    add("--events", metavar="COLUMN", help="counts, such as deaths, with --totals")
    add("--totals", metavar="COLUMN", help="what they are out of, such as patients")
    add = rank.add_argument_group("results on the same items").add_argument
    add("--items", "--results", metavar="COLUMN", nargs="*", help="names or patterns, or else all")
    add("--objects", choices=["columns", "rows"], help="what to rank (default: columns)")
    add("--object-column", metavar="COLUMN", help="of a long table, with --results COLUMN")
    add("--item-column", metavar="COLUMN", help="of a long table: the task or data set")
    add("--run-column", metavar="COLUMN", help="of a long table: the seed or repeat")
    add = rank.add_argument_group("duels, such as matches or votes").add_argument
    add("--first", metavar="COLUMN", help="one side, such as the home team")
    add("--second", metavar="COLUMN", help="the other side")
    add("--outcome", metavar="COLUMN", nargs="+", help="the winner; 1, 0 or 0.5; or two scores")
    add("--counts", metavar="COLUMN", nargs="+", help="of each row; or of wins, losses and draws")
    add("--advantage", metavar="COLUMN=VALUE", help="where the first side has one; all; none")
    shared = rank.add_argument_group("items or duels that share their noise")
    add = shared.add_mutually_exclusive_group().add_argument
    add("--resamples", action="store_true", default=None, help="the items are bootstrap replicates")
    add("--folds", metavar="K", type=int, help="the items are from K-fold cross-validation")
    add("--clusters", metavar="COLUMN", help="each row's group, such as its task or its season")
    add = shared.add_argument
    add("--cluster-separator", metavar="TEXT", help="the group is the part of the cell before it")
    add("--repeats", choices=["once", "independent"], help="how to count rows that come again")
    add = rank.add_argument_group("the question").add_argument
    add("--top", "--k", metavar="K", type=int, default=1, help="the list's length (default: 1)")
    add("--ascending", action="store_true", help="put the lowest first")
    add("--absolute", action="store_true", help="rank by size, whatever the sign")
    add("--confidence", type=float, default=0.95, help="of the intervals (default: 0.95)")
    add("--tolerance", type=float, default=0, help="a gap too small to count as a mistake")
    add("--order", choices=["rank", "chance"], default="rank", help="of the rows (default: rank)")


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _code(text: str) -> tuple[str, str]:
    if "=" not in text:
        raise argparse.ArgumentTypeError(f"write a code with its meaning, as in {text}=1")
    return text.rpartition("=")[::2]


def answer(args: argparse.Namespace) -> Answer:
    checked_confidence(args.confidence)
    goal = checked_goal(args.overlap, args.probability, args.tolerance)
    file = Source(Path(args.file), args.sheet, args.encoding, [], args.decimal)
    ranks, measure, details, given = ranked(file, args)
    counts, caveats = given if args.events else None, ranks.caveats
    if given is not None and len(lacking := given.index.difference(given.dropna().index)):
        caveats += (f"This leaves out, for lack of a usable number: {abridged(lacking)}.",)
    notes = (*dict.fromkeys(file.notes), *ranks.notes)
    methods = ranks.methods + (_FOLDS.format(args.folds) if args.folds else "")
    named = f" (in {ranks.table.index.name})" if ranks.table.index.name else ""
    table = ranks.table.rename_axis("label")
    ranks = dataclasses.replace(ranks, table=table, notes=notes, methods=methods, caveats=caveats)
    multiple = ranks.data_needed(*goal)
    forecast = words.forecast(ranks, multiple, *goal)
    shown, n = ranks, len(ranks.table)
    lead = f"Ranked by {measure}{' in size' if args.absolute else ''}, "
    lead += "lowest first." if args.ascending else "highest first."
    read = f"Read {plural(n, 'object')}{named} {details}."
    read += "".join(f" Took {code} for {x or 'a gap or a footnote'}." for code, x in args.codes)
    if args.order == "chance":
        shown = dataclasses.replace(ranks, table=words.likeliest(ranks.table))
        lead += f" The rows are in order of their probability of being in the top {args.top:,}."
    rows = n if n <= _MOST_ROWS else _FIRST_ROWS
    more = f"\n  ... and {n - rows:,} more, which --json lists." if rows < n else ""
    opening, *rest = words.paragraphs(ranks)
    parts = [
        *map(wrapped, [f"{lead} {opening}", *rest]),
        wrapped(read),
        textwrap.indent(words.head(shown, rows).to_string(), "  ") + more,
        wrapped(words.key(ranks)),
        wrapped(forecast),
        noted(notes),
    ]
    fields = public_fields(shown) | {"data_needed": multiple, "read": f"{lead} {read}"}
    said = {"source": str(file), "measure": measure, "read": read, "forecast": forecast}
    return Answer(parts, fields, lambda: report(ranks, args.order, counts, **said))
