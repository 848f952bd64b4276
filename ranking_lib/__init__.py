"""How far noise moves a ranking: the library behind the book *Ranking Under Uncertainty*."""

from ._basics.measures import intersection_curve, pair_agreement, top_k_overlap

__all__ = [
    "intersection_curve",
    "pair_agreement",
    "top_k_overlap",
]
