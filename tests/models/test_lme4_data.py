"""lme4's own data sets, which are read from R and are not ours to commit."""

import json
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import sweepstats as ss

SCRIPT = Path(__file__).parents[1] / "reference" / "lme4_data.R"


def test_lme4s_examples(tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    ran = subprocess.run(["Rscript", SCRIPT, tmp_path], capture_output=True, text=True)
    if "there is no package called" in ran.stderr:
        pytest.skip("R lacks lmerTest or jsonlite")
    assert ran.returncode == 0, ran.stderr
    for expected in json.loads((tmp_path / "fits.json").read_text()):
        fit = ss.fit(expected["formula"], pd.read_csv(tmp_path / f"{expected['data']}.csv"))
        table = fit.coefficients()
        assert fit.loglik == approx(expected["loglik"], abs=1e-4), expected["formula"]
        assert ((table.estimate - expected["estimate"]) / table.std_error).abs().max() < 0.002
        assert (table.std_error / expected["std_error"] - 1).abs().max() < 0.002
        assert (table.df / expected["df"] - 1).abs().max() < 0.02
