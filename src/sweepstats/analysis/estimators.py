"""One function per estimator, from an analysis and its rows to the reported fit and its conclusions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sweepstats.analysis.plans import AnalysisPlan
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.config.analysis import Analysis
from sweepstats.config.families import Impute
from sweepstats.design import runs
from sweepstats.design.design import FEWEST_RANDOM_LEVELS, Design
from sweepstats.design.scales import apply_scales
from sweepstats.errors import FitError, SweepError
from sweepstats.formula.expressions import columns, evaluate
from sweepstats.formula.layout import Column
from sweepstats.formula.names import quote
from sweepstats.formula.parse import Formula, parse
from sweepstats.formula.writing import write
from sweepstats.inference.answers import Answers
from sweepstats.inference.automatic import Automatic, fit_automatic
from sweepstats.inference.headlines import Levels
from sweepstats.models.automatic import other_estimators
from sweepstats.models.automatic.groups import free_name
from sweepstats.models.base import Fit
from sweepstats.models.bayes.fit import BayesFit
from sweepstats.models.fitting import fit_written, solve
from sweepstats.models.imputation.fit import ImputedFit
from sweepstats.models.lme4 import as_lme4
from sweepstats.models.multinomial.fit import MultinomialFit
from sweepstats.models.multivariate import MultivariateFit
from sweepstats.models.options import Options
from sweepstats.models.paths.fit import RESAMPLES, PathFit
from sweepstats.models.penalized.fit import PenalizedFit
from sweepstats.models.problem import Problem, pose, prepare
from sweepstats.models.terms.base import Computed, Term
from sweepstats.wording import listing

FEWEST_RUNS = 10


@dataclass(frozen=True, eq=False)
class Fitting:
    """What an estimator is fitted from: the user's formula, or the design."""

    plan: AnalysisPlan
    design: Design
    seed: int
    levels: Mapping[str, Levels]

    @property
    def spec(self) -> Analysis:
        return self.plan.spec

    @property
    def options(self) -> Options:
        return Options(**self.spec.model_dump(include={"family", "reml", "weights", "trials", "link"}))

    @cached_property
    def automatic(self) -> Automatic:
        if self.spec.family == "multinomial":
            raise FitError("the response is a label, so a setting has no single effect. See outcome_shifts.")
        return fit_automatic(self.design.trained, self.options, self.spec.df, self._offset(), self.levels)

    def ordinary(self) -> SweepFit:
        return SweepFit(self.design, self.automatic.answers, self.automatic, self.seed)

    def concluded_by(self, fit: Fit) -> SweepFit:
        """The conclusions of another estimator's fit to terms from the design."""
        design = replace(self.design, data=fit.data)
        return SweepFit(self.design, Answers(design, fit, self.spec.df, self.levels), None, self.seed)

    def written(self, text: str | None = None) -> tuple[Formula, pd.DataFrame, Options]:
        """A formula less the columns that are constant in these rows, on the scaled data."""
        data, scales = self.design.data, self.plan.scales
        options = replace(self.options, units={column: scale.unit for column, scale in scales.items()})
        options = replace(options, errors=self.spec.errors, cluster=self._cluster)
        return parse(text or self.spec.formula or "").varying_in(data), apply_scales(data, scales), options

    def numbered(self, data: pd.DataFrame, names: list[str]) -> tuple[pd.DataFrame, str]:
        """With a column that numbers the combinations of these columns, where a blank is a level."""
        name = free_name("run", data)
        return data.assign(**{name: runs.codes(data, names)}), name

    @property
    def run(self) -> list[str]:
        """The columns that tell one training from another. Its checkpoints belong together."""
        roles = self.design.roles
        settings = [name for name in roles.factors if name != roles.checkpoint]
        return settings if runs.codes(self.design.data, settings).any() else list(roles.factors)

    @property
    def units(self) -> list[str]:
        """The columns of the independent units: the configurations, or of only a few, their seeds."""
        replicate = self.design.roles.replicate
        few = runs.n_levels(runs.codes(self.design.data, self.run)) < FEWEST_RUNS
        return list(self.spec.cluster or ([*self.run, replicate] if few and replicate else self.run))

    @property
    def _cluster(self) -> list[str] | None:
        return list(self.spec.cluster or self.design.roles.factors) if self.spec.errors == "cluster" else None

    def _offset(self) -> Term | None:
        """The offsets of the user's formula, if its response is the bare column."""
        formula = parse(self.spec.formula) if self.spec.formula else None
        if formula is None or not formula.offsets or formula.response != quote(self.design.roles.response):
            return None
        text = " + ".join(
            f"({write(node)})" if formula.offsets[1:] else write(node) for node in formula.offsets
        )

        def compute(data: pd.DataFrame) -> np.ndarray:
            """Without its columns, a prediction is per unit of exposure."""
            given = set(columns(text)) <= set(data.columns)
            return evaluate(text, data).to_numpy(dtype=float)[:, None] if given else np.zeros((len(data), 1))

        return Computed((Column(text, ()),), compute)


Fitted = tuple[Fit, Callable[[], SweepFit]]
"""The reported fit, and the way to the conclusions, which may fail without spoiling it."""


def ordinary(fitting: Fitting) -> Fitted:
    fit = fit_written(*fitting.written()) if fitting.spec.formula else fitting.automatic.answers.fit
    return fit, fitting.ordinary


def multivariate(fitting: Fitting) -> Fitted:
    if fitting.spec.formula:
        return ordinary(fitting)
    problems = other_estimators.by_response(fitting.design.trained, fitting.options, fitting.spec.responses)
    return MultivariateFit(problems), fitting.ordinary


