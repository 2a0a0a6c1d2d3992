"""MLflow's stores: the `mlruns` folder and the SQLite database.

MLflow's own client writes to a store when it opens it, and refuses a database of any other schema version.
The few tables and files that are read here have kept their layout since MLflow 1.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.readers import mlflow
from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.run_settings import read_yaml
from sweepstats.ingest.rows import Rows, Source
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import listing

TABLES = {"experiments", "runs", "params", "metrics", "tags"}
_STATES = {"1": "RUNNING", "2": "SCHEDULED", "3": "FINISHED", "4": "FAILED", "5": "KILLED"}
_PARENT = "mlflow.parentRunId"
_INFINITE = 1.7976931348623157e308
"""What the database holds in place of an infinite value."""


@dataclass
class Run:
    source: Source
    run_id: str
    name: str
    experiment: str
    status: str
    started: int
    parent: str | None = None
    params: dict[str, str] = field(default_factory=dict)
    metrics: dict[int | None, dict[str, float]] = field(default_factory=dict)
    """By step if curves are asked for, and otherwise the latest values under None."""


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    """`files` are the `meta.yaml` of each run."""

    @cache
    def experiment(meta: Path, source: str) -> dict[str, Any]:
        return read_yaml(File(meta, Source(f"{source}/../meta.yaml"))) if meta.is_file() else {}

    runs = []
    for file in files:
        folder, meta = file.path.parent, read_yaml(file)
        about = experiment(folder.with_name("meta.yaml"), folder.parent.name)
        if "deleted" in (meta.get("lifecycle_stage"), about.get("lifecycle_stage")):
            continue
        tags = _texts(folder / "tags")
        try:
            run = Run(
                file.source,
                folder.name,
                meta.get("run_name") or tags.get("mlflow.runName", ""),
                about.get("name", folder.parent.name),
                _STATES.get(meta["status"], meta["status"]),
                int(meta["start_time"]),
                tags.get(_PARENT),
                _texts(folder / "params"),
            )
            for name, text in _texts(folder / "metrics").items():
                points = [[*line.split(), "0"] for line in text.splitlines() if line]  # time, value, step
                for _, value, step, *_ in sorted(points, key=lambda point: (int(point[2]), int(point[0]))):
                    run.metrics.setdefault(int(step) if _wants_curves(spec) else None, {})[name] = float(
                        value
                    )
        except (LookupError, ValueError, TypeError):
            raise SweepError(f"{file}: this MLflow run is damaged. Restore or remove its folder.") from None
        runs.append(run)
    if runs:
        yield of_runs(runs)


def in_database(file: File, database: sqlite3.Connection, spec: Reading) -> list[Run]:
    found = database.execute(
        "SELECT run_uuid, r.name, e.name, status, coalesce(start_time, 0) "
        "FROM runs r JOIN experiments e USING (experiment_id) "
        "WHERE r.lifecycle_stage = 'active' AND e.lifecycle_stage = 'active'"
    )
    runs = {row[0]: Run(file.source, *row) for row in found}
    for run, parent in database.execute("SELECT run_uuid, value FROM tags WHERE key = ?", [_PARENT]):
        if run in runs:
            runs[run].parent = parent
    for run, name, value in database.execute("SELECT run_uuid, key, value FROM params ORDER BY key"):
        if run in runs:
            runs[run].params[name] = value
    query = (
        "SELECT run_uuid, key, step, value, is_nan FROM metrics ORDER BY key, step, timestamp"
        if _wants_curves(spec)
        else "SELECT run_uuid, key, NULL, value, is_nan FROM latest_metrics ORDER BY key"
    )
    for run, name, step, value, is_nan in database.execute(query):
        if run in runs:
            value = float("nan") if is_nan else value * float("inf") if abs(value) >= _INFINITE else value
            runs[run].metrics.setdefault(step, {})[name] = value
    return list(runs.values())


def of_runs(runs: list[Run]) -> Rows:
    table = Table(mlflow.NAME)
    several = len({run.experiment for run in runs}) > 1
    for run in sorted(runs, key=lambda run: run.started):
        own: dict[Kind, dict[str, Any]] = {
            Kind.PER: {"experiment": run.experiment} if several else {},
            Kind.NAME: {"run_id": run.run_id, "run_name": run.name},
            Kind.BOOKKEEPING: {_PARENT: run.parent},
            Kind.STATUS: {"status": run.status},
            Kind.INPUT: run.params,
        }
        for step in sorted(run.metrics, key=lambda step: step or 0) or [None]:
            counter = {} if step is None else {"step": step}
            table.add(run.source, own | {Kind.CHECKPOINT: counter, Kind.LOGGED: run.metrics.get(step, {})})
    return mlflow.unnest(table.rows(listing({run.source.file for run in runs}, 3)))


def _wants_curves(spec: Reading) -> bool:
    return bool(spec.curve or spec.checkpoint)


def _texts(folder: Path) -> dict[str, str]:
    """A file for each key. A key with a slash lies in a subfolder."""
    return {
        path.relative_to(folder).as_posix(): path.read_text("utf-8", errors="replace")
        for path in sorted(folder.rglob("[!.]*"))
        if path.is_file()
    }
