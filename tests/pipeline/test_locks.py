import errno
import fcntl

import pytest

from sweepstats.pipeline import locks


def test_a_killed_runs_job_that_starts_late_stays_out(tmp_path, monkeypatch):
    monkeypatch.setenv("SWEEPSTATS_RUN", "")
    with locks.hold_run(tmp_path):
        locks.hold_job(tmp_path).close()
        monkeypatch.setenv("SWEEPSTATS_RUN", "the killed run")
        with pytest.raises(SystemExit):
            locks.hold_job(tmp_path)


def test_a_file_system_without_locks_gets_a_warning(tmp_path, monkeypatch, capsys):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setenv("SWEEPSTATS_RUN", "")
    monkeypatch.setattr(fcntl, "flock", no_locks)
    with locks.hold_run(tmp_path):
        locks.hold_job(tmp_path).close()
    assert capsys.readouterr().err.count("cannot be locked (No locks available)") == 1
