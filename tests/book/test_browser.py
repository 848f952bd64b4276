"""Every page, as Chromium shows it."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

MANUAL = sorted(path.stem for path in Path(__file__).parents[2].glob("docs/*.md"))
BAD_MATHEMATICS = r"""async () => {
    const formulas = [...document.querySelectorAll("article .math")];
    if (formulas.length) await MathJax.startup.promise;
    const broken = formulas.filter((formula) =>
        !formula.querySelector("mjx-container")
        || formula.querySelector("mjx-merror, [mathcolor=red]")
        || formula.textContent.includes("???"));
    const prose = document.querySelector("article").cloneNode(true);
    prose.querySelectorAll(".math, pre, code, script").forEach((node) => node.remove());
    const stray = prose.textContent.match(/.{0,30}(\$|\\[a-zA-Z(\[]).{0,30}/g) ?? [];
    return [...broken.map((formula) => formula.textContent), ...stray];
}"""

MISSED_BY = """(anchor) => anchor.getBoundingClientRect().top
    - parseFloat(getComputedStyle(anchor).scrollMarginTop)
    - parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop)"""
AT_REST = """async () => {
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    while (!("fitted" in document.querySelector("article").dataset)) await frame();
    for (let still = 0, last; still < 8; last = scrollY, await frame()) {
        still = scrollY === last ? still + 1 : 0;
    }
}"""


@pytest.fixture(scope="module")
def sub_path(site, serve):
    return serve(site)


def assert_drawn(page):
    assert page.evaluate(BAD_MATHEMATICS) == []
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => i.src)") == []
    for explorer in page.locator("ranking-explorer").all():
        explorer.locator(".plot > svg").first.wait_for()


def test_page_on_a_phone_in_the_dark_under_a_sub_path(visit, cut_off, sub_path, name):
    page = visit(f"{sub_path}book/{name}.html", within=sub_path, width=375, scheme="dark")
    assert page.locator("html").get_attribute("data-theme") == "dark"
    assert_drawn(page)
    assert cut_off(page) == []


def test_page_on_a_laptop_from_a_file(visit, cut_off, site, name):
    page = visit((site / f"book/{name}.html").as_uri(), within=site.as_uri())
    assert_drawn(page)
    assert cut_off(page) == []
    assert page.locator(".scrolls").all_text_contents() == []


@pytest.mark.parametrize("topic", MANUAL)
def test_a_page_of_the_manual_fits_a_phone_and_a_laptop(visit, cut_off, sub_path, topic):
    page = visit(f"{sub_path}docs/{topic}.html", within=sub_path, width=375)
    assert cut_off(page) == []
    assert page.locator("article .math, article a.download").count() == 0
    page.set_viewport_size({"width": 1280, "height": 900})
    assert cut_off(page) == []


def test_the_api_page_names_no_chapter_by_its_file(visit, root, sub_path):
    text = visit(f"{sub_path}book/api.html", within=sub_path).locator("article").inner_text()
    files = {path.stem for path in root.glob("book/*.md")}
    assert files & {*re.findall(r"[Cc]hapters? ([\w-]+)", text)} == set()
    assert files & {*re.findall(r"(?:appendix|and|,) (\w+-[\w-]+)", text)} <= {"saddle-point"}


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("topic", ["published-lists", "saddle-point", "intersection-laws"])
def test_a_mark_lands_on_its_row_at_the_first_click(visit, sub_path, topic, width):
    """A table is fitted when it first opens, which moves its rows. So try each table's last row."""
    page = visit(f"{sub_path}book/{topic}.html", within=sub_path, width=width)
    marks = page.locator(".equation-mark a[href^='#check-']:visible")
    rows = sorted(marks.evaluate_all("marks => marks.map((mark) => mark.hash)"))
    assert rows
    for row in {row.rpartition("-")[0]: row for row in rows}.values():
        page.locator(f".equation-mark a[href='{row}']").first.click()
        page.evaluate(AT_REST)
        assert page.locator(row).evaluate(MISSED_BY) == pytest.approx(0, abs=2), row


@pytest.mark.parametrize("width", [375, 1280])
def test_the_contents_show_the_current_page(visit, sub_path, width):
    page = visit(f"{sub_path}book/index.html", within=sub_path, width=width)
    page.goto(f"{sub_path}book/bibliography.html")
    if width == 375:
        page.locator(".bd-header-article .primary-toggle").click()
    expect(page.locator(".bd-docs-nav a.current")).to_be_in_viewport()


def test_the_root_leads_to_the_opening_page(visit, site, sub_path):
    for base in (sub_path, f"{site.as_uri()}/"):
        page = visit(f"{base}index.html", within=base)
        page.wait_for_url(f"{base}book/index.html")
        assert page.locator("article h1").is_visible()


def test_search_finds_a_chapter(visit, sub_path):
    page = visit(f"{sub_path}search.html?q=arctangent", within=sub_path)
    page.locator("#search-results a[href*='tau-mean']").first.wait_for()
    assert "found" in page.locator(".search-summary", has_text="finished").inner_text()


def test_the_download_button_gives_the_notebook(visit, site, sub_path):
    page = visit(f"{sub_path}book/tau-mean.html", within=sub_path)
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as download:
        page.locator(".btn-download-notebook-button").click()
    assert download.value.path().read_bytes() == (site / "notebooks/tau-mean.ipynb").read_bytes()


def test_bad_tex_and_a_wide_page_would_be_noticed(visit, cut_off, site):
    page = visit((site / "book/tau-mean.html").as_uri(), within=site.as_uri())
    assert cut_off(page) == []
    page.evaluate(
        r"""async () => {
            const p = document.createElement("p");
            p.innerHTML = String.raw`<span class="math">\(\nosuch\)</span>
                <span class="math">\(x^2^3\)</span> $y`;
            document.querySelector("article").append(p);
            await MathJax.typesetPromise([p]);
        }"""
    )
    assert len(page.evaluate(BAD_MATHEMATICS)) == 3
    page.locator("article p").last.evaluate("p => (p.style.width = '2000px')")
    assert cut_off(page)


def test_a_request_outside_the_site_would_be_noticed(visit, problems, serve, tmp_path):
    inside, outside = tmp_path / "site", tmp_path / "elsewhere"
    inside.mkdir()
    outside.mkdir()
    (inside / "page.html").write_text('<script src="../elsewhere/script.js"></script>')
    (outside / "script.js").touch()
    for within in (serve(inside), f"{inside.as_uri()}/"):
        visit(f"{within}page.html", within=within)
        assert problems == [f"outside request: {urljoin(within, '../elsewhere/script.js')}"]
        problems.clear()
