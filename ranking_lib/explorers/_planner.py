"""An explorer of how many samples a gene list needs."""

import math

import numpy as np
from numpy.polynomial import chebyshev, polyutils
from scipy import special, stats

from .. import NoisyRanking, load_cohort, required_samples
from .._core.arrays import standardised
from .._core.validation import Array
from .._model.theory.methods import LEAST_SPREAD
from ..plotting import BLUE, RED
from ._explorer import INK, Axis, Computed, Control, Explorer, Series

PRESETS = {
    "van de Vijver": "DBCD",
    "Rosenwald": "DLBCL",
    "van 't Veer": "vdv",
    "AML_Bull": "AML_Bull",
    "gse3143": "gse3143",
    "gse1992": "gse1992",
}
SIGNALS = (0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3)
GENES = (1000, 2000, 5000, 10_000, 20_000, 25_000, 50_000)
TARGETS = (0.25, 0.5, 0.75, 0.8, 0.9)
PROBABILITIES = (0.5, 0.8, 0.9, 0.95)
ONE_PERCENT = "1% of N"  # The paper's list, and that of the chapter's tables.
AGAINST = {"the truth": "truth", "a replicate": "replicate"}
# The ranges of σ/σ_q and of K/N that the page covers, and the nodes at which each is interpolated.
RATIOS, SHARES = (0.002, 100), (5e-6, 0.5)
NODES = (72, 18)
_SCORES = stats.norm()


def planner() -> Explorer:
    """How many samples a top-K gene list needs, with real cohorts as presets.

    The answers are those of `required_samples`. Where its Gaussian approximation is unreliable, as
    it is for a short list, the explorer gives no number. Needs the ``cohorts`` extra.
    """
    cohorts = {label: _signal_and_genes(name) for label, name in PRESETS.items()}
    signals, sizes = zip(*cohorts.values(), strict=True)
    signal = Control("Signal, σ_q", sorted({*SIGNALS, *signals}), signals[0], ".3f", (0.01, 1))
    genes = Control("Genes, N", sorted({*GENES, *sizes}), sizes[0], ",d", (500, 1_000_000))
    k = Control("List, K", [ONE_PERCENT, 20, 50, 70, 100, 200], ONE_PERCENT, ",d", (5, 500_000))
    target = Control("Target overlap", TARGETS, 0.5, ".0%", (0.01, 0.99))
    probability = Control("Probability", PROBABILITIES, 0.95, ".0%", (0.5, 0.999))
    against = Control("Overlap with", list(AGAINST), "the truth")
    as_in_table = {control: control.start for control in (k, target, probability, against)}

    # The starting setting, for the picture in print.
    length, n = round(sizes[0] / 100), np.geomspace(4, 1e5, 61)
    needed = required_samples(sigma_q=signals[0], n_objects=sizes[0], k=length, method="gaussian")
    ratios = 1 / (signals[0] * np.sqrt(n - 3))
    mean, spread = np.transpose([_moments(ratio, length / sizes[0], "truth") for ratio in ratios])
    reached = np.clip(mean - special.ndtri(0.95) * spread / math.sqrt(length), 0, 1)
    x, goal = Computed("n", n), Computed("target", [0.5, 0.5])
    return Explorer(
        "How many samples does a gene list need?",
        "Pick a cohort or type your own values. Ask for overlap with a replicate, and the study "
        "must be larger. Halve the signal from 0.1 to 0.05, and it must be about four times as "
        "large. This is the paper's model, with Gaussian scores and independent noise. Its "
        "Gaussian approximation fails if the list is too short for the target, and the explorer "
        "then gives no number. For the exact one, against the truth, call required_samples.",
        [signal, genes, k, target, probability, against],
        Axis("samples, n", Computed("limits", (4, 1e5)), True),
        Axis("overlap of the top K, f", (0, 1.02)),
        [
            Series("dotted", "target", INK, [1, 1e10], goal),
            Series("line", "reached with that probability", RED, x, Computed("reached", reached)),
            Series("dashed", "mean overlap", BLUE, x, Computed("mean", mean)),
            Series("marker", "", RED, Computed("answer", [needed]), Computed("target", [0.5])),
        ],
        [
            ("in the list", Computed("length", f"{length} genes")),
            ("needed", Computed("needed", f"{needed:,} samples")),
        ],
        {label: {signal: s, genes: size} | as_in_table for label, (s, size) in cohorts.items()},
        name="planner",
        data={
            "ratios": RATIOS,
            "shares": SHARES,
            "leastSpread": LEAST_SPREAD["gaussian"],
            "surfaces": {label: _surfaces(name).tolist() for label, name in AGAINST.items()},
        },
    )


def _moments(ratio: float, share: float, against: str) -> tuple[float, float]:
    """The overlap's mean, and √K times its sd. Both depend only on σ/σ_q and on K/N."""
    n = 10**12
    model = NoisyRanking(_SCORES, ratio, n_objects=n, absolute=True, against=against)
    overlap = model.overlap(round(share * n), method="gaussian")
    return overlap.mean(), overlap.std() * math.sqrt(share * n)


def _surfaces(against: str) -> Array:
    """Chebyshev coefficients of the two `_moments`, in the logarithms of σ/σ_q and of K/N."""
    points = [chebyshev.chebpts1(count) for count in NODES]
    ratios, shares = (
        np.exp(polyutils.mapdomain(x, [-1, 1], np.log(ends)))
        for x, ends in zip(points, (RATIOS, SHARES), strict=True)
    )
    values = np.array([[_moments(ratio, share, against) for share in shares] for ratio in ratios])
    rows, columns = (np.linalg.inv(chebyshev.chebvander(x, len(x) - 1)) for x in points)
    return (rows @ np.moveaxis(values, -1, 0) @ columns.T).round(12)


def _signal_and_genes(name: str) -> tuple[float, int]:
    """The paper's estimate of σ_q: the variance of the Fisher scores, less that of their noise."""
    study = load_cohort(name)
    X, y = standardised(study.data.to_numpy()), standardised(np.array(study.outcome, float))
    scores = np.arctanh(y @ X / len(y))
    return math.sqrt(scores.var(ddof=1) - 1 / (len(y) - 3)), len(scores)
