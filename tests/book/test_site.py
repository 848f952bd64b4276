"""What the built site holds."""

import json
import re
import subprocess
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

import ranking_lib as rl
from ranking_lib import explorers
from tools import glossary
from tools.shipping import SOURCE_FILES

# The two papers' sections, equations, figures and mathematical footnotes, in their own order.
PAPERS = [
    "Section 1, Section 2, Section 2.1, Eq. 1, Footnote 1, Eq. 2, Section 3, Section 3.1, Eq. 3, "
    "Eq. 4, Eq. 5, Eq. 6, Eq. 7, Section 3.2, Eq. 8, Eq. 9, Eq. 10, Footnote 2, Eq. 11, Eq. 12, "
    "Eq. 13, Eq. 14, Eq. 15, Eq. 16, Section 3.2.1, Figure 1, Section 4, Section 5, Figure 2, "
    "Figure 3, Section 6",
    "Section 1, Section 2, In words, Footnote 4, First display, Figure 1, Figure 2, "
    "Second display, Section 3, Figure 3",
]


@cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in parsed(path).select("[id]")}


def article(site, name):
    return parsed(site / f"book/{name}.html").article


def test_internal_links_lead_somewhere(site, name):
    page = site / f"book/{name}.html"
    broken = []
    for tag in parsed(page).select("[href], [src]"):
        link = urlsplit(tag.get("href", tag.get("src")))
        if link.scheme:
            continue
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        inside = target.is_file() and target.is_relative_to(site.resolve())
        if not inside or (link.fragment and unquote(link.fragment) not in anchors(target)):
            broken.append(link.geturl())
    assert broken == []


def test_figures_have_a_number_a_caption_and_alt_text(site, name):
    for image in article(site, name).select("img"):
        assert " " in image.get("alt", ""), "a figure has no alt text"
        figure = image.find_parent("figure")
        assert figure and figure.select_one(".caption-number"), image["alt"]
        assert figure.select_one(".caption-text").text.strip()


def test_no_markup_or_python_leaks_into_the_page(site, name):
    text = " ".join(tag.text for tag in article(site, name).select("p, .output pre"))
    leaks = r"\{(?:eval|eq|doc|numref|ref|cite)\b.{0,30}|np\.(?:float|int)64\(|<[\w.]+ .*at 0x"
    assert re.findall(leaks, text) == []


def test_a_chapter_has_three_exercises_with_folded_solutions(site, chapter):
    exercises = article(site, chapter).select("div.exercise")
    assert len(exercises) >= 3
    assert len(article(site, chapter).select("div.solution.dropdown")) == len(exercises)


def test_a_chapter_has_two_exercises_that_check_answers_and_give_a_hint(site, chapter):
    assert len(article(site, chapter).select("exercise-answers + .exercise-hint")) >= 2


def test_two_thirds_of_the_exercises_check_answers_and_25_have_variants(site):
    pages = [parsed(page) for page in site.glob("book/*.html")]
    exercises = [box for page in pages for box in page.select("div.exercise")]
    keys = [
        json.loads(tag.text) for box in exercises for tag in box.select("exercise-answers > script")
    ]
    assert 3 * len(keys) >= 2 * len(exercises)
    assert sum(len(key["sets"]) > 1 for key in keys) >= 25


def test_a_chapter_opens_with_an_overview_and_ends_with_a_summary(site, chapter):
    headings = [tag.text.rstrip("#") for tag in article(site, chapter).select("h2")]
    assert [headings[0], *headings[-2:]] == ["Overview", "Summary", "Exercises"]


def test_a_chapter_shows_its_run_time(site, notebook):
    assert re.search(r"ran in \d+ s", article(site, notebook).select_one(".run-time").text)


def test_chapter_numbers_run_on_through_the_parts(site):
    links = parsed(site / "book/index.html").select(".bd-docs-nav a")
    numbers = [int(found[1]) for link in links if (found := re.match(r"\s*(\d+)\. ", link.text))]
    assert numbers and numbers == list(range(1, len(numbers) + 1))


