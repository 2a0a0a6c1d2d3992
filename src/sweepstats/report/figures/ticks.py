"""Ticks that are written as the user writes them, and thin out when a figure is made narrower."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.report.figures import text
from sweepstats.report.figures.style import FONT_SIZE

_MOST_LEVELS, _MOST_TICKS = 10, 6


class LevelFormatter(Formatter):
    """100k and 1e-5, with no offset and no mathtext. `names` has the values that the user named."""

    def __init__(self, names: Mapping[float, str] | None = None) -> None:
        self._names = names or {}

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        values = [float(f"{value:.12g}") + 0.0 for value in values]
        labels = [wording.level(value) for value in values]
        rounded = max((abs(float(f"{value:.6g}") - value) for value in values if value % 1), default=0)
        if rounded > 0.01 * np.diff(np.sort(values)).min(initial=np.inf):
            labels = [f"{value:.12g}" for value in values]
        elif any(label[-1] in "kMBT" for label in labels):
            labels = [
                f"{value / 1e3:g}k" if 0 < abs(value) < 1e4 and value % 1e3 == 0 else label
                for value, label in zip(values, labels, strict=True)
            ]
        elif any("e-" in label for label in labels):
            labels = [
                np.format_float_scientific(value, trim="-", exp_digits=1) if 0 < abs(value) < 0.01 else label
                for value, label in zip(values, labels, strict=True)
            ]
        labels = [f"−{label[1:]}" if label.startswith("-") else label for label in labels]
        return [self._names.get(value, label) for value, label in zip(values, labels, strict=True)]


class SpacedLocator(Locator):
    """The levels that were run, or else round numbers: the fullest set whose labels do not touch."""

    axis: Any

    def __init__(self, levels: Sequence[float] = (), integer: bool = False) -> None:
        self._levels, self._integer = np.unique(levels), integer
        self._chosen: dict[tuple[float, ...], list[float]] = {}

    def __call__(self) -> list[float]:
        axis, box = self.axis, self.axis.axes.bbox
        length = (box.width if axis.axis_name == "x" else box.height) * 72 / axis.get_figure(root=True).dpi
        low, high = sorted(axis.get_view_interval())
        key = low, high, round(length), axis.majorTicks[0].label1.get_fontsize()
        if key not in self._chosen:  # matplotlib asks dozens of times for each drawing
            self._chosen[key] = self._choose(*key)
        return self._chosen[key]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if self.axis.get_scale() != "log":
            return super().nonsingular(v0, v1)
        return (v0, v1) if 0 < v0 < v1 < np.inf else (v1 / 2, v1 * 2) if 0 < v1 < np.inf else (1, 10)

    def _choose(self, low: float, high: float, length: float, size: float) -> list[float]:
        place = self.axis.get_transform().transform
        stretch = length / np.ptp(place(np.array([low, high])))
        fewest: list[float] = []
        for candidate in self._candidates(low, high, place):
            values = candidate[(candidate >= low) & (candidate <= high)]
            if not len(values):
                continue
            labels = self.axis.get_major_formatter().format_ticks(values.tolist())
            room = np.array([text.width(label) if self.axis.axis_name == "x" else 9.0 for label in labels])
            needed = ((room[1:] + room[:-1]) / 2 + 2.5) * size / FONT_SIZE
            if (np.diff(place(values)) * stretch >= needed).all() and len(values) > (len(self._levels) != 1):
                return values.tolist()
            fewest = values[[len(values) // 2]].tolist()
        return fewest

    def _candidates(self, low: float, high: float, place: Any) -> Iterator[Floats]:
        levels = self._levels
        if 0 < len(levels) <= _MOST_LEVELS:
            yield levels
            steps = np.diff(place(levels))
            if len(levels) > 2 and np.ptp(steps) < 0.3 * steps.max():
                yield levels[::2]
        if self.axis.get_scale() != "linear":
            start = low if low > 0 else self.axis.get_transform().linthresh
            powers = 10 ** np.arange(np.floor(np.log10(start)), np.ceil(np.log10(high)) + 1)
            grids = [np.outer(powers, steps).ravel() for steps in ([1, 2, 5], [1, 3], [1])]
            grids = [grid[(grid >= start * (1 - 1e-9)) & (grid <= high)] for grid in grids]
            grids += [grids[-1][::step] for step in (2, 3, 5, 10)]
            yield from (np.append(0, grid) for grid in grids if len(grid) <= _MOST_TICKS)
        for bins in range(_MOST_TICKS, 0, -1):
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self._integer)
            yield np.asarray(locator.tick_values(low, high))


def use_spaced_ticks(
    axis: Axis, levels: Sequence[float] = (), integer: bool = False, names: Mapping[float, str] | None = None
) -> None:
    """A formatter that the figure set itself is kept."""
    axis.set_major_locator(SpacedLocator(levels, integer))
    axis.set_minor_locator(NullLocator())
    if axis.isDefault_majfmt:
        axis.set_major_formatter(LevelFormatter(names))
