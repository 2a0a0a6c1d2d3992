"""paper/ under pdflatex."""

import re
import shutil
import subprocess

import pytest

from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import draw
from sweepstats.report.formats.tex_text import escape
from tests.report.sweeps import LABELS


@pytest.fixture
def folder(awkward_paper, tmp_path):
    return shutil.copytree(awkward_paper, tmp_path / "Ana's runs (v2)" / "paper")


@pytest.fixture
def run(program, folder):
    def call(name, *arguments):
        done = subprocess.run([program(name), *arguments], cwd=folder, capture_output=True, timeout=120)
        output = done.stdout.decode(errors="replace")
        assert done.returncode == 0, output[-2000:]
        return output

    return call


def pdflatex(run, stem):
    return run(
        "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-recorder", stem
    )


def test_the_appendix_compiles_alone_and_uses_every_file(run, folder, awkward):
    overview = [figure for figure in plan(awkward) if figure.kind == "overview"][:1]
    (folder.parent / "figures").mkdir()
    draw(awkward, overview, folder.parent / "figures")
    pdflatex(run, "appendix")
    log = pdflatex(run, "appendix")
    assert not re.search("undefined|multiply", log)
    assert not re.search(r"Overfull \\hbox \(\d\d", log)
    read = (folder / "appendix.fls").read_text()
    assert all(
        str(file.relative_to(folder)) in read for file in folder.rglob("*.tex") if file.stem != "paper"
    )
    assert f"{overview[0].name}.pdf" in read
    printed = run("pdftotext", "-layout", "appendix.pdf", "-").replace("’", "'")
    assert [label for label in LABELS if label not in printed] == []

    assert "Warning" not in run("bibtex", "appendix")
    pdflatex(run, "appendix")
    assert run("pdftotext", "appendix.pdf", "-").count("Biometrics") == 1


def test_the_two_column_paper_has_no_overfull_box_and_its_parts_work_from_another_folder(
    program, named_folder, tmp_path
):
    results = shutil.copytree(named_folder, tmp_path / "results")
    own = (results / "paper" / "paper.tex").read_text("utf-8").replace(r"\input{", r"\input{results/paper/")
    (tmp_path / "own.tex").write_text(own, "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-recorder", "own"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Overfull" not in done.stdout
    assert "figures/auto-all-effects.pdf" in (tmp_path / "own.fls").read_text()
    tables = results / "paper" / "tables"
    assert (tables / "auto-coefficients.tex").read_text("utf-8").startswith(r"\begin{table}")
    assert (tables / "auto-scores.tex").read_text("utf-8").startswith(r"\begin{table*}")


def test_macros_and_any_script_drop_into_a_bare_paper(run, folder):
    names = re.findall(r"^\\newcommand\{(\\ss\w+)\}", (folder / "macros.tex").read_text("utf-8"), re.M)
    blocks = [
        (1, 0x250),
        (0x370, 0x500),
        (0x1E00, 0x1F00),
        (0x2000, 0x2200),
        (0x3041, 0x3050),
        (0x1F600, 0x1F604),
    ]
    characters = [escape(chr(point)) for start, stop in blocks for point in range(start, stop)]
    lines = [r"\documentclass{article}\input{macros}\begin{document}\sloppy", *names, *characters]
    (folder / "bare.tex").write_text("{}\n".join([*lines, r"\end{document}"]), "utf-8")
    pdflatex(run, "bare")
    assert len(names) > 100
    assert "Missing character" not in (folder / "bare.log").read_text(errors="replace")
