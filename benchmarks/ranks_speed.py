"""The speed of the ranks beside other packages. Each row appears if its package is installed."""

import importlib.util
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import ranking_lib as rl
from ranking_lib._core.validation import Array

from .ranks import ENDS, SEED
from .timing import Case


def cases() -> Iterator[Case]:
    yield from _intervals()
    yield from _duels()


def _intervals() -> Iterator[Case]:
    if not importlib.util.find_spec("multiple_inference"):
        return
    from multiple_inference.confidence_set import MarginalRanking, SimultaneousRanking

    random = np.random.default_rng(SEED)
    errors = np.exp(random.normal(0, 0.4, 100))
    scores = random.normal(random.normal(0, 5, 100), errors)

    def ours() -> Array:
        return rl.rank_estimates(scores, errors, rng=0).table.sort_index()[ENDS].to_numpy()

    def theirs() -> Array:
        """With as many draws as we take. `fast=False` makes it step down, as we do."""
        models = [
            kind(scores, np.diag(errors**2)) for kind in (MarginalRanking, SimultaneousRanking)
        ]
        return np.hstack([model.fit(n_samples=4000).conf_int(fast=False) for model in models])

    def agree(found: Array, wanted: Array) -> None:
        assert np.abs(found - wanted).mean() < 0.5, "the ends differ by half a place on average"

    yield Case("both rank intervals, 100 objects", "multiple-inference", 10, ours, theirs, agree)


def _duels() -> Iterator[Case]:
    """Votes in the number and shape of Chatbot Arena's in 2024, with one row for each."""
    random, n, votes = np.random.default_rng(SEED), 129, 1_670_000
    names, truth = np.array([f"model {i:03}" for i in range(n)], object), random.normal(0, 0.7, n)
    first = random.integers(n, size=votes)
    second = (first + random.integers(1, n, votes)) % n
    result = np.digitize(random.logistic(truth[first] - truth[second]), [-0.7, 0.7])
    winner = np.array(["model_b", "tie", "model_a"], object)[result]
    # Every package is quickest on categories, since it need not look up each name.
    columns = {"model_a": names[first], "model_b": names[second], "winner": winner}
    table = pd.DataFrame(columns, dtype="category")
    sides = table["model_a"], table["model_b"]
    work = "1.67 million duels as"

    def ours(*duels: Any, counts: Any = None) -> pd.Series:
        return rl.rank_duels(*duels, counts=counts, advantage=False, rng=0).table["estimate"]

    def agree(found: pd.Series, wanted: pd.Series) -> None:
        """The peers maximise the likelihood, and Firth's correction moves a score by up to 2e-4."""
        assert (found - wanted + wanted.mean()).abs().max(skipna=False) < 3e-4, "the scores differ"

    from_categories = partial(ours, *sides, result / 2)
    if importlib.util.find_spec("evalica"):
        import evalica

        kinds = np.array([evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X], object)
        winners = kinds[result].tolist()

        def by_evalica(*duels: Any, index: pd.Index | None = None) -> pd.Series:
            return np.log(evalica.bradley_terry(*duels, winners, index=index).scores)

        # Without an index, evalica first makes a pass in Python to collect the names.
        theirs = partial(by_evalica, *sides, index=sides[0].cat.categories)
        yield Case(f"{work} categories", "evalica", 1, from_categories, theirs, agree)
        lists = names[first].tolist(), names[second].tolist()
        calls = partial(ours, *lists, (result / 2).tolist()), partial(by_evalica, *lists)
        yield Case(f"{work} lists of names", "evalica", 1, *calls, agree)

    if importlib.util.find_spec("arena_rank"):
        from arena_rank.models.bradley_terry import BradleyTerry
        from arena_rank.utils.data_utils import PairDataset

        def by_arena_rank(data: Any = None) -> pd.Series:
            fit = BradleyTerry(n).compute_ratings_and_cis(data or PairDataset.from_pandas(table))
            return pd.Series(np.asarray(fit["ratings"]) * np.log(10) / 400, fit["competitors"])

        yield Case(f"{work} categories", "arena-rank", 3, from_categories, by_arena_rank, agree)
        # Most of its time goes on counting like votes, so both are also timed on the counts.
        data = PairDataset.from_pandas(table)
        duels = *names[np.asarray(data.pairs).T], np.asarray(data.outcomes)
        calls = partial(ours, *duels, counts=np.asarray(data.counts)), partial(by_arena_rank, data)
        yield Case(f"{work} counts", "arena-rank", None, *calls, agree)
