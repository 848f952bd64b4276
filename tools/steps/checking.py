"""Give each display of a chapter its status, or say why it fails."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ranking_lib._printed import tex
from ranking_lib._printed.arithmetic import NoValue, clock
from ranking_lib._printed.comparison import STANDARD_ERRORS, is_vague

from . import misprints
from .evaluation import SEED, Claim, Setting, claims, draw
from .reading import Fault, Statement, Step
from .sections import Point


@dataclass(frozen=True)
class Status:
    """What vouches for one display."""

    number: int
    kind: str
    """One of checked, approximation, definition, unchecked, wrong and failed."""
    remark: str = ""
    """The reason that it is unchecked or failed, or the bound on its error."""
    bounded_by: tuple[str, ...] = ()
    """The labels of the equations whose checks bound its error."""
    evaluated: bool = False
    """Whether any of its TeX was evaluated, so that a reader can try her own."""
    misprint: str = ""
    """One misprint that the check caught, with its TeX in backticks."""
    misprints: int = 0
    seconds: float = 0


def check(steps: Sequence[Step], seed: int = SEED, only: Sequence[int] = ()) -> Iterator[Status]:
    """The status of each display, or of those numbered in `only`."""
    section, settings = None, []
    for step in [one for one in steps if not only or one.number in only]:
        started = clock()
        try:
            if step.section is not section:
                points = draw(step.section, seed)
                settings = [Setting(step.section, one, seed + n) for n, one in enumerate(points)]
                section = step.section
            fields = _status(step, settings, seed)
        except (NoValue, ValueError) as fault:
            fields = {"kind": "failed", "remark": str(fault)}
        yield Status(step.number, **fields, seconds=clock() - started)


def counterexample(step: Step, settings: Sequence[Setting]) -> str:
    """The first claim of a display that fails at one of the points, in words."""
    for setting in settings:
        for claim in all_claims(step):
            a, b, holds = setting.compare(step, claim)
            if not holds:
                at = ", ".join(f"{name} = {x:.7g}" for name, x in setting.point.drawn.items())
                sides = f"{tex.written(claim.left)} is {a}, and {tex.written(claim.right)} is {b}"
                return f"{sides}{at and f', at {at}'}"
    return ""


def all_claims(step: Step) -> list[Claim]:
    return [claim for one in step.statements for claim in claims(one)]


def _status(step: Step, settings: Sequence[Setting], seed: int) -> dict[str, Any]:
    made, differs = all_claims(step), counterexample(step, settings)
    if step.called_wrong:
        if not differs:
            raise Fault("the display is called wrong, and it passes")
        return {"kind": "wrong", "evaluated": True}
    if differs:
        raise Fault(differs)
    for statement in step.statements:
        if "simulations" in statement.notes:
            _simulate(step, statement, settings[0], seed)
        paper = statement.notes.get("misprinted")
        if paper and not counterexample(step.retyped(paper), settings):
            raise Fault("the paper's version is called a misprint, and it passes")
    # A new point may be one at which a term happens not to matter, which is no fault of the book.
    count, misprint = misprints.caught(step, made, settings) if seed == SEED else (0, "")
    notes = [one.notes for one in step.statements]
    reasons = [one["unchecked"] for one in notes if "unchecked" in one]
    bounds = [one["approximations"] for one in notes if "approximations" in one]
    largest = max((one for one in bounds if isinstance(one, float)), default=0)
    kinds = {"unchecked": reasons, "approximation": bounds, "checked": made, "definition": True}
    return {
        "kind": next(kind for kind, applies in kinds.items() if applies),
        "remark": " ".join(reasons) or (f"within {100 * largest:.2g}%" if largest else ""),
        "bounded_by": tuple(one for one in bounds if isinstance(one, str)),
        "evaluated": bool(made),
        "misprint": misprint,
        "misprints": count,
    }


def _simulate(step: Step, statement: Statement, setting: Setting, seed: int) -> None:
    theory = setting.value(step, statement.sides[0])
    found = statement.notes["simulations"](Point(setting.point.drawn, seed))
    if not abs(found.value - theory) <= STANDARD_ERRORS * found.standard_error:
        raise Fault(f"the simulation gives {found}, and not {theory}")
    # The build shows that it is sharp enough. At a new point its event may happen to be rare.
    if seed == SEED and is_vague(found.standard_error, theory):
        raise Fault(f"the simulation's {found} is too vague: run more repeats")
