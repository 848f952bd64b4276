"""A plan in words. The printed result, the command and the report all take theirs from here."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._core.words import abridged
from .posterior import DRAWS
from .scoring import Scorer
from .signal import LEVEL, NULL_DRAWS
from .target import Target

if TYPE_CHECKING:
    from .plan import Plan

_UNEQUAL = 1.05  # Noise variance this many times Fisher's is worth a note.
_LEADERS, _LEAD_RATIO, _LEAD_SDS = 10, 1.5, 4  # "Far ahead" is this far beyond the tenth best.


def conclusion(plan: "Plan") -> str:
    """Any warning, what the list is worth now, what to plan for, and what that assumes."""
    rough = "So small a pilot gives only a rough answer." if plan.small else ""
    return f"{plan.warning} {_no_size(plan) or _recommendation(plan)} {rough}".strip()


def summary(plan: "Plan") -> list[tuple[str, str]]:
    """The rows of the printed result."""
    low, high = plan.sigma_q2_interval
    verdict = "detected" if plan.detected else "not detected"
    condition = "" if plan.detected else "only if there is an undetected signal: "
    obstacle = "the split halves reject the forecast" if plan.detected else "no signal was detected"
    options = {
        **plan.options,
        "covariates": abridged(plan.options["covariates"], 20),
        "rng": plan.seed,
    }
    unused = [name for name in ("time", "covariates", "counts") if not options[name]]
    said = (f"{k}={value}" for k, value in options.items() if k not in unused and value is not None)
    rows = {
        "WARNING": plan.warning,
        "now": "" if plan.refuted else f"{condition}with {plan.n_samples:,} samples, {_now(plan)}",
        "target": _target(plan),
        "samples needed": f"unknown, as {obstacle}" if _no_size(plan) else _need(plan),
        "signal": f"{verdict} (p = {plan.pvalue:.2g}); σ_q² = {plan.sigma_q2:.3g} "
        f"(95% interval {low:.3g} to {high:.3g})",
        "two halves share": "{:.1%} observed, {:.1%} predicted, ".format(*plan.split_half)
        + f"{len(plan.features) / plan.n_features:.1%} for random lists",
        "best features": abridged(plan.features.index[:5]),
        "options": ", ".join(said),
    }
    notes = [("note", note) for note in plan.notes if note != plan.warning]
    return [(label, text) for label, text in rows.items() if text] + notes


def misfit(default_need: float) -> str:
    """The warning for a user who asks for the paper's formula, and whose data reject its prior."""
    return (
        "A Gaussian prior does not fit the best scores, so the paper's formula is unreliable "
        f"here. The default prior follows the data, and needs {_spelled(default_need)} samples."
    )


def remarks(scorer: Scorer, target: Target, listed: pd.Index, detected: bool) -> list[str]:
    """What is unusual in the scores. `listed` has the names of the best features, in order."""
    notes = []
    if not detected:
        notes.append("No detectable signal, so the list should not be reported as a finding.")
    if (inflation := (scorer.null_error / scorer.scale.sd(scorer.n)) ** 2) > _UNEQUAL:
        notes.append(
            f"The samples with the rarer outcomes vary more than the rest, which adds "
            f"{inflation - 1:.0%} to the variance of the noise. The test and the intervals allow "
            "for it. The paper's estimate of σ_q² counts it as signal."
        )
    best = np.sort(target.key(scorer.scores))[-_LEADERS:]
    far = np.sum(best > max(_LEAD_RATIO * best[0], best[0] + _LEAD_SDS * scorer.null_error))
    if far and not scorer.small:
        notes.append(
            f"Far ahead of the rest: {abridged(listed[:far])}. Check for a leak, such as a "
            "clinical column or a measure derived from the outcome."
        )
    return notes


