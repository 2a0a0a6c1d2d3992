"""Do the fitted lines follow the scores?"""

import numpy as np

from sweepstats import wording
from sweepstats.arrays import Ints
from sweepstats.design.runs import is_numeric
from sweepstats.inference.diagnostics.algebra import Anova
from sweepstats.inference.diagnostics.runs import RunMeans
from sweepstats.inference.diagnostics.verdicts import CHECK_ALPHA, Check, Evidence, require
from sweepstats.inference.diagnostics.working import WorkingModel
from sweepstats.models.algebra import orthonormal
from sweepstats.models.matrices import row_codes

_NOTABLE, _SERIOUS = 0.15, 0.5
"""The misfit's root mean square, over the noise's."""
_MOST_STEPS = 8
_NO_TREND = "no numeric factor has more levels than the model has terms for it, with runs to spare"


def lack_of_fit(model: WorkingModel) -> Check:
    """Against pure error where the model takes repeated scores as independent, else against the runs."""
    cells = None if model.mixed else row_codes(model.x)[1]
    if cells is not None and model.x.shape[1] < cells.max() + 1 < model.n - 2:
        return _pure_error(model, cells)
    return _trends(model)


def _pure_error(model: WorkingModel, cells: Ints) -> Check:
    anova = Anova.one_way(cells, model.residuals, model.weights)
    between = float(model.pearson @ model.pearson) - anova.within
    anova = Anova(between, cells.max() + 1 - model.x.shape[1], anova.within, anova.df_within)
    size = np.sqrt(anova.excess() / model.n / anova.noise)
    return Evidence(anova.statistic, anova.p_value(), size, _NOTABLE, _SERIOUS).judge(
        fine="The fit is as close to each setting's mean score as repeated scores are to each other.",
        found=f"The fit misses the settings' mean scores by {wording.number(size, 2)} times the noise "
        "between repeated scores. A curve, an interaction or a term for the run is missing.",
        remedy="Try a log scale, a square such as `I(x^2)` or an interaction, or use the automatic model.",
    )


def _trends(model: WorkingModel) -> Check:
    """For each factor, whether a step for each of its levels explains the runs better than the model."""
    numeric = [
        name for name in model.roles.factors if name in model.predictors and is_numeric(model.data[name])
    ]
    require(numeric, _NO_TREND)
    runs = RunMeans.of(model)
    tests = {}
    for factor in numeric:
        steps = _steps(model.codes(factor)[runs.rows], len(runs.rows))
        added = orthonormal(np.eye(steps.max() + 1)[steps] * runs.root[:, None], beyond=runs.basis)
        if (df := added.shape[1]) and runs.df - df >= 2:
            between = ((added.T @ runs.residuals) ** 2).sum()
            anova = Anova(between, df, runs.residuals @ runs.residuals - between, runs.df - df)
            tests[factor] = anova, np.sqrt(((added.T @ runs.marginal) ** 2).sum() / model.n)
    require(tests, _NO_TREND)
    factor = min(tests, key=lambda name: tests[name][0].p_value())
    anova, size = tests[factor]
    p_value = min(1.0, len(tests) * anova.p_value())
    others = [
        name
        for name, (other, _) in tests.items()
        if name != factor and len(tests) * other.p_value() < CHECK_ALPHA
    ]
    return Evidence(anova.statistic, p_value, size, _NOTABLE, _SERIOUS).judge(
        fine="The fitted lines follow the runs' mean scores.",
        found=f"The fitted line for {factor} misses its mean scores by {wording.number(size, 2)} times the "
        "noise, so its shape is only a rough summary."
        + (f" The line misses for {wording.listing(others)} too." if others else ""),
        remedy=f"Try another scale for {factor}, add its square, treat it as a label with `C(...)`, or "
        "narrow its range with `where`.",
    )


def _steps(codes: Ints, runs: int) -> Ints:
    """The levels, or bins of equally many runs where there are too many."""
    if codes.max() < min(_MOST_STEPS, runs // 2):
        return codes
    below = np.searchsorted(np.sort(codes), codes)
    return below * int(np.clip(runs // 5, 3, _MOST_STEPS)) // runs
