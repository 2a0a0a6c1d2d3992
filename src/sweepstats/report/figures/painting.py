"""A laid-out chart as a matplotlib figure, with none of its slow parts: pyplot, layout engines or Ticks."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Transform

from sweepstats.report.figures import fonts
from sweepstats.report.figures.chart import Chart
from sweepstats.report.figures.layout import PAD, TICK, Box, Entry, Layout, lay_out
from sweepstats.report.figures.marks import Line, floats, marker_style, segments
from sweepstats.report.figures.style import DIM, INK, LINE_HEIGHT


def paint(chart: Chart, columns: int, common_font: Path | None = None, kind: type[Figure] = Figure) -> Figure:
    """Call it inside `drawing.house_style`."""
    layout = lay_out(chart, columns)
    canvas = kind(figsize=(layout.width / 72, layout.height / 72))
    for box in layout.boxes:
        axes = _panel(canvas, layout, box)
        _level_ticks(axes, box)
        _upright_ticks(axes, box)
    for entry in layout.legend:
        _key(canvas, layout, entry)
    texts = canvas.findobj(Text)
    font = fonts.font_for((text.get_text() for text in texts), common_font)
    for text in texts:
        text.set_fontproperties(font)
    return canvas


def _panel(canvas: Figure, layout: Layout, box: Box) -> Axes:
    panel, width, height = box.panel, box.width / layout.width, box.height / layout.height
    axes = canvas.add_axes((box.left / layout.width, 1 - box.top / layout.height - height, width, height))
    axes.patch.set_visible(False)
    if panel.x.log:
        axes.set_xscale("log")
    if panel.y.log:
        axes.set_yscale("log")
    axes.set_xlim(box.x.ticks.limits)
    axes.set_ylim(box.y.ticks.limits)
    label_places = (0.5, -box.x.offset / box.height), (-box.y.offset / box.width, 0.5)
    for axis, side, place in zip((axes.xaxis, axes.yaxis), (box.x, box.y), label_places, strict=True):
        axis.set_major_locator(NullLocator())
        axis.set_minor_locator(NullLocator())
        axis.label.set_text(side.label)
        axis.set_label_coords(*place)
    axes.spines["bottom"].set_visible(not panel.x.hidden)
    axes.spines["left"].set_visible(not panel.y.hidden and not len(panel.y.names))
    axes.set_title(box.title, pad=box.title_offset, y=1)
    for mark in panel.marks:
        mark.paint(axes)
    for artist in (*axes.lines, *axes.patches):
        artist.set_zorder(2)
    return axes


def _level_ticks(axes: Axes, box: Box) -> None:
    ticks, place = box.x.ticks, axes.get_xaxis_transform()
    _strokes(axes, segments(ticks.values, 0, ticks.values, -TICK / box.height), place)
    slant: dict[str, Any] = (
        {"rotation": ticks.slant, "rotation_mode": "anchor", "ha": "right"}
        if ticks.slant
        else {"ha": "center"}
    )
    for value, label in zip(ticks.values, ticks.labels, strict=False):
        axes.text(value, -(TICK + PAD) / box.height, label, va="top", transform=place, **slant)


def _upright_ticks(axes: Axes, box: Box) -> None:
    ticks, place = box.y.ticks, axes.get_yaxis_transform()
    if not len(box.panel.y.names):
        _strokes(axes, segments(0, ticks.values, -TICK / box.width, ticks.values), place)
    line_step = LINE_HEIGHT * np.ptp(ticks.limits) / box.height
    for value, label in zip(ticks.values, ticks.labels, strict=False):
        lines = label.split("\n")
        for number, (line, colour) in enumerate(zip(lines, (INK, DIM), strict=False)):
            y = value + 0.95 * line_step * (number - (len(lines) - 1) / 2)
            axes.text(
                -(TICK + PAD) / box.width,
                y,
                line,
                ha="right",
                va="center_baseline",
                color=colour,
                transform=place,
            )


def _strokes(axes: Axes, line: Line, place: Transform) -> None:
    axes.add_artist(Line2D(floats(line.x), floats(line.y), color=INK, lw=0.5, transform=place, clip_on=False))


def _key(canvas: Figure, layout: Layout, entry: Entry) -> None:
    key, y = entry.key, 1 - entry.middle / layout.height
    start, end, text = (x / layout.width for x in (entry.left, entry.right, entry.right + PAD))
    if key.shape != "dot":
        width, style = 6 if key.shape == "patch" else 1.1, "--" if key.shape == "dashes" else "-"
        canvas.add_artist(Line2D([start, end], [y, y], color=key.look.colour, lw=width, ls=style))
    if key.shape in ("dot", "both"):
        canvas.add_artist(Line2D([(start + end) / 2], [y], **marker_style(key.look, 4)))
    canvas.text(text, y, key.text, va="center_baseline")