def methods(plan: "Plan") -> str:
    """A paragraph that another statistician could follow."""
    options, outcome = plan.options, "the outcome"
    if options["time"]:
        outcome = "the martingale residuals of a Cox model without the feature"
    if options["covariates"]:
        outcome += f", adjusted for {abridged(options['covariates'], 20)}"
    seed = "" if plan.seed is None else f", seed {plan.seed}"
    finding = _no_size(plan) or (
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
        f"The mean squared and the largest correlation were tested against {NULL_DRAWS:,} or more "
        f"random sign flips{' and rotations' if plan.small else ''}.",
        _forecast(plan),
        finding,
        plan.warning,
    ]
    return " ".join(sentences).strip()


def _forecast(plan: "Plan") -> str:
    if plan.fit == "gaussian":
        return (
            "True scores were taken as Gaussian, and their noise as equal and independent. The "
            "interval spans the uncertainty of their variance, and the empirical Bayes interval."
        )
    noise = (
        "The draws allow for the errors that features share. Any that is far from Gaussian had its "
        "Wald standard error in half of the draws, and its null standard error in the rest."
    )
    if plan.small or not plan.detected:
        noise = f"The noise was taken as {'Gaussian and independent' if plan.small else 'equal'}."
    return (
        f"The overlap was forecast in {DRAWS} empirical Bayes draws of the true scores, given the "
        f"pilot's realised noise. Their priors were {'a Gaussian and ' * (plan.fit == 'both')}"
        f"mixtures of Gaussians with a parametric bootstrap, weighted by their fit. {noise}"
    )


def _no_size(plan: "Plan") -> str:
    """Why the pilot supports no sample size. It is empty if the pilot does support one."""
    if not plan.detected:
        return (
            f"No detectable signal (p = {plan.pvalue:.2g}, where {LEVEL} or less counts as "
            f"detected). These {plan.n_samples:,} samples give no assurance that their list is "
            "better than a random one, and the pilot supports no sample size."
        )
    refutation = (
        "There is signal, but the lists from two halves of the pilot share {:.0%}, where the "
        "forecast says {:.0%}. So the forecast is rejected, and the pilot supports no sample size."
    )
    return refutation.format(*plan.split_half) if plan.refuted else ""


def _recommendation(plan: "Plan") -> str:
    (least, most), best, goal = plan.samples_interval, plan.samples, _target(plan)
    k = len(plan.features)
    right = f"about {k * plan.curve.overlap[plan.n_samples]:,.0f} of your top {k:,}"
    now = f"With {plan.n_samples:,} samples, expect {right} to be in {_other_list(plan)}."
    if best == math.inf:
        hope = f"It may take {least:,} or many more" if least < math.inf else "None is enough"
        return (
            f"{now} There is signal, but no number of samples can be promised for {goal}. {hope}: "
            "the true scores at the end of the list may be tied, or the target too strict."
        )
    guess = f"{now} Getting {goal} takes about {best:,} samples, at a best guess."
    if most == math.inf:
        return f"{guess} No number is safe: the pilot cannot rule out tied true scores."
    assumed = (
        "no near ties among the best true scores, other than any that the pilot shows, and roughly "
        "Gaussian noise, which very rare features lack. A very strong signal may need fewer"
    )
    if plan.fit == "gaussian":
        assumed = "Gaussian true scores, and a list long enough for a Gaussian overlap"
    safe = "The study is already large enough"
    if most > plan.n_samples:
        safe = f"To be safe, plan for {most:,}"
    return f"{guess} {safe}. This assumes {assumed}."


def _now(plan: "Plan") -> str:
    now = plan.curve.loc[plan.n_samples]
    interval = f"95% interval {now.low:.0%} to {now.high:.0%}"
    return f"about {now.overlap:.0%} of the list is in {_other_list(plan)} ({interval})"


def _need(plan: "Plan") -> str:
    least, most = map(_spelled, plan.samples_interval)
    return f"{_spelled(plan.samples)} (95% interval {least} to {most})"


def _target(plan: "Plan") -> str:
    overlap, probability = plan.options["overlap"], plan.options["probability"]
    return f"an overlap of {100 * overlap:g}% with probability {probability:g}"


def _other_list(plan: "Plan") -> str:
    replicate = plan.options["against"] == "replicate"
    return "the list of a second study of the same size" if replicate else "the true list"


def _spelled(samples: float) -> str:
    return f"{samples:,}" if samples < math.inf else "infinite"
