"""A user's formula, with the tests that the design's random terms give beside its own."""

from contextlib import suppress

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.by_group import other_terms
from sweepstats.analysis.automatic.margins import honest_method
from sweepstats.analysis.case import Case, Tables
from sweepstats.design.automatic.groups import Grouping
from sweepstats.design.automatic.written import Rewritten, with_design_terms
from sweepstats.errors import FitError
from sweepstats.models.base import Fit
from sweepstats.models.fitting import fit as fit_formula
from sweepstats.models.group_slopes import Scores, own_slopes
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS, GROUP_EFFECTS


def add_design_tests(case: Case, tables: Tables) -> None:
    """Fill the `design_` and `own_` columns. They stay empty where that model cannot be fitted."""
    fit = case.fit
    model = with_design_terms(fit.problem, case.roles)
    uneven = case.design is not None and case.design.plan.noise.uneven
    for group in model.groups.given:
        _add_own(tables[GROUP_EFFECTS.name], fit, model, group, pool_noise=not uneven)
    with suppress(FitError):
        fill_design_columns(fit, fit_rewritten(fit, model), tables, case.spec.df)


def fit_rewritten(fit: Fit, model: Rewritten) -> Fit:
    return fit_formula(model.formula, model.frame, fit.family, True, model.weights, model.trials, fit.link)


def fill_design_columns(fit: Fit, tested: Fit, tables: Tables, method: str) -> None:
    """tested: a fit whose first coefficients are those that `fit` kept."""
    kept, method = np.eye(fit.rank, len(tested.terms)), honest_method(tested, method)
    found = tested.contrast(kept, method)
    for name in ("p_value", "conf_low", "conf_high"):
        column = np.full(len(fit.terms), np.nan)
        column[fit.kept] = found[name]
        tables[COEFFICIENTS.name][f"design_{name}"] = np.where(fit.hidden, np.nan, column)
    tests = {
        factor: tested.joint_test(fit.problem.aliasing.testable(rows) @ kept, method).p_value
        for factor, rows in fit.hypotheses().items()
    }
    table = tables[FACTOR_TESTS.name]
    table["design_p_value"] = table["factor"].map(tests).astype(float)


def _add_own(table: pd.DataFrame, fit: Fit, model: Rewritten, group: Grouping, pool_noise: bool) -> None:
    """Each group gets its own coefficient for every fixed term, and the terms of the runs are kept."""
    grouping = next((block.grouping for block in fit.random if block.grouping.columns == [group.name]), None)
    if grouping is None:
        return
    columns = {"Intercept": np.ones(fit.n_obs)}
    columns |= {fit.terms[at]: fit.x[:, at] for at in fit.kept if group.varies_within(fit.x[:, at])}
    for block in (block for block in fit.random if block.grouping is grouping):
        columns |= zip(block.layout.names, block.values.T, strict=True)
    y, weights = fit.working()
    others = other_terms(model.terms, group)
    scores = Scores(y, grouping.codes, np.column_stack(list(columns.values())), fit.x[:, :0], others, weights)
    own = own_slopes(scores, pool_noise).columns()
    hidden = {term for term, unknown in zip(fit.terms, fit.hidden, strict=True) if unknown}
    for at, term in enumerate(columns):
        rows = (table["group"] == grouping.name) & (table["term"] == term)
        if rows.any() and term not in hidden:
            table.loc[rows, list(own)] = np.column_stack([values[:, at] for values in own.values()])
