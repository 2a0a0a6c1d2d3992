"""How the outcomes' shares change with each factor, as counted and as fitted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats, Ints
from sweepstats.tables.families import OUTCOME_SHARES, OUTCOME_SHIFTS
from sweepstats.wording import level, number

_MOST_LEVELS, _RANGES = 8, 5


def outcome_tables(
    classes: Sequence[str], counted: Floats, expected: Floats, settings: pd.DataFrame, p_values: pd.Series
) -> dict[str, pd.DataFrame]:
    """counted, expected: (rows, outcomes). settings: the same rows. p_values: by factor."""
    shares, shifts = [], []
    for factor, p_value in p_values.items():
        codes, labels = _levels(settings[factor])
        observed, fitted = (
            np.array([np.bincount(codes, column) for column in values.T]) / np.bincount(codes)
            for values in (counted, expected)
        )
        shares += [
            {
                "factor": factor,
                "level": label,
                "outcome": outcome,
                "ordered": settings[factor].dtype.kind in "iuf",
            }
            | {"observed": observed[row, at], "estimate": fitted[row, at]}
            for row, outcome in enumerate(classes)
            for at, label in enumerate(labels)
        ]
        row = int(np.ptp(observed, axis=1).argmax())
        first, last = sorted([observed[row].argmin(), observed[row].argmax()])
        shifts.append(
            {
                "factor": factor,
                "outcome": classes[row],
                "from_level": labels[first],
                "to_level": labels[last],
            }
            | {"from_share": observed[row, first], "to_share": observed[row, last], "p_value": p_value}
        )
    return {
        OUTCOME_SHIFTS.name: OUTCOME_SHIFTS.frame(shifts),
        OUTCOME_SHARES.name: OUTCOME_SHARES.frame(shares),
    }


def _levels(column: pd.Series) -> tuple[Ints, list[str]]:
    """A setting's levels, or ranges of about equal count where it has many."""
    if column.dtype.kind not in "iuf" or column.nunique() <= _MOST_LEVELS:
        codes, found = pd.factorize(column, sort=True, use_na_sentinel=False)
        return codes, [level(value) for value in found]
    codes = pd.factorize(np.ceil(column.rank(pct=True) * _RANGES), sort=True, use_na_sentinel=False)[0]
    ends = column.groupby(codes).agg(["min", "max"]).to_numpy(dtype=float)
    return codes, [
        level(low) if not low < high else f"{number(low, 2)} to {number(high, 2)}" for low, high in ends
    ]
