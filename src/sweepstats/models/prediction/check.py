"""`ss.check_prediction`: one table of held-out error, AIC and BIC."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.config.families import PredictionCheck, read_options, require_extra
from sweepstats.errors import FitError, SweepError, located
from sweepstats.models.base import Fit, as_fits
from sweepstats.models.estimated import Capability, check_draws
from sweepstats.models.folds import run_folds
from sweepstats.models.prediction.baselines import forest, level_means
from sweepstats.models.problem import Columns, combinations, names
from sweepstats.models.tests import t_tests
from sweepstats.tables.families import FOREST, MEAN_ONLY, PREDICTION
from sweepstats.wording import count


@dataclass(frozen=True)
class Entry:
    """One model's predictions (rows, k), each made without the row's run, and its other columns."""

    predicted: Floats
    facts: Mapping[str, Any]


def check_prediction(
    *fits: Fit, run: Columns, groups: Columns = None, seed: int = 0, **check: Any
) -> pd.DataFrame:
    """Each fit's error on held-out runs, beside that of a random forest and of the mean, on the same folds.

    run: the columns that tell runs apart; None if each row is a run of its own.
    groups: what the runs are scored on. The forest gets these and the fits' predictors.
    check: `folds` and `trees`, as in the config.
    """
    if not (fits := as_fits(fits)):
        raise SweepError('Give one or more fits, as in check_prediction(fit, run=["lr", "steps"]).')
    options, data = read_options(PredictionCheck, check), fits[0].data
    models = {f"model {number}": fit for number, fit in enumerate(fits, 1)}
    with located("The prediction check cannot be made"):
        for fit in fits:
            fit.require(Capability.PREDICTION)
    predictors = [name for fit in fits for name in fit.spec.predictors if name in data]
    return prediction_table(models, data, run, names(groups), predictors, options, seed)


def prediction_table(
    models: Mapping[str, Fit],
    data: pd.DataFrame,
    run: Columns,
    groups: Sequence[str],
    predictors: Sequence[str],
    options: PredictionCheck,
    seed: int,
) -> pd.DataFrame:
    """data: has the index of the models' rows, and the columns that the last three arguments name."""
    require_extra("forest")
    check_draws(options.trees, seed)
    data, rows = _common_rows(models, data)
    targets = [observed(fit, rows[name]) for name, fit in models.items()]
    if not all(one.shape == targets[0].shape and np.allclose(one, targets[0]) for one in targets):
        raise SweepError("These models predict different responses, so their errors cannot be compared.")
    target, runs = targets[0], combinations(data, run)
    folds = run_folds(runs, options.folds, seed)
    groups = groups or _crossed(data, runs, [c for fit in models.values() for c in _label_columns(fit, data)])
    by_group = combinations(data, groups, "groups") if groups else np.zeros(len(data), dtype=np.intp)
    features = (
        data[list(dict.fromkeys([*predictors, *groups]))]
        if [*predictors, *groups]
        else data[[]].assign(none=0)
    )
    trees, means = np.empty((2, *target.shape))
    for fold in range(folds.max() + 1):
        held = folds == fold
        trees[held] = forest(features, target, ~held, options.trees, seed)[held]
        means[held] = level_means(by_group, target, ~held)[held]
    entries = [_held_out(name, fit, rows[name], folds, target.shape[1]) for name, fit in models.items()]
    entries += [Entry(trees, {"model": FOREST}), Entry(means, {"model": MEAN_ONLY})]
    return _scored(entries, trees, target, runs).assign(n_folds=folds.max() + 1).pipe(PREDICTION.frame)


def observed(fit: Fit, rows: Ints) -> Floats:
    """(rows, k): the scores in the units of `predict`."""
    return fit.observed[rows].reshape(len(rows), -1)


def _common_rows(models: Mapping[str, Fit], data: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Ints]]:
    """The rows that every model used, and their positions in each model's own."""
    if all(fit.data.index.equals(data.index) for fit in models.values()):
        return data, dict.fromkeys(models, np.arange(len(data)))
    if not all(fit.data.index.is_unique for fit in models.values()):
        raise SweepError(
            "The fits used different rows, and the index repeats. Call reset_index() before fitting."
        )
    shared = reduce(lambda index, fit: index[index.isin(fit.data.index)], models.values(), data.index)
    if shared.empty:
        raise SweepError("These models have no row in common.")
    return data.loc[shared], {name: fit.data.index.get_indexer(shared) for name, fit in models.items()}


