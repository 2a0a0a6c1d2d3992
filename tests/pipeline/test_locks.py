import pytest

from sweepstats.pipeline import locks


def test_a_killed_runs_job_that_starts_late_stays_out(tmp_path, monkeypatch):
    monkeypatch.setenv("SWEEPSTATS_RUN", "")
    with locks.hold_run(tmp_path):
        locks.hold_job(tmp_path).close()
        monkeypatch.setenv("SWEEPSTATS_RUN", "the killed run")
        with pytest.raises(SystemExit):
            locks.hold_job(tmp_path)
