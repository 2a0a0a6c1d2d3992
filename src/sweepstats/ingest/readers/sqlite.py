"""SQLite files, as Optuna and MLflow keep their runs in."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.readers import mlflow_store, optuna, optuna_storage
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    studies, runs = [], []
    for file in files:
        try:
            with file.copied() as copy, closing(sqlite3.connect(copy)) as database:
                tables = {
                    name
                    for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                }
                if {"studies", "trials", "trial_params"} <= tables:
                    studies += optuna_storage.in_database(file, copy)
                elif tables >= mlflow_store.TABLES:
                    runs += mlflow_store.in_database(file, database, spec)
                else:
                    raise SweepError(
                        f"{file} is a database of neither Optuna nor MLflow. Export its table of runs as CSV."
                    )
        except sqlite3.Error as error:
            raise SweepError(f"{file} is not a whole SQLite database ({error}). Copy it again.") from None
    if studies:
        yield optuna.of_studies(studies, spec)
    if runs:
        yield mlflow_store.of_runs(runs)
