"""Build the book from nothing: ``python -m tools.build html | notebooks | pdf | chapter NAME``."""

import argparse
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import sphinx.builders
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "_build"

KERNEL_CONFIG = """\
c.InlineBackend.print_figure_kwargs = {"bbox_inches": "tight", "dpi": 220}
c.HistoryManager.enabled = False
c.IPKernelApp.log_level = "ERROR"
"""


class OtherChapters(logging.Filter):
    """Set aside the references that a chapter built alone cannot resolve."""

    def __init__(self) -> None:
        super().__init__()
        self.targets: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if getattr(record, "type", "") != "ref":
            return True
        self.targets.add(record.getMessage().rpartition(": ")[2].strip("'"))
        return False


def build(
    builder: str,
    folder: Path,
    *,
    jobs: int = 1,
    skip: logging.Filter | None = None,
    **config: Any,
) -> Any:
    """Empty `folder` and build into it. Any warning ends the program with an error."""
    shutil.rmtree(folder, ignore_errors=True)
    settings, _ = get_final_config(
        user_yaml=ROOT / "_config.yml", cli_config={"latex_individualpages": False}
    )
    # Sphinx would hand out a dozen chapters at a time, and leave a core idle at the end.
    vars(sphinx.builders)["make_chunks"] = lambda pages, _: [[page] for page in pages]
    with tempfile.TemporaryDirectory() as scratch, patch_docutils(), docutils_namespace():
        # The kernels get a profile of their own, so a reader's IPython settings change nothing.
        profile = Path(scratch, "profile_default")
        profile.mkdir()
        (profile / "ipython_kernel_config.py").write_text(KERNEL_CONFIG)
        os.environ.update(IPYTHONDIR=scratch, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        app = Sphinx(
            ROOT, None, folder / builder, folder / "doctrees", builder, settings | config,
            status=None, warningiserror=True, keep_going=True, parallel=jobs,
        )  # fmt: skip
        # These two take no part in reading, but do not say so.
        for name in ("sphinx-mathjax-offline", "sphinx_multitoc_numbering"):
            app.extensions[name].parallel_read_safe = True
        if skip:
            for handler in logging.getLogger("sphinx").handlers:
                handler.filters.insert(0, skip)
        app.build(force_all=True)
    if app.statuscode:
        sys.exit("The build failed: see the warnings above.")
    return app


def whole_book(builder: str) -> Path:
    jobs = min(os.cpu_count() or 1, 4)
    print(f"Running every chapter, {jobs} at a time. This takes a few minutes.", flush=True)
    return build(builder, BUILD / f"work-{builder}", jobs=jobs).outdir


def html() -> None:
    """Build the site. It appears in _build/html only if all of it is good."""
    shutil.rmtree(BUILD / "html", ignore_errors=True)
    whole_book("html").rename(BUILD / "html")
    print(f"The book is at {BUILD / 'html/index.html'}")


def notebooks() -> None:
    """Replace the notebooks in notebooks/ with those of the built site."""
    for old in (ROOT / "notebooks").glob("*.ipynb"):
        old.unlink()
    shutil.copytree(BUILD / "html/notebooks", ROOT / "notebooks", dirs_exist_ok=True)


def pdf() -> None:
    """Build the book for print. A character that the fonts lack is an error."""
    if not (shutil.which("latexmk") and shutil.which("xelatex")):
        sys.exit("The PDF needs XeLaTeX and latexmk: docs/publishing.md lists the packages.")
    result = BUILD / "ranking-under-uncertainty.pdf"
    result.unlink(missing_ok=True)
    folder = whole_book("latex")
    command = ["latexmk", "-pdf", "-dvi-", "-ps-", "-interaction=nonstopmode", "-halt-on-error"]
    if subprocess.run([*command, "book.tex"], cwd=folder, capture_output=True).returncode:
        sys.exit(f"TeX failed: see the end of {folder / 'book.log'}")
    (folder / "book.pdf").rename(result)
    print(f"The book is at {result}")


def chapter(name: str) -> None:
    """Run and build one chapter, in a folder of its own."""
    name = Path(name).stem
    if not (ROOT / f"book/{name}.md").is_file():
        sys.exit(f"There is no book/{name}.md. Name a chapter: make chapter NAME=tau-mean")
    pages = [f"book/{page}" for page in dict.fromkeys([name, "bibliography"])]
    others = OtherChapters()
    with tempfile.TemporaryDirectory() as scratch:
        toc = Path(scratch, "_toc.yml")
        toc.write_text(f"root: {pages[0]}\n" + "".join(f"entries: [file: {p}]" for p in pages[1:]))
        app = build(
            "html",
            BUILD / "chapters" / name,
            skip=others,
            external_toc_path=str(toc),
            include_patterns=[f"{page}.md" for page in pages],
        )
    if others.targets:
        print("Left for the whole book to resolve:", ", ".join(sorted(others.targets)))
    seconds = app.env.metadata[pages[0]].get("seconds")
    kernel = os.times().children_user + os.times().children_system
    timing = f" ran in {seconds:.0f} s, with {kernel:.0f} s of CPU" if seconds else ""
    print(f"{app.outdir / pages[0]}.html{timing}", flush=True)
    if seconds:
        # What `make lint` will say of the notebook, such as a name that only a solution defines.
        ruff = [sys.executable, "-m", "ruff", "check", "--quiet", "--output-format=concise"]
        text = (app.outdir / f"notebooks/{name}.ipynb").read_bytes()
        subprocess.run([*ruff, f"--stdin-filename=notebooks/{name}.ipynb"], input=text, cwd=ROOT)


if __name__ == "__main__":
    commands: dict[str, Any] = {f.__name__: f for f in (html, notebooks, pdf, chapter)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("name", nargs="*", help="the chapter's file name")
    arguments = parser.parse_args()
    commands[arguments.command](*arguments.name)
