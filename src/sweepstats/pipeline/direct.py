"""Writing a results folder from this process, without the workflow."""

import shutil
from pathlib import Path

from sweepstats.errors import SweepError
from sweepstats.pipeline import locks, ownership
from sweepstats.pipeline.messages import describe
from sweepstats.pipeline.stages import report
from sweepstats.pipeline.stages.ingest import Ingested
from sweepstats.tables.results import Results


def write_folder(results: Results, ingested: Ingested, out: Path) -> list[str]:
    """Returns a sentence on each result that the user had edited."""
    work = out / ownership.WORK
    draft = work / "draft"
    try:
        with locks.lock_folder(work):
            ownership.refuse_as_data(out, map(Path, ingested.paths))
            shutil.rmtree(draft, ignore_errors=True)
            try:
                return ownership.publish(out, report.write(results, ingested, out, draft))
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise SweepError(describe(error)) from error
