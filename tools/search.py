"""What the site's search would otherwise miss: names without accents, and the papers' figures."""

import re
import unicodedata

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish


class English(SearchEnglish):
    """Index each word without its accents too, as most keyboards type it."""

    def split(self, input: str) -> list[str]:
        plain = unicodedata.normalize("NFKD", input).encode("ascii", "ignore").decode()
        return [*super().split(input), *super().split(plain)]


def index_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx leaves numbers out of a search, so make "Figure 3" an entry of the index."""
    seen = set()
    for paragraph in list(doctree.findall(nodes.paragraph)):
        for number in re.findall(r"\bFigure\s(\d+)(?!\.?\d)", paragraph.astext()):
            if number not in seen:
                seen.add(number)
                anchor = f"paper-figure-{number}"
                paragraph["ids"].append(anchor)
                entry = ("single", f"Figure {number}", anchor, "main", None)
                paragraph += addnodes.index(entries=[entry])


def connect(app: Sphinx) -> None:
    # Every page needs the stemmer, to find the passage that a search led to.
    for script in ("language_data.js", "search.js"):
        app.add_js_file(script, loading_method="defer")
    app.add_search_language(English)
    app.connect("doctree-read", index_figures, priority=400)  # before the index collects entries
