"""Which columns of a file ``ranking-lib rank`` ranks, and with which function."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from .._data.columns import NamedColumns
from .._data.estimates import read_estimates
from .._data.source import Source
from .._ranks.estimates import rank_estimates
from .._ranks.rates import rank_rates
from .answer import Ranked, called
from .rank_duels import ranked_duels
from .rank_items import ranked_long, ranked_wide

_ESTIMATES = {"estimates", "errors", "bounds", "level", "sample_size", "df", "labels"}
_SHARED_NOISE = {"clusters", "cluster_separator", "repeats"}
_ITEMS = {"resamples", "folds", *_SHARED_NOISE}
_ONE_ORDER = "duels have only one order. If the lower score wins, swap the columns of --outcome"
_CHOICES = (
    "give --estimates with --errors, --bounds or --covariance; --events with --totals; --items; "
    "--results with --object-column; or --first and --second with --outcome or --counts"
)


def ranked(file: Source, args: Namespace) -> Ranked:
    """Rank the kind of table that the flags describe. Flags that do not go together are refused."""
    # The function for each kind, the flags that it needs, and those that it also takes.
    kinds = [
        (_with_covariance, {"estimates", "covariance_file"}, {"labels"}),
        (_rates, {"events", "totals"}, {"labels"}),
        (ranked_long, {"object_column", "item_column", "items"}, {"run_column", *_ITEMS}),
        (ranked_long, {"object_column", "items"}, {"run_column", "folds", "repeats"}),
        (ranked_wide, {"items"}, {"labels", "objects", *_ITEMS}),
        (ranked_duels, {"first", "second"}, {"outcome", "counts", "advantage", *_SHARED_NOISE}),
    ]
    flags = _ESTIMATES.union(*(needed | others for _, needed, others in kinds))
    given = {flag for flag in flags if getattr(args, flag) is not None}
    if given <= _ESTIMATES:
        return _estimates(file, args)
    rank = next((f for f, needed, others in kinds if needed <= given <= needed | others), None)
    if not rank:
        typed = [f"--{flag.removesuffix('_file').replace('_', '-')}" for flag in sorted(given)]
        raise ValueError(f"no table can be ranked with {' '.join(typed)}: {_CHOICES}")
    _check_combination(args)
    return rank(NamedColumns(file, args.codes), args)


def _check_combination(args: Namespace) -> None:
    outcomes, counts = len(args.outcome or []), len(args.counts or [])
    if args.first and not (outcomes in (1, 2) and counts <= 1 or not outcomes and counts > 1):
        raise ValueError(
            f"give --outcome one column (--outcome {args.first}, if that side always won) or the "
            "two sides' scores; or else give --counts the columns of the first's wins, the "
            "second's wins, and any draws"
        )
    for broken, message in (
        (args.first and (args.ascending or args.absolute), _ONE_ORDER),
        (args.object_column and len(args.items) != 1, "--results must name one column"),
        (args.cluster_separator and not args.clusters, "--cluster-separator needs --clusters"),
        (args.clusters and args.objects == "rows", "--clusters needs the items in rows"),
        (
            args.repeats == "once" and args.advantage not in (None, "none"),
            "for --advantage, keep one row of each game, with the side that has it first",
        ),
        (args.folds is not None and args.folds < 2, "--folds must be at least 2"),
    ):
        if broken:
            raise ValueError(message)


def _estimates(file: Source, args: Namespace) -> Ranked:
    """Without flags, the columns' names decide."""
    table = None if args.estimates or args.errors else NamedColumns(file, args.codes)
    if table and (totals := [x for x in ("totals", "total") if table.has("events", x)]):
        args.events, args.totals = "events", totals[0]
        return _rates(table, args)
    values, errors, df, notes = called(read_estimates, args, file.path)
    file.notes += notes
    if not args.absolute and values.name in ("logFC", "log2FoldChange"):
        file.notes.append("Add --absolute to rank changes in both directions.")
    ranks = called(rank_estimates, args, values, errors, df=df)
    return Ranked(ranks, str(values.name), f"with standard errors from {errors.name}", values)


def _rates(table: NamedColumns, args: Namespace) -> Ranked:
    table.label(args.labels, columns := [args.events, args.totals])
    counts = table.objects(columns, args.exclude)
    ranks = called(rank_rates, args, counts.iloc[:, 0], counts.iloc[:, 1])
    return Ranked(ranks, " divided by ".join(counts), f"with {' out of '.join(counts)}", counts)


def _with_covariance(table: NamedColumns, args: Namespace) -> Ranked:
    table.label(args.labels, [args.estimates])
    values = table.objects([args.estimates], args.exclude).iloc[:, 0]
    square = NamedColumns(replace(table.file, path=Path(args.covariance_file), sheet=None))
    covariance = square.frame(sorted({*range(len(square.headings))} - {square.label(None)}))
    ranks = called(rank_estimates, args, values, covariance=covariance)
    return Ranked(ranks, str(values.name), f"with the covariance in {square.file}", values)
