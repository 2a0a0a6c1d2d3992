"""Where each panel and legend entry goes, from the measured text. Points, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import ceil

import numpy as np

from sweepstats.arrays import Floats
from sweepstats.report.figures import lettering
from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import LINE_HEIGHT, WIDTHS
from sweepstats.report.figures.ticks import Ticks, limits, numeric_ticks

EDGE, GAP, TICK, PAD, SWATCH = 3.0, 11.0, 2.5, 2.0, 13.0
_SLANTS, _SLANTED_ROOM = (40, 60, 75), 90.0
_ROW = 11.0
_KEY_GAP, _KEY_LINE = 7.0, LINE_HEIGHT + 1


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
    title_offset: float


@dataclass(frozen=True)
class Entry:
    """A key of a legend, and where its swatch is."""

    key: Key
    left: float
    right: float
    middle: float


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: Sequence[Box]
    legend: Sequence[Entry]


def lay_out(chart: Chart, columns: int) -> Layout:
    width, panels = WIDTHS[columns], chart.panels
    across = min(chart.across or _across(len(panels), columns), len(panels))
    rows = [range(start, min(start + across, len(panels))) for start in range(0, len(panels), across)]
    usual = float(np.clip(0.62 * width / across, 80, 125))
    heights = [max(_panel_height(panels[i], usual) for i in row) for row in rows for _ in row]

    ends = [_ends(panels if chart.share_y else [panel], "y") for panel in panels]
    name_room = 0.44 * width / (1 if chart.share_y else across)
    name_room = min(name_room, 170 if across == 1 else 135)
    uprights = [_upright(p.y, e, h, name_room) for p, e, h in zip(panels, ends, heights, strict=True)]
    if chart.share_y:
        uprights = [_bare(side) if i % across else side for i, side in enumerate(uprights)]
    margins = [max(side.depth for side in uprights[column::across]) for column in range(across)]
    inner = (width - 2 * EDGE - sum(margins) - GAP * across) / across
    lefts = EDGE + np.cumsum(margins) + (inner + GAP) * np.arange(across)

    legend = _flow(chart.legend, EDGE, EDGE, width - 2 * EDGE)
    top = EDGE + _flow_height(legend) + (4 if legend else 2)
    boxes = []
    for row in rows:
        titles = [lettering.wrap(panels[i].title, inner + GAP) for i in row]
        top += max(_height(title) + 3 * bool(title) for title in titles)
        keys = [_flow(panels[i].legend, left, top - 2, inner) for i, left in zip(row, lefts, strict=False)]
        legend += chain.from_iterable(keys)
        top += (keys_height := max(map(_flow_height, keys)))
        for i, left, title in zip(row, lefts, titles, strict=False):
            level = _level(panels[i].x, _ends([panels[i]], "x"), inner, left)
            boxes.append(
                Box(panels[i], left, top, inner, heights[i], level, uprights[i], title, keys_height + 4)
            )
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
        names = lettering.shorten_all(axis.names, room)
        if any(axis.notes):
            notes = [lettering.shorten(note, room) for note in axis.notes]
            names = ["\n".join(filter(None, lines)) for lines in zip(names, notes, strict=True)]
        step = ceil(len(names) * LINE_HEIGHT / length)
        ticks = Ticks((ends[1], ends[0]), range(0, len(names), step), names[::step])
    else:
        ticks = numeric_ticks(axis, ends, length, lambda _: LINE_HEIGHT)
    widest = max(map(lettering.width, ticks.labels), default=0)
    return Side(ticks, lettering.wrap(axis.label, length + 6), TICK + 2 * PAD + widest + 1)


def _bare(side: Side) -> Side:
    return Side(replace(side.ticks, labels=()), "", TICK)


def _level(axis: Axis, ends: tuple[float, float], length: float, left: float) -> Side:
    if axis.hidden:
        return Side(Ticks(ends), "", 0)
    if len(axis.names):
        ticks = _categories(axis.names, ends, length, left)
    else:
        for _ in range(2):  # making room for the outer labels brings the inner ones closer
            ticks = _inside(numeric_ticks(axis, ends, length, lettering.width), axis.log, length)
            ends = ticks.limits
    depth = LINE_HEIGHT
    if ticks.slant:
        depth = max(map(lettering.width, ticks.labels)) * np.sin(np.radians(ticks.slant)) + 0.8 * LINE_HEIGHT
    return Side(ticks, lettering.wrap(axis.label, length + GAP), TICK + 2 * PAD + depth)


def _categories(names: Sequence[str], ends: tuple[float, float], length: float, left: float) -> Ticks:
    slot = length / len(names)
    labels = lettering.shorten_all(names, float("inf"))
    widths = np.array([0, *map(lettering.width, labels), 0])
    if (widths[1:] + widths[:-1]).max() / 2 <= slot - 2.5 and widths.max() <= slot + 5:
        return Ticks(ends, range(len(names)), labels)
    # The flattest angle at which the names fit without reaching far to the panel's left.
    for slant in _SLANTS:
        room = min(_SLANTED_ROOM, (min(left, 34) + slot / 2 - 2 * EDGE) / np.cos(np.radians(slant)))
        step = ceil(LINE_HEIGHT / np.sin(np.radians(slant)) / slot / 1.1)
        if step == 1 and widths.max() <= room:
            break
    return Ticks(ends, range(0, len(names), step), lettering.shorten_all(names, room)[::step], slant)


def _inside(ticks: Ticks, log: bool, length: float) -> Ticks:
    """Widen the range until no label reaches the middle of the gap beside the panel."""
    if not ticks.labels:
        return ticks
    place = np.log10 if log else np.asarray
    low, high = place(ticks.limits)
    first, last = place([ticks.values[0], ticks.values[-1]])
    before, after = ((lettering.width(ticks.labels[i]) - GAP + 4) / 2 / length for i in (0, -1))
    for _ in range(3):
        low, high = min(low, first - before * (high - low)), max(high, last + after * (high - low))
    return replace(ticks, limits=(10**low, 10**high) if log else (low, high))


def _flow(keys: Sequence[Key], left: float, top: float, room: float) -> list[Entry]:
    """A legend in centred lines of about equal length."""
    if not keys:
        return []
    longest = min(room - SWATCH - PAD - 1, 150 if len(keys) <= 6 else 90)
    texts = lettering.shorten_all([key.text for key in keys], longest)
    swatches = [SWATCH / 2 if key.shape == "dot" else SWATCH for key in keys]
    sizes = np.array([lettering.width(text) for text in texts]) + swatches + PAD + _KEY_GAP
    count = len(_fill(sizes, room))
    lines = next(
        lines for limit in np.linspace(room / 2, room, 20) if len(lines := _fill(sizes, limit)) == count
    )
    entries = []
    for number, line in enumerate(lines):
        starts = left + (room - sizes[line].sum() + _KEY_GAP) / 2 + np.cumsum(sizes[line]) - sizes[line]
        for i, start in zip(line, starts, strict=True):
            key = replace(keys[i], text=texts[i])
            entries.append(Entry(key, start, start + swatches[i], top + (number + 0.5) * _KEY_LINE))
    return entries


def _fill(sizes: Floats, room: float) -> list[list[int]]:
    lines: list[list[int]] = [[0]]
    for index in range(1, len(sizes)):
        if sizes[[*lines[-1], index]].sum() - _KEY_GAP > room:
            lines.append([])
        lines[-1].append(index)
    return lines


def _flow_height(entries: Sequence[Entry]) -> float:
    return entries[-1].middle - entries[0].middle + _KEY_LINE if entries else 0.0
