"""What a kind of figure gets and gives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING

import pandas as pd

from sweepstats.report.display import Printing
from sweepstats.roles import Roles
from sweepstats.tables.results import Results
from sweepstats.tables.schema import Table

if TYPE_CHECKING:
    from sweepstats.report.figures.canvas import Canvas

_TALLEST = 400
"""In points, of the panels' data areas together."""


@dataclass(frozen=True)
class View:
    """The results, seen from one stratum of one analysis."""

    results: Results
    analysis: str
    stratum: str = ""
    """Empty for a figure that spans the strata."""
    subset: str = "all"
    part: str = ""
    """Which of a kind's several figures is meant, such as the grouping column."""
    inches: float | None = None
    """A width in place of the config's."""
    _taken: dict[tuple[str, tuple[str, ...]], pd.DataFrame] = field(default_factory=dict, repr=False)

    @property
    def roles(self) -> Roles:
        return self.results.roles[self.analysis]

    @cached_property
    def names(self) -> Printing:
        return Printing.of(self.results.provenance)

    @property
    def width(self) -> float:
        """Of the figure, in inches."""
        return self.inches or self.names.options.paper.inches

    @property
    def response(self) -> str:
        return self.names.column(self.roles.response)

    def rows(self, table: Table) -> pd.DataFrame:
        key = (self.analysis, self.stratum, self.subset) if self.stratum else (self.analysis,)
        return self._take(table, *key[: len(table.key)])

    def all_subsets(self, table: Table) -> pd.DataFrame:
        return self._take(table, self.analysis, self.stratum)

    def best_first(self, scores: pd.Series) -> pd.Series:
        return scores.sort_values(ascending=self.roles.goal == "min", kind="stable")

    def _take(self, table: Table, *key: str) -> pd.DataFrame:
        if (table.name, key) not in self._taken:
            self._taken[table.name, key] = self.results.rows(table, *key)
        return self._taken[table.name, key]


@dataclass(frozen=True)
class FigureSpec:
    caption: str
    """Plain text."""
    main: bool = False
    """Whether a paper would use it, so that it is written by default."""
    part: str = ""


@dataclass(frozen=True)
class Kind:
    name: str
    specs: Callable[[View], Sequence[FigureSpec]]
    """The figures that these tables allow: none, or usually one. It must be quick."""
    draw: Callable[[View, Canvas], None]
    source: Table
    """Without this table there is no such figure, and `specs` is not asked."""
    spans_strata: bool = False
    supplementary: bool = False
    """Whether it is never main."""
    of_model: bool = False
    """Whether it shows the analysis's own model. The others are the same whatever the formula is."""


def split(rows: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """The rows of each value, in order of appearance."""
    return {value: rows.take(at) for value, at in rows.groupby(column, sort=False).indices.items()}


def most_rows(view: View, panels: int, pitch: float = 10) -> int:
    """The named rows that leave a figure of these panels short enough for a page, going by its width."""
    across = max(int(view.width - 0.9), 1)
    return int(_TALLEST / ceil(panels / across) / pitch)


def cut_note(shown: int, total: int, nouns: str, which: str) -> str:
    """The caption's sentence that says what did not fit, if anything."""
    return f" Shown are the {shown} of {total:,} {nouns} {which}." if shown < total else ""
