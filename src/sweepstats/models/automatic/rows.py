"""Which of a design's scores and factors carry evidence about the settings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.errors import FitError, SweepError
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.options import Options
from sweepstats.models.terms.base import Term

THINNED = "other checkpoints"


def informative(design: Design, options: Options, offset: Term | None, reasons: Reasons) -> Design:
    """The design without blank scores, and without rows that only repeat others."""
    for twin, kept in design.twins.items():
        reasons.drop(twin, f"It repeats {kept}.")
    design = _thinned(_kept(design, _usable(design, options, offset)), reasons)
    design = _without_lone_groups(design, reasons)
    infinite = {
        name: design.data[name].map(runs.label, na_action="ignore")
        for name, factor in design.factors.items()
        if factor.numeric and np.isinf(factor.amounts).any()
    }
    if infinite:  # No slope can reach a limit of `inf`.
        design = replace(design, data=design.data.assign(**infinite))
    return _without_copies(design, reasons) if options.family == "gaussian" and not offset else design


def with_reported_noise(design: Design, reasons: Reasons) -> Design:
    """Each "mean ± sd" as the two scores that have this mean and sd, which are the fewest it can be of."""
    roles = design.roles
    half = design.data[roles.spread].to_numpy(dtype=float, na_value=np.nan) / np.sqrt(2)
    known = np.flatnonzero(half > 0)
    scores = np.concatenate([design.score - np.nan_to_num(half), (design.score + half)[known]])
    data = pd.concat([design.data, design.data.iloc[known]], ignore_index=True)
    reasons.keep(
        "Residual",
        "Only the reported standard deviations measure the noise. As the number of seeds is unknown, each "
        "mean counts as two scores.",
    )
    plain = replace(roles, spread=None, replicate=None)
    return replace(design, data=data.assign(**{roles.response: scores}), roles=plain)


def _kept(design: Design, rows: Bools) -> Design:
    return design if rows.all() else design.take(rows)


def _thinned(design: Design, reasons: Reasons) -> Design:
    if design.thinned is not design:
        reasons.drop(
            THINNED,
            "The automatic model, the leaderboard and the best settings use evenly spaced checkpoints of "
            f"each long curve, with its first and its last: {len(design.thinned.data):,} of "
            f"{len(design.data):,} scores. Neighbouring checkpoints nearly repeat each other.",
        )
    return design.thinned


def _usable(design: Design, options: Options, offset: Term | None) -> Bools:
    data, response = design.data, design.roles.response
    keep = data[response].notna().to_numpy(copy=True)
    numbers = [] if options.family in ("binomial", "multinomial") else [response]
    for name in filter(None, [*numbers, options.trials, options.weights]):
        try:
            values = data[name].to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError):
            raise SweepError(f'"{name}" must hold numbers, but it holds text.') from None
        keep &= np.isfinite(values) & ((values != 0) | (name == response))
    if offset:
        keep &= np.isfinite(offset.basis(data)[:, 0])
    if keep.sum() < 2:
        raise FitError(f'"{response}" has {wording.count(int(keep.sum()), "score")} here, too few to fit.')
    return keep


def _without_lone_groups(design: Design, reasons: Reasons) -> Design:
    """A group that was scored at one configuration compares none, unless that was scored nowhere else."""
    cells = runs.first_rows(runs.combine([design.group, design.configuration], len(design.data)))
    lone = np.bincount(design.group[cells]) == 1
    rows = lone[design.group]
    if not lone.any() or len(np.unique(design.configuration[~rows])) < design.n_configurations:
        return design
    reasons.drop(
        wording.listing(design.roles.groups),
        f"{wording.count(int(lone.sum()), 'group was', 'groups were')} scored at only one configuration, "
        "which says nothing about the settings.",
    )
    return design.take(~rows)


def _without_copies(design: Design, reasons: Reasons) -> Design:
    """Repeats that never differ are no replicates: they would put the noise at exactly 0."""
    cells = runs.combine([design.configuration, design.group], len(design.data))
    first = runs.first_rows(cells)
    if len(first) in (1, len(cells)) or (design.score != design.score[first][cells]).any():
        return design
    reasons.drop(design.roles.replicate or "repeats", "Every repeat has the same score, so each counts once.")
    return design.take(np.sort(first))
