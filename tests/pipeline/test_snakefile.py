import shlex

import pandas as pd
import pytest
from snakemake.cli import parse_args, parse_config

from sweepstats import SNAKEFILE

HOST = """
import sweepstats

module stats:
    snakefile: sweepstats.SNAKEFILE
    config: {"data": "runs.csv", "output": "out/stats", "per": "task", "analyses": {"line": "y ~ x"}}

use rule * from stats as stats_*

rule train:
    input: "raw.csv"
    output: "runs.csv"
    shell: "cp {input} {output}"

rule paper:
    input: "out/stats/tables/coefficients.csv"
    output: "table.csv"
    default_target: True
    shell: "cp {input} {output}"
"""


def test_the_workflow_passes_snakemakes_linter(tmp_path, command):
    assert "good condition" in command("snakemake", "-s", SNAKEFILE, "--lint", cwd=tmp_path).stderr


def test_as_a_module_between_another_pipelines_rules(tmp_path, command, small_sweep):
    small_sweep.to_csv(tmp_path / "raw.csv", index=False)
    (tmp_path / "Snakefile").write_text(HOST)
    command("snakemake", "--cores", "all", cwd=tmp_path)
    assert pd.read_csv(tmp_path / "table.csv").query("term == 'x'").estimate.tolist() == pytest.approx([2, 5])
    assert "Nothing to be done" in command("snakemake", "--cores", "all", cwd=tmp_path).stderr


def test_a_users_report_is_not_deleted(tmp_path, command):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "report.html").write_text("mine")
    assert "was not written by" in command("snakemake", "-s", SNAKEFILE, "-c1", cwd=tmp_path, code=2).stderr
    assert (tmp_path / "results" / "report.html").read_text() == "mine"


def test_a_question_ends_with_a_command_that_answers_it(tmp_path, command, small_sweep):
    small_sweep.rename(columns={"y": "zork"}).to_csv(tmp_path / "Ana's runs.csv", index=False)
    settings = ["data=Ana's runs.csv", "response=zork"]
    said = command("snakemake", "-s", SNAKEFILE, "-c1", "--config", *settings, cwd=tmp_path, code=2).stderr
    offered = [shlex.split(line) for line in said.splitlines() if line.startswith("  snakemake ")]
    given = {"data": "Ana's runs.csv", "response": "zork"}
    configs = [parse_args(words[1:])[1].config for words in offered]
    assert sorted(map(parse_config, configs), key=str) == [given | {"goal": goal} for goal in ("max", "min")]
