"""Everything that a report is made from, and the only index over it."""

from collections import defaultdict, namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from math import nan
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sweepstats.roles import Roles
from sweepstats.tables.design import COVERAGE
from sweepstats.tables.models import FITS
from sweepstats.tables.schema import FLAG, TEXT, Table

POOLED = "all"
"""The stratum of a sweep with one task, and the subset that holds all of a stratum's runs."""

Row = Any
"""A table's declared columns as attributes. Missing text is "", a missing number NaN, a missing flag None."""

Key = tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Results:
    """The finished tables, with their keys, and each analysis's roles in the config's order.

    `at` narrows look-ups to an analysis, a stratum and a subset. `tables` and `results[table]` stay whole.
    """

    tables: Mapping[str, pd.DataFrame]
    roles: Mapping[str, Roles]
    provenance: Mapping[str, Any] = field(default_factory=dict)
    key: Key = field(default=(), kw_only=True)

    def __getitem__(self, table: Table) -> pd.DataFrame:
        if table.name in self.tables:
            return self.tables[table.name]
        return Table(table.name, table.about, dict.fromkeys(table.key, TEXT) | dict(table.columns)).frame()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    def at(self, *key: str) -> Self:
        """The same results, seen from this analysis, stratum and subset. With no key, the whole."""
        narrowed = object.__new__(type(self))
        vars(narrowed).update(vars(self), key=key, _index=self._index)
        return narrowed

    def rows(self, table: Table, *key: str) -> pd.DataFrame:
        """The rows under our key and then `key`, as far as the table's own key goes."""
        key = (*self.key, *key)[: len(table.key)]
        return self[table].take(self._index.positions(table, key)) if key else self[table]

    def records(self, table: Table) -> list[Row]:
        """The same rows as named tuples, which cost a hundredth of a DataFrame for each task."""
        names, place = (*table.key, *table.columns), (table.name, self.key[: len(table.key)])
        if place not in self._index.derived:
            self._index.derived[place] = list(map(_row_type(names)._make, self.values(table, *names)))
        return list(self._index.derived[place])

    def first(self, table: Table) -> Row:
        """Or None, if there is no row."""
        return next(iter(self.records(table)), None)

    def values(self, table: Table, *names: str) -> list[tuple[Any, ...]]:
        """Some columns of those rows, declared or not, as bare tuples."""
        positions = self._index.positions(table, self.key[: len(table.key)])
        if not positions:
            return []
        return list(zip(*(self._index.column(table, name)[positions] for name in names), strict=True))

    def analyses(self) -> list[Self]:
        return [analysis for name in self.roles if (analysis := self.at(name)).strata()]

    def strata(self) -> list[Self]:
        """Those under our key, fitted or not. Before any fit there are those that the audit knows."""
        source = FITS if len(self.tables.get(FITS.name, ())) else COVERAGE
        keys = dict.fromkeys(self.values(source, "analysis", "stratum"))
        return [self.at(*key) for key in keys]

    def fitted(self) -> list[Self]:
        """The models under our key. Of each stratum, the pooled one comes first."""
        keys = defaultdict(list)
        for *key, status in self.values(FITS, *FITS.key, "status"):
            if status == "ok":
                keys[key[0], key[1]].append(key)
        return [self.at(*key) for own in keys.values() for key in sorted(own, key=lambda k: k[2] != POOLED)]

    def main_models(self) -> list[Self]:
        """For each stratum under our key that was fitted, the model that its answers come from."""
        first: dict[Key, Self] = {}
        for model in self.fitted():
            first.setdefault(model.key[:2], model)
        return list(first.values())

    @property
    def own_roles(self) -> Roles:
        """The roles of the analysis in our key."""
        return self.roles[self.key[0]]

    @property
    def fit(self) -> Row:
        """The row in `fits` of the model in our key."""
        return self.first(FITS)

    def option(self, name: str) -> Any:
        """What the resolved config says for a key: of our analysis if there is one, else at the top."""
        config = self.provenance.get("config", {})
        return ((config.get("analyses") or {}).get(self.key[0]) or {} if self.key else config).get(name)

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self.tables)


def once(compute: Callable[[Results], T]) -> Callable[[Results], T]:
    """Decorates a function of results, so that it is computed once for each key."""

    @wraps(compute)
    def remembered(results: Results) -> T:
        known = results._index.derived
        if (compute, results.key) not in known:
            known[compute, results.key] = compute(results)
        return known[compute, results.key]

    return remembered


class _Index:
    """Each column leaves pandas once, so that a thousand tasks cost no more than their rows."""

    def __init__(self, tables: Mapping[str, pd.DataFrame]) -> None:
        self._tables = tables
        self.derived: dict[tuple[object, Key], Any] = {}
        self._columns: dict[tuple[str, str], NDArray[np.object_]] = {}
        self._positions: dict[tuple[str, int], dict[Key, list[int]]] = {}

    def column(self, table: Table, name: str) -> NDArray[np.object_]:
        """A column that the stored table lacks, as in results of an older release, is empty."""
        if (table.name, name) not in self._columns:
            frame = self._tables[table.name]
            blank = {TEXT: "", FLAG: None}.get(table.columns.get(name, ""), nan)
            self._columns[table.name, name] = (
                frame[name].to_numpy(dtype=object, na_value=blank)
                if name in frame
                else np.full(len(frame), blank, dtype=object)
            )
        return self._columns[table.name, name]

    def positions(self, table: Table, key: Key) -> list[int]:
        if table.name not in self._tables:
            return []
        if not key:
            return list(range(len(self._tables[table.name])))
        if (table.name, len(key)) not in self._positions:
            found = self._positions[table.name, len(key)] = defaultdict(list)
            labels = [self.column(table, name) for name in table.key[: len(key)]]
            for position, label in enumerate(zip(*labels, strict=True)):
                found[label].append(position)
        return self._positions[table.name, len(key)].get(key, [])


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names)
