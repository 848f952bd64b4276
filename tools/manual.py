"""The manual: the pages of ``docs/``, which are plain Markdown so that GitHub shows them too."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

FOLDER = "docs/"


def link_to_pages(app: Sphinx, doctree: nodes.document) -> None:
    """Make a link to a file of the manual lead to its page, and not download its Markdown."""
    for link in list(doctree.findall(addnodes.download_reference)):
        file, _ = app.env.relfn2path(link["reftarget"])
        if (page := file.removesuffix(".md")) in app.env.found_docs and page.startswith(FOLDER):
            target = {"refdomain": "std", "reftype": "doc", "reftarget": f"/{page}"}
            text = nodes.inline(text=link.astext())
            link.replace_self(
                addnodes.pending_xref("", text, refdoc=app.env.docname, refexplicit=True, **target)
            )


def connect(app: Sphinx) -> None:
    app.connect("doctree-read", link_to_pages, priority=400)  # before downloads are collected
