"""Test an ``{answers}`` block beside its chapter's code, and gather what the page needs of it."""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..page.marking import mark
from .keys import LAST_VARIANT, LETTERS, Exercise, Formula, Function, Number

FEWEST_SETS = 6  # Beside the book's own.
FEWEST_CASES = 3
LARGEST = 150_000  # Characters of data in the page, for one exercise.

chapter_names: dict[str, Any] = {}
"""The chapter's variables before its first exercise. A notebook's keys have no others."""


class BadKey(Exception):
    """An ``{answers}`` block failed its test."""


def python_name(label: str) -> str:
    return label.replace("-", "_")


def functions(block: str) -> tuple[ast.FunctionDef, ast.FunctionDef]:
    """The block's two functions, `key` and `worked`."""
    match ast.parse(block).body:
        case [ast.FunctionDef(name="key") as key, ast.FunctionDef(name="worked") as worked]:
            return key, worked
    raise BadKey("the block must hold a function key, then a function worked, and nothing else")


def key_source(label: str, block: str) -> str:
    """The key as code that makes an `Exercise`, named after its label."""
    key, _ = functions(block)
    source = ast.get_source_segment(block, key) or ""
    arguments = [
        f"    {name.arg}={ast.get_source_segment(block, default)},\n"
        for name, default in zip(key.args.args, key.args.defaults, strict=True)
    ]
    signature = re.match(r"def key\(.*?\):(?: *#[^\n]*)?\n", source, re.DOTALL)
    body = source[signature.end() :] if signature else source
    listed = "\n" * bool(arguments) + "".join(arguments)
    return f"@Exercise\ndef {python_name(label)}({listed}):\n{body}"


def answers_in(key: ast.FunctionDef) -> list[ast.Call]:
    """Each call of `Number`, `Formula` or `Function`."""
    calls = [node for node in ast.walk(key) if isinstance(node, ast.Call)]
    return [call for call in calls if ast.unparse(call.func) in ("Number", "Formula", "Function")]


def read_through(block: str) -> None:
    """Refuse an answer that is typed in, or that the worked solution merely repeats."""
    key, worked = functions(block)
    if len(key.args.args) != len(key.args.defaults):
        raise BadKey("each argument of key needs a tuple of choices as its default")
    if [one.arg for one in key.args.args] != [one.arg for one in worked.args.args]:
        raise BadKey("key and worked must take the same arguments")
    yielded = [node.value for node in ast.walk(worked) if isinstance(node, ast.Yield)]
    repeated = {ast.unparse(node) for node in yielded if node and not isinstance(node, ast.Name)}
    for call in answers_in(key):
        for answer in map(ast.unparse, call.args[1:2]):
            if re.fullmatch(r"-?[\d.]+(e-?\d+)?", answer):
                raise BadKey(f"the answer {answer} is typed in: compute it")
            if answer in repeated:
                raise BadKey(f"worked repeats the key's {answer}: take another route")


def slips_and_blunders(answer: Number | Formula | Function) -> Iterator[tuple[Any, str | None]]:
    """Wrong answers, each with the message that it must get, if it has one of its own."""
    yield from ((slip, message) for message, slip in answer.slips.items())
    if isinstance(answer, Number):
        value = float(answer.value)
        yield from ((wrong, None) for wrong in ([0, value / 2, 2 * value] if value else [0.5]))
    elif isinstance(answer, Formula):
        yield rf"1.01 \cdot ({answer.tex})", None
    else:
        first = answer.part()["results"][0]
        yield (lambda *_: first), None
        yield (lambda *case: 1.5 * np.asarray(answer.function(*case))), None


def try_part(answer: Number | Formula | Function, part: dict[str, Any], solution: Any) -> None:
    """The worked solution must pass, and each wrong answer must fail."""
    if isinstance(answer, Number) and answer.figures and abs(part["value"]) < 1e-14:
        raise BadKey("0 has no significant figures: give an int, or within=")
    if isinstance(answer, Function):
        if len(answer.cases) < FEWEST_CASES or not part["name"].isidentifier():
            raise BadKey(f"it needs a function made by def, and {FEWEST_CASES} cases or more")
        if solution is answer.function:
            raise BadKey("worked gives the key's own function")
    said = mark(part, solution)
    if said["verdict"] != "right":
        key = part.get("value", "")
        raise BadKey(f"worked gives {solution}, which fails the key {key}: {[*said.values()][1:]}")
    for wrong, message in slips_and_blunders(answer):
        said = mark(part, wrong)
        if said["verdict"] != "wrong" or message not in (None, said["message"]):
            what = f"the slip “{message}”" if message else "a wrong answer"
            raise BadKey(f"{what}, {wrong}, gets the reply {[*said.values()]}")


def try_set(exercise: Exercise, worked: Any, given: dict[str, Any]) -> list[dict[str, Any]]:
    answers, solutions = list(exercise.key(**given)), list(worked(**given))
    if not 0 < len(answers) == len(solutions) <= len(LETTERS):
        raise BadKey(f"key and worked must yield equally many answers, from 1 to {len(LETTERS)}")
    parts = []
    for answer, solution in zip(answers, solutions, strict=True):
        # Through JSON, so that what is tested is what the page gets.
        parts.append(json.loads(json.dumps(answer.part(), allow_nan=False)))
        try:
            try_part(answer, parts[-1], solution)
        except BadKey as fault:
            raise BadKey(f"“{answer.label}”{f', given {given}' * bool(given)}: {fault}") from None
    return parts


def tested(label: str, block: str, names: dict[str, Any]) -> dict[str, Any]:
    """Test a block in every variant, and return its data. `names` are the chapter's, by now."""
    read_through(block)
    kinds = {kind.__name__: kind for kind in (Exercise, Number, Formula, Function)}
    early, late = chapter_names | kinds, dict(names)
    exec(compile(key_source(label, block), f"<key of {label}>", "exec"), early)
    module = ast.Module([functions(block)[1]], [])
    exec(compile(module, f"<answers of {label}>", "exec"), late)
    exercise: Any = early[python_name(label)]
    sets: list[dict[str, Any]] = [
        {"given": given, "parts": try_set(exercise, late["worked"], given)}
        for given in exercise.sets
    ]
    book, *others = ([{**part, "label": ""} for part in one["parts"]] for one in sets)
    if exercise.sets[0] and sum(parts != book for parts in others) < FEWEST_SETS:
        raise BadKey(f"the given values must change an answer in {FEWEST_SETS} or more ways")
    if any([p["kind"] for p in parts] != [p["kind"] for p in book] for parts in others):
        raise BadKey("every variant must have the same parts")
    variants = [exercise.set_of(n) for n in range(LAST_VARIANT + 1)] if others else []
    data = json.dumps({"sets": sets, "variants": variants})
    if len(data) > LARGEST:
        raise BadKey(f"it would add {len(data):,} characters to the page: use smaller cases")
    return json.loads(data)
