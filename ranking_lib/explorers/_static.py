"""One frame of an explorer as a picture, for print."""

import io
import re
import textwrap
from itertools import chain
from typing import Any

import numpy as np

from .. import plotting
from .._core.extras import require

STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "thin": {"lw": 0.5},
    "dashed": {"ls": "--"},
    "dotted": {"ls": ":"},
    "links": {"marker": "o", "lw": 1.2},
    "points": {"marker": "o", "ls": "", "ms": 3.5},
    "marker": {"marker": "o", "ls": "", "ms": 8},
    "rings": {"marker": "o", "ls": "", "ms": 7, "mfc": "none", "mew": 1.6},
}


def draw(frame: dict[str, Any]) -> bytes:
    """Draw a frame with Matplotlib, and return it as a PNG file."""
    panels = [frame, *frame["panels"]]
    rows = [[i, min(i + 1, len(panels) - 1)] for i in range(0, len(panels), 2)]
    figure, unused = plotting.figure(height=2.4 + 2 * len(rows))
    unused.remove()
    body: Any = figure.subfigures()
    for i, ax in body.subplot_mosaic(rows).items():
        _draw_panel(panels[i], ax)
    figure.suptitle(_subscripts(f"Explorer: {frame['title']}"), x=0.01, ha="left", weight="bold")
    lines = [
        textwrap.fill("; ".join(f"{label}: {text}" for label, text in frame[part]), 105)
        for part in ("settings", "readouts")
    ]
    body.suptitle(_subscripts("\n".join(lines)), x=0.01, ha="left", fontsize="small")
    named = {
        label: mark
        for ax in body.axes
        for mark, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    body.legend(
        named.values(),
        named,
        loc="outside lower center",
        ncols=4 if frame["panels"] else 5,
        columnspacing=1.2,
    )
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=200)
    require("matplotlib.pyplot", "plot").close(figure)
    return picture.getvalue()


def _draw_panel(panel: dict[str, Any], ax: Any) -> None:
    layers = (layer if isinstance(layer, list) else [layer] for layer in panel["series"])
    for series in chain.from_iterable(layers):
        x, y = (np.array(series[axis], dtype=float) for axis in "xy")
        color = series["color"].replace("currentColor", "black")
        options = {"color": color, "label": _subscripts(series["label"])}
        if series["kind"] == "band":
            ax.fill_between(x, y, series["top"], alpha=0.16, lw=0, **options)
        elif series["kind"] == "bars":
            ax.bar(x, y, width=0.8 * (x[1] - x[0]), alpha=0.45, lw=0, **options)
        elif series["kind"] == "text":
            for note in zip(x, y, series["texts"], strict=True):
                ax.text(*note, color=color, ha="center", va="center", weight="bold", size="small")
        else:
            ax.plot(x, y, **STYLES[series["kind"]], **options)
    for name in "xy":
        axis = panel[name]
        ax.set(**{f"{name}scale": "log" if axis["log"] else "linear"})
        ax.set(**{f"{name}label": _subscripts(axis["label"]), f"{name}lim": axis["limits"]})
        if axis["ticks"]:
            getattr(ax, f"set_{name}ticks")(*zip(*axis["ticks"], strict=True))


def _subscripts(text: str) -> str:
    return re.sub(r"_([a-z0-9]+)", r"$_\\mathregular{\1}$", text)
