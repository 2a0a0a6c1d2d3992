"""Small designs for the tests."""

from itertools import product

import pandas as pd


def grid(**levels):
    return pd.DataFrame(product(*levels.values()), columns=list(levels))


def ragged(**more):
    """The Uralic study's 24 runs: long training was tried with low alpha only."""
    full = grid(steps=[100_000, 200_000, 400_000], vocab=[16, 32, 64], alpha=[0.1, 0.2, 0.3, 0.4], **more)
    return full.query("steps == 100000 or alpha <= 0.2").reset_index(drop=True)
