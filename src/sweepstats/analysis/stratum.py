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
from sweepstats.analysis.scope import Scope
from sweepstats.checks.diagnose import diagnose
from sweepstats.config.analysis import NextRuns
from sweepstats.design.audit import singular_finding
from sweepstats.design.runs import codes, n_levels
from sweepstats.errors import FitError, SweepError
from sweepstats.models.comparison import compare
from sweepstats.tables.design import FINDINGS, NEXT_RUNS
from sweepstats.tables.models import COMPARISONS, FITS
from sweepstats.tables.stacking import Piece
from sweepstats.tables.verdicts import QUESTIONS, ROBUSTNESS
from sweepstats.wording import count


def tabulate(
    scope: Scope, stratum: str, outcomes: Sequence[Case | Unfitted], budget: NextRuns
) -> Iterator[Piece]:
    for outcome in outcomes:
        key = (scope.name, stratum, outcome.subset)
        yield key, {FITS.name: _fits_row(scope, outcome)}
        if isinstance(outcome, Case):
            yield from ((key, tables) for tables in _of_case(scope, outcome))
    fitted = [case for case in outcomes if isinstance(case, Case) and case.design is not None]
    if fitted and fitted[0].subset == "all" and not scope.spec.kind:
        key = (scope.name, stratum, "all")
        yield (
            key,
            _attempt("the answers to the modelling questions", lambda: {QUESTIONS.name: questions(fitted)}),
        )
        yield key, _attempt("the robustness table", lambda: {ROBUSTNESS.name: robustness(fitted)})
        yield key, _attempt("the next runs", lambda: {NEXT_RUNS.name: next_runs(fitted[0], budget)})


def across_strata(scope: Scope) -> Piece:
    ask = partial(across_tasks, scope.scored(scope.data), scope.roles, scope.design_scales, scope.spec)
    tables = (
        {} if scope.spec.kind else _attempt("the comparison of the tasks", lambda: {QUESTIONS.name: ask()})
    )
    return (scope.name, "all"), tables


def _of_case(scope: Scope, case: Case) -> Iterator[Tables]:
    if case.spec.kind:
        yield family_tables(case)
    else:
        yield core_tables(case) | case.fit.extra_tables()
        yield _attempt("the prediction check", partial(family_tables, case))
        yield _attempt(
            "the diagnostics", partial(diagnose, case.fit, case.roles, data=case.data, seed=case.seed)
        )
        yield _attempt("the export to R", partial(export, case))
        yield from (
            _attempt(f"the comparison with {text}", partial(_versus, text, scope, case))
            for text in case.spec.compare
        )
        if case.fit.singular:
            yield {FINDINGS.name: singular_finding(case.fit.variance(), case.subset)}
    if case.design is not None:
        yield _attempt("the answers by factor", partial(answers, case))
    if unused := len(scope.scored(case.data)) - case.fit.n_obs:
        yield _blank_rows(case, unused) if unused > 0 else {}


def _versus(text: str, scope: Scope, case: Case) -> Tables:
    other = fit_formula(text, scope, case.data)
    return {COMPARISONS.name: compare(case.fit, other, bootstrap=case.spec.bootstrap, seed=case.seed)}


def _fits_row(scope: Scope, outcome: Case | Unfitted) -> pd.DataFrame:
    spec, data = scope.spec, scope.scored(outcome.data)
    row = {"response": scope.roles.response, "family": spec.family, "automatic": not spec.formula}
    if isinstance(outcome, Unfitted):
        row |= {"formula": spec.formula, "status": outcome.reason, "n_obs": len(data)}
    else:
        names = ("n_obs", "loglik", "aic", "bic", "singular", "model", "method")
        row |= {name: getattr(outcome.fit, name) for name in names}
        row |= {
            "formula": str(outcome.fit.formula),
            "status": "ok",
            "note": " ".join(outcome.fit.notes) or None,
        }
        row |= {"design_formula": outcome.design and str(outcome.design.formula)}
        data = (
            data
            if outcome.fit.n_obs >= len(data)
            else data.loc[data.index.intersection(outcome.fit.data.index)]
        )
    return FITS.frame([row | {"n_runs": n_levels(codes(data, scope.roles.factors))}])


def _blank_rows(case: Case, unused: int) -> Tables:
    message = (
        f"{count(unused, 'score')} could not be used in subset {case.subset}, as a term of the formula "
        "is blank or undefined there. Fill those cells, or leave the term out."
    )
    return _finding("unused_rows", message)


def _attempt(what: str, make: Callable[[], Tables]) -> Tables:
    """Tables that add to a fitted model. If they fail, the report says so and keeps the model."""
    try:
        return make()
    except FitError as error:
        return _finding("not_computed", f"This report lacks {what}: {error}")
    except SweepError:
        raise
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
