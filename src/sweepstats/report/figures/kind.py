"""What a kind of figure gets and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from sweepstats.report.figures.chart import Chart
from sweepstats.roles import Roles
from sweepstats.tables.results import Results
from sweepstats.tables.schema import Table


@dataclass(frozen=True)
class View:
    """The results, seen from one stratum of one analysis."""

    results: Results
    analysis: str
    stratum: str = ""
    """Empty for a figure that spans the strata."""
    subset: str = "all"
    part: str = ""
    """Which of a kind's several offers is meant, such as the grouping column."""
    _taken: dict[tuple[str, tuple[str, ...]], pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def roles(self) -> Roles:
        return self.results.roles[self.analysis]

    def rows(self, table: Table) -> pd.DataFrame:
        key = (self.analysis, self.stratum, self.subset) if self.stratum else (self.analysis,)
        return self._take(table, *key[: len(table.key)])

    def all_subsets(self, table: Table) -> pd.DataFrame:
        return self._take(table, self.analysis, self.stratum)

    def _take(self, table: Table, *key: str) -> pd.DataFrame:
        if (table.name, key) not in self._taken:
            self._taken[table.name, key] = self.results.rows(table, *key)
        return self._taken[table.name, key]


@dataclass(frozen=True)
class Offer:
    caption: str
    """Plain text."""
    columns: int = 1
    part: str = ""


@dataclass(frozen=True)
class Kind:
    name: str
    offers: Callable[[View], Sequence[Offer]]
    """The figures that these tables allow: none, or usually one. It must be quick."""
    chart: Callable[[View], Chart]
    spans_strata: bool = False


def columns_for(panels: int) -> int:
    return 1 if panels <= 2 else 2


def split(rows: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """The rows of each value, in order of appearance."""
    return {value: rows.take(at) for value, at in rows.groupby(column, sort=False).indices.items()}


def cut_note(shown: int, total: int, nouns: str, which: str) -> str:
    """The caption's sentence that owns up to what did not fit, if anything."""
    return f" Shown are the {shown} of {total:,} {nouns} {which}." if shown < total else ""
