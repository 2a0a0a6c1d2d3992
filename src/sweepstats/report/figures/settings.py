"""A factor as an axis in the user's units, and which factors get a panel."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.report.figures.chart import Axis
from sweepstats.report.figures.kind import View, cut_note
from sweepstats.report.figures.marks import floats
from sweepstats.tables.design import SCALES
from sweepstats.tables.models import FACTOR_TESTS

MOST_PANELS = 12


@dataclass(frozen=True)
class Setting:
    axis: Axis

    @classmethod
    def of(cls, view: View, factor: str, rows: pd.DataFrame) -> "Setting":
        """`rows` has the `level` and `value` of what was run."""
        levels = np.unique(floats(rows["value"]))
        levels = levels[np.isfinite(levels)]
        if not levels.size:
            return cls(Axis(factor, names=rows["level"].unique().tolist()))
        scales = view.rows(SCALES)
        scale = scales[scales["factor"] == factor]
        if not scale["log"].any():
            return cls(Axis(factor, levels=levels.tolist()))
        zero_at = float(scale["zero_at"].iloc[0]) if levels[0] == 0 else None
        return cls(Axis(factor, True, zero_at, np.where(levels == 0, zero_at or 0, levels).tolist()))

    @property
    def categorical(self) -> bool:
        return bool(self.axis.names)

    def place(self, rows: pd.DataFrame) -> Floats:
        if self.categorical:
            at = pd.Index(self.axis.names).get_indexer(rows["level"])
            return np.where(at < 0, np.nan, at)
        values = floats(rows["value"])
        if self.axis.zero_at and len(self.axis.levels) > 1:
            smallest = self.axis.levels[1]
            bridge = np.interp(values, [0, smallest], np.log([self.axis.zero_at, smallest]))
            return np.where(values < smallest, np.exp(bridge), values)
        return values


def leading_factors(view: View, factors: Collection[str], most: int = MOST_PANELS) -> list[str]:
    """In the user's order; where there are too many, those that explain the most."""
    place = {name: index for index, name in enumerate(view.roles.factors)}
    chosen = list(factors)
    if len(chosen) > most:
        shares = view.rows(FACTOR_TESTS).groupby("factor")["variance_share"].mean().fillna(0)
        chosen = sorted(chosen, key=lambda name: -shares.get(name, 0))[:most]
    return sorted(chosen, key=lambda name: place.get(name, len(place)))


def factors_note(total: int, most: int = MOST_PANELS) -> str:
    return cut_note(most, total, "factors", "that explain the most")
