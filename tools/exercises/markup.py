"""The Sphinx side: ``{answers}``, ``{given}`` and ``{hint}``, and the form that they become."""

import json
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.eval import retrieve_eval_data
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx_exercise.directive import ExerciseDirective
from sphinx_exercise.nodes import is_exercise_node

from .source import ANSWERS, QUESTION, check_question
from .testing import BadKey

TESTING = "__import__('importlib').import_module('tools.exercises.testing')"


def in_kernel(directive: SphinxDirective, expression: str) -> Any:
    """The value of `expression` in the chapter's kernel, by way of JSON."""
    code = (
        f"__import__('sys').path.insert(0, {str(directive.env.srcdir)!r})\n"
        "__import__('IPython').display.publish_display_data("
        f"{{'text/plain': __import__('json').dumps({expression})}})"
    )
    outputs = retrieve_eval_data(directive.state.document, code)
    if len(outputs) > 1:
        raise RetrievalError("it also printed or warned")
    return json.loads(outputs[0].data["text/plain"])


def chapter_text(directive: SphinxDirective) -> str:
    return Path(directive.env.doc2path(directive.env.docname)).read_text("utf-8")


class Exercise(ExerciseDirective):
    """An exercise. At a chapter's first, the kernel sets aside the names that keys may use."""

    def run(self) -> list[nodes.Node]:
        metadata = self.env.metadata[self.env.docname]
        if "exercises" not in metadata:
            metadata["exercises"] = {}
            if ANSWERS.search(chapter_text(self)):
                in_kernel(self, f"{TESTING}.chapter_names.update(globals())")
        return super().run()


class Answers(SphinxDirective):
    """Test an exercise's key, and keep its data for the page and the notebook."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        label, block = self.arguments[0], "\n".join(self.content)
        questions = {match["label"]: match[0] for match in QUESTION.finditer(chapter_text(self))}
        if label not in questions:
            raise self.error(f"this chapter has no exercise {label}")
        try:
            data = in_kernel(self, f"{TESTING}.tested({label!r}, {block!r}, globals())")
            check_question(questions[label], data)
        except (RetrievalError, BadKey, NameError) as fault:
            raise self.error(f"{label}: {fault}") from None
        self.env.metadata[self.env.docname]["exercises"][label] = data
        return []


class Given(SphinxRole):
    """A value that the variant changes. Its text is filled in once the key is known."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        return [nodes.inline(classes=["given"])], []


def html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def for_page(part: dict[str, Any]) -> dict[str, Any]:
    """What Python marks goes to it as text, since JavaScript would turn 5.0 into the integer 5."""
    if part["kind"] == "number":
        return part
    shown = part.keys() & {"kind", "label", "form", "name", "arguments"}
    return {name: part[name] for name in sorted(shown)} | {"key": json.dumps(part)}


def form(label: str, data: dict[str, Any]) -> nodes.raw:
    """The element that `exercises.js` fills, with the data that it needs."""
    sets = [
        {"shown": one["shown"], "parts": list(map(for_page, one["parts"]))} for one in data["sets"]
    ]
    payload = json.dumps(data | {"sets": sets}, ensure_ascii=False, separators=(",", ":"))
    payload = payload.replace("<", r"\u003c")
    return html(
        f'<exercise-answers data-label="{escape(label)}">'
        f'<script type="application/json">{payload}</script></exercise-answers>'
    )


def add_forms(app: Sphinx, doctree: nodes.document) -> None:
    """Fold each hint. In a checked exercise, fill in the values and put the form above the hint."""
    checked = app.env.metadata[app.env.docname].get("exercises", {})
    for exercise in [one for one in doctree.findall(nodes.Element) if is_exercise_node(one)]:
        hints = list(exercise.findall(nodes.hint))
        if data := checked.get(exercise["label"]):
            for value, text in zip(given_in(exercise), data["sets"][0]["shown"], strict=True):
                value += nodes.Text(text)
            hints[0].parent.replace(hints[0], [form(exercise["label"], data), hints[0]])
        for hint in hints:
            opening = html('<details class="exercise-hint"><summary>Hint</summary>')
            hint[0].insert(0, nodes.raw("", r"\emph{Hint.} ", format="latex"))
            hint.parent.replace(hint, [opening, *hint.children, html("</details>")])
    if any(not value.children for value in given_in(doctree)):
        warn = logging.getLogger(__name__).warning
        warn("{given} stands outside an exercise that has answers", location=app.env.docname)


def given_in(node: nodes.Element) -> list[nodes.inline]:
    return [one for one in node.findall(nodes.inline) if "given" in one["classes"]]


def add_script(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    metadata = app.env.metadata.get(page, {})
    if "exercises" in metadata:
        app.add_css_file("exercises.css")
    if metadata.get("exercises"):
        app.add_js_file("exercises.js", loading_method="defer")


def connect(app: Sphinx) -> None:
    app.setup_extension("sphinx_exercise")
    app.add_directive("exercise", Exercise, override=True)
    app.add_directive("answers", Answers)
    app.add_role("given", Given())
    app.connect("doctree-read", add_forms)
    app.connect("html-page-context", add_script)
