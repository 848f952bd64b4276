"""Put Python in the site's pages: the runtime, the book's own code, and the scripts that call it.

If the runtime cannot be fetched, the site is built without it, and its panels say so.
"""

import shutil
from zipfile import ZIP_DEFLATED, ZipFile

from sphinx.application import Sphinx

from . import runtime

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


def ship(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html" or not runtime.cached().exists():
        return
    folder = app.outdir / "_static/python"
    shutil.copytree(runtime.cached(), folder / runtime.NAME, dirs_exist_ok=True)
    with ZipFile(folder / "book.zip", "w", ZIP_DEFLATED) as archive:
        for path in sorted(path for files in SHIPPED for path in app.srcdir.glob(files)):
            archive.write(path, path.relative_to(app.srcdir))


def connect(app: Sphinx) -> None:
    app.connect("builder-inited", add_scripts)
    app.connect("build-finished", ship)
