"""Where each panel and legend entry goes, from the measured text. Points, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from sweepstats.report.figures import fonts
from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import LINE_HEIGHT, WIDTHS
from sweepstats.report.figures.ticks import Ticks, limits, numeric_ticks

EDGE, GAP, TICK, PAD, SWATCH = 3.0, 9.0, 2.5, 2.0, 13.0
SLANT = 40
_SLANTED_ROOM = 62.0
_ROW = 11.0


@dataclass(frozen=True)
class Side:
    """One axis, ready to paint."""

    ticks: Ticks
    label: str
    offset: float
    """From the panel's edge to the label."""

    @property
    def depth(self) -> float:
        return self.offset + _height(self.label)


@dataclass(frozen=True)
class Box:
    panel: Panel
    left: float
    top: float
    width: float
    height: float
    x: Side
    y: Side
    title: str


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: Sequence[Box]
    legend: Sequence[tuple[Key, float, float]]
    """Each entry with its left end and its middle."""


def lay_out(chart: Chart, columns: int) -> Layout:
    width, panels = WIDTHS[columns], chart.panels
    across = min(chart.across or _across(len(panels), columns), len(panels))
    rows = [range(start, min(start + across, len(panels))) for start in range(0, len(panels), across)]
    usual = float(np.clip(0.62 * width / across, 80, 125))
    heights = [max(_panel_height(panels[i], usual) for i in row) for row in rows for _ in row]

    ends = [_ends(panels if chart.share_y else [panel], "y") for panel in panels]
    name_room = (0.42 if columns == 1 else 0.3) * width / (1 if chart.share_y else across)
    uprights = [_upright(p.y, e, h, name_room) for p, e, h in zip(panels, ends, heights, strict=True)]
    if chart.share_y:
        uprights = [_bare(side) if i % across else side for i, side in enumerate(uprights)]
    margins = [max(side.depth for side in uprights[column::across]) for column in range(across)]
    inner = (width - 2 * EDGE - sum(margins) - GAP * across) / across
    lefts = EDGE + np.cumsum(margins) + (inner + GAP) * np.arange(across)

    legend = _flow(chart.legend, width)
    top = legend[-1][2] + LINE_HEIGHT / 2 + 5 if legend else EDGE + 2
    boxes = []
    for row in rows:
        titles = [fonts.wrap(panels[i].title, inner + GAP) for i in row]
        top += max(_height(title) + 3 * bool(title) for title in titles)
        for i, left, title in zip(row, lefts, titles, strict=False):
            level = _level(panels[i].x, _ends([panels[i]], "x"), inner, left)
            boxes.append(Box(panels[i], left, top, inner, heights[i], level, uprights[i], title))
        top += heights[row[0]] + max(box.x.depth for box in boxes[row[0] :]) + GAP
    return Layout(width, top - GAP + EDGE, boxes, legend)


def _across(panels: int, columns: int) -> int:
    most = 2 * columns
    return ceil(panels / ceil(panels / most))


def _height(text: str) -> float:
    return LINE_HEIGHT * (text.count("\n") + 1) if text else 0.0


def _panel_height(panel: Panel, usual: float) -> float:
    row = _ROW + LINE_HEIGHT * any(panel.y.notes)
    return panel.height or (max(row * len(panel.y.names), 2 * _ROW) if len(panel.y.names) else usual)


def _ends(panels: Sequence[Panel], side: str) -> tuple[float, float]:
    values = [floats(getattr(mark, side)).ravel() for panel in panels for mark in panel.marks]
    return limits(getattr(panels[0], side), np.concatenate([[], *values]))


def _upright(axis: Axis, ends: tuple[float, float], length: float, room: float) -> Side:
    if axis.hidden:
        return Side(Ticks(ends), "", 0)
    if len(axis.names):
        names = fonts.shorten_all(axis.names, room)
        if any(axis.notes):
            notes = [fonts.shorten(note, room) for note in axis.notes]
            names = ["\n".join(filter(None, lines)) for lines in zip(names, notes, strict=True)]
        step = ceil(len(names) * LINE_HEIGHT / length)
        ticks = Ticks((ends[1], ends[0]), range(0, len(names), step), names[::step])
    else:
        ticks = numeric_ticks(axis, ends, length, lambda _: LINE_HEIGHT)
    widest = max(map(fonts.width, ticks.labels), default=0)
    return Side(ticks, fonts.wrap(axis.label, length + 6), TICK + 2 * PAD + widest + 1)


def _bare(side: Side) -> Side:
    return Side(replace(side.ticks, labels=()), "", TICK)


def _level(axis: Axis, ends: tuple[float, float], length: float, left: float) -> Side:
    if axis.hidden:
        return Side(Ticks(ends), "", 0)
    if len(axis.names):
        ticks = _categories(axis.names, ends, length, left)
    else:
        ticks = _inside(numeric_ticks(axis, ends, length, fonts.width), axis.log, length)
    depth = LINE_HEIGHT
    if ticks.slanted:
        depth = max(map(fonts.width, ticks.labels)) * np.sin(np.radians(SLANT)) + 0.8 * LINE_HEIGHT
    return Side(ticks, fonts.wrap(axis.label, length + GAP), TICK + 2 * PAD + depth)


def _categories(names: Sequence[str], ends: tuple[float, float], length: float, left: float) -> Ticks:
    slot = length / len(names)
    labels = fonts.shorten_all(names, float("inf"))
    if max(map(fonts.width, labels)) <= slot - 2:
        return Ticks(ends, range(len(names)), labels)
    step = ceil(LINE_HEIGHT / np.sin(np.radians(SLANT)) / slot / 1.1)
    room = min(_SLANTED_ROOM, (min(left, 36) + slot / 2 - EDGE) / np.cos(np.radians(SLANT)))
    return Ticks(ends, range(0, len(names), step), fonts.shorten_all(names, room)[::step], slanted=True)


def _inside(ticks: Ticks, log: bool, length: float) -> Ticks:
    """Widen the range until no label reaches more than half the gap beyond the panel."""
    if not ticks.labels:
        return ticks
    place = np.log10 if log else np.asarray
    low, high = place(ticks.limits)
    first, last = place([ticks.values[0], ticks.values[-1]])
    before, after = ((fonts.width(ticks.labels[i]) - GAP) / 2 / length for i in (0, -1))
    for _ in range(3):
        low, high = min(low, first - before * (high - low)), max(high, last + after * (high - low))
    return replace(ticks, limits=(10**low, 10**high) if log else (low, high))


def _flow(keys: Sequence[Key], width: float) -> list[tuple[Key, float, float]]:
    """The legend in centred lines of about equal length."""
    if not keys:
        return []
    room = width - 2 * EDGE
    texts = fonts.shorten_all([key.text for key in keys], 150 if len(keys) <= 6 else 90)
    sizes = np.array([SWATCH + PAD + fonts.width(text) + GAP for text in texts])
    splits = (np.array_split(np.arange(len(keys)), count) for count in range(1, len(keys) + 1))
    lines = next(split for split in splits if all(sizes[line].sum() - GAP <= room for line in split))
    placed = []
    for number, line in enumerate(lines):
        lefts = (width - sizes[line].sum() + GAP) / 2 + np.cumsum(sizes[line]) - sizes[line]
        middle = EDGE + (number + 0.5) * (LINE_HEIGHT + 1)
        placed += [
            (replace(keys[i], text=texts[i]), left, middle) for i, left in zip(line, lefts, strict=True)
        ]
    return placed
