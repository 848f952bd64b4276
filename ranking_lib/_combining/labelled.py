"""A table of samples by features, with a class or a measurement for each sample.

pandas is loaded only to read a user's table, so that the rankers' arithmetic runs in a browser.
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._core.numeric import as_container, numbers
from .._core.validation import Array

FEW_CLASSES = 10  # So few values are classes, whatever they look like.
MANY_CLASSES = 20  # More whole numbers than this are classes only if they look like codes.


@dataclass(frozen=True)
class Labelled:
    """A study as the rankers need it."""

    table: Any  # what a user's ranker is given: the DataFrame if there was one, or else `data`
    data: Array
    y: Array  # in the order of the rows
    codes: Array  # the same, with its values numbered 0, 1, 2...
    is_measurement: bool

    @cached_property
    def varies(self) -> Array:
        """False for each constant feature."""
        return np.any(self.data != self.data[0], axis=0)

    @property
    def degrees(self) -> tuple[int, int]:
        """Of the F test: between the classes, or 1 for a measurement, and of the residuals."""
        between = 1 if self.is_measurement else int(self.codes.max())
        return between, max(1, len(self.data) - between - 1)

    def named(self, values: Array) -> Any:
        """One value per feature, under the features' names if they have any."""
        import pandas as pd

        return values if self.table is self.data else pd.Series(values, index=self.table.columns)


def labelled(X: Any, y: Any, *, needs_classes: bool = True) -> Labelled:
    """Check `X` and `y`, and match them. Samples with no outcome are dropped, with a warning."""
    import pandas as pd

    from .._core.outcome import read_outcome
    from .._core.words import dropped

    X = as_container("X", X)
    data = numbers("X", X, ndim=2)
    if data.shape[1] == 0:
        raise ValueError("X has no features")
    outcome = read_outcome(y, X)
    codes, classes = outcome.codes, outcome.labels
    if len(classes) < 2:
        raise ValueError(f"y must hold at least 2 classes, not {len(classes)}")
    if (missing := codes < 0).any():
        (message,) = dropped(pd.DataFrame(X).index[missing], "sample", " with no outcome")
        warnings.warn(message, stacklevel=3)
        data, codes = data[~missing], codes[~missing]
        X = X[~missing] if isinstance(X, pd.DataFrame) else data
    is_number = classes.dtype.kind in "iuf"
    mostly_alone = len(classes) == len(data) or len(classes) > max(FEW_CLASSES, len(data) / 2)
    is_measurement = mostly_alone or (is_number and _looks_measured(np.asarray(classes), codes))
    if is_measurement and (needs_classes or not is_number):
        raise ValueError(
            f"y has {len(classes):,} different values in {len(data):,} samples, but anova and "
            "relief need classes. Either cut a measurement into groups, or use only rankers made "
            "for one, such as scikit-learn's f_regression. If these are classes, pass them as text"
        )
    table = X if isinstance(X, pd.DataFrame) else data
    return Labelled(table, data, np.asarray(classes)[codes], codes, is_measurement)


def _looks_measured(values: Array, codes: Array) -> bool:
    """Class codes are whole numbers. Many of them run without a gap, and each is used twice."""
    if np.any(values != np.round(values)):
        return len(values) > FEW_CLASSES
    has_gaps = np.ptp(values.astype(float)) >= len(values)
    return len(values) > MANY_CLASSES and bool(has_gaps or np.bincount(codes).min() == 1)
