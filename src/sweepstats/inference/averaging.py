"""The model of each run's mean over the groups, which answers for just the groups that were scored."""

from dataclasses import replace

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.errors import FitError
from sweepstats.inference.margins import Margins
from sweepstats.models.base import Fit
from sweepstats.models.lmer import linear_fit
from sweepstats.models.matrices import dense
from sweepstats.models.options import Options
from sweepstats.models.response import Response
from sweepstats.roles import Roles


def group_part(fit: Fit) -> Floats:
    """(rows,): what the fit puts down to the groups, fixed or random, and not to the runs."""
    fixed = fit.beta.copy()
    fixed[Margins(fit).main_places] = 0
    modes = [mode * bool(effect.group) for effect, mode in zip(fit.random, fit.estimates.modes, strict=True)]
    return fit.x @ fixed + fit.random_part(modes)


def averaged_fit(fit: Fit, roles: Roles) -> Fit | None:
    """None where the means leave nothing to measure the noise.

    Each group's own level and slopes are taken out first, so a run is not flattered by the groups it lacks.
    """
    problem, design = fit.working_model(), Design(fit.data, roles, {})
    unit = runs.combine([design.configuration, design.replicate], fit.n_obs)
    weights = np.ones(fit.n_obs) if fit.spec.noise_weights else problem.size
    totals, first = np.bincount(unit, weights), runs.first_rows(unit)
    means = np.bincount(unit, weights * (problem.y - problem.offset - group_part(fit))) / totals
    within = tuple(
        effect
        for effect in fit.random
        if not effect.group
        and runs.determines(unit, effect.grouping.codes)
        and (effect.values == effect.values[first][unit]).all()
    )
    main = Margins(fit).main_places
    if not roles.spread and len(first) <= np.isin(main, fit.kept).sum():
        return None
    matrix = np.zeros((len(first), fit.x.shape[1]))
    matrix[:, main] = dense(fit.x[first][:, main])
    if roles.spread and len(first) < len(main) + 3:
        half = _reported_spreads(fit, roles.spread, unit, weights / totals[unit]) / np.sqrt(2)
        means, first = np.concatenate([means - half, means + half]), np.tile(first, 2)
        matrix, totals = np.tile(matrix, (2, 1)), np.tile(totals, 2)
    spec = replace(problem.spec, random=within, options=Options(), groups=(), noise_weights=None)
    fewer = replace(problem, spec=spec, start=None).take(first, matrix)
    sizes = totals / totals.mean() if np.ptp(totals) > 1e-9 * totals.max() else None
    try:
        averaged = linear_fit(replace(fewer, response=Response(means), weights=sizes, offset=0 * means))
    except FitError:
        return None
    return averaged if np.isfinite(averaged.estimates.vcov).all() else None


def _reported_spreads(fit: Fit, column: str, unit: np.ndarray, shares: Floats) -> Floats:
    """The standard deviation over seeds of each unit's mean. It will count as two scores."""
    spreads = fit.data[column].to_numpy(dtype=float, na_value=np.nan)
    if fit.spec.transform:
        spreads = spreads * fit.spec.transform.slope(
            fit.data, fit.data[fit.spec.response].to_numpy(dtype=float)
        )
    known = np.isfinite(spreads)
    spreads = np.where(known, spreads, spreads[known].max(initial=0))
    return np.sqrt(np.bincount(unit, (shares * spreads) ** 2))
