"""A reader can change a chapter's parameters, and its checks and text follow."""

import pytest
import yaml

from tools import parameters, trial

PARTS = yaml.safe_load((trial.BOOK.parent / "_toc.yml").read_text("utf-8"))["parts"]
CHAPTERS = [
    entry["file"].removeprefix("book/")
    for part in PARTS
    for entry in part["chapters"]
    if part.get("numbered") and entry["file"] != "book/conclusions"
]
WITH_CODE = sorted(
    page.name for page in trial.BOOK.glob("*.md") if "{code-cell}" in page.read_text("utf-8")
)
SAMPLE = """\
---
kernelspec: {name: python3, display_name: Python 3, language: python}
---

# A sample

```{code-cell} ipython3
:tags: [parameters]

noise = 0.1  # The noise. Try 0.3.
# The number of objects, which is
# never large. Try 2 * 5.
n = 4
```

```{code-cell} ipython3
total = n * noise
assert total < 1, "The total noise is …, which is small."
```

The *total* {term}`noise <error>` is {eval}`f"{total:.1f}"`, which is
small.

Another paragraph ends here.

```{solution-start} ex-sample
```

```{code-cell} ipython3
assert total < 1
```

```{solution-end}
```
"""


@pytest.fixture(params=CHAPTERS)
def source(request):
    return (trial.BOOK / f"{request.param}.md").read_text("utf-8")


def gathered(results, kind):
    return [one for _, outcome in results for one in getattr(outcome, kind)]


def test_a_chapter_sets_each_parameter_once_and_uses_it(source):
    assert trial.parameter_faults(source) == []


@pytest.mark.parametrize("page", WITH_CODE)
def test_each_assert_quotes_the_chapter(page):
    assert trial.misquotations((trial.BOOK / page).read_text("utf-8")) == []


def test_a_chapter_runs_with_the_values_that_it_suggests(source):
    values = parameters.of_chapter(source)
    assert values
    assert gathered(trial.run(source, values), "faults") == []


def test_a_rerun_changes_the_values_and_quotes_what_no_longer_holds():
    assert parameters.of_chapter(SAMPLE) == {"noise": "0.3", "n": "2 * 5"}
    first, second = trial.run(SAMPLE), trial.run(SAMPLE, parameters.of_chapter(SAMPLE))
    assert gathered(first, "values") == ["0.4"] and gathered(second, "values") == ["3.0"]
    assert gathered(second, "notices") == ["The total noise is …, which is small."]
    assert gathered(first + second, "faults") == []
    assert trial.parameter_faults(SAMPLE) == trial.misquotations(SAMPLE) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("n * noise", "n / (n - 10)", "ZeroDivisionError"),
        ("{total:.1f}", "{[0, 1][int(total)]}", "IndexError"),
        ("{total:.1f}", "{total * 1e308}", "inf"),
        ("n * noise", "__import__('numpy').log(0.2 - noise)", "RuntimeWarning"),
    ],
)
def test_a_rerun_reports_an_error_a_missing_value_or_a_warning(old, new, fault):
    chapter = SAMPLE.replace(old, new)
    assert gathered(trial.run(chapter), "faults") == []
    assert fault in gathered(trial.run(chapter, parameters.of_chapter(chapter)), "faults")[0]


@pytest.mark.parametrize(
    "message",
    [
        '"The total noise is …, which is large."',
        '"which is small … ends here"',
        '"is small"',
        '"total = n * noise"',
        'f"The total noise is {total}"',
    ],
)
def test_a_message_that_is_no_quotation_is_found(message):
    chapter = SAMPLE.replace('"The total noise is …, which is small."', message)
    assert len(trial.misquotations(chapter)) == 1


@pytest.mark.parametrize(
    ("old", "new", "faults"),
    [
        ("total = n * noise", "total = n * 0.1", ["nothing uses noise"]),
        ("total = n * noise", "for n in [2]:\n    total = n * noise", ["another cell sets n"]),
        ("total = n * noise", "total = sum(n * noise for n in [2])", []),
        ("[parameters]", "[]", ["there must be one cell with `:tags: [parameters]`"]),
    ],
)
def test_a_parameter_that_a_change_would_not_reach_is_found(old, new, faults):
    assert trial.parameter_faults(SAMPLE.replace(old, new)) == faults


@pytest.mark.parametrize("line", ["n = 4  # Objects.", "n = 4  # Try 5.", "n, k = 4, 2"])
def test_a_parameter_needs_a_meaning_and_a_value_to_try(line):
    with pytest.raises(ValueError, match="comment|one parameter"):
        parameters.suggestions(line)
