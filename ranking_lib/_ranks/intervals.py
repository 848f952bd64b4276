"""All that needs no prior: rank intervals, the contenders for first, and the separated groups.

An object's rank is at least 1 plus the number that are significantly better, and at most N less
the number that are significantly worse. The chapter ``rank-intervals`` derives the tests.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .._core.validation import Array
from .inputs import Options
from .pair_noise import PairNoise

MOST_PAIRED = 2000  # Past this many objects, a table of all pairs is too large.
_MOST_SIMULATED = 500  # Past this many, drawing the noise of all pairs is too slow.
_DRAWS = (2000, 10_000)  # Fewest and most. Coverage holds with any number; more steady the ends.
_PAIR_DRAWS = 40_000_000  # Pairs × draws, between those limits.
_FEWEST_BEYOND = 20  # Draws beyond a critical value. With fewer, it is too erratic to use.
# A group of n is cut where every p-value across the cut is below this level over n. For two objects
# that is the test for contenders at 95%, so a sole contender is nearly always a group of its own.
_CUT_LEVEL = 0.1
_MOST_CUTS = 50  # Counted from the top. Each group costs a fit.


class Intervals(NamedTuple):
    """The ends for each object alone and for all at once, and what else the tests show."""

    low: Array
    high: Array
    joint_low: Array
    joint_high: Array
    contends: Array
    """Whether each object is in the confidence set for the best."""
    groups: list[Array]
    """The objects, in groups that are each significantly better than the next."""
    method: str
    z: Array | None = None
    """The test of each pair, if all were tested."""


def draws_for(n: int, options: Options) -> int:
    """How many draws give the critical values for `n` objects, or 0 if that would take too many."""
    draws = int(np.clip(_PAIR_DRAWS / n**2, *_DRAWS))
    enough = (1 - options.confidence) * draws >= _FEWEST_BEYOND
    return draws if enough and n <= _MOST_SIMULATED else 0


def as_z(t: Any, df: Any) -> Any:
    """The Gaussian score with the same p-value as Student's `t`."""
    return -np.sign(t) * special.ndtri(special.stdtr(df, -np.abs(t)))


@np.errstate()  # Restores the buffer size.
def by_pairs(z: Array, noise: PairNoise | None, options: Options) -> Intervals:
    """Test every pair, stepping down (Mogstad, Romano, Shaikh and Wilhelm).

    ``z[i, j]`` is the evidence that i is higher than j, as a standard Gaussian score, and
    ``z[j, i]`` is its negative. Critical values are drawn from the `noise` in the objects' merits.
    Without it, or where that is too slow, they are Holm's, which hold under any dependence.
    """
    z = -z if options.ascending else z
    n, level, draws = len(z), 1 - options.confidence, draws_for(len(z), options)
    if noise is None or not draws:
        own = [_holm(np.delete(z[i], i), level) for i in range(n)]
        joint = _holm(z[np.triu_indices(n, 1)], level)
        one_sided = -special.ndtri(level / (n - 1))
        method = "Holm's critical values"
    else:
        np.setbufsize(256)  # NumPy copies rows that fit its buffer, which doubles the time.
        maxima = _Maxima(z, noise, draws, options.rng)
        own = [maxima.critical_value([i], level) for i in range(n)]
        joint = maxima.critical_value(range(n), level)
        behind = np.sort(maxima.behind)[:, -math.floor(level * (draws + 1))]
        one_sided = as_z(behind.astype(float), noise.df)
        method = f"critical values from {draws:,} {noise.source}"

    def ends(critical: Array | float) -> tuple[Array, Array]:
        return 1 + (-z > critical).sum(axis=1), n - (z > critical).sum(axis=1)

    low, high = ends(np.minimum(own, joint)[:, None])
    contends = (z.max(axis=0) <= one_sided) & (low == 1)
    order = np.argsort(-np.sum(z > 0, axis=1), kind="stable")
    # The least z between the first i objects and the rest, for each i.
    weakest = np.minimum.accumulate(z[np.ix_(order, order)])
    weakest = np.minimum.accumulate(weakest[:, ::-1], axis=1)[:, ::-1].diagonal(1)
    method = f"The intervals come from step-down tests of all pairs, with {method}."
    return Intervals(low, high, *ends(joint), contends, _groups(order, weakest), method, z)


