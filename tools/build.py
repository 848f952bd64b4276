"""Build the book from nothing: ``python -m tools.build html | latex | chapter NAME``."""

import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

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


def build(builder: str, folder: Path, skip: logging.Filter | None = None, **config: Any) -> Sphinx:
    """Empty `folder` and build into it. Any warning ends the program with an error."""
    shutil.rmtree(folder, ignore_errors=True)
    settings, _ = get_final_config(
        user_yaml=ROOT / "_config.yml", cli_config={"latex_individualpages": False}
    )
    settings |= {"external_toc_path": str(ROOT / "_toc.yml"), **config}
    with tempfile.TemporaryDirectory() as scratch, patch_docutils(), docutils_namespace():
        # The kernels get a profile of their own, so a reader's IPython settings change nothing.
        profile = Path(scratch, "profile_default")
        profile.mkdir()
        (profile / "ipython_kernel_config.py").write_text(KERNEL_CONFIG)
        os.environ.update(IPYTHONDIR=scratch, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        app = Sphinx(
            ROOT, None, folder / builder, folder / "doctrees", builder, settings,
            status=None, warningiserror=True, keep_going=True,
        )  # fmt: skip
        if skip:
            for handler in logging.getLogger("sphinx").handlers:
                handler.filters.insert(0, skip)
        app.build(force_all=True)
    if app.statuscode:
        sys.exit("The build failed: see the warnings above.")
    return app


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
            others,
            external_toc_path=str(toc),
            include_patterns=[f"{page}.md" for page in pages],
        )
    if others.targets:
        print("Left for the whole book to resolve:", ", ".join(sorted(others.targets)))
    run = app.env.nb_metadata[pages[0]].get("exec_data")
    print(f"{app.outdir / pages[0]}.html" + (f" ran in {run['runtime']:.0f} s" if run else ""))


if __name__ == "__main__":
    chapter(sys.argv[2] if sys.argv[2:] else "")
