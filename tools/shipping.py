"""Ship the library, the notebooks and the source with the site, and list them on a page."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.docutils import SphinxDirective

from ranking_lib import __version__

from .hosting import repository

PAGE = "book/running"
WHEEL = f"ranking_lib-{__version__}-py3-none-any.whl"
NOTEBOOKS = "ranking-notebooks.zip"
SOURCE = "ranking-under-uncertainty.zip"
CONTENTS = {
    NOTEBOOKS: "every chapter's notebook in the book's order, with the library",
    WHEEL: "the library alone",
    SOURCE: "the whole project: chapters, library, tests and build tools",
}
# Named one by one, so that data left in a working copy is not published with it.
SOURCE_FILES = [
    *("README.md", "LICENSE", "CITATION.cff", "Makefile", "pyproject.toml", "requirements.txt"),
    "CHANGELOG.md",
    *("_config.yml", "_toc.yml", ".gitignore", ".ci/run", ".github/workflows/*.yml"),
    *(f"{folder}/**/*.py" for folder in ("ranking_lib", "tools", "tests", "benchmarks")),
    *(f"ranking_lib/**/*.{suffix}" for suffix in ("typed", "js", "css", "html")),
    *("book/**/*.md", "book/**/*.bib", "book/_static/*", "docs/**/*.md", "docs/*.png"),
    *("book/*/*.py", "notebooks/*.ipynb", "tests/book/*.md"),
]
README = """\
# Ranking Under Uncertainty: the notebooks

These are the book's chapters as Jupyter notebooks, with the library that they use. You need
Python 3.11 or newer. Open a terminal in this folder. On Linux and macOS, type:

```sh
python3 -m venv .venv
.venv/bin/python -m pip install -r requirements.txt
.venv/bin/python -m jupyterlab
```

On Windows, type `py` in place of `python3`, and `.venv\\Scripts\\python` in place of
`.venv/bin/python`. The next time, you need only the last line.

Open a notebook, and first choose *Run All Cells* from the *Run* menu. Then change any parameter,
and run its cell and all the cells below it. The solutions to the exercises are in the book.

## Contents

"""


class Downloads(SphinxDirective):
    """``{downloads}`` lists the files, and the address to install from if there is one."""

    def run(self) -> list[nodes.Node]:
        listing = nodes.bullet_list()
        for name, contents in CONTENTS.items():
            line = nodes.paragraph()
            line += nodes.raw("", f'<a href="../downloads/{name}" download>', format="html")
            line += [nodes.Text(name), nodes.raw("", "</a>", format="html")]
            line += nodes.Text(f": {contents}.")
            listing += nodes.list_item("", line)
        if not (home := repository()):
            return [listing]
        command = f'python -m pip install "ranking-lib[notebooks] @ {home.archive}"'
        offer = nodes.paragraph(text="Or install the library with no download:")
        return [listing, offer, nodes.literal_block(command, command, language="sh")]


class InstallWheel(SphinxDirective):
    """``{install-wheel}`` prints the command that installs this release's wheel."""

    def run(self) -> list[nodes.Node]:
        command = f'python -m pip install "{WHEEL}[plot,excel]"'
        return [nodes.literal_block(command, command, language="sh")]


def numbered_names(app: Sphinx) -> dict[str, str]:
    """For each page with a notebook, in the book's order: a file name that sorts in that order."""
    names = {}
    for page in app.env.collect_relations():
        if "seconds" in app.env.metadata[page]:
            number = app.env.toc_secnumbers.get(page, {}).get("") or (0,)
            is_appendix = not number[0] and page != app.config.root_doc
            prefix = "appendix" if is_appendix else f"{number[0]:02}"
            names[page] = f"{prefix}-{Path(page).name}.ipynb"
    return names


def pack_notebooks(app: Sphinx, folder: Path) -> None:
    """Write the notebooks under their chapters' numbers, with the wheel and a README."""
    names = numbered_names(app)
    contents = [
        f"- [{name}]({name}): {app.env.titles[page].astext()}" for page, name in names.items()
    ]
    with ZipFile(folder / NOTEBOOKS, "w", ZIP_DEFLATED) as archive:
        archive.writestr("README.md", README + "\n".join(contents) + "\n")
        for page, name in names.items():
            text = (app.outdir / f"notebooks/{Path(page).name}.ipynb").read_text("utf-8")
            link = r"\]\(([\w-]+)\.ipynb\)"
            archive.writestr(name, re.sub(link, lambda m: f"]({names['book/' + m[1]]})", text))
        archive.write(folder / WHEEL, WHEEL)
        archive.writestr("requirements.txt", f"./{WHEEL}[notebooks,baseball]\n")
        archive.writestr("runtime.txt", "python-3.11\n")  # For Binder.


def ship(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html" or PAGE not in app.env.found_docs:
        return
    folder = app.outdir / "downloads"
    folder.mkdir(exist_ok=True)
    top = Path(SOURCE).stem
    with ZipFile(folder / SOURCE, "w", ZIP_DEFLATED) as archive:
        for path in sorted(path for files in SOURCE_FILES for path in app.srcdir.glob(files)):
            archive.write(path, top / path.relative_to(app.srcdir))
    # The wheel is made from that archive, which shows that the archive is enough.
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(folder / SOURCE, scratch)
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir"]
        made = subprocess.run([*command, str(folder)], cwd=Path(scratch, top), capture_output=True)
    if made.returncode:
        raise ExtensionError(f"The wheel did not build:\n{(made.stdout + made.stderr).decode()}")
    pack_notebooks(app, folder)


def connect(app: Sphinx) -> None:
    app.add_directive("downloads", Downloads)
    app.add_directive("install-wheel", InstallWheel)
    app.connect("build-finished", ship)
