"""Results -> every file of the results folder: the tables, the figures, the paper's files and the report."""

import json
import multiprocessing
import sys
from collections.abc import Callable, Sequence
from functools import partial
from logging import getLogger
from pathlib import Path

import pandas as pd

from sweepstats.pipeline import bundles, digests
from sweepstats.pipeline.ownership import PROVENANCE
from sweepstats.pipeline.stages.ingest import Ingested
from sweepstats.pipeline.stages.provenance import resolved_config
from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import draw
from sweepstats.report.html import write_report
from sweepstats.report.paper import write_paper
from sweepstats.report.spreadsheet import write_csv
from sweepstats.tables import ALWAYS_WRITTEN, TABLES
from sweepstats.tables.results import Results

_log = getLogger(__name__)


def write(
    results: Results, ingested: Ingested, out: Path, folder: Path, processes: int = 1
) -> dict[str, Path]:
    """Write into `folder` all that is to go into `out`, and return each file by its name there."""
    figures = plan(results)
    _log.info("writing the tables and drawing %d figures", len(figures))
    for name in ("tables", "figures"):
        (folder / name).mkdir(parents=True)
    tasks: list[Callable[[], object]] = [
        partial(write_paper, results, folder / "paper"),
        partial(_write_tables, results, ingested.sweep.scores, folder),
        *(partial(draw, results, [figure], folder / "figures") for figure in figures),
    ]
    _share_out(tasks, processes)
    _log.info("writing the report")
    write_report(results, folder / "figures", folder / "report.html")
    (folder / "config.resolved.yaml").write_text(resolved_config(results, ingested.paths, out), "utf-8")
    for file in (folder / "figures").glob("*.json"):  # the report's hover texts
        file.unlink()
    files = {
        file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()
    }
    record = {**results.provenance, "outputs": {name: digests.of_file(file) for name, file in files.items()}}
    (folder / PROVENANCE).write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")
    return files | {PROVENANCE: folder / PROVENANCE}


def _write_tables(results: Results, scores: pd.DataFrame, folder: Path) -> None:
    bundles.write_table(scores, folder / "data.parquet")
    for name, table in TABLES.items():
        if name in ALWAYS_WRITTEN or (table.public and len(results[table])):
            write_csv(results[table], folder / "tables" / f"{name}.csv")


def _share_out(tasks: Sequence[Callable[[], object]], processes: int) -> None:
    """Do the tasks here and in forked workers, each taking the next one when it is free."""
    if processes == 1 or sys.platform != "linux":  # only Linux forks safely
        for task in tasks:
            task()
        return
    fork = multiprocessing.get_context("fork")
    taken, done = fork.Value("i"), fork.RawArray("b", len(tasks))

    def work() -> None:
        while True:
            with taken.get_lock():
                number, taken.value = taken.value, taken.value + 1
            if number >= len(tasks):
                return
            tasks[number]()
            done[number] = True

    workers = [fork.Process(target=work, daemon=True) for _ in range(processes - 1)]
    for worker in workers:
        worker.start()
    work()
    for worker in workers:
        worker.join()
    for task, is_done in zip(tasks, done, strict=True):
        if not is_done:  # a worker failed at it, and here its error can be reported
            task()
