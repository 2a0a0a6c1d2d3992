"""One stratum's fitted cases -> all of its tables."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from sweepstats.analysis.answers import answers, core_tables
from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.cases import Unfitted, fit_formula
from sweepstats.analysis.export import export
from sweepstats.analysis.families import family_tables
from sweepstats.analysis.proposals import next_runs
from sweepstats.analysis.questions import across_tasks, questions
from sweepstats.analysis.robustness import robustness
from sweepstats.analysis.scope import Scope, Stratum
from sweepstats.checks.diagnose import diagnose
from sweepstats.config.analysis import NextRuns
from sweepstats.design.audit import singular_finding
from sweepstats.design.runs import codes, n_levels
from sweepstats.errors import FitError, SweepError
from sweepstats.models.comparison import compare
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.models import COMPARISONS, FITS, MISTAKES
from sweepstats.tables.stacking import Piece
from sweepstats.tables.surrogate import NEXT_RUNS
from sweepstats.tables.verdicts import QUESTIONS, ROBUSTNESS
from sweepstats.wording import count

_FACTS = ("n_obs", "loglik", "aic", "bic", "singular", "model", "method")


def tabulate(stratum: Stratum, outcomes: Sequence[Case | Unfitted], budget: NextRuns) -> Iterator[Piece]:
    scope, failed = stratum.scope, stratum.failed
    for outcome in outcomes:
        key: tuple[str, ...] = (scope.name, stratum.name, outcome.subset)
        yield key, {FITS.name: _fits_row(scope, outcome)}
        if isinstance(outcome, Case):
            yield from ((key, tables) for tables in _of_case(scope, outcome))
        elif not isinstance(outcome.error, FitError):
            yield key, {MISTAKES.name: MISTAKES.frame([{"message": str(outcome.error)}])}
    fitted = [case for case in outcomes if isinstance(case, Case) and case.design is not None]
    if fitted and fitted[0].subset == "all" and not scope.spec.kind:
        key = (scope.name, stratum.name)
        yield key, _attempt("the modelling questions", lambda: {QUESTIONS.name: questions(fitted)})
        yield key, _attempt("the robustness table", lambda: {ROBUSTNESS.name: robustness(fitted)})
        yield key, _attempt("the next runs", lambda: {NEXT_RUNS.name: next_runs(fitted[0], budget, failed)})


def across_strata(scope: Scope) -> Piece:
    def ask() -> Tables:
        return {QUESTIONS.name: across_tasks(scope.data, scope.roles, scope.design_scales, scope.spec)}

    return (scope.name, "all"), {} if scope.spec.kind else _attempt("the comparison of the tasks", ask)


def _of_case(scope: Scope, case: Case) -> Iterator[Tables]:
    fit, spec = case.fit, case.spec
    if spec.kind:
        yield family_tables(case)
    else:
        yield core_tables(case) | fit.extra_tables()
        yield _attempt("the prediction check", partial(family_tables, case))
        yield _attempt("the diagnostics", partial(diagnose, fit, case.roles, data=case.data, seed=case.seed))
        yield _attempt("the export to R", partial(export, case))
        for text in spec.compare:
            yield _attempt(f"the comparison with {text}", partial(_versus, text, scope, case))
        if fit.singular:
            yield {FINDINGS.name: singular_finding(fit.variance(), case.subset)}
    if case.design is not None and not spec.impute:  # an imputation answers from its pooled fit
        yield _attempt("the answers by factor", partial(answers, case))
    if not spec.kind and fit.n_obs < len(case.data):
        yield _finding(
            "unused_rows",
            f"{count(len(case.data) - fit.n_obs, 'score')} could not be used in subset {case.subset}, as a "
            "term of the formula is blank or undefined there. Fill those cells, or leave the term out.",
        )


def _versus(text: str, scope: Scope, case: Case) -> Tables:
    other = fit_formula(text, scope, case.data)
    return {COMPARISONS.name: compare(case.fit, other, bootstrap=case.spec.bootstrap, seed=case.seed)}


def _fits_row(scope: Scope, outcome: Case | Unfitted) -> pd.DataFrame:
    spec, data = scope.spec, outcome.data
    row = {"response": scope.roles.response, "family": spec.family, "automatic": not spec.formula}
    if isinstance(outcome, Unfitted):
        row |= {"formula": spec.formula, "status": str(outcome.error), "n_obs": len(data)}
    else:
        fit, design = outcome.fit, outcome.design
        row |= {name: getattr(fit, name) for name in _FACTS}
        row |= {"formula": str(fit.formula), "status": "ok", "note": " ".join(fit.notes) or None}
        row |= {"design_formula": design and str(design.formula)}
        data = data if spec.kind or fit.n_obs == len(data) else data.loc[fit.data.index]
    return FITS.frame([row | {"n_runs": n_levels(codes(data, scope.roles.factors))}])


def _attempt(what: str, make: Callable[[], Tables]) -> Tables:
    """Tables that add to a fitted model. If they fail, the report says so and keeps the model."""
    try:
        return make()
    except SweepError as error:
        if str(error).startswith("next_runs"):  # a slip in the config, which no other rows would mend
            raise
        return _finding("not_computed", f"This report lacks {what}: {error}")
    except Exception as error:
        logging.exception("%s failed", what)
        return _finding(
            "internal_error",
            f"This report lacks {what}, through a fault in sweepstats ({type(error).__name__}). The other "
            "results are unaffected. Please report it, with the logs in .sweepstats/logs.",
        )


def _finding(kind: str, message: str) -> Tables:
    row = {"kind": kind, "severity": "warning", "variables": "", "message": message}
    return {FINDINGS.name: FINDINGS.frame([row])}
