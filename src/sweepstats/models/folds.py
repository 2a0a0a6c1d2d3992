"""Cross-validation folds that keep each run together."""

import numpy as np

from sweepstats.arrays import Ints
from sweepstats.errors import FitError
from sweepstats.wording import count

FEWEST_RUNS = 4


def run_folds(runs: Ints, n_folds: int, seed: int) -> Ints:
    """Each row's fold. They depend only on the runs and the seed, so every model meets the same ones."""
    n_runs = int(runs.max()) + 1
    if n_runs < FEWEST_RUNS:
        raise FitError(
            f"Holding out whole runs needs at least {FEWEST_RUNS}, and here are {count(n_runs, 'run')}."
        )
    return (np.random.default_rng(seed).permutation(n_runs) % n_folds)[runs]
