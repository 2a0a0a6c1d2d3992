"""An axis's range, and ticks that are written as the user writes them and do not collide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sweepstats import wording
from sweepstats.arrays import Floats
from sweepstats.report.figures.chart import Axis

_MARGIN = 0.06


@dataclass(frozen=True)
class Ticks:
    limits: tuple[float, float]
    values: Sequence[float] = ()
    labels: Sequence[str] = ()
    slant: int = 0
    """The labels' angle, in degrees."""


def limits(axis: Axis, values: Floats) -> tuple[float, float]:
    if len(axis.names):
        return -0.5, len(axis.names) - 0.5
    values = np.append(values, axis.levels)
    values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
    spread = np.log10(values) if axis.log else values
    low, high = (spread.min(), spread.max()) if spread.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    margin = _MARGIN * (high - low) if high - low > 1e-9 * size else 0.1 * size or 1.0
    ends = np.array([low - margin, high + margin])
    low, high = 10**ends if axis.log else ends
    fixed_low, fixed_high = axis.limits
    return float(low if fixed_low is None else fixed_low), float(high if fixed_high is None else fixed_high)


def numeric_ticks(
    axis: Axis, ends: tuple[float, float], length: float, room: Callable[[str], float]
) -> Ticks:
    """`length` is the axis's, and `room` what a label takes up along it, both in points."""
    place = np.log10 if axis.log else np.asarray

    def crowded(values: Sequence[float]) -> bool:
        at = place(values) * length / np.ptp(place(ends))
        halves = np.array([room(label) / 2 for label in _labels(axis, values)])
        return bool((np.diff(at) < halves[1:] + halves[:-1] + 3).any())

    choices = [sorted(axis.levels)] if 0 < len(axis.levels) <= 10 else []
    if choices and len(axis.levels) > 4 and np.ptp(steps := np.diff(place(choices[0]))) < 0.3 * steps.max():
        choices += [choices[0][::2]]
    if axis.zero_at:
        choices += [[axis.zero_at, *(v for v in grid if v > 1.5 * axis.zero_at)] for grid in _decades(ends)]
    choices += _decades(ends) if axis.log else []
    choices += [_round_numbers(ends, most) for most in range(int(np.clip(length / 19, 3, 6)), 1, -1)]
    values = next((values for values in choices if len(values) and not crowded(values)), choices[-1][:1])
    return Ticks(ends, values, _labels(axis, values))


def _round_numbers(ends: tuple[float, float], most: int) -> list[float]:
    """At most `most` multiples of 1, 2 or 5 times a power of ten, but two where they can be had."""
    low, high = ends
    power = 10 ** np.floor(np.log10((high - low) / (most + 1)))
    found: list[float] = []
    for step in power * np.array([1, 2, 5, 10, 20]):
        values = (step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) + 0.0).tolist()
        if len(values) < 2 and found:
            return found[::2] if 0 in found[::2] or 0 not in found else found[1::2]
        found = values
        if len(found) <= most:
            break
    return found


def _decades(ends: tuple[float, float]) -> list[list[float]]:
    low, high = ends
    powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    grids = [np.outer(10**powers, steps).ravel() for steps in ([1, 2, 5], [1, 3], [1])]
    choices = [grid[(grid >= low) & (grid <= high)].tolist() for grid in grids]
    choices += [choices[-1][::step] for step in (2, 3, 5, 10)]
    return [values for values in choices if 2 <= len(values) <= 7]


def _labels(axis: Axis, values: Sequence[float]) -> list[str]:
    values = [0.0 if axis.zero_at and value <= axis.zero_at else float(f"{value:.12g}") for value in values]
    if axis.percent:
        return [f"{100 * value:g}%" for value in values]
    labels = [wording.level(value) for value in values]
    if len(set(labels)) < len(labels):
        labels = [f"{value:.12g}" for value in values]
    elif any(label[-1] in "kMBT" for label in labels):
        labels = [
            f"{v / 1e3:g}k" if 0 < abs(v) < 1e4 and v % 1e3 == 0 else s
            for v, s in zip(values, labels, strict=True)
        ]
    return [f"−{label[1:]}" if label.startswith("-") else label for label in labels]
