"""Next runs: the untried settings that most improve the estimates under the fitted variances.

A new run is scored on the same groups and seeds as a typical old one. It shrinks the uncertainty that comes
from the luck of runs, but not that which comes from the groups' disagreement.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import fdtri, ncfdtr

from sweepstats import wording
from sweepstats.analysis.automatic.effects import ALPHA
from sweepstats.analysis.case import Case
from sweepstats.analysis.sweep_fit import SweepFit
from sweepstats.arrays import Floats, Ints
from sweepstats.config.analysis import NextRuns
from sweepstats.design import runs
from sweepstats.design.candidates import untried
from sweepstats.design.layout import Layout
from sweepstats.design.next_runs import choose
from sweepstats.errors import SweepError, located
from sweepstats.formula import expressions
from sweepstats.models.inference import Test
from sweepstats.tables.surrogate import NEXT_RUNS

DEFAULT_SHARE = 0.25


@dataclass(frozen=True)
class _Targets:
    """rows: (contrasts, p), scaled so that each factor's variances now sum to 1. owner: each row's factor."""

    rows: Floats
    owner: Ints
    covariance: Floats
    """(p, p): the part of the coefficients' covariance that more runs can shrink."""


def next_runs(case: Case, spec: NextRuns, failed: pd.DataFrame | None = None) -> pd.DataFrame:
    """The `next_runs` table, with one further column per factor."""
    if (design := case.design) is None:
        return NEXT_RUNS.frame()
    # A later checkpoint is no new run, so only the other factors are chosen.
    roles = replace(case.roles, factors=tuple(f for f in case.roles.factors if f != case.roles.checkpoint))
    names = [name for name in design.headlines if name in roles.factors]
    if not names:
        return NEXT_RUNS.frame()
    layout = Layout.of(design.data, roles.factors, design.scales)
    spent = _costs(spec.cost, layout.settings, design)
    candidates = untried(design.data, roles, layout, pd.DataFrame() if failed is None else failed, case.seed)
    costs = _costs(spec.cost, candidates, design)
    candidates, costs = candidates[costs > 0], costs[costs > 0]
    if candidates.empty:
        return NEXT_RUNS.frame()
    budget = spec.budget or max(DEFAULT_SHARE * np.nansum(spent), costs.min())
    noise = np.sqrt(_run_variances(design, layout.run))
    targets = _targets(design, names, _terms(design, layout.settings) / noise[:, None])
    choice = choose(
        targets.covariance, targets.rows, _terms(design, candidates) / np.median(noise), costs, budget
    )
    steps = choice.shrinkage @ np.eye(len(names))[targets.owner]
    left = 1 - steps.cumsum(axis=0)
    helps, ratio = steps.argmax(axis=1), np.sqrt(left.mean(axis=1))
    tests = [design.headlines[names[at]].test for at in helps]
    chosen = candidates.take(choice.order).reset_index(drop=True)
    table = NEXT_RUNS.frame(
        {
            "rank": np.arange(1, len(chosen) + 1),
            "cost": costs[choice.order],
            "settings": [_written(row) for row in chosen.to_dict("records")],
            "gain": -np.diff(ratio, prepend=1),
            "std_error_ratio": ratio,
            "power_before": [_power(test, 1) for test in tests],
            "power_after": list(map(_power, tests, left[np.arange(len(helps)), helps])),
            "helps": [names[at] for at in helps],
        }
    )
    taken = {*NEXT_RUNS.key, *NEXT_RUNS.columns}
    return table.join(chosen.rename(columns=lambda name: f"{name} (factor)" if name in taken else name))


def _costs(text: str, settings: pd.DataFrame, design: SweepFit) -> Floats:
    """A run costs what it takes to reach the last checkpoint. Columns that are constant here may be used."""
    with located("next_runs.cost"):
        for name in expressions.columns(text):
            if name in settings or name not in design.data:
                continue
            if name != design.plan.roles.checkpoint and design.data[name].nunique() > 1:
                raise SweepError(
                    f'"{name}" is not a factor, so it is unknown for a new run. Use factors only.'
                )
            settings = settings.assign(**{name: design.data[name].max()})
        costs = expressions.evaluate(text, settings)
        if not runs.is_numeric(costs) or (len(costs) and not (costs > 0).any()) or (costs < 0).any():
            raise SweepError(f"`{text}` must give each run a positive number, as `steps * width` would.")
    return np.where(np.isfinite(amounts := costs.to_numpy(dtype=float, na_value=np.nan)), amounts, np.nan)


def _terms(design: SweepFit, settings: pd.DataFrame) -> Floats:
    """(settings, coefficients): the intercept and the terms of the factors in `settings`, else 0."""
    x = np.zeros((len(settings), len(design.terms)))
    x[:, 0] = 1
    for name, effect in design.plan.fixed.effects.items():
        if name in settings:
            x[:, design.margins.places[name]] = effect.encoding.columns(settings[name])
    return x


def _run_variances(design: SweepFit, run: Ints) -> Floats:
    """The variance of each run's mean score, from the residual and the random terms that lie within runs."""
    weights = design.working()[1]
    totals = np.bincount(run, weights)
    variances = 1 / totals
    for term, covariance in zip(design.problem.random_terms, design.estimates.covariances, strict=True):
        if runs.determines(term.codes, run):
            shares = np.bincount(term.codes, weights * term.values[:, 0] / totals[run])
            variances += covariance[0, 0] * np.bincount(run[runs.first_rows(term.codes)], shares**2)
    return variances


def _targets(design: SweepFit, names: list[str], old: Floats) -> _Targets:
    """Each factor counts equally: by its slope if it is straight, else by all its terms."""
    sizes = np.maximum(np.linalg.norm(old, axis=0), 1e-100)
    unit = old / sizes
    covariance = np.linalg.pinv(unit.T @ unit, rcond=1e-11, hermitian=True) / np.outer(sizes, sizes)
    blocks = []
    for name in names:
        terms = design.margins.terms(name)[: 1 if design.headlines[name].shape == "linear" else None]
        # Whitening by the larger of the two keeps a gain from exceeding the whole in unbalanced data.
        now = max(terms @ design.vcov @ terms.T, terms @ covariance @ terms.T, key=np.trace)
        blocks.append(np.linalg.solve(np.linalg.cholesky(now), terms) / np.sqrt(len(terms)))
    owner = np.repeat(np.arange(len(names)), [len(block) for block in blocks])
    return _Targets(np.vstack(blocks), owner, covariance)


def _power(test: Test, variance_ratio: float) -> float:
    """The chance that a factor's test is significant, for an effect as estimated but at least 2 errors."""
    df, strength = min(test.df, 1e6), np.clip(test.statistic * test.df_num, 4, 1e4) / variance_ratio
    return float(1 - np.nan_to_num(ncfdtr(test.df_num, df, strength, fdtri(test.df_num, df, 1 - ALPHA))))


def _written(settings: dict[str, object]) -> str:
    return ", ".join(
        f"{name} {wording.level(value)}" for name, value in settings.items() if not pd.isna(value)
    )
