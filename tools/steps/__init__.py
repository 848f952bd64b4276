"""Evaluate every display of a chapter, against the values that ``book/steps/NAME.py`` gives.

It imports only NumPy and mpmath, so that the build, `make verify` and the page run the same code.
"""

from .probability import bernoulli, equally_likely, gaussian, indexed
from .sections import ROUNDED, Chapter, Point, Values

__all__ = [
    "ROUNDED",
    "Chapter",
    "Point",
    "Values",
    "bernoulli",
    "equally_likely",
    "gaussian",
    "indexed",
]
