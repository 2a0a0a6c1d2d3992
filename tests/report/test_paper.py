"""What paper/ holds, read without LaTeX or R."""

import re
from html import unescape
from zipfile import ZipFile

import numpy as np
import pytest
from markdown_it import MarkdownIt

from sweepstats.report.paper import write_paper
from tests.report.sweeps import LABELS, grid


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def macros(folder):
    return dict(
        re.findall(r"\\newcommand\{\\(ss\w+)\}\{(.*)\} %", (folder / "macros.tex").read_text("utf-8"))
    )


def test_a_second_run_gives_the_same_bytes(awkward, awkward_paper, tmp_path):
    write_paper(awkward, tmp_path)
    assert contents(tmp_path) == contents(awkward_paper)


def test_new_scores_change_a_macros_value_but_not_its_name(analyse, tmp_path):
    """In a balanced design whose noise cancels within each run, the estimates are the true effects."""
    data = grid(steps=[100_000, 200_000], width=[64, 128], seed=[0, 1])
    for effect in (3, 5):
        scores = 50 + effect * (data.steps > 100_000) + 0.25 * (2 * data.seed - 1)
        write_paper(analyse(data.drop(columns="noise").assign(acc=scores)), tmp_path)
        assert float(macros(tmp_path)["ssAutoStepsEffect"]) == effect
        assert macros(tmp_path)["ssAutoRuns"] == "4"
        assert r"\ssAutoStepsSize{}" in (tmp_path / "results.tex").read_text("utf-8")


def test_every_table_is_there_in_latex_and_markdown(awkward_paper):
    stems = {
        suffix: {file.stem for file in awkward_paper.glob(f"tables/*{suffix}")} for suffix in (".tex", ".md")
    }
    inputs = re.findall(r"\\input\{tables/(.*)\.tex\}", (awkward_paper / "results.tex").read_text("utf-8"))
    assert stems[".tex"] == stems[".md"] == set(inputs)
    assert len(inputs) == len(set(inputs)) > 10


def test_labels_are_plain_text_in_markdown(awkward_paper):
    page = MarkdownIt("gfm-like", {"linkify": False}).render(
        (awkward_paper / "appendix.md").read_text("utf-8")
    )
    assert set(LABELS) <= set(map(unescape, re.findall(r"<td[^>]*>([^<]*)</td>", page)))
    assert "<script>" not in page


def test_word_has_the_same_tables_and_no_clock(awkward_paper):
    document = pytest.importorskip("docx").Document(awkward_paper / "appendix.docx")
    assert len(document.tables) == len(list(awkward_paper.glob("tables/*.md")))
    assert set(LABELS) <= {row.cells[0].text for table in document.tables for row in table.rows}
    with ZipFile(awkward_paper / "appendix.docx") as archive:
        assert {member.date_time[0] for member in archive.infolist()} == {1980}


def test_the_methods_and_checklists_give_the_counts_the_intervals_and_the_versions(awkward_paper):
    methods, checklists = (
        (awkward_paper / f"{name}.tex").read_text("utf-8") for name in ("methods", "checklists")
    )
    assert "8 runs for each of 2 tasks" in methods
    assert macros(awkward_paper)["ssScores"] == str(2 * 8 * len(LABELS))
    assert f"numpy {np.__version__}" in methods
    assert "The intervals capture" in checklists
    cited = {key for keys in re.findall(r"\\citep\{(.*?)\}", methods + checklists) for key in keys.split(",")}
    assert cited == set(
        re.findall(r"@article\{(\w+),", (awkward_paper / "references.bib").read_text("utf-8"))
    )
