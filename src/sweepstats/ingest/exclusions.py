"""The account of every score that was read and not kept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Ints
from sweepstats.ingest.credentials import redact
from sweepstats.ingest.rows import Rows
from sweepstats.strings import STR
from sweepstats.tables.inputs import EXCLUDED


class ExclusionLog:
    """Rows leave the table only through `exclude`, so none can be lost on the way."""

    def __init__(self, rows: Rows) -> None:
        self._read = rows
        self._position = np.arange(len(rows.data))
        self._gone: list[tuple[Ints, pd.Series]] = []
        self.kept = rows
        self.key: list[str] | None = None
        """Columns that are known to tell all rows apart."""

    def exclude(self, chosen: Bools | pd.Series, reason: str | Sequence[str] | pd.Series) -> None:
        """`reason` is one for all, or one for each chosen row."""
        chosen = np.asarray(chosen)
        if chosen.any():
            reasons = (
                pd.Series(reason, index=range(chosen.sum()), dtype=STR)
                if isinstance(reason, str)
                else pd.Series(reason, dtype=STR)
            )
            self._gone.append((self._position[chosen], reasons))
            self._position = self._position[~chosen]
            self.kept = self.kept.take(np.flatnonzero(~chosen))

    def note(self, topic: str, message: str) -> None:
        self.kept = self.kept.noted(topic, message)

    def table(self, responses: Sequence[str]) -> pd.DataFrame:
        """A row for each score: the responses of excluded rows, and the values of metrics that go unused."""
        rows, entries = self._read, []
        for name in dict.fromkeys([*responses, *rows.metric_lines]):
            if name in responses:
                blank = self._position[self.kept.data[name].isna()]
                entries += [self._entries(name, at, reasons) for at, reasons in self._gone]
                entries.append(self._entries(name, blank, "no score"))
            else:
                entries.append(
                    self._entries(name, np.arange(len(rows.data)), f'"{name}" is not the response')
                )
        entries = [entry for entry in entries if len(entry)] or entries[:1]
        table = pd.concat(entries, ignore_index=True).sort_values(["order", "row"], kind="stable")
        return EXCLUDED.frame(table[table["row"] > 0].drop(columns="order").reset_index(drop=True))

    def _entries(self, name: str, positions: Ints, reasons: str | pd.Series) -> pd.DataFrame:
        rows = self._read
        source = rows.source[positions]
        files = pd.array([redact(own.file) for own in rows.sources], dtype=STR)
        sheets = pd.array([own.sheet for own in rows.sources], dtype=STR)
        return pd.DataFrame(
            {
                "order": pd.factorize(files + "\n" + sheets.fillna(""))[0][source],
                "file": files.take(source),
                "row": rows.metric_lines.get(name, rows.line)[positions],
                "reason": reasons if isinstance(reasons, str) else reasons.array,
                "column": pd.array([redact(own.header(name)) for own in rows.sources], dtype=STR).take(
                    source
                ),
                "sheet": sheets.take(source),
            }
        )
