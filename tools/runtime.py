"""Fetch the Python that runs in the site's pages: Pyodide, NumPy and mpmath.

npm and pip fetch them once, into the user's cache folder.
"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from platformdirs import user_cache_path

PYODIDE = "pyodide@314.0.8"
WHEELS = ("numpy==2.6.0", "mpmath==1.4.1")
PLATFORM = ("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")
SHA256 = {
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",  # Pyodide
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",  # NumPy
    "dc4f0ea2304480d4a9a48a94c1020571558ade522b44a6912efac63a586e140f",  # mpmath
}
SERVED = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)
NOTICE = f"""\
This folder holds {PYODIDE}, under the Mozilla Public License 2.0. Its source is at
https://github.com/pyodide/pyodide. It includes Python, under the PSF License.
packages.zip holds {" and ".join(WHEELS)}, with their licences.
"""
# Compiling the modules would be most of a reader's wait, and only Pyodide can do it beforehand.
IN_PYODIDE = """
import { loadPyodide } from "./pyodide.mjs";
const python = await loadPyodide();
python.mountNodeFS("/folder", ".");
python.runPython(process.argv[1]);
"""
COMPILE = """
import importlib.util, io, marshal, pathlib, zipfile
for path in pathlib.Path("/folder").glob("*.zip"):
    old = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith(".py"):
                code = marshal.dumps(compile(data, name, "exec", dont_inherit=True))
                name, data = name + "c", importlib.util.MAGIC_NUMBER + bytes(12) + code
            new.writestr(name, data)
"""
# The folder's name changes with this file, so that no cache, here or in a browser, is ever stale.
NAME = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]


class Missing(Exception):
    """The runtime cannot be had. The message says why."""


def run(name: str, command: list[str], folder: Path) -> None:
    try:
        subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=600)
    except (OSError, subprocess.SubprocessError) as error:
        raise Missing(f"{name} failed") from error


def download(folder: Path) -> None:
    if not (npm := shutil.which("npm")):
        raise Missing("npm is not installed")
    run(f"npm pack {PYODIDE}", [npm, "pack", PYODIDE, "--fetch-retries=0"], folder)
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    run(f"pip download {' '.join(WHEELS)}", [*pip, *PLATFORM, *WHEELS], folder)
    if {hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.iterdir()} != SHA256:
        raise Missing("the files that npm and pip fetched do not have the pinned checksums")


def is_needed(name: str) -> bool:
    """Whether a wheel's file is of use in a browser, unlike tests, type stubs and C libraries."""
    return "/tests/" not in name and not name.endswith((".pyi", ".pxd", ".h", ".a", "/"))


def assemble(downloads: Path, folder: Path) -> None:
    """Put what a browser needs of the downloaded packages in `folder`."""
    with tarfile.open(next(downloads.glob("*.tgz"))) as package:
        for name in SERVED:
            file = package.extractfile(f"package/{name}")
            assert file
            (folder / name).write_bytes(file.read())
    with ZipFile(folder / "packages.zip", "w", ZIP_DEFLATED) as packages:
        for path in sorted(downloads.glob("*.whl")):
            with ZipFile(path) as wheel:
                for name in filter(is_needed, wheel.namelist()):
                    packages.writestr(name, wheel.read(name))
    command = ["node", "--input-type=module", "--eval", IN_PYODIDE, COMPILE]
    run("running Pyodide in Node.js", command, folder)
    (folder / "NOTICE.txt").write_text(NOTICE, "utf-8")


def cached() -> Path:
    return user_cache_path("ranking-under-uncertainty") / f"python-{NAME}"


def fetch() -> None:
    """Fill the cache, if it is empty. The folder appears whole or not at all."""
    if cached().exists():
        return
    try:
        cached().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached().parent) as scratch:
            downloads, made = Path(scratch, "downloads"), Path(scratch, "made")
            downloads.mkdir()
            made.mkdir()
            download(downloads)
            assemble(downloads, made)
            made.rename(cached())
    except OSError as error:
        if not cached().exists():  # Another build may have got there first.
            raise Missing(f"{cached().parent} cannot be written") from error
