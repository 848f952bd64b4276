"""Text files and workbooks as rows of cells, and those rows as a table of numbers and text."""

import csv
import gzip
import itertools
import math
import re
import statistics
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
import pandas as pd

from .._basics.extras import require
from .study import check_size, progress, some
from .table import Table

Row: TypeAlias = tuple[int, list[str]]  # A line number and its cells.
MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", ".", "-", "--"}
_PEEK = 40  # Rows that decide the separator, the header and the decimal mark.
_MAX_TEXT = 3_000_000


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """A text file, gzipped if its name ends in .gz."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            yield file
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text. Save it as UTF-8, or set encoding to the one "
            "it has, such as cp1252 or utf-16"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile, csv.Error) as error:
        raise ValueError(f"{path.name} is damaged: {error}") from None


def read_rows(
    path: Path, sheet: str | int | None, encoding: str, notes: list[str]
) -> Iterator[Row]:
    """The rows of a file that are not empty."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".rds", ".rdata", ".h5ad", ".parquet", ".zip"):
        raise ValueError(f"{path.name}: {suffix} files are not read. Save it as CSV or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        rows = _workbook_rows(path, sheet, notes)
    elif sheet is not None:
        raise ValueError(f"sheet is only for .xlsx workbooks, and {path.name} is not one")
    else:
        rows = _text_rows(path, encoding)
    return (row for row in rows if any(map(str.strip, row[1])))


def _text_rows(path: Path, encoding: str) -> Iterator[Row]:
    with open_text(path, encoding) as file:
        start = list(itertools.islice(filter(str.strip, file), _PEEK))
        if "\0" in "".join(start):
            raise UnicodeError
        gaps = {mark: _gaps(start, mark) for mark in "\t;|, "}
        # Commas may be decimal marks, and spaces separate only when nothing else does.
        separator = max(gaps, key=lambda mark: gaps[mark] * {",": 0.5, " ": 1e-7}.get(mark, 1))
        length = len(start)
        while lines := file.readlines(1 << 24):
            length += len(lines)
            check_size(path.name, length - 1, gaps[separator])
        file.seek(0)
        reader = _reader(progress(file, f"reading {path.name}", length), separator)
        yield from enumerate(reader, 1)


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _gaps(lines: list[str], mark: str) -> int:
    """The usual number of times that `mark` stands in a line, outside quotes."""
    return statistics.median_high([re.sub('"[^"]*"', "", x).count(mark) for x in lines] or [0])


def _workbook_rows(path: Path, sheet: str | int | None, notes: list[str]) -> Iterator[Row]:
    load = require("openpyxl", "excel").load_workbook
    try:
        book = load(path, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path.name} is not an .xlsx workbook: {error}") from None
    with closing(book):
        names = [page.title for page in book.worksheets]
        if sheet is None and len(names) > 1:
            notes.append(f"Read the first sheet of {path.name}, which has {some(names)}.")
        if sheet not in (None, *names, *range(len(names))):
            raise ValueError(f"{path.name} has no sheet {sheet!r}, only {some(names, 20)}")
        page = book[sheet] if isinstance(sheet, str) else book.worksheets[sheet or 0]
        width = page.max_column or 0
        check_size(path.name, (page.max_row or 1) - 1, width - 1)
        page.reset_dimensions()  # Some programs record too small a size, which would cut it short.
        for line, cells in enumerate(progress(page.values, f"reading {path.name}"), 1):
            width = max(width, len(cells))
            row = ["" if cell is None else str(cell) for cell in cells]
            yield line, row + [""] * (width - len(row))


def parse(rows: Iterator[Row], name: str, notes: list[str]) -> Table:
    """Find the header and read what is under it. The first column also names the rows."""
    header, start = _header(list(itertools.islice(rows, _PEEK)), name, notes)
    comma = _has_decimal_commas([cell for _, cells in start for cell in cells[1:2000]])
    if comma:
        notes.append(f"Read the commas in {name} as decimal marks.")
    margin = min(len(cells) - _used(cells[::-1]) for _, cells in [(0, header), *start])
    width, swap = len(header), str.maketrans(",.", ".,")
    first: list[str] = []
    values, text = [], {}
    for line, cells in itertools.chain(start, rows):
        if len(cells) != width and _filled(cells) == 1 and width > 2:
            notes.append(f"Skipped line {line} of {name}, which has a single cell.")
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise ValueError(
                f"line {line} of {name} has {len(cells)} cells, but the header has {width}"
            )
        cells, row = cells[margin:width], []
        for cell in cells:
            try:
                if "_" in cell:  # Python alone would read the name 1_2 as twelve.
                    raise ValueError
                row.append(float(cell.translate(swap) if comma else cell))
            except ValueError:
                if cell.strip().casefold() not in MISSING:
                    text[len(first), len(row)] = cell.strip()
                row.append(math.nan)
        if len(text) > _MAX_TEXT:
            raise ValueError(f"{name} holds mostly text, such as {text.popitem()[1]!r}")
        first.append(cells[0].strip())
        values.append(np.array(row))
    if not values:
        raise ValueError(f"{name} has no rows under its header")
    columns = pd.Index([cell.strip() for cell in header[margin:]])
    return Table(np.stack(values), text, pd.Index(first), columns)


def _header(start: list[Row], name: str, notes: list[str]) -> tuple[list[str], list[Row]]:
    """The first row that is about as full as the table is wide, and the rows after it."""
    usual = statistics.median_high([_filled(cells) for _, cells in start] or [0])
    if usual < 2:
        raise ValueError(f"{name} holds no table: it is empty, or has a single column")
    top = next(
        i
        for i, (_, cells) in enumerate(start)
        if _filled(cells) > usual / 2 or _used(cells) == usual == 2
    )
    if top:
        notes.append(f"Skipped the text above the header on line {start[top][0]} of {name}.")
    header, below = start[top][1], start[top + 1 :]
    if not below:
        raise ValueError(f"{name} has no rows under its header")
    if usual > 2 and all(re.fullmatch(r"-?\d+[.,]\d+", cell) for cell in header[-3:]):
        raise ValueError(f"{name} starts with numbers: add a header that names its columns")
    used = max(_used(cells) for _, cells in below)
    if used == len(header) + 1 and all(len(cells) >= used for _, cells in below[:-1]):
        header = ["", *header]  # R writes no heading over its row names.
    return header[: max(used, _used(header))], below


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _used(cells: list[str]) -> int:
    """The length of a row without the empty cells at its end."""
    return len(cells) - next(j for j, cell in enumerate(reversed(cells)) if cell.strip())


def _has_decimal_commas(cells: list[str]) -> bool:
    """Whether most fractions have commas, and those cannot all be marks for thousands."""
    commas = [cell for cell in cells if re.fullmatch(r"\s*[-+]?\d*,\d+([eE][-+]?\d+)?\s*", cell)]
    points = sum("." in cell for cell in cells)
    thousands = all(re.fullmatch(r"\s*[-+]?[1-9]\d{0,2},\d{3}\s*", cell) for cell in commas)
    return len(commas) > points and not thousands
