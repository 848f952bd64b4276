"""Put each chapter's notebook in the site, with the numbers and references that the site shows."""

from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from pybtex.backends.plaintext import Backend
from pybtex.style.formatting.plain import Style
from sphinx import addnodes
from sphinx.application import Sphinx

from .equations import notebook_preamble
from .hosting import repository
from .notebooks import Facts, notebook


def mark_references(app: Sphinx, doctree: nodes.document) -> None:
    """Wrap each reference, so that its text can be found once Sphinx has resolved it."""
    for reference in list(doctree.findall(addnodes.pending_xref)):
        wrapper = nodes.inline(written_as=reference.rawsource)
        reference.parent.replace(reference, wrapper)
        wrapper += reference


@cache
def bibliography(app: Sphinx) -> dict[str, str]:
    """Each source as plain text, by its key."""
    sources: Any = app.env.get_domain("cite")
    entries = Style().format_bibliography(sources.bibdata.data)
    # `render_as` would search every installed package for the backend, once for each entry.
    return {entry.key: entry.text.render(Backend()) for entry in entries}


def write_notebook(app: Sphinx, doctree: nodes.document, page: str) -> None:
    env = app.env
    references = {}
    for wrapper in [node for node in doctree.findall(nodes.inline) if "written_as" in node]:
        link: Any = next(wrapper.findall(nodes.reference), {})
        target = link.get("refuri", "").partition("#")[0].removesuffix(".html")
        has_notebook = "seconds" in env.metadata.get(f"book/{target}", {})
        references[wrapper["written_as"]] = (wrapper.astext(), target if has_notebook else "")
        wrapper.parent.replace(wrapper, wrapper.children)
    if app.builder.format != "html" or "seconds" not in env.metadata[page]:
        return
    chapter = Path(env.doc2path(page)).read_text("utf-8")
    facts = Facts(
        values=env.metadata[page].get("values", []),
        references=references,
        numbers={
            label: ".".join(map(str, number))
            for kind in env.toc_fignumbers.get(page, {}).values()
            for label, number in kind.items()
        },
        sources=bibliography(app),
        equations=notebook_preamble(chapter, app.srcdir / "book"),
        archive=home.archive if (home := repository()) else "",
        exercises=env.metadata[page].get("exercises", {}),
    )
    path = app.outdir / "notebooks" / f"{Path(page).name}.ipynb"
    path.parent.mkdir(exist_ok=True)
    path.write_text(nbformat.writes(notebook(chapter, facts)) + "\n", "utf-8", newline="\n")
    link = f'<a href="../notebooks/{path.name}" download>Download its notebook</a>'
    if "book/running" in env.found_docs:
        link += ', and see <a href="running.html">how to run it</a>'
    for line in doctree.findall(nodes.container):
        if "run-time" in line["classes"]:
            line[0] += nodes.raw("", f"{link}.", format="html")


def point_button(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Make the theme's download button offer that notebook first."""
    for group in context.get("header_buttons", []):
        if group.get("label") == "download-buttons" and "seconds" in app.env.metadata[page]:
            button = {
                "type": "link",
                "url": context["pathto"](f"notebooks/{Path(page).name}.ipynb", 1),
                "text": ".ipynb",
                "icon": "fas fa-code",
                "tooltip": "Download the notebook, without solutions",
                "label": "download-notebook-button",
            }
            group["buttons"].insert(0, button)


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", mark_references, priority=900)
    app.connect("doctree-resolved", write_notebook)
    app.connect("html-page-context", point_button, priority=900)
