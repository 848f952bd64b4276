"""A student's answers in the page, and a lecturer's sheets, on the chapter on the mean of τ."""

import json
import math
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools import sheets

expect.set_options(timeout=60_000)

NOISE, SHAPE, CALCULUS = (f"ex-tau-mean-{name}" for name in ("noise", "shape", "calculus"))
STORED = "ranking-under-uncertainty/python/exercises/"
# The answer is tan(π/10) = 0.32492, to 2 significant figures.
TYPED = {
    "Right": [
        *("0.32", "0,32", "0,325", " .32. ", "32%", "32,5 %", "13/40", r"\frac{13}{40}", "3.2e-1"),
        *("3,2E−1", "3.2 × 10⁻¹", "3.2*10^-1", "0.324919696", "σ/σ_q ≈ 0.32", "０．３２"),
    ],
    "too rough": ["0.3", "30%"],
    "close, but not right to 2 significant figures": ["0.33", "1/3", "⅓", "0.314"],
    "Check the sign": ["−0.32", "- 0,32"],
    "divide it by 100": ["32"],
    "reciprocal": ["3.1"],
    "Check your working": ["0.7", "0", "0.32%"],
    "could mean 1234 or 1.234": ["1,234"],
    "not one number": ["tan(0.1π)", "0.32 0.03", "1/0", "1½", "3²", "1e999", "<b>1</b>"],
    "Type your answer first": ["  "],
}


def form(page, label, part=0):
    return page.locator(f"form:has(#{label}-{part})")


def answer(page, label, text, part=0):
    """Type an answer, check it from the keyboard, and return the place of the reply."""
    box = page.locator(f"#{label}-{part}")
    box.fill(text)
    box.press("Control+Enter")
    return form(page, label, part).locator(".check-answer")


def shares(text):
    return [int(share) / 100 for share in re.findall(r"(\d+)%", text)]


@pytest.fixture
def from_file(site, visit):
    return lambda **options: visit(
        (site / "book/tau-mean.html").as_uri(), within=site.as_uri(), **options
    )


def test_a_number_is_checked_from_a_file_however_it_is_typed(from_file):
    page = from_file()
    page.locator(f"#{NOISE}-0").wait_for()
    replies = """(form, texts) => texts.map((text) => {
        form.querySelector("input").value = text;
        form.requestSubmit();
        return form.querySelector(".check-answer").textContent;
    })"""
    for wanted, texts in TYPED.items():
        said = dict(zip(texts, form(page, NOISE).evaluate(replies, texts), strict=True))
        assert {text: reply for text, reply in said.items() if wanted not in reply} == {}
        assert {"✓" in reply for reply in said.values()} == {wanted == "Right"}
    answer(page, CALCULUS, "t")
    expect(form(page, CALCULUS)).to_contain_text("opened from a file")


def test_a_variant_changes_question_and_answer_and_all_survives_a_reload(from_file, cut_off):
    page = from_file(width=375, scheme="dark")
    question = page.locator(f"#{NOISE} section > p").first
    variant = page.get_by_role("textbox", name="Variant")
    expect(answer(page, NOISE, "0.031", part=1)).to_contain_text("Right")
    variant.fill("17")
    wanted = math.tan(math.pi * (1 - shares(question.inner_text())[1]))
    expect(answer(page, NOISE, "0.031", part=1)).to_contain_text("Not yet")
    expect(answer(page, NOISE, f"{wanted:.2g}", part=1)).to_contain_text("Right")
    page.locator(f"#{SHAPE}-0").fill("half written")
    variant.fill("")
    variant.press_sequentially("250")
    expect(page.locator(f"#{NOISE}")).to_contain_text("from 0 to 200. This is still variant 17")
    page.reload()
    expect(variant).to_have_value("17")
    expect(page.locator(f"#{NOISE}-1")).to_have_value(f"{wanted:.2g}")
    expect(form(page, NOISE, 1)).to_contain_text("Right")
    expect(page.locator(f"#{SHAPE}-0")).to_have_value("half written")
    variant.fill("0")
    assert shares(question.inner_text()) == [0.9, 0.99]
    expect(page.locator(f"#{NOISE}-1")).to_have_value("0.031")
    hint = page.locator(f"#{NOISE} .exercise-hint")
    expect(hint.locator("p")).to_be_hidden()
    hint.locator("summary").press("Enter")
    expect(hint.locator("p")).to_be_visible()
    assert cut_off(page) == []
    page.emulate_media(media="print")
    expect(form(page, NOISE)).to_be_hidden()


