"""How many objects some top lists share, at every length. It needs only NumPy."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from .validation import Array


def intersection_sizes(places: Sequence[Array], longest: int) -> Array:
    """The number of objects that are in every top-k list, for k from 1 to `longest`.

    `places` has an array for each list, with each object's place in it, counted from 0. An object
    that a list lacks may be given any place from `longest` on.

    >>> intersection_sizes([np.array([0, 1, 2]), np.array([1, 0, 9])], 3)
    array([0, 2, 2])
    """
    return np.bincount(np.max(places, axis=0), minlength=longest)[:longest].cumsum()


def expected_intersection_sizes(scores: Sequence[Array]) -> Array:
    """The same for every k, from each ranking's scores, as a mean over ways to break the ties."""
    curve = np.zeros(len(scores[0]))
    for lists in itertools.product(*map(_untied_lists, scores)):
        places, weights = zip(*lists, strict=True)
        curve += math.prod(weights) * intersection_sizes(places, len(curve))
    return curve


def _untied_lists(scores: Array) -> list[tuple[Array, Array | float]]:
    """A top-k list as a weighted mix of two lists without ties, for every k at once.

    The k-th place lies in one group of tied objects. The list is a mix of the one that takes
    that whole group and the one that stops before it. Each is given by the k - 1 from which an
    object belongs to it, and by its weight at each k.
    """
    _, group, size = np.unique(-scores, return_inverse=True, return_counts=True)
    end = np.cumsum(size)
    start = end - size
    if len(size) == len(scores):
        return [(group, 1.0)]
    taken = (np.arange(1, len(scores) + 1) - np.repeat(start, size)) / np.repeat(size, size)
    return [(start[group], taken), (end[group], 1 - taken)]
