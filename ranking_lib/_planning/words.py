"""A plan in words. The printed result, the command and the report all take theirs from here."""

import math

import numpy as np

from .._core.words import some
from .findings import Findings
from .posterior import DRAWS
from .scoring import FEW_UNITS, ORDINARY_KURTOSIS, Scorer
from .signal import LEVEL, NULL_DRAWS

_UNEQUAL = 1.05  # Noise variance this many times Fisher's is worth a note.
_HALVES_MISS = 0.05  # A smaller miss is not worth a note, however sure it is.
_SHORT_LIST = 20  # Below this, the paper's Gaussian distribution of the overlap is too coarse.
_LEADERS, _LEAD_RATIO, _LEAD_SDS = 10, 1.5, 4  # "Far ahead" is this far beyond the tenth best.

_PRIORS = {
    "empirical": "a fitted mixture of Gaussians",
    "both": "a Gaussian in half of them and a fitted mixture of Gaussians in the rest",
}


def conclusion(plan: Findings) -> str:
    """Any warning, what the list is worth now, and what to plan for."""
    sentences = [plan.warning, _recommendation(plan) if plan.detected else _no_signal(plan)]
    if plan.n_samples < FEW_UNITS:
        sentences.append("So small a pilot gives only a rough answer.")
    return " ".join(sentences).strip()


def summary(plan: Findings) -> list[tuple[str, str]]:
    """The rows of the printed result."""
    low, high = plan.sigma_q2_interval
    verdict = "detected" if plan.detected else "not detected"
    options = {**plan.options, "covariates": some(plan.options["covariates"], 20), "rng": plan.seed}
    rows = {
        "WARNING": plan.warning,
        "now": f"with {plan.n_samples:,} samples, {_now(plan)}",
        "target": _target(plan),
        "samples needed": _need(plan) if plan.detected else "unknown, as no signal was detected",
        "signal": f"{verdict} (p = {plan.pvalue:.2g}); σ_q² = {plan.sigma_q2:.3g} "
        f"(95% interval {low:.3g} to {high:.3g})",
        "two halves share": "{:.1%} observed, {:.1%} predicted, ".format(*plan.split_half)
        + f"{len(plan.features) / plan.n_features:.1%} for random lists",
        "best features": some(plan.features.index[:5]),
        "options": ", ".join(f"{k}={value}" for k, value in options.items() if _said(k, value)),
    }
    notes = [("note", note) for note in plan.notes if note != plan.warning]
    return [(label, text) for label, text in rows.items() if text] + notes


def warning(raw_counts: bool, plug_in_rejected: bool, default_need: float) -> str:
    """What undermines a whole plan, if anything does."""
    if raw_counts:
        return (
            "The table looks like raw counts, and was taken as it is, so sequencing depth and a "
            "few samples may decide the list. If they are counts, set counts=True (--counts)."
        )
    if plug_in_rejected:
        return (
            "A Gaussian prior does not fit the best scores, so the paper's formula is unreliable "
            f"here. The default prior follows the data, and needs {_spelled(default_need)} samples."
        )
    return ""


def doubts(plan: Findings, scorer: Scorer, misfit: int, halves_sd: float) -> list[str]:
    """The notes on how far to believe a plan. `misfit` is from `Posterior.rejects_gaussian`."""
    notes = [plan.warning] if plan.warning else []
    plug_in = plan.options["prior"] == "gaussian"
    if not plan.detected:
        notes.append("No detectable signal, so the list should not be reported as a finding.")
    if misfit < 0 and not scorer.small:
        notes.append(
            "The best features score unusually alike. If their true scores are nearly tied, even "
            "the upper end of the interval may be too few samples. A longer list is safer."
        )
    if (inflation := (scorer.null_error / scorer.scale.sd(scorer.n)) ** 2) > _UNEQUAL:
        notes.append(
            f"The samples with the rarer outcomes vary more than the rest, which adds "
            f"{inflation - 1:.0%} to the variance of the noise. The "
            f"{'test' if plug_in else 'plan'} allows for it; σ_q² does not."
        )
    observed, predicted = plan.split_half
    if not scorer.small and abs(observed - predicted) > max(_HALVES_MISS, 2 * halves_sd):
        notes.append(
            f"The forecast misses the overlap between halves ({predicted:.0%} against "
            f"{observed:.0%} observed), so trust its other figures less."
        )
    if plug_in and len(plan.features) < _SHORT_LIST:
        notes.append("The paper's Gaussian approximation is rough for so short a list.")
    if not scorer.small and (far := _far_ahead(plan, scorer)):
        notes.append(
            f"Far ahead of the rest: {some(plan.features.index[:far])}. Check for a leak, such as "
            "a clinical column or a measure derived from the outcome."
        )
    return notes


