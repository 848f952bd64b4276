"""The built site, and a browser to read it with."""

import os
import shutil
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
NUMBERED = [
    Path(entry["file"]).name
    for part in TOC["parts"]
    for entry in part["chapters"]
    if part.get("numbered")
]
PAGES = sorted(path.stem for path in (ROOT / "book").glob("*.md"))
WITH_CODE = [
    name for name in PAGES if "{code-cell}" in (ROOT / f"book/{name}.md").read_text("utf-8")
]


def pytest_generate_tests(metafunc):
    """A test runs for every page, numbered chapter or notebook if it takes that argument."""
    for argument, names in {"name": PAGES, "chapter": NUMBERED, "notebook": WITH_CODE}.items():
        if argument in metafunc.fixturenames:
            metafunc.parametrize(argument, names)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def site():
    if not (ROOT / "_build/html/index.html").exists():
        pytest.skip("the book is not built: run make book")
    return ROOT / "_build/html"


@pytest.fixture(scope="module")
def browser():
    programs = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, programs)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("no Chromium: install it (apt install chromium), or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open an address. The test fails on a console error, or on a request outside `within`."""
    problems, contexts = [], []

    def open_page(url, *, within, width=1280, scheme="light"):
        def screen(route):
            if route.request.url.startswith(within):
                route.continue_()
            else:
                problems.append(f"outside request: {route.request.url}")
                route.abort()

        size = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=size, color_scheme=scheme))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.route("**/*", screen)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
