"""How far noise moves a ranking: the library behind the book *Ranking Under Uncertainty*."""

from ._basics.measures import intersection_curve, pair_agreement, top_k_overlap
from ._studies.cohorts import load_cohort

__all__ = [
    "intersection_curve",
    "load_cohort",
    "pair_agreement",
    "top_k_overlap",
]
