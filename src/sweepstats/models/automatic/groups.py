"""The grouping columns: which are a sample of many groups, and which are too few to be one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.design import runs
from sweepstats.design.design import FEWEST_RANDOM_LEVELS, Design
from sweepstats.models.automatic.reasons import Reasons
from sweepstats.models.grouping import Grouping


@dataclass(frozen=True)
class Groups:
    given: tuple[Grouping, ...]
    """The user's columns that vary here."""
    random: tuple[Grouping, ...]
    """Those with enough levels to stand for others."""
    fixed: Grouping | None
    """The combinations of the rest."""
    finest: Grouping
    """The combinations of all of them; one level when there is none."""

    @property
    def crossed(self) -> list[Grouping]:
        """Every grouping that gets a random intercept."""
        return [*self.random, *([self.finest] if self.finest.parts else [])]


def choose_groups(design: Design, reasons: Reasons) -> Groups:
    """Groups that are nested in a factor stay random however few, as they are its only replicates."""
    data, given = design.data, list[Grouping]()
    for column in design.roles.groups:
        group = Grouping.of(data, column)
        twin = next((g for g in given if g.n_levels == group.n_levels == (g * group).n_levels), None)
        if group.n_levels < 2:
            reasons.drop(column, f"Only {group.levels[0]} was scored here.")
        elif twin:
            reasons.drop(column, f"It names the same groups as {twin.name}.")
        else:
            given.append(group)
    few = [g for g in given if g.n_levels < FEWEST_RANDOM_LEVELS and not _is_nested(g, design)]
    random = sorted((group for group in given if group not in few), key=lambda group: group.n_levels)
    fixed = _merged(few, data) if few else None
    finest = Grouping("", (), np.zeros(len(data), dtype=np.intp), data)
    for group in [*random, *([fixed] if fixed else [])]:
        if not runs.determines(finest.codes, group.codes):
            finest = group if runs.determines(group.codes, finest.codes) else finest * group
    return Groups(tuple(given), tuple(random), fixed, finest)


def free_name(wanted: str, data: pd.DataFrame) -> str:
    """A name for a grouping of ours that shadows none of the user's columns."""
    while wanted in data.columns:
        wanted += "_"
    return wanted


def _is_nested(group: Grouping, design: Design) -> bool:
    return any(
        len(factor.levels) < group.n_levels
        and runs.determines(group.codes, factor.codes[design.configuration])
        for factor in design.varying
    )


def _merged(groups: Sequence[Grouping], data: pd.DataFrame) -> Grouping:
    """One grouping for the combinations that occur, which stays of full rank however they cross or nest."""
    if len(groups) == 1:
        return groups[0]
    names = [group.name for group in groups]
    return Grouping.of(data, *names, name=free_name("_".join(names), data))
