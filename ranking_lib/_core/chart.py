"""A chart as data. Matplotlib draws it here, and the command's reports draw it as SVG."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .extras import require

BLUE, PALE, RED, GREY, BLACK = "#0072B2", "#A9D6F0", "#D55E00", "#808080", "#000000"
_ROUND = np.outer(10.0 ** np.arange(-12, 16), [1, 2, 5]).ravel()
_MOST_TICKS = 6  # More would collide on a phone.


class Axis(NamedTuple):
    """An axis from ``limits[0]``, at the left or the bottom, to ``limits[1]``.

    `style` formats the round numbers that it shows. `names` replaces those by its own places and
    texts, such as the objects of a league table.
    """

    label: str
    limits: tuple[float, float]
    style: str = ",.12g"
    log: bool = False
    names: Mapping[float, str] | None = None

    def ticks(self) -> Mapping[float, str]:
        """The text at each marked place."""
        low, high = sorted(self.limits)
        if self.log:
            choices = (_ROUND, _ROUND[::3], _ROUND[::6], _ROUND[::18])
            inside = (each[(low <= each) & (each <= high)] for each in choices)
            places = next(each for each in inside if len(each) <= _MOST_TICKS)
        else:
            step = _ROUND[np.searchsorted(_ROUND, (high - low) / (_MOST_TICKS - 0.5))]
            places = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0
        return self.names or {place: format(place, self.style) for place in places}


class Series(NamedTuple):
    """Points that are joined by a line, marked one by one, or taken as the outline of an area.

    The `style` is "-", "--", ":", "o", "s" or "^", as in Matplotlib, or "area". The `width` is in
    points. A NaN breaks a line. A series with no `label` is left out of the legend.
    """

    x: Any
    y: Any
    label: str = ""
    style: str = "-"
    colour: str = BLUE
    width: float = 1.8


class Chart(NamedTuple):
    """Series on two axes, drawn in order. Its `height` is in inches, for a width of 7."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    height: float = 3.8

    def plot(self, ax: Any = None) -> Any:
        """Draw on Matplotlib's axes, which are new by default, and return them."""
        if ax is None:
            pyplot = require("matplotlib.pyplot", "plot")
            _, ax = pyplot.subplots(figsize=(7, self.height), layout="constrained")
        for x, y, label, style, colour, width in self.series:
            if style == "area":
                ax.fill(x, y, color=colour, label=label, alpha=0.25, lw=0)
            else:
                sizes = {"lw": width, "ms": width, "solid_capstyle": "butt"}
                ax.plot(x, y, style, color=colour, label=label, **sizes)
        for name, axis in {"x": self.x, "y": self.y}.items():
            scale, ticks = "log" if axis.log else "linear", axis.ticks()
            ax.set(**{f"{name}scale": scale, f"{name}label": axis.label, f"{name}lim": axis.limits})
            getattr(ax, f"set_{name}ticks")(list(ticks), ticks.values(), parse_math=False)
        ax.minorticks_off()
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=8)
        return ax


def band(x: Any, low: Any, high: Any, label: str, colour: str = BLUE) -> Series:
    """The area between two curves."""
    return Series(np.r_[x, np.flip(x)], np.r_[low, np.flip(high)], label, "area", colour)
