"""The values that a chapter invites its reader to change, read from its ``parameters`` cell."""

import ast
import re
from collections.abc import Mapping

CELL = re.compile(r"^:tags: \[parameters\]\n(.*?)^```", re.DOTALL | re.MULTILINE)


def suggestions(code: str) -> dict[str, str]:
    """Each parameter's name, and the code of the value that its comment says to try."""
    lines, found, start = code.splitlines(), {}, 0
    for statement in ast.parse(code).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]):
                own, start = lines[start : statement.end_lineno], statement.end_lineno or 0
            case _:
                raise ValueError(f"`{ast.unparse(statement)}` does not set one parameter")
        comment = " ".join(line.partition("#")[2].strip() for line in own).strip()
        if not (suggestion := re.fullmatch(r".+ Try (.+)\.", comment)):
            raise ValueError(f"{name} needs a comment such as `# What it is. Try 0.3.`")
        found[name] = suggestion[1]
    return found


def with_values(code: str, values: Mapping[str, str]) -> str:
    """The cell as a reader would leave it, with `values` typed in."""
    own = dict(zip(suggestions(code), map(ast.unparse, ast.parse(code).body), strict=True))
    if unknown := values.keys() - own.keys():
        raise ValueError(f"{', '.join(unknown)} is not among the parameters: {', '.join(own)}")
    return "\n".join((own | {name: f"{name} = {new}" for name, new in values.items()}).values())


def of_chapter(chapter: str) -> dict[str, str]:
    """The suggestions in a chapter's Markdown. A page with no such cell has none."""
    cell = CELL.search(chapter)
    return suggestions(cell[1]) if cell else {}


def heading_above(chapter: str) -> str:
    """The heading of the section that holds the cell."""
    before = re.sub(r"^```.*?^```", "", CELL.split(chapter)[0], flags=re.DOTALL | re.MULTILINE)
    return re.findall(r"^#+ (.+)", before, re.MULTILINE)[-1]
