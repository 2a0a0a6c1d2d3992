"""What one analysis covers: its rows, roles, scales and strata."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from sweepstats.config.analysis import Analysis
from sweepstats.design.scales import Scale, choose_scales
from sweepstats.design.strata import strata
from sweepstats.design.subgrids import Subgrid
from sweepstats.errors import SweepError, located, suggest
from sweepstats.formula import expressions
from sweepstats.ingest.goals import goal_from_name
from sweepstats.roles import Roles


@dataclass(frozen=True)
class Scope:
    name: str
    spec: Analysis
    roles: Roles
    data: pd.DataFrame
    """The analysis's rows in their original units."""
    failed: pd.DataFrame
    scales: Mapping[str, Scale]
    """The scales of the reported model, fixed before any split so that all its fits share units."""
    design_scales: Mapping[str, Scale]
    """The scales of the automatic model, which differ only beside a formula that sets none."""

    def scored(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those of the rows that have a response, which only an imputation does without."""
        return rows.dropna(subset=self.roles.response) if self.spec.impute else rows

    def strata(self) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """Each stratum's name, rows and failed runs, in the order of the data."""
        return strata(self.data, self.roles.per, self.failed)


@dataclass(frozen=True)
class Stratum:
    scope: Scope
    name: str
    rows: pd.DataFrame
    failed: pd.DataFrame
    subgrids: list[Subgrid]


def scopes(
    name: str, spec: Analysis, cost: str, scores: pd.DataFrame, failed: pd.DataFrame, roles: Sequence[Roles]
) -> list[Scope]:
    """The analysis's scope; or one per response, where the sweep has several and the analysis names none."""
    response, predictors = _named_columns(name, spec, scores)
    with located("next_runs.cost"):  # so that a slip in it costs no fits
        expressions.evaluate(cost, scores.head(1))
    if spec.where:
        with located(f"analyses.{name}.where"):
            scores = scores[expressions.keep(spec.where, scores)]
            if scores.empty:
                raise SweepError(f"`{spec.where}` keeps no row. Check its values against the data.")
        if set(expressions.columns(spec.where)) <= set(failed.columns) and len(failed):
            failed = failed[expressions.keep(spec.where, failed)]
    if response:
        other = replace(roles[0], response=response, goal=goal_from_name(response) or "max")
        roles = [next((one for one in roles if one.response == response), other)]
    found = []
    for one in roles:
        own = _with_strata(one, spec.per, scores)
        rows = scores if spec.impute else scores.dropna(subset=own.response)
        if rows.empty:
            raise SweepError(
                f'analyses.{name}: "{own.response}" is blank in all its rows. Choose another response.'
            )
        with located(f"analyses.{name}.scale"):
            columns = dict.fromkeys([*own.factors, *predictors])
            scales = choose_scales(rows, columns, spec.scaling, others="none" if spec.formula else "auto")
        unscaled = [factor for factor in own.factors if factor in scales and scales[factor].name == "none"]
        design_scales = scales | (choose_scales(rows, unscaled, "auto") if spec.formula else {})
        label = f"{name} ({own.response})" if len(roles) > 1 else name
        found.append(Scope(label, spec, own, rows.reset_index(drop=True), failed, scales, design_scales))
    return found


def _named_columns(name: str, spec: Analysis, scores: pd.DataFrame) -> tuple[str | None, list[str]]:
    """The analysis's response and its formula's predictors, once every column it names is known to exist."""
    named = {key: [getattr(spec, key)] for key in ("response", "trials", "weights") if getattr(spec, key)}
    named |= {"per": list(spec.per or ()), "cluster": list(spec.cluster or ())}
    response, predictors = spec.response or spec.outcome, []
    named[spec.kind or ""] = spec.columns
    if spec.formula or spec.compare:
        from sweepstats.formula.parse import parse

        with located(f"analyses.{name}.compare"):
            named["compare"] = [column for text in spec.compare for column in parse(text).columns]
    if spec.formula:
        with located(f"analyses.{name}.formula"):
            formula = parse(spec.formula)
        named["formula"] = list(formula.columns)
        response = next(iter(formula.response_columns), response)
        predictors = [*formula.fixed_columns, *formula.slope_columns]
    for key, columns in named.items():
        for column in columns:
            if column not in scores:
                offer = suggest(column, scores.columns)
                raise SweepError(f'analyses.{name}.{key}: the data have no column "{column}". {offer}')
    return response, predictors


def _with_strata(roles: Roles, per: Sequence[str] | None, scores: pd.DataFrame) -> Roles:
    """Apply an analysis's own `per`. Pooled tasks become groups, or their scores would pass for seeds."""
    per = roles.per if per is None else tuple(per)
    pooled = [column for column in roles.per if column not in per and scores[column].nunique() > 1]
    taken = {*per, roles.response}
    return replace(
        roles,
        per=per,
        factors=tuple(column for column in roles.factors if column not in taken),
        groups=tuple(column for column in (*roles.groups, *pooled) if column not in taken),
    )
