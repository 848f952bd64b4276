"""The API page: defaults as values, and links to chapters and to the type that a call returns."""

import inspect
import re
import sys
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

from ranking_lib._api import __all__ as PUBLIC

CONSTANT = re.compile(r"(?<==)_?[A-Z][A-Z\d_]+\b|(?<==)_\w+")
# A name with no hyphen, such as ``measures``, may also be an argument's.
CHAPTER = re.compile(r"(\b[Cc]hapters?\s+|(?=``\w+-))``([\w-]+)``")


def written(value: Any) -> str:
    """A default as a caller would type it."""
    if isinstance(value, tuple):
        return f"({', '.join(map(written, value))}{',' * (len(value) == 1)})"
    return value.__name__ if inspect.isfunction(value) else repr(value)


def returned(function: Any) -> str | None:
    """The return annotation, if it names one of the library's public types."""
    annotation = getattr(function, "__annotations__", {}).get("return")
    names = re.sub(r"(\w+\.)+", "", stringify_annotation(annotation))
    public = re.compile(rf"\b({'|'.join(PUBLIC)})\b")
    return public.sub(r"~ranking_lib.\1", names) if public.search(names) else None


def signature(
    app: Sphinx, kind: str, name: str, item: Any, options: Any, arguments: str | None, result: Any
) -> tuple[str, str | None] | None:
    if not arguments:
        return None
    names = vars(sys.modules[item.__module__])
    arguments = CONSTANT.sub(lambda m: written(names[m[0]]) if m[0] in names else m[0], arguments)
    return arguments, returned(item)


def keep_colons(
    app: Sphinx, kind: str, name: str, item: Any, options: Any, lines: list[str]
) -> None:
    """Napoleon takes all before the first colon of an attribute's docstring for a type."""
    if kind in ("attribute", "data", "property") and lines and ": " in lines[0]:
        lines[0] = f": {lines[0]}"


def link_chapters(
    app: Sphinx, kind: str, name: str, item: Any, options: Any, lines: list[str]
) -> None:
    """A docstring names a chapter by its file. The page shows its title, as a link."""

    def link(found: re.Match[str]) -> str:
        page = f"book/{found[2]}"
        return f"{found[1]}:doc:`/{page}`" if page in app.env.found_docs else found[0]

    lines[:] = CHAPTER.sub(link, "\n".join(lines)).split("\n") if lines else []


def connect(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", link_chapters)
    app.connect("autodoc-process-signature", signature)
    app.connect("autodoc-process-docstring", keep_colons, priority=400)
