import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def command():
    """Run `sweepstats` or `snakemake` as a user would, and check its exit code."""

    def run(program, *arguments, cwd, code=0, env=None, prefix=()):
        words = [*prefix, sys.executable, "-m", program, *map(str, arguments)]
        done = subprocess.run(words, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def small_sweep():
    """Two tasks with one factor, whose effect is exactly 2 per unit in the first and 5 in the second."""
    rows = pd.MultiIndex.from_product([["en/de", "en_de"], [1, 2, 3], [0, 1]], names=["task", "x", "seed"])
    table = rows.to_frame(index=False)
    return table.assign(y=np.where(table.task == "en/de", 2, 5) * table.x + table.seed)
