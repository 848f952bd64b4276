"""A command's answer, and the parts that its three forms are made from."""

import dataclasses
import inspect
import math
import shutil
import textwrap
from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.result import Result, printed
from .._ranks.result import Ranks


class Answer(NamedTuple):
    """Paragraphs for the terminal, fields for JSON, and a function that makes the HTML report."""

    paragraphs: list[str]
    fields: dict[str, Any]
    page: Callable[[], str]


class Ranked(NamedTuple):
    """The ranks, what they are ranked by, and the rest of a sentence "Read 6 objects ..."."""

    ranks: Ranks
    measure: str
    details: str
    given: Any = None  # With a row for each object: its estimate, or its events and total.


def called(function: Callable[..., Any], args: Namespace, *data: Any, **read: Any) -> Any:
    """Call a function with the flags that are its keyword arguments.

    `read` holds those whose flag only named a column, and any others that the file gave.
    """
    flags = vars(args) | {"k": args.top, "rng": args.seed}
    keywords = inspect.getfullargspec(function).kwonlyargs
    return function(*data, **{x: flags[x] for x in keywords if x in flags} | read)


def public_fields(result: Any) -> dict[str, Any]:
    """The fields of a result, which are its JSON keys."""
    names = (field.name for field in dataclasses.fields(result))
    return {name: getattr(result, name) for name in names if not name.startswith("_")}


def plain(value: Any) -> Any:
    """A value in JSON's types. A table becomes a list of rows, and infinity becomes None."""
    if isinstance(value, pd.DataFrame):
        value = value.reset_index().to_dict("records")
    elif isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def wrapped(text: str, first: str = "", later: str = "") -> str:
    """A paragraph that fits the terminal, with an indent for its `first` and `later` lines."""
    width = min(max(shutil.get_terminal_size().columns, 50), 100)
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )


def noted(notes: Iterable[str]) -> str:
    return "\n".join(wrapped(note, "Note: ", "      ") for note in notes)


def block(result: Result) -> str:
    """A result as it prints, with its long rows wrapped."""
    return printed(result, lambda label, text: wrapped(text, label, " " * len(label)))
