"""Put Python in the site's pages: the runtime, the book's own code, and the scripts that call it.

If the runtime cannot be fetched, the site is built without it, and its panels say so.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sphinx.application import Sphinx

from . import runtime
from .page import equations
from .steps import reading

SHIPPED = (
    *("ranking_lib/**/*.py", "book/*/*.py"),
    *("tools/__init__.py", "tools/page/**/*.py", "tools/steps/**/*.py"),
)


def add_scripts(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    try:
        runtime.fetch()
        place = {"data-runtime": f"python/{runtime.NAME}/"}
    except runtime.Missing as reason:
        place = {}
        print(
            f"This site will not run Python in its pages, because {reason}. The rest is "
            "unaffected. To add it, build again with npm installed and a network connection.",
            flush=True,
        )
    app.add_js_file("python.js", priority=450, loading_method="defer", **place)
    app.add_js_file("check.js", priority=460, loading_method="defer")
    app.add_css_file("python.css")


def describe_displays(app: Sphinx, chapters: list[str]) -> None:
    """Write what each panel shows at first, as a script, which even a page in a file can load."""
    folder = app.outdir / "_static/displays"
    folder.mkdir(exist_ok=True)
    for chapter in chapters:
        with suppress(ValueError):  # Reading the chapter has already reported it.
            found = {one.number: equations.describe(one) for one in equations.steps_of(chapter)}
            script = f"bookCheck.displays[{chapter!r}] = {json.dumps(found)};\n"
            (folder / f"{chapter}.js").write_text(script, "utf-8")


def ship(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    pages = sorted(Path(page).name for page in app.env.found_docs)
    chapters = [name for name in pages if reading.values_file(name).exists()]
    describe_displays(app, chapters)
    if not runtime.cached().exists():
        return
    folder = app.outdir / "_static/python"
    shutil.copytree(runtime.cached(), folder / runtime.NAME, dirs_exist_ok=True)
    with ZipFile(folder / "book.zip", "w", ZIP_DEFLATED) as archive:
        for path in sorted(path for files in SHIPPED for path in app.srcdir.glob(files)):
            archive.write(path, path.relative_to(app.srcdir))
        for name in chapters:
            displays = reading.DISPLAY.finditer((reading.BOOK / f"{name}.md").read_text("utf-8"))
            archive.writestr(f"book/{name}.md", "\n\n".join(one[0] for one in displays))


def connect(app: Sphinx) -> None:
    app.connect("builder-inited", add_scripts)
    app.connect("build-finished", ship)
