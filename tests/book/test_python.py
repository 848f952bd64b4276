"""Python in the page: running, stopping and failing, the editor, and the form for two formulas."""

import json
import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools import runtime

PAGE = "book/form.html"
FORM = r"""# A form

```{admonition} Compare two formulas
:class: formula-form

In print, $x$ stands here.
```
"""
BENCH = """() => {
    const [area, box] = ["textarea", "div"].map((tag) => bookPython.element(tag, { id: tag }));
    const next = bookPython.element("button", { id: "next" });
    document.querySelector("article").append(area, box, next);
    bookPython.editor(area);
    window.partials = [];
    const options = { status: box, onPartial: (value) => partials.push(value) };
    window.call = (target, args) => bookPython.run(target, args, options);
    window.define = (source) => call("tools.page.code:define", { source, name: "f" });
}"""
KEY = "ranking-under-uncertainty/python/your-derivation/formulas"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def built(small_book, need_python):
    process, site = small_book({"form": FORM})
    assert process.returncode == 0, process.stderr
    need_python(site)
    return site


@pytest.fixture
def form(built, serve, visit):
    home = serve(built)
    return visit(home + PAGE, within=home, width=375)


def verdict(page, *formulas):
    for place, text in enumerate(formulas):
        page.locator(".check-form textarea").nth(place).fill(text)
    page.get_by_role("button", name="Check", exact=True).press("Enter")
    return page.locator(".check-verdict, .python-status [role=alert]").inner_text()


def typed(page):
    boxes = page.locator(".check-form :is(textarea, [type=text])")
    boxes.first.wait_for()
    return [box.input_value() for box in boxes.all()]


def test_the_page_has_the_mpmath_of_the_build():
    assert f"mpmath=={version('mpmath')}" in runtime.WHEELS


def test_a_run_prints_fails_stops_and_starts_again(form):
    form.evaluate(BENCH)
    status = form.locator("#div")
    assert form.workers == []
    assert form.evaluate("call('numpy:linspace', {start: 0, stop: 1, num: 3})") == [0, 0.5, 1]
    assert form.evaluate("call('tools.page:answers', {target: 'builtins:dict', arguments: '{}'})")
    assert form.evaluate("partials") == ['{"result": {}}']

    source = f"print('{MARKUP}', end='')\nraise KeyError('{MARKUP}')"
    assert form.evaluate("(source) => define(source)", source) is None
    assert status.locator("pre").inner_text() == MARKUP and status.locator("img").count() == 0
    assert status.get_by_role("alert").inner_text() == (
        f"Line 2 of your code: raise KeyError('{MARKUP}')\nKeyError: '{MARKUP}'"
    )

    form.evaluate("() => { window.endless = define('while True: print(1)') }")
    expect(status).to_contain_text("and more, which is not shown", timeout=60_000)
    with form.workers[0].expect_event("close"):
        status.get_by_role("button", name="Stop").press("Enter")
    assert form.evaluate("endless") is None and status.get_attribute("data-state") == "stopped"
    assert form.evaluate("call('builtins:dict', {a: 1})") == {"a": 1}
    assert len(form.workers) == 1

    # Running again also ends a loop, for a reader who mends her code and does not press Stop.
    both = "Promise.all([define('while True: pass'), call('builtins:dict', {a: 2})])"
    assert form.evaluate(both) == [None, {"a": 2}]


def test_a_failed_download_is_reported_and_can_be_tried_again(built, form, problems, tmp_path):
    archive = built / "_static/python/book.zip"
    shutil.move(archive, tmp_path)
    try:
        assert verdict(form).startswith("Python could not be loaded.")
    finally:
        shutil.move(tmp_path / archive.name, archive)
    problems[:] = [one for one in problems if "404" not in one]
    assert verdict(form).startswith("They agree")


def test_the_editor_indents_and_does_not_trap_the_keyboard(form):
    form.evaluate(BENCH)
    area = form.locator("#textarea")
    area.press("Tab")
    expect(form.locator("#next")).to_be_focused()
    area.press_sequentially("if x:\ny\nz")
    area.press("Shift+Tab")
    assert area.input_value() == "if x:\n    y\nz"
    area.press("Escape")
    area.press("Tab")
    expect(form.locator("#next")).to_be_focused()


def test_the_form_gives_each_kind_of_verdict(form, cut_off):
    assert verdict(form).startswith(
        "They agree to 9 digits at 20 points, with whole numbers for N."
    )
    found = verdict(form, "p - p^2", "(1 - p)^2")
    p, _, first, second = map(float, re.findall(r"(?:=|gives) ([\d.e-]*\d)", found))
    assert found.startswith("They differ.")
    assert (first, second) == pytest.approx((p - p * p, (1 - p) ** 2), rel=1e-6, abs=1e-6)
    assert "Cannot tell" in verdict(form, r"\ln(p - 2)", "p")
    assert verdict(form, "p", f"p + {MARKUP}").startswith("The second formula cannot be read.")
    assert form.locator(".check-verdict mark").inner_text() == "<"
    assert form.locator(".check-form img").count() == 0
    form.locator("[name=low]").first.fill("0,25")
    form.locator("[name=high]").first.fill("")
    assert verdict(form, "4p", "1").startswith("They agree")
    assert cut_off(form) == []


