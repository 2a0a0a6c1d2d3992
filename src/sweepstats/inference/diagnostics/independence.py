"""Does each score add independent evidence, as the model takes it to?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from sweepstats import wording
from sweepstats.arrays import Floats, Ints
from sweepstats.design.runs import combine
from sweepstats.inference.diagnostics.algebra import Anova
from sweepstats.inference.diagnostics.verdicts import Check, Evidence, require, worst
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.models.matrices import Matrix, dense_columns, gram

_FEWEST_PAIRS = 8


def clustering(model: WorkingModel) -> Check:
    """The intraclass correlation that is left in the residuals, within runs, trained models or groups."""
    roles = model.roles
    settings = [name for name in roles.factors if name != roles.checkpoint]
    units = {f"share a level of {group}": [group] for group in roles.groups}
    if settings:
        units["share a run"] = settings
    if settings and roles.replicate:
        units["share a trained model"] = [*settings, roles.replicate]
    if settings and roles.groups:
        units[f"share a run and a level of {roles.groups[0]}"] = [*settings, roles.groups[0]]
        inputs = [name for name in model.predictors if name not in (*settings, roles.checkpoint)]
        if inputs:
            units[f"share all predictors and a level of {roles.groups[0]}"] = [
                *settings,
                *inputs,
                roles.groups[0],
            ]
    codes = {words: model.codes(*columns) for words, columns in units.items()}
    codes = {words: unit for words, unit in codes.items() if 2 < unit.max() + 1 < model.df - 2}
    require(codes, "too few scores share a run or a group")
    results = [_clustering(model, unit, words, len(codes)) for words, unit in codes.items()]
    return worst(results)


def _clustering(model: WorkingModel, codes: Ints, words: str, tests: int) -> Check:
    anova = Anova.one_way(codes, model.residuals, model.weights)
    anova = replace(anova, df_within=model.df - anova.df_between)
    sizes = np.bincount(codes)
    usual = (model.n - sizes @ sizes / model.n) / anova.df_between
    correlation = max(0.0, (anova.statistic - 1) / (anova.statistic + usual - 1))
    widening = np.sqrt(1 + (usual - 1) * correlation)
    p_value = min(1.0, tests * anova.p_value())
    notable = 1.15 if correlation > 0.01 else 1.4
    return Evidence(correlation, p_value, widening, notable, np.inf if model.clustered else 1.4).judge(
        fine="Scores that share a run or a group are no more alike than the model allows.",
        found=f"Scores that {words} are more alike than the model allows (intraclass correlation "
        f"{wording.number(correlation, 2)}). Unless the errors are clustered on them, intervals for what "
        f"they have in common should be about {wording.number(widening, 2)} times as wide.",
        remedy="Add a random intercept for what they share, or rely on the design-based p-values, which "
        "have one.",
    )


@dataclass(frozen=True)
class Sequence:
    """The rows in order, and the series that each then belongs to."""

    rows: Ints
    series: Ints

    @classmethod
    def of(cls, model: WorkingModel) -> "Sequence":
        """Along the order's column within each run, group and seed, or else as the rows were given."""
        if model.order is None:
            return cls(np.arange(model.n), np.zeros(model.n, dtype=np.intp))
        steps = model.codes(model.order)
        if steps.max() + 1 == model.n:
            return cls(np.argsort(steps), np.zeros(model.n, dtype=np.intp))
        others = [name for name in model.roles.columns if name not in (model.order, model.roles.response)]
        series = combine([model.codes(name) for name in others], model.n)
        rows = np.lexsort((steps, series))
        return cls(rows, series[rows])

    def pairs(self, lag: int) -> tuple[Ints, Ints]:
        linked = self.series[lag:] == self.series[:-lag]
        return self.rows[:-lag][linked], self.rows[lag:][linked]


def durbin_watson(model: WorkingModel) -> Check:
    """One-sided, for positive correlation, by the normal approximation with exact moments."""
    before, after = Sequence.of(model).pairs(1)
    require(len(before) >= _FEWEST_PAIRS and model.df > 2, "too few scores follow one another")
    require(model.order or not _sorted_by_score(model), "the rows are sorted by their score")
    residuals = model.pearson
    ratio = ((residuals[after] - residuals[before]) ** 2).sum() / (residuals @ residuals)
    mean, variance = _moments(*model.projection, before, after)
    p_value = special.ndtr((ratio - mean) / np.sqrt(variance))
    statistic = ratio * (model.n - 1) / len(before)
    correlation = 1 - ratio / mean
    neighbours = f"Scores at neighbouring values of {model.order}" if model.order else "Neighbouring rows"
    return Evidence(statistic, p_value, correlation, 0.2, np.inf if model.clustered else 0.4).judge(
        fine=f"{neighbours} do not stray from the fit together.",
        found=f"{neighbours} stray from the fit together (correlation {wording.number(correlation, 2)}), so "
        "they hold less evidence than their number suggests.",
        remedy="Keep fewer checkpoints, or only the last."
        if model.order
        else "Add what neighbouring rows share to the model: an interaction, the run or the date.",
    )


def _sorted_by_score(model: WorkingModel) -> bool:
    """A leaderboard's order says nothing about time. A predictor that rises in step would explain it."""

    def monotone(values: Floats) -> bool:
        steps = np.diff(values)
        return bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))

    return monotone(model.y) and not any(map(monotone, dense_columns(model.x)))


def _moments(q: Matrix, middle: Floats, before: Ints, after: Ints) -> tuple[float, float]:
    """Of e'Ae / e'e, where A sums the pairs' squared differences and e is noise less its projection."""
    n, p = q.shape
    ends, starts = np.column_stack([after, before]).ravel(), np.arange(0, 2 * len(after) + 1, 2)
    steps = sparse.csr_array((np.tile([1.0, -1.0], len(after)), ends, starts), shape=(len(after), n))
    differences = steps @ q
    qaq, squares = middle @ gram(differences), np.sum(middle * gram(steps.T @ differences))
    degrees = np.bincount(before, minlength=n) + np.bincount(after, minlength=n)
    first = 2 * len(before) - np.trace(qaq)
    second = degrees @ degrees + 2 * len(before) - 2 * squares + np.sum(qaq * qaq.T)
    mean = first / (n - p)
    return mean, 2 * (second - first * mean) / ((n - p) * (n - p + 2))
