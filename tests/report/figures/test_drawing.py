"""The files: reproducible, small, with embedded fonts and the user's labels as plain text."""

import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.chart import Axis
from sweepstats.report.figures.drawing import draw
from sweepstats.report.figures.fonts import font_for
from sweepstats.report.figures.lettering import shorten_all, width
from sweepstats.report.figures.ticks import numeric_ticks
from tests.report.figures.made_up import made_up


def drawn(results, kinds, folder):
    draw(results, [figure for figure in plan(results) if figure.kind in kinds], folder)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_bytes_depend_on_nothing_but_the_tables(tmp_path, pytestconfig):
    script = (
        "import sys, pathlib; from tests.report.figures.made_up import made_up;"
        "from sweepstats.report.figures.catalog import plan; results = made_up(); figures = plan(results);"
        "assert 'matplotlib' not in sys.modules; from sweepstats.report.figures.drawing import draw;"
        "draw(results, [f for f in figures if f.kind == 'group_lines'], pathlib.Path(sys.argv[1]))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "alone"], check=True, cwd=pytestconfig.rootpath)
    with mpl.rc_context({"font.size": 20, "savefig.bbox": "tight", "text.usetex": True}):
        together = drawn(made_up(), ["effects", "group_lines"], tmp_path / "together")
    alone = {file.name: file.read_bytes() for file in (tmp_path / "alone").iterdir()}
    assert len(alone) == 2
    assert alone.items() <= together.items()


@pytest.mark.filterwarnings("error")
def test_labels_are_plain_text_in_embedded_fonts(tmp_path):
    results = made_up(groups=["$x$", "<script>", r"$\frac{", "Русский", "a--b-->", "中文"])
    files = drawn(results, ["group_lines"], tmp_path)
    svg, pdf = (files[f"auto-all-group_lines-language.{suffix}"] for suffix in ("svg", "pdf"))
    assert not [node for node in ElementTree.fromstring(svg).iter() if node.tag.endswith(("script", "text"))]
    assert all(f"<!-- {label} -->" in svg.decode() for label in ("$x$", "&lt;script&gt;", "Русский"))
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_a_letter_that_the_font_lacks_comes_from_another():
    assert len(font_for(["Ж"], None).get_family()) == 1
    assert len(font_for(["𝒜"], None).get_family()) == 2  # matplotlib ships STIX, which has it


def test_files_stay_small_with_many_points(tmp_path):
    results = made_up({"lr": np.geomspace(1e-5, 1e-1, 3000).tolist()}, ["et"])
    results.tables["curves"] = results.tables["curves"][::120]
    assert len(drawn(results, ["effects"], tmp_path)["auto-all-effects.svg"]) < 100_000


def test_shortened_names_stay_distinct():
    short = shorten_all([f"{'a' * 40}{middle}{'z' * 40}" for middle in "123"], 60)
    assert len(set(short)) == 3
    assert max(map(width, short)) <= 60


@pytest.mark.parametrize(
    ("axis", "ends", "labels"),
    [
        (Axis(), (-1e3, 4.1e5), ["0", "100k", "200k", "300k", "400k"]),
        (Axis(), (-0.35, 0.35), ["−0.2", "0", "0.2"]),
        (Axis(log=True), (8e-6, 0.02), ["1e-5", "0.0001", "0.001", "0.01"]),
        (Axis(percent=True), (0, 0.65), ["0%", "20%", "40%", "60%"]),
    ],
)
def test_ticks_are_round_numbers_as_users_write_them(axis, ends, labels):
    assert numeric_ticks(axis, ends, 130, width).labels == labels
