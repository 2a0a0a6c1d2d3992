"""The winner's curse: how much being picked inflates a score, and an interval that allows for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.group_scales import far_out
from sweepstats.design.two_way import level_means
from sweepstats.selection.noise import ASSUMED_SEEDS, Noise, Source
from sweepstats.selection.scores import Scores
from sweepstats.selection.tied import difference_variance
from sweepstats.tables.verdicts import ALPHA

MOST_PARTS = 10
N_RIVALS = 3
N_DRAWS = 400
MOST_CONTENDERS = 500
ADDED_NOISE = 0.5
"""In standard errors. Picking on means with this much more noise is like picking on four seeds of five."""
_BASES = {
    Source.FOLDS: "simulating the pick, with the noise between folds widened for their shared training data",
    Source.SPREADS: "simulating the pick, with the reported standard deviations taken to be over "
    f"{ASSUMED_SEEDS} seeds",
    Source.SCATTER: "simulating the pick, with the scatter of good runs about a smooth surface standing in "
    "for the noise, as nothing was repeated",
}


@dataclass(frozen=True, eq=False)
class Inflation:
    """Picks on part of the evidence and scores on the rest, which the pick cannot have flattered.

    The parts are seeds, or else groups. Where there are none, or they share data, each mean is split into two
    independent ones by adding and subtracting normal noise (data fission; Leiner et al., 2023).
    """

    scores: Scores
    noise: Noise
    seed: int

    @property
    def basis(self) -> str:
        """Completes "corrected for having been picked, by ..."."""
        if self._parts:
            return f"picking on some of the {self._parts[0]} and scoring on the others"
        return _BASES.get(
            self.noise.source, f"simulating the pick, with the noise between {self.noise.source}"
        )

    def of(self, ranked: Ints, chances: Floats) -> float:
        """ranked: configurations, best first. chances: how likely each place is to be picked."""
        if len(ranked) < 2:
            return 0.0
        picking, scoring = (
            (part[:, ranked] for part in self._parts[1:]) if self._parts else self._fission(ranked)
        )
        chances = chances[: picking.shape[1]]
        order = np.argsort(-picking, axis=1)
        # Equal means, as at a ceiling, share their places: the held-out part must not decide between them.
        steps = -np.diff(np.take_along_axis(picking, order, axis=1), prepend=np.inf)
        place = np.cumsum(steps > 1e-12 * np.abs(picking[0, 0])) - 1
        rescored = level_means(place, np.take_along_axis(scoring, order, axis=1).ravel())[place]
        return max(float((scoring - rescored.reshape(order.shape)).mean(axis=0) @ chances), 0.0)

    @cached_property
    def _parts(self) -> tuple[Source, Floats, Floats] | None:
        """What is held out, and (parts, configurations) the means without each part and of it."""
        scores, size = self.scores, self.scores.n_configurations
        if self.noise.source not in (Source.SEEDS, Source.GROUPS) or scores.overlap > 1:
            return None
        blown_up = far_out(scores.adjusted, np.zeros_like(scores.group))
        values = np.maximum(scores.adjusted, scores.adjusted[~blown_up].min())
        for source, part in ((Source.SEEDS, seed_order(scores)), (Source.GROUPS, scores.group)):
            part = runs.combine([part], len(part)) % MOST_PARTS
            index, n_parts = part * size + scores.configuration, runs.n_levels(part)
            weights, sums = (
                np.bincount(index, entries, n_parts * size).reshape(n_parts, size)
                for entries in (scores.weight, scores.weight * values)
            )
            split = (weights > 0) & (weights < 0.9)
            parts = split.sum(axis=1) > size / 2
            if parts.sum() > 1 and split[parts, np.argmax(scores.means)].sum() > 1:
                total = np.tile(sums.sum(axis=0), (n_parts, 1))
                rest = np.divide(total - sums, 1 - weights, out=total.copy(), where=split)
                held = np.divide(sums, weights, out=total, where=split)
                rest += scores.means - sums.sum(axis=0)
                if source == Source.GROUPS:  # Those that lack groups have been marked down already.
                    marked = scores.means < scores.expected
                    rest[:, marked] = held[:, marked] = scores.means[marked]
                return source, rest[parts], held[parts]
        return None

    def _fission(self, ranked: Ints) -> tuple[Floats, Floats]:
        ranked = ranked[:MOST_CONTENDERS]
        draws = np.random.default_rng(self.seed).standard_normal((N_DRAWS // 2, len(ranked)))
        errors, means = np.r_[draws, -draws] * np.sqrt(self.noise.variance[ranked]), self.scores.means[ranked]
        return means + ADDED_NOISE * errors, means - errors / ADDED_NOISE


def seed_order(scores: Scores) -> Ints:
    """(rows,): each score's place among its cell's seeds, which need not be the same in all cells."""
    return pd.Series(scores.replicate).groupby(scores.cell).rank(method="dense").to_numpy(dtype=np.intp) - 1


@dataclass(frozen=True)
class Winner:
    """In merit."""

    configuration: int
    observed: float
    estimate: float
    low: float
    high: float
    allowance: float
    """By how much the pick lowers the interval's lower end."""


def correct_winner(inflation: Inflation) -> Winner:
    scores, noise = inflation.scores, inflation.noise
    ranked = np.argsort(-scores.means, kind="stable")
    best, observed = int(ranked[0]), float(scores.means[ranked[0]])
    variance, df = difference_variance(scores, noise, best)
    plain, own = stdtrit(noise.df[best], 1 - ALPHA / 2), noise.variance[best] + noise.shared
    above = below = plain * np.sqrt(own)
    excess = inflation.of(ranked, np.eye(1, len(ranked))[0])
    if len(ranked) > 1:
        behind, halves = observed - scores.means[ranked[1:]], variance[ranked[1:]] / 2
        radius = _zoom(behind / np.maximum(np.sqrt(halves), 1e-150), df)
        # The noise that counts is that of the configurations whose scores the winner's may really be like.
        n_near = max(N_RIVALS, np.count_nonzero(behind <= excess + above))
        contested = halves[:n_near].mean()
        extra = (radius**2 - stdtrit(df, 1 - ALPHA / 2) ** 2) * contested
        below = np.sqrt(plain**2 * max(own, contested) + extra)
        below = max(below, excess + np.sqrt(own + (excess / 2) ** 2))
    return Winner(
        best, observed, observed - excess, observed - below, scores.expected[best] + above, below - above
    )


def _zoom(gaps: Floats, df: float) -> float:
    """The lower end's distance in standard errors, by Zrnic and Fithian's (2024) zoom correction.

    It is Bonferroni's bound over the configurations that are near enough to have won. gaps: to the winner,
    taken as observed and not at their worst case.
    """
    radius = stdtrit(df, 1 - ALPHA / 2 / (len(gaps) + 1))
    for _ in range(50):
        shares = stdtr(df, -np.maximum(radius, gaps / 2)) / stdtr(df, -radius)
        previous, radius = radius, stdtrit(df, 1 - ALPHA / 2 / (1 + shares.sum()))
        if previous - radius < 1e-3:
            break
    return float(radius)
