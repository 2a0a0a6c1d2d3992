"""Everything that a report is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from sweepstats.roles import Roles
from sweepstats.tables.schema import TEXT, Table


@dataclass(frozen=True)
class Results:
    """The finished tables, with their keys, and each analysis's roles in the config's order."""

    tables: Mapping[str, pd.DataFrame]
    roles: Mapping[str, Roles]
    provenance: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, table: Table) -> pd.DataFrame:
        if table.name in self.tables:
            return self.tables[table.name]
        return Table(table.name, table.about, dict.fromkeys(table.key, TEXT) | dict(table.columns)).frame()

    def rows(self, table: Table, *key: str) -> pd.DataFrame:
        """The rows under the leading values of the table's key, such as an analysis and a stratum."""
        whole = self[table]
        if not key:
            return whole
        if (table.name, len(key)) not in self._positions:
            groups = whole.groupby(list(table.key[: len(key)]), sort=False).indices
            self._positions[table.name, len(key)] = groups
        return whole.take(self._positions[table.name, len(key)].get(key if len(key) > 1 else key[0], []))

    @cached_property
    def _positions(self) -> dict[tuple[str, int], Mapping[Any, Any]]:
        return {}
