"""Settings in their original units, as rows of the automatic model's frame."""

from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Ints
from sweepstats.design import runs
from sweepstats.design.automatic.draft import categorical
from sweepstats.design.automatic.encoding import label
from sweepstats.design.automatic.plan import Plan
from sweepstats.errors import SweepError, suggest
from sweepstats.formula import expressions


def prepare_rows(plan: Plan, new: pd.DataFrame) -> pd.DataFrame:
    """A run, group or seed that was not fitted, or is not given, is blank."""
    if not isinstance(new, pd.DataFrame):
        raise SweepError("Give the rows to predict as a pandas DataFrame.")
    columns: dict[str, Any] = {}
    for name, effect in plan.fixed.effects.items():
        if name not in new:
            raise SweepError(f'The new rows have no column "{name}". {suggest(name, new.columns)}')
        columns |= effect.prepare(new[name])
    for name, sources in plan.sources.items():
        rows, fitted = matching_rows(plan.data, new, sources), plan.frame[name]
        if isinstance(fitted.dtype, pd.CategoricalDtype):
            columns[name] = categorical(
                np.where(rows < 0, -1, fitted.cat.codes.take(rows)), fitted.cat.categories
            )
        else:
            columns[name] = np.where(rows < 0, np.nan, fitted.take(rows))
    for name, text in plan.offsets.items():  # Without its columns, a prediction is per unit of exposure.
        is_given = set(expressions.columns(text)) <= set(new.columns)
        columns[name] = expressions.evaluate(text, new).to_numpy(dtype=float) if is_given else 0.0
    return pd.DataFrame(columns, index=new.index)


def matching_rows(data: pd.DataFrame, new: pd.DataFrame, columns: tuple[str, ...]) -> Ints:
    """For each new row, the position of a row of `data` with the same values in these columns, or -1."""
    if not set(columns) <= set(new.columns):
        return np.full(len(new), -1)
    parts = []
    for name in columns:
        (old, known), (asked, values) = runs.levels(data[name]), runs.levels(new[name])
        places = {label(value): place for place, value in enumerate(known)}
        moved = np.array([places.get(label(value), len(known)) for value in values], dtype=np.intp)
        parts.append(np.concatenate([old, moved[asked]]))
    codes = runs.combine(parts, len(data) + len(new))
    first = runs.first_rows(codes)[codes[len(data) :]]
    return np.where(first < len(data), first, -1)
