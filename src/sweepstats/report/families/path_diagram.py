"""The path diagram: causes on the left, and a lane of its own for each arrow that passes a column."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.report.figures.chart import Axis, Chart, Panel
from sweepstats.report.figures.kind import Kind, Offer, View
from sweepstats.report.figures.marks import Line, Mark
from sweepstats.report.figures.style import FONT_SIZE, GREY, INK, SHADES, WHITE, WIDTHS
from sweepstats.tables.families import PATHS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ARROWS, MOST_COLUMNS = 40, 7
_ROW, _HALF_HEIGHT = 38.0, 11.0
"""In points, which are the units of both axes."""


@dataclass(frozen=True)
class _Node:
    x: float
    y: float
    text: str
    half_width: float
    latent: bool

    def paint(self, axes: Axes) -> None:
        from matplotlib.patches import FancyBboxPatch

        corner, size = (
            (self.x - self.half_width, self.y - _HALF_HEIGHT),
            (2 * self.half_width, 2 * _HALF_HEIGHT),
        )
        shape, colour = (
            (f"round,pad=0,rounding_size={_HALF_HEIGHT}", SHADES[0])
            if self.latent
            else ("square,pad=0", WHITE)
        )
        axes.add_artist(FancyBboxPatch(corner, *size, boxstyle=shape, fc=colour, ec=INK, lw=0.7, zorder=3))
        text = _two_lines(self.text, int(2 * self.half_width / (0.6 * FONT_SIZE)))
        axes.text(self.x, self.y, text, ha="center", va="center", color=INK, zorder=4)


@dataclass(frozen=True)
class _Tag:
    x: float
    y: float
    text: str

    def paint(self, axes: Axes) -> None:
        behind = {"fc": WHITE, "lw": 0, "pad": 0.8}
        axes.text(self.x, self.y, self.text, ha="center", va="center", color=INK, bbox=behind, zorder=5)


def _two_lines(text: str, width: int) -> str:
    """Broken between words where that fits, and cut in the middle where nothing does."""
    if len(text) <= width:
        return text
    breaks = [found.start() for found in re.finditer(r"(?<=[ _/.-])|(?=\[)", text)]
    at = max((at for at in breaks if at <= width and len(text) - at <= width), default=width)
    rest = text[at:] if len(text) - at <= width else "…" + text[1 - width :]
    return f"{text[:at].rstrip()}\n{rest}"


def _offers(view: View) -> list[Offer]:
    rows = view.rows(PATHS)
    if rows.empty or len(rows) > MOST_ARROWS:
        return []
    depth = max(_depths(rows[rows["kind"] != "covariance"]).values()) + 1
    caption = "The path model, with standardized coefficients. A dashed arrow's 95% interval includes zero."
    caption += " A rounded box is a latent factor." * bool((rows["kind"] == "loading").any())
    caption += " Correlated errors are in the table." * bool((rows["kind"] == "covariance").any())
    return [Offer(caption, 1 if depth <= 3 else 2)] * (depth <= MOST_COLUMNS)


def _depths(arrows: pd.DataFrame) -> dict[str, int]:
    """Each variable's column: one past its last cause, or with none, just before its first effect."""
    causes = {
        name: arrows.loc[arrows["target"] == name, "source"].tolist()
        for name in [*arrows["source"], *arrows["target"]]
    }
    depths: dict[str, int] = {}
    for name in TopologicalSorter(causes).static_order():
        depths[name] = max((depths[cause] + 1 for cause in causes[name]), default=0)
    for name in (name for name in causes if not causes[name]):
        depths[name] = min(depths[effect] for effect in arrows.loc[arrows["source"] == name, "target"]) - 1
    return depths


