"""The automatic model's fixed tables, by the user's factors instead of the frame's columns."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from sweepstats.analysis.automatic.margins import Margins
from sweepstats.design.automatic.encoding import Curve, Encoding, label
from sweepstats.design.automatic.factors import misfit
from sweepstats.design.automatic.plan import Plan
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS
from sweepstats.tables.schema import REAL


def coefficients(
    margins: Margins, plain: pd.DataFrame, bent: Collection[str], response_unit: str
) -> pd.DataFrame:
    """plain: the table as any fit gives it."""
    fixed, group = margins.plan.fixed, margins.plan.groups.fixed
    table = {name: column.to_numpy(copy=True) for name, column in plain.items()}
    table["unit"][0] = _baseline(margins.plan)
    owners = {column: name for name, effect in fixed.effects.items() for column in effect.columns}
    for at, columns in enumerate(margins.fit.term_columns.values()):
        table["factor"][at] = ":".join(owners.get(column, column) for column in columns) or None
        if group and group.name in columns:
            table["unit"][at] = f"difference from the average {group.name}"
    numbers = [name for name, kind in COEFFICIENTS.columns.items() if kind == REAL]
    for name, places in margins.places.items():
        table["unit"][places] = _units(fixed.effects[name].encoding)
        if name in bent:
            table["note"][places[0]] = (
                f"The effect of {name} is curved, so go by its factor test, not this slope."
            )
        if name in fixed.unresolved:
            table["note"][places] = fixed.unresolved[name]
            for column in numbers:
                table[column][places] = np.nan
    if response_unit:
        table["unit"] = response_unit + ", " + table["unit"]
    table |= {f"design_{name}": table[name] for name in ("p_value", "conf_low", "conf_high")}
    absent = [
        {"term": n, "factor": n, "note": why} for n, why in fixed.unresolved.items() if n not in fixed.effects
    ]
    found = COEFFICIENTS.frame(table)
    return pd.concat([found, COEFFICIENTS.frame(absent)], ignore_index=True) if absent else found


def factor_tests(margins: Margins, plain: pd.DataFrame) -> pd.DataFrame:
    """With an empty row for each factor that cannot be credited."""
    plan = margins.plan
    if plan.noise.weights is not None:
        plain = plain.assign(variance_share=[_unweighted_share(margins, name) for name in plain["factor"]])
    if plan.fixed.unresolved:
        varied = [n for n in plan.roles.factors if n in plan.fixed.effects or n in plan.fixed.unresolved]
        plain = FACTOR_TESTS.frame(
            plain.set_index("factor").reindex(varied).rename_axis("factor").reset_index()
        )
    return plain.assign(design_p_value=plain["p_value"])


def _unweighted_share(margins: Margins, factor: str) -> float:
    """Weights for noise would make it a share of the quietest groups' variance."""
    x, places = margins.fit.x, margins.places[factor]
    alone = misfit(np.delete(x, places, axis=1), x[:, places] @ margins.fit.beta[places])[0]
    return min(alone / len(x) / margins.fit.y.var(), 1.0)


def _baseline(plan: Plan) -> str:
    held = [f"{name} is {e.labelled.names[0]}" for name, e in plan.fixed.effects.items() if e.labelled]
    return "mean at the centre of the sweep" + (f", where {' and '.join(held)}" if held else "")


def _units(encoding: Encoding) -> list[str]:
    if not isinstance(encoding, Curve):
        return [f"{label(level)} vs {label(encoding.levels[0])}" for level in encoding.levels[1:]]
    bends = ["curvature: below 0 for a peak or a plateau", *["a further bend"] * encoding.n_bends]
    steps = [f"{label(value)} vs the other levels' mean" for value in encoding.apart]
    return [encoding.scale.unit, *bends[: encoding.n_bends], *steps]
