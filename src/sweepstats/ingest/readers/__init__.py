"""Exports of experiment trackers.

Each module tells its files by their columns, and says what the columns are.
"""

from collections.abc import Collection
from typing import Protocol

from sweepstats.ingest.readers import harness, mlflow, optuna, ray, sklearn, wandb
from sweepstats.ingest.readers.marking import plain
from sweepstats.ingest.rows import Rows


class Tracker(Protocol):
    NAME: str

    def matches(self, columns: Collection[str]) -> bool:
        """`columns` are in lower case."""

    def tidy(self, rows: Rows) -> Rows: ...


_TRACKERS: tuple[Tracker, ...] = (sklearn, mlflow, optuna, ray, wandb, harness)


def recognise(columns: Collection[str]) -> Tracker | None:
    names = set(map(plain, columns))
    return next((tracker for tracker in _TRACKERS if tracker.matches(names)), None)
