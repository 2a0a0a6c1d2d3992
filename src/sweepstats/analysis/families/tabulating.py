"""A further family's tables. Beside the tests of a user's formula stand those that the design gives."""

from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.curves import curve_tables, leftovers
from sweepstats.analysis.automatic.margins import honest_method
from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.design_tests import fill_design_columns, fit_rewritten
from sweepstats.analysis.families.fitting import clustered_outcomes, imputed
from sweepstats.analysis.families.job import Job, Model
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.checks.diagnose import SIMULATION
from sweepstats.checks.predictive import predictive_check
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.written import with_design_terms
from sweepstats.errors import FitError
from sweepstats.formula.parse import parse
from sweepstats.models.imputation.fit import ImputedFit
from sweepstats.models.imputation.pooled import PooledFit
from sweepstats.models.multinomial import MultinomialFit
from sweepstats.models.multinomial.shares import outcome_tables
from sweepstats.models.multivariate import MultivariateFit
from sweepstats.models.problem import Options
from sweepstats.tables.answers import CONTRASTS, EFFECTS, MARGINAL_MEANS, MODEL_TERMS
from sweepstats.tables.checks import DIAGNOSTICS, PREDICTIVE
from sweepstats.tables.families import IMPUTED, MULTIVARIATE_TESTS
from sweepstats.tables.models import COEFFICIENTS, CORRELATIONS, FACTOR_TESTS, GROUP_EFFECTS, VARIANCE

_DESIGN_COLUMNS = ("p_value", "conf_low", "conf_high")


def tabulate(case: Case) -> Tables:
    fit, method = case.fit, str(case.spec.df)
    if isinstance(fit, ImputedFit) and not case.spec.formula:
        method = honest_method(fit.fits[0], method)
    groups = [*case.roles.groups] if not case.spec.formula else None
    tables = {
        COEFFICIENTS.name: fit.coefficients(method),
        FACTOR_TESTS.name: fit.factor_tests(method),
        GROUP_EFFECTS.name: fit.group_effects(groups),
        VARIANCE.name: fit.variance(),
        CORRELATIONS.name: fit.correlations(),
        **fit.extra_tables(),
    }
    with suppress(FitError):
        _add_design_tests(case, tables)
    tests = tables[FACTOR_TESTS.name].set_index("factor")["design_p_value"]
    if isinstance(fit, MultivariateFit):
        tables[MULTIVARIATE_TESTS.name]["design_p_value"] = tests.to_numpy()
    elif isinstance(fit, MultinomialFit):
        tables |= outcome_tables(
            fit, case.data.loc[fit.data.index], tests[tests.index.isin(case.data.columns)]
        )
    elif isinstance(fit, ImputedFit):
        tables[IMPUTED.name] = fit.beside_complete(method)
        with suppress(FitError):
            tables |= _pooled_answers(case, fit)
    if fit.model == "Bayesian":
        tables |= _predictive(case)
    return tables


def _pooled_answers(case: Case, fit: PooledFit) -> Tables:
    """What each factor did, by the automatic model: pooled, as the complete rows alone may mislead."""
    if (design := case.design) is None or case.spec.impute is None:
        return {}
    if case.spec.formula:
        known = {*case.roles.columns, *fit.formula.grouping_columns}
        using = [*case.spec.impute.using, *(name for name in fit.formula.fixed_columns if name not in known)]
        impute = case.spec.impute.model_copy(update={"using": tuple(using)})
        fit = imputed(
            replace(Job.of(case), spec=case.spec.model_copy(update={"formula": None, "impute": impute}))
        )
    fit = PooledFit(fit.fits, rows_of=design.inner)
    pooled = SweepFit(design.plan, fit, design.scales, design.spec)
    pooled.margins = replace(design.margins, fit=fit)
    return {
        MODEL_TERMS.name: pooled.model_terms(),
        EFFECTS.name: pooled.effects(),
        MARGINAL_MEANS.name: pooled.marginal_means(),
        CONTRASTS.name: pooled.contrasts(),
        **curve_tables(pooled.margins, leftovers(design.margins)),
    }


def _predictive(case: Case) -> Tables:
    """The table and plot that an ordinary fit gets, from the posterior's simulations."""
    with suppress(FitError):
        check, shares = predictive_check(case.fit, case.seed)
        row = {"rank": 1, "check": SIMULATION, **asdict(check)}
        return {DIAGNOSTICS.name: DIAGNOSTICS.frame([row]), PREDICTIVE.name: shares}
    return {}


def _add_design_tests(case: Case, tables: Tables) -> None:
    fit = case.fit
    if case.spec.formula and isinstance(fit, ImputedFit):
        copies = [fit_rewritten(one, with_design_terms(one.problem, case.roles)) for one in fit.fits]
        fill_design_columns(fit, PooledFit(copies), tables, honest_method(copies[0], case.spec.df))
    elif case.spec.formula and isinstance(fit, MultivariateFit):
        _add_multivariate(fit, case, tables)
    elif case.spec.formula and isinstance(fit, MultinomialFit):
        tested = clustered_outcomes(Job.of(case), Model.written(Job.of(case)))
        _copy_tests(tested.coefficients(), tested.factor_tests(), tables)
    elif fit.model != "Bayesian":
        _copy_tests(tables[COEFFICIENTS.name], tables[FACTOR_TESTS.name], tables)


def _add_multivariate(fit: MultivariateFit, case: Case, tables: Tables) -> None:
    model = with_design_terms(fit.problem, case.roles)
    draft = Draft(set(model.frame.columns))
    left = parse(f"cbind({', '.join(draft.add('y', part.y) for part in fit.parts.values())}) ~ 1").responses
    formula = replace(parse(model.formula), responses=left, text="")
    tested = MultivariateFit(formula, model.frame.assign(**draft.columns), Options(weights=model.weights))
    found = []
    for part, its in zip(fit.parts.values(), tested.parts.values(), strict=True):
        own = {COEFFICIENTS.name: part.coefficients(), FACTOR_TESTS.name: part.factor_tests()}
        fill_design_columns(part, its, own, case.spec.df)
        found.append(own[COEFFICIENTS.name])
    for name in _DESIGN_COLUMNS:
        tables[COEFFICIENTS.name][f"design_{name}"] = np.concatenate([own[f"design_{name}"] for own in found])
    kept, aliasing = np.eye(fit.rank, tested.x.shape[1]), fit.problem.aliasing
    tables[FACTOR_TESTS.name]["design_p_value"] = [
        tested.joint_test(aliasing.testable(rows) @ kept).p_value for rows in fit.hypotheses().values()
    ]


def _copy_tests(coefficients: pd.DataFrame, tests: pd.DataFrame, tables: Tables) -> None:
    """From a fit with the same terms, whose tests allow for the design."""
    for name in _DESIGN_COLUMNS:
        tables[COEFFICIENTS.name][f"design_{name}"] = coefficients[name]
    tables[FACTOR_TESTS.name]["design_p_value"] = tests["p_value"]
