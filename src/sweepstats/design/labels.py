"""Configurations and groups as the tables name them."""

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Ints
from sweepstats.design import runs
from sweepstats.design.design import Design


def settings_text(settings: pd.DataFrame) -> list[str]:
    """Each row as "lr 0.001, optimizer adam", without its blanks."""
    columns = []
    for name in settings:
        codes, levels = pd.factorize(settings[name])
        texts = [f"{name} {wording.level(level)}" for level in levels.tolist()]
        columns.append(np.array([*texts, ""], dtype=object)[codes])
    return [", ".join(filter(None, row)) for row in zip(*columns, strict=True)] or [""] * len(settings)


def with_factors(table: pd.DataFrame, settings: pd.DataFrame) -> pd.DataFrame:
    """The table followed by a column per factor, with " (factor)" after a name that is taken."""
    taken = {*table.columns, "analysis", "stratum", "subset"}
    names = {name: f"{name} (factor)" for name in settings if name in taken}
    return pd.concat([table, settings.rename(columns=names).reset_index(drop=True)], axis=1)


def group_labels(design: Design) -> list[str]:
    """By `Design.group`."""
    first: Ints = runs.first_rows(design.group)
    columns = [design.data[name].take(first).tolist() for name in design.roles.groups]
    return [" / ".join(map(wording.level, row)) for row in zip(*columns, strict=True)] or [""]
