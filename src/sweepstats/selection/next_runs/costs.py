"""What a run costs, by the user's expression."""

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.errors import SweepError, located
from sweepstats.formula import expressions


def costs_of(text: str, settings: pd.DataFrame, design: Design) -> Floats:
    """NaN where it is undefined. A run costs what it takes to reach the last checkpoint.

    Columns that are constant in the design may be used too.
    """
    checkpoint = design.roles.checkpoint
    with located("next_runs.cost"):
        for name in expressions.columns(text):
            if name not in design.data or (name in settings and name != checkpoint):
                continue
            if name != checkpoint and design.data[name].nunique() > 1:
                raise SweepError(
                    f'"{name}" is not a factor, so it is unknown for a new run. Use factors only.'
                )
            settings = settings.assign(**{name: design.data[name].max()})
        costs = expressions.evaluate(text, settings)
        if not runs.is_numeric(costs) or (costs < 0).any():
            raise not_positive(text)
    amounts = costs.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(amounts), amounts, np.nan)


def cost_so_far(text: str, design: Design) -> float:
    """The cost of the configurations that were scored."""
    names = launched(design)
    spent = float(np.nansum(costs_of(text, runs.distinct(design.settings, names), design)))
    if not spent > 0:
        with located("next_runs.cost"):
            raise not_positive(text)
    return spent


def launched(design: Design) -> list[str]:
    """The factors that a run is started with. A later checkpoint is no new run."""
    return [name for name in design.roles.factors if name != design.roles.checkpoint]


def not_positive(text: str) -> SweepError:
    return SweepError(f"`{text}` must give each run a positive number, as `steps * width` would.")
