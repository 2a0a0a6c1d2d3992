"""The fixed terms: which factors enter the model, and in what shape."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.automatic.draft import Draft
from sweepstats.design.automatic.encoding import Curve, Encoding, Labels, label
from sweepstats.design.runs import Condition
from sweepstats.design.scales import Scale

SPARE_RUNS = 3
"""Curvature is added while this many runs are left to measure the noise between runs."""


def find_conditions(settings: pd.DataFrame) -> dict[str, Condition]:
    """Where each conditional factor applies. Of factors that are blank together, the first leads."""
    found = runs.conditions(settings, list(settings.columns))
    leaders: dict[bytes, str] = {}
    for name, column in settings.items():
        if name not in found and column.hasnans and column.notna().any():
            leader = leaders.setdefault(column.isna().to_numpy().tobytes(), name)
            if leader != name:
                found[name] = Condition(name, leader, tuple(runs.levels(settings[leader])[1][:-1]))
    return found


def straight_terms(
    settings: pd.DataFrame, scales: Mapping[str, Scale], conditions: Mapping[str, Condition], draft: Draft
) -> dict[str, Encoding]:
    """A slope, or a term per level, for each factor that varies. settings: one row per run."""
    found: dict[str, Encoding] = {}
    for name in settings.columns:
        column, conditional = settings[name], name in conditions
        levels = [level for level in runs.levels(column)[1] if not (conditional and pd.isna(level))]
        if len(levels) < 2:
            where = " wherever it applies" if conditional else " here"
            draft.explain(name, f"It is {label(levels[0])}{where}, so it has no effect to estimate.", False)
        elif runs.is_numeric(column) and column.nunique() > 1:
            apart = [0.0] if runs.switches_off(column, conditions.values()) else []
            if column.hasnans and not conditional:
                apart.append(np.nan)
            found[name] = Curve.straight(column, scales.get(name, Scale()), apart)
        else:
            found[name] = Labels(name, tuple(levels), conditional)
    return found


def with_curvature(
    encodings: Mapping[str, Encoding],
    settings: pd.DataFrame,
    skip: Iterable[str],
    replicated: bool,
    draft: Draft,
) -> dict[str, Encoding]:
    """Add a parabola to each numeric factor that the runs can afford one for, likeliest optimum first."""
    found, skipped = dict(encodings), set(skip)
    curves = [
        e for e in found.values() if isinstance(e, Curve) and len(e.levels) > 2 and e.factor not in skipped
    ]
    curves.sort(
        key=lambda curve: (not curve.scale.log, -np.ptp(np.log(curve.levels)) if curve.levels[0] > 0 else 0)
    )
    rank = rank_of(run_matrix(found, settings))
    for place, curve in enumerate(curves):
        bent = curve.bent(settings[curve.factor], 2)
        spare = len(settings) - rank - 1
        needed = 0 if replicated and (len(found) == 1 or len(settings) < 4 * len(found)) else 1
        if not replicated and place:
            needed = SPARE_RUNS
        if spare < needed:
            reason = f"There are too few runs to test whether {curve.factor} has an optimum."
            draft.explain(bent.terms[1], reason, False)
        elif rank_of(run_matrix(found | {curve.factor: bent}, settings)) == rank:
            draft.explain(bent.terms[1], "These runs cannot tell it from the other factors' effects.", False)
        else:
            found[curve.factor], rank = bent, rank + 1
    return found


def explain_terms(
    encoding: Encoding, names: Sequence[str], condition: Condition | None, draft: Draft
) -> None:
    """names: the encoding's columns in the model's frame."""
    where = f" It applies only {applies(condition)}; the other runs stay in the model." if condition else ""
    n_levels = wording.count(len(encoding.levels), "level")
    if not isinstance(encoding, Curve):
        draft.explain(
            encoding.factor, f"Its {n_levels} are compared with {label(encoding.levels[0])}.{where}"
        )
        return
    draft.explain(names[0], f"The slope {encoding.scale.unit}, across {n_levels}.{where}")
    if encoding.n_bends == 1:
        draft.explain(names[1], "Curvature, so that an optimum inside the range is not missed.")
    elif encoding.n_bends:
        reason = "A parabola would misdescribe this factor, so the curve follows its levels."
        draft.explain(" + ".join(names[1 : 1 + encoding.n_bends]), reason)
    for name, value in zip(names[1 + encoding.n_bends :], encoding.apart, strict=True):
        what = "A blank" if np.isnan(value) else "0 switches other factors off. It"
        draft.explain(name, f"{what} is no point on the curve, and gets a step of its own.")


def applies(condition: Condition) -> str:
    return f"where {condition.parent} is {wording.listing(condition.levels, most=5, last='or')}"


def run_matrix(encodings: Mapping[str, Encoding], settings: pd.DataFrame) -> Floats:
    """An intercept and every factor's columns."""
    return np.column_stack([np.ones(len(settings)), *(e.columns(settings[n]) for n, e in encodings.items())])


def rank_of(matrix: Floats) -> int:
    sizes = np.linalg.norm(matrix, axis=0)
    unit = matrix[:, sizes > 0] / sizes[sizes > 0]
    return int((np.linalg.eigvalsh(unit.T @ unit) > 1e-11).sum())


def misfit(matrix: Floats, means: Floats) -> tuple[float, int]:
    """The residual sum of squares of a least-squares fit, and its degrees of freedom."""
    unit = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    coefficients, _, rank, _ = np.linalg.lstsq(unit, means, rcond=1e-7)
    return float(((means - unit @ coefficients) ** 2).sum()), len(means) - int(rank)
