"""The ranking-lib command."""

import json
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import ranking_lib as rl
from ranking_lib._command import main

ODD_NAME = '<img src="x">$k & \x1b[31m'


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    values = rng.normal(np.outer(y, np.r_[2.5, rng.normal(0, 0.5, 199)]))
    table = pd.DataFrame(values).add_prefix("G").add_prefix("P", axis=0)
    return table.rename(columns={"G0": ODD_NAME}).assign(relapse=y)


@pytest.fixture
def command(table, tmp_path):
    table.to_csv(tmp_path / "pilot.csv")
    return ["plan", str(tmp_path / "pilot.csv"), "--outcome", "relapse", "--top", "20", "--seed=1"]


@pytest.mark.slow
def test_the_installed_command_answers_in_words(command, capsys):
    program = Path(sys.executable).with_name("ranking-lib")
    run = subprocess.run([program, *command], capture_output=True, text=True, check=True)
    assert main(command) == 0
    assert run.stdout.split() == capsys.readouterr().out.split()
    assert "To be safe, plan for" in " ".join(run.stdout.split())
    assert "\x1b" not in run.stdout
    assert not run.stderr


def test_json_holds_the_plan(command, capsys):
    main([*command, "--json", "--against=replicate", "--no-absolute", "--exclude", "G1?"])
    found = json.loads(capsys.readouterr().out)
    study = rl.read_study(command[1], outcome="relapse", exclude=["G1?"])
    plan = rl.plan_study(study.data, study.outcome, 20, against="replicate", absolute=False, rng=1)
    assert (found["n_features"], found["outcome"]) == (190, "relapse")
    assert (found["samples"], found["sigma_q2"]) == (plan.samples, plan.sigma_q2)
    assert found["split_half"] == plan.split_half._asdict()
    assert [row["feature"] for row in found["features"]] == list(plan.features.index)


@pytest.mark.slow
def test_no_signal_gives_null_and_a_report(command, table, tmp_path, capsys):
    table.assign(relapse=np.arange(60) // 30).to_csv(command[1])
    main([*command, "--json", "--html", str(tmp_path / "plan.html")])
    assert json.loads(capsys.readouterr().out)["samples_interval"][1] is None
    assert "No detectable signal" in (page := (tmp_path / "plan.html").read_text(encoding="utf-8"))
    assert "only if there is an undetected signal: with 60 samples, about" in page


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--outcome", "relaps"], "Did you mean 'relapse'"),
        (["--top", "0"], "--top"),
        (["--top", "200"], "--top"),
        (["--top", "many"], "--top"),
        (["--overlap", "50"], "overlap must be"),
        (["--event", "1"], "give --time too"),
        (["--seed=-1"], "--seed"),
        (["--time", "months"], "--time: no column is named months"),
        (["--covariates", "nope"], "G198, G199"),
        (["--covariates", "G1,G2"], "spaces, not commas"),
        (["--outcome-file", "absent.csv"], "absent.csv: No such file"),
        (["--encoding", "klingon"], "encoding"),
        (["--html", "absent/plan.html"], "folder that exists"),
        (["--html", "pilot.csv"], "overwrite the input"),
    ],
)
def test_bad_input_gives_one_line_and_changes_no_file(
    command, extra, message, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("plan.html").write_text("the last report")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match="2"):
        main([*command, "--html", "plan.html", *extra])
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.slow
def test_the_headline_is_for_the_pilots_own_size(command, tmp_path, capsys):
    main([*command, "--json", "--html", str(tmp_path / "plan.html")])
    found, page = json.loads(capsys.readouterr().out), (tmp_path / "plan.html").read_text("utf-8")
    now = next(row["overlap"] for row in found["curve"] if row["samples"] == 60)
    assert found["expected_overlap"] == now
    assert f"With 60 samples, expect about {20 * now:.0f} of your top 20" in page
    assert (found["version"], found["seed"], found["options"]["prior"]) == (
        rl.__version__,
        1,
        "auto",
    )
    assert f"ranking-lib {rl.__version__}, seed 1" in page
    assert "where the line meets it" in page


@pytest.mark.slow
def test_time_covariates_and_counts_combine(tmp_path, capsys):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(np.exp(rng.uniform(3, 8, 150)), (30, 150)))
    counts = counts.add_prefix("G").add_prefix("P", axis=0)
    clinic = pd.DataFrame(
        {"dead": np.arange(30) % 2, "Months": rng.exponential(9, 30), "arm": list("abc") * 10},
        counts.index,
    )
    counts.assign(purity=rng.random(30)).to_csv(tmp_path / "counts.csv")
    clinic[::-1].to_csv(tmp_path / "clinic.csv")
    files = [str(tmp_path / "counts.csv"), "--outcome-file", str(tmp_path / "clinic.csv")]
    design = ["--time=months", "--counts", "--covariates", "arm", "purity"]
    main(["plan", *files, "--outcome=dead", "--top=10", "--seed=0", "--json", *design])
    found = json.loads(capsys.readouterr().out)
    known = clinic[["arm"]].join(pd.read_csv(tmp_path / "counts.csv", index_col=0).purity)
    plan = rl.plan_study(
        counts, clinic.dead, 10, time=clinic.Months, covariates=known, counts=True, rng=0
    )
    assert [row["score"] for row in found["features"]] == pytest.approx(list(plan.features.score))
    assert found["options"]["covariates"] == ["arm", "purity"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.slow
def test_a_private_report_stays_private(command, tmp_path):
    report = tmp_path / "plan.html"
    report.touch(0o600)
    main([*command, "--html", str(report)])
    assert report.stat().st_mode & 0o777 == 0o600


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "status"), [("KeyboardInterrupt", 130), ("MemoryError", 2)])
def test_a_fault_while_importing_prints_no_traceback(command, fault, status):
    code = f"""
import sys
class Fault:
    def find_spec(self, name, *_):
        if name == "scipy":
            raise {fault}
sys.meta_path.insert(0, Fault())
from ranking_lib._command import main
sys.exit(main())
"""
    run = subprocess.run([sys.executable, "-c", code, *command], capture_output=True, text=True)
    assert run.returncode == status
    assert "Traceback" not in run.stderr


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
def test_counts_beside_a_logged_matrix_are_found_by_the_flag_named(tmp_path, capsys):
    rng, file = np.random.default_rng(0), tmp_path / "cells.h5ad"
    with pd.option_context("future.infer_string", False):  # anndata cannot write Arrow's strings.
        obs = pd.DataFrame({"treated": np.arange(20) % 2}).add_prefix("P", axis=0)
        cells = anndata.AnnData(rng.poisson(np.geomspace(50, 5000, 40), (20, 40)) * 1.0, obs)
        cells.raw = cells.copy()
        cells.X = np.log1p(cells.X)
        cells.write_h5ad(file)
    command = ["plan", str(file), "--outcome=treated", "--top=5", "--counts", "--prior=gaussian"]
    with pytest.raises(SystemExit, match="2"):
        main(command)
    assert "--sheet raw" in capsys.readouterr().err
    main([*command, "--sheet", "raw", "--json", "--seed=0"])
    assert json.loads(capsys.readouterr().out)["n_features"] == 40


