"""A figure, described in the data's units and with the user's labels as they are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sweepstats.report.figures.marks import Mark
from sweepstats.report.figures.style import PLAIN, Look


@dataclass(frozen=True)
class Axis:
    label: str = ""
    log: bool = False
    zero_at: float | None = None
    """The place on a log axis that stands for 0."""
    levels: Sequence[float] = ()
    """The settings that were run. They are the ticks, in place of round numbers."""
    names: Sequence[str] = ()
    """Categories at 0, 1, 2, …, from the left or from the top."""
    notes: Sequence[str] = ()
    """A second line under each name of a vertical axis, such as its unit."""
    limits: tuple[float | None, float | None] = (None, None)
    """By default, the marks and a margin."""
    percent: bool = False
    hidden: bool = False


@dataclass(frozen=True)
class Key:
    """One entry of the legend."""

    text: str
    look: Look = PLAIN
    shape: Literal["dot", "line", "dashes", "both", "patch"] = "dot"


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    """Painted in this order."""
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    height: float | None = None
    """In points. By default it follows the width, or the number of names."""
    legend: Sequence[Key] = ()
    """Keys that hold for this panel only; they stand under its title."""


@dataclass(frozen=True)
class Chart:
    panels: Sequence[Panel]
    legend: Sequence[Key] = ()
    across: int | None = None
    """Panels in a row. By default as many as stay readable."""
    share_y: bool = False
    """One vertical axis for all panels, labelled at the start of each row."""
