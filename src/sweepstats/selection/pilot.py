"""The noise of one run, from an earlier sweep."""

from dataclasses import dataclass

import numpy as np

from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.selection.noise import ASSUMED_SEEDS, Source, mean_noise, run_variance, seed_noise
from sweepstats.selection.scatter import residual_variance
from sweepstats.selection.scores import comparable_scores
from sweepstats.selection.units import Units


@dataclass(frozen=True)
class RunNoise:
    per_group: float
    """The variance of one score, which averages out over the groups."""
    shared: float = 0.0
    """The variance that a run has on all groups alike."""
    n_groups: int = 1
    source: Source | None = None

    def std_dev(self, n_groups: int | None = None) -> float:
        """Of one run's mean over that many groups."""
        return float(np.sqrt(self.shared + self.per_group / (n_groups or self.n_groups)))


def pilot_noise(design: Design) -> RunNoise | None:
    """Among the runs that trained: between seeds, or else between groups, or else about a smooth surface."""
    scores = comparable_scores(design.trained, Units(design.direction))
    n_groups, seeds = int(scores.covered.sum()), seed_noise(scores)
    if (noise := seeds or mean_noise(scores, None)) is None:
        variance = residual_variance(design.trained, scores)
        return RunNoise(variance, 0.0, n_groups, Source.SCATTER) if variance else None
    n_runs = scores.n_scores / scores.n_groups * (ASSUMED_SEEDS if noise.source == Source.SPREADS else 1)
    if noise.source == Source.FOLDS:  # one run is a whole cross-validation
        n_runs = np.ones(runs.n_levels(scores.configuration))
    shared = run_variance(scores) * n_runs.mean() if seeds else 0.0
    per_group = np.mean(np.maximum(noise.variance * n_runs - shared, 0) * scores.n_groups)
    return RunNoise(float(per_group), float(shared), n_groups, noise.source)
