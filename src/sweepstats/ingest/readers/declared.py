"""A table that is built record by record, by a reader that knows what each value is."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.ingest.readers.records import to_table
from sweepstats.ingest.rows import Rows, Source, unused
from sweepstats.ingest.vocabulary import Goal, Kind

_PARAMETERS = (Kind.SETTING, Kind.INPUT)


@dataclass
class Table:
    tracker: str
    goals: dict[str, Goal | None] = field(default_factory=dict)
    """None where the sources disagree."""
    _records: list[dict[str, Any]] = field(default_factory=list)
    _names: dict[tuple[str, Kind], str] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=set)
    _sources: list[Source] = field(default_factory=list)
    _places: list[tuple[int, int]] = field(default_factory=list)

    def add(self, source: Source, values: Mapping[Kind, Mapping[str, Any]], line: int | None = None) -> None:
        """Add a row, by default numbered as the next of its source."""
        if not self._sources or self._sources[-1] != source:
            self._sources.append(source)
        at = len(self._sources) - 1
        before = self._places[-1][1] if self._places and self._places[-1][0] == at else 0
        self._places.append((at, line or before + 1))
        self._records.append(
            {self._column(name, kind): value for kind, own in values.items() for name, value in own.items()}
        )

    def direct(self, name: str, goal: Goal) -> None:
        self.goals[name] = goal if self.goals.get(name, goal) == goal else None

    def rows(self, place: str, *objectives: str) -> Rows:
        if not self._records:
            raise SweepError(f"{place} holds no {self.tracker}. Check that the sweep has written results.")
        source, line = np.array(self._places, dtype=np.int64).T
        rows = Rows(pd.DataFrame(), tuple(self._sources), source, line, tracker=self.tracker)
        scores = {name: own for (name, kind), own in self._names.items() if kind in (Kind.SCORE, Kind.LOGGED)}
        return replace(
            rows,
            data=to_table(self._records, place),
            kinds={own: kind for (_, kind), own in self._names.items()},
            goals={scores[name]: goal for name, goal in self.goals.items() if goal and name in scores},
            objectives=tuple(dict.fromkeys(scores[name] for name in objectives if name in scores)),
        ).noted("format", f"The data was read as {self.tracker}.")

    def _column(self, name: str, kind: Kind) -> str:
        """A name that is in use for another kind of value gets a prefix, as in `metrics.lr`."""
        if (name, kind) not in self._names:
            taken = self._taken
            prefix = "" if name not in taken else "params." if kind in _PARAMETERS else "metrics."
            self._names[name, kind] = unused(f"{prefix}{name}", taken)
            taken.add(self._names[name, kind])
        return self._names[name, kind]
