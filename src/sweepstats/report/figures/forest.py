"""Estimates with their intervals, one to a row."""

from types import EllipsisType

import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Bools
from sweepstats.report.figures.marks import Dots, Mark, floats, segments
from sweepstats.report.figures.style import PLAIN, Look


def intervals(
    rows: pd.DataFrame, at: ArrayLike, look: Look = PLAIN, prefix: str = "", only: Bools | EllipsisType = ...
) -> list[Mark]:
    """`rows` has `estimate`, `conf_low` and `conf_high`, each after `prefix`."""
    low, estimate, high = (
        floats(rows[prefix + name])[only] for name in ("conf_low", "estimate", "conf_high")
    )
    y = floats(at)[only]
    return [segments(low, y, high, y, colour=look.colour), Dots(estimate, y, look, size=4)] if y.size else []


def change_title(effect: pd.Series) -> str:
    """What a row of the effects table measures."""
    return f"{effect['factor']}:\n{effect['from_level']} → {effect['to_level']}"
