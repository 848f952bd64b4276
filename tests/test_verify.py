"""The reader's own run of the book's displays, at new points."""

from tools import verify
from tools.steps import reading

VALUES = """
from tools.steps import Chapter
steps = Chapter()
steps.section("(a + b)", over={"a": (1.0, 2.0), "b": (1.0, 2.0)})
"""


def run(monkeypatch, folder, display, seed):
    (folder / "steps").mkdir(exist_ok=True)
    (folder / "steps/one_page.py").write_text(VALUES, "utf-8")
    (folder / "one-page.md").write_text(f"$$\n{display}\n$$\n", "utf-8")
    monkeypatch.setattr(reading, "BOOK", folder)
    return verify.verify(["one-page"], seed)


def test_a_true_display_passes_and_the_seed_is_printed(monkeypatch, tmp_path, capsys):
    assert run(monkeypatch, tmp_path, "(a + b)^2 = a^2 + 2ab + b^2", 5) == 0
    printed = capsys.readouterr().out
    assert "make verify SEED=5" in printed and "In all: 1 checked." in printed


def test_a_false_one_fails_at_a_point_that_the_seed_decides(monkeypatch, tmp_path, capsys):
    points = []
    for seed in (1, 1, 2):
        assert run(monkeypatch, tmp_path, "(a + b)^2 = a^2 + b^2", seed) == 1
        (line,) = [one for one in capsys.readouterr().out.splitlines() if "FAILED" in one]
        points.append(line.partition(", at ")[2])
    assert points[0].startswith("a = ") and points[0] == points[1] != points[2]
