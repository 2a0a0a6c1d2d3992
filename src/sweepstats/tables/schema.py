"""A result table's declared columns, which never depend on options."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

KEY = ["analysis", "stratum", "subset"]
STRATUM = ("analysis", "stratum")
TEXT, REAL, COUNT, FLAG = "str", "float64", "Int64", "boolean"
ESTIMATE = dict.fromkeys(
    ["estimate", "std_error", "df", "statistic", "p_value", "conf_low", "conf_high"], REAL
)
BAND = dict.fromkeys(["estimate", "conf_low", "conf_high"], REAL)
TEST = dict.fromkeys(["statistic", "df_num", "df", "p_value"], REAL)


@dataclass(frozen=True)
class Table:
    """`key` holds the columns that the pipeline puts in front; `public` tables are written as CSV."""

    name: str
    about: str
    columns: Mapping[str, str]
    key: tuple[str, ...] = tuple(KEY)
    public: bool = True

    def frame(
        self, rows: pd.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]] = ()
    ) -> pd.DataFrame:
        """The table without its key: declared columns in order, those not given left empty."""
        from sweepstats.tables.building import build  # the Snakefile lists the tables without pandas

        return build(self.name, self.columns, rows)

    def join(self, parts: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
        """`frame` of several sets of columns, one below the other."""
        from sweepstats.tables.building import build, chained

        return build(self.name, self.columns, chained(parts))
