"""Simulated scores, analysed as the pipeline would analyse them."""

import numpy as np
import pandas as pd
import pytest

from sweepstats.analysis.loop import analyze_share
from sweepstats.config.sweep import Config
from sweepstats.ingest.sweep import Sweep
from sweepstats.roles import Roles

FACTORS = ("steps", "vocab", "alpha")


def scored(data, mean, noise=0.3, seed=0):
    return data.assign(y=mean + np.random.default_rng(seed).normal(0, noise, len(data)))


def tables(data, roles, **analysis):
    """One analysis's tables for the pooled rows, without what to use or run next."""
    none = pd.DataFrame()
    sweep = Sweep(data.reset_index(drop=True), none, none, (roles,), none, none)
    config = Config(data="none", analyses={"one": analysis})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sweepstats.analysis.loop._select", lambda *_: ())
        patch.setattr("sweepstats.analysis.across.next_runs", lambda *_: {})
        found = analyze_share(sweep, config, "one").tables
    assert "internal_error" not in set(found.get("findings", {}).get("kind", ()))
    pooled = {
        name: table[table["subset"] == "all"] if "subset" in table else table for name, table in found.items()
    }
    return {name: table.reset_index(drop=True) for name, table in pooled.items()}


def analysed(data, factors=FACTORS, groups=(), replicate=None, split=False, **analysis):
    return tables(data, Roles("y", tuple(factors), tuple(groups), replicate), split=split, **analysis)
