"""Explorers of what two feature rankings share."""

from functools import cache
from typing import Any

import numpy as np

from .. import anova, estimate_relevant, intersection_law, make_experiment, null_curve, relief
from ..plotting import BLUE, RED, SKY
from ._explorer import INK, PALE, Axis, Control, Explorer, Grid, Series


def intersection() -> Explorer:
    """The law of the number of features in two top-50 lists of 1,000, as p, m and d_corr change."""
    d, n = 1000, 50
    p = Control("Relevant features, p", [50, 75, 100, 150, 200, 300, 500], 100)
    m = Control("Found by each list, m", list(range(0, n + 1, 5)), 30)
    share = Control("d_corr, share of a pool", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1], 0.5, ".0%")

    @cache
    def law(p: int, m: int, share: float = 1) -> Any:
        return intersection_law(
            d, n, n_relevant=p, n_found=m, d_corr=lambda pool, size: max(size, share * pool)
        )

    def summary(*setting: Any) -> str:
        return f"{law(*setting).mean():.1f} ± {law(*setting).std():.1f}"

    def chances(*setting: Any) -> Any:
        return law(*setting).probabilities.round(8)

    shared = np.arange(n + 1)
    return Explorer(
        "What two lists share, by chance, by skill and by likeness",
        f"Two lists of {n} come from {d:,} features. Raise m, or shrink d_corr (a pool never gets "
        "smaller than what is drawn from it): skill and likeness both move the law to the right.",
        [p, m, share],
        Axis("features in both lists, k", (-0.6, n + 0.6)),
        Axis("probability", Grid(lambda *s: (0, max(0.3, 1.05 * chances(*s).max())), p, m, share)),
        [
            Series("dotted", "random lists", INK, shared, chances(0, 0)),
            Series("line", "uncorrelated methods", RED, shared, Grid(chances, p, m)),
            Series("bars", "correlated methods", SKY, shared, Grid(chances, p, m, share)),
        ],
        [
            ("random (mean ± sd)", Grid(lambda: summary(0, 0))),
            ("uncorrelated", Grid(summary, p, m)),
            ("correlated", Grid(summary, p, m, share)),
        ],
    )


def combination() -> Explorer:
    """ANOVA against ReliefF on the paper's data: the measured curve and both models of it."""
    p = Control("Relevant features, p", [50, 100, 150, 200, 300], 200)
    delta = Control("Effect, δ", [0.5, 0.75, 1, 1.25, 1.5, 2], 1.5)
    scale = Control("Vertical axis", ["share", "number"], "share")
    n = np.arange(10, 501, 10)
    curves = cache(lambda p, delta: _curves(p, delta, n))

    def series(name: str) -> Grid:
        return Grid(
            lambda p, d, s: curves(p, d)[name] / (n if s == "share" else 1), p, delta, scale
        )

    def error(name: str) -> Grid:
        def text(*setting: Any) -> str:
            return f"{np.abs(curves(*setting)[name] - curves(*setting)['measured']).max():.0f}"

        return Grid(text, p, delta)

    axes = {
        "share": Axis("share of a list that is in both", (0, 1.03)),
        "number": Axis("features in both lists", (0, 500)),
    }
    return Explorer(
        "Two models of one measured curve",
        "Each setting is one data set of 20 examples and 1,000 features. Move p and follow the "
        "peak, then lower δ until it melts. The published model is told the true p and m; the "
        "corrected one fits four numbers to the curve.",
        [p, delta, scale],
        Axis("length of the lists, n", (0, 505)),
        Grid(axes.get, scale),
        [
            Series("dotted", "permuted labels", PALE, n, series("null")),
            Series("dashed", "published model", RED, n, series("published")),
            Series("line", "corrected model", BLUE, n, series("corrected")),
            Series("points", "measured", INK, n, series("measured")),
        ],
        [
            ("largest miss, published", error("published")),
            ("largest miss, corrected", error("corrected")),
            ("p from the fit", Grid(lambda *setting: str(curves(*setting)["count"]), p, delta)),
        ],
    )


def _curves(p: int, delta: float, lengths: Any) -> dict[str, Any]:
    X, y, relevant = make_experiment(n_relevant=p, delta=delta, rng=0)
    null = null_curve(X, y, permutations=50, rng=0)
    fit = estimate_relevant(X, y, permutations=50, significance=1, rng=0).curve
    found = [np.isin(np.argsort(-ranker(X, y)), relevant).cumsum() for ranker in (anova, relief)]

    def published(n: int, m: int) -> float:
        return intersection_law(X.shape[1], n, n_relevant=p, n_found=m, d_corr=null.d_corr).mean()

    # m is the average of the two methods' counts, and a half is a mixture of its neighbours.
    m = np.mean(found, axis=0)
    return {
        "measured": fit.measured[lengths - 1],
        "corrected": fit.fitted[lengths - 1],
        "null": null.mean[lengths - 1],
        "published": np.array(
            [
                np.mean([published(n, w) for w in {int(m[n - 1]), int(m[n - 1] + 0.5)}])
                for n in lengths
            ]
        ),
        "count": fit.count,
    }
