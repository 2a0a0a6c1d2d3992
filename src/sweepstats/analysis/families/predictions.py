"""The prediction check of an analysis: its model, those it is compared with, and the automatic one."""

from dataclasses import replace

import numpy as np

from sweepstats.analysis.case import Case, Tables
from sweepstats.analysis.families.job import Job, Model
from sweepstats.errors import FitError
from sweepstats.models.base import Fit
from sweepstats.models.fitting import solve
from sweepstats.models.prediction.check import observed, prediction_table
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.families import PREDICTION


def predictions(case: Case) -> Tables:
    job, options = Job.of(case), case.spec.prediction_check
    assert options
    try:
        models = _models(job, case.fit)
        columns = [name for fit in models.values() for name in fit.formula.fixed_columns if name in case.data]
        predictors = [*case.roles.factors, *columns]
        table = prediction_table(
            models, case.data, job.run, case.roles.groups, predictors, options, case.seed
        )
    except FitError as error:
        message = f"This report lacks the prediction check: {error}"
        row = {"kind": "not_computed", "severity": "warning", "variables": "", "message": message}
        return {FINDINGS.name: FINDINGS.frame([row])}
    return {PREDICTION.name: table}


def _models(job: Job, fit: Fit) -> dict[str, Fit]:
    """By name. A model of another response, such as the score's log, has errors that cannot be compared."""
    family = fit.method if job.spec.penalty else fit.model
    models = {"automatic" if fit is job.design else family if job.spec.kind else "formula": fit}
    for number, text in enumerate(job.spec.compare, 1):
        other = replace(job, spec=job.spec.model_copy(update={"formula": text}))
        models[f"comparison {number}"] = solve(Model.written(other).problem)
    if job.design is not None:
        models.setdefault("automatic", job.design)
    return {name: other for name, other in models.items() if _same_response(fit, other)}


def _same_response(fit: Fit, other: Fit) -> bool:
    shared = fit.data.index.intersection(other.data.index)
    own, its = (observed(one, one.data.index.get_indexer(shared)) for one in (fit, other))
    return own.shape == its.shape and bool(np.allclose(own, its))
