"""Legends of the labelled artists, wrapped to fit. Each function gives the height taken, in points."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sweepstats.report.figures import text
from sweepstats.report.figures.style import LINE_HEIGHT

_HANDLE, _MARGIN = 24.0, 7.0


def above(figure: Figure, width: float) -> float:
    """One legend for the panels that have none of their own, in as many columns as fit."""
    entries = {k: v for ax in figure.axes if ax.get_legend() is None for k, v in _entries(ax).items()}
    if not entries:
        return 0
    labels = [text.wrap(label, width - 2 * _HANDLE) for label in entries]
    widths = [text.width(label) + _HANDLE for label in labels]
    fitting = (n for n in range(len(labels), 0, -1) if sum(map(max, np.array_split(widths, n))) <= width)
    columns = next(fitting, 1)
    figure.legend(entries.values(), labels, loc="outside upper center", ncols=columns)
    lines = np.array_split([text.lines(label) + 0.25 for label in labels], columns)
    return LINE_HEIGHT * max(map(sum, lines)) + _MARGIN


def beside(ax: Axes, title: str, room: float) -> float:
    entries = _entries(ax)
    title, labels = text.wrap(title, room + _HANDLE / 2), [text.wrap(label, room) for label in entries]
    ax.legend(
        entries.values(), labels, title=title, loc="center left", bbox_to_anchor=(1, 0.5), alignment="left"
    )
    return LINE_HEIGHT * sum(text.lines(label) + 0.3 for label in [title, *labels])


def _entries(ax: Axes) -> dict[str, Artist]:
    """Matplotlib's own list would also leave out a user's label that starts with an underscore."""
    labelled = {str(artist.get_label() or ""): artist for artist in (*ax.lines, *ax.collections, *ax.patches)}
    return {k: v for k, v in labelled.items() if k and not k.startswith(("_child", "_nolegend_"))}
