"""The book's Sphinx extension."""

from typing import Any

from docutils import nodes
from myst_nb.core.variables import RetrievalError
from myst_nb.ext.eval import retrieve_eval_data
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole


class Eval(SphinxRole):
    """``{eval}`` as plain text. MyST-NB's own returns nothing after a cell that ends in ``;``."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        show = "__import__('IPython').display.publish_display_data"
        code = f"{show}({{'text/plain': str(({self.text}))}})"
        try:
            outputs = retrieve_eval_data(self.inliner.document, code)
            if len(outputs) > 1:
                raise RetrievalError("it also printed or warned")
        except RetrievalError as error:
            return [], [self.inliner.reporter.error(f"{self.text}: {error}", line=self.lineno)]
        return [nodes.Text(outputs[0].data["text/plain"])], []


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The site has no kernel, and the theme's two copies of this script throw on every page."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_role("eval", Eval(), override=True)
    app.connect("html-page-context", drop_thebe, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