@pytest.mark.parametrize(
    ("box", "text", "message"),
    [
        (0, "1,234", "“1,234” could mean 1234 or 1.234."),
        (0, "half", "must be a number"),
        (0, "2", "The range of p ends below its start."),
        (1, "1.5", "must be a whole number"),
    ],
)
def test_a_bad_number_is_named_without_loading_python(form, box, text, message):
    form.locator("[name=low]").nth(box).fill(text)
    assert message in verdict(form)
    assert form.locator("[aria-invalid]:focus").count() == 1 and form.workers == []


def test_typed_tex_makes_no_link_style_or_lasting_command(form):
    area, preview = form.locator("textarea").first, form.locator(".check-preview").first
    for tex in [
        r"\href{page.html}{x}",
        r"\require{html}\href{page.html}{x}",
        r"\style{color: red}{x} \class{loud}{x} \cssId{loud}{x}",
        r"\mmlToken{mi}[href='page.html' style='color: red' class='loud' id='loud']{x}",
        r"\bbox[color: red]{x} \color{red}{x}",
        r"\def\pi{3} \newcommand{\pi}{3}",
        r"\DeclareMathOperator{\pi}{loud} x \tag{1} \label{loud} \ref{loud}",
        rf"\text{{{MARKUP}}}",
    ]:
        area.fill(tex)
        made = "a, img, [href], .loud, [id*=loud], [style*=red]"
        assert preview.locator(made).count() == 0 and preview.inner_html(), tex
    area.fill(r"\frac\pi2")
    assert preview.locator("mfrac").text_content() == "π2"
    assert "3C0" in form.evaluate(r"MathJax.tex2mml('\\pi')")


def test_her_text_survives_a_reload_and_travels_in_a_link(form, visit):
    form.locator("textarea").first.fill(r"\sigma & #1 + 50%")
    form.get_by_role("button", name="Add a symbol").press("Enter")
    for text in ("sigma", "0,5", "2"):
        form.keyboard.type(text)
        form.keyboard.press("Tab")
    hers = typed(form)
    form.reload()
    assert typed(form) == hers and hers[-3:] == ["sigma", "0,5", "2"]
    form.get_by_role("button", name="Copy a link").press("Enter")
    friend = visit(form.url, within=form.url.partition("book/")[0])
    assert typed(friend) == hers and friend.workers == []
    friend.locator("textarea").first.fill("mine")
    friend.reload()
    assert typed(friend)[0] == "mine"


def test_version_1_opens_and_a_later_version_is_left_alone(form):
    ranges = [{"symbol": "n", "low": "1", "high": "", "whole": True}]
    first = json.dumps({"version": 1, "value": {"formulas": ["a", "b"], "ranges": ranges}})
    store = "([key, text]) => localStorage.setItem(key, text)"
    form.evaluate(store, [KEY, first])
    form.reload()
    assert typed(form) == ["a", "b", "n", "1", ""]
    form.evaluate(store, [KEY, '{"version":2}'])
    form.locator("textarea").first.fill("c")
    assert form.evaluate("(key) => localStorage.getItem(key)", KEY) == '{"version":2}'
    expect(form.locator(".check-buttons")).to_contain_text("will not keep your text")


def test_a_page_opened_from_a_file_says_how_to_serve_it(built, visit):
    assert "make serve" in verdict(visit((built / PAGE).as_uri(), within=built.as_uri()))


def test_without_npm_the_book_builds_and_says_so(small_book, serve, visit, tmp_path):
    bare = {"PATH": str(Path(sys.executable).parent), "XDG_CACHE_HOME": str(tmp_path)}
    process, site = small_book({"form": FORM}, **bare)
    assert process.returncode == 0, process.stderr
    assert process.stdout.count("npm is not installed") == 1
    assert not (site / "_static/python").exists()
    home = serve(site)
    assert "Install npm" in verdict(visit(home + PAGE, within=home))


@pytest.mark.parametrize(("script", "reason"), [("exit 1", "npm pack"), (": > a.tgz", "checksums")])
def test_a_bad_fetch_leaves_nothing_in_the_cache(monkeypatch, tmp_path, script, reason):
    for name, text in {"npm": script, "python": "exit 0"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setattr(runtime, "cached", lambda: tmp_path / "cache/python")
    with pytest.raises(runtime.Missing, match=reason):
        runtime.fetch()
    assert list((tmp_path / "cache").iterdir()) == []


def test_kept_formulas_are_typeset_even_if_mathjax_comes_last(form):
    form.locator("textarea").first.fill(r"\frac12")
    held = []
    form.route("**/tex-chtml.js*", lambda route: held.append(route))
    form.reload(wait_until="commit")
    form.wait_for_function("() => Boolean(window.bookCheck?.show)")
    form.wait_for_selector("textarea")
    for route in held:
        route.continue_()
    expect(form.locator(".check-preview mjx-frac").first).to_be_visible()