def _label_columns(fit: Fit, data: pd.DataFrame) -> list[str]:
    fixed = [name for name in fit.spec.predictors if name in data and data[name].dtype.kind not in "iuf"]
    groupings = (block.grouping.columns for block in fit.random)
    return fixed + [columns[0] for columns in groupings if len(columns) == 1 and columns[0] in data]


def _crossed(data: pd.DataFrame, runs: Ints, columns: Sequence[str]) -> list[str]:
    """The columns that vary within runs, as groups do."""
    return [name for name in dict.fromkeys(columns) if data[name].groupby(runs).nunique().max() > 1]


def _held_out(name: str, fit: Fit, rows: Ints, folds: Ints, width: int) -> Entry:
    data, predicted = fit.data.iloc[rows], np.full((len(rows), width), np.nan)
    facts = {"model": name, "formula": fit.formula, **_criteria(fit, data)}
    for fold in range(folds.max() + 1):
        try:
            again = fit.refit(data[folds != fold])
        except FitError as error:
            return Entry(
                predicted * np.nan, facts | {"note": f"Without one fold's runs it cannot be fitted: {error}"}
            )
        asked = np.flatnonzero((folds == fold) & _seen_labels(fit, data, folds != fold))
        with suppress(SweepError):  # The rows stay blank, and the table says how many.
            values = again.predict(data.iloc[asked])
            if width > 1:
                classes = list(map(fit.problem.response.classes.index, again.problem.response.classes))
                values = values @ np.eye(width)[classes]
            predicted[asked] = values.reshape(-1, width)
    return Entry(predicted, facts)


def _seen_labels(fit: Fit, data: pd.DataFrame, known: Bools) -> Bools:
    """No model can predict a label, such as an optimizer, that only the held-out runs have."""
    parts = [part for column in fit.problem.spec.columns for part in column.parts]
    labelled = {name for part in parts if part.level is not None for name in part.node.columns}
    seen = [data[name].isin(data[name][known]) for name in labelled if name in data]
    return np.all([np.ones(len(data), dtype=bool), *seen], axis=0)


def _criteria(fit: Fit, data: pd.DataFrame) -> dict[str, float]:
    """AIC and BIC on these rows by maximum likelihood, as REML's cannot compare different fixed terms."""
    if np.isfinite(fit.loglik) and not fit.spec.transform:
        with suppress(FitError):
            problem = (fit if len(data) == fit.n_obs else fit.refit(data)).problem
            again = fit.solve(problem.with_options(reml=False))
            return {"aic": again.aic, "bic": again.bic}
    return {}


def _scored(entries: Sequence[Entry], trees: Floats, target: Floats, runs: Ints) -> pd.DataFrame:
    """Errors on the rows that every working model could predict, with the runs as the independent units."""
    finite = [np.isfinite(entry.predicted).all(axis=1) for entry in entries]
    used = np.all([rows for rows in finite if rows.any()], axis=0)
    codes = np.unique(runs[used], return_inverse=True)[1]
    if (n_runs := codes.max(initial=-1) + 1) < 2:
        raise FitError("The models cannot predict held-out runs: nearly every run has a setting of its own.")
    left_out = f"{count(int((~used).sum()), 'score')} that not every model could predict are left out."

    def error(predicted: Floats) -> tuple[float, Floats]:
        """The root mean squared error, and each run's pull on it."""
        squares = np.sum((predicted - target)[used] ** 2, axis=1)
        root = float(np.sqrt(squares.mean()))
        pulls = np.bincount(codes, squares - root**2) / (2 * len(squares) * (root or 1))
        return root, pulls * np.sqrt(n_runs / (n_runs - 1))

    (reference, its_pulls), rows = error(trees), []
    for entry in entries:
        own, pulls = error(entry.predicted)
        row = {"error": own, "std_error": np.linalg.norm(pulls), "n_obs": used.sum(), "n_runs": n_runs}
        if entry.predicted is not trees:
            gap = t_tests(
                np.array(own - reference), np.array(np.sum((pulls - its_pulls) ** 2)), np.array(n_runs - 1)
            )
            row |= {
                "excess": own - reference,
                "excess_low": float(gap["conf_low"]),
                "excess_high": float(gap["conf_high"]),
            }
        rows.append(row | {"note": None if used.all() else left_out} | dict(entry.facts))
    return pd.DataFrame(rows)