def by_ranges(ranges: Callable[[float], tuple[Array, Array]], options: Options) -> Intervals:
    """Count the objects whose ranges lie wholly above or below. This takes N log N steps.

    ``ranges(tail)`` bounds each true score from below and from above, and each bound fails with a
    probability of at most `tail`. For one object's interval, half of the allowed failure goes to
    its own range, and the others share the rest.
    """

    def bounds(tail: float) -> tuple[Array, Array]:
        lower, upper = ranges(tail)
        return (-upper, -lower) if options.ascending else (lower, upper)

    def ends(mine: tuple[Array, Array], theirs: tuple[Array, Array]) -> tuple[Array, Array]:
        better = n - np.searchsorted(np.sort(theirs[0]), mine[1], side="right")
        worse = np.searchsorted(np.sort(theirs[1]), mine[0], side="left")
        return 1 + better, n - worse

    level = 1 - options.confidence
    own = bounds(level / 4)
    n = len(own[0])
    everyone = bounds(level / (2 * n))
    low, high = ends(own, bounds(level / (4 * n)))
    best, worst = ends(everyone, everyone)
    best, worst = np.minimum(best, low), np.maximum(worst, high)
    order = np.argsort(worst, kind="stable")
    separated = worst[order][:-1] == np.arange(1, n)
    groups = _groups(order, np.where(separated, np.inf, 0))
    method = (
        f"With more than {MOST_PAIRED:,} objects, the intervals come from Bonferroni's bound on "
        "each score. They are valid, and can be wider than tests of all pairs would give."
    )
    return Intervals(low, high, best, worst, low == 1, groups, method)


def _groups(order: Array, weakest: Array) -> list[Array]:
    """Cut the `order` wherever the `weakest` test across the cut is significant, and cut each part
    again at its own level. So a part is cut just as it would be without the other objects."""
    cuts = np.flatnonzero(weakest > -special.ndtri(_CUT_LEVEL / len(order)))[:_MOST_CUTS] + 1
    if len(cuts) in (0, _MOST_CUTS):
        return np.split(order, cuts)
    parts = zip(np.split(order, cuts), np.split(np.r_[weakest, 0], cuts), strict=True)
    return [group for part, inside in parts for group in _groups(part, inside[:-1])]


def _step_down(z: Array, critical_value: Callable[[float], float], last: float = math.inf) -> float:
    """Lower the critical value until it rejects no more hypotheses.

    ``critical_value(last)`` allows only for the hypotheses that the last value did not reject.
    """
    value = critical_value(last)
    while np.any((np.abs(z) > value) & (np.abs(z) <= last)):
        last, value = value, critical_value(value)
    return value


def _holm(z: Array, level: float) -> float:
    """Each pair has two hypotheses, one for each order. Those not rejected share the `level`."""
    return _step_down(z, lambda last: -special.ndtri(level / (z.size + np.sum(np.abs(z) <= last))))


class _Maxima:
    """The largest statistic of each object against any other, in each draw of the noise."""

    def __init__(self, z: Array, noise: PairNoise, draws: int, rng: np.random.Generator) -> None:
        self.z, self.noise, self.drawn = z, noise, noise.draw(draws, rng)
        self.ahead, self.behind = most, least = np.zeros((2, len(z), draws), np.float32)
        for i in range(len(z)):  # Each pair is found once, and serves both of its objects.
            pairs = noise.statistics(i, self.drawn, i)
            # An object's row holds the others' statistics against it, until its own turn comes.
            ahead, behind = np.maximum(-least[i], pairs.max(0)), np.maximum(most[i], -pairs.min(0))
            np.maximum(most[i:], pairs, out=most[i:])
            np.minimum(least[i:], pairs, out=least[i:])
            most[i], least[i] = ahead, behind

    def critical_value(self, objects: Sequence[int], level: float) -> float:
        """What noise exceeds with probability `level`, in some open hypothesis about `objects`,
        which are one or all. The steps are left out if they could reject nothing more."""
        largest = np.maximum(self.ahead[objects], self.behind[objects]).max(axis=0)
        beyond = math.floor(level * (len(largest) + 1))
        # One order of each pair always stays open, so a step seldom more than halves the
        # probability of passing a value. We look again only at extreme draws, and bound the rest.
        limits = np.sort(largest)[::-1][: 3 * beyond][[beyond - 1, -1]].astype(float)
        first, floor = as_z(limits, self.noise.df)
        sizes = np.abs(self.z[objects])
        if not np.any((sizes > floor) & (sizes <= first)):
            return first
        # Only a pair whose z is between those two values can close in a later step.
        drawn, reached, doubtful = self.drawn.compress(largest >= limits[1], 1), limits[1], []
        for i in objects:
            statistics = self.noise.statistics(i, drawn, i if len(objects) > 1 else 0)
            z = self.z[i, -len(statistics) :]
            upward, downward = statistics[z <= floor].max(0), -statistics[-z <= floor].min(0)
            reached = np.maximum(reached, np.maximum(upward, downward))
            rows = np.flatnonzero((np.abs(z) > floor) & (np.abs(z) <= first))
            doubtful.append((np.abs(z[rows]), np.sign(z[rows, None]) * statistics[rows]))
        sizes, statistics = map(np.concatenate, zip(*doubtful, strict=True))

        def given(last: float) -> float:
            maxima = np.maximum(reached, statistics[sizes <= last].max(axis=0, initial=0))
            return as_z(np.sort(maxima)[-beyond], self.noise.df)

        return _step_down(sizes, given, first)
