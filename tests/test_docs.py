"""The manual keeps up with the product."""

import re

import pytest

from sweepstats.config.analysis import Analysis
from sweepstats.config.sweep import Config
from sweepstats.design.audit.findings import KINDS
from sweepstats.pipeline.location import ROOT
from sweepstats.tables import TABLES
from sweepstats.tables.schema import BAND, TEST
from sweepstats.tables.verdicts import Stability, Verdict

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def code_in(text):
    return re.findall(r"`([^`\n]+)`", text)


def names_in(text):
    return set(re.findall(r"\w+", " ".join(code_in(text))))


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_examples(page):
    """A page's Python blocks, in order and in one namespace."""
    names = {}
    for code in re.findall(r"^```python\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE):
        exec(compile(code, page, "exec"), names)
    return names


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working directory with the project's config folder."""
    (tmp_path / "config").mkdir()
    for file in (ROOT / "config").iterdir():
        (tmp_path / "config" / file.name).write_bytes(file.read_bytes())
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_every_config_key_is_in_the_reference():
    assert {*Config.model_fields, *Analysis.model_fields} <= names_in(text_of("config.md"))


def test_every_table_is_in_the_reference():
    assert {name for name, table in TABLES.items() if table.public} <= names_in(text_of("outputs.md"))


def test_the_reference_lists_each_tables_columns():
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", text_of("outputs.md"), re.MULTILINE)
    assert len(rows) > 30
    for name, cell in rows:
        listed = names_in(cell) | {*(BAND if "interval" in cell else ()), *(TEST if "F test" in cell else ())}
        assert set(TABLES[name].columns) <= listed, name


def test_every_verdict_and_finding_is_explained():
    assert set(Verdict) <= set(code_in(text_of("outputs.md")))
    assert {*Stability, *KINDS} <= set(code_in(text_of("design.md")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{file}#{anchor}")
    assert not broken


def test_the_python_pages_examples(clone):
    names = run_examples("python.md")
    assert names["fit"].n_obs == names["auto"].n_obs == len(names["result"].data) == 102
    assert (clone / "leaderboard.pdf").exists()
