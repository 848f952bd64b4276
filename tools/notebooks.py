"""Turn a chapter into a plain notebook: no solutions and no MyST markup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from docutils.nodes import make_id
from myst_nb.core.read import read_myst_markdown_notebook
from nbformat import NotebookNode, v4

from ranking_lib._printed.displays import DISPLAY

from . import live
from .exercises.source import for_notebook

ROLE = re.compile(r"\{([a-z:]+)\}(`+)(.+?)\2", re.DOTALL)
DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,}|:{3,})\{(?P<name>[\w:-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence) *$",
    re.DOTALL | re.MULTILINE,
)
SOLUTION_EDGE = re.compile(r"^(?:`{3,}|:{3,})\{solution-(start|end)\}.*?^[`:]{3,} *$", re.S | re.M)
VALUE = re.compile(r"⟦(\d+)⟧")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Facts:
    """What the build of the book worked out for one chapter."""

    values: Sequence[tuple[str, str]]
    """Each ``{eval}`` expression with its text, in the order they were computed."""
    references: Mapping[str, tuple[str, str]]
    """For each role as Sphinx records it: its text, and the notebook it leads to, if any."""
    numbers: Mapping[str, str]
    """The number of each figure, equation and exercise, by its id."""
    sources: Mapping[str, str]
    """The bibliography's entries, by key."""
    equations: str = ""
    """Code that gives the chapter's checks the TeX that they evaluate."""
    archive: str = ""
    """The address from which pip can install the project, if the build knows one."""
    exercises: Mapping[str, Any] = field(default_factory=dict)
    """The data of each exercise that checks answers, by its label."""


def notebook(chapter: str, facts: Facts) -> NotebookNode:
    """The teaching copy of a chapter."""
    cells = live.opening(facts.archive, chapter)
    if facts.equations:
        cells.append(live.folded(facts.equations))
    teaching = for_notebook(chapter, facts.exercises)
    facts = replace(facts, values=[*facts.values, *teaching.values])
    cells += _Converter(facts).cells(teaching.chapter)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def paragraphs(text: str) -> list[str]:
    """Split Markdown at its empty lines, but not within a list item, display, listing or hint."""
    found: list[str] = []
    for piece in re.split(r"\n{2,}", text):
        is_open = found and any(found[-1].count(edge) % 2 for edge in ("$$", "```", "details>"))
        if is_open or (found and piece[0] == " "):
            found[-1] += f"\n\n{piece}"
        else:
            found.append(piece)
    return found


class _Converter:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.unused = dict(enumerate(facts.values))
        self.cited: set[str] = set()

    def cells(self, chapter: str) -> Iterator[NotebookNode]:
        in_solution = False
        for cell in read_myst_markdown_notebook(chapter).cells:
            tagged = cell.metadata.get("tags", ())
            if "folded" in tagged:
                yield live.folded(cell.source)
                continue
            # Solutions are converted too, and then dropped, to keep in step with the values.
            if cell.cell_type == "code":
                figure = cell.metadata.get("mystnb", {}).get("figure", {})
                caption = self.prose(figure.get("caption", ""))
                if not in_solution:
                    tags = {"tags": ["parameters"]} if "parameters" in tagged else {}
                    yield v4.new_code_cell(live.with_guards(cell.source), metadata=tags)
                    if caption:
                        title = self.numbered("Fig.", figure.get("name", ""))
                        yield from self.text_cells(f"**{title}** {caption}")
                continue
            for position, piece in enumerate(SOLUTION_EDGE.split(cell.source)):
                if position % 2:
                    in_solution = piece == "start"
                    if in_solution:
                        yield v4.new_code_cell("# Your solution")
                elif (text := self.prose(piece)) and not in_solution:
                    yield from self.text_cells(text)
        if self.cited:
            entries = [f"- {text}" for key, text in self.facts.sources.items() if key in self.cited]
            yield v4.new_markdown_cell("\n".join(["## Sources\n", *entries]))

    def text_cells(self, text: str) -> Iterator[NotebookNode]:
        """Markdown cells, but for the paragraphs that hold a computed value."""
        for computed, group in groupby(paragraphs(text), key=lambda p: bool(VALUE.search(p))):
            passage = "\n\n".join(group)
            if computed:
                values = [self.facts.values[int(index)] for index in VALUE.findall(passage)]
                yield live.passage(VALUE.sub("⟦⟧", passage), values)
            else:
                yield v4.new_markdown_cell(passage)

    def prose(self, text: str) -> str:
        text = ROLE.sub(self.role, text)
        text = DISPLAY.sub(self.display, text)
        text = re.sub(r"^\([\w:-]+\)=\n", "", text, flags=re.MULTILINE)
        return DIRECTIVE.sub(self.directive, text).strip()

    def role(self, match: re.Match[str]) -> str:
        name, content = match[1], re.sub(r"\n *", " ", match[3])
        if name == "eval":
            for index, (expression, _) in self.unused.items():
                if expression.split() == content.split():
                    del self.unused[index]
                    return f"⟦{index}⟧"
            return match[0]  # It failed, and the build says why.
        if name == "download":
            return f"{content.partition(' <')[0]} (in the book)"
        if name.startswith("cite"):
            keys = re.sub(r"\{.*?\}", "", content).split(",")
            self.cited.update(key.strip() for key in keys)
        text, target = self.facts.references.get(f":{name}:`{content}`", (match[0], ""))
        if target:
            return f"[{text}]({target}.ipynb)"
        return f"*{text}* (in the book)" if name == "doc" else text

    def display(self, match: re.Match[str]) -> str:
        number = self.facts.numbers.get(make_id(f"equation-{match[2]}"))
        return f"$${match[1]}\\tag{{{number}}}\n$$" if number else f"$${match[1]}$$"

    def directive(self, match: re.Match[str]) -> str:
        name, title = match["name"], match["title"]
        options = dict(re.findall(r":([\w-]+): *(.*)", match["options"]))
        body = DIRECTIVE.sub(self.directive, match["body"]).strip()
        if name in ("solution", "raw", "only"):  # The last two are for the page or for print.
            return ""
        if name == "live-panel":
            return f"*In the book, a panel here runs the {title} in the page, on code of your own.*"
        if name == "hint":
            return f"<details><summary>Hint</summary>\n\n{body}\n\n</details>"
        if name == "exercise":
            heading = self.numbered("Exercise", options.get("label", ""))
            return f"### {heading} {title}".rstrip() + f"\n\n{body}"
        if name not in ("admonition", "note", "tip", "warning", "important"):
            return match[0]
        # Jupyter would take a quotation's ">" into a display that runs over several lines.
        body = re.sub(r"\$\$.+?\$\$|\$.+?\$", lambda m: " ".join(m[0].split()), body, flags=re.S)
        box = f"**{title or name.capitalize()}**\n\n{body}"
        return "\n".join(f"> {line}".rstrip() for line in box.splitlines())

    def numbered(self, kind: str, label: str) -> str:
        return f"{kind} {self.facts.numbers.get(make_id(label), '')}".rstrip(" .") + "."
