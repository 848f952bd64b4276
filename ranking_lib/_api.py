"""The public names."""

from ._combining.corrected import FittedCurve
from ._combining.experiment import Experiment, make_experiment
from ._combining.null import NullCurve
from ._combining.rankers import anova, relief
from ._combining.relevant import estimate_relevant
from ._combining.result import RelevantFeatures
from ._combining.scoring import null_curve
from ._core.measures import intersection_curve, pair_agreement, top_k_overlap
from ._data.cohorts import load_cohort
from ._data.estimates import Estimates, read_estimates
from ._data.reading import read_study
from ._data.study import Study
from ._lists.compare import compare_lists
from ._lists.result import ListComparison
from ._model.intersection import intersection_law
from ._model.laws import DiscreteLaw, Law
from ._model.ranking import NoisyRanking
from ._model.simulation.repeats import Simulation
from ._model.sweep import simulate_ranking
from ._planning.plan import Plan, SplitHalf
from ._planning.planner import plan_study
from ._planning.sample_size import required_samples
from ._ranks.duels import rank_duels
from ._ranks.estimates import rank_estimates
from ._ranks.means import rank_means
from ._ranks.rates import rank_rates
from ._ranks.result import Ranks

__all__ = [
    "DiscreteLaw",
    "Estimates",
    "Experiment",
    "FittedCurve",
    "Law",
    "ListComparison",
    "NoisyRanking",
    "NullCurve",
    "Plan",
    "Ranks",
    "RelevantFeatures",
    "Simulation",
    "SplitHalf",
    "Study",
    "anova",
    "compare_lists",
    "estimate_relevant",
    "intersection_curve",
    "intersection_law",
    "load_cohort",
    "make_experiment",
    "null_curve",
    "pair_agreement",
    "plan_study",
    "rank_duels",
    "rank_estimates",
    "rank_means",
    "rank_rates",
    "read_estimates",
    "read_study",
    "relief",
    "required_samples",
    "simulate_ranking",
    "top_k_overlap",
]