def test_answers_stored_in_the_first_format_open(from_file):
    page = from_file()
    said = {"verdict": "right", "message": "As it was.", "listing": ""}
    stored = {
        "variant": 3,
        NOISE: {"3": [None, {"text": "1/8"}]},
        CALCULUS: {"0": [{"text": "t^2", "reply": said}]},
    }
    for key, value in stored.items():
        text = json.dumps({"version": 1, "value": value})
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [STORED + key, text])
    page.reload()
    expect(page.locator(f"#{NOISE}-1")).to_have_value("1/8")
    expect(page.locator(f"#{CALCULUS}-0")).to_have_value("t^2")
    expect(form(page, CALCULUS)).to_contain_text("Right. As it was.")


def test_a_formula_and_a_function_are_checked_by_python_in_the_page(served):
    page = served("tau-mean")
    expect(answer(page, CALCULUS, r"\mu' = \frac1{\pi + \pi t^2}")).to_contain_text("Right")
    expect(form(page, CALCULUS).locator(".check-preview mjx-frac")).to_be_visible()
    expect(answer(page, CALCULUS, r"\frac{0.5}{\pi(1+t^2)}")).to_contain_text("the factor 2")
    expect(answer(page, CALCULUS, "1/(pi*(1 + t**2))")).to_contain_text("Right")
    expect(answer(page, CALCULUS, "1/2t")).to_contain_text("Not checked. Write TeX")
    # This is right at every whole number, so it passes if the range loses its decimal point.
    reply = answer(page, CALCULUS, r"\frac{1}{\pi(1 + \lfloor t \rfloor^2)}")
    expect(reply).to_contain_text(re.compile(r"Not yet\. At .* gives 0\.\d+, and ours gives 0"))

    opening = "def agreement_with_truth(t):\n    return "
    right = "0.5 + np.arcsin(np.sin(np.pi * (t - 0.5)) ** 0.5) / np.pi"
    expect(answer(page, SHAPE, opening + right)).to_contain_text("passes all 4 cases")
    expect(answer(page, SHAPE, opening + "t")).to_contain_text("take its square root")
    expect(answer(page, SHAPE, opening + "0.75")).to_contain_text("between: 0.55\nyours: 0.75")
    answer(page, SHAPE, opening + "sin(t)")
    expect(form(page, SHAPE)).to_contain_text("Line 2 of your code")


def test_the_key_answers_each_variants_sheet(site, tmp_path, visit):
    sheets.main(["tau-mean", "--variants=1-30", f"--site={site}", f"--out={tmp_path}"])
    key, sheet = (
        BeautifulSoup(path.read_text("utf-8").partition("<script>")[0], "html.parser")
        for path in sorted(tmp_path.iterdir())
    )
    asked = [shares(one.select_one(".question p").text) for one in sheet.select(".sheet")]
    rows = [[cell.text for cell in row.select("td")] for row in key.select("tbody tr")]
    assert [row[0] for row in rows] == [str(n) for n in range(1, 31)]
    assert len(set(map(tuple, asked[:24]))) == 24 and [0.9, 0.99] not in asked
    for given, row in zip(asked, rows, strict=True):
        wanted = [math.tan(math.pi * (1 - share)) for share in given]
        assert [float(cell.split()[0]) for cell in row[2:]] == pytest.approx(wanted, rel=1e-4)
    assert not re.search("Hint|✓|Solution|ranges", sheet.text)
    assert sheet.select_one(".blank span").text in key.text  # The key says what (a) is.
    assert ["agreement_with_truth" in one.text for one in sheet.select(".room")] == [True] * 30
    page = visit(sorted(tmp_path.iterdir())[0].as_uri(), within=tmp_path.as_uri())
    expect(page.locator("[data-mml-node=mfrac]")).to_be_visible()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tau-maen", "--variants=1"], "“tau-maen” names no exercise"),
        (["99.1", "--variants=1"], "“99.1” names no exercise"),
        (["tau-mean", "--variants=1-201"], "within 0 to 200"),
        (["tau-mean", "--variants=9-2"], "such as 1-30"),
        (["tau-mean", "--variants=1", "--site=nowhere"], "Run make book first"),
    ],
)
def test_the_command_for_sheets_says_what_is_wrong(site, tmp_path, capsys, arguments, message):
    with pytest.raises(SystemExit) as stop:
        sheets.main([f"--site={site}", f"--out={tmp_path}", *arguments])
    assert message in f"{stop.value} {capsys.readouterr().err}"
    assert not any(tmp_path.iterdir())
