"""The manual keeps up with the product."""

import re

import pytest

from sweepstats.config.analysis import Analysis
from sweepstats.config.sweep import Config
from sweepstats.pipeline.location import ROOT
from sweepstats.tables import ALWAYS_WRITTEN, TABLES


def named_in(page):
    code = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text("utf-8"))
    return set(re.findall(r"\w+", " ".join(code)))


def test_every_config_key_is_in_the_reference():
    assert {*Config.model_fields, *Analysis.model_fields} <= named_in("config.md")


def test_every_table_is_in_the_reference():
    columns = {column for name in ALWAYS_WRITTEN for column in TABLES[name].columns}
    assert {name for name, table in TABLES.items() if table.public} | columns <= named_in("outputs.md")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]
