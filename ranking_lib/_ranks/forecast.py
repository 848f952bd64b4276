"""How much data a new study needs, by posterior predictive simulation.

The chapter ``number-one`` derives the method.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.arrays import kth_highest
from .._core.search import smallest_multiple
from .._core.validation import Array, checked_target, real_number
from .inputs import Options
from .posterior import Posterior

_EXTREME = 0.0004  # No probability closer than this to 0 or 1 can be told from the simulation.
_STUDIES = (200, 40_000)  # Fewest and most. A list of k needs a k-th as many as a list of one.
_NUMBERS = (4_000_000, 40_000_000)  # Objects × draws, in the rough search and the fine one.
# In the fine search a draw of the true scores meets the noise of three other draws, with both
# signs. For a list of one, those six studies are as precise as three that share nothing.
_SHIFTS, _MOST_DRAWS = 3, 14_000
_LONG_LIST = 1000  # From this k on it meets one other draw, which saves memory.


def checked_goal(overlap: Any, probability: Any, tolerance: Any) -> tuple[float, float, float]:
    """The arguments of `data_needed`, which can be checked before there is a table."""
    overlap, probability = checked_target(overlap, probability)
    real_number("probability", probability, _EXTREME, 1 - _EXTREME)
    return overlap, probability, real_number("tolerance", tolerance, 0)


@dataclass(frozen=True)
class Forecast:
    """New studies of true scores that are drawn from the posterior, in multiples of `unit`."""

    posterior: Posterior
    options: Options
    unit: float
    seed: int

    def multiple(self, overlap: float, probability: float, tolerance: float) -> float:
        """The least multiple of the data at which enough of the studies reach `overlap`.

        A rough search shows which objects can matter. Leaving out the others pays for many more
        studies in a second search, in which each draw of the true scores serves several.
        """
        posterior, k, merit = self.posterior, self.options.k, self.options.merit
        rng = np.random.default_rng(self.seed)
        wanted, data = max(_STUDIES[1] // k, _STUDIES[0]), posterior.data

        def right(truths: Array) -> Array:
            """Which objects are right to list."""
            merits = merit(data.values(truths))
            return merits >= kth_highest(merits, k) - tolerance / self.unit

        def top(x: Array, length: int) -> Array:
            return np.argpartition(x, -length)[:, -length:] if length > 1 else x.argmax(1)[:, None]

        def search(truths: Array, noise: Array, right: Array) -> float:
            def enough(multiple: float) -> bool:
                listed = top(merit(truths + noise / math.sqrt(multiple)), k)
                hits = np.take_along_axis(right, listed, 1).sum(axis=1)
                return bool(np.mean(hits >= overlap * k * (1 - 1e-7)) >= probability)

            return smallest_multiple(enough)

        batches = posterior.draws(min(_NUMBERS[0] // len(data.scores), wanted), rng)
        truths = np.vstack([truths for truths, _ in batches])
        rough = search(truths, data.draw_noise(len(truths), rng), right(truths))
        if len(truths) == wanted:
            return rough
        rough = float(np.clip(rough, 1e-6, 1e4))
        near = posterior.near(truths, self.options, rough)
        posterior, kept = posterior.marginal(near)
        shifts, parts = _SHIFTS if k < _LONG_LIST else 1, []
        for batch in posterior.draws(min(_NUMBERS[1] // kept.sum(), wanted, _MOST_DRAWS), rng):
            truths, noise = (x.compress(near[kept], 1) for x in batch)
            correct, best = right(truths), top(merit(truths), k)
            # Another row's noise is independent of this row's true scores, and so is its negative.
            for shift, sign in itertools.product(range(1, len(noise))[:shifts], (1, -1)):
                new = sign * np.roll(noise, shift, axis=0)
                measured = merit(truths + new / math.sqrt(rough))
                np.put_along_axis(measured, best, np.inf, 1)
                leaders = top(measured, min(3 * k + 20, near.sum()))  # The rest are forgotten.
                parts.append([np.take_along_axis(x, leaders, 1) for x in (truths, new, correct)])
        return search(*map(np.vstack, zip(*parts, strict=True)))
