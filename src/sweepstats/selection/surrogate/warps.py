"""Monotone maps between merits (scores with higher as better) and the scale on which a process is fitted."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from sweepstats.arrays import Floats
from sweepstats.design import runs


@dataclass(frozen=True)
class Warp:
    """Linear between the pairs (merits, latent), which both ascend. Equal merits make a plateau."""

    merits: Floats
    latent: Floats

    @classmethod
    def by_rank(cls, merits: Floats, n_below: int = 0) -> Self:
        """To normal scores (Blom's). `n_below` further runs rank last, and map back to the worst merit."""
        size = len(merits) + n_below
        scores = ndtri((np.arange(1, size + 1) - 0.375) / (size + 0.25))
        return cls(np.sort(merits), scores[n_below:] / scores.std())

    @classmethod
    def linear(cls, merits: Floats) -> Self:
        ends = np.array([merits.min(), merits.max()])
        return cls(ends, (ends - merits.mean()) / merits.std())

    def forward(self, merits: Floats) -> Floats:
        """Equal merits share the mean of their latent values."""
        distinct, which = np.unique(self.merits, return_inverse=True)
        return np.interp(merits, distinct, runs.means(which, self.latent))

    def back(self, latent: Floats) -> Floats:
        """Past either end, it goes on at the mean slope of the outer tenth of the runs."""
        reach = min(max(3, len(self.merits) // 10), len(self.merits) - 1)
        slopes = (self.merits[reach:] - self.merits[:-reach]) / (self.latent[reach:] - self.latent[:-reach])
        below, above = np.minimum(latent - self.latent[0], 0), np.maximum(latent - self.latent[-1], 0)
        return np.interp(latent, self.latent, self.merits) + slopes[0] * below + slopes[-1] * above
