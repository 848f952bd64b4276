"""Run the code that a reader types, and say where it fails."""

import linecache
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

FILE = "<your code>"


def define(source: str, name: str) -> Callable[..., Any]:
    """Run a reader's code, in which `np` is NumPy, and return her function called `name`."""
    linecache.cache[FILE] = (len(source), None, source.splitlines(keepends=True), FILE)
    names: dict[str, Any] = {"__name__": "your_code", "np": np}
    exec(compile(source, FILE, "exec"), names)
    if not callable(names.get(name)):
        raise ValueError(f"Your code must define a function called {name}.")
    return names[name]


def describe(error: BaseException) -> dict[str, Any]:
    """An error's message, with the number and text of the reader's line if it arose in her code.

    A ValueError from elsewhere is taken to be written for her, and is given without its type.
    """
    kind = next(one for one in type(error).__mro__ if not one.__name__.startswith("_")).__name__
    message = f"{kind}: {error}" if str(error) else kind
    if isinstance(error, ModuleNotFoundError):
        message = (
            f"{error.name} is not available in the page, which has NumPy, mpmath and Python's "
            "standard library."
        )
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == FILE]
    if isinstance(error, SyntaxError) and error.filename == FILE:
        message, lines = f"{kind}: {error.msg}", [error.lineno]
    if lines and lines[-1]:
        text = linecache.getline(FILE, lines[-1]).strip()
        return {"message": message, "line": lines[-1], "text": text}
    return {"message": str(error) if isinstance(error, ValueError) else message}
