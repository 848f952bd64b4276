"""Read a reader's version of a display in the light of what the book says of its own."""

import itertools
from dataclasses import replace

from ranking_lib._printed import tex
from ranking_lib._printed.tex import Tokens, Unreadable

from ..steps.checking import all_claims
from ..steps.evaluation import Claim, Setting, claims, decimals
from ..steps.reading import Statement, Step
from . import sides
from .formulas import Shown, in_digits, in_tex, shown


def retyped(book: Step, source: str) -> Step:
    """The step in her TeX, or `book` itself if she has changed nothing that is read."""
    source = in_tex(source)
    hers = book.retyped(source)
    if _reads_alike(hers, book):
        return book
    try:
        tex.refuse_slips(book.source)
    except Unreadable:
        pass  # She started from a form that would be refused, and is not to blame for it.
    else:
        tex.refuse_slips(source)
    places = book.statements if len(book.statements) == len(hers.statements) else []
    pairs = itertools.zip_longest(hers.statements, places)
    statements = [_in_context(book, one.tokens, was) for one, was in pairs]
    defined = {name: formula for one in statements for name, formula in one.defined().items()}
    exact = _decimals(statements) - _decimals(book.statements)
    return replace(hers, statements=statements, definitions=book.definitions | defined, exact=exact)


def _decimals(statements: list[Statement]) -> set[str]:
    return {x for one in statements for side in one.sides for x in decimals(side)}


def _in_context(book: Step, tokens: Tokens, was: Statement | None) -> Statement:
    """One of her statements, with the notes of the book's that has the same left side.

    `was` is the book's statement in its place. A bare formula is taken as a new right side.
    """
    if unchanged := [one for one in book.statements if one.tokens == tokens]:
        return unchanged[0]
    hers = Statement(tokens)
    if was and "means" in was.notes and (sides.is_event(was.tokens) or not hers.relations):
        return Statement(tokens, was.notes)
    if not hers.relations:
        claim = next(claims(was), None) if was else None
        claim = claim or all_claims(book)[0]
        notes = {"approximations": claim.bound} if claim.bound else {}
        return Statement((*claim.left, claim.relation, *tokens), notes)
    alike = (one for one in (was, *book.statements) if one and one.sides[0] == hers.sides[0])
    # An approximation that she has rearranged keeps the error that the book allows it.
    bound = was and was.notes.get("approximations")
    notes = next(alike, Statement(tokens, {"approximations": bound} if bound else {})).notes
    return Statement(tokens, {kind: note for kind, note in notes.items() if kind != "means"})


def _reads_alike(one: Step, other: Step) -> bool:
    return [s.tokens for s in one.statements] == [s.tokens for s in other.statements]


def misprinted(step: Step) -> list[str]:
    """The display as its paper prints it, if that is a misprint."""
    return [one.notes["misprinted"] for one in step.statements if "misprinted" in one.notes]


def whose(book: Step, hers: Step) -> str:
    """What a verdict calls her version."""
    papers = [book.retyped(source) for source in misprinted(book)]
    if any(_reads_alike(hers, one) for one in papers):
        return "The paper's formula"
    if hers is not book:
        return "Your version"
    if "[paper, wrong]" in book.source:
        return "The paper's formula"
    return "This step" if book.called_wrong else "The book's formula"


def tested(hers: Step) -> list[Claim]:
    """Her claims, other than those with the same formula on both sides."""
    return [claim for claim in all_claims(hers) if claim.left != claim.right]


def cautions(book: Step, hers: Step, setting: Setting, holds: bool) -> list[Shown]:
    """What a verdict on her version does not vouch for."""
    left_out = _left_out(book, hers) if holds else []
    return [*_untested(book, hers), *left_out, *_unrounded(book, hers, setting)]


def _left_out(book: Step, hers: Step) -> list[Shown]:
    """A caution for each of the book's statements on which her version has no bearing."""
    written = [side for claim in tested(hers) for side in (claim.left, claim.right)]
    subjects = [
        made[0].left
        for one in book.statements
        if (made := list(claims(one)))
        and not any(sides.holds(side, made[0].left) for side in written)
        and not any(claim.right in written for claim in made)
    ]
    named = " or ".join(map(sides.in_text, dict.fromkeys(subjects)))
    text = f"It says nothing about {named}, so that was not tested."
    return [shown("undecided", "Your version leaves something out.", text)] if named else []


def _unrounded(book: Step, hers: Step, setting: Setting) -> list[Shown]:
    """A caution for each number that she has put into a worked example, if it is not from there."""
    is_worked = setting.rounded and _decimals(book.statements)
    nearest = {x: setting.nearest(x) for x in sorted(hers.exact) if is_worked}
    return [
        shown(
            "undecided",
            f"{decimal} was taken as exact.",
            f"No value in this example rounds to it. The nearest is {in_digits(value)[0]}.",
        )
        for decimal, (value, rounds) in nearest.items()
        if not rounds
    ]


def _untested(book: Step, hers: Step) -> list[Shown]:
    """A caution if she has changed a relation that no claim tests, such as a definition."""

    def relations(step: Step) -> set[tuple[Tokens, str, Tokens]]:
        return {
            (left, sign, right)
            for one in step.statements
            if "means" not in one.notes
            for (left, right), sign in zip(
                itertools.pairwise(one.sides), one.relations, strict=True
            )
        }

    made = {(claim.left, claim.relation, claim.right) for claim in all_claims(hers)}
    return [
        shown(
            "undecided",
            "One of your changes was not tested.",
            f"This check takes the statement about {sides.in_text(left)} as given.",
        )
        for left, _, _ in sorted(relations(hers) - relations(book) - made)
    ]
