"""`ss.fit_sweep`: the model that the design calls for, answering in the user's own terms."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic import by_group, margins
from sweepstats.analysis.automatic.coefficients import coefficients, factor_tests
from sweepstats.analysis.automatic.curves import curve_tables, leftovers
from sweepstats.analysis.automatic.effects import effects_table
from sweepstats.analysis.automatic.headlines import Headline, headline, hypothesis
from sweepstats.analysis.automatic.interactions import interaction_tables
from sweepstats.arrays import Bools, Floats
from sweepstats.config.analysis import Analysis, ScaleName
from sweepstats.design.automatic.new_rows import matching_rows, prepare_rows
from sweepstats.design.automatic.plan import Plan, fit_frame, plan_model
from sweepstats.design.scales import Scale, choose_scales, scales_table
from sweepstats.errors import SweepError, suggest
from sweepstats.models.base import DEFAULT_DF, Fit, Progress
from sweepstats.models.estimates import Refits
from sweepstats.models.inference import Test
from sweepstats.models.problem import Problem
from sweepstats.roles import Roles
from sweepstats.tables.answers import MODEL_TERMS


def fit_sweep(
    data: pd.DataFrame,
    response: str,
    factors: str | Sequence[str],
    groups: str | Sequence[str] | None = (),
    replicate: str | None = None,
    scale: ScaleName | Mapping[str, ScaleName] = "auto",
    family: str = "gaussian",
    *,
    trials: str | float | None = None,
    weights: str | None = None,
    link: str | None = None,
    checkpoint: str | None = None,
    paired: bool = False,
    goal: Literal["max", "min"] = "max",
    reml: bool = True,
    df: str = DEFAULT_DF,
) -> "SweepFit":
    """Fit the automatic model to one task's scores.

    factors: the swept settings. groups: what each model was scored on. replicate: the seed.
    trials: for the binomial, the attempts behind each score: a column's name, or one number.
    weights: the column with each score's precision.
    checkpoint: the factor along which one trained model was scored repeatedly.
    paired: whether a replicate means the same in every run, as a cross-validation fold does.
    goal: whether the best score is the largest or the smallest.
    df: the small-sample method of `effects`, `marginal_means` and `contrasts`.
    """
    if not isinstance(data, pd.DataFrame):
        raise SweepError("Give the scores as a pandas DataFrame. `ss.read` makes one from a file.")
    if isinstance(trials, Real):
        data, trials = data.assign(**{f"{response} trials": trials}), f"{response} trials"
    factors, groups = (
        (names,) if isinstance(names, str) else tuple(names) for names in (factors, groups or ())
    )
    if checkpoint and checkpoint not in factors:
        factors += (checkpoint,)
    roles = Roles(response, factors, groups, replicate, checkpoint=checkpoint, paired=paired, goal=goal)
    _check(data, roles, [trials, weights])
    spec = Analysis.model_construct(
        family=family, link=link, trials=trials, weights=weights, reml=reml, df=df
    )
    return fit_design(data, roles, choose_scales(data, factors, scale), spec)


def fit_design(data: pd.DataFrame, roles: Roles, scales: Mapping[str, Scale], spec: Analysis) -> "SweepFit":
    """data: in original units."""
    plan = plan_model(data, roles, scales, spec)
    return SweepFit(plan, fit_frame(plan.formula, plan.frame, plan.weights, spec), scales, spec)


class SweepFit(Fit):
    """`data`, `matrix`, `predict` and `refit` are in original units. `inner` is the plain fit."""

    def __init__(self, plan: Plan, inner: Fit, scales: Mapping[str, Scale], spec: Analysis) -> None:
        super().__init__(inner.problem, inner.estimates)
        self.plan, self.inner, self.scales, self.spec = plan, inner, scales, spec
        self.model, self.method, self.data = inner.model, inner.method, plan.data
        self.hidden, self.notes, self.term_notes = inner.hidden, inner.notes, inner.term_notes
        self.pair_tests: dict[frozenset[str], Test] = {}
        self.margins = margins.Margins(plan, inner, margins.honest_method(inner, spec.df))
        self.response_unit = "standard deviations" if plan.standardized else inner.problem.link.scale

    def uncertainty(self, rows: Floats, method: str) -> tuple[Floats, Floats]:
        return self.inner.uncertainty(rows, margins.honest_method(self, method))

    def joint(self, rows: Floats, method: str) -> Test:
        return self.inner.joint(rows, margins.honest_method(self, method))

    def finite(self, rows: Floats) -> Bools:
        return self.inner.finite(rows)

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        return self.inner.extra_tables()

    def solve(self, problem: Problem) -> Fit:
        return self.inner.solve(problem)

    def refits(self, n: int, seed: int, first: int = 0, progress: Progress = None) -> Refits:
        return self.inner.refits(n, seed, first, progress)

    def refit(self, data: pd.DataFrame) -> "SweepFit":
        """The automatic model of other rows, on the same scales."""
        return fit_design(data, self.plan.roles, self.scales, self.spec)

    # Answers

    def model_terms(self) -> pd.DataFrame:
        """Why each term is in the model, or was left out."""
        return MODEL_TERMS.frame(self.plan.reasons)

    def hypotheses(self) -> dict[str, Floats]:
        return {name: hypothesis(self.margins, name) for name in self.margins.effects}

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return coefficients(self.margins, super().coefficients(df), self._bent, self.response_unit)

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return factor_tests(self.margins, super().factor_tests(df))

    def effects(self) -> pd.DataFrame:
        """Each factor's shape, its effect between two levels, and any optimum inside the range."""
        return effects_table(self.margins, self.headlines, self.response_unit)

    def headline_contrasts(self) -> dict[str, Floats]:
        """For each factor, the row that gives its estimate in `effects` when multiplied by `beta`."""
        return {name: line.row for name, line in self.headlines.items()}

    def marginal_means(self) -> pd.DataFrame:
        return margins.marginal_means(self.margins)

    def contrasts(self) -> pd.DataFrame:
        """The differences between marginal means, Holm-adjusted within each factor."""
        return margins.contrasts(self.margins)

    def group_effects(self, groups: Collection[str] | None = None, own: bool = True) -> pd.DataFrame:
        """Each group's shrunken coefficients beside its own."""
        wanted = [g for g in by_group.reported_groups(self.plan) if groups is None or g.name in groups]
        return by_group.group_effects(self.margins, wanted, self._owns if own else {})

    def group_tests(self) -> pd.DataFrame:
        """Whether each factor's effect differs between the groups."""
        return by_group.group_tests(self.margins, self._owns)

    def answer_tables(self, figures: bool = False) -> dict[str, pd.DataFrame]:
        """The tables above by name; with `figures`, also the interactions and what the figures draw."""
        names = ("model_terms", "effects", "marginal_means", "contrasts", "group_tests")
        tables = {name: getattr(self, name)() for name in names}
        if figures:
            left = leftovers(self.margins)
            tables |= curve_tables(self.margins, left) | interaction_tables(self, left)
        return tables

    def tables(self, groups: bool = True) -> dict[str, pd.DataFrame]:
        return super().tables(groups) | (self.answer_tables() if groups else {"effects": self.effects()})

    def plot(self, kind: str | None = None) -> Any:
        """A matplotlib figure: by default, each factor's curve over the scores."""
        from sweepstats.report.notebook import plot

        tables = super().tables() | self.answer_tables(figures=True) | {"scales": scales_table(self.scales)}
        return plot(tables, self.plan.roles.response, kind)

    @cached_property
    def headlines(self) -> dict[str, Headline]:
        return {name: headline(self.margins, name) for name in self.margins.effects}

    @property
    def _bent(self) -> list[str]:
        return [name for name, line in self.headlines.items() if line.needs_bends]

    @cached_property
    def _owns(self) -> dict[str, by_group.Own]:
        return {
            g.name: by_group.fit_own(self.margins, g, self._bent) for g in by_group.reported_groups(self.plan)
        }

    # Predictions

    def matrix(self, new: pd.DataFrame) -> Floats:
        """(rows, terms). A fixed group that was not fitted, or is not given, counts as their average."""
        return self._fixed_columns(prepare_rows(self.plan, new), groups=True)[1]

    def predict(self, new: pd.DataFrame | None = None, groups: bool = True) -> Floats:
        new = self.data if new is None else new
        frame, x = self._fixed_columns(prepare_rows(self.plan, new), groups)
        link = self.problem.link
        predicted = self.inner.predict(frame, groups)
        if self.plan.groups.fixed:
            predicted = link.mean(link.apply(predicted) + (x - self.inner.matrix(frame)) @ self.beta)
        if not (standardized := self.plan.standardized):
            return predicted
        rows = matching_rows(self.data, new, tuple(group.name for group in self.plan.groups.given))
        codes, known = self.plan.groups.finest.codes[rows], (rows >= 0) & groups
        centres, spreads = (
            np.where(known, v[codes], v.mean()) for v in (standardized.centres, standardized.spreads)
        )
        return centres + spreads * predicted

    def _fixed_columns(self, frame: pd.DataFrame, groups: bool) -> tuple[pd.DataFrame, Floats]:
        """The frame with a valid fixed group in every row, and its columns with unknown groups averaged."""
        if not (group := self.plan.groups.fixed):
            return frame, self.inner.matrix(frame)
        averaged = frame[group.name].isna().to_numpy() | (not groups)
        frame = frame.fillna({group.name: group.labels[0]})
        x = self.inner.matrix(frame)
        x[np.ix_(averaged, self.margins.involving(group.name))] = 0
        return frame, x


def _check(data: pd.DataFrame, roles: Roles, others: Sequence[object]) -> None:
    named = [roles.response, *roles.factors, *roles.groups, *filter(None, [roles.replicate])]
    for name in (*named, *(name for name in others if name is not None)):
        if not isinstance(name, str):
            raise SweepError('Name each column with a string, such as factors=["lr"].')
        if name not in data.columns:
            raise SweepError(f'The data have no column "{name}". {suggest(name, data.columns)}')
        if named.count(name) > 1 or list(data.columns).count(name) > 1:
            raise SweepError(f'"{name}" appears twice. Give each column one name and one role.')
    if not roles.factors:
        raise SweepError("Name at least one factor: a column with a setting that was swept.")
    if roles.goal not in ("max", "min"):
        raise SweepError('`goal` must be "max" or "min".')
