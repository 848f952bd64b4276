"""The built site, and a browser to read it with."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import sync_playwright
from websocket import create_connection

ROOT = Path(__file__).parents[2]
# BOOK_SITE points the tests at a few chapters that were built apart.
SITE = Path(os.environ.get("BOOK_SITE", ROOT / "_build/html")).resolve()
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
FRONT = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

"""
CUT_OFF = """async () => {
    const article = document.querySelector("article");
    for (let tries = 0; !("fitted" in article.dataset); tries++) {
        if (tries > 1200) return ["the page was never fitted"];
        await new Promise((done) => setTimeout(done, 50));
    }
    article.querySelectorAll("details").forEach((folded) => (folded.open = true));
    article.querySelectorAll(".toggle-hidden").forEach((e) => e.classList.remove("toggle-hidden"));
    for (const wait of [requestAnimationFrame, requestAnimationFrame, setTimeout]) {
        await new Promise((done) => wait(done));
    }
    const boxes = [document.documentElement, ...document.querySelectorAll(
        ".bd-article-container, article, article :is(div, pre, mjx-container[display])")];
    const clips = (box) => box.contains(article) || getComputedStyle(box).overflowX != "visible";
    const signed = (box) => getComputedStyle(box).maskImage.includes("gradient")
        && box.matches(":has(+ .scroll-hint, + .copybtn + .scroll-hint)");
    return boxes
        .filter((box) => box.scrollWidth > box.clientWidth + 1 && clips(box) && !signed(box))
        .map((box) => `${box.localName}.${box.className}: ${box.textContent.trim().slice(0, 60)}`);
}"""


def pytest_generate_tests(metafunc):
    """A test runs for every page, numbered chapter or notebook if it takes that argument."""
    for argument, names in {"name": PAGES, "chapter": NUMBERED, "notebook": WITH_CODE}.items():
        if argument in metafunc.fixturenames:
            if "BOOK_SITE" in os.environ:
                names = [name for name in names if (SITE / f"book/{name}.html").exists()]
            metafunc.parametrize(argument, names)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def site():
    if not (SITE / "index.html").exists():
        pytest.skip("the book is not built: run make book")
    return SITE


@pytest.fixture(scope="module")
def small_book(tmp_path_factory):
    """Build some pages, given as text by name, in a copy of the project that has no chapters."""

    def page_of(name):
        return name if name.startswith("docs/") else f"book/{name}"

    def build(pages, *arguments, unlisted=(), steps=None, **environment):
        top = tmp_path_factory.mktemp("book")
        left_out = shutil.ignore_patterns("__pycache__", "*.md")
        for folder in ("tools", "ranking_lib", "book"):
            shutil.copytree(ROOT / folder, top / folder, ignore=left_out)
        (top / "docs").mkdir()
        for values in (top / "book/steps").iterdir():
            values.unlink()  # They belong to the real chapters.
        for name, code in (steps or {}).items():
            (top / f"book/steps/{name}.py").write_text(code, "utf-8")
        for file in ("_config.yml", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / file, top)
        pages = pages | {"bibliography": (ROOT / "book/bibliography.md").read_text("utf-8")}
        for name, text in (pages | {"index": "# A book"}).items():
            front = FRONT if "{code-cell}" in text and not text.startswith("---") else ""
            (top / f"{page_of(name)}.md").write_text(front + text, "utf-8")
        entries = [{"file": page_of(name)} for name in pages if name not in unlisted]
        toc = {"root": "book/index", "options": {"numbered": 1}, "entries": entries}
        (top / "_toc.yml").write_text(yaml.safe_dump(toc))
        (top / "_build/html").mkdir(parents=True)
        (top / "_build/html/stale.html").touch()
        command = [sys.executable, "-m", "tools.build", *(arguments or ["html"])]
        settings = os.environ | {"BOOK_REPOSITORY": ""} | environment
        process = subprocess.run(command, cwd=top, env=settings, capture_output=True, text=True)
        return process, top / "_build/html"

    return build


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def serve():
    """Give a folder's address when it is served below the root, as GitHub Pages does."""

    def start(folder):
        handler = partial(QuietHandler, directory=folder.parent)
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        servers.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/{folder.name}/"

    with ExitStack() as servers:
        yield start


def installed(variable, *programs):
    """The browser that `variable` names, or else the first of `programs` on the path."""
    program = next(filter(None, map(shutil.which, [os.environ.get(variable, ""), *programs])), None)
    if program is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop(f"no browser: apt install {programs[0]}, or set {variable} to its path")
    return program


@pytest.fixture(scope="module")
def browser():
    # The headless shell has the same engine, but builds no toolbar and menus for each window.
    programs = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    program = installed("CHROMIUM", *programs)
    # With no names to look up and no proxy, it can reach only the tests' own servers.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


class Firefox:
    """One tab, driven through WebDriver BiDi. Playwright cannot drive Debian's build."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv()))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url, width):
        size = {"width": width, "height": 800}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, function):
        code = f"(async () => JSON.stringify(await ({function})() ?? null))()"
        target = {"context": self.tab}
        answer = self.send("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])


@pytest.fixture
def firefox(tmp_path):
    program = installed("FIREFOX", "firefox-esr", "firefox")
    # With no names to look up and no proxy, it can reach only the test's own server.
    offline = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
    (tmp_path / "user.js").write_text(offline)
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", tmp_path]
    settings = os.environ | {"HOME": str(tmp_path)}
    with subprocess.Popen([program, *options], env=settings, stderr=subprocess.PIPE) as process:
        try:
            line = next(line for line in process.stderr if b"BiDi listening on" in line)
            address = f"{line.split()[-1].decode()}/session"
            with closing(create_connection(address, timeout=120, suppress_origin=True)) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture
def cut_off():
    """List what a page cuts off with no sign that there is more, with every fold open."""
    return lambda page: page.evaluate(CUT_OFF)


@pytest.fixture
def problems():
    """The errors and outside requests of the pages that a test visits. Any one fails the test."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, problems):
    """Open an address. The test fails on a console error, or on a request outside `within`."""
    contexts = []

    def open_page(url, *, within, width=1280, scheme="light"):
        def screen(request):
            if not request.url.startswith((within, "blob:")):
                problems.append(f"outside request: {request.url}")

        size = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=size, color_scheme=scheme))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("request", screen)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture(scope="session")
def need_python():
    """Stop a test whose site was built without Python for its pages."""

    def need(site):
        if not (site / "_static/python").exists():
            stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
            stop("the site was built without Python for its pages: install npm")

    return need


@pytest.fixture
def served(site, serve, visit, need_python):
    """Open a page of the site from a server, so that it can run Python: `served("tau-mean")`.

    `address` is added to the page's own, as in "#key=…". Options go to `visit`. A status element
    of `bookPython.run` has `data-state="running"` until its run ends.
    """
    need_python(site)
    home = serve(site)
    return lambda page, address="", **options: visit(
        f"{home}book/{page}.html{address}", within=home, **options
    )
