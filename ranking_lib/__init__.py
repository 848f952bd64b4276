"""How far noise moves a ranking: the library behind the book *Ranking Under Uncertainty*."""

from ._basics.measures import intersection_curve, pair_agreement, top_k_overlap
from ._basics.rankers import anova, relief
from ._model import NoisyRanking, simulate_ranking
from ._simulation.experiment import make_experiment
from ._studies.cohorts import load_cohort
from ._studies.null import null_curve
from ._studies.plan import plan_study
from ._studies.reading import read_study
from ._studies.relevant import estimate_relevant
from ._studies.samples import required_samples
from ._theory.intersection import intersection_law

__all__ = [
    "NoisyRanking",
    "anova",
    "estimate_relevant",
    "intersection_curve",
    "intersection_law",
    "load_cohort",
    "make_experiment",
    "null_curve",
    "pair_agreement",
    "plan_study",
    "read_study",
    "relief",
    "required_samples",
    "simulate_ranking",
    "top_k_overlap",
]
