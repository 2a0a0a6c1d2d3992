"""Each configuration's mean score and its standard error."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.design.design import Design
from sweepstats.selection.noise import mean_noise, seed_noise, untrained_variance
from sweepstats.selection.scores import comparable_scores


@dataclass(frozen=True)
class Means:
    """Both are (configurations,), in the order of `Design.settings`. Wide costs are logged, as in `Units`."""

    estimate: Floats
    """Adjusted for the groups that it was not scored on. Runs that collapsed or failed count against it."""
    std_error: Floats
    """For comparing configurations. All NaN where nothing was repeated."""


def configuration_means(design: Design) -> Means:
    scores = comparable_scores(design)
    noise = mean_noise(scores, seed_noise(scores))
    variance = noise.variance + untrained_variance(scores) if noise else np.full(len(scores.means), np.nan)
    return Means(design.direction * scores.expected, np.sqrt(variance))
