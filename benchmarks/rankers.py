"""ReliefF and permuted ANOVA beside their peers. fast-select is timed if it is installed."""

import importlib.util
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.feature_selection import f_classif
from skrebate import ReliefF

import ranking_lib as rl
from ranking_lib._combining.rankers import stacked
from ranking_lib._core.validation import Array

from .timing import Case

Call = Callable[[], Array]


def relief_and_skrebate(n_samples: int, n_features: int) -> tuple[Call, Call]:
    X, y, _ = rl.make_experiment(n_samples=n_samples, n_features=n_features, rng=0)
    peer = ReliefF(n_neighbors=3, categorical_features=[])
    return lambda: rl.relief(X, y), lambda: peer.fit(X, y).feature_importances_


def relief_and_fast_select(n_samples: int, n_features: int) -> tuple[Call, Call]:
    """fast-select is given single precision, in which it works. Its first call compiles it."""
    import fast_select

    X, y, _ = rl.make_experiment(n_samples=n_samples, n_features=n_features, rng=0)
    peer = fast_select.ReliefF(n_neighbors=3, backend="cpu", discrete_limit=1)
    single = X.astype(np.float32)
    peer.fit(single, y)
    return lambda: rl.relief(X, y), lambda: peer.fit(single, y).feature_importances_


def permuted_relief_and_fast_select() -> tuple[Call, Call]:
    """200 permutations at 200 × 5,000, by the route that `null_curve` takes."""
    import fast_select

    X, labellings = _permuted_study()
    peer = fast_select.ReliefF(n_neighbors=3, backend="cpu", discrete_limit=1)
    single = X.astype(np.float32)
    peer.fit(single, labellings[0])
    at_once = stacked(rl.relief)
    assert at_once is not None
    return lambda: at_once(X, labellings), lambda: np.array(
        [peer.fit(single, y).feature_importances_ for y in labellings]
    )


def _permuted_study() -> tuple[Array, Array]:
    X, y, _ = rl.make_experiment(n_samples=200, n_features=5000, rng=0)
    return X, np.random.default_rng(1).permuted(np.tile(y, (200, 1)), axis=1)


def permuted_anova_and_f_classif() -> tuple[Call, Call]:
    """200 permutations at 200 × 5,000, by the route that `null_curve` takes."""
    X, labellings = _permuted_study()
    at_once = stacked(rl.anova)
    assert at_once is not None
    return lambda: at_once(X, labellings), lambda: np.array(
        [f_classif(X, y)[0] for y in labellings]
    )


def same_scores(found: Array, wanted: Array) -> None:
    tolerance = 1e-5 if wanted.dtype == np.float32 else 1e-9
    np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)


def cases() -> Iterator[Case]:
    for n, d, target in [(20, 1000, 300), (200, 5000, 100)]:
        work = f"relief, {n} × {d:,}"
        yield Case(work, "skrebate", target, *relief_and_skrebate(n, d), same_scores)
        if importlib.util.find_spec("fast_select"):
            yield Case(work, "fast-select", None, *relief_and_fast_select(n, d), same_scores)
    if importlib.util.find_spec("fast_select"):
        work = "200 permutations of relief, 200 × 5,000"
        yield Case(work, "fast-select", 1, *permuted_relief_and_fast_select(), same_scores)
    work = "200 permutations of ANOVA, 200 × 5,000"
    yield Case(work, "f_classif", 40, *permuted_anova_and_f_classif(), same_scores)
