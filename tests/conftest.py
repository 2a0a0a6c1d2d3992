import os

# Several test processes share the cores, so BLAS threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def talk_sheet():
    return ROOT / "config" / "uas-few-shot.tsv"


@pytest.fixture(scope="session")
def shared_data():
    """Real sweeps that may not be copied into the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real sweeps in ../shared/data are absent")
    return folder


@pytest.fixture(scope="session")
def uralic(shared_data):
    """All 6,232 scores of the Uralic study, read without sweepstats. Copy it before changing it."""
    import pandas as pd

    files = sorted((shared_data / "uralic").glob("*.csv"))
    return pd.concat([pd.read_csv(file, skipinitialspace=True) for file in files], ignore_index=True)


@pytest.fixture(scope="session")
def study_grid(uralic):
    """The study's 24 runs, for both tasks and all settings."""
    return uralic.query("vocab_alpha == 0.2 and lapt_alpha >= 0.1 and vocab_size < 130000 and lapt_steps > 0")


@pytest.fixture(scope="session")
def analyse(tmp_path_factory):
    """Config keys -> the Results behind `ss.analyze`, with private tables. A DataFrame is read as a CSV."""
    import sweepstats as ss

    def run(data, **keys):
        if hasattr(data, "to_csv"):
            file = tmp_path_factory.mktemp("analysis") / "runs.csv"
            data.to_csv(file, index=False)
            data = file
        return ss.analyze(data, **keys)._results

    return run
