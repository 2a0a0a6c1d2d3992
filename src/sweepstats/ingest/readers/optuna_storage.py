"""Optuna's database and journal, through Optuna itself."""

import logging
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from warnings import catch_warnings

from sweepstats.config.reading import Reading
from sweepstats.errors import SweepError
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.readers.optuna import Study, of_studies
from sweepstats.ingest.rows import Rows

_UPGRADE = (
    "import sys, optuna; optuna.storages.RDBStorage(sys.argv[1], skip_compatibility_check=True).upgrade()"
)
"""Run in a process of its own, as the migration replaces the logging configuration."""


def read(files: Sequence[File], spec: Reading) -> Iterator[Rows]:
    studies = []
    for file in files:
        with _optuna(file, "journal") as optuna, file.copied() as copy:
            lines = copy.read_bytes().splitlines(keepends=True)
            copy.write_bytes(b"".join(line for line in lines if line.strip()))
            storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(copy)))
            studies += _studies(optuna, storage, file)
    yield of_studies(studies, spec)


def in_database(file: File, copy: Path) -> list[Study]:
    """A database of an older Optuna is brought up to date in the copy."""
    with _optuna(file, "database") as optuna:
        storage = optuna.storages.RDBStorage(
            f"sqlite:///{copy}", skip_compatibility_check=True, skip_table_creation=True
        )
        try:
            if storage.get_current_version() != storage.get_head_version():
                subprocess.run(
                    [sys.executable, "-P", "-c", _UPGRADE, storage.url], capture_output=True, check=True
                )
            return _studies(optuna, storage, file)
        finally:
            storage.remove_session()
            storage.engine.dispose()


def _studies(optuna: Any, storage: Any, file: File) -> list[Study]:
    return [
        Study.of(optuna.load_study(study_name=name, storage=storage), file.source)
        for name in optuna.get_all_study_names(storage)
    ]


@contextmanager
def _optuna(file: File, what: str) -> Iterator[Any]:
    file.require("optuna", f"an Optuna {what}")
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(logging.ERROR)
    try:
        with catch_warnings(action="ignore"):
            yield optuna
    except (OSError, MemoryError):
        raise
    except Exception as error:  # of Optuna, SQLAlchemy or Alembic, which share no base class
        raise SweepError(
            f"Optuna {optuna.__version__} cannot read {file} ({type(error).__name__}). It is damaged or "
            "from a newer Optuna. Upgrade Optuna, or save `study.trials_dataframe()` as CSV."
        ) from None
    finally:
        optuna.logging.set_verbosity(verbosity)
