"""ReliefF and permuted ANOVA beside their peers. Run ``python -m benchmarks.rankers``.

Each case is a pair of calls, ours and the peer's, that must give the same scores. It exits with
1 if a target is missed.
"""

import importlib.util
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.feature_selection import f_classif
from skrebate import ReliefF

import ranking_lib as rl
from ranking_lib._basics.rankers import stacked
from ranking_lib._basics.validation import Array

Call = Callable[[], Array]
Row = tuple[str, str, float, float, int | None]  # work, peer, our seconds, its seconds, target


def relief_and_skrebate(n_samples: int, n_features: int) -> tuple[Call, Call]:
    X, y, _ = rl.make_experiment(n_samples=n_samples, n_features=n_features, rng=0)
    peer = ReliefF(n_neighbors=3, categorical_features=[])
    return lambda: rl.relief(X, y), lambda: peer.fit(X, y).feature_importances_


def relief_and_fast_select(n_samples: int, n_features: int) -> tuple[Call, Call]:
    """fast-select works in single precision, and its first call compiles it."""
    import fast_select

    X, y, _ = rl.make_experiment(n_samples=n_samples, n_features=n_features, rng=0)
    peer = fast_select.ReliefF(n_neighbors=3, backend="cpu", discrete_limit=1)
    peer.fit(X, y)
    return lambda: rl.relief(X, y), lambda: peer.fit(X, y).feature_importances_


def permuted_anova_and_f_classif() -> tuple[Call, Call]:
    """200 permutations at 200 × 5,000, by the route that `null_curve` takes."""
    X, y, _ = rl.make_experiment(n_samples=200, n_features=5000, rng=0)
    labellings = np.random.default_rng(1).permuted(np.tile(y, (200, 1)), axis=1)
    at_once = stacked(rl.anova)
    assert at_once is not None
    return lambda: at_once(X, labellings), lambda: np.array(
        [f_classif(X, y)[0] for y in labellings]
    )


def fastest(call: Call) -> tuple[float, Array]:
    """The shortest of the runs that fit in a second, and the result."""
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def rows() -> Iterator[Row]:
    """Time each case, and raise if the scores differ. fast-select is timed if it is installed."""
    cases: list[tuple[str, str, int | None, tuple[Call, Call]]] = [
        ("relief, 20 × 1,000", "skrebate", 300, relief_and_skrebate(20, 1000)),
        ("relief, 200 × 5,000", "skrebate", 100, relief_and_skrebate(200, 5000)),
        ("200 permutations of ANOVA, 200 × 5,000", "f_classif", 40, permuted_anova_and_f_classif()),
    ]
    if importlib.util.find_spec("fast_select"):
        cases += [
            (f"relief, {n} × {d:,}", "fast-select", None, relief_and_fast_select(n, d))
            for n, d in [(20, 1000), (200, 5000)]
        ]
    for work, peer, target, calls in cases:
        (ours, scores), (theirs, expected) = map(fastest, calls)
        tolerance = 1e-5 if expected.dtype == np.float32 else 1e-9
        np.testing.assert_allclose(scores, expected, rtol=0, atol=tolerance)
        yield work, peer, ours, theirs, target


def main() -> int:
    missed = False
    for work, peer, ours, theirs, target in rows():
        miss = target is not None and theirs / ours < target
        missed |= miss
        print(
            f"{work}: {ours * 1e3:.2f} ms, {peer} {theirs * 1e3:.2f} ms, ratio {theirs / ours:.1f}"
            f"{f' (target {target})' if target else ''}{'   MISSED' if miss else ''}"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
