"""What a reader does with a page, on a sample chapter that has one of each awkward thing."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from playwright.sync_api import expect
from sphinx.ext.napoleon import GoogleDocstring

import ranking_lib as rl
from tools.api import keep_colons

expect.set_options(timeout=30_000)

API = """# API
```{eval-rst}
.. autofunction:: ranking_lib.relief
.. autofunction:: ranking_lib.load_cohort
.. autoclass:: ranking_lib.Study()
```"""
GLOSSARY = """# Glossary

```{glossary}
level
  The largest p-value that rejects.

noise
  Random error.

p-value
  How often luck does as well.
```"""
FILLER = "\n\n".join(["Probably Terry, Holm and Schwarz would value this filler."] * 40)
NAMES = f"""# Trials of rankers

{FILLER}

Duels follow the Bradley–Terry model.

{FILLER}

We reject by Holm's procedure.

{FILLER}

The Cauchy–Schwarz inequality bounds it.

{FILLER}

That has a small probability.

{FILLER}

## Kendall's Mann–Whitney link

It counts pairs.
"""
MANUAL = """# Options

See [the chapter](../book/sample.md), and [below](#a-table).

## A table

| Flag | Meaning |
|---|---|
| `--wombat` | Digs for `$5` or `$6` |
"""
WIDTH = "box => box.getBoundingClientRect().width"


@pytest.fixture(scope="module")
def sample(small_book):
    pages = {
        "sample": Path(__file__).with_name("sample.md").read_text("utf-8"),
        "api": API,
        "glossary": GLOSSARY,
        "experiment": NAMES,
        "docs/options": MANUAL,
        "running": "# Running\n\n```{downloads}\n```",
    }
    process, site = small_book(pages, BOOK_REPOSITORY="owner/project", BOOK_COMMIT="abc123")
    assert process.returncode == 0, process.stderr
    return site


@pytest.fixture(scope="module")
def address(sample, serve):
    return serve(sample)


@pytest.fixture
def read(visit, address):
    def open_page(name="book/sample.html", **options):
        page = visit(address + name, within=address, **options)
        if name.startswith("book/"):
            page.locator("article[data-fitted]").wait_for()
        return page

    return open_page


def test_a_click_on_a_solutions_title_opens_that_solution(read):
    first, second = read().locator("div.solution").all()
    second.locator(".admonition-title").click(position={"x": 130, "y": 15})
    expect(second).not_to_contain_class("toggle-hidden")
    expect(first).to_contain_class("toggle-hidden")
    assert second.locator(".admonition-title a").count() == 0


def test_a_search_excerpt_is_whole_sentences_with_typeset_formulas(read):
    excerpt = read("search.html?q=marmot").locator("p.context")
    expect(excerpt.locator("mjx-container").first).to_be_visible()
    text = excerpt.inner_text()
    assert text.startswith("A marmot of width") and text.endswith("That is rare.")
    assert "\\" not in text and "import" not in text


@pytest.mark.parametrize("query", ["Figure 3", "Cornuejols", "badgers"])
def test_a_search_result_opens_at_its_passage_and_marks_it(read, query):
    page = read(f"search.html?q={query}")
    page.locator("#search-results a[href*='sample']").first.click()
    passage = page.locator("article .found")
    expect(passage).to_contain_text("the badger of their Figure 3")
    expect(passage).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "printed"),
    [
        ("Bradley-Terry", "Bradley–Terry"),
        ("Holm's", "Holm’s"),
        ("Cauchy-Schwarz", "Cauchy–Schwarz"),
        ("probability", "probability"),
        ("kendall's mann-whitney", "Kendall’s Mann–Whitney"),
    ],
)
def test_words_are_found_as_typed_and_the_excerpt_and_the_page_show_them(read, query, printed):
    page = read(f"search.html?q={query}", width=375)
    result = page.locator("#search-results li:has(a[href*='experiment'])")
    expect(result.locator("p.context")).to_contain_text(printed)
    assert "s" not in result.locator(".highlighted").all_text_contents()
    assert ("#kendall" in result.locator("a").get_attribute("href")) == ("Mann" in printed)
    result.locator("a").click()
    expect(page.locator("article .found")).to_contain_text(printed)
    expect(page.locator("article .found")).to_be_in_viewport()


def test_a_glossary_result_shows_its_own_definition(read):
    result = read("search.html?q=p-value").locator("#search-results li:has(a[href*='glossary'])")
    expect(result.locator("p.context")).to_have_text(["p-value: How often luck does as well."])


def test_the_manual_is_linked_searched_and_links_back(read, sample):
    page = read()
    page.locator("article").get_by_role("link", name="the manual").click()
    expect(page.locator("article h1")).to_contain_text("Options")
    links = [link.get_attribute("href") for link in page.locator("article p a").all()]
    assert links == ["../book/sample.html", "#a-table"]
    assert list(sample.glob("_downloads/*/*.md")) == []
    notebook = (sample / "notebooks/sample.ipynb").read_text("utf-8")
    assert "Read the manual (in the book)." in notebook
    excerpt = read("search.html?q=wombat").locator("p.context")
    expect(excerpt).to_have_text("--wombat · Digs for $5 or $6")


def test_print_leaves_out_the_manual_and_keeps_the_text_of_links_to_it(small_book):
    text = "# Sample\n\nRead {download}`the manual <../docs/options.md>` first."
    _, site = small_book({"sample": text, "docs/options": MANUAL}, "--help")
    top = site.parents[1]
    files = {"Appendices": ["book/sample", "book/bibliography"], "Manual": ["docs/options"]}
    parts = [{"caption": name, "chapters": [{"file": f} for f in files[name]]} for name in files]
    toc = {"format": "jb-book", "root": "book/index", "parts": parts}
    (top / "_toc.yml").write_text(json.dumps(toc))
    code = "from tools.build import BUILD, build; build('latex', BUILD / 'print')"
    subprocess.run([sys.executable, "-c", code], cwd=top, check=True)
    tex = (top / "_build/print/latex/book.tex").read_text("utf-8")
    assert "Read the manual first." in tex and "wombat" not in tex


def test_the_api_page_links_to_a_chapter_by_its_title(read):
    page = read("book/api.html")
    page.locator("article").get_by_role("link", name="Trials of rankers").click()
    assert page.url.endswith("book/experiment.html")


def test_back_from_the_glossary_finds_the_solution_open_and_in_view(read):
    page = read(width=375)
    first, second = page.locator("div.solution").all()
    second.locator(".admonition-title").click()
    second.get_by_role("link", name="level").click()
    page.wait_for_url("**/glossary.html#term-level")
    page.go_back()
    expect(second).not_to_contain_class("toggle-hidden")
    expect(second.get_by_role("link", name="level")).to_be_in_viewport()
    expect(first).to_contain_class("toggle-hidden")


def test_the_bibliography_goes_by_author_as_the_text_does(read):
    expect(read("book/bibliography.html").locator(".citation .label")).to_have_text(["[Gaudel]"])


def test_a_docstring_with_a_colon_is_shown_whole():
    lines = ["A paragraph for a grant: all that was done."]
    whole = lines.copy()
    keep_colons(None, "property", "methods", None, None, lines)
    assert GoogleDocstring(lines, what="property", name="methods").lines() == whole


def test_a_term_leads_to_the_glossary_and_is_plain_text_in_a_notebook(read, sample):
    page = read()
    page.locator("article").get_by_role("link", name="noise", exact=True).click()
    assert page.url.endswith("glossary.html#term-noise")
    assert "with much noise. See the licence (in the book)." in (
        sample / "notebooks/sample.ipynb"
    ).read_text("utf-8")


def test_a_small_number_is_typeset(read):
    expect(read().locator("article")).to_contain_text("with chance 2.72 × 10⁻¹⁴.")


def test_on_a_phone_what_is_wide_is_fitted_or_says_that_it_scrolls(read, cut_off):
    page = read(width=375)
    assert cut_off(page) == []
    displays = page.locator("div.math > mjx-container").all()
    assert ["scrolls" in one.get_attribute("class") for one in displays] == [False, False, True]
    expect(page.locator(".paper-tag")).to_have_text("[paper, eq. 11]")
    assert page.locator("span.math").nth(1).evaluate(WIDTH) < 375

    short, long = page.locator(".pst-scrollable-table-container").all()
    assert short.evaluate("box => box.scrollWidth == box.clientWidth")
    assert short.locator("td").last.inner_text().split() == ["column", "g", "5,545.0123"]
    expect(long).to_contain_class("more-right")
    long.evaluate("box => box.scrollTo(10000, 0)")
    expect(long).not_to_contain_class("more-right")

    page.locator(".scroll-hint").first.evaluate("hint => hint.remove()")
    assert len(cut_off(page)) == 1

    page.set_viewport_size({"width": 1280, "height": 900})
    expect(page.locator(".scrolls, .stacked")).to_have_count(0)
    assert cut_off(page) == []


def test_a_figure_enlarges_and_closes(read):
    page = read(width=375)
    page.locator("figure img").click()
    assert page.locator("dialog[open] img").evaluate(WIDTH) >= 800
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    page.locator("figure button").press("Enter")
    expect(page.locator("dialog[open] img")).to_have_attribute("alt", "A rising line.")


def test_the_contents_drawer_closes_after_a_tap(read):
    page = read(width=375)
    page.locator(".bd-header-article .secondary-toggle").click()
    page.locator("dialog[open]").get_by_role("link", name="Figures").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#figures > h2")).to_be_in_viewport()


def test_a_dark_page_prints_dark_on_white(read):
    page = read(scheme="dark")
    ink = (
        "getComputedStyle(document.querySelector('#exercises p')).color.match(/\\d+/g).map(Number)"
    )
    page.evaluate(f"addEventListener('beforeprint', () => (window.printed = {ink}))")
    page.pdf()
    assert max(page.evaluate("printed")) < 80
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_signature_shows_values_and_links_to_what_it_returns(read):
    page = read("book/api.html")
    expect(page.locator("[id='ranking_lib.relief']")).to_contain_text("neighbors=3")
    page.locator("[id='ranking_lib.load_cohort']").get_by_role("link", name="Study").click()
    assert page.url.endswith("#ranking_lib.Study")


def test_a_build_that_knows_its_repository_links_to_it(read, sample):
    links = read().locator(".bd-header-article a[href^=http]").all()
    assert [link.get_attribute("href") for link in links] == [
        "https://github.com/owner/project/blob/abc123/book/sample.md",
        "https://colab.research.google.com/github/owner/project/blob/published-notebooks/sample.ipynb",
        "https://mybinder.org/v2/gh/owner/project/published-notebooks?urlpath=lab/tree/sample.ipynb",
    ]
    install = nbformat.read(sample / "notebooks/sample.ipynb", 4).cells[1].source
    assert "https://github.com/owner/project/archive/abc123.zip" in install


def test_the_site_offers_the_notebooks_the_wheel_and_the_source(read):
    page = read("book/running.html")
    contents = []
    for link in page.locator("article a[download]").all():
        with page.expect_download() as download:
            link.click()
        with ZipFile(download.value.path()) as archive:
            contents.append(archive.namelist())
    notebooks, wheel, source = contents
    assert {"01-sample.ipynb", f"ranking_lib-{rl.__version__}-py3-none-any.whl"} < set(notebooks)
    assert "ranking_lib/explorers/explorer.js" in wheel
    assert "ranking-under-uncertainty/book/sample.md" in source


def test_the_text_of_a_notebook_follows_a_change(sample, tmp_path):
    path = tmp_path / "changed.ipynb"
    text = (sample / "notebooks/sample.ipynb").read_text("utf-8")
    assert "We have 1,000 objects" in text
    path.write_text(text.replace("size = 1000", "size = 168"), "utf-8")
    subprocess.run([sys.executable, "-m", "jupyter", "execute", "--inplace", path], check=True)
    outputs = [one for cell in nbformat.read(path, 4).cells for one in cell.get("outputs", [])]
    notice, passage = (output.data["text/markdown"] for output in outputs[:2])
    assert "no longer holds" in notice and r"size \> 500" in notice
    assert passage.startswith("We have 168 objects. A marmot of width $\\sigma_q^2$")


def test_firefox_shows_the_same_page(firefox, address, cut_off):
    firefox.goto(f"{address}book/sample.html", width=375)
    unfolded = """() => {
        document.querySelector("#ex-second ~ .solution > .admonition-title").click();
        return [...document.querySelectorAll(".solution")].map((s) => !s.matches(".toggle-hidden"));
    }"""
    assert firefox.evaluate(unfolded) == [False, True]
    assert cut_off(firefox) == []
    assert firefox.evaluate("() => document.querySelectorAll('.math > .scrolls').length") == 1
    explored = """async () => {
        const explorer = document.querySelector("ranking-explorer").shadowRoot;
        const slider = explorer.querySelector("input[type=range]");
        slider.value = slider.min;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise(requestAnimationFrame);
        return explorer.querySelector("dd").textContent;
    }"""
    assert firefox.evaluate(explored) == "100%"
    assert firefox.errors == []
