import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sweepstats.analysis.answers import answers, core_tables
from sweepstats.analysis.case import Case
from sweepstats.analysis.sweep_fit import fit_design
from sweepstats.config.analysis import Analysis
from sweepstats.design.scales import apply_scales, choose_scales
from sweepstats.models.fitting import fit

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

    def make(data, roles, **options):
        spec = Analysis(**options)
        scales = choose_scales(data, roles.factors, spec.scaling)
        design = fit_design(data, roles, scales, spec)
        reported = fit(spec.formula, apply_scales(data, scales)) if spec.formula else design
        case = Case("all", "all", data, roles, scales, spec, 0, reported, design)
        return core_tables(case) | answers(case)

    return make
