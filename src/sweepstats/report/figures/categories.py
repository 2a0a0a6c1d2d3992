"""Names as an axis's ticks: down the side, or under a panel and turned if need be. Lengths are in points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator

from sweepstats.report.figures import text
from sweepstats.report.figures.style import LINE_HEIGHT


def rows_height(labels: Sequence[str], pitch: float) -> float:
    """Neighbouring labels must not touch."""
    lines = np.array([text.lines(label) for label in labels])
    tallest = ((lines[1:] + lines[:-1]) / 2).max(initial=lines.max() / 2 + 0.5)
    return max(len(labels) * max(pitch, LINE_HEIGHT * tallest + 2), 24)


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def fit_across(names: Sequence[str], room: float) -> bool:
    widths = np.array([text.width(name) for name in names])
    return bool(((widths[1:] + widths[:-1]) / 2).max(initial=0.8 * widths.max()) + 2 <= room / len(names))


def _tick_names(axis: Axis) -> list[str]:
    locator = axis.get_major_locator()
    return (
        axis.get_major_formatter().format_ticks(list(locator())) if isinstance(locator, FixedLocator) else []
    )


def _turned(names: Sequence[str], room: float) -> list[str]:
    """Names that do not fit side by side, as they read when turned by a right angle."""
    if not names or fit_across(names, room):
        return []
    lines = int(room / len(names) // (LINE_HEIGHT + 1))
    wrapped = [text.wrap(name, 60) for name in names]
    return wrapped if max(map(text.lines, wrapped)) <= lines else list(names)


def tick_depth(names: Sequence[str], room: float) -> float:
    return max(map(text.width, _turned(names, room)), default=LINE_HEIGHT) + 5


def fit_ticks(ax: Axes, room: float) -> float:
    """Turn the x axis's names if need be, and give the height of its ticks and labels."""
    depth = tick_depth(names := _tick_names(ax.xaxis), room)
    if turned := _turned(names, room):
        ax.set_xticklabels(turned, rotation=90)
    return depth + LINE_HEIGHT * text.lines(ax.get_xlabel())
