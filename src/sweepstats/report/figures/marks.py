"""The marks that several figures share, drawn with the Axes' own methods."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Bools, Floats
from sweepstats.report.figures.style import GREY, PLAIN, WHITE, Style
from sweepstats.tables.verdicts import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_VECTOR_DOTS = 250
_ANOTHER_AXIS = 20


def floats(values: Any) -> Floats:
    if isinstance(values, pd.Series):
        return values.to_numpy(dtype=float, na_value=np.nan)
    return np.asarray(values, dtype=float)


def percent(share: float, position: float | None = None) -> str:
    return f"{100 * share:.4g}%"


def cloud(ax: Axes, x: ArrayLike, y: ArrayLike, colour: str = "#555555", among: int = 0) -> None:
    """The data under a fit. Many points, here or `among` all, are smaller, paler and stored as an image."""
    x = floats(x)
    count = among or len(x)
    size, alpha = np.interp(np.log1p(count), np.log([30, 1500]), [2.8, 1.4]), 0.55 if count < 100 else 0.35
    dense = count > MOST_VECTOR_DOTS
    ax.plot(x, floats(y), "o", color=colour, ms=size, mew=0, alpha=alpha, zorder=1.5, rasterized=dense)


def dots(
    ax: Axes, x: ArrayLike, y: ArrayLike, style: Style = PLAIN, filled: ArrayLike = True, **options: Any
) -> None:
    x, y = floats(x), floats(y)
    filled = np.broadcast_to(filled, x.shape)
    for among, face in ((filled, style.colour), (~filled, WHITE)):
        if among.any():
            ax.plot(x[among], y[among], style.marker, color=style.colour, mfc=face, zorder=3, **options)


def intervals(
    ax: Axes,
    rows: pd.DataFrame,
    at: ArrayLike,
    style: Style = PLAIN,
    filled: ArrayLike = True,
    prefix: str = "",
    vertical: bool = False,
) -> None:
    """Estimates with their intervals. `rows` has `estimate`, `conf_low` and `conf_high`, after `prefix`."""
    low, estimate, high = (floats(rows[prefix + name]) for name in ("conf_low", "estimate", "conf_high"))
    at, gap = floats(at), np.full(len(rows), np.nan)
    bars = np.column_stack([low, high, gap]).ravel(), at.repeat(3)
    ax.plot(*(bars[::-1] if vertical else bars), color=style.colour)
    x, y = (at, estimate) if vertical else (estimate, at)
    dots(ax, x, y, style, filled)


def coloured_intervals(
    ax: Axes,
    rows: pd.DataFrame,
    at: ArrayLike,
    colours: Sequence[str],
    filled: ArrayLike = True,
    prefix: str = "",
    marker: str = "o",
) -> None:
    """Like `intervals`, with a colour for each row."""
    low, estimate, high = (floats(rows[prefix + name]) for name in ("conf_low", "estimate", "conf_high"))
    ax.hlines(at, low, high, colors=list(colours))
    faces = np.where(filled, colours, WHITE)
    ax.scatter(estimate, at, marker=marker, facecolors=faces, edgecolors=colours, linewidths=0.8, zorder=3)


def by_magnitude(rows: pd.DataFrame, term: str) -> list[pd.DataFrame]:
    """Rows that can share an axis. Unscaled factors can have coefficients of 1e-5 and of 10."""
    reach = rows[["estimate", "conf_low", "conf_high"]].abs().max(axis=1).groupby(rows[term]).max()
    reach = reach[reach > 0].sort_values(ascending=False)
    axis = (reach.shift() / reach > _ANOTHER_AXIS).cumsum()
    return [part for _, part in rows.groupby(rows[term].map(axis).fillna(0), sort=False)]


def filled_by_verdict(rows: pd.DataFrame) -> Bools:
    """Which markers to fill. A fit on its own, outside an analysis, stores no verdicts: then all."""
    return (rows["verdict"].isna() | (rows["verdict"] == Verdict.CLEAR)).to_numpy(dtype=bool)


def strokes(ax: Axes, lines: Iterable[tuple[Floats, Floats]], **options: Any) -> None:
    """Many lines of one style, as one artist."""
    joined = [np.column_stack([np.append(x, np.nan), np.append(y, np.nan)]) for x, y in lines]
    if joined:
        ax.plot(*np.concatenate(joined).T, **options)


def zero_line(ax: Axes) -> None:
    ax.axvline(0, color=GREY, lw=0.5, zorder=1)


def key(ax: Axes, label: str, style: Style = PLAIN, filled: bool = True, **options: Any) -> None:
    """An entry of the legend."""
    face = style.colour if filled else WHITE
    options = {"marker": style.marker, "ls": ""} | options
    ax.plot([], [], label=label, color=style.colour, mfc=face, **options)


def fill_keys(ax: Axes, filled: ArrayLike, yes: str, no: str, style: Style) -> None:
    """The legend's entries for those of the filled and open markers that were drawn."""
    for label, value in ((yes, True), (no, False)):
        if (np.asarray(filled) == value).any():
            key(ax, label, style, value)


def dodge(index: int, count: int) -> float:
    """The offset of one of `count` series that share a row."""
    return (index - (count - 1) / 2) / (count + 1.2)


def jitter(count: int, reach: float = 0.2, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).uniform(-reach, reach, count)
