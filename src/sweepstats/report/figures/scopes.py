"""An effect's two scopes: the groups that were scored, and groups in general."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sweepstats.arrays import Bools
from sweepstats.report.figures import marks
from sweepstats.report.figures.kind import View
from sweepstats.report.figures.marks import floats
from sweepstats.report.figures.style import INK, MAIN, Style
from sweepstats.tables.verdicts import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Scope:
    name: str
    prefix: str
    """Of its columns in the effects table."""
    verdicts: tuple[Verdict, ...]
    """Those that make the change clear in this scope."""
    style: Style

    def clear(self, effects: pd.DataFrame) -> Bools:
        return effects["verdict"].isin(self.verdicts).to_numpy()


_SCORED = Scope("these groups", "fixed_", (Verdict.CLEAR, Verdict.SCORED_GROUPS), Style(INK, "s"))
_GENERAL = Scope("in general", "", (Verdict.CLEAR,), MAIN)


def differ(effects: pd.DataFrame) -> bool:
    scored, general = floats(effects["fixed_conf_low"]), floats(effects["conf_low"])
    return bool((np.isfinite(scored) & ~np.isclose(scored, general, rtol=1e-6, atol=0)).any())


def shown(effects: pd.DataFrame) -> list[Scope]:
    return [_SCORED, _GENERAL] if differ(effects) else [_GENERAL]


def caption(view: View, effects: pd.DataFrame) -> str:
    text = " A filled marker is a clear change."
    if differ(effects):
        group = " and ".join(map(view.names.column, view.roles.groups)) or "group"
        text += (
            f" Squares average over each {group} that was scored; circles also allow for those that were not."
        )
    return text


def draw(ax: Axes, effects: pd.DataFrame, at: ArrayLike, scopes: list[Scope]) -> None:
    """Each effect in its row, in each of the scopes."""
    marks.zero_line(ax)
    for index, scope in enumerate(scopes):
        rows = floats(at) + marks.dodge(index, len(scopes)) * 1.25
        marks.intervals(ax, effects, rows, scope.style, scope.clear(effects), scope.prefix)
        if len(scopes) > 1:
            marks.key(ax, scope.name, scope.style)