def test_a_patient_with_two_rows_must_be_named_as_a_pair(table, command, capsys):
    patients = pd.Index([f"P{i // 2}" for i in range(60)], name="patient")
    table.iloc[:, -12:].set_axis(patients).to_csv(command[1])
    command += ["--top=2", "--prior=gaussian", "--json"]
    with pytest.raises(SystemExit, match="2"):
        main(command)
    assert "P28, P29. Samples from one patient" in capsys.readouterr().err
    main([*command, "--covariates", "patient"])
    assert json.loads(capsys.readouterr().out)["options"]["covariates"] == ["patient"]


@pytest.fixture
def survival(tmp_path, capsys):
    """Runs a plan of a study in which high G0 brings the event sooner."""
    rng = np.random.default_rng(0)
    genes = pd.DataFrame(rng.normal(size=(50, 12))).add_prefix("G").add_prefix("P", axis=0)
    death, end = rng.exponential(np.exp(-2 * genes["G0"])), rng.exponential(2, 50)
    dead, months = death < end, np.minimum(death, end)
    clinic = {
        "status": np.where(dead, "Dead", "Alive"),
        "PFS": np.where(dead, "Progressed", "Disease Free"),
        "CNSR": 1 - dead,
        "censorship": 1 * dead,
        "is_censored": ~dead,
        "code": np.where(dead, "DOD", np.resize(["NED", "AWD"], 50)),
        "months": months,
        "to_death": np.where(dead, months, np.nan),
        "to_last_visit": np.where(dead, months / 2, months),
        "stage": np.where(dead | (np.arange(50) % 4 == 0), rng.integers(1, 3, 50), np.nan),
    }
    genes.to_csv(tmp_path / "genes.csv")
    pd.DataFrame(clinic, genes.index).to_csv(tmp_path / "clinic.csv")

    def run(flags):
        files = [str(tmp_path / "genes.csv"), "--outcome-file", str(tmp_path / "clinic.csv")]
        main(["plan", *files, "--top=2", "--seed=0", "--prior=gaussian", "--json", *flags.split()])
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.slow
def test_other_ways_to_record_survival_give_the_same_scores(survival):
    clean = survival("--outcome status --time months")
    assert clean["features"][0]["feature"] == "G0" and clean["features"][0]["score"] > 0
    for flags in (
        "--outcome PFS --time months",
        "--outcome CNSR --event 0 --time months",
        "--outcome censorship --event 1 --time months",
        "--outcome code --event dod --time to_death --censored-time to_last_visit",
    ):
        found = survival(flags)
        assert (found["features"], found["notes"]) == (clean["features"], clean["notes"])


@pytest.mark.parametrize(
    ("outcome", "values"),
    [("CNSR", "0 or 1"), ("censorship", "0 or 1"), ("is_censored", "False or True")],
)
def test_a_flag_that_may_mark_the_censored_is_refused(survival, capsys, outcome, values):
    with pytest.raises(SystemExit, match="2"):
        survival(f"--outcome {outcome} --time months")
    assert f"with --event: {values}" in capsys.readouterr().err


def test_the_answer_says_what_counted_as_an_event(table, command, capsys):
    """The time is among the features and like them, so only the flag tells it apart."""
    table.iloc[:, -12:].assign(years=table["G1"] + 4).to_csv(command[1])
    main([*command, "--top=2", "--prior=gaussian", "--time=years", "--event=0"])
    words = " ".join(capsys.readouterr().out.split())
    assert "features 11:" in words and "relapse (event: 0; time: years): 0 (30 samples)" in words


def test_an_unknown_event_is_refused_with_its_flag(survival, capsys):
    with pytest.raises(SystemExit, match="2"):
        survival("--outcome code --time months")
    assert "with --event" in capsys.readouterr().err


@pytest.mark.slow
def test_one_outcome_is_not_dropped_in_silence(survival, capsys):
    for flags, message in [
        ("--covariates stage", "of the samples whose outcome is Alive have no covariate stage"),
        ("--time to_death", "merge the two (--censored-time)"),
    ]:
        with pytest.raises(SystemExit, match="2"):
            survival(f"--outcome status {flags}")
        assert message in capsys.readouterr().err
