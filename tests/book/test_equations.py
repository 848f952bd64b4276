"""Numbered equations: their checks, their marks, and the links between them and the ledger."""

import csv
import re

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

FRONT = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {name: python3, display_name: Python 3, language: python}
---

"""
VALUES = r"""
from math import pi
from tools.steps import Chapter

steps = Chapter()
steps.section(
    "eq-radius",
    over={"D": (3.0, 5.0)},
    definitions=["eq-radius"],
    approximations={"eq-rings": 0.01},
    unchecked={"D = 2r": "It repeats the definition.", "eq-slope": "The prime is unclear."},
)(lambda p: {"A": pi * p.D**2 / 4, "C": pi * p.D, "R": pi * (p.D / 2 + 0.01) ** 2, "w": 0.01})
"""
CHAPTER = r"""# Discs

$$
r = D/2
$$ (eq-radius)

$$
R - A \approx 2\pi r w
$$ (eq-rings)

$$
(r + w)^2 - r^2 = 2rw + w^2
$$

$$
A = \pi r^2 \qquad \text{[paper, eq. 5]}
$$ (eq-area)

$$
C = 2\pi r, \qquad D = 2r
$$ (eq-rim)

$$
A' = C \qquad \text{[paper, eq. 6, corrected]}
$$ (eq-slope)

$$
r^2 = A/3 \qquad \text{[paper, wrong]}
$$ (eq-square)

```{code-cell} ipython3
:tags: [hide-input]

from math import pi

from ranking_lib.checks import check, report

report(
    check("book", "rim", "the rim", label="eq-rim", where={"r": 3}, reference=6 * pi),
    check("book", "slope", "the slope", label="eq-slope", reference=1, library=1, route="by hand"),
    check("gaudel", "square", "the square", label="eq-square", where={"A": 12}, left={"r": 2},
          reference=4),
)
```

```{exercise}
:label: ex-area

Find the area.
```

```{solution-start} ex-area
:class: dropdown
```

```{code-cell} ipython3
check("zuk", 5, "the area", label="eq-area", where={"r": 3}, reference=9 * pi)
```

