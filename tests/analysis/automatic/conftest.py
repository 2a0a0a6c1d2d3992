import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.design import cases

REFERENCE = Path(__file__).parents[2] / "reference"


@pytest.fixture(scope="session")
def ragged():
    """An unbalanced sweep, written by automatic.R."""
    return pd.read_csv(REFERENCE / "automatic.csv")


@pytest.fixture(scope="session")
def from_r():
    return json.loads((REFERENCE / "automatic.json").read_text())


@pytest.fixture(scope="session")
def grid():
    """`grid(a=[…], b=[…])`: every combination, with standard normal `noise`."""

    def make(**levels):
        data = pd.DataFrame(list(product(*levels.values())), columns=list(levels))
        return data.assign(noise=np.random.default_rng(0).normal(size=len(data)))

    return make


@pytest.fixture(scope="session")
def tables():
    """All the tables of one analysis, as the pipeline asks for them."""
    return cases.tables
