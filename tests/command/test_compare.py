"""``ranking-lib compare``, on lists as people save them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ranking_lib._command import main
from ranking_lib._lists.compare import compare_lists

A = ["New York", "<i>Oslo</i>", "Rome", "Lima", "Kyiv", "Bern"]
B = ["<i>Oslo</i>", "New York", "Lima", "Doha"]
FLAGS = ("--top", "4", "--n-objects", "200")


@pytest.fixture
def compare(tmp_path, capsys, monkeypatch):
    def run(texts, *flags):
        monkeypatch.chdir(tmp_path)
        names = [f"{j}.csv" for j in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            (tmp_path / name).write_text(text)
        assert main(["compare", *names, *flags]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in flags else " ".join(out.split())

    return run


def lines(names, form="{name}", head=""):
    return head + "".join(form.format(name=x, j=j) + "\n" for j, x in enumerate(names, 1))


def beside(**options):
    return pd.DataFrame({"first": pd.Series(A), "second": pd.Series(B)}).to_csv(**options)


@pytest.mark.parametrize(
    ("texts", "flags"),
    [
        ([lines(A), lines(B)], []),
        ([lines(A, head="name\n"), lines(B, '"{name}"', "# my list\n\nName\n")], []),
        ([lines(x, head="city\n") for x in (A, B)], ["--columns", "city"]),
        ([lines(A, "{j},{name},x", "rank,city,note\n"), lines(B, "{name}\t0.{j}")], []),
        ([lines(A, "x{j};{name}", "Cities\ncode;city\n"), lines(B)], ["--columns", "CITY"]),
        ([beside()], []),
        ([lines(A, "{name},{j}", "```\ncity,rank\n") + "Total,21\n```\n", lines(B)], []),
        ([beside(index=False).replace("\n", ",checked\n").replace("checked", "note", 1)], []),
        ([beside(index=False, header=False)], []),
        ([beside(index=False, sep="\t").replace("\t\n", "\n")], ["--columns", "first", "second"]),
    ],
)
def test_every_layout_gives_the_functions_answer(compare, texts, flags):
    found = compare(texts, *FLAGS, "--json", "--confidence", "0.9", "--overlap", "0.9", *flags)
    wanted = compare_lists(A, B, k=4, n_objects=200, confidence=0.9)
    assert found["ranking"] == wanted.ranking and found["shared"] == 0.75
    assert found["overlap_interval"] == list(wanted.overlap_interval)
    assert found["data_needed"] == wanted.data_needed(0.9)


def test_a_workbook(tmp_path, capsys):
    pd.DataFrame({"a": [7157, 672, 675], "b": [672, 7157, 675]}).to_excel(tmp_path / "ids.xlsx")
    main(["compare", str(tmp_path / "ids.xlsx"), "--top", "2", "--columns", "a", "b", "--json"])
    assert json.loads(capsys.readouterr().out)["ranking"] == ["672", "7157", "675"]


def test_the_words_and_the_report(compare, tmp_path):
    out = compare([lines(A), lines(B)], *FLAGS, "--html", "out.html")
    share = compare_lists(A, B, k=4, n_objects=200).overlap
    assert out.startswith(f"About {share:.0%} of each list's top 4")
    assert "Read 6 names from 0.csv" in out and "shared bias" in out
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert "<i>Oslo" not in page and "&lt;i&gt;Oslo" in page and "not listed" in page


def test_lists_that_do_not_agree_lead_with_that(compare):
    out = compare([lines(A), lines(A[::-1])], "--top", "2")
    assert out.startswith("The lists agree no more than random") and "cannot tell how large" in out


@pytest.mark.parametrize(
    ("texts", "flags", "message"),
    [
        ([lines(A), lines(B)], ["--top", "4"], "n_objects"),
        ([lines(A)], FLAGS, "two or more files"),
        ([lines(A), lines(B + B)], FLAGS, "(1.csv) repeats"),
        ([lines(A), "gene,p\nRome,0.5\nLima,0.1\nBern,0.9\n"], FLAGS, "not sorted"),
        ([beside()], [*FLAGS, "--columns", "first", "third"], "no file has a column 'third'"),
        ([lines(A), ""], FLAGS, "must hold 2 to"),
        ([lines(A), lines(B)], [*FLAGS, "--html", "1.csv"], "would overwrite"),
    ],
)
def test_bad_input(compare, capsys, texts, flags, message):
    with pytest.raises(SystemExit):
        compare(texts, *flags)
    assert message in capsys.readouterr().err


def study(seed):
    """Made-up results for 200 genes, best first, under the numbers of their rows before sorting."""
    rng, letters = np.random.default_rng(0), [*"BCDFGHKLMP"]
    genes = ["".join(rng.choice(letters, 5)) + str(j % 9) for j in range(200)]
    t = 2 * rng.normal(size=200) + np.random.default_rng(seed).normal(size=200)
    table = pd.DataFrame({"gene": genes, "t": t, "P.Value": 2 * stats.norm.sf(abs(t))})
    return table.sort_values("P.Value")


STUDIES = study(1), study(2)
PLACES = np.arange(1, 201)
BY_P = ["--scores", "p.value", "--ascending"]


def saved(change, **options):
    return [change(each).to_csv(**{"index": False} | options) for each in STUDIES]


def only(**column):
    return lambda x: x[["gene"]].assign(**column)


@pytest.mark.parametrize(
    ("texts", "flags"),
    [
        (saved(lambda x: x, index=True), []),
        (saved(lambda x: x.reset_index(drop=True), index=True), []),
        (saved(lambda x: x[["gene", "t"]]), []),
        (saved(lambda x: x, sep=";", decimal=","), []),
        (saved(only(votes=300 - PLACES * 1.5, year=2020)), []),
        (saved(only(minus_log10_pvalue=9 / PLACES)), []),
        (saved(only(mse_increase=9 / PLACES)), []),
        (saved(only(rank_metric=9 / PLACES)), []),
        (saved(only(Rank=PLACES, logFC=np.sin(PLACES))), []),
        (saved(only(p=["<0.001"] * 3 + [*PLACES[3:] / 200], logFC=np.sin(PLACES))), []),
        (saved(only(rmse=PLACES / 7)), []),
        (saved(only(delay=PLACES / 7)), ["--scores", "delay", "--ascending"]),
        (saved(only(rmse=PLACES / 7)), ["--scores", "rmse", "--ascending"]),
        (saved(lambda x: x.sort_index(), index=True), BY_P),
        (saved(lambda x: x.sort_values("gene")), BY_P),
        (saved(lambda x: x[::-1]), BY_P),
        (saved(lambda x: only(auc=1 / PLACES)(x)[::-1]), ["--scores", "auc"]),
        *((saved(only(), header=[x], quoting=1), []) for x in ("x", "V1", "0")),
        (saved(only(), header=["top hits"]), ["--columns", "top hits"]),
        ([lines(x.gene, '"{j}" "{name}"', '"x"\n') for x in STUDIES], []),
        ([lines(x.gene, '"{j}"\t"{name}"', '"x"\n') for x in STUDIES], []),
        ([lines(x.gene, "{j}. {name}") for x in STUDIES], []),
        (saved(lambda x: x, sep=" "), []),
        ([lines(STUDIES[0].gene.str.title()), lines(STUDIES[1].gene)], []),
    ],
)
def test_rows_that_are_ranked_or_can_be(compare, texts, flags):
    found = compare(texts, "--top", "20", "--json", *flags)
    wanted = compare_lists(*(x.gene for x in STUDIES), k=20)
    assert found["ranking"] == wanted.ranking and found["overlap"] == wanted.overlap


@pytest.mark.parametrize(
    ("texts", "flags", "message"),
    [
        (saved(lambda x: x.sort_index(), index=True), [], "row numbers do not count. Set --scores"),
        (saved(lambda x: x.sort_index().assign(n=PLACES[::-1])), [], "row numbers do not count"),
        (saved(lambda x: x.sort_index().assign(start=PLACES**2, chr=1)), [], "only a position"),
        (saved(lambda x: x[::-1]), [], "the worst come first"),
        (saved(lambda x: x[::-1].assign(rank=PLACES)), [], "the worst come first"),
        (saved(lambda x: x[::-1]), BY_P[:2], "add --ascending"),
        (saved(only(rank=PLACES[::-1])), [], "by rank, the worst come first"),
        (saved(only(rmse=9 / PLACES)), [], "by rmse, the worst come first"),
        (saved(lambda x: x.sort_index().assign(baseMean=9 / PLACES)), [], "not sorted by a score"),
        ([lines(x, head="Film\n") for x in (A, B)], [], "starts with 'Film'"),
        (saved(only(FDR=1 / PLACES)), [], "by FDR, the worst come first"),
        (saved(only(importance=PLACES / 300)), [], "by importance, the worst come first"),
        (saved(only(p=np.r_[np.nan, PLACES[1:] / 200])), [], "not sorted by a score"),
        (saved(only(padj=np.minimum(PLACES / 8, 1))), [], "only 7 names before 193 ties in padj"),
        (saved(only(padj=1, rank=PLACES)), [], "200 ties in padj"),
        (saved(only(p=np.maximum(PLACES - 40, 0) / 200)), [], "40 ties in p"),
        ([lines(sorted(x.gene)) for x in STUDIES], [], "alphabetical"),
        ([lines(sorted(x.gene, reverse=True)) for x in STUDIES], [], "alphabetical"),
        ([lines([*sorted(x.gene[:99]), *sorted(x.gene[99:])]) for x in STUDIES], [], "alphabet"),
        ([lines(PLACES**2), lines(PLACES**3)], [], "numerical order"),
        (saved(only(), header=["top hits"]), [], "'top hits', which is unlike its other names"),
        ([lines(STUDIES[0].gene)] * 2, [], "the same list twice"),
        (saved(lambda x: x), ["--scores", "gene"], "--scores must name numbers"),
        (saved(lambda x: x), ["--scores", "q"], "column 'q'. The columns are gene, t, P.Value"),
        (saved(only(), header=False), ["--columns", "z"], "column 'z'. They have no headings"),
    ],
)
def test_rows_that_are_no_ranking(compare, capsys, texts, flags, message):
    with pytest.raises(SystemExit):
        compare(texts, "--top", "20", *flags)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("rest", [1, np.nan])
def test_a_block_of_ties_below_the_top_is_left_out(compare, rest):
    def tied(table):
        names = [*table.gene[:40], *sorted(table.gene[40:])]
        return pd.DataFrame({"gene": names, "padj": np.where(PLACES > 40, rest, PLACES / 50)})

    found = compare(saved(tied), "--top", "20", "--json")
    wanted = compare_lists(*(x.gene[:40] for x in STUDIES), k=20, n_objects=200)
    assert (found["depth"], found["overlap"]) == (wanted.depth, wanted.overlap)
    assert "Read 40 names" in found["notes"][0] and "by padj" in found["notes"][0]
    assert "other 160" in found["notes"][0]


@pytest.mark.parametrize("columns", [[], ["b", "c"]])
def test_a_gmt_has_a_list_on_each_line(tmp_path, capsys, columns):
    sets = {name: [*study(j).gene[: 30 + j]] for j, name in enumerate("abc", 1)}
    text = "".join("\t".join([name, "a study, 2020", *x]) + "\n" for name, x in sets.items())
    (path := tmp_path / "sets.gmt").write_text(text)
    flags = ["--columns", *columns] if columns else []
    main(["compare", str(path), "--top", "10", "--n-objects", "200", "--json", *flags])
    wanted = compare_lists(*(sets[x] for x in columns or sets), k=10, n_objects=200)
    assert json.loads(capsys.readouterr().out)["ranking"] == wanted.ranking


def test_json(tmp_path, capsys):
    STUDIES[0].to_json(first := tmp_path / "a.jsonl", orient="records", lines=True)
    (second := tmp_path / "b.json").write_text(json.dumps([*STUDIES[1].gene], indent=1))
    main(["compare", str(first), str(second), "--top", "20", "--json"])
    wanted = compare_lists(*(x.gene for x in STUDIES), k=20)
    assert json.loads(capsys.readouterr().out)["ranking"] == wanted.ranking


def test_each_of_three_lists_gets_its_own_figure(compare, tmp_path):
    lists = [*(x.gene for x in STUDIES), STUDIES[0].gene.sort_index()]
    out = compare([*map(lines, lists)], "--top", "20", "--html", "out.html")
    own = compare_lists(*lists, k=20).table.overlap
    assert f"list 2, about {own[2]:.0%}" in out and "list 3, no agreement" in out
    assert "20 (in the top 20)" in (page := (tmp_path / "out.html").read_text(encoding="utf-8"))
    assert "21 (in the top" not in page
    assert "The depth is not a number of names that are right" in " ".join(page.split())
