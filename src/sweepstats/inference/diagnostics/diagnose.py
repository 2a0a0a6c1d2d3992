"""Every check of one fit, ranked by how much it matters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.inference.diagnostics import independence, influence, normality, shape, spread
from sweepstats.inference.diagnostics.plots import plot_tables
from sweepstats.inference.diagnostics.predictive import predictive_check
from sweepstats.inference.diagnostics.quality import fit_quality
from sweepstats.inference.diagnostics.verdicts import Check
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.models.base import Fit, as_fits
from sweepstats.models.estimated import Capability
from sweepstats.report import notebook
from sweepstats.roles import Roles
from sweepstats.tables.checks import DIAGNOSTICS, FIT_QUALITY, PREDICTIVE

CHECKS: dict[str, Callable[[WorkingModel], Check]] = {
    "independence (residual ICC)": independence.clustering,
    "overdispersion": spread.dispersion,
    "influential run": influence.influential_run,
    "influential score": influence.influential_score,
    "lack of fit": shape.lack_of_fit,
    "autocorrelation (Durbin-Watson)": independence.durbin_watson,
    "equal noise (Levene)": spread.levene,
    "constant noise (Breusch-Pagan)": spread.breusch_pagan,
    "outliers": influence.outliers,
    "normality (Shapiro-Wilk)": normality.normality,
}
"""Those that do the most harm to a conclusion come first."""
SIMULATION = "simulated scores"


class Diagnosis(dict[str, pd.DataFrame]):
    """Tables by name: `diagnostics`, `fit_quality`, and those behind the plots."""

    def __init__(self, response: str, tables: Mapping[str, pd.DataFrame]) -> None:
        super().__init__(tables)
        self.response = response

    def plot(self, kind: str = "residuals") -> Any:
        """A matplotlib figure: `residuals`, `added_variable` or `predictive`."""
        return notebook.plot(self, self.response, kind)

    def __repr__(self) -> str:
        rows = self[DIAGNOSTICS.name].itertuples()
        return "\n".join(f"{row.verdict}: {row.check}. {row.message} {row.remedy}".strip() for row in rows)

    def _repr_html_(self) -> str:
        return notebook.to_html({"response": self.response}, self)


def diagnose(
    fit: Fit,
    roles: Roles | None = None,
    order: str | None = None,
    data: pd.DataFrame | None = None,
    seed: int = 0,
) -> Diagnosis:
    """Check a fit's assumptions, and measure how much it explains.

    By default the formula gives the roles. `order` is the column along which scores were taken: by default
    the checkpoint, or else the rows' own order. `data` has the fitted rows, under the same index, in the
    units that messages should use.
    """
    (fit,), roles = as_fits([fit]), roles or getattr(fit, "roles", None)
    data = fit.data if data is None else data if len(data) == fit.n_obs else data.loc[fit.data.index]
    roles = _present(roles or roles_of(fit), data)
    order = order or roles.checkpoint
    if order and order not in data:
        raise SweepError(f'order: there is no column "{order}". {suggest(order, data.columns)}')

    names = [name for name in CHECKS if name != "overdispersion" or fit.family in ("binomial", "poisson")]
    tables = {FIT_QUALITY.name: FIT_QUALITY.frame()}
    try:
        fit.require(Capability.RESIDUALS)
        model = WorkingModel(fit, roles, data, order, seed)
    except FitError as reason:
        checks = dict.fromkeys([*names, SIMULATION], _not_checked(reason))
    else:
        checks = {name: _attempt(CHECKS[name], model) for name in names}
        tables = {FIT_QUALITY.name: fit_quality(model), **plot_tables(model)}
        try:
            checks[SIMULATION], tables[PREDICTIVE.name] = predictive_check(fit, seed)
        except FitError as reason:
            checks[SIMULATION] = _not_checked(reason)
    ranked = sorted(checks.items(), key=lambda item: item[1].gravity)
    rows = ({"rank": rank, "check": name, **asdict(check)} for rank, (name, check) in enumerate(ranked, 1))
    return Diagnosis(roles.response, {DIAGNOSTICS.name: DIAGNOSTICS.frame(rows), **tables})


def roles_of(fit: Fit) -> Roles:
    """The formula's predictors stand for the factors, and what it groups by for the groups."""
    if Capability.RESIDUALS not in fit.capabilities:
        return Roles(fit.response, ())
    groups = tuple(dict.fromkeys(name for block in fit.random for name in block.grouping.columns))
    factors = tuple(column for column in fit.spec.predictors if column not in groups)
    return Roles(fit.response, factors, groups)


def _present(roles: Roles, data: pd.DataFrame) -> Roles:
    factors, groups = (
        tuple(name for name in names if name in data) for names in (roles.factors, roles.groups)
    )
    replicate, checkpoint = (name if name in data else None for name in (roles.replicate, roles.checkpoint))
    per = tuple(name for name in roles.per if name in data)
    return replace(roles, factors=factors, groups=groups, per=per, replicate=replicate, checkpoint=checkpoint)


def _attempt(check: Callable[[WorkingModel], Check], model: WorkingModel) -> Check:
    try:
        return check(model)
    except FitError as reason:
        return _not_checked(reason)


def _not_checked(reason: FitError) -> Check:
    return Check("not checked", f"Not checked, because {str(reason).rstrip('.')}.")
