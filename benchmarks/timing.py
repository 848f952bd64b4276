"""Time two routes to one answer, and require that they agree."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Case:
    """Our call beside a peer's. `agree` takes the two results, and raises if they differ."""

    work: str
    peer: str
    target: float | None
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    agree: Callable[[Any, Any], object]

    def measure(self) -> tuple[float, float]:
        """The best time of each. They take turns, so that a busy moment slows both."""
        ours = theirs = float("inf")
        deadline = time.perf_counter() + 4
        while time.perf_counter() < deadline:
            (first, found), (second, wanted) = _fastest(self.ours), _fastest(self.theirs)
            ours, theirs = min(ours, first), min(theirs, second)
        self.agree(found, wanted)
        return ours, theirs


def _fastest(call: Callable[[], Any]) -> tuple[float, Any]:
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result
