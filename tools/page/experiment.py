"""The second paper's experiment, with a ranker that the reader writes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ranking_lib._combining import rankers
from ranking_lib._combining.experiment import make_experiment
from ranking_lib._combining.labelled import Labelled
from ranking_lib._combining.null import published_mean, relevant_found, summarised
from ranking_lib._combining.permutations import Permutations
from ranking_lib._core.intersections import expected_intersection_sizes
from ranking_lib._core.validation import Array, one_of
from ranking_lib.plotting import BLUE, GREEN, PURPLE, RED

from .panel import INK, PALE, SEED, Box, Frame, axis, checked, functions, returned, series

TITLE = "Two rankers on the same data"
BOXES = {
    "d": Box("Features, d", 1000, 10, 20_000),
    "p": Box("Relevant, p", 200, 0, 20_000),
    "delta": Box("Effect, δ", 1.5, 0, 100),
    "samples": Box("Samples", 20, 8, 500),
    "permutations": Box("Permutations", 40, 20, 200),
    "seed": SEED,
}
PARTNERS: dict[str, rankers.Ranker] = {"ReliefF": rankers.relief, "ANOVA": rankers.anova}
CHOICES = {"partner": ("Compare with", list(PARTNERS))}
EDITOR = "Your ranker"
STARTERS = {
    "Mean gap": """\
def rank(X, y):
    # X has a row for each sample, and y its class, 0 or 1.
    # Return a score for each feature. Higher is better.
    gap = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
    return np.abs(gap)
""",
    "ANOVA": """\
def rank(X, y):
    # With ReliefF, this makes the paper's own pair.
    return anova(X, y)
""",
    "Rank sum": """\
def rank(X, y):
    # Wilcoxon's statistic uses only the order of the values.
    ranks = X.argsort(axis=0).argsort(axis=0)
    middle = (len(y) - 1) / 2
    return np.abs(np.sum(ranks[y == 1] - middle, axis=0))
""",
    "Variance": """\
def rank(X, y):
    # This ranker never looks at the labels.
    return X.var(axis=0)
""",
    "Random": """\
def rank(X, y):
    # This ranker never looks at the data.
    return rng.random(X.shape[1])
""",
}

MOST_VALUES = 1_000_000  # features × samples
LEVEL = 0.05  # of the permutation test
_BATCH = 5  # permutations between one figure and the next
_LENGTHS = 100  # points on a curve
_DOTS = 1000  # features in the scatter plot


def run(code: str, partner: str = "ReliefF", **values: Any) -> Iterator[Frame]:
    """The figure for the true labels, and then again as each batch of permutations is added."""
    d, p, delta, samples, permutations, seed = checked(BOXES, values)
    theirs = _core(PARTNERS[one_of("“Compare with”", partner, PARTNERS)])
    if p >= d:
        raise ValueError(f"p must be less than d, the number of features, which is {d:,}.")
    if d * samples > MOST_VALUES:
        raise ValueError(
            f"Features × samples may be at most {MOST_VALUES:,} here, and {d:,} × {samples:,} is "
            "more. The library takes larger data."
        )
    X, y, relevant = make_experiment(
        n_features=d, n_relevant=p, delta=delta, n_samples=samples, rng=seed
    )
    random = np.random.default_rng(seed)
    (rank,) = functions(code, "rank", anova=anova, relief=relief, rng=random.spawn(1)[0])
    labellings = y[Permutations(Labelled(X, X, y, y, False), random).first(permutations)]

    def hers(labels: Array) -> Array:
        return returned("rank", rank(X.copy(), labels.copy()), d, "feature")

    outcome = Outcome(partner, hers(y), theirs(X, y[None])[0], relevant)
    yield outcome.frame(done=False)
    for start in range(1, len(labellings), _BATCH):
        batch = labellings[start : start + _BATCH]
        for labels, scores in zip(batch, theirs(X, batch), strict=True):
            outcome.permuted.append(expected_intersection_sizes([hers(labels), scores]))
        yield outcome.frame(done=start + _BATCH >= len(labellings))


def anova(X: Array, y: Array) -> Array:
    """The library's ANOVA, for use inside the reader's ranker."""
    return _once(rankers.anova, X, y)


def relief(X: Array, y: Array, **options: int) -> Array:
    """The library's ReliefF, for the same. It takes ``neighbors``."""
    return _once(rankers.relief, X, y, **options)


def _once(ranker: rankers.Ranker, X: Array, y: Array, **options: int) -> Array:
    classes, codes = np.unique(y, return_inverse=True)
    if np.ndim(X) != 2 or np.shape(y) != np.shape(X)[:1] or len(classes) < 2:
        raise ValueError("X needs a row for each label in y, and y needs two or more classes")
    return _core(ranker)(np.asarray(X, float), codes[None], **options)[0]


def _core(ranker: rankers.Ranker) -> Callable[..., Array]:
    at_once = rankers.stacked(ranker)
    assert at_once is not None
    return at_once