def methods(plan: Findings) -> str:
    """A paragraph that another statistician could follow."""
    options, outcome = plan.options, "the outcome"
    if options["time"]:
        outcome = "the martingale residuals of a Cox model without the feature"
    if options["covariates"]:
        outcome += f", adjusted for {some(options['covariates'], 20)}"
    seed = "" if plan.seed is None else f", seed {plan.seed}"
    finding = _no_signal(plan)
    if plan.detected:
        finding = (
            f"Signal was detected (p = {plan.pvalue:.2g}). At the pilot's size, {_now(plan)}. The "
            f"number of samples needed for {_target(plan)} is {_need(plan)}."
        )
    sentences = [
        f"A pilot of {plan.n_samples:,} samples and {plan.n_features:,} features was analysed with "
        f"ranking-lib {plan.version}{seed}, after Zuk, Ein-Dor and Domany's Ranking Under "
        "Uncertainty.",
        *plan.preparation,
        f"Features were ranked by the {'size of the ' if options['absolute'] else ''}Fisher "
        f"transform of their correlation with {outcome}, and the top {len(plan.features):,} kept.",
        f"The mean squared and the largest correlation were tested against {NULL_DRAWS:,} random "
        f"sign flips{' and rotations' if plan.small else ''}.",
        _forecast(plan),
        finding,
        plan.warning,
    ]
    return " ".join(sentences).strip()


def _forecast(plan: Findings) -> str:
    if plan.fit == "gaussian":
        return (
            "True scores were taken as Gaussian, and their noise as equal and independent. The "
            "interval spans the uncertainty of their variance, and the empirical Bayes interval."
        )
    noise = "correlated as in the pilot and its tails corrected for kurtosis"
    shared = ", for the errors that features share"
    rare = (
        f" Any feature with a kurtosis of {ORDINARY_KURTOSIS} or more had its Wald standard error "
        "in half of the draws, and its standard error under the null hypothesis in the rest. The "
        "forecast evaluated that feature's standard error at its drawn score."
    )
    if plan.small:
        noise, shared = "taken as Gaussian and independent", ""
    return (
        f"The overlap was forecast in {DRAWS} empirical Bayes draws of the true scores, whose "
        f"prior was {_PRIORS[plan.fit]}, with the features' noise {noise}. The draws allow for "
        f"the pilot's realised noise{shared} and, by a parametric bootstrap, for the shape of the "
        f"mixture.{rare if plan.detected and not plan.small else ''}"
    )


def _no_signal(plan: Findings) -> str:
    return (
        f"No detectable signal (p = {plan.pvalue:.2g}, where {LEVEL} or less counts as detected). "
        f"These {plan.n_samples:,} samples give no assurance that the top {len(plan.features):,} "
        "is better than a random list, and the pilot supports no sample size."
    )


def _recommendation(plan: Findings) -> str:
    (least, most), best, goal = plan.samples_interval, plan.samples, _target(plan)
    k = len(plan.features)
    right = f"about {k * plan.curve.overlap[plan.n_samples]:,.0f} of your top {k:,}"
    now = f"With {plan.n_samples:,} samples, expect {right} to be in {_other_list(plan)}."
    if most <= plan.n_samples:
        return f"{now} The study is already large enough for {goal}: about {best:,} would do."
    if best == math.inf:
        hope = f"It may take {least:,} or many more" if least < math.inf else "None is enough"
        return (
            f"{now} There is signal, but no number of samples can be promised for {goal}. {hope}: "
            "the list may be longer than the signal reaches, or the target too strict."
        )
    guess = f"Getting {goal} takes about {best:,} samples"
    if best <= plan.n_samples:
        guess = f"The study is probably large enough already for {goal}, which takes about {best:,}"
    safe = f"To be safe, plan for {most:,}."
    if most == math.inf:
        safe = "No number is safe: the pilot cannot rule out far more."
    return f"{now} {guess}, at a best guess. {safe}"


def _now(plan: Findings) -> str:
    now = plan.curve.loc[plan.n_samples]
    return (
        f"about {now.overlap:.0%} of the list is in {_other_list(plan)} (95% interval "
        f"{now.low:.0%} to {now.high:.0%})"
    )


def _need(plan: Findings) -> str:
    return "{} (95% interval {} to {})".format(
        *map(_spelled, (plan.samples, *plan.samples_interval))
    )


def _far_ahead(plan: Findings, scorer: Scorer) -> int:
    keys = np.abs(scorer.scores) if plan.options["absolute"] else scorer.scores
    best = np.sort(keys)[-_LEADERS:]
    return int(np.sum(best > max(_LEAD_RATIO * best[0], best[0] + _LEAD_SDS * scorer.null_error)))


def _target(plan: Findings) -> str:
    overlap, probability = plan.options["overlap"], plan.options["probability"]
    return f"an overlap of {100 * overlap:g}% with probability {probability:g}"


def _other_list(plan: Findings) -> str:
    replicate = plan.options["against"] == "replicate"
    return "the list of a second study of the same size" if replicate else "the true list"


def _said(option: str, value: object) -> bool:
    """Whether an option is worth printing: the parts of a design only when they are used."""
    return bool(value) if option in ("time", "covariates", "counts") else value is not None


def _spelled(samples: float) -> str:
    return f"{samples:,}" if samples < math.inf else "infinite"
