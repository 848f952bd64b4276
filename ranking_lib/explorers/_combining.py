"""Explorers of what two feature rankings share."""

import math
from functools import cache
from typing import Any

import numpy as np

from .. import (
    NullCurve,
    RelevantFeatures,
    anova,
    estimate_relevant,
    intersection_law,
    make_experiment,
    relief,
)
from .._combining.null import published_mean, relevant_found
from .._core.validation import Array
from .._core.words import plural
from ..plotting import BLUE, GREEN, RED, SKY
from ._explorer import INK, PALE, Axis, Control, Explorer, Grid, Series


def intersection() -> Explorer:
    """The distribution of the intersection of two top-50 lists of 1,000 features."""
    d, n = 1000, 50
    p = Control("Relevant features, p", [50, 75, 100, 150, 200, 300, 500], 100)
    skill = Control("Skill", [step / 10 for step in range(11)], 0.5, ".0%")
    share = Control("d_corr, share of a pool", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1], 0.5, ".0%")

    def found(p: int, skill: float) -> int:
        """From what a random list holds, to all. Fewer would be worse than random."""
        at_random = math.ceil(n * p / d)
        return round(at_random + skill * (n - at_random))

    @cache
    def distribution(p: int, skill: float, share: float = 1) -> Any:
        return intersection_law(
            d,
            n,
            n_relevant=p,
            n_found=found(p, skill),
            d_corr=lambda pool, size: max(size, share * pool),
        )

    def summary(*setting: Any) -> str:
        return f"{distribution(*setting).mean():.1f} ({distribution(*setting).std():.1f}) shared"

    def probabilities(*setting: Any) -> Any:
        return distribution(*setting).probabilities.round(8)

    shared = np.arange(n + 1)
    setting = (p, skill, share)
    return Explorer(
        "The intersection of two top lists",
        f"Two lists of {n} come from {d:,} features. Raise the skill, and m, the number of "
        "relevant features in a list, grows from what a random list holds to the whole list. Lower "
        "d_corr, and the two methods are more strongly correlated. Either change moves the bars to "
        "the right, until a pool is no larger than the number drawn from it.",
        list(setting),
        Axis("features in both lists, k", (-0.6, n + 0.6)),
        Axis(
            "probability", Grid(lambda *s: (0, max(0.3, 1.05 * probabilities(*s).max())), *setting)
        ),
        [
            Series("dotted", "random lists", INK, shared, probabilities(0, 0)),
            Series("line", "uncorrelated methods", RED, shared, Grid(probabilities, p, skill)),
            Series("bars", "correlated methods", SKY, shared, Grid(probabilities, *setting)),
        ],
        [
            ("relevant in a list, m", Grid(lambda *s: f"{found(*s)} of {n}", p, skill)),
            ("random: mean (sd)", Grid(lambda: summary(0, 0))),
            ("uncorrelated", Grid(summary, p, skill)),
            ("correlated", Grid(summary, *setting)),
        ],
        name="intersection",
    )


def mean_difference(X: Array, y: Array) -> Array:
    """The gap between the two class means, which on a log scale is the fold change."""
    return np.abs(X[y == y[0]].mean(axis=0) - X[y != y[0]].mean(axis=0))


PARTNERS = {"ReliefF": relief, "mean gap": mean_difference}
PERMUTATIONS = 50  # A quarter of the default, so that the page builds in seconds.
LENGTHS = np.r_[10:100:10, 100:501:20]


def combination() -> Explorer:
    """The paper's experiment: two rankers' curve, both models of it, and the estimated count."""
    p = Control("Relevant features, p", [50, 100, 200], 200)
    delta = Control("Effect, δ", [0.5, 1, 1.5], 1.5)
    samples = Control("Samples", [10, 20, 40], 20)
    partner = Control("ANOVA against", list(PARTNERS), "ReliefF")
    scale = Control("Vertical axis", ["share", "number"], "share")
    setting = (p, delta, samples, partner)
    run = cache(_experiment)

    def series(name: str) -> Grid:
        def heights(scale: str, *setting: Any) -> Array:
            return (run(*setting)[0][name] / (LENGTHS if scale == "share" else 1)).round(3)

        return Grid(heights, scale, *setting)

    def largest_error(name: str) -> Grid:
        def text(*setting: Any) -> str:
            curves = run(*setting)[0]
            return plural(round(np.abs(curves[name] - curves["measured"]).max()), "feature")

        return Grid(text, *setting)

    def estimate(*setting: Any) -> str:
        found = run(*setting)[1]
        if not found.count:
            return "no signal found"
        low, high = found.interval
        return f"at least {low}" if found.is_lower_bound else f"{found.count} ({low} to {high})"

    axes = {
        "share": Axis("share of a list that is in both", (0, 1.03)),
        "number": Axis("features in both lists", (0, 500)),
    }
    return Explorer(
        "Two models of one measured curve",
        "Move p, and the peak of the measured share follows it. Then set δ to 1 and the samples to "
        "10, and the peak is gone; with 40 samples it is back. The published model is told the "
        "true p and m, and the corrected model fits four numbers to the curve. The estimated "
        "count comes from the features' scores, and its upper limit assumes equal effects. Each "
        "setting simulates a new data set of 1,000 features.",
        [*setting, scale],
        Axis("length of the lists, n", (0, 505)),
        Grid(axes.get, scale),
        [
            Series("dotted", "true p", GREEN, Grid(lambda p: [p, p], p), [0, 500]),
            Series("dotted", "permuted labels", PALE, LENGTHS, series("null")),
            Series("dashed", "published model", RED, LENGTHS, series("published")),
            Series("line", "corrected model", BLUE, LENGTHS, series("corrected")),
            Series("points", "measured", INK, LENGTHS, series("measured")),
        ],
        [
            ("truly relevant", Grid(lambda p: plural(p, "feature"), p)),
            ("estimate (95%)", Grid(estimate, *setting)),
            ("largest error, published", largest_error("published")),
            ("largest error, corrected", largest_error("corrected")),
        ],
        name="combination",
    )


def _experiment(
    p: int, delta: float, samples: int, partner: str
) -> tuple[dict[str, Array], RelevantFeatures]:
    """One data set's curves at `LENGTHS`, and its count."""
    # With one seed for all, a single unusual draw of the noise would show in every setting.
    seed = 100_000 * p + 100 * samples + round(10 * delta)
    X, y, relevant = make_experiment(n_samples=samples, n_relevant=p, delta=delta, rng=seed)
    rankers = anova, PARTNERS[partner]
    found = estimate_relevant(
        X, y, rankers=rankers, permutations=PERMUTATIONS, equal_effects=True, rng=0
    )
    curve = found.curve
    assert curve is not None  # There are two rankers.
    null = NullCurve(curve.null, band=(curve.null, curve.null))  # d_corr needs only the mean.
    m = np.mean([relevant_found(rank(X, y), relevant, LENGTHS) for rank in rankers], axis=0)
    curves = {
        "measured": curve.measured[LENGTHS - 1],
        "corrected": curve.fitted[LENGTHS - 1],
        "null": null.mean[LENGTHS - 1],
        "published": published_mean(null, p, m, LENGTHS),
    }
    return curves, found
