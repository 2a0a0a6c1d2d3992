"""What a panel can show. Each mark has the `x` and `y` that it covers, and paints itself on an Axes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from sweepstats.arrays import Floats
from sweepstats.report.figures.style import GREY, INK, PLAIN, WHITE, Look

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DOTS = 1200


class Mark(Protocol):
    @property
    def x(self) -> ArrayLike: ...

    @property
    def y(self) -> ArrayLike: ...

    def paint(self, axes: Axes) -> None: ...


def floats(values: ArrayLike) -> Floats:
    return np.atleast_1d(np.asarray(values, dtype=float))


def _plot(axes: Axes, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    from matplotlib.lines import Line2D

    # Quicker than Axes.plot, which also tracks the limits.
    axes.add_artist(Line2D(floats(x), floats(y), **style))


def _in_turn(*columns: ArrayLike) -> Floats:
    return np.column_stack(np.broadcast_arrays(*map(floats, columns))).ravel()


@dataclass(frozen=True)
class Line:
    """NaN breaks the line, so that many strokes cost one artist."""

    x: ArrayLike
    y: ArrayLike
    colour: str = INK
    width: float = 1.1
    dashed: bool = False
    alpha: float = 1.0

    def paint(self, axes: Axes) -> None:
        style = "--" if self.dashed else "-"
        _plot(axes, self.x, self.y, color=self.colour, lw=self.width, ls=style, alpha=self.alpha)


def segments(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **style: Any) -> Line:
    """Separate straight strokes, such as intervals."""
    x0, y0, x1, y1 = np.broadcast_arrays(*map(floats, (x0, y0, x1, y1)))
    return Line(_in_turn(x0, x1, np.nan), _in_turn(y0, y1, np.nan), **style)


def strokes(lines: Iterable[tuple[ArrayLike, ArrayLike]], **style: Any) -> Line:
    """Separate lines of one style."""
    x, y = np.hstack([np.vstack([np.append(x, np.nan), np.append(y, np.nan)]) for x, y in lines])
    return Line(x, y, **style)


@dataclass(frozen=True)
class Dots:
    x: ArrayLike
    y: ArrayLike
    look: Look = PLAIN
    size: float = 3.6
    alpha: float = 1.0

    def paint(self, axes: Axes) -> None:
        _plot(axes, self.x, self.y, alpha=self.alpha, **marker_style(self.look, self.size))


def marker_style(look: Look, size: float) -> dict[str, Any]:
    stroked = look.hollow or look.marker in "x|+"
    return {
        "ls": "",
        "marker": look.marker,
        "ms": size * {"s": 0.9, "D": 0.8, "o": 1.0}.get(look.marker, 1.1),
        "mec": look.colour,
        "mfc": WHITE if look.hollow else look.colour,
        "mew": 0.7 if stroked else 0,
    }


@dataclass(frozen=True)
class Cloud:
    """The data behind a fit: any number of points, of which `most` are drawn, extremes included."""

    x: ArrayLike
    y: ArrayLike
    colour: str = GREY
    most: int = MOST_DOTS

    def paint(self, axes: Axes) -> None:
        x, y = floats(self.x), floats(self.y)
        if len(x) > self.most:
            sample = np.random.default_rng(0).choice(len(x), self.most - 20, replace=False)
            shown = np.union1d(sample, np.argsort(y, kind="stable")[np.r_[:10, -10:0]])
            x, y = x[shown], y[shown]
        size = float(np.interp(len(x), [self.most / 40, self.most / 4, self.most], [2.8, 1.9, 1.3]))
        # A short stroke with round ends is a dot. A path of them is written many times faster than
        # markers, in half the bytes; a few paths let overlaps show.
        low, high = axes.get_ylim()
        nudged = y * (high / low) ** 1e-4 if axes.get_yscale() == "log" else y + 1e-4 * (high - low)
        across, up = np.c_[x, x, np.full_like(x, np.nan)], np.c_[y, nudged, y]
        for part in range(3):
            ends = across[part::3].ravel(), up[part::3].ravel()
            _plot(axes, *ends, color=self.colour, lw=size, alpha=0.5, solid_capstyle="round")


def over_data(line: Line, data: Cloud) -> list[Mark]:
    """Many dots would hide the line, and the line would hide a few."""
    return [data, line] if len(floats(data.x)) > 100 else [line, data]


@dataclass(frozen=True)
class Patches:
    """Filled polygons; `x` and `y` are (polygons, corners)."""

    x: Floats
    y: Floats
    colour: str
    alpha: float = 1.0

    def paint(self, axes: Axes) -> None:
        from matplotlib.patches import PathPatch
        from matplotlib.path import Path

        corners = np.stack([self.x, self.y], axis=-1)
        if corners.size:
            path = Path.make_compound_path_from_polys(corners)
            axes.add_artist(PathPatch(path, fc=self.colour, lw=0, alpha=self.alpha))


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str = INK, alpha: float = 0.18) -> Patches:
    known = np.isfinite(floats(low)) & np.isfinite(floats(high))
    x, low, high = (floats(values)[known] for values in (x, low, high))
    return Patches(np.r_[x, x[::-1]][None], np.r_[low, high[::-1]][None], colour, alpha)


def boxes(left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike, colour: str) -> Patches:
    left, right, bottom, top = np.broadcast_arrays(*map(floats, (left, right, bottom, top)))
    return Patches(np.c_[left, right, right, left], np.c_[bottom, bottom, top, top], colour)


@dataclass(frozen=True)
class Rule:
    """A reference line across the panel, at one `x` or one `y`."""

    x: Sequence[float] = ()
    y: Sequence[float] = ()
    colour: str = GREY
    dashed: bool = False

    def paint(self, axes: Axes) -> None:
        x, y = ([self.x[0]] * 2, axes.get_ylim()) if len(self.x) else (axes.get_xlim(), [self.y[0]] * 2)
        Line(x, y, self.colour, 0.6, self.dashed).paint(axes)


@dataclass(frozen=True)
class Label:
    """A short text beside a point. The chart must leave room for it."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "left"
    colour: str = INK

    def paint(self, axes: Axes) -> None:
        axes.text(self.x, self.y, self.text, ha=self.align, va="center_baseline", color=self.colour)
