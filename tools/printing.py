"""Give the PDF the parts and chapter numbers of the site."""

from typing import Any

from docutils import nodes
from sphinx.transforms.post_transforms import SphinxPostTransform


def tex(command: str) -> nodes.raw:
    return nodes.raw("", command, format="latex")


class PrintLayout(SphinxPostTransform):
    """An unnumbered opening, then parts and appendices, without the code that the site folds."""

    default_priority = 900
    formats = ("latex",)

    def run(self, **_: Any) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if "cell_input" in cell["classes"] and "tag_hide-input" in cell.parent["classes"]:
                cell.parent.remove(cell)
        book = next(self.document.findall(nodes.section))
        parts = [node for node in book if "toctree-wrapper" in node.get("classes", ())]
        if not parts:
            return
        title, *opening = (node for node in book if node not in parts)
        book[:] = [
            title,
            tex(r"\setcounter{secnumdepth}{-1}"),
            nodes.section("", nodes.title(text="Introduction"), *opening),
            tex(r"\setcounter{secnumdepth}{0}"),
        ]
        for part, entry in zip(parts, self.config.external_site_map.root.subtrees, strict=True):
            name = entry.caption.split(". ")[-1]
            heading = rf"\part{{{name}}}" if entry.numbered else rf"\appendix\part*{{{name}}}"
            book += [tex(heading), part]
