"""The book's Sphinx extension: computed numbers, and the parts it loads."""

from typing import Any

from docutils import nodes
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.eval import retrieve_eval_data
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole

from . import (
    api,
    citations,
    downloads,
    glossary,
    hosting,
    labs,
    ledger,
    manual,
    panels,
    printing,
    search,
    shipping,
)
from .exercises import markup
from .rerun import book_number


class Eval(SphinxRole):
    """``{eval}`` as plain text. MyST-NB's own returns nothing after a cell that ends in ``;``."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        expression = self.text.replace("\n", " ")
        show = "__import__('IPython').display.publish_display_data"
        code = f"{show}({{'text/plain': str(({expression}))}})"
        try:
            outputs = retrieve_eval_data(self.inliner.document, code)
            if len(outputs) > 1:
                raise RetrievalError("it also printed or warned")
        except RetrievalError as error:
            return [], [self.inliner.reporter.error(f"{self.text}: {error}", line=self.lineno)]
        value = book_number(outputs[0].data["text/plain"])
        self.env.metadata[self.env.docname].setdefault("values", []).append((expression, value))
        return [nodes.Text(value)], []


def quote_stderr(app: Sphinx, doctree: nodes.document) -> None:
    """MyST-NB says only that a cell wrote to stderr. Say what it wrote."""
    for block in doctree.findall(nodes.literal_block):
        if "stderr" in block["classes"]:
            logging.getLogger(__name__).warning(block.astext(), location=block)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The site has no kernel, and the theme's two copies of this script throw on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    citations.register()
    app.add_role("eval", Eval(), override=True)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("doctree-read", quote_stderr)
    ledger.connect(app)
    for part in (api, downloads, glossary, hosting, labs, manual, markup, panels, search, shipping):
        part.connect(app)
    app.set_html_assets_policy("always")  # The search page needs MathJax for its excerpts.
    app.add_post_transform(printing.PrintLayout)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
