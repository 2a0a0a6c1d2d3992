"""Simulated sweeps that meet a model's assumptions, for tests to break one at a time."""

import numpy as np
import pandas as pd

from sweepstats.roles import Roles

ROLES = Roles("y", ("a", "b"), ("group",), "seed")
LINEAR = "y ~ a + b"
MIXED = "y ~ a + b + (1 + a || group) + (1 | a:b) + (1 | a:b:group)"


def sweep(seed=0, mixed=False, levels=(5, 4), groups=6, seeds=3):
    """`signal` is all of `y` but the standard normal `noise`."""
    rng = np.random.default_rng(seed)
    a, b, group, replicate = np.indices((*levels, groups, seeds)).reshape(4, -1)
    signal = 4 * a / (levels[0] - 1) + 2 * b / (levels[1] - 1)
    if mixed:
        signal += rng.normal(0, 3, groups)[group] + rng.normal(0, 0.3, groups)[group] * (a - a.mean())
        signal += rng.normal(0, 0.5, levels)[a, b] + rng.normal(0, 0.7, (*levels, groups))[a, b, group]
    noise = rng.normal(size=len(a))
    columns = {"a": a - a.mean(), "b": b, "group": np.char.add("g", group.astype(str)), "seed": replicate}
    return pd.DataFrame(columns | {"signal": signal, "noise": noise, "y": signal + noise})
