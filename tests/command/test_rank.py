"""``ranking-lib rank``, on files as people and tools write them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ranking_lib as rl
from ranking_lib._command import main

SCHOOLS = "school,Score,se\nAsh,71,2\n<i>Birch</i>,69,2\nCedar,60,1\nDeal,,\n"
NAMED = ("--estimates", "score", "--errors", "SE")


@pytest.fixture
def rank(tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        assert main(["rank", str(tmp_path / "table.csv"), "--seed", "0", *flags]) == 0
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in flags else out

    return run


def column(found, name):
    return [row[name] for row in found["table"]]


def test_json_has_the_results_fields(rank):
    found = rank(SCHOOLS, *NAMED, "--top", "2", "--ascending", "--json")
    ranks = rl.rank_estimates([71, 69, 60], [2, 2, 1], k=2, ascending=True, rng=0)
    assert column(found, "label") == ["Cedar", "<i>Birch</i>", "Ash"]
    assert {name: column(found, name) for name in ranks.table} == ranks.table.to_dict("list")
    assert (found["overlap"], found["data_needed"]) == (ranks.overlap, ranks.data_needed())
    assert "Dropped 1 row without an estimate: Deal." in found["notes"]


def test_the_words_and_the_page_say_what_is_ranked(rank, tmp_path):
    out = rank(SCHOOLS, *NAMED, "--html", str(tmp_path / "out.html"))
    assert out.startswith("Ranked by Score, highest first. With 95% confidence, 2 of the 3 could")
    assert re.search(r"ranked by\s+(<\w+>)?Score", (tmp_path / "out.html").read_text("utf-8"))


def test_a_report_of_rates_has_their_counts_their_ties_and_the_likeliest(rank, tmp_path):
    text = "name,events,total\nlucky,1,1\nluckier,2,2\nsolid,900,1000\n"
    text += "".join(f"s{i},{40 + 2 * i},100\n" for i in range(12))
    rank(text, "--html", str(tmp_path / "out.html"))
    html = (tmp_path / "out.html").read_text("utf-8")
    assert "900 of 1,000" in html and "2 tie for the measured rank 1" in html
    assert re.search(r"The likeliest is solid, at \d+%", html)
    assert "Read 15 objects (in name)" in html


def test_the_terminal_and_the_report_lead_with_the_likeliest_top_list(rank, tmp_path):
    text = "name,events,total\nsolid,900,1000\nsound,850,1000\n"
    text += "".join(f"lucky{i},1,1\n" for i in range(26))
    text += "".join(f"s{i},{40 + i // 2},100\n" for i in range(40))
    out = rank(text, "--top", "2", "--html", str(tmp_path / "out.html"))
    opening = "The likeliest to be among the true 2 highest, with that probability, are "
    opening += r"solid \(\d+%\), sound \(\d+%\)\. "
    assert re.search(opening + "Of these, expect", " ".join(out.split("\n\n")[0].split()))
    html = (tmp_path / "out.html").read_text("utf-8")
    assert re.match(opening, html.partition("</h1>")[2].partition("<p>")[2])
    assert html.partition("<li>")[2].startswith("solid")
    assert ">solid</span>" in html  # The chart names it, though it is row 27.


@pytest.mark.parametrize(
    "text", ["n,events,total\nA,<5,3000\nB,20,1000\nC,60,1000", "n,estimate,se\nA,1,\nB,2,1\nC,9,1"]
)
def test_the_opening_answer_names_a_row_that_could_not_be_ranked(rank, text):
    opening = " ".join(rank(text, "--ascending").split("\n\n")[0].split())
    assert len(re.findall(r"This leaves out, [\w ]+: A\.", opening)) == 1


def test_hospitals_may_be_known_by_number(rank):
    text = "code,died,n\n3001,2,2\n3007,10,50\n3004,1,60\nTotal,13,112\n"
    for flags in [(), ("--labels", "code")]:
        found = rank(text, "--events", "died", "--totals", "n", "--json", *flags)
        assert column(found, "label") == ["3001", "3007", "3004"]
        assert column(found, "estimate") == [1, 0.2, 1 / 60]


@pytest.mark.parametrize(
    "text",
    [
        "old,new\n10,12\n52,55\n31,33\n",
        "q,old,new\n1,10,12\n2,52,55\n3,31,33\n",
        "item_id,topic,old,new\n700,law,10,12\n45,art,52,55\n9,law,31,33\n",
    ],
)
def test_a_table_of_items(rank, text):
    found = rank(text, "--items", "--json")
    assert column(found, "label") == ["new", "old"]
    assert column(found, "estimate") == pytest.approx([100 / 3, 31])


RESULTS = pd.DataFrame(
    np.random.default_rng(0).normal([70, 66, 61, 50], 5, (7, 4)).round(1), columns=list("abcd")
).add_prefix("t", axis=0)


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (RESULTS.T.rename_axis("Model name"), ()),
        (RESULTS.T.rename_axis("entry"), ("--objects", "rows")),
        (RESULTS.rename_axis("model"), ("--objects", "columns")),
        (RESULTS.T.assign(Avg=RESULTS.mean().round(2)).rename_axis("method"), ()),
        (pd.concat([RESULTS.mean().round(1).to_frame("Gesamt").T, RESULTS]), ()),
        (RESULTS.assign(together=RESULTS.sum(axis=1).round(1)), ()),
        (pd.concat([RESULTS, RESULTS.agg(["mean", "median", "std"]).round(2)]), ()),
        (RESULTS.assign(human=99), ("--exclude", "human")),
        (RESULTS.map("{}%".format), ()),
    ],
)
@pytest.mark.slow
def test_the_same_results_in_another_layout(rank, table, flags):
    found = rank(table.to_csv(), "--json", *flags, "--items")
    assert column(found, "label") == list("abcd")
    assert column(found, "estimate") == pytest.approx(list(RESULTS.mean()))


def test_words_for_passing_are_results_unless_numbers_are(rank):
    text = "q,old,new\nx,FAIL,Pass\ny,pass,pass\nz,fail,fail\nw,fail,pass\n"
    assert column(rank(text, "--items", "--json"), "estimate") == [0.75, 0.25]
    text = text.replace("pass", "WAHR").replace("fail", "FALSCH")
    assert column(rank(text, "--items", "--json"), "estimate") == [0.75, 0.25]
    text = "q,hard,size,old,new\nx,True,7b,1,4\ny,False,9b,2,6\n"
    assert column(rank(text, "--items", "--json"), "label") == ["new", "old"]


def test_a_total_that_includes_a_suppressed_count_is_left_out(rank):
    text = "Area,events,total\nUK,135,9100\na,50,2000\nb,*,100\nc,80,7000\n".replace("UK", "All")
    assert column(rank(text, "--json"), "label") == ["a", "c"]


def test_rows_in_order_of_chance(rank):
    text = "name,estimate,se\nnoisy,9,8\n" + "".join(f"s{i},{i},0.5\n" for i in range(8))
    by_rank, found = (rank(text, "--top=3", "--json", "--order", x) for x in ("rank", "chance"))
    assert found["table"] == sorted(by_rank["table"], key=lambda row: -row["chance"])
    assert (column(by_rank, "label")[0], column(found, "label")[0]) == ("noisy", "s7")


def test_a_covariance_file(rank, tmp_path):
    (tmp_path / "cov.csv").write_text(",b,a\nb,1,0.99\na,0.99,1\n")
    flags = ("--estimates", "x", "--covariance", str(tmp_path / "cov.csv"), "--json")
    assert column(rank("name,x\na,1\nb,0\n", *flags), "high") == [1, 2]


def test_deseq2_as_write_table_saves_it(rank):
    text = (
        '"baseMean"\t"log2FoldChange"\t"lfcSE"\t"stat"\t"pvalue"\t"padj"\n'
        '"g1"\t700.1\t0.4\t0.1\t4\t6e-05\t0.001\n"g2"\t0\tNA\tNA\tNA\tNA\tNA\n'
        '"g3"\t52.5\t-2.1\t0.3\t-7\t2e-12\tNA\n'
    )
    found = rank(text, "--absolute", "--json")
    assert (column(found, "label"), column(found, "error")) == (["g3", "g1"], [0.3, 0.1])


def test_limmas_errors_and_degrees_of_freedom_are_recovered(rank):
    t = np.array([9, 4.0, -6, 0])
    columns = {"logFC": t / 4, "AveExpr": 5, "t": t, "P.Value": 2 * stats.t.sf(abs(t), 3), "B": 1}
    found = rank(pd.DataFrame(columns, list("abcd")).to_csv(), "--json")
    assert column(found, "error") == [0.25] * 4
    assert "imply 3 degrees of freedom" in " ".join(found["notes"])
    assert column(found, "joint_high")[0] > 1  # Known errors would settle the first place.


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (SCHOOLS, (), "The columns are school, Score, se"),
        (SCHOOLS, ("--estimates", "score"), "set errors or bounds"),
        (SCHOOLS, ("--estimates", "mark", "--errors", "se"), "no column is named mark"),
        (SCHOOLS.replace("60,1", "60,-1"), NAMED, "Cedar has -1"),
        (SCHOOLS.replace("60", "sixty"), NAMED, "Cedar has 'sixty'"),
        ("q,a,b\nx,waar,waar\ny,onwaar,waar\n", ("--items",), "has no column of numbers"),
        (SCHOOLS, (*NAMED, "--df", "0"), "df"),
        (SCHOOLS, (*NAMED, "--top", "9"), "from 1 to 3"),
    ],
)
def test_a_fault_is_one_line(rank, capsys, text, flags, message):
    with pytest.raises(SystemExit, match="2"):
        rank(text, *flags)
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1


def assert_same(found, ranks):
    expected = ranks.table.reset_index(names="label").to_dict("list")
    assert column(found, "label") == expected.pop("label")
    for name in ("estimate", "error", "joint_low", "joint_high"):
        assert column(found, name) == pytest.approx(expected[name])
    assert found["contenders"] == list(ranks.contenders)


def test_degrees_of_freedom_and_tolerance(rank):
    text, estimates = (
        "name,estimate,se,dof\na,10,1,2\nb,5,1,3\nc,4.9,1,9\n",
        {"a": 10, "b": 5, "c": 4.9},
    )
    for flag, df in (("dof", [2, 3, 9]), ("2.5", 2.5)):
        found = rank(text, "--df", flag, "--top=2", "--overlap=1", "--tolerance=2", "--json")
        ranks = rl.rank_estimates(estimates, 1, df=df, k=2, rng=0)
        assert_same(found, ranks)
        assert found["data_needed"] == ranks.data_needed(1, tolerance=2) != ranks.data_needed(1)
        assert found["methods"] == ranks.methods


def test_clusters_and_resamples(rank):
    groups = [7, 7, 7, 2, 2, 5, 9]
    clustered = rl.rank_means(RESULTS, clusters=groups, rng=0)
    found = rank(RESULTS.assign(school=groups).to_csv(), "--clusters=school", "--json", "--items")
    assert_same(found, clustered)
    named = RESULTS.set_axis([f"repo{g}__{i}" for i, g in enumerate(groups)]).rename_axis("id")
    flags = ("--clusters=id", "--cluster-separator=__", "--json", "--items")
    assert_same(rank(named.to_csv(), *flags), clustered)
    found = rank(RESULTS.to_csv(), "--resamples", "--json", "--items")
    assert column(found, "error") == pytest.approx(list(RESULTS.std()))


LONG = RESULTS.stack().rename_axis(["task", "model"]).reset_index(name="score")
LONG_FLAGS = ("--results", "score", "--object-column", "model", "--json")


def test_the_runs_of_a_long_table_are_averaged(rank):
    runs = [LONG.assign(seed=seed, score=LONG["score"] + seed * LONG.index) for seed in (-1, 1)]
    table = pd.concat(runs).sample(frac=1, random_state=0)
    table["area"] = table["task"].map(areas := dict(zip(RESULTS.index, "xxxyyzw", strict=True)))
    means = RESULTS.mean().rename_axis("model").reset_index(name="score")
    table = pd.concat([table, means.assign(task="Overall", seed=1)])
    flags = (*LONG_FLAGS, "--item-column=task", "--run-column=seed")
    assert_same(rank(table.to_csv(index=False), *flags), rl.rank_means(RESULTS, rng=0))
    clustered = rl.rank_means(RESULTS, clusters=pd.Series(areas), rng=0)
    assert_same(rank(table.to_csv(index=False), *flags, "--clusters=area"), clustered)


def test_runs_without_items_are_independent(rank):
    found = rank(LONG.to_csv(index=False).replace("t3,a", "t3,A") + "t0,once,99\n", *LONG_FLAGS)
    assert_same(found, rl.rank_estimates(RESULTS.mean(), RESULTS.sem(), df=6, rng=0))
    assert "Left out, since one result gives no error: once." in found["notes"]


PAIRS = pd.DataFrame({"home": [*"aab"], "away": [*"bcc"], "w": [9, 12, 5], "l": 4, "d": [2, 0, 3]})
COUNTED = PAIRS.melt(["home", "away"], value_name="n")
COUNTED["y"] = COUNTED["variable"].map({"w": 1, "l": 0, "d": 0.5})
GAMES = COUNTED.loc[COUNTED.index.repeat(COUNTED["n"])].assign(
    side=lambda x: x["y"].map({1: "home", 0: "away", 0.5: "tie (bothbad)"}),
    winner=lambda x: np.select([x["y"] == 1, x["y"] == 0], [x["home"], x["away"]], "Draw"),
    goals=lambda x: 4 * x["y"],
    against=2,
)
SIDES = ("--first", "home", "--second", "away")


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (GAMES, "--outcome y"),
        (GAMES, "--outcome side"),
        (GAMES, "--outcome winner"),
        (GAMES, "--outcome goals against"),
        (GAMES.replace({"winner": {"c": "C."}, "home": {"b": "B"}}), "--outcome winner"),
        (COUNTED, "--outcome y --counts n"),
        (PAIRS, "--counts w l d"),
        (pd.concat([PAIRS, PAIRS.assign(away="guest")]), "--counts w l d --exclude g*"),
    ],
)
def test_duels_however_they_are_recorded(rank, table, flags):
    found = rank(table.to_csv(index=False), *SIDES, "--json", *flags.split())
    assert_same(found, rl.rank_duels(*GAMES[["home", "away", "y"]].to_numpy().T, rng=0))


@pytest.mark.slow
def test_duels_in_clusters(rank):
    games = GAMES.reset_index(drop=True).assign(day=lambda x: x.index // 4)
    found = rank(games.to_csv(), *SIDES, "--json", "--clusters=day", "--outcome=y")
    assert_same(found, rl.rank_duels(games.home, games.away, games.y, clusters=games.day, rng=0))


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        (GAMES, (*SIDES, "--outcome=variable"), "the winner's name, home, away or tie. It has 'w'"),
        (pd.concat([LONG, LONG]), (*LONG_FLAGS, "--item-column=task"), "several rows for a, t0"),
        (LONG[["model", "score"]], ("--items",), "for a long table, set --object-column"),
        (LONG, (*LONG_FLAGS, "--item-column=task", "--clusters=model"), "more than one cluster"),
    ],
)
def test_a_fault_in_duels_or_a_long_table(rank, capsys, table, flags, message):
    with pytest.raises(SystemExit, match="2"):
        rank(table.to_csv(index=False), *flags)
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--probability 0.99999", "probability"),
        ("--confidence 95", "confidence"),
        ("--tolerance=-1", "tolerance"),
        ("--estimates a --level 90", "level"),
        ("--items --folds 1", "--folds"),
        ("--items --codes C", "C=1"),
        ("--first winner --second loser", "--outcome winner,"),
        ("--events a --errors b", "no table can be ranked with --errors --events"),
        ("--estimates a --errors b --clusters c", "no table can be ranked"),
        ("--first a --second b --counts c", "the second's wins"),
        ("--first a --second b --outcome c --ascending", "only one order"),
        ("--object-column a --results", "one column"),
        ("--items --clusters a --resamples", "--resamples"),
    ],
)
def test_a_bad_option_is_refused_before_the_file_is_opened(capsys, flags, message):
    with pytest.raises(SystemExit, match="2"):
        main(["rank", "absent.csv", *flags.split()])
    assert message in capsys.readouterr().err
