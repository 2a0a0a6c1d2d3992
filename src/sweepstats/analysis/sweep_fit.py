"""`ss.fit_sweep`: the model that the design calls for, answering in the user's own terms."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import pandas as pd

from sweepstats import wording
from sweepstats.analysis.plans import split_baselines
from sweepstats.arrays import Floats
from sweepstats.config.analysis import ScaleName
from sweepstats.design.design import Design
from sweepstats.design.failures import Outcomes
from sweepstats.design.scales import choose_scales, scales_table
from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.inference import effects, model_tables, survivors
from sweepstats.inference.answers import Answers
from sweepstats.inference.automatic import Automatic, fit_automatic
from sweepstats.inference.curves import curve_tables
from sweepstats.inference.groups import ByGroupAnswers
from sweepstats.inference.interactions import interaction_tables
from sweepstats.ingest.goals import goal_from_name
from sweepstats.models.automatic.rows import THINNED
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF
from sweepstats.models.options import Options
from sweepstats.models.tests import Test
from sweepstats.roles import Roles
from sweepstats.selection.ranking import Ranking
from sweepstats.selection.surrogate import Surrogate
from sweepstats.tables.answers import INTERACTIONS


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
    goal: Literal["max", "min"] | None = None,
    method: str | None = None,
    baseline: str | Mapping[str, str] | None = None,
    reml: bool = True,
    df: str = DEFAULT_DF,
) -> "SweepFit":
    """Fit the automatic model to one task's scores. A run whose score is blank counts as failed.

    factors: the swept settings. groups: what each model was scored on. replicate: the seed.
    trials: for the binomial, the attempts behind each score: a column's name, or one number.
    weights: the column with each score's precision.
    checkpoint: the factor along which one trained model was scored repeatedly.
    paired: whether the replicates are cross-validation folds.
    goal: whether the best score is the largest or the smallest. By default the response's name decides.
    method: the label whose levels are compared, each one tuned.
    baseline: an expression for the rows to compare the best with, or one for each of several names.
    df: the small-sample method of `effects`, `marginal_means` and `contrasts`.
    """
    if not isinstance(data, pd.DataFrame):
        raise SweepError("Give the scores as a pandas DataFrame. `ss.read` makes one from a file.")
    if isinstance(trials, Real):
        data, trials = data.assign(**{f"{response} trials": trials}), f"{response} trials"
    factors, groups = (
        (names,) if isinstance(names, str) else tuple(names) for names in (factors, groups or ())
    )
    factors += tuple(name for name in (checkpoint, method) if name and name not in factors)
    roles = Roles(response, factors, groups, replicate, checkpoint=checkpoint, paired=paired, method=method)
    _check(data, roles, [trials, weights], goal)
    options = Options(family, reml, weights, trials, link)
    known = goal or goal_from_name(response)
    roles = replace(roles, goal=known or "max", trials=options.trials)
    data, baselines = split_baselines(
        data, {"baseline": baseline} if isinstance(baseline, str) else baseline or {}
    )
    design = Design.with_failed(data, roles, choose_scales(data, factors, scale), baselines).without_twins()
    automatic = fit_automatic(design.trained, options, df)
    return SweepFit(design, automatic.answers, automatic, goal_known=bool(known))


@dataclass(frozen=True, eq=False, repr=False)
class SweepFit:
    """The answers of one design. Every member of `fit`, such as `predict` and `loglik`, is offered too."""

    design: Design
    """With the runs that collapsed, failed or were stopped, which `fit` leaves out."""
    answers: Answers
    automatic: Automatic | None
    """None where another estimator has fitted the automatic model's terms."""
    seed: int = 0
    goal_known: bool = True

    @property
    def fit(self) -> Fit:
        return self.answers.fit

    @property
    def roles(self) -> Roles:
        return self.design.roles

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "answers" or hasattr(type(self), name):
            raise AttributeError(name)
        return getattr(self.fit, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(name for name in dir(self.fit) if not name.startswith("_"))})

    def refit(self, data: pd.DataFrame) -> "SweepFit":
        """The automatic model of other rows, on the same scales."""
        main, design = (
            self.ordinary.main,
            Design.with_failed(data, self.roles, self.design.scales, self.design.baselines),
        )
        automatic = fit_automatic(design.trained, main.options, self.answers.df, main.offset)
        return replace(self, design=design, answers=automatic.answers, automatic=automatic)

    @property
    def ordinary(self) -> Automatic:
        if self.automatic is None:
            raise FitError(f"it would take several refits of the {self.fit.model} model.")
        return self.automatic

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.fit.notes)
        if count := int(self.design.collapsed.sum()):
            notes.append(
                f"{wording.count(count, 'score lies', 'scores lie')} far below the rest. The fit is to the "
                "others."
            )
        notes += [reason for term, _, reason in self.fit.spec.reasons if term == THINNED]
        if not self.goal_known:
            notes.append(f'A higher "{self.roles.response}" is taken to be better. Give `goal` to be sure.')
        return tuple(notes)

    # The model

    def model_terms(self) -> pd.DataFrame:
        """Why each term is in the model, or was left out."""
        return model_tables.model_terms(self.fit)

    def coefficients(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return model_tables.coefficients(self.answers, df)

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return model_tables.factor_tests(self.answers, df)

    def contrast(self, rows: Floats, df: str = DEFAULT_DF) -> dict[str, Floats]:
        return self.fit.contrast(rows, replace(self.answers.general, df=df).method)

    def joint_test(self, rows: Floats, df: str = DEFAULT_DF) -> Test:
        return self.fit.joint_test(rows, replace(self.answers.general, df=df).method)

    # What each setting did

    def effects(self) -> pd.DataFrame:
        """Each factor's shape, its change between two levels, the verdict, and any inner optimum."""
        table = self.by_factor(lambda model: effects.effects_table(model.answers, model.by_group))
        for name in self._breaking[0]:
            levels = wording.listing(survivors.breaking_levels(self.design)[name])
            note = f"At {levels}, half the scores or more lie far below the rest. This change includes them."
            row = table["factor"] == name
            table.loc[row, "with_collapsed"] = True
            table.loc[row, "note"] = (note + " " + table.loc[row, "note"].fillna("")).str.strip()
        models = dict.fromkeys(self.answers.headlines, self) | dict.fromkeys(*self._breaking)
        if peaked := [name for name, model in models.items() if model.answers.headlines[name].peaks]:
            with suppress(FitError):  # The step that writes the surrogate's tables says why.
                optima = self.surface.optima()
                optima = optima[optima["given"].isna() & optima["factor"].isin(peaked)].set_index("factor")
                for ours, its in (
                    ("optimum", "value"),
                    ("optimum_low", "conf_low"),
                    ("optimum_high", "conf_high"),
                ):
                    table[ours] = table["factor"].map(optima[its]).astype(float)
        return table

    def marginal_means(self) -> pd.DataFrame:
        return self.by_factor(lambda model: effects.marginal_means(model.answers))

    def contrasts(self) -> pd.DataFrame:
        """The differences between marginal means, Holm-adjusted within each factor."""
        return self.by_factor(lambda model: effects.contrasts(model.answers))

    def interactions(self) -> pd.DataFrame:
        """For every pair of factors, whether one's effect depends on the other."""
        return interaction_tables(self.ordinary)[INTERACTIONS.name]

    def group_effects(self, groups: Collection[str] | None = None, own: bool = True) -> pd.DataFrame:
        """Each group's shrunken coefficients beside its own."""
        return self.by_group.group_effects(groups, own)

    def group_tests(self) -> pd.DataFrame:
        """Whether each factor's effect differs between the groups."""
        return self.by_factor(lambda model: model.by_group.tests.copy())

    def group_changes(self) -> pd.DataFrame:
        """Each factor's headline change in each group."""
        return self.by_factor(lambda model: model.by_group.changes.copy())

    def failures(self) -> pd.DataFrame:
        """The share of runs that failed, were stopped or collapsed, by each factor's level."""
        return Outcomes(self.design).failures

    # What to use

    def leaderboard(self) -> pd.DataFrame:
        return self.ranking.leaderboard()

    def best(self) -> pd.DataFrame:
        return self.ranking.best()

    def baselines(self) -> pd.DataFrame:
        return self.ranking.baselines()

    def methods(self) -> pd.DataFrame:
        return self.ranking.methods()

    def method_pairs(self) -> pd.DataFrame:
        return self.ranking.method_pairs()

    def tuning_curves(self) -> pd.DataFrame:
        return self.ranking.tuning_curves()

    def importance(self) -> pd.DataFrame:
        return self.surface.importance()

    def good_ranges(self) -> pd.DataFrame:
        self._require_goal()
        return self.surface.good_ranges()

    def optima(self) -> pd.DataFrame:
        self._require_goal()
        return self.surface.optima()

    def surrogate(self, new: pd.DataFrame) -> pd.DataFrame:
        """`estimate, conf_low, conf_high` of one new run at each row, in original units."""
        return self.surface.predict(new)

    def by_factor(self, table_of: Callable[["SweepFit"], pd.DataFrame]) -> pd.DataFrame:
        """A table of the runs that trained; but of all runs for a factor that decides whether they do."""
        names, whole = self._breaking
        if not names:
            return table_of(self)
        return survivors.spliced(table_of(self), table_of(whole), names, list(self.roles.factors))

    @cached_property
    def _breaking(self) -> tuple[list[str], "SweepFit"]:
        """The factors whose effects include the collapsed runs, and the model that they come from."""
        if self.automatic is None or not (names := survivors.misstated(self.design, self.answers)):
            return [], self
        main = self.automatic.main
        rows = self.design.with_typical_collapse() if main.options.family == "gaussian" else self.design
        automatic = fit_automatic(rows, main.options, self.answers.df, main.offset)
        whole = replace(self, answers=automatic.answers, automatic=automatic)
        return [name for name in names if name in whole.answers.headlines], whole

    @cached_property
    def by_group(self) -> ByGroupAnswers:
        return ByGroupAnswers(self.answers)

    @cached_property
    def surface(self) -> Surrogate:
        return Surrogate(self.design.scored.thinned, self.seed)

    @cached_property
    def ranking(self) -> Ranking:
        self._require_goal()
        return Ranking(self.design.scored.thinned, self.seed)

    def _require_goal(self) -> None:
        if not self.goal_known:
            raise SweepError(
                f'Is a higher or a lower "{self.roles.response}" better? Give goal="max" or goal="min".'
            )

    # Display

    def answer_tables(self) -> dict[str, pd.DataFrame]:
        names = ("model_terms", "effects", "marginal_means", "contrasts", "group_tests", "group_changes")
        return {name: getattr(self, name)() for name in names}

    def tables(self, groups: bool = True) -> dict[str, pd.DataFrame]:
        """The model's tables by name. `groups` adds those that take longest."""
        tables = self.fit.tables(False) | {
            "coefficients": self.coefficients(),
            "factor_tests": self.factor_tests(),
        }
        if not groups:
            return tables | {"effects": self.effects()}
        return tables | {"group_effects": self.group_effects()} | self.answer_tables()

    def plot(self, kind: str | None = None) -> Any:
        """A matplotlib figure: by default, each factor's curve over the scores."""
        from sweepstats.report.notebook import plot

        tables = (
            self.tables()
            | curve_tables(self.answers, self.by_group)
            | {"scales": scales_table(self.design.scales)}
        )
        if kind not in (None, "effects"):
            tables |= interaction_tables(self.ordinary) | Outcomes(self.design).tables()
            with suppress(SweepError):  # The figures that remain are offered.
                tables |= self.ranking.tables() | self.surface.tables()
        return plot(tables, self.roles, kind)

    def __repr__(self) -> str:
        shown = [
            "factor",
            "from_level",
            "to_level",
            "estimate",
            "conf_low",
            "conf_high",
            "p_value",
            "verdict",
        ]
        table = self.effects()[shown].to_string(index=False, na_rep="", float_format="{:.4g}".format)
        return "\n".join([f"{self.fit.model}: {self.fit.formula}", table, *self.notes])

    def _repr_html_(self) -> str:
        from sweepstats.report.notebook import to_html

        notes = {"notes": " ".join(self.notes)} if self.notes else {}
        return to_html(self.fit.facts() | notes, self.tables(groups=False))


def _check(data: pd.DataFrame, roles: Roles, others: Sequence[object], goal: object) -> None:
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
    if goal not in (None, "max", "min"):
        raise SweepError('`goal` must be "max" or "min".')