```{solution-end}
```
"""


@pytest.fixture(scope="module")
def build(small_book, root):
    ledger = (root / "book/ledger.md").read_text("utf-8")
    others = {"ledger": ledger, "errata": "# Errata"}
    return lambda chapter, values=VALUES: small_book(
        {"discs": FRONT + chapter} | others, steps={"discs": values}
    )


@pytest.fixture(scope="module")
def discs(build):
    process, site = build(CHAPTER)
    assert process.returncode == 0, process.stderr
    return site


@pytest.fixture(scope="module")
def faults(build):
    """What the build says of a chapter in which equations lack their checks."""
    # The slope loses its check, the square its root, and the step a digit.
    changed = CHAPTER.replace('label="eq-slope", ', "").replace(', left={"r": 2}', "")
    process, _ = build(changed.replace("2rw", "3rw"))
    assert process.returncode
    return process.stderr


def test_a_misprint_fails_the_build(build):
    process, _ = build(CHAPTER.replace(r"A = \pi r^2", r"A = 2\pi r^2"))
    assert process.returncode and "eq-area as shown gives 56.5" in process.stderr


def test_an_equation_that_nothing_vouches_for_fails_the_build(faults):
    assert re.findall(r"(eq-\w+) has no check", faults) == ["eq-slope"]


def test_a_changed_digit_in_an_unnumbered_step_fails_the_build(faults):
    assert re.findall(r"display (\d+) fails", faults) == ["3"]


def test_a_power_on_the_left_that_is_not_evaluated_fails_the_build(faults):
    assert re.findall(r"(eq-\w+) has a power on its left", faults) == ["eq-square"]


def test_each_equation_is_marked_with_its_kind(discs):
    page = (discs / "book/discs.html").read_text("utf-8")
    marks = re.findall(r'class="equation-mark (\w+)"', page)
    assert marks == ["definition", "approximation", "printed", "partly", "value", "wrong"]
    assert "checked by value (our correction of the paper)" in page


def test_each_display_has_a_status_and_a_step_leads_to_its_row(discs, serve, visit):
    assert list(pd.read_csv(discs / "displays.csv").status) == [
        *("definition", "approximation", "checked", "checked", "unchecked", "unchecked", "wrong")
    ]
    address = serve(discs)
    link = visit(f"{address}book/discs.html", within=address).locator("a.step-mark")
    page = visit(f"{address}book/{link.get_attribute('href')}", within=address)
    row = page.locator("tr:has(:target)")
    expect(row).to_be_in_viewport()
    expect(row).to_contain_text("w^3 for")
    row.get_by_role("link", name="step 3").click()
    expect(page.locator("div.math:target")).to_be_in_viewport()


def test_the_csv_names_the_quantity_the_label_and_the_routes(discs):
    with (discs / "ledger.csv").open(encoding="utf-8") as file:
        columns = "quantity", "label", "number", "route", "verdict"
        rows = ["|".join(row[name] for name in columns) for row in csv.DictReader(file)]
    assert rows == [
        "the area|eq-area|(1.3)|reference, formula shown|",
        "the square|eq-square|(1.6)|reference, formula shown|the paper's formula is wrong",
        "the rim|eq-rim|(1.4)|reference, formula shown|",
        "the slope|eq-slope|(1.5)|reference, by hand|our correction, not the paper's formula",
    ]


def test_a_notebook_checks_its_equations_away_from_the_book(discs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RANKING_LIB_BOOK", raising=False)
    _, _, *cells = nbformat.read(discs / "notebooks/discs.ipynb", 4).cells  # Past the installing.
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    exec(code, {})
    with pytest.raises(AssertionError, match="eq-rim as shown"):
        exec(code.replace(r"C = 2\pi r", r"C = 4\pi r"), {})


def test_links_lead_from_the_ledger_into_a_folded_solution_and_back(discs, serve, visit):
    address = serve(discs)
    page = visit(f"{address}book/ledger.html", within=address)
    page.get_by_role("link", name="the area").click()
    row = page.locator("details.checks tr:has(:target)")
    expect(row).to_be_in_viewport()
    row.get_by_role("link", name="(1.3)").click()
    assert page.url.endswith("#equation-eq-area")


def test_checks_are_folded_and_a_mark_leads_to_its_own_row(discs, serve, visit):
    address = serve(discs)
    page = visit(f"{address}book/discs.html", within=address)
    expect(page.locator("details.checks > summary").first).to_have_text("✓ 3 checks passed")
    expect(page.get_by_role("cell", name="the slope")).to_be_hidden()
    page.locator(".equation-mark.value a").click()
    row = page.locator("details.checks tr:has(:target)")
    expect(row).to_be_in_viewport()
    assert row.inner_text().split()[:3] == ["(1.5)", "the", "slope"]


def test_half_the_book_is_checked_as_printed_and_each_alteration_was_caught(site):
    """`check` alters the TeX in the build, where its symbols have values, and counts catches."""
    pages = "".join(page.read_text("utf-8") for page in site.glob("book/*.html"))
    marks = re.findall(r'class="equation-mark (\w+)"', pages)
    assert marks.count("printed") >= len(marks) / 2 > 0
    caught = {}
    for path in (site.parent / "work-html/jupyter_execute/book").glob("*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            for output in cell.get("outputs", []):
                for row in output.get("metadata", {}).get("ranking_lib_checks", []):
                    if row["parts"]:
                        label = row["labels"][0]
                        caught[label] = caught.get(label, 0) + row["misprints"]
    assert len(caught) >= len(marks) / 2
    assert [label for label, count in caught.items() if not count] == []


@pytest.fixture(scope="module")
def ledger(site):
    return pd.read_csv(site / "ledger.csv", dtype={"equation": str})


def test_every_row_of_the_ledger_passes(ledger, site):
    assert " ".join(ledger) == (
        "paper equation chapter reference library digits simulation_z quantity label route"
        " number verdict"
    )
    assert set(ledger.paper) == {"zuk", "gaudel", "book"}
    assert (ledger.digits.notna() | ledger.simulation_z.notna()).all()
    assert (ledger.simulation_z.dropna().abs() <= 4).all()
    compared = ledger.dropna(subset="digits")
    assert (compared.digits >= 9).all()
    assert list(compared.library) == pytest.approx(list(compared.reference), rel=1.01e-9, abs=0)
    assert all((site / f"book/{name}.html").exists() for name in ledger.chapter)


@pytest.mark.parametrize(
    ("paper", "equations"),
    [
        ("zuk", {str(number) for number in range(1, 17)}),
        ("gaudel", {"hypergeometric", "perfect", "uncorrelated", "correlated"}),
    ],
)
def test_the_ledger_covers_the_papers(ledger, paper, equations):
    compared = ledger[(ledger.paper == paper) & ledger.digits.notna() & ledger.label.notna()]
    assert equations - set(compared.equation) == set()


def test_the_ledger_page_links_to_every_check_and_every_equation_that_has_one(ledger, site):
    page = (site / "book/ledger.html").read_text("utf-8")
    chapters = "".join(path.read_text("utf-8") for path in site.glob("book/*.html"))
    checked = re.findall(r'class="equation-mark [^>]*><a href="#check-', chapters)
    bounded = pd.read_csv(site / "displays.csv").remark.dropna().str.count("eq-").sum()
    assert len(re.findall(r'href="[\w.-]+#check-', page)) == bounded + len(ledger) + len(checked)


PAPERS = "measures tau-mean tau-variance overlap-counting saddle-point simulations gene-lists "
PAPERS += "intersection-laws experiment"


@pytest.fixture(scope="module")
def displays(site):
    return pd.read_csv(site / "displays.csv")


def test_every_display_of_the_book_is_in_the_ledger(displays, root):
    signs = {page.stem: page.read_text("utf-8").count("$$") for page in root.glob("book/*.md")}
    expected = {name: count // 2 for name, count in signs.items() if count}
    assert displays.chapter.value_counts().to_dict() == expected
    assert displays[displays.status == "checked"].misprint.notna().all()
    assert not displays.remark.str.contains("gives no values").any()


def test_nothing_is_unchecked_in_the_papers_chapters_and_little_elsewhere(displays):
    claims = displays[displays.status != "definition"]
    assert "unchecked" not in set(claims[claims.chapter.isin(PAPERS.split())].status)
    assert (claims[~claims.chapter.isin(PAPERS.split())].status == "checked").mean() >= 3 / 4


def test_the_readme_states_the_true_share(displays, root):
    kinds, readme = displays.status.value_counts(), (root / "README.md").read_text("utf-8")
    words = " ".join(readme.split())
    assert f"Of the book's {len(displays)} displays, {kinds['checked']} are checked" in words
    assert f"{kinds['approximation']} are approximations" in words
    assert f"{kinds['definition']} are definitions" in words


def test_every_equation_that_is_checked_as_shown_can_be_tried(site):
    pages = "".join(page.read_text("utf-8") for page in site.glob("book/*.html"))
    assert re.findall(r'(?s)(.{200})class="equation-mark printed">', pages) == []
