"""What a family is fitted from, and the formula and frame that it gets: the user's, or the design's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import pandas as pd

from sweepstats.analysis.case import Case
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.config.analysis import Analysis
from sweepstats.design import runs
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.encoding import Curve, label
from sweepstats.design.automatic.fixed_part import Effect
from sweepstats.design.automatic.plan import Plan, plan_model
from sweepstats.design.scales import Scale, apply_scales
from sweepstats.formula.parse import Formula, parse
from sweepstats.models.further import FurtherFit
from sweepstats.models.problem import Options, Problem, prepare
from sweepstats.roles import Roles

FEWEST_RUNS = 10
Further = TypeVar("Further", bound=FurtherFit)


@dataclass(frozen=True)
class Job:
    spec: Analysis
    data: pd.DataFrame
    """In original units."""
    roles: Roles
    scales: Mapping[str, Scale]
    seed: int
    design: SweepFit | None

    @classmethod
    def of(cls, case: Case) -> "Job":
        return cls(case.spec, case.data, case.roles, case.scales, case.seed, case.design)

    @property
    def plan(self) -> Plan:
        """The automatic model's, which a family may be able to fit even where the ordinary fit failed."""
        return self.design.plan if self.design else plan_model(self.data, self.roles, self.scales, self.spec)

    @property
    def options(self) -> Options:
        return Options(**self.spec.model_dump(include={"family", "reml", "weights", "trials", "link"}))

    @property
    def run(self) -> list[str]:
        """The columns that tell one training from another. Its checkpoints belong together."""
        settings = [name for name in self.roles.factors if name != self.roles.checkpoint]
        return settings if runs.codes(self.data, settings).any() else list(self.roles.factors)

    @property
    def units(self) -> list[str]:
        """The columns of the independent units: the runs, or where there are only a few, their seeds."""
        if self.spec.cluster:
            return list(self.spec.cluster)
        few = runs.n_levels(runs.codes(self.data, self.run)) < FEWEST_RUNS
        return [*self.run, self.roles.replicate] if few and self.roles.replicate else self.run


@dataclass(frozen=True)
class Model:
    formula: Formula
    frame: pd.DataFrame
    options: Options
    units: Mapping[str, str]
    owners: Mapping[str, str] = field(default_factory=dict)
    unresolved: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def written(cls, job: Job) -> "Model":
        """The user's formula, less the columns that are constant in these rows."""
        formula = parse(job.spec.formula or "").varying_in(job.data)
        units = {name: scale.unit for name, scale in job.scales.items()}
        return cls(formula, apply_scales(job.data, job.scales), job.options, units)

    @classmethod
    def of_effects(
        cls,
        text: str,
        frame: pd.DataFrame,
        options: Options,
        effects: Mapping[str, Effect],
        unresolved: Mapping[str, str],
    ) -> "Model":
        units = {column: unit for effect in effects.values() for column, unit in _units(effect).items()}
        owners = {column: name for name, effect in effects.items() for column in effect.columns}
        return cls(parse(text), frame, options, units, owners, unresolved)

    def with_unit(self, data: pd.DataFrame, columns: list[str]) -> tuple["Model", str]:
        """With a column, under a name of its own, that numbers the combinations of `columns` in `data`."""
        draft = Draft({*self.frame.columns, *data.columns})
        name = draft.add("run", pd.Series(runs.codes(data, columns), index=data.index))
        return replace(self, frame=self.frame.assign(**draft.columns)), name

    def with_errors(self, job: Job) -> "Model":
        """With the analysis's choice of standard errors."""
        if job.spec.errors != "cluster":
            return replace(self, options=replace(self.options, errors=job.spec.errors))
        model, unit = self.with_unit(job.data, list(job.spec.cluster or job.roles.factors))
        return replace(model, options=replace(model.options, errors="cluster", cluster=unit))

    @property
    def problem(self) -> Problem:
        return prepare(self.formula, self.frame, self.options)

    def describe(self, fit: Further) -> Further:
        fit = fit.with_units(self.units).with_factors(self.owners, self.unresolved)
        fit.notes += self.notes
        return fit


def _units(effect: Effect) -> dict[str, str]:
    encoding = effect.encoding
    if effect.labelled:
        return {}
    if not isinstance(encoding, Curve):
        words = [f"{label(level)} vs {label(encoding.levels[0])}" for level in encoding.levels[1:]]
    else:
        words = [encoding.scale.unit, *["curvature"] * encoding.n_bends]
        words += [f"{label(value)} vs the other levels' mean" for value in encoding.apart]
    return dict(zip(effect.columns, words, strict=True))
