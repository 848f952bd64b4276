"""The accuracy of `estimate_relevant`, at 1,000 features and 20 samples.

Run ``python -m benchmarks.relevant``. It takes about two minutes, and exits with 1 if a target is
missed. Its seeds are used nowhere else, and played no part in choosing the method's constants.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

import ranking_lib as rl
from ranking_lib._basics.validation import Array

DATA_SETS = 40
SEED = 314_159

Row = tuple[str, float, str, float]  # what is measured, its value, and the target


def runs(p: int, delta: float, block: int = 1) -> Iterator[tuple[Any, Any]]:
    """Data sets and their estimates. Within a `block` of features, the correlation is 1/2."""
    for i in range(DATA_SETS):
        random = np.random.default_rng([SEED, p, round(100 * delta), block, i])
        data = rl.make_experiment(n_relevant=p, delta=delta, rng=random)
        if block > 1:
            common = np.repeat(random.standard_normal((20, 1000 // block)), block, axis=1)
            data.X[:] = (data.X + common) / np.sqrt(2)
        yield data, rl.estimate_relevant(data.X, data.y, rng=random)


def published_curve(X: Array, y: Array, relevant: Array) -> Array:
    """The mean of the paper's correlated law, told the true p and the average true m."""
    d_corr = rl.null_curve(X, y, rng=SEED).d_corr
    orders = np.argsort([-rl.anova(X, y), -rl.relief(X, y)])
    means = [
        np.mean(
            [
                rl.intersection_law(1000, n, n_relevant=200, n_found=whole, d_corr=d_corr).mean()
                for whole in {np.floor(m), np.ceil(m)}
            ]
        )
        for n, m in enumerate(np.isin(orders, relevant).cumsum(axis=1).mean(axis=0), start=1)
    ]
    return np.array(means)


def rows() -> Iterator[Row]:
    for p, delta in [(50, 1.5), (100, 1.5), (200, 1.5), (300, 1.5), (200, 0.75)]:
        data, found = zip(*runs(p, delta), strict=True)
        setting = f"p = {p}, δ = {delta}"
        error = np.median([abs(one.count / p - 1) for one in found])
        yield f"{setting}: median error", error, "at most", 0.03 if delta == 1.5 else 0.1
        if delta == 1.5:
            low, high = np.transpose([one.interval for one in found])
            yield f"{setting}: coverage", np.mean((low <= p) & (p <= high)), "at least", 0.9
            yield f"{setting}: median width / p", np.median(high - low) / p, "at most", 0.4
        if (p, delta) == (200, 1.5):
            measured = np.mean([one.curve.measured for one in found], axis=0)
            fitted = np.mean([one.curve.fitted for one in found], axis=0)
            published = np.mean([published_curve(*one) for one in data], axis=0)
            yield f"{setting}: corrected curve", np.abs(fitted - measured).max(), "at most", 5
            yield f"{setting}: published curve", np.abs(published - measured).max(), "about", 24
    for name, block in [("independent", 1), ("blocks of 50", 50), ("one block", 1000)]:
        alarms = sum(one.count > 0 for _, one in runs(0, 0, block))
        yield f"p = 0, {name}: false alarms in {DATA_SETS}", alarms, "at most", 5


def main() -> int:
    missed = False
    for what, value, sense, target in rows():
        miss = {"at most": value > target, "at least": value < target, "about": False}[sense]
        missed |= miss
        print(f"{what:<45} {value:6.3g}   {sense} {target}{'   MISSED' if miss else ''}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
