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
    """Config keys -> Results, through the workflow's stages in this process. `data` may be a DataFrame."""
    from types import SimpleNamespace

    from sweepstats.pipeline.plan import Plan
    from sweepstats.pipeline.request import Request
    from sweepstats.pipeline.stages import audit, bootstrap, collect, fit, ingest

    def run(data, **keys):
        folder = tmp_path_factory.mktemp("analysis")
        if hasattr(data, "to_csv"):
            data.to_csv(folder / "runs.csv", index=False)
            data = folder / "runs.csv"
        files = [str(file) for file in (data if isinstance(data, list) else [data])]
        plan = Plan(Request.of([], {"data": files, **keys}, "test.yaml"))
        jobs = SimpleNamespace(ingest=folder / "ingest", audits=[], fits=[])
        ingest.write(ingest.read(plan.ingest_settings()), plan.ingest_settings(), jobs.ingest)
        for name in plan.analyses:
            settings = plan.analysis_settings(name)
            jobs.audits.append(folder / f"audit.{name}")
            audit.write(audit.normalize(jobs.ingest, settings), jobs.audits[-1])
            for part in plan.parts(jobs.audits[-1]):
                strata = audit.read_part(jobs.audits[-1], part, settings)
                refits = {
                    first: folder / f"bootstrap.{name}.{part}.{first}" for first in plan.first_refits(name)
                }
                for first, job in refits.items():
                    bootstrap.write(strata, first, settings, job)
                jobs.fits.append(folder / f"fit.{name}.{part}")
                fit.write(strata, list(refits.values()), settings, jobs.fits[-1])
        return collect.collect(jobs, plan.report_settings()["config"])

    return run
