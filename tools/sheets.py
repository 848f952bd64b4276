"""Write a lecturer's sheets and their key: ``python -m tools.sheets tau-mean --variants 1-30``.

Both are read from the built site, so they hold the same numbers as its pages and notebooks.
"""

import argparse
import copy
import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from bs4 import BeautifulSoup, Tag

from .exercises.keys import LAST_VARIANT, LETTERS

BUILD = Path(__file__).resolve().parent.parent / "_build"
PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
<style>
@page {{ margin: 2cm; }}
body {{ max-width: 17cm; margin: auto; font: 11pt/1.4 Georgia, serif; }}
h1 {{ font-size: 15pt; }}
h2 {{ margin: 1.4em 0 0.3em; font-size: 11.5pt; break-after: avoid; }}
.sheet + .sheet {{ margin-top: 3cm; break-before: page; }}
.question, tr {{ break-inside: avoid; }}
.blank {{ display: flex; gap: 0.6em; align-items: end; margin: 1.1em 0; }}
.blank::after {{ content: ""; flex: 1 0 4cm; border-bottom: 1px solid #777; }}
.room {{ height: 5cm; }}
.eqno {{ float: right; }}
table {{ border-collapse: collapse; font-size: 10pt; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 0.1em 0.7em; border-bottom: 1px solid #bbb; text-align: left; }}
small {{ color: #444; }}
@media print {{ .sheet + .sheet {{ margin-top: 0; }} }}
</style>
{body}
<script>{mathjax}</script>
</html>
"""


@dataclass(frozen=True)
class Question:
    """An exercise as the site shows it."""

    number: str
    title: str
    text: Tag
    data: dict[str, Any] | None
    """Its key, if it checks answers."""

    def in_variant(self, variant: int) -> dict[str, Any]:
        """The set of given values, with its parts."""
        if not self.data:
            return {"shown": [], "parts": []}
        return self.data["sets"][self.data["variants"][variant] if self.data["variants"] else 0]


def questions_of(page: Path) -> list[Question]:
    found = []
    for box in BeautifulSoup(page.read_text("utf-8"), "html.parser").select("div.exercise"):
        title = " ".join(box.select(".admonition-title")[0].text.split())
        script = box.select_one("exercise-answers script")
        data = json.loads(script.text) if script else None
        text = box.select("section")[0]
        for part in text.select(
            "exercise-answers, .exercise-hint, .equation-mark, .step-mark, .headerlink"
        ):
            part.extract()
        for link in text.select("a"):
            link.unwrap()
        found.append(Question(title.split()[1], title, text, data))
    return found


def chosen(site: Path, wanted: Iterable[str]) -> list[Question]:
    """The exercises of each chapter that is named, and each exercise whose number is given."""
    pages = {page.stem: page for page in sorted(site.glob("book/*.html"))}
    if not pages:
        raise ValueError(f"There is no site in {site}. Run make book first, or give --site.")
    found = []
    for one in wanted:
        if re.fullmatch(r"\d+\.\d+", one):
            mark = f'caption-number">Exercise {one} <'
            holding = [page for page in pages.values() if mark in page.read_text("utf-8")]
            these = [q for page in holding for q in questions_of(page) if q.number == one]
        else:
            page = pages.get(Path(one).stem.lower())
            these = questions_of(page) if page else []
        if not these:
            raise ValueError(
                f"“{one}” names no exercise. Give a chapter as its address has it, such as "
                "tau-mean, or an exercise's number, such as 2.1."
            )
        found += these
    return list({question.title: question for question in found}.values())


def markup(text: str) -> str:
    """A label as HTML, with its TeX and its code."""
    text = re.sub(r"\$([^$]+)\$", r"\\(\1\\)", escape(text))
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", text)


def labels(parts: Sequence[dict[str, Any]]) -> list[str]:
    letters = [f"({letter}) " for letter in LETTERS] if parts[1:] else [""]
    return [
        letter + markup(part["label"] + part["form"])
        for letter, part in zip(letters, parts, strict=False)
    ]


def sheet(questions: Sequence[Question], variant: int) -> str:
    """One student's page: her questions, a line for each answer, and room for code."""
    pieces = [f"<h1>Ranking Under Uncertainty: variant {variant}</h1><p class='blank'>Name</p>"]
    for question in questions:
        mine, text = question.in_variant(variant), copy.copy(question.text)
        for value, shown in zip(text.select(".given"), mine["shown"], strict=False):
            value.string = shown
        blanks = "".join(
            f"<p class='room'>{label}</p>"
            if part["kind"] == "function"
            else f"<p class='blank'><span>{label}</span></p>"
            for label, part in zip(labels(mine["parts"]), mine["parts"], strict=True)
        )
        heading = f"<h2>{escape(question.title)}</h2>"
        pieces.append(f"<div class='question'>{heading}{text.decode_contents()}{blanks}</div>")
    return f"<section class='sheet'>{''.join(pieces)}</section>"


def in_digits(value: Any, digits: int = 5) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(in_digits, value))}]"
    return f"{float(f'{value:.{digits}g}'):.12g}".replace("-", "\N{MINUS SIGN}")


def answer(part: dict[str, Any]) -> str:
    """The right answer to a part: for a number, with the range that the page accepts."""
    if part["kind"] == "number":
        if part["form"] == ", exactly":
            return in_digits(part["value"], 12)
        # An end of the range lies a hair beyond the value that it stands for, which may be 0.
        ends = part["ranges"][0][:2]
        low, high = (in_digits(end * (abs(end) > 1e-6 * (ends[1] - ends[0]))) for end in ends)
        return f"{in_digits(part['value'])} <small>({low} to {high})</small>"
    key = json.loads(part["key"])
    if part["kind"] == "formula":
        return markup(rf"$\displaystyle {key['tex']}$")
    results = [np.round(np.array(one, dtype=float), 12).tolist() for one in key["results"]]
    return "<br>".join(
        f"<code>{part['name']}({in_digits(case)[1:-1]})</code> gives {in_digits(result)}"
        for case, result in zip(key["cases"], results, strict=True)
    )


def table(rows: Sequence[Sequence[object]]) -> str:
    head, *body = rows

    def line(cells: Sequence[object], tag: str = "td") -> str:
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"

    return (
        f"<table><thead>{line(head, 'th')}</thead><tbody>{''.join(map(line, body))}</tbody></table>"
    )


def key(question: Question, variants: range) -> str:
    """An exercise's answers: a row for each variant, or a line for each part if none differs."""
    heading = f"<h2>{escape(question.title)}</h2>"
    parts = question.in_variant(0)["parts"]
    if not question.data:
        return f"{heading}<p>See the solution in the book.</p>"
    if not question.data["variants"]:
        lines = zip(labels(parts), map(answer, parts), strict=True)
        return heading + "".join(f"<div class='question'><p>{a}:<p>{b}</div>" for a, b in lines)
    rows: list[list[object]] = [["Variant", "Given", *(f"({x})" for x in LETTERS[: len(parts)])]]
    asked = len(question.text.select(".given"))  # The others are in the hint.
    for variant in variants:
        mine = question.in_variant(variant)
        given = escape("; ".join(mine["shown"][:asked]))
        rows.append([variant, given, *map(answer, mine["parts"])])
    # A label may hold a given value, so the legend says whose labels these are.
    legend = "<br>".join(labels(question.in_variant(variants[0])["parts"]))
    heading += f"<p><small>Variant {variants[0]} asks for:<br>{legend}</small></p>"
    return heading + table(rows)


def variant_range(text: str) -> range:
    ends = re.fullmatch(r"\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?", text)
    if not (ends and int(ends[1]) <= int(ends[2] or ends[1]) <= LAST_VARIANT):
        raise argparse.ArgumentTypeError(f"give a range such as 1-30, within 0 to {LAST_VARIANT}")
    return range(int(ends[1]), int(ends[2] or ends[1]) + 1)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.sheets", description=__doc__)
    parser.add_argument("exercises", nargs="+", help="chapters, as tau-mean, or exercises, as 2.1")
    parser.add_argument("--variants", type=variant_range, required=True, help="such as 1-30")
    parser.add_argument("--site", type=Path, default=BUILD / "html", help="the built site")
    parser.add_argument("--out", type=Path, default=BUILD / "sheets", help="the folder to write in")
    options = parser.parse_args(arguments)
    variants = options.variants
    try:
        questions = chosen(options.site, options.exercises)
    except ValueError as fault:
        sys.exit(str(fault))
    span = f"{variants[0]} to {variants[-1]}" if variants[1:] else str(variants[0])
    opening = (
        f"<h1>Ranking Under Uncertainty: key to variant{'s' * bool(variants[1:])} {span}</h1>"
        "<p>The range after a number is what the book's page accepts.</p>"
    )
    bodies = {
        "sheets": "".join(sheet(questions, variant) for variant in variants),
        "key": opening + "".join(key(question, variants) for question in questions),
    }
    # Each file carries MathJax, so that it can be sent on, and printed with no network.
    mathjax = (options.site / "_static/mathjax/tex-svg-full.js").read_text("utf-8")
    stem = "_".join([*(Path(one).name for one in options.exercises), span.replace(" to ", "-")])
    options.out.mkdir(parents=True, exist_ok=True)
    for name, body in bodies.items():
        path = options.out / f"{stem}_{name}.html"
        title = f"Ranking Under Uncertainty: {name}"
        path.write_text(PAGE.format(title=title, body=body, mathjax=mathjax), "utf-8")
        print(f"Open this in a browser, and print it: {path}")
    if same := [one.number for one in questions if not (one.data and one.data["variants"])]:
        print(f"These exercises are the same in every variant: {', '.join(same)}")


if __name__ == "__main__":
    main()
