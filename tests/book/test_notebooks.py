"""The teaching copies in notebooks/."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import nbformat
import pytest

NUMBER = re.compile(r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)")
EXTRAS = ("plot", "excel", "cohorts", "notebooks")
REGENERATE = "run make notebooks"


def cells(path):
    return nbformat.read(path, 4).cells


def test_there_is_one_notebook_for_each_chapter(root, site):
    names = [{path.name for path in top.glob("notebooks/*.ipynb")} for top in (root, site)]
    assert names[0] == names[1], REGENERATE


def nearly(kept, computed):
    """The same words, and numbers that differ by no more than another processor's rounding."""
    ours, theirs = (NUMBER.split(text.replace(",", "")) for text in (kept, computed))
    return ours[::2] == theirs[::2] and all(
        abs(a - b) <= max(Decimal("1e-9"), Decimal(10) ** b.as_tuple().exponent)
        for a, b in zip(map(Decimal, ours[1::2]), map(Decimal, theirs[1::2]), strict=True)
    )


def matches(kept, marked):
    """What was typed is the same, and what was ⟦computed⟧ nearly so. A timing, ⟦⟧, is free."""
    pieces = re.split("⟦(.*?)⟧", marked, flags=re.DOTALL)
    values = [
        NUMBER.pattern.join(map(re.escape, NUMBER.split(value)[::2])) for value in pieces[1::2]
    ]
    groups = [f"(?P<value{i}>{value or '.*?'})" for i, value in enumerate(values)]
    typed = map(re.escape, pieces[::2])
    found = re.fullmatch("".join(map("".join, zip(typed, [*groups, ""], strict=True))), kept)
    return bool(found) and all(
        not value or nearly(found[f"value{i}"], value) for i, value in enumerate(pieces[1::2])
    )


@pytest.mark.parametrize(
    ("kept", "same"),
    [
        ("By (2.1), 0.125 to 2e-16 in 3 s", True),
        ("By (2.1), 0.126 to 4e-15 in 41 s", True),
        ("By (2.1), 0.127 to 2e-16 in 3 s", False),
        ("By (2.1), -0.125 to 2e-16 in 3 s", False),
        ("By (2.1), 0.125 to 2e-06 in 3 s", False),
        ("By (2.2), 0.125 to 2e-16 in 3 s", False),
        ("By (2.1), 0.125 or 2e-16 in 3 s", False),
    ],
)
def test_drift_is_told_from_rounding_and_timing(kept, same):
    assert matches(kept, "By (2.1), ⟦0.125⟧ to ⟦2e-16⟧ in ⟦⟧ s") == same


def test_a_notebook_has_not_drifted_from_its_chapter(root, site, notebook):
    kept = cells(root / f"notebooks/{notebook}.ipynb")
    built = cells(site.parent / f"work-html/doctrees/marked/{notebook}.ipynb")
    assert [cell.cell_type for cell in kept] == [cell.cell_type for cell in built], REGENERATE
    for old, new in zip(kept, built, strict=True):
        assert matches(old.source, new.source), REGENERATE


def test_a_notebook_imports_only_what_the_extras_install(root, notebook):
    code = [
        cell.source for cell in cells(root / f"notebooks/{notebook}.ipynb") if "outputs" in cell
    ]
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", "\n".join(code), re.MULTILINE))
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [project["optional-dependencies"][name] for name in EXTRAS]
    installed = {re.match(r"\w+", line)[0] for line in sum(extras, project["dependencies"])}
    assert imported - installed - sys.stdlib_module_names <= {"IPython", "ranking_lib"}


def test_a_notebook_is_plain_and_has_no_outputs(root, notebook):
    for cell in cells(root / f"notebooks/{notebook}.ipynb"):
        assert not cell.get("outputs") and not cell.metadata
        if cell.cell_type == "markdown":
            markup = r"\{[\w:-]+\}`.*|(?:```|:::)\{.*|^:::|^:[\w-]+: .*|^\(.*\)=$|\$\$ *\(.*"
            assert re.findall(markup, cell.source, re.MULTILINE) == []
            for target in re.findall(r"\]\((?!https?:)([\w./#-]*[.#/][\w#-]+)\)", cell.source):
                assert (root / "notebooks" / target).is_file()


def test_a_notebook_has_the_exercises_without_their_solutions(root, chapter):
    source = (root / f"book/{chapter}.md").read_text("utf-8")
    text = "\n".join(cell.source for cell in cells(root / f"notebooks/{chapter}.ipynb"))
    assert text.count("### Exercise ") == source.count("{exercise}")
    solution = re.compile(r"\{solution-start\}.*?\{solution-end\}", re.DOTALL)
    rest = solution.sub("", source)
    secrets = [line for found in solution.findall(source) for line in found.splitlines()]
    secrets = [line for line in secrets if len(line) > 30 and line not in rest]
    assert secrets and [line for line in secrets if line in text] == []


@pytest.fixture(scope="module")
def runs(request, root, tmp_path_factory):
    """Start every selected notebook, a few at a time, each alone in an empty folder."""

    def run(folder, name):
        copy = shutil.copy(root / f"notebooks/{name}.ipynb", folder)
        command = [sys.executable, "-m", "jupyter", "execute", "--inplace", "--timeout=600", copy]
        settings = os.environ | {"OMP_NUM_THREADS": "1", "IPYTHONDIR": str(folder / "ipython")}
        return copy, subprocess.run(command, env=settings, capture_output=True, text=True)

    names = [
        item.callspec.params["notebook"]
        for item in request.session.items
        if "runs" in getattr(item, "fixturenames", ()) and item.path == request.path
    ]
    with ThreadPoolExecutor(min(os.cpu_count(), 4)) as pool:
        yield {name: pool.submit(run, tmp_path_factory.mktemp(name), name) for name in names}


def test_a_notebook_runs_from_top_to_bottom(runs, notebook):
    path, process = runs[notebook].result()
    assert process.returncode == 0, process.stderr[-3000:]
    outputs = [output for cell in cells(path) for output in cell.get("outputs", [])]
    assert outputs
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
