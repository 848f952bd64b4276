"""The last step of every way in: add the posterior to the intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from .._core.arrays import membership
from .._core.validation import Array
from .forecast import Forecast
from .gaps import Gaps
from .inputs import Options
from .intervals import MOST_PAIRED, Intervals
from .likelihood import Gaussian
from .posterior import Posterior
from .result import Ranks
from .scores import Scores

_DRAWS = (1000, 10_000)  # Fewest and most. A probability has an sd of at most 1/(2√draws).
_OBJECT_DRAWS = 1_000_000  # Objects × draws, between those limits.
_SCOUTS = 20  # Draws that show which objects of a long table are too far behind to draw again.
_FEW_GROUPS = 10  # A table with more groups counts as long, since most are then far behind.


def summarise(
    estimates: pd.Series,
    errors: Array,
    tested: Scores,
    intervals: Intervals,
    data: Gaussian,
    options: Options,
    notes: list[str],
    tests: str,
    unit: float = 1,
) -> Ranks:
    """The scores in `tested` and `data` are in multiples of `unit`.

    `tests` says how pairs were compared.
    """
    n, k, rng = len(estimates), options.k, options.rng
    posterior = Posterior.fit(data, intervals.groups)
    repeats = int(np.clip(_OBJECT_DRAWS / n, *_DRAWS))
    chance = _chances(posterior, intervals, options, repeats)
    rank = stats.rankdata(-options.merit(estimates.to_numpy()), "min").astype(int)
    columns = {"estimate": estimates.to_numpy(), "error": errors, "rank": rank}
    columns |= dict(zip(Intervals._fields[:4], intervals, strict=False))
    columns |= {"shrunk": unit * posterior.mean(), "chance": chance}
    order = np.lexsort((-chance, rank))
    table = pd.DataFrame(columns, estimates.index).iloc[order]
    notes = [*notes, f"{tests} {intervals.method}"]
    if posterior.tied > 0.05 and intervals.contends.sum() > 1 and intervals.joint_low.max() == 1:
        notes.append("The estimates differ little more than their errors explain: all may be tied.")
    methods = (
        f"We ranked {n:,} objects with ranking_lib, and found {100 * options.confidence:g}% "
        f"confidence intervals for their true ranks (Mogstad et al. 2024). {tests} "
        f"{intervals.method} The contenders for first place are a confidence set for the best "
        "(Gupta 1965). Shrunk estimates and probabilities are from empirical Bayes, applied "
        "within each group of objects that the tests separate from the rest. It averages over a "
        "tie (prior probability 0.1), Gaussian priors (a uniform shrinkage prior on their sd, with "
        "a median of three times the median error, and for rates of at most 0.5 in log odds) and a "
        f"Gaussian mixture (Akaike weight), with {repeats:,} posterior draws."
    )
    seed = int(rng.integers(2**63))
    return Ranks(
        table,
        float(table["chance"].iloc[:k].mean()),
        k,
        options.ascending,
        options.absolute,
        options.confidence,
        tuple(notes),
        contenders=table.index[intervals.contends[order]].tolist(),
        methods=methods,
        _gaps=Gaps(estimates, tested, intervals.z, unit, seed),
        _forecast=Forecast(posterior.untied(), options, unit, seed),
    )


def _chances(posterior: Posterior, intervals: Intervals, options: Options, repeats: int) -> Array:
    """Each object's probability of being in the top k.

    The tests need no prior, so they prevail: what they rule out keeps a probability of at most
    1 − confidence. If the posterior gives it more, enough of the draws are made to obey the tests.
    """
    k, level = options.k, 1 - options.confidence
    ruled_out, certain = intervals.low > k if k > 1 else ~intervals.contends, intervals.high <= k

    def in_top(posterior: Posterior, head_start: Array | float = 0) -> Array:
        merits = (options.merit(b) + head_start for b, _ in posterior.draws(repeats, options.rng))
        return np.divide(sum(membership(batch, k).sum(axis=0) for batch in merits), repeats)

    if len(certain) > MOST_PAIRED or len(posterior.groups) > _FEW_GROUPS:
        scouts = np.vstack([truths for truths, _ in posterior.draws(_SCOUTS, options.rng)])
        spare = min(len(certain) // 100, _SCOUTS, len(certain) - k)
        near = posterior.near(scouts, replace(options, k=k + spare))
        (fewer, kept), chance = posterior.marginal(near), np.zeros(len(near))
        chance[kept] = in_top(fewer)
    else:
        chance = in_top(posterior)
    against = np.max([chance[ruled_out].sum() / k, *chance[ruled_out], *(1 - chance[certain])])
    if against <= level:
        return chance
    obedient = in_top(posterior, np.select([ruled_out, certain], [-np.inf, np.inf]))
    return obedient + level / against * (chance - obedient)
