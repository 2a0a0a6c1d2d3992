"""Variants that keep every score: another scale, or other random terms."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.analysis.sweep_fit import SweepFit, fit_design
from sweepstats.analysis.variants import Outcome, Variant
from sweepstats.analysis.variants.working import Working, group_part, of_groups
from sweepstats.design import runs
from sweepstats.design.automatic.encoding import Curve, label
from sweepstats.design.scales import linear_scale, log_scale, make_scale
from sweepstats.errors import SweepError

WIDE = 100
MOST_REFITTED_VALUES = 8_000_000
"""Scores times random terms. Past it, a second fit beside the first takes the memory beyond 4 GB."""
RANDOM = "another random structure"


def restated(design: SweepFit, other: SweepFit) -> dict[str, Outcome]:
    """The reported headlines, between the same two levels, as another automatic model estimates them."""
    if (design.plan.standardized is None) != (other.plan.standardized is None):
        return {}
    outcomes = {}
    for name, line in design.headlines.items():
        if name not in other.headlines:
            continue
        encoding, terms = other.margins.effects[name].encoding, other.margins.terms(name)
        straight, ends = line.shape == "linear", [line.start, line.end]
        # Only a straight line is extended past the levels that the other model saw.
        if isinstance(encoding, Curve):
            inside = np.clip(ends, encoding.levels[0], encoding.levels[-1]) if not straight else ends
            known = np.allclose(inside, ends, rtol=0.01, atol=0)
        else:
            known = not straight and set(map(label, ends)) <= set(map(label, encoding.levels))
        if known:
            change = np.diff(encoding.columns(ends), axis=0)
            row = change[:, :1] @ terms[:1] if straight else change @ terms
            outcomes[name] = Outcome.of(other.margins.estimate(row), other.headlines[name].test.p_value)
    return outcomes


def wide_factors(design: SweepFit) -> list[str]:
    """The factors whose range is so wide that only the scale of their levels' spacing is reasonable."""
    return [
        name
        for name, curve in _curves(design).items()
        if (positive := [level for level in curve.levels if level > 0])[-1] > WIDE * positive[0]
        and curve.scale.log == make_scale(pd.Series(curve.levels), "auto").log
    ]


def _curves(design: SweepFit) -> dict[str, Curve]:
    """The factors for which log and linear are both possible, and are different models."""
    return {
        name: curve
        for name, effect in design.margins.effects.items()
        if isinstance(curve := effect.encoding, Curve)
        and len(curve.levels) > 2
        and (curve.scale.log or curve.levels[0] > 0)
    }


@lru_cache(maxsize=1)  # The questions and the robustness table ask for the same fit in turn.
def rescaled(design: SweepFit) -> Variant | None:
    wide = wide_factors(design)
    swapped = {
        name: (linear_scale if curve.scale.log else log_scale)(np.array(curve.levels, dtype=float))
        for name, curve in _curves(design).items()
        if name not in wide
    }
    if not swapped:
        return None
    note = wording.listing(f"{name} {'log' if scale.log else 'linear'}" for name, scale in swapped.items())
    check, name = "another scale", "log and linear swapped"
    if design.n_obs * len(design.random) > MOST_REFITTED_VALUES:
        reason = "a second fit of this size would double the memory. Add an analysis with another `scale`."
        return Variant(check, name, note=f"Not checked: {reason}")
    try:
        other = fit_design(design.data, design.plan.roles, {**design.scales, **swapped}, design.spec)
        return Variant(check, name, restated(design, other), f"With {note}.")
    except SweepError as error:
        return Variant(check, name, note=f"Not checked: {error}")


@lru_cache(maxsize=1)
def averaged(design: SweepFit) -> Variant | None:
    """One mean for each trained model, which asks about the average of these groups and no others."""
    plan = design.plan
    if not plan.groups.given:
        return None
    unit = runs.codes(plan.data, [*plan.roles.factors, *filter(None, [plan.roles.replicate])])
    whole, main = Working.of(design), design.margins.main_places
    within = [term for term in whole.terms if runs.determines(unit, term.codes)]
    terms = [term for term in within if (term.values == term.values[runs.first_rows(unit)][unit]).all()]
    means = np.bincount(unit, whole.weights * (whole.y - group_part(design))) / np.bincount(
        unit, whole.weights
    )
    one_each = replace(whole, terms=terms, sigma=None, start=None).rows(runs.first_rows(unit))
    one_each = replace(
        one_each,
        x=one_each.x[:, main],
        y=means,
        weights=np.bincount(unit).astype(float),
        targets={name: rows[:, main] for name, rows in whole.targets.items()},
    )
    return one_each.variant(RANDOM, "mean over the groups", "It holds for these groups only.")


def other_structures(design: SweepFit) -> Iterator[Variant]:
    """Never without the terms of the runs, as such a model finds effects that are not there."""
    if mean := averaged(design):
        yield mean
    whole, groups = Working.of(design), {group.name for group in design.plan.groups.random}
    simpler = [
        term
        for term, block, grouped in zip(whole.terms, design.random, of_groups(design), strict=True)
        if not grouped or (block.grouping.name in groups and (term.values == 1).all())
    ]
    if len(simpler) < len(whole.terms):
        note = "Every group has its own intercept, and all share each effect."
        yield replace(whole, terms=simpler, start=None).variant(RANDOM, "no slopes by group", note)
