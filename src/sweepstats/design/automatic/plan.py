"""The automatic model's formula and data frame, assembled stage by stage."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.config.analysis import Analysis
from sweepstats.design import runs
from sweepstats.design.automatic import random_terms
from sweepstats.design.automatic.balance import Noise, Standardized, measure_noise, standardize
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.fixed_part import FixedPart, choose_fixed, with_fixed_groups
from sweepstats.design.automatic.groups import Groups, choose_groups
from sweepstats.design.automatic.random_terms import Term
from sweepstats.design.scales import Scale
from sweepstats.errors import FitError, SweepError
from sweepstats.formula.expressions import evaluate
from sweepstats.formula.names import quote
from sweepstats.formula.parse import parse
from sweepstats.formula.writing import write
from sweepstats.models.base import Fit
from sweepstats.models.fitting import fit
from sweepstats.roles import Roles
from sweepstats.strings import STR


@dataclass(frozen=True)
class Plan:
    """`formula` on `frame`, with the frame's `weights` column, is an ordinary lme4 model."""

    formula: str
    frame: pd.DataFrame
    weights: str | None
    data: pd.DataFrame
    """The frame's rows in their original units."""
    roles: Roles
    fixed: FixedPart
    groups: Groups
    terms: tuple[Term, ...]
    standardized: Standardized | None
    noise: Noise
    reasons: tuple[Mapping[str, Any], ...]
    sources: Mapping[str, tuple[str, ...]]
    """For each of the frame's grouping columns, the user's columns that determine it."""
    offsets: Mapping[str, str]
    """The frame's offset column, if any, and the expression that gives it."""


def plan_model(data: pd.DataFrame, roles: Roles, scales: Mapping[str, Scale], spec: Analysis) -> Plan:
    """data: in original units. Of `spec`, the family, trials, weights and offsets matter."""
    draft = Draft(set(data.columns))
    offset = _offset(spec, roles)
    data = _usable(data, roles, spec, offset)
    gaussian = spec.family == "gaussian" and not offset  # The choices that look at the scores need them bare.
    if gaussian:
        data = _without_copies(data, roles, draft)
    y = data[roles.response].to_numpy(dtype=float)
    groups = choose_groups(data, roles.groups, draft, roles.factors)
    standardized = standardize(y, groups.finest, roles.response) if gaussian else None
    if standardized:
        y = (y - standardized.centres[groups.finest.codes]) / standardized.spreads[groups.finest.codes]
        _explain_standardized(standardized, roles.response, groups.finest.name, draft)
    fixed = choose_fixed(data, roles, scales, groups, y if gaussian else None, draft)
    fixed_text, x = with_fixed_groups(fixed, groups.fixed, draft)
    offsets = {draft.add("exposure", evaluate(offset, data).to_numpy(dtype=float)): offset} if offset else {}
    for name, text in offsets.items():
        fixed_text += f" + offset({name})"
        draft.explain(f"offset({name})", f"It is {text}, the offset of your formula.")
    residual = random_terms.has_residual(spec.family, data[spec.trials] if spec.trials else None)
    offered = random_terms.candidates(data, roles, groups, fixed.slopes(), residual, draft)
    terms = random_terms.select(offered, x, residual, draft)
    noise = measure_noise(y, groups.finest, fixed.run.codes, fixed.matrix) if gaussian else Noise()
    weights = _weights(data, spec, noise, groups.finest.name, draft)
    given = {roles.response: y} | ({spec.trials: data[spec.trials].to_numpy()} if spec.trials else {})
    return Plan(
        random_terms.complete_formula(f"{quote(roles.response)} ~ {fixed_text}", terms),
        pd.DataFrame(given | draft.columns, index=data.index),
        weights,
        data,
        roles,
        fixed,
        groups,
        tuple(terms),
        standardized,
        noise,
        tuple(draft.reasons),
        draft.sources,
        offsets,
    )


def fit_frame(formula: str, frame: pd.DataFrame, weights: str | None, spec: Analysis) -> Fit:
    return fit(formula, frame, spec.family, spec.reml, weights, spec.trials, spec.link)


def _offset(spec: Analysis, roles: Roles) -> str:
    """The offsets of the user's formula, as one expression, if its response is the bare column."""
    formula = parse(spec.formula) if spec.formula else None
    if formula is None or formula.response != quote(roles.response):
        return ""
    return " + ".join(
        f"({write(node)})" if len(formula.offsets) > 1 else write(node) for node in formula.offsets
    )


def _usable(data: pd.DataFrame, roles: Roles, spec: Analysis, offset: str) -> pd.DataFrame:
    """The rows that have a score."""
    if spec.family == "multinomial":
        raise FitError("the automatic model has no multinomial form. Give this analysis a formula.")
    keep = np.ones(len(data), dtype=bool)
    for name in filter(None, [roles.response, spec.trials, spec.weights]):
        try:
            keep &= np.isfinite(data[name].to_numpy(dtype=float, na_value=np.nan))
        except (TypeError, ValueError):
            raise SweepError(f'"{name}" must hold numbers, but it holds text.') from None
    if offset:
        keep &= np.isfinite(evaluate(offset, data).to_numpy(dtype=float))
    if spec.weights:
        keep &= (data[spec.weights] != 0).to_numpy(dtype=bool, na_value=False)
    if keep.sum() < 2:
        raise FitError(
            f'"{roles.response}" has {wording.count(int(keep.sum()), "score")} here, too few to fit.'
        )
    data = data if keep.all() else data[keep]
    for name in roles.factors:
        if runs.is_numeric(data[name]) and np.isinf(data[name].to_numpy(dtype=float, na_value=np.nan)).any():
            data = data.assign(**{name: data[name].astype(STR)})  # No slope can reach a limit of `inf`.
    return data


def _without_copies(data: pd.DataFrame, roles: Roles, draft: Draft) -> pd.DataFrame:
    """Repeats that never differ are no replicates: they would put the noise at exactly 0."""
    cells = runs.codes(data, [*roles.factors, *roles.groups])
    first, y = runs.first_rows(cells), data[roles.response].to_numpy(dtype=float)
    if len(first) in (1, len(data)) or (y != y[first][cells]).any():
        return data
    draft.explain(
        roles.replicate or "repeats", "Every repeat has the same score, so each counts once.", False
    )
    return data.take(np.sort(first))


def _explain_standardized(standardized: Standardized, response: str, groups: str, draft: Draft) -> None:
    ratio = wording.number(standardized.spreads.max() / standardized.spreads.min(), 2)
    draft.explain(
        response,
        f"Its spread differs {ratio}-fold by {groups}. So that the largest scores do not drown out the rest, "
        f"each is taken in standard deviations from the mean of its {groups}.",
    )


def _weights(data: pd.DataFrame, spec: Analysis, noise: Noise, groups: str, draft: Draft) -> str | None:
    """The frame's column of weights: the user's, or else those for unequal noise."""
    given: Floats | None = data[spec.weights].to_numpy(dtype=float) if spec.weights else None
    if noise.weights is None or given is not None:
        return None if given is None else draft.add("weight", given)
    ratio = wording.number(noise.ratio, 2)
    draft.explain("weights", f"The noise differs {ratio}-fold by {groups}, so noisier scores count for less.")
    return draft.add("weight", noise.weights)
