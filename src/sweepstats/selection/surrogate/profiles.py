"""The surface along one factor with the others tuned, and what its posterior draws say of the best value."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools, Floats
from sweepstats.selection.surrogate.axes import BLANK, Axis, NumberAxis
from sweepstats.selection.surrogate.process import Process, normal_draws
from sweepstats.tables.verdicts import ALPHA

N_DRAWS = 1000
MOST_JOINT = 600
"""Past this many levels, each is drawn by itself."""
NEAR_EDGE, INSIDE = 0.05, 0.2
"""Distances from an end of the range, as shares of it."""
PLAUSIBLE = 0.1


@dataclass(frozen=True, eq=False)
class Profile:
    """places, mean, variance: (levels,). gaps: (draws, levels), how far each lies below that draw's best."""

    axis: Axis
    places: Floats
    mean: Floats
    variance: Floats
    gaps: Floats
    margin: float
    """A level that is this close to the best does about as well."""
    barred: Bools
    """The levels at which training breaks, which are never good or best."""

    @classmethod
    def of(
        cls, process: Process, j: int, points: Floats, margin: float, barred: Bools, seed: int
    ) -> "Profile":
        rng = np.random.default_rng(seed)
        if len(points) <= MOST_JOINT:
            mean, covariance = process.joint(points)
            variance, draws = (
                covariance.diagonal().clip(0),
                mean + process.widening * normal_draws(covariance, N_DRAWS, rng),
            )
        else:
            mean, variance = process.marginal(points)
            draws = rng.normal(mean, process.widening * np.sqrt(variance), (N_DRAWS, len(mean)))
        draws += rng.normal(0, np.sqrt(process.misfit), draws.shape)
        draws[:, barred] -= 1e3
        gaps = draws.max(axis=1, keepdims=True) - draws
        return cls(process.kernel.axes[j], points[:, j], mean, variance, gaps, margin, barred)

    @cached_property
    def values(self) -> list[Any]:
        return self.axis.decode(self.places)

    @cached_property
    def amounts(self) -> Floats:
        return amounts_of(self.values)

    @property
    def best(self) -> int:
        return int(np.where(self.barred, -np.inf, self.mean).argmax())

    @cached_property
    def good(self) -> Bools:
        """The levels that are plausibly within the margin of the best one."""
        behind = self.gaps - self.gaps[:, [self.best]]
        return (behind <= self.margin).mean(axis=0) >= PLAUSIBLE

    def good_range(self, clear: bool) -> dict[str, Any]:
        good = self.good | (not clear)
        numbers = np.flatnonzero(good & ~np.isnan(self.amounts))
        # A continuous factor is reported from end to end, so only its ends can narrow it.
        shown = good if self.axis.stepped else good[np.r_[0, np.flatnonzero(self.places <= 1)[-1], -1]]
        row: dict[str, Any] = {"factor": self.axis.name, "narrowed": not shown.all()}
        if len(numbers):
            row["low"], row["high"] = self._span(numbers[0], numbers[-1])
        if self.axis.stepped:
            row["levels"] = ", ".join(wording.level(self.values[i]) for i in np.flatnonzero(good))
        elif (self.places[good] == BLANK).any():
            row["levels"] = wording.level(np.nan)
        edge = self._edge() if clear else None
        return row | {"at_edge": edge is not None, "edge": edge}

    def optimum(self, clear: bool) -> dict[str, Any]:
        """The interval is that of the draws' best values. Without a `clear` surface, no value is named."""
        row: dict[str, Any] = {"factor": self.axis.name}
        winners = self.gaps.argmin(axis=1)
        if clear:
            row |= {"level": level_text(self.axis, self.values[self.best]), "value": self.amounts[self.best]}
            if self.axis.stepped:
                row["probability"] = np.mean(winners == self.best)
        given = np.flatnonzero(~np.isnan(self.amounts))
        if len(winners := winners[np.isin(winners, given)]) and self.best in given:
            low, high = (
                np.quantile(winners, [ALPHA / 2, 1 - ALPHA / 2], method="nearest")
                if clear
                else given[[0, -1]]
            )
            row["conf_low"], row["conf_high"] = self._span(min(low, self.best), max(high, self.best))
        return row

    def _span(self, first: int, last: int) -> list[float]:
        """The values from one level to another. For a continuous factor, each stands for half a step more."""
        if self.axis.stepped:
            return [self.amounts[first], self.amounts[last]]
        given = np.flatnonzero(~np.isnan(self.amounts))
        return self.axis.decode(np.interp([first - 0.5, last + 0.5], given, self.places[given]))

    def _edge(self) -> str | None:
        """The end of the range at which the best value lies, if the score is still rising towards it."""
        place = self.places[self.best]
        if not isinstance(self.axis, NumberAxis) or place == BLANK:
            return None
        given, near = self.places[self.places != BLANK], 0 if self.axis.stepped else NEAR_EDGE
        for edge, end in (("low", given[0]), ("high", given[-1])):
            if edge == "low" and self.axis.amounts[0] == 0:  # A setting that starts at 0 can go no lower.
                continue
            distance = np.abs(given - end)
            inner = np.where(distance >= min(INSIDE, distance.max()), distance, np.inf).argmin()
            ahead = (self.gaps[:, [self.best]] < self.gaps[:, [inner, distance.argmax()]]).mean(axis=0)
            if abs(place - end) <= near and ahead[0] > 1 - PLAUSIBLE and ahead[1] > 1 - ALPHA / 2:
                return edge
        return None


def amounts_of(values: list[Any]) -> Floats:
    """The numbers among some levels, with NaN for a label."""
    return np.array(
        [v if pd.api.types.is_number(v) and not pd.api.types.is_bool(v) else np.nan for v in values], float
    )


def level_text(axis: Axis, value: Any) -> str:
    """A level exactly, and a value of a continuous factor to three digits."""
    return wording.level(value if axis.stepped else float(f"{value:.3g}"))
