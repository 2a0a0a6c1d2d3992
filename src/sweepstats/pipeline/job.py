"""What surrounds every job: its log, its lock, its key and its way of failing."""

import atexit
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sweepstats.errors import SweepError
from sweepstats.pipeline import locks
from sweepstats.pipeline.messages import ERROR, describe, say

KEY_FILE = "key"

# Each script, and the Snakefile, imports this module first. Their time is mostly imports, of which a tenth
# is garbage collection; and another sweep over all that was imported would follow at exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)


@contextmanager
def running(snakemake: Any) -> Iterator[Path]:
    """Yield the job's output folder, and mark it complete if the block ends well."""
    folder, log = Path(snakemake.output.job), Path(snakemake.log[0])
    with exit_on_error(log.with_suffix(".error")), locks.hold_job(folder.parents[1]):
        logging.basicConfig(filename=log, filemode="w", format="%(message)s", force=True)
        logging.captureWarnings(capture=True)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
        (folder / KEY_FILE).write_text(snakemake.params.settings["key"])


@contextmanager
def exit_on_error(note: Path | None = None) -> Iterator[None]:
    """On an error that is the user's to fix, exit 2 with one line: left in `note`, or else printed."""
    try:
        yield
    except (SweepError, OSError) as error:
        message = describe(error)
        if not (note and _leave(note, message)):
            say(ERROR + message)
        sys.exit(2)


def _leave(note: Path, message: str) -> bool:
    draft = note.with_suffix(".draft")
    try:
        draft.write_text(message)
        draft.replace(note)
    except OSError:  # the disk may be full
        return False
    return True
