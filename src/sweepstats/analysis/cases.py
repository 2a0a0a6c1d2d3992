"""One stratum's rows -> a fitted Case for the pooled rows and for each sub-grid."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from sweepstats.analysis.case import Case
from sweepstats.analysis.families import fit_family
from sweepstats.analysis.scope import Scope, Stratum
from sweepstats.analysis.sweep_fit import SweepFit, fit_design
from sweepstats.design.scales import apply_scales
from sweepstats.errors import SweepError
from sweepstats.formula.parse import parse
from sweepstats.models.base import Fit
from sweepstats.models.fitting import fit


@dataclass(frozen=True)
class Unfitted:
    subset: str
    data: pd.DataFrame
    error: SweepError


def cases(stratum: Stratum, seed: int) -> Iterator[Case | Unfitted]:
    scope, rows = stratum.scope, stratum.rows
    for subset, data in [("all", rows), *((grid.name, rows[grid.mask(rows)]) for grid in stratum.subgrids)]:
        try:
            reported, design = _fit_both(scope, data, seed)
        except SweepError as error:
            yield Unfitted(subset, data, error)
        else:
            yield Case(
                stratum.name, subset, data, scope.roles, scope.scales, scope.spec, seed, reported, design
            )


def fit_formula(text: str, scope: Scope, data: pd.DataFrame) -> Fit:
    """A formula as the user wrote it, less the columns that are constant in these rows."""
    spec, formula = scope.spec, parse(text).varying_in(data)
    cluster = (spec.cluster or scope.roles.factors) if spec.errors == "cluster" else None
    options = spec.model_dump(include={"family", "reml", "weights", "trials", "link", "errors"})
    fitted = fit(formula, apply_scales(data, scope.scales), cluster=cluster, **options)
    return fitted.with_units({column: scale.unit for column, scale in scope.scales.items()})


def _fit_both(scope: Scope, data: pd.DataFrame, seed: int) -> tuple[Fit, SweepFit | None]:
    """The reported model and the automatic one, whose failure matters only if it is the reported one."""
    spec = scope.spec
    if not spec.formula and not spec.kind:
        automatic = fit_design(scope.scored(data), scope.roles, scope.design_scales, spec)
        return automatic, automatic
    design = None
    if spec.kind != "multinomial":
        with suppress(SweepError):
            design = fit_design(scope.scored(data), scope.roles, scope.design_scales, spec)
    special = fit_family(spec, data, scope.roles, scope.scales, seed, design)
    return special or fit_formula(spec.formula or "", scope, data), design
