"""The result of ranking a table."""

import textwrap
from dataclasses import KW_ONLY, dataclass
from typing import Any

import pandas as pd

from .._core.result import Result
from .._core.validation import one_of, whole_number
from .._core.words import abridged
from . import words
from .figure import MOST_NAMED, chart
from .forecast import Forecast, checked_goal
from .gaps import Difference, Gaps


@dataclass(frozen=True, repr=False, eq=False)
class Ranks(Result):
    """A league table that says how far to trust it.

    Attributes
    ----------
    table : DataFrame
        A row for each label, with rank 1 first. Its columns are listed in the notes below.
    contenders : list
        The labels that could be first, in the table's order. This is a confidence set for the
        best, by Gupta's subset selection, and needs no prior.
    overlap : float
        The expected share of the table's first `k` rows that are in the true top `k`.
    k : int
        The length of the top list.
    ascending : bool
        Whether the lowest has rank 1.
    absolute : bool
        Whether the objects are ranked by size, whatever the sign.
    confidence : float
        The confidence level of the intervals and of the contenders.
    notes : tuple of str
        What was dropped, and which tests were used.
    caveats : tuple of str
        What the answer assumes or leaves out. The printed answer ends with these.
    advantage : tuple or None
        For duels, what it is worth to be the first side, in log odds. It has the fields that
        `difference` returns.
    methods : str
        A paragraph for the methods section of a paper.

    Notes
    -----
    The columns of `table` are these.

    - ``estimate``, its standard ``error``, and its ``rank``. Equal estimates share a rank.
    - ``low``, ``high``: a confidence interval for the true rank of an object named in advance.
    - ``joint_low``, ``joint_high``: simultaneous intervals, which hold for all objects at once.
    - ``shrunk``: the posterior mean of the true score.
    - ``chance``: the posterior probability of being in the true top `k`. It sums to `k`.

    The intervals and the contenders need no prior, and the chapter ``rank-intervals`` derives
    them. The last two columns and `overlap` rest on a prior that is fitted to the table by
    empirical Bayes, as the chapter ``best-list`` derives. Where the prior and the tests disagree,
    the tests prevail: what they rule out has a ``chance`` of at most 1 − `confidence`.

    References
    ----------
    Gupta, S. S. (1965). On some multiple decision (selection and ranking) rules. Technometrics,
    7, 225-245.

    Henderson, N. C. and Newton, M. A. (2016). Making the cut: improved ranking and selection for
    large-scale inference. Journal of the Royal Statistical Society B, 78, 781-804.
    """

    table: pd.DataFrame
    overlap: float
    k: int
    ascending: bool
    absolute: bool
    confidence: float
    notes: tuple[str, ...]
    _: KW_ONLY
    contenders: list[Any]
    methods: str
    caveats: tuple[str, ...] = ()
    advantage: Difference | None = None
    _gaps: Gaps
    _forecast: Forecast

    def difference(self, a: Any, b: Any) -> Difference:
        """The score of the object labelled `a`, less that of `b`.

        Returns
        -------
        tuple
            The gap's ``estimate``, its standard ``error``, and its ``interval`` at the table's
            `confidence`. The error allows for pairing, so it can be far smaller than either
            object's own. The interval is for one pair that was named in advance.
        """
        return self._gaps.between(a, b, self.confidence)

    def data_needed(
        self, overlap: float = 0.5, probability: float = 0.95, tolerance: float = 0
    ) -> float:
        """How much data a new study needs, to get a share of the top `k` right.

        Parameters
        ----------
        overlap : float
            The share of the new study's top `k` that must be right.
        probability : float
            How probable that must be, from 0.0004 to 0.9996.
        tolerance : float
            An indifference zone, in the units of the estimates. An object counts as right if its
            true score is within this distance of the true top `k`.

        Returns
        -------
        float
            A multiple of the present data: at 4, every error is half as large. It is 0 if a list
            drawn at random would do. It supposes that the objects are not exactly tied, since
            any choice among tied objects is right. With no `tolerance`, most of it can go on gaps
            that are too small to matter. Past a million it is infinite.

        Notes
        -----
        The method is posterior predictive simulation, which the chapter ``number-one`` derives.

        References
        ----------
        Bechhofer, R. E. (1954). A single-sample multiple decision procedure for ranking means of
        normal populations with known variances. Annals of Mathematical Statistics, 25, 16-39.
        """
        return self._forecast.multiple(*checked_goal(overlap, probability, tolerance))

    def plot(self, ax: Any = None, *, top: int | None = None, order: str = "rank") -> Any:
        """Draw the rank intervals, and return the axes. Needs the ``plot`` extra.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw. A new figure is 7 inches wide, and as tall as its names need.
        top : int, optional
            Draw only this many rows, up to 200, each with its name. By default every row is
            drawn, and named if there are at most 60.
        order : {"rank", "chance"}
            Start from the measured rank 1, or from the likeliest to be in the true top `k`.
        """
        one_of("order", order, ("rank", "chance"))
        table = words.likeliest(self.table) if order == "chance" else self.table
        if top is not None:
            table = table.head(whole_number("top", top, 1, 200))
        named = table.index if top or len(table) <= MOST_NAMED else []
        names = [textwrap.fill(abridged([label]), 36, max_lines=4) for label in named]
        return chart(table, self.k, self.confidence, words.extreme(self), names).plot(ax)

    def _title(self) -> str:
        return f"Ranks of {len(self.table):,} objects"

    def _rows(self) -> list[tuple[str, str]]:
        return [("answer", words.conclusion(self)), *(("note", note) for note in self.notes)]

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{words.head(self).to_string()}"

    def _repr_html_(self) -> str:
        classes = "tex2jax_ignore mathjax_ignore"
        return super()._repr_html_() + words.head(self).to_html(classes=classes, border=0)
