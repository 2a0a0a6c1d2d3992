import os
import shutil

import pytest

from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import draw
from sweepstats.report.html import write_report
from sweepstats.report.paper import write_paper
from tests.report.sweeps import AWKWARD, NAMED, awkward_sweep, named_sweep

OWN_FORMULA = "`eval/acc %` ~ `β₁ <b>` + оптимизатор + (1 | `язык & co`)"


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test is skipped, except in CI, where that would hide a fault."""

    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        if not found:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")
        return found

    return find


@pytest.fixture(scope="session")
def awkward(analyse):
    """Two tasks and two analyses, with names and labels that each format would like to interpret."""
    roles = {name: getattr(AWKWARD, name) for name in ("response", "factors", "groups", "per")}
    return analyse(awkward_sweep(), **roles, analyses={"auto": {}, "own_1": {"formula": OWN_FORMULA}})


@pytest.fixture(scope="session")
def awkward_paper(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("Ana's runs (v2)") / "paper"
    write_paper(awkward, folder)
    return folder


@pytest.fixture(scope="session")
def named(analyse):
    """One task with display names, a baseline, a filter, collapsed runs and an effect for some groups."""
    return analyse(named_sweep(), **NAMED)


@pytest.fixture(scope="session")
def named_folder(named, tmp_path_factory):
    """Its figures, page and paper."""
    folder = tmp_path_factory.mktemp("named")
    draw(named, [f for f in plan(named) if f.kind in ("effects", "leaderboard")], folder / "figures")
    write_report(named, folder / "figures", folder / "report.html")
    write_paper(named, folder / "paper")
    return folder
