"""Cutting a sweep into its strata: one per combination of the `per` columns."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sweepstats.design.runs import codes
from sweepstats.wording import level


def strata(
    data: pd.DataFrame, per: Sequence[str], failed: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Each stratum's name, rows and failed runs, in the order of the data."""
    if not per:
        yield "all", data, failed
        return
    known = [column for column in per if column in failed]
    names: set[str] = set()
    for _, rows in data.groupby(codes(data, per), sort=False):
        values = rows[list(per)].iloc[:1]
        name = " / ".join(level(values[column].iloc[0]) for column in per)
        while name in names:  # ("a / b", "c") and ("a", "b / c") are two strata
            name += "′"
        names.add(name)
        own = np.ones(len(failed), dtype=bool)
        for column in known:  # a run that failed before it had a task counts in every task
            own &= (failed[column].isin(values[column]) | failed[column].isna()).to_numpy()
        yield name, rows, failed[own]