def multinomial(fitting: Fitting) -> Fitted:
    """A formula is fitted as written. Without one, the errors allow for the design."""
    if not fitting.spec.formula:
        return clustered(
            fitting, other_estimators.for_outcomes(fitting.design, fitting.options)
        ), fitting.ordinary
    return MultinomialFit(prepare(*_by_numbered_clusters(fitting))), fitting.ordinary


def clustered(fitting: Fitting, problem: Problem) -> Fit:
    """With errors from leaving out each run, and each group where there are enough to stand for others."""
    rows = fitting.design.data.loc[problem.data.index]
    sampled = [name for name in fitting.design.roles.groups if rows[name].nunique() >= FEWEST_RANDOM_LEVELS]
    if runs.n_levels(units := runs.codes(rows, fitting.units)) < len(rows):
        problem = replace(problem.with_options(errors="cluster", cluster=fitting.units), clusters=units)
    return MultinomialFit(problem, sampled)


def penalized(fitting: Fitting) -> Fitted:
    penalty, design = fitting.spec.penalty, fitting.design
    assert penalty
    written = fitting.spec.formula
    problem = (
        prepare(*fitting.written())
        if written
        else other_estimators.every_factor(design.trained, fitting.options)
    )
    kept = tuple(
        name for name in (*design.roles.groups, *penalty.unpenalized) if name in problem.spec.predictors
    )
    fit = PenalizedFit(problem, penalty.model_copy(update={"unpenalized": kept}), fitting.run, fitting.seed)
    return fit, fitting.ordinary if written else lambda: fitting.concluded_by(fit)


def bayes(fitting: Fitting) -> Fitted:
    assert fitting.spec.bayes
    if fitting.spec.formula:
        return BayesFit(prepare(*fitting.written()), fitting.spec.bayes, fitting.seed), fitting.ordinary
    fit = BayesFit(
        other_estimators.with_factors(fitting.automatic.answers.fit.problem), fitting.spec.bayes, fitting.seed
    )
    return fit, lambda: fitting.concluded_by(fit)


def imputed(fitting: Fitting) -> Fitted:
    """The conclusions are pooled over the imputations too, as the complete rows alone may mislead."""
    impute, roles = fitting.spec.impute, fitting.design.roles
    assert impute
    if not fitting.spec.formula:
        pooled = _imputed_design(fitting, impute)
        return pooled, lambda: fitting.concluded_by(pooled)
    formula, data, options = _by_numbered_clusters(fitting)
    for name, condition in runs.conditions(fitting.design.data, roles.factors).items():
        if name in formula.columns:
            raise FitError(
                f"{name} exists only at some levels of {condition.parent}, so its blanks are not missing "
                "values. Leave the formula out."
            )
    data, run = fitting.numbered(data, list(roles.factors))
    groups = [[name] for name in roles.groups if name not in formula.fixed_columns]
    crossed = [[run, name] for name in filter(None, [*roles.groups, roles.replicate])]
    within = [names for names in [[run], *groups, *crossed] if not data[names].isna().any(axis=None)]
    known = {*roles.columns, *formula.grouping_columns}
    using = (*impute.using, *(name for name in formula.fixed_columns if name not in known))
    fit = ImputedFit(formula, data, options, impute, fitting.seed, within)
    return fit, lambda: fitting.concluded_by(
        _imputed_design(fitting, impute.model_copy(update={"using": using}))
    )


def paths(fitting: Fitting) -> Fitted:
    spec, design, scales = fitting.spec, fitting.design, fitting.plan.scales
    data, units = apply_scales(design.data, scales), {name: scale.unit for name, scale in scales.items()}
    fit = PathFit(
        spec.paths, data, fitting.units, design.roles.groups, spec.bootstrap or RESAMPLES, fitting.seed, units
    )
    if fitting.units != fitting.run:
        fit.notes += (f"Each combination of {listing(fitting.units)} counts as a run.",)
    return fit, fitting.ordinary


ESTIMATORS: dict[str | None, Callable[[Fitting], Fitted]] = {None: ordinary} | {
    fitter.__name__: fitter for fitter in (multivariate, multinomial, penalized, bayes, imputed, paths)
}


def fit_both(fitting: Fitting) -> tuple[Fit, SweepFit | SweepError]:
    fit, conclude = ESTIMATORS[fitting.spec.estimator](fitting)
    try:
        return fit, conclude()
    except SweepError as error:
        return fit, error


def _by_numbered_clusters(fitting: Fitting) -> tuple[Formula, pd.DataFrame, Options]:
    """`written`, where a blank setting does not cost a row its cluster."""
    formula, data, options = fitting.written()
    if not options.cluster:
        return formula, data, options
    data, name = fitting.numbered(data, list(options.cluster))
    return formula, data, replace(options, cluster=name)


def _imputed_design(fitting: Fitting, impute: Impute) -> ImputedFit:
    """The automatic model of the scored rows, refitted with each filling of the unscored ones."""
    scored, design = fitting.automatic.answers.fit, fitting.design
    spec, response = scored.spec, design.roles.response
    rows = other_estimators.with_blank_rows(other_estimators.with_factors(scored.problem), design.data)
    plan = as_lme4(pose(spec, rows.fillna({response: scored.data[response].iloc[0]})))
    helpers = {name: rows[name] for name in impute.using if name not in plan.frame}
    frame = plan.frame.assign(**helpers, **{response: plan.frame[response].where(rows[response].notna())})

    def fit_copy(copy: pd.DataFrame) -> Fit:
        if copy[response].hasnans:
            return scored
        filled = copy[response].to_numpy(dtype=float)
        filled = spec.transform.invert(filled, rows) if spec.transform else filled
        return solve(pose(spec, rows.assign(**{response: filled})))

    options = replace(spec.options, weights=plan.weights)
    return ImputedFit(parse(plan.formula), frame, options, impute, fitting.seed, fit_copy=fit_copy)
