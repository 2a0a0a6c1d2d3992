"""One results folder through a project's life. Each test continues from the one before it."""

import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from sweepstats import SNAKEFILE

CONFIG = """
data: runs.csv
response: y
factors: [x]
replicate: seed
per: [task]
analyses:
  line: y ~ x
  other: {other}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory, small_sweep):
    folder = tmp_path_factory.mktemp("reruns") / "Ana's runs (v2)"
    folder.mkdir()
    small_sweep.to_csv(folder / "runs.csv", index=False)
    (folder / "my.yaml").write_text(CONFIG.format(other="y ~ 0 + x"))
    return folder


def slopes(project, analysis):
    table = pd.read_csv(project / "results" / "tables" / "coefficients.csv")
    rows = table[(table.analysis == analysis) & (table.term == "x")]
    return dict(zip(rows.stratum, rows.estimate.round(9), strict=True))


def stamps(folder, pattern):
    return {file: file.stat().st_mtime_ns for file in folder.glob(pattern)}


def test_a_second_run_is_refused_and_a_killed_one_resumes(project, command):
    arguments = [sys.executable, "-m", "sweepstats", "run", "my.yaml"]
    with subprocess.Popen(arguments, cwd=project, start_new_session=True) as first:
        while not list(project.glob("results/.sweepstats/jobs/*fit.*")):
            assert first.poll() is None
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGSTOP)
        try:
            refused = command("sweepstats", "run", "my.yaml", cwd=project, code=2)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert "another sweepstats run is writing" in refused.stderr
    assert not (project / "results" / "report.html").exists()
    ingested = stamps(project, "results/.sweepstats/jobs/ingest/key")
    command("sweepstats", "run", "my.yaml", cwd=project)
    assert slopes(project, "line") == {"en/de": 2, "en_de": 5}
    assert stamps(project, "results/.sweepstats/jobs/ingest/key") == ingested


def test_an_unchanged_rerun_does_nothing(project, command):
    before = stamps(project, "results/[!.]*/*") | stamps(project, "results/*.html")
    os.utime(project / "runs.csv")
    assert "report.html" in command("sweepstats", "run", "my.yaml", cwd=project).stdout
    assert stamps(project, "results/[!.]*/*") | stamps(project, "results/*.html") == before


def test_a_new_formula_refits_only_its_analysis_even_through_the_other_door(project, command):
    untouched = stamps(project, "results/.sweepstats/jobs/*fit.line-*/key")
    (project / "my.yaml").write_text(CONFIG.format(other="I(10 * y) ~ x"))
    command("snakemake", "-s", SNAKEFILE, "--cores", "all", "--configfile", "my.yaml", cwd=project)
    assert slopes(project, "other") == {"en/de": 20, "en_de": 50}
    assert stamps(project, "results/.sweepstats/jobs/*fit.line-*/key") == untouched


def test_older_data_without_a_task_leave_nothing_stale(project, command, small_sweep):
    small_sweep[small_sweep.task == "en/de"].eval("y = 3 * y").to_csv(project / "runs.csv", index=False)
    os.utime(project / "runs.csv", (1e9, 1e9))
    (project / "results" / "figures" / "notes.txt").write_text("mine")
    before = set((project / "results" / "figures").iterdir())
    command("sweepstats", "run", "my.yaml", cwd=project)
    assert slopes(project, "line") == {"en/de": 6}
    assert before - set((project / "results" / "figures").iterdir())
    assert (project / "results" / "figures" / "notes.txt").read_text() == "mine"
    assert not [file for file in project.glob("results/tables/*") if "en_de" in file.read_text("utf-8")]


def test_a_deleted_result_comes_back(project, command):
    figure = min((project / "results" / "figures").glob("*.pdf"))
    drawn = figure.read_bytes()
    figure.unlink()
    command("sweepstats", "run", "my.yaml", cwd=project)
    assert figure.read_bytes() == drawn


def test_snakemakes_own_report(project, command):
    command("snakemake", "-s", SNAKEFILE, "--configfile", "my.yaml", "--report", "all.html", cwd=project)
    assert "coefficients.csv" in (project / "all.html").read_text("utf-8")


@pytest.mark.parametrize(
    "door", [("sweepstats", "run"), ("snakemake", "-s", SNAKEFILE, "-c1", "--configfile")]
)
def test_a_bad_formula_exits_2_and_keeps_the_results(project, command, door):
    (project / "my.yaml").write_text(CONFIG.format(other="y ~ xx"))
    message = command(*door, "my.yaml", cwd=project, code=2).stderr
    assert (
        message.count('my.yaml, analyses.other.formula: the data have no column "xx". Did you mean "x"?') == 1
    )
    assert slopes(project, "line") == {"en/de": 6}