def test_the_guide_follows_each_paper_and_misses_nothing(root):
    guide = (root / "book/papers.md").read_text("utf-8")
    papers = re.split(r"^## .*", guide, flags=re.MULTILINE)[1:]
    for text, outline in zip(papers, PAPERS, strict=True):
        found = re.findall(r"^### (Section [\d.]+):|^\| ([^|]+) \|.*\| (.*\{.*) \|$", text, re.M)
        assert [section or item for section, item, _ in found] == outline.split(", ")
        for _, item, here in found:
            if item.startswith("Eq. "):
                assert here == f"{{derived}}`{item[4:]}`"
            elif item.startswith("Figure"):
                assert "{numref}" in here
        for section in text.split("### ")[1:]:
            assert re.search(r"\{(doc|derived)\}", section), section


def test_the_guide_links_to_every_equation_that_is_marked_as_a_papers(site, root):
    links = {tag["href"] for tag in article(site, "papers").select("td a")}
    marked = [
        f"{path.stem}.html#equation-{label}"
        for path in root.glob("book/*.md")
        if (site / f"book/{path.stem}.html").exists()
        for label in re.findall(r"\[paper, [^$]*\$\$ \(([\w-]+)\)", path.read_text("utf-8"))
    ]
    assert marked and set(marked) <= links
    route = article(site, "index").select_one("#choose-a-route p a")
    assert route["href"] == "papers.html"


def test_the_api_reference_has_every_public_name(site):
    assert {f"ranking_lib.{name}" for name in rl.__all__} <= anchors(site / "book/api.html")


def test_the_api_reference_describes_every_field_and_garbles_no_property(site):
    page = article(site, "api")
    for name in rl.__all__:
        kind = getattr(rl, name)
        fields = getattr(kind, "_fields", getattr(kind, "__dataclass_fields__", ()))
        described = page.find(id=f"ranking_lib.{name}").find_next_sibling("dd")
        listed = " ".join(tag.text for tag in described.select("strong, .sig-name"))
        assert {one for one in fields if one[0] != "_"} <= set(re.findall(r"\w+", listed)), name
    assert not page.select("dl.py.property .field-list")


def test_every_explorer_has_under_a_megabyte_of_data(site):
    figures = [
        tag["data-figure"]
        for page in site.glob("book/*.html")
        for tag in parsed(page).select("ranking-explorer")
    ]
    assert len(set(figures)) >= len(explorers.__all__)
    assert all(len(figure.encode()) < 1_000_000 for figure in figures)


def test_every_glossary_entry_names_a_chapter_that_uses_its_term(root):
    text = (root / "book/glossary.md").read_text("utf-8").split("```")[1]
    entries = glossary.entries(root)
    assert list(entries) == re.findall(r"\n(\S.*)", text)

    def prose(page):
        source = (root / f"{page}.md").read_text("utf-8")
        return re.sub(r"```\{code-cell\}.*?\n```", "", source, flags=re.DOTALL)

    assert {t: page for t, page in entries.items() if not glossary.uses(prose(page), t)} == {}


def test_a_glossary_entrys_link_opens_at_a_passage_with_its_term(site):
    terms = article(site, "glossary").select("dl.glossary > dt")
    passages = {}
    for term in terms:
        link = urlsplit(term.find_next_sibling("dd").select("a")[-1]["href"])
        anchor = parsed(site / "book" / link.path).find(id=link.fragment)
        assert link.fragment and anchor, term.text
        name = term.text.rstrip("#")
        passages[name] = anchor.text or anchor.parent.text  # A section's second id is a span.
        assert glossary.uses(passages[name], name)
    assert passages["hazard rate"].startswith("The ratio")  # It is defined here, and used later.


def test_no_signature_shows_a_private_name(site):
    defaults = [tag.text for tag in article(site, "api").select(".sig .default_value")]
    assert defaults and [text for text in defaults if re.search(r"(?<![\w'])_|<", text)] == []


def test_the_citation_file_names_this_release(root):
    assert yaml.safe_load((root / "CITATION.cff").read_text("utf-8"))["version"] == rl.__version__


def test_the_source_that_the_site_offers_has_every_file_of_the_project(root):
    if not (root / ".git").exists():
        pytest.skip("this is not a clone")
    tracked = subprocess.check_output(["git", "ls-files"], cwd=root, text=True).splitlines()
    shipped = {path for files in SOURCE_FILES for path in root.glob(files)}
    assert [name for name in tracked if root / name not in shipped] == []