@dataclass
class Outcome:
    """Two rankers' scores for the true labels, and their curves for the permutations so far."""

    partner: str
    hers: Array
    theirs: Array
    relevant: Array
    permuted: list[Array] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.d, self.p = len(self.hers), len(self.relevant)
        self.shared = expected_intersection_sizes([self.hers, self.theirs])
        # The axis stops short of d if that would squeeze the peak against its left end.
        longest = min(self.d, max(5 * self.p, 50)) if self.p else self.d
        evenly = np.linspace(0, longest, _LENGTHS + 1)[1:]
        self.n = np.union1d(np.ceil(evenly), [self.p or longest]).astype(int)
        self.found = [relevant_found(s, self.relevant, self.n) for s in (self.hers, self.theirs)]

    def frame(self, *, done: bool) -> Frame:
        """The figure so far. Only a finished one has a verdict."""
        n, p = self.n, self.p
        curves = [series("line", "true labels", INK, n, self.shared[n - 1] / n)]
        facts: dict[str, Any] = {"d": self.d, "p": p}
        # With nothing relevant there is no top p, so the readouts are for a tenth of the features.
        facts["length"] = length = p or int(n[np.searchsorted(n, self.d / 10)])
        facts["share"] = self.shared[length - 1] / length
        facts["precision"] = [found[n == length].item() / length for found in self.found]
        if self.permuted:
            null = summarised(self.permuted)
            model = published_mean(null, p, np.mean(self.found, axis=0), n)
            low, high = (edge[n - 1] / n for edge in null.band)
            curves[:0] = [
                series("band", f"95% of {len(self.permuted)} permutations", PALE, n, low, high),
                series("dotted", "permuted labels", PALE, n, null.mean[n - 1] / n),
                series("dashed", "the paper’s model", RED, n, model / n),
            ]
            errors = model - self.shared[n - 1]
            facts["null_share"] = null.mean[length - 1] / length
            facts["error"] = errors[np.abs(errors).argmax()]
            facts["clearest"], facts["pvalue"] = self._excess()
        curves.insert(0, series("thin", "random lists", PALE, n, n / self.d))
        return {
            "panels": [
                self._against_length("What the two lists share", "fraction shared, k/n", curves),
                *self._truth,
            ],
            "readouts": self._readouts(facts, done),
            "verdict": self._verdict(facts) if done else "",
            "facts": facts,
        }

    def _excess(self) -> tuple[int, float]:
        """The length at which (k - mean k)/√n is largest, and the p-value of that largest value.

        The true labels count as one more permutation, in the mean too, so the test is exact.
        """
        curves = np.array([self.shared, *self.permuted])
        excess = (curves - curves.mean(axis=0)) / np.sqrt(np.arange(1, self.d + 1))
        largest = excess.max(axis=1).round(9)
        return int(excess[0].argmax()) + 1, float(np.mean(largest >= largest[0]))

    def _against_length(self, title: str, label: str, curves: list[Frame]) -> Frame:
        line = series("thin", "", GREEN, [self.p] * 2, [0, 2])
        name = series("text", "", GREEN, [self.p + 0.03 * self.n[-1]], [0.06]) | {"texts": ["p"]}
        return {
            "title": title,
            "x": axis("length of the lists, n", 0, int(self.n[-1])),
            "y": axis(label, 0, 1.03),
            "series": [line, name, *curves] if self.p else curves,
        }

    @cached_property
    def _truth(self) -> list[Frame]:
        """The two panels that need to know which features are relevant."""
        n, (hers, theirs) = self.n, self.found
        precision = [
            series("line", "your ranker", BLUE, n, hers / n),
            series("dashed", self.partner, PURPLE, n, theirs / n),
        ]
        x, y = (_ranks(scores)[:_DOTS] for scores in (self.hers, self.theirs))
        is_relevant = np.isin(np.arange(len(x)), self.relevant)
        ranks = {
            "title": f"The ranks of {'the' if self.d <= _DOTS else f'{_DOTS:,}'} features",
            "x": axis("rank by your ranker (1 is best)", 0, self.d),
            "y": axis(f"rank by {self.partner}", 0, self.d),
            "series": [
                series("points", "irrelevant", f"{PALE}A0", x[~is_relevant], y[~is_relevant]),
                series("points", "relevant", GREEN, x[is_relevant], y[is_relevant]),
            ],
        }
        return [self._against_length("How good each list is", "precision, m/n", precision), ranks]

    def _readouts(self, facts: dict[str, Any], done: bool) -> list[tuple[str, str]]:
        top, (hers, theirs) = f"top\N{NO-BREAK SPACE}{facts['length']:,}", facts["precision"]
        clearest = error = "…"
        if done:
            clearest = f"n = {facts['clearest']:,}" if facts["pvalue"] <= LEVEL else "none"
            error = f"{round(facts['error']):+,}".replace("-", "−").replace("+0", "0")
        return [
            ("truly relevant, p", f"{self.p:,}"),
            ("clearest excess", clearest),
            (f"your precision, {top}", f"{hers:.0%}"),
            (f"{self.partner}’s precision", f"{theirs:.0%}"),
            ("model’s largest error in k", error),
        ]

    def _verdict(self, facts: dict[str, Any]) -> str:
        more = "more" if facts["pvalue"] <= LEVEL else "no more"
        words = (
            f"The two top-{facts['length']:,} lists share {facts['share']:.0%} of their features, "
            f"and {facts['null_share']:.0%} with permuted labels. Over all lengths, the rankers "
            f"agree {more} than luck explains (p-value {facts['pvalue']:.2g}"
        )
        least = round(facts["pvalue"] * (len(self.permuted) + 1)) == 1
        words += f", the least that {len(self.permuted)} permutations allow)." if least else ")."
        if (tied := np.unique(self.hers, return_counts=True)[1].max()) > 1:
            words += (
                f" Your ranker gives as many as {tied:,} features the same score, so each curve is "
                "the mean over all the ways to break the ties."
            )
        if np.array_equal(np.sort(self.hers), np.arange(self.d)):
            words += (
                " Your ranker returned each position once, as argsort does. These were read as "
                "scores, so if they list the features in order, return what you sorted instead."
            )
        return words


def _ranks(scores: Array) -> Array:
    """Each feature's rank, from 1. Tied features share their mean rank."""
    _, group, size = np.unique(-scores, return_inverse=True, return_counts=True)
    return (np.cumsum(size) - (size - 1) / 2)[group]
