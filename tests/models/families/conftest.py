"""Inputs and reference values, all written by tests/reference/families.R."""

import json
from pathlib import Path

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[2] / "reference"


@pytest.fixture(scope="session")
def r_values():
    return json.loads((FOLDER / "families.json").read_text())


@pytest.fixture
def scores():
    """30 runs of a random search, each scored on 4 languages."""
    return pd.read_csv(FOLDER / "families_scores.csv")


@pytest.fixture
def runs():
    """60 runs with one row each."""
    return pd.read_csv(FOLDER / "families_runs.csv")