def _heights(columns: list[list[Hashable]], routes: Sequence[list[Hashable]]) -> dict[Hashable, float]:
    """Sweeping right and left, each column is sorted by its neighbours in the last, to untangle them."""
    forward = [pair for route in routes for pair in pairwise(route)]
    backward = [(second, first) for first, second in forward]
    heights: dict[Hashable, float] = {}
    for links, order in [
        ([], columns),
        *[(forward, columns), (backward, columns[::-1])] * 3,
        (forward, columns),
    ]:
        for column in order:
            pulls = {place: [heights[other] for other, own in links if own == place] for place in column}
            column.sort(key=lambda place: -float(np.mean(pulls[place] or [heights.get(place, 0)])))
            heights |= {place: ((len(column) - 1) / 2 - at) * _ROW for at, place in enumerate(column)}
    return heights


def _chart(view: View) -> Chart:
    rows = view.rows(PATHS)
    arrows = rows[rows["kind"] != "covariance"].reset_index(drop=True)
    depths = _depths(arrows)
    size = max(depths.values()) + 1
    width = WIDTHS[1 if size <= 3 else 2] - 10
    half = min(36, 0.6 * width / (2 * size - 0.8))
    across = np.linspace(half, width - half, size)
    routes: list[list[Hashable]] = [
        [
            row.source,
            *((row.Index, at) for at in range(depths[row.source] + 1, depths[row.target])),
            row.target,
        ]
        for row in arrows.itertuples()
    ]
    columns: list[list[Hashable]] = [[] for _ in range(size)]
    for route, source in zip(routes, arrows["source"], strict=True):
        for at, place in enumerate(route, depths[source]):
            columns[at] += [place] * (place not in columns[at])
    heights = _heights(columns, routes)

    marks: list[Mark] = []
    tags: list[_Tag] = []
    for route, row in zip(routes, arrows.itertuples(), strict=True):
        x, y = across[depths[row.source] :][: len(route)], np.array([heights[place] for place in route])
        # Arrows that share a box meet it at different heights.
        y[[0, -1]] += 0.7 * _HALF_HEIGHT * np.tanh(np.array([y[1] - y[0], y[-2] - y[-1]]) / _ROW)
        corners = np.column_stack([np.column_stack([x - half, x + half]).ravel(), np.repeat(y, 2)])[1:-1]
        marks += _arrow(corners, unclear=row.conf_low < 0 < row.conf_high)
        tags.append(_Tag(*_free_spot(corners, tags), f"{row.standardized:z.2f}".replace("-", "−")))
    latent = set(arrows.loc[arrows["kind"] == "loading", "source"])
    marks += [_Node(across[at], heights[name], name, half, name in latent) for name, at in depths.items()]
    reach = max(heights.values()) + _HALF_HEIGHT + 3
    wide, tall = Axis(hidden=True, limits=(-2, width + 2)), Axis(hidden=True, limits=(-reach, reach))
    return Chart([Panel([*marks, *tags], wide, tall, height=2 * reach)])


def _arrow(corners: Floats, unclear: bool) -> list[Mark]:
    colour, tip = GREY if unclear else INK, corners[-1]
    back = 4 * (corners[-2] - tip) / np.linalg.norm(corners[-2] - tip)
    side = 0.4 * back[::-1] * [1, -1]
    head = np.array([tip + back + side, tip, tip + back - side])
    return [
        Line(corners[:, 0], corners[:, 1], colour=colour, width=0.8, dashed=unclear),
        Line(head[:, 0], head[:, 1], colour=colour, width=0.8),
    ]


def _free_spot(corners: Floats, taken: Sequence[_Tag]) -> tuple[float, float]:
    """The middle of an arrow's lane, or else the point near its middle that is clear of other numbers."""
    start, end = corners[1:3] if len(corners) > 2 else corners
    spots = start + np.array([0.5, 0.38, 0.62, 0.27, 0.73])[:, None] * (end - start)
    room = [min([1, *(max(abs(x - tag.x) / 22, abs(y - tag.y) / 9) for tag in taken)]) for x, y in spots]
    x, y = spots[np.argmax(room)]
    return x, y


KIND = Kind("paths", _offers, _chart)
