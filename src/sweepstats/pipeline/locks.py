"""One live run per results folder. The system frees these locks when a process dies, however it dies."""

import fcntl
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO
from uuid import uuid4

from sweepstats.errors import SweepError
from sweepstats.pipeline.messages import say

_RUN_VARIABLE = "SWEEPSTATS_RUN"
_THIS_RUN = uuid4().hex


@cache  # keeps the file open, and so locked, until the process ends
def hold_run(work: Path) -> IO[str]:
    work.mkdir(parents=True, exist_ok=True)
    run = (work / "run.lock").open("a+")
    if not _lock(run, fcntl.LOCK_EX | fcntl.LOCK_NB):
        run.close()
        raise SweepError(
            f"another sweepstats run is writing to {work.parent}. Wait for it, or use another --out."
        )
    with (work / "jobs.lock").open("a+") as jobs:
        if not _lock(jobs, fcntl.LOCK_EX | fcntl.LOCK_NB):
            say("waiting for the jobs of a killed run to end")
            _lock(jobs, fcntl.LOCK_EX)
        (work / "run.id").write_text(_THIS_RUN)
    os.environ[_RUN_VARIABLE] = _THIS_RUN
    return run


def hold_job(work: Path) -> IO[str]:
    """Make the next run wait for this job, should it outlive its own run."""
    jobs = (work / "jobs.lock").open("a+")
    _lock(jobs, fcntl.LOCK_SH)
    if _RUN_VARIABLE in os.environ and os.environ[_RUN_VARIABLE] != (work / "run.id").read_text():
        jobs.close()
        sys.exit(1)  # its run was killed while it was starting, and the next one has taken the folder
    return jobs


def _lock(file: IO[str], mode: int) -> bool:
    with suppress(OSError):  # some cluster file systems have no locks
        try:
            fcntl.flock(file, mode)
        except BlockingIOError:
            return False
    return True
