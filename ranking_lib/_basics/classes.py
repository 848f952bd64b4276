"""A table of samples by features, with a class for each sample."""

from typing import Any

import numpy as np
import pandas as pd

from .validation import Array, numbers


def classified(X: Any, y: Any) -> tuple[Array, Any, Array]:
    """`X` as floats, `y` in the order of its rows, and each row's class as 0, 1, 2..."""
    data = numbers("X", X, ndim=2)
    if data.shape[1] == 0:
        raise ValueError("X has no features")
    if np.ndim(y) != 1:
        raise ValueError(f"y must be 1-dimensional, but has shape {np.shape(y)}")
    if len(y) != len(data):
        hint = "; X must be samples by features, so try X.T" if len(y) == data.shape[1] else ""
        raise ValueError(f"X has {len(data)} rows but y has {len(y)} labels{hint}")
    if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series):
        y = _in_row_order(y, X.index)
    codes, classes = pd.factorize(pd.Series(y) if isinstance(y, list | tuple) else y)
    if codes.min(initial=0) < 0:
        raise ValueError(f"y is missing at position {codes.argmin()}")
    if len(classes) < 2:
        raise ValueError(f"y must hold at least 2 classes, not {len(classes)}")
    if len(classes) == len(data) or len(classes) > max(10, len(data) / 2):
        raise ValueError(
            f"y has {len(classes)} different values in {len(data)} samples, but must hold "
            "classes; cut a measurement into groups first"
        )
    return data, y, codes


def _in_row_order(y: pd.Series, rows: pd.Index) -> pd.Series:
    """Match samples by name. Where one side has only row numbers, go by position."""
    if y.index.equals(rows):
        return y
    if y.index.is_unique and rows.is_unique and rows.isin(y.index).all():
        return y.loc[rows]
    if any(index.equals(pd.RangeIndex(len(y))) for index in (rows, y.index)):
        return y
    raise ValueError(
        "the sample names of X and y differ or repeat; pass y.to_numpy() to match by position"
    )
