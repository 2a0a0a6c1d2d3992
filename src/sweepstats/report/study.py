"""The result tables as plain rows, and the models that they describe."""

import re
from collections import defaultdict, namedtuple
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sweepstats import wording
from sweepstats.formula.names import quote
from sweepstats.report.document import Name
from sweepstats.roles import Roles
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.design import COVERAGE
from sweepstats.tables.models import FITS, GROUP_EFFECTS
from sweepstats.tables.results import Results
from sweepstats.tables.schema import FLAG, TEXT, Table

Row = Any
"""A table's declared columns as attributes. Missing text is "", a missing number NaN, a missing flag None."""

POOLED = "all"


@cache
def _row_type(names: tuple[str, ...]) -> Any:
    return namedtuple("Row", names)


class Study:
    """Each table leaves pandas once, so that fifty tasks cost no more than their rows."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._columns: dict[str, dict[str, NDArray[np.object_]]] = {}
        self._positions: dict[tuple[str, int], dict[Name, list[int]]] = {}
        self._rows: dict[tuple[str, Name], list[Row]] = {}

    def rows(self, table: Table, *key: str) -> list[Row]:
        """The rows under the leading values of the table's key."""
        if (table.name, key) not in self._rows:
            names = tuple(self._arrays(table))
            self._rows[table.name, key] = list(map(_row_type(names)._make, self.values(table, key, *names)))
        return self._rows[table.name, key]

    def values(self, table: Table, key: Name, *names: str) -> list[tuple[Any, ...]]:
        """Some columns of those rows, as bare tuples."""
        columns, positions = self._arrays(table), self._under(table, key)
        return list(zip(*(columns[name][positions] for name in names), strict=True)) if positions else []

    def _under(self, table: Table, key: Name) -> list[int]:
        if (table.name, len(key)) not in self._positions:
            positions = self._positions[table.name, len(key)] = defaultdict(list)
            labels = [self._arrays(table)[name] for name in table.key[: len(key)]]
            keys = zip(*labels, strict=True) if key else [()] * len(self.results.tables.get(table.name, ()))
            for position, found in enumerate(keys):
                positions[found].append(position)
        return self._positions[table.name, len(key)].get(key, [])

    def _arrays(self, table: Table) -> dict[str, NDArray[np.object_]]:
        if table.name not in self._columns:
            frame, blanks = self.results.tables.get(table.name), {TEXT: "", FLAG: None}
            self._columns[table.name] = {
                name: np.empty(0, object)
                if frame is None
                else frame[name].to_numpy(dtype=object, na_value=blanks.get(kind, nan))
                for name, kind in (dict.fromkeys(table.key, TEXT) | dict(table.columns)).items()
            }
        return self._columns[table.name]

    @cached_property
    def analyses(self) -> dict[str, list["Task"]]:
        """Each analysis's tasks. Before any fit there are only those that the audit knows."""
        found = {}
        for analysis in self.results.roles:
            source = FITS if self.rows(FITS) else COVERAGE
            if strata := dict.fromkeys(self.values(source, (analysis,), "stratum")):
                found[analysis] = [Task(self, analysis, stratum) for (stratum,) in strata]
        return found

    @cached_property
    def tasks(self) -> list["Task"]:
        return [task for tasks in self.analyses.values() for task in tasks]

    @cached_property
    def models(self) -> list["Model"]:
        return [model for task in self.tasks for model in task.models]

    @cached_property
    def leading(self) -> list[str]:
        """For each response, the analysis whose answers open the report: the first that was fitted."""
        first: dict[str, str] = {}
        for model in self.models:
            first.setdefault(model.response, model.key[0])
        return list(first.values())

    def setting(self, analysis: str, key: str) -> Any:
        """What the resolved config says for one of an analysis's keys."""
        analyses = self.results.provenance.get("config", {}).get("analyses") or {}
        return (analyses.get(analysis) or {}).get(key)


@dataclass(frozen=True)
class Task:
    """One stratum of one analysis."""

    study: Study
    analysis: str
    stratum: str

    @property
    def key(self) -> Name:
        return self.analysis, self.stratum

    @property
    def roles(self) -> Roles:
        return self.study.results.roles[self.analysis]

    @property
    def title(self) -> str:
        """Whatever tells it from the report's other tasks: empty when it is the only one."""
        analysis = [self.analysis] if len(self.study.analyses) > 1 else []
        return ": ".join(analysis + ([self.stratum] if self.roles.per else []))

    def rows(self, table: Table) -> list[Row]:
        return self.study.rows(table, *self.key)

    @cached_property
    def models(self) -> list["Model"]:
        """Those that were fitted, the pooled one first."""
        fitted = sorted(
            (row for row in self.rows(FITS) if row.status == "ok"), key=lambda r: r.subset != POOLED
        )
        return [Model(self, row) for row in fitted]

    @property
    def failures(self) -> list[Row]:
        return [row for row in self.rows(FITS) if row.status != "ok"]


@dataclass(frozen=True)
class Model:
    task: Task
    fit: Row

    @property
    def key(self) -> Name:
        return *self.task.key, self.fit.subset

    @property
    def roles(self) -> Roles:
        return self.task.roles

    @property
    def response(self) -> str:
        return self.roles.response if self.fit.automatic else self.fit.response or self.roles.response

    @property
    def subject(self) -> str:
        """The response as a sentence names it: `raised accuracy`, but `raised the score`."""
        return f"the {self.response}" if self.response in ("score", "value", "result") else self.response

    @property
    def response_unit(self) -> str:
        """What the design's model measures changes in, unless that is the response's own unit."""
        return next((row.response_unit for row in self.rows(EFFECTS)), "")

    @property
    def standardized(self) -> bool:
        return self.response_unit == "standard deviations"

    @property
    def heading(self) -> str:
        return "All runs" if self.fit.subset == POOLED else f"Sub-grid {self.fit.subset}"

    @property
    def title(self) -> str:
        subset = "" if self.fit.subset == POOLED else f"sub-grid {self.fit.subset}"
        return ", ".join(filter(None, [self.task.title, subset]))

    @property
    def design_formula(self) -> str:
        """The model that the conclusions follow."""
        return self.fit.design_formula or self.fit.formula

    @property
    def is_its_own_design(self) -> bool:
        return self.design_formula == self.fit.formula

    @property
    def random_groups(self) -> list[str]:
        """The groups that stand for others of their kind. Claims hold for no other level of the rest."""
        return [
            group
            for group in self.roles.groups
            if re.search(rf"\|\s*{re.escape(quote(group))}\s*[)/]", self.design_formula)
            or (
                self.fit.automatic
                and quote(group) not in self.design_formula
                and self.fit.model == "multinomial"
            )
        ]

    @cached_property
    def group_effects(self) -> dict[tuple[str, str], list[Row]]:
        """By grouping and term."""
        found = defaultdict(list)
        for row in self.rows(GROUP_EFFECTS):
            found[row.group, row.term].append(row)
        return dict(found)

    def rows(self, table: Table) -> list[Row]:
        return self.task.study.rows(table, *self.key)


def titles(some: Sequence[Task], everything: Sequence[Task]) -> str:
    """The shortest way to name some of these tasks: nothing for all, else by stratum or by analysis."""
    keys = {task.key for task in some}
    if len(keys) == len(everything):
        return ""
    for position in (1, 0):
        names = dict.fromkeys(task.key[position] for task in some)
        if POOLED not in names and keys == {task.key for task in everything if task.key[position] in names}:
            return wording.listing(names, 3)
    return wording.listing(dict.fromkeys(task.title for task in some), 3)
