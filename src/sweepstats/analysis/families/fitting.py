"""One function per family, from an analysis and its rows to a fit."""

from collections.abc import Callable
from dataclasses import replace

from sweepstats.analysis.families import automatic
from sweepstats.analysis.families.job import Job, Model
from sweepstats.design import runs
from sweepstats.design.layout import FEWEST_RANDOM_LEVELS
from sweepstats.design.scales import apply_scales
from sweepstats.errors import FitError
from sweepstats.models.base import Fit
from sweepstats.models.bayes.fit import BayesFit
from sweepstats.models.imputation.fit import ImputedFit
from sweepstats.models.multinomial import MultinomialFit
from sweepstats.models.multivariate import MultivariateFit
from sweepstats.models.paths.fit import RESAMPLES, PathFit
from sweepstats.models.penalized.fit import PenalizedFit
from sweepstats.models.problem import prepare
from sweepstats.wording import listing


def multivariate(job: Job) -> Fit:
    model = Model.written(job) if job.spec.formula else automatic.with_responses(job)
    return model.describe(MultivariateFit(model.formula, model.frame, model.options))


def multinomial(job: Job) -> Fit:
    """A formula is fitted as written. Without one, the errors allow for the design."""
    if not job.spec.formula:
        return clustered_outcomes(job, automatic.for_outcomes(job))
    model = Model.written(job).with_errors(job)
    return model.describe(MultinomialFit(model.problem))


def clustered_outcomes(job: Job, model: Model) -> Fit:
    """With errors from leaving out each run, and each group where there are enough to stand for others."""
    model, unit = model.with_unit(job.data, job.units)
    options, sampled = (
        model.options,
        [g for g in job.roles.groups if job.data[g].nunique() >= FEWEST_RANDOM_LEVELS],
    )
    if not model.frame[unit].is_unique:
        options = replace(options, errors="cluster", cluster=unit)
    return model.describe(MultinomialFit(prepare(model.formula, model.frame, options), sampled))


def penalized(job: Job) -> Fit:
    penalty = job.spec.penalty
    assert penalty
    if job.spec.formula:
        model = Model.written(job)
        kept = [
            name for name in (*job.roles.groups, *penalty.unpenalized) if name in model.formula.fixed_columns
        ]
    else:
        model, kept = automatic.every_factor(job)
    model, run = model.with_unit(job.data, job.run)
    penalty = penalty.model_copy(update={"unpenalized": tuple(kept)})
    return model.describe(PenalizedFit(model.problem, penalty, run, job.seed))


def bayes(job: Job) -> Fit:
    assert job.spec.bayes
    model = Model.written(job) if job.spec.formula else automatic.planned(job)
    return model.describe(BayesFit(model.problem, job.spec.bayes, job.seed))


def imputed(job: Job) -> ImputedFit:
    impute, within = job.spec.impute, []
    assert impute
    if job.spec.formula:
        model, run = Model.written(job).with_errors(job).with_unit(job.data, list(job.roles.factors))
        groups = [name for name in job.roles.groups if name not in model.formula.fixed_columns]
        crossed = [*job.roles.groups, *filter(None, [job.roles.replicate])]
        within = [[run], *([name] for name in groups), *([run, name] for name in crossed)]
        within = [columns for columns in within if not model.frame[columns].isna().any(axis=None)]
        for name, condition in runs.conditions(job.data, job.roles.factors).items():
            if name in model.formula.columns:
                raise FitError(f"{condition}, so its blanks are not missing values. Leave the formula out.")
    else:
        model = automatic.with_blank_rows(job, impute.using)
    return model.describe(ImputedFit(model.formula, model.frame, model.options, impute, job.seed, within))


def paths(job: Job) -> Fit:
    spec, model = job.spec, apply_scales(job.data, job.scales)
    fit = PathFit(spec.paths, model, job.units, job.roles.groups, spec.bootstrap or RESAMPLES, job.seed)
    if job.units != job.run:
        fit.notes += (f"Each combination of {listing(job.units)} counts as a run.",)
    return fit.with_units({name: scale.unit for name, scale in job.scales.items()})


FITTERS: dict[str, Callable[[Job], Fit]] = {
    fitter.__name__: fitter for fitter in (multivariate, multinomial, penalized, bayes, imputed, paths)
}
