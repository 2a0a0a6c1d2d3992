"""The table of effects: each factor's headline with its interval, its optimum, and what to beware of."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtri, ncfdtrinc, stdtrit

from sweepstats import wording
from sweepstats.analysis.automatic.headlines import ALPHA, Headline
from sweepstats.analysis.automatic.margins import Margins
from sweepstats.design import runs
from sweepstats.design.automatic.encoding import Curve, label
from sweepstats.design.automatic.factors import applies
from sweepstats.design.automatic.plan import Plan
from sweepstats.models.inference import Test
from sweepstats.tables.answers import EFFECTS

POWER = 0.8
_MANY_DF = 1e6


def effects_table(margins: Margins, headlines: dict[str, Headline], response_unit: str) -> pd.DataFrame:
    rows, unresolved = [], margins.plan.fixed.unresolved
    for name in margins.plan.roles.factors:
        if name in headlines:
            rows.append(_describe(margins, name, headlines[name]))
        elif name in unresolved:
            rows.append({"factor": name, "shape": "inseparable", "note": unresolved[name]})
    return EFFECTS.frame(row | {"response_unit": response_unit} for row in rows)


def _describe(margins: Margins, factor: str, line: Headline) -> dict[str, Any]:
    effect = margins.effects[factor]
    encoding = effect.encoding
    found = margins.estimate(np.vstack([line.row, margins.terms(factor)[0]]))
    estimate, error = found["estimate"][0], found["std_error"][0]
    margin, notes = found["conf_high"][0] - estimate, []
    if line.shape != "linear" and len(encoding.levels) > 2:
        margin = max(margin, error * _selected_quantile(line.test, found["df"][0], len(encoding.levels)))
    row: dict[str, Any] = {
        "factor": factor,
        "shape": line.shape,
        "from_level": label(line.start),
        "to_level": label(line.end),
    }
    row |= {"estimate": estimate, "conf_low": estimate - margin, "conf_high": estimate + margin}
    row |= {"p_value": line.test.p_value, "detectable": _detectable(line.test) * error}
    if np.isnan(estimate) and not np.isnan(line.test.p_value):
        notes.append(
            "At some settings every outcome is the same, so the effect has a test but no finite size."
        )
    if effect.condition:
        notes.append(f"It applies only {applies(effect.condition)}.")
    if isinstance(encoding, Curve):
        row |= {"slope": found["estimate"][1], "slope_low": found["conf_low"][1]}
        row |= {"slope_high": found["conf_high"][1], "unit": encoding.scale.unit}
        row |= _optimum(margins, encoding, line) if line.shape == "curved" else {}
        ends = {row.get("optimum_low"), row.get("optimum_high")} & {encoding.levels[0], encoding.levels[-1]}
        if ends and encoding.knots is None:
            notes.append("The best setting could also lie at the end of the range, or beyond it.")
        notes += _curve_notes(margins, encoding, line, found["p_value"][1])
    if _trained_once(margins.plan, factor):
        notes.append(
            "Each setting was trained once, so this cannot tell its effect from the luck of one run."
        )
    return row | {"note": " ".join(notes) or None}


def _curve_notes(margins: Margins, curve: Curve, line: Headline, slope_p: float) -> list[str]:
    notes = []
    for value in curve.apart:
        rows = margins.rows(curve.factor, [curve.levels[0], value])
        step = wording.number(float((rows[1] - rows[0]) @ margins.fit.beta))
        notes.append(
            f"Its test also covers runs where it is {label(value)}, "
            f"which differ by {step} from those at {label(curve.levels[0])}."
        )
    if len(curve.levels) > 2 and not curve.n_bends:
        notes.append("Only a straight line could be tested, which would miss an optimum inside the range.")
    if line.shape == "linear" and slope_p < ALPHA <= line.test.p_value:
        notes.append("The straight line alone would pass for significant; the test also allows for a curve.")
    return notes


def _trained_once(plan: Plan, factor: str) -> bool:
    """Whether the fixed terms use up every trained model, and leave none to measure their luck."""
    fixed, checkpoint = plan.fixed, plan.roles.checkpoint
    if factor == checkpoint or (fixed.run * plan.groups.finest).n_levels < len(plan.frame):
        return False
    settings = [name for name in fixed.effects if name != checkpoint]
    n_terms = 1 + sum(len(fixed.effects[name].terms) for name in settings)
    return n_terms >= runs.n_levels(runs.codes(fixed.settings, settings))


def _optimum(margins: Margins, curve: Curve, line: Headline) -> dict[str, float]:
    """The best setting, if inside the range, between the nearest settings that are clearly not it."""
    values = curve.grid(201) if curve.knots is None else curve.knot_values()
    rows = margins.rows(curve.factor, values) * margins.direction
    best = int((rows @ margins.fit.beta).argmax())
    if best in (0, len(values) - 1) or not line.peaks:
        return {}  # A parabola through scores that level off turns down where no run did.
    if curve.knots is None:  # Fieller's interval: where the parabola's gradient could be zero.
        gradient = margins.estimate(np.gradient(rows, axis=0, edge_order=2))
        rising, falling = gradient["conf_low"] > 0, gradient["conf_high"] < 0
    else:
        rising = falling = margins.estimate(rows[best] - rows)["conf_low"] > 0
    below, above = np.flatnonzero(rising[:best]), best + 1 + np.flatnonzero(falling[best + 1 :])
    low, high = values[below[-1] if len(below) else 0], values[above[0] if len(above) else -1]
    return {"optimum": values[best], "optimum_low": low, "optimum_high": high}


def _selected_quantile(test: Test, df: float, n_levels: int) -> float:
    """The lesser of Scheffé's and Bonferroni's multipliers, which both allow for picking the extremes."""
    scheffe = np.sqrt(test.df_num * fdtri(test.df_num, min(test.df, _MANY_DF), 1 - ALPHA))
    return float(min(scheffe, stdtrit(df, 1 - ALPHA / 2 / comb(n_levels, 2))))


def _detectable(test: Test) -> float:
    """The effect, in standard errors, that the factor's test finds with the wanted power."""
    df = min(test.df, _MANY_DF)
    return float(np.sqrt(ncfdtrinc(test.df_num, df, 1 - POWER, fdtri(test.df_num, df, 1 - ALPHA))))
