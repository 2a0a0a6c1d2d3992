"""A results folder that version 0.1.0 wrote is taken over.

The archive holds a config, and what `sweepstats run my.yaml` made of it and the bundled sheet. For size, it
lacks Snakemake's own records, the logs, report.html and all figures but one.
"""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.errors import Question
from sweepstats.report.spreadsheet import write_csv

EDITED = ("paper/methods.tex", "tables/effects.csv")


@pytest.fixture(scope="module")
def project(tmp_path_factory, talk_sheet):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("project-0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    shutil.copy(talk_sheet, folder)
    old, new = shutil.copytree(folder / "results", folder / "old"), folder / "results"
    for name in (*EDITED, "figures/mine.svg"):
        (new / name).write_text(f"my {name}")
    command = [sys.executable, "-m", "sweepstats", "run", "my.yaml"]
    said = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stderr
    return SimpleNamespace(old=old, new=new, said=said)


def outputs(folder):
    return set(json.loads((folder / "provenance.json").read_text("utf-8"))["outputs"])


def test_the_users_edits_and_files_are_kept_and_nothing_stale_is(project):
    kept = {name.replace(".", ".edited-1."): name for name in EDITED} | {
        "figures/mine.svg": "figures/mine.svg"
    }
    for name, original in kept.items():
        assert (project.new / name).read_text() == f"my {original}"
    assert all(f"{name} was edited" in project.said for name in EDITED)
    files = [*project.new.glob("[!.]*"), *project.new.glob("[!.]*/**/*")]
    present = {file.relative_to(project.new).as_posix() for file in files if file.is_file()}
    assert present == {*outputs(project.new), *kept, "provenance.json"}


def test_a_paper_still_finds_its_files_and_macros(project):
    used = {name for name in outputs(project.old) if not name.startswith(("figures/", "paper/data/"))}
    assert used - {"paper/appendix.docx"} <= outputs(project.new)
    old, new = (
        set(re.findall(r"newcommand\{\\(ss\w+)\}", (folder / "paper/macros.tex").read_text("utf-8")))
        for folder in (project.old, project.new)
    )
    assert {"ssAutoUASStepsEffect", "ssAutoUASAlphaTwoForLanguageErzyaLow"} <= old
    assert old <= new


def test_a_users_formula_has_the_same_numbers(project):
    columns = ["term", "estimate", "std_error", "df", "p_value"]
    old, new = (
        pd.read_csv(folder / "tables/coefficients.csv").query("analysis == 'talk'")[columns]
        for folder in (project.old, project.new)
    )
    assert len(old) == 3
    pd.testing.assert_frame_equal(new.reset_index(drop=True), old.reset_index(drop=True), rtol=1e-5)


def test_its_resolved_config_gives_in_python_what_the_workflow_wrote(project, tmp_path):
    again = ss.analyze(project.old / "config.resolved.yaml")
    assert list(again.roles) == ["auto", "talk"]
    pd.testing.assert_frame_equal(
        again.data, pd.read_parquet(project.new / "data.parquet"), check_dtype=False
    )
    written = {file.stem: file for file in project.new.glob("tables/*.csv") if ".edited" not in file.name}
    for name, table in again.tables.items():
        if len(table) and name not in ("assumptions", "columns"):  # there, guesses differ from statements
            write_csv(table, tmp_path / name)
            pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), pd.read_csv(written[name]), obj=name)


def test_a_resolved_config_whose_response_has_no_direction_is_still_maximized(project, tmp_path, talk_sheet):
    """Version 0.1.0 wrote no `goal`, and called a wide sheet's scores whatever `response` said."""
    text = (project.old / "config.resolved.yaml").read_text("utf-8")
    sheet = tmp_path / "sheet.tsv"  # UAS, in the file's name or as the task, would give the direction
    sheet.write_bytes(talk_sheet.read_bytes().replace(b"UAS", b"A"))
    text = text.replace("score", "y").replace("../uas-few-shot.tsv", str(sheet))
    (config := tmp_path / "config.resolved.yaml").write_text(text, "utf-8")
    again = ss.analyze(config)
    assert (again.provenance["config"]["goal"], again.provenance["config"]["format_version"]) == ("max", 2)
    assert "higher or a lower" in " ".join(again.tables["assumptions"]["message"])
    with pytest.raises(Question):
        ss.analyze(config, format_version=2)
