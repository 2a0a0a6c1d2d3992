"""How long each run was meant to train, and which runs fell short of that."""

import numpy as np
import pandas as pd

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.rows import combinations
from sweepstats.ingest.values import is_numeric
from sweepstats.roles import Roles

COMPLETE = 0.95
"""The share of its budget at which a run counts as complete."""
MOST = 2 / 3
"""The share of the runs that a common budget must keep in the comparison."""
_LENGTHS = {"epoch", "epochs", "steps", "iterations", "iters", "budget", "resources"}
_BATCHES = {"batch", "batchsize", "bs", "bsz", "accumulation"}


def budgets(runs: pd.DataFrame, ends: pd.Series, counter: str, roles: Roles) -> pd.Series:
    """For each run, the furthest count reached by the runs that were meant to train equally long."""
    names = _LENGTHS | _BATCHES if "step" in vocab.words(counter) else _LENGTHS
    lengths = [
        name for name in roles.factors if names & set(vocab.words(name)) or _sets_length(runs[name], ends)
    ]
    return ends.groupby(combinations(runs, [*roles.per, *roles.groups, *lengths])).transform("max")


def _sets_length(setting: pd.Series, ends: pd.Series) -> bool:
    """Whether each level has a length of its own, or the length rises or falls strictly with the setting."""
    longest = ends.groupby(setting, dropna=False).max()
    if (ends >= COMPLETE * ends.groupby(setting, dropna=False).transform("max")).mean() < 0.9:
        return False
    if 2 * len(longest) <= len(ends):
        return bool(longest.min() < COMPLETE * longest.max())
    changes = np.sign(np.diff(longest))
    return is_numeric(setting) and len(changes) > 1 and abs(changes.sum()) == len(changes)


def on_rungs(ends: pd.Series) -> bool:
    """Whether these ends pile up at counts a factor of two or more apart, as under successive halving."""
    rungs = np.unique(ends)
    return 0 < 2 * len(rungs) <= len(ends) and bool((rungs[1:] >= 1.9 * rungs[:-1]).all())


def common_share(reached: pd.Series) -> float:
    """The largest share of the budget that most runs reached."""
    return float(np.sort(reached)[int(len(reached) * (1 - MOST) + 1e-9)])
