"""`ss.fit_penalized`: the elastic net behind the common tables."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.config.families import Penalty, read_options, require_extra
from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.formula.parse import Formula
from sweepstats.models.aliasing import Aliasing
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF, Capability
from sweepstats.models.estimates import Estimates
from sweepstats.models.folds import run_folds
from sweepstats.models.options import Options, PerRow
from sweepstats.models.penalized.path import GLUM_FAMILIES, Net, Validation, path, strengths, validate
from sweepstats.models.problem import Columns, Problem, combinations, prepare
from sweepstats.models.tests import Test
from sweepstats.tables.families import PENALTY_ERROR, PENALTY_PATH, SELECTION
from sweepstats.tables.models import FACTOR_TESTS
from sweepstats.wording import listing

_UNTESTED = "Penalized estimates are shrunken on purpose, so they have no standard errors or p-values."


def fit_penalized(
    formula: str | Formula,
    data: pd.DataFrame,
    *,
    run: Columns,
    family: str = "gaussian",
    weights: PerRow = None,
    trials: PerRow = None,
    seed: int = 0,
    **penalty: Any,
) -> Fit:
    """Fit an elastic net, with its strength chosen on held-out runs.

    run: the columns that tell runs apart; None if each row is a run of its own.
    penalty: `l1_ratio`, `strength`, `folds` and `unpenalized`, as in the config.
    """
    problem = prepare(formula, data, Options(family, weights=weights, trials=trials))
    return PenalizedFit(problem, read_options(Penalty, penalty), run, seed)


class PenalizedFit(Fit):
    model, figure = "penalized", "penalty"
    capabilities = frozenset({Capability.CONTRASTS, Capability.PREDICTION, Capability.SIMULATION})

    def __init__(self, problem: Problem, penalty: Penalty, run: Columns, seed: int) -> None:
        require_extra("penalized")
        self.penalty, self.run, self.seed = penalty, run, seed
        self.penalized = _penalized_columns(problem, penalty)
        runs = combinations(problem.data, run)
        self.folds = run_folds(runs, penalty.folds, seed)
        problem = _with_every_column(problem, wide=self.penalized.sum() >= runs.max())
        family = problem.options.family
        net = Net(
            problem.x, problem.y, problem.size, problem.offset, self.penalized, family, penalty.l1_ratio
        )
        self.strengths = strengths(net)
        if not isinstance(penalty.strength, str):
            self.strengths = np.union1d(self.strengths, penalty.strength)[::-1]
        self.path, self.validation = path(net, self.strengths), validate(net, self.strengths, self.folds)
        self.chosen = _choose(penalty.strength, self.strengths, self.validation)
        self.strength = float(self.strengths[self.chosen])
        self.spread = net.spread(net.x)
        beta = self.path[self.chosen]
        mean = net.mean(beta)
        pearson = net.size @ ((net.y - mean) ** 2 / problem.distribution.variance(mean, 1.0))
        used = int(np.count_nonzero(beta))
        noise = float(pearson) / max(len(mean) - used, 1) if problem.distribution.has_dispersion else 1.0
        unknown = np.full((len(beta),) * 2, np.nan)
        super().__init__(problem, Estimates(beta, unknown, np.nan, used, np.nan, noise, notes=(_UNTESTED,)))
        self.method = {0.0: "ridge", 1.0: "lasso"}.get(penalty.l1_ratio, "elastic net")

    def joint(self, rows: Floats, method: str) -> Test:
        return Test()

    def factor_tests(self, df: str = DEFAULT_DF) -> pd.DataFrame:
        return FACTOR_TESTS.frame()

    def solve(self, problem: Problem) -> Self:
        return type(self)(problem, self.penalty, self.run, self.seed)

    def selection(self) -> pd.DataFrame:
        """The penalized terms, largest first."""
        table = self.coefficients()[["term", "unit", "estimate"]]
        table["standardized"] = table["estimate"] * self.spread
        table["kept_share"] = np.where(
            table["estimate"].isna(), np.nan, self.validation.kept_share[self.chosen]
        )
        table = table[self.penalized].sort_values("standardized", key=np.abs, ascending=False, kind="stable")
        return SELECTION.frame(table.assign(l1_ratio=self.penalty.l1_ratio, strength=self.strength))

    def extra_tables(self) -> dict[str, pd.DataFrame]:
        shown = self.penalized & ~self.hidden
        lines = {
            "strength": np.tile(self.strengths, shown.sum()),
            "term": np.repeat(np.array(self.terms, dtype=object)[shown], len(self.strengths)),
            "standardized": (self.path * self.spread).T[shown].ravel(),
        }
        errors = {
            "strength": self.strengths,
            "error": self.validation.error,
            "std_error": self.validation.std_error,
            "n_terms": np.count_nonzero(self.path[:, self.penalized], axis=1),
            "chosen": np.arange(len(self.strengths)) == self.chosen,
        }
        return {
            SELECTION.name: self.selection(),
            PENALTY_PATH.name: PENALTY_PATH.frame(lines),
            PENALTY_ERROR.name: PENALTY_ERROR.frame(errors),
        }


def _penalized_columns(problem: Problem, penalty: Penalty) -> Bools:
    spec, family = problem.spec, problem.options.family
    if family not in GLUM_FAMILIES:
        raise SweepError(f"The elastic net has no {family} family. Use {listing(GLUM_FAMILIES, last='or')}.")
    if spec.random or not spec.has_intercept:
        raise SweepError(
            "The elastic net needs an intercept and takes no random terms; its folds already keep runs "
            "together. For (1 | language), write + language and name it in `unpenalized`."
        )
    for name in penalty.unpenalized:
        if name not in spec.predictors:
            raise SweepError(f'`unpenalized`: the formula has no "{name}". {suggest(name, spec.predictors)}')
    columns = problem.spec.columns
    penalized = np.array([not set(column.data_columns) <= set(penalty.unpenalized) for column in columns])
    if not np.ptp(problem.matrix[:, penalized], axis=0).any() or np.ptp(problem.y) == 0:
        raise FitError("The elastic net needs a response that varies, and a penalized term that does.")
    return penalized


def _with_every_column(problem: Problem, wide: bool) -> Problem:
    """A penalty can weigh more terms than there are runs. Only exact twins then go uncredited."""
    aliasing, columns = problem.aliasing, problem.spec.columns
    hidden, notes = aliasing.hidden, aliasing.notes
    if wide:
        centred = problem.matrix - problem.matrix.mean(axis=0)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
        twins = np.abs(unit.T @ unit) > 1 - 1e-10
        hidden = twins.sum(axis=1) > 1
        notes = {
            at: f"{listing(columns[twin].name for twin in np.flatnonzero(twins[at]))} cannot be separated."
            for at in np.flatnonzero(hidden).tolist()
        }
    every = Aliasing(np.arange(len(columns)), aliasing.scale, np.empty((len(columns), 0)), hidden, notes)
    return replace(problem, aliasing=every)


def _choose(rule: str | float, lambdas: Floats, validation: Validation) -> int:
    if not isinstance(rule, str):
        return int(np.argmax(lambdas == rule))
    best = np.argmin(validation.error)
    slack = validation.std_error[best] if rule == "1se" else 0
    return int(np.argmax(validation.error <= validation.error[best] + slack))
