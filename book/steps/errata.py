"""The values against which the display of "Errata in the two papers" is evaluated."""

import itertools

from tools.steps import Chapter, Point, Values, equally_likely
from tools.steps.common import agreement, require

steps = Chapter()


@steps.section(r"\mathrm{E}(\tau^2)", over={"N": (4, 4)})
def random_ranking(p: Point) -> Values:
    require(2 <= p.N <= 6, "Every ranking is counted, so N must be from 2 to 6.")

    def measures(order: tuple[int, ...]) -> Values:
        return {
            r"\tau^2": agreement(range(p.N), order) ** 2,
            "tau": lambda i, j: int(order[i - 1] < order[j - 1]),
        }

    rankings = equally_likely(itertools.permutations(range(p.N)))
    return {**p.random(measures, order=rankings), **dict.fromkeys("ij", range(1, p.N + 1))}
