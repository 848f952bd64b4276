"""Give the PDF the parts and chapter numbers of the site."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform

from . import manual


def tex(command: str) -> nodes.raw:
    return nodes.raw("", command, format="latex")


class PrintLayout(SphinxPostTransform):
    """An unnumbered opening, then parts and appendices, without the code that the site folds.

    The manual is for looking things up, so it stays on the site, and links to it become text.
    """

    default_priority = 900
    formats = ("latex",)

    def run(self, **_: Any) -> None:
        for cell in list(self.document.findall(nodes.container)):
            if "cell_input" in cell["classes"] and "tag_hide-input" in cell.parent["classes"]:
                cell.parent.remove(cell)
        for paragraph in list(self.document.findall(nodes.paragraph)):
            if isinstance(paragraph.parent, nodes.entry) and not paragraph.children:
                paragraph.parent.remove(paragraph)  # It would double the height of its row.
        for page in self.document.findall(addnodes.start_of_file):
            if page["docname"] == "book/bibliography":
                page.clear()  # TeX gives the bibliography a chapter of its own.
        for link in list(self.document.findall(nodes.reference)):
            if link.get("refuri", "").startswith(f"%{manual.FOLDER}"):
                link.replace_self(nodes.inline(text=link.astext()))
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
            if entry.items[0].startswith(manual.FOLDER):
                continue
            name = entry.caption.split(". ")[-1]
            listed = rf"\addcontentsline{{toc}}{{part}}{{{name}}}"
            # The appendices have letters, and the pages of any other unnumbered part have nothing.
            depth = rf"\setcounter{{secnumdepth}}{{{0 if name == 'Appendices' else -1}}}"
            unnumbered = rf"\appendix\clearpage{depth}\phantomsection{listed}\part*{{{name}}}"
            heading = rf"\part{{{name}}}" if entry.numbered else unnumbered
            book += [tex(heading), part]
