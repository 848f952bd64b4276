"""What the live experiments share: their settings, the reader's functions, and their figures.

A figure is plain data in the form that the explorers' script draws.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ranking_lib._core.validation import Array, real_number, whole_number

from .code import define

INK, PALE = "currentColor", "#8C8C8C"
Frame = dict[str, Any]
"""`panels` to draw, `readouts` of a label and a text, a `verdict`, and the `facts` behind them."""


class Box(NamedTuple):
    """A number that the reader may type. It is a whole number if it starts as one."""

    label: str
    start: float
    low: float
    high: float


SEED = Box("Seed", 1, 0, 999_999_999)


def checked(boxes: Mapping[str, Box], values: Mapping[str, Any]) -> list[Any]:
    """The value of each box, in their order."""
    readers: dict[type, Any] = {int: whole_number, float: real_number}
    return [
        readers[type(start)](f"“{label}”", values.get(name, start), low, high)
        for name, (label, start, low, high) in boxes.items()
    ]


def functions(code: str, *names: str, **given: Any) -> list[Callable[..., Any]]:
    """The reader's functions of these `names`. Inside them she may use what is `given`."""
    hers = getattr(define(code, names[0]), "__globals__", {})
    for name in names:
        if not callable(hers.get(name)):
            raise ValueError(f"Your code must define a function called {name}, with def.")
    hers.update(given | hers)
    return [hers[name] for name in names]


def returned(name: str, values: Any, size: int, each: str) -> Array:
    """What her function `name` returned, as `size` floats, one for `each` feature or object."""
    wanted = f"{name} must return one number for each of the {size:,} {each}s, but it returned"
    if values is None:
        raise ValueError(f"{wanted} nothing. Does it end with a return statement?")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{wanted} sequences of different lengths.") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{wanted} values that are not real numbers.")
    if array.shape != (size,):
        raise ValueError(f"{wanted} {f'the shape {array.shape}' if array.ndim else 'one number'}.")
    if (missing := np.isnan(array)).any():
        raise ValueError(
            f"{name} returned NaN for {missing.sum():,} of the {size:,} {each}s, first at position "
            f"{missing.argmax()}. Look for 0/0, or the root or logarithm of a negative number."
        )
    return array.astype(float)


def axis(label: str, low: float, high: float, ticks: Mapping[float, str] | None = None) -> Frame:
    """An axis with round numbers on it, or a logarithmic one with these `ticks`."""
    marked = ticks and list(ticks.items())
    return {"label": label, "limits": [low, high], "log": bool(ticks), "ticks": marked}


def series(kind: str, label: str, color: str, x: Any, y: Any, top: Any = ()) -> Frame:
    """Marks of one of the explorers' kinds. A NaN breaks a line."""

    def plain(values: Any) -> list[float | None]:
        return [None if np.isnan(one) else float(f"{one:.5g}") for one in values]

    places = {"x": plain(x), "y": plain(y), "top": plain(top)}
    return {"kind": kind, "label": label, "color": color, **places}
