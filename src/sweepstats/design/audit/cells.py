"""Combinations that were never run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sweepstats import wording
from sweepstats.arrays import Bools
from sweepstats.design import runs
from sweepstats.design.audit.findings import Finding, at
from sweepstats.design.design import Design
from sweepstats.design.factor import Factor
from sweepstats.design.runs import cross
from sweepstats.design.subgrids import Subgrid


@dataclass(frozen=True)
class Gap:
    """`empty`: (levels of `first`, levels of `second`), the pairs of levels that no run has."""

    first: Factor
    second: Factor
    empty: Bools

    @property
    def of_lone_levels(self) -> bool:
        """Whether it comes only from levels that were run once, which have a finding of their own."""
        return not self.empty[
            np.ix_(np.bincount(self.first.codes) > 1, np.bincount(self.second.codes) > 1)
        ].any()


def find_gaps(design: Design) -> list[Gap]:
    """The pairs of factors with empty cells, widest first. In a search, only those beyond chance."""
    pairs = list(combinations([f for f in design.varying if f.stepped and len(f.levels) <= 200], 2))
    gaps = []
    for first, second in pairs:
        if runs.determines(first.codes, second.codes) or runs.determines(second.codes, first.codes):
            continue
        counts = cross(first.codes, second.codes)
        empty = counts == 0
        if first.name in design.conditions or second.name in design.conditions:
            # A setting that does not apply leaves no gap.
            both = counts[: first.n_given, : second.n_given] > 0
            empty[:] = False
            empty[: first.n_given, : second.n_given] = ~both & np.outer(both.any(axis=1), both.any(axis=0))
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0))[empty] / design.n_configurations
        expected *= design.n_draws / design.n_configurations
        # By chance, these cells stay empty with probability exp(-expected), and could have been any others.
        beyond_chance = expected.sum() > np.log(100 * len(pairs)) + min(
            empty.sum() * np.log(empty.size), np.log(2) * sum(empty.shape) + expected.size / 2
        )
        if empty.any() and (design.is_planned or beyond_chance):
            gaps.append((expected.sum(), Gap(first, second, empty)))
    return [gap for _, gap in sorted(gaps, key=lambda item: -item[0])]


def empty_cells(design: Design, gaps: Sequence[Gap], subgrids: Sequence[Subgrid]) -> Iterator[Finding]:
    missing = design.n_cells - design.n_configurations
    total = f"{missing:,} of {design.n_cells:,} combinations {'is' if missing == 1 else 'are'} missing"
    names = wording.listing(subgrid.name for subgrid in subgrids)
    safe = f"Sub-grids {names} need" if len(subgrids) > 1 else f"Sub-grid {names} needs"
    verb = "scored" if len(design.failed) or len(design.stopped) else "run"  # a gap may have been tried
    for index, gap in enumerate([*gaps[:1], *(gap for gap in gaps[1:] if not gap.of_lone_levels)]):
        first, second, words = _describe(gap, verb)
        size = f" ({total})" if index == 0 and design.is_grid else ""
        remedy = "Running a few of the missing combinations would test that."
        yield Finding(
            "empty_cells",
            "warning",
            (gap.first.name, gap.second.name),
            f"{words}{size}, so we cannot tell whether {first} acts the same at the other levels of "
            f"{second}. " + (f"{safe} no such assumption. " if subgrids and index == 0 else "") + remedy,
        )
    if not gaps and design.is_grid and missing and not design.conditions:
        yield Finding(
            "empty_cells",
            "note",
            [axis.name for axis in design.axes],
            f"{total}, though every two levels were run together. Main effects and interactions of two "
            "factors lose only precision, unless the missing runs would have scored unlike the rest. "
            + (f"{safe} no such assumption." if subgrids else "Run them to complete the grid."),
        )


def one_at_a_time(design: Design) -> Iterator[Finding]:
    """Levels that were tried once, as a change to another run."""
    if len(design.axes) < 2:
        return
    lone = {}
    for factor in design.axes:
        once = np.bincount(factor.codes)[factor.codes] == 1
        if once.any():
            rest = runs.combine((f.codes for f in design.axes if f is not factor), design.n_configurations)
            changed = once & (np.bincount(rest)[rest] > 1) & (factor.codes < factor.n_given)
            if changed.any() and factor.stepped:
                lone[factor.name] = at(factor, np.sort(factor.codes[changed]))
    if lone:
        shown = "; ".join(list(lone.values())[:4]) + ("; and more" if len(lone) > 4 else "")
        yield Finding(
            "one_at_a_time",
            "warning" if len(lone) > 1 else "note",
            list(lone),
            "Some levels were tried in a single configuration, with the other settings held fixed "
            f"({shown}). What they did rests on that one result, and may not hold at other settings. Repeat "
            "them with a second combination of the other settings.",
        )


def _describe(gap: Gap, verb: str) -> tuple[str, str, str]:
    """The plainest sentence for a gap, after the names of its subject and of the other factor."""
    options = []
    for first, second, empty in ((gap.first, gap.second, gap.empty), (gap.second, gap.first, gap.empty.T)):
        patterns, which = np.unique(empty, axis=0, return_inverse=True)
        largest = int(np.argmax(patterns.sum(axis=1) * np.bincount(which)))
        subjects, never = np.flatnonzero(which == largest), patterns[largest]
        only = (~never).sum() <= never.sum()
        others = np.flatnonzero(cross(first.codes, second.codes)[subjects].any(axis=0) if only else never)
        words = f"{at(first, subjects)} {'was' if len(subjects) == 1 else 'were'} "
        words += (
            f"only {verb} at {at(second, others)}" if only else f"never {verb} at {at(second, others, 'or')}"
        )
        covered = len(subjects) * never.sum()
        if rest := int(empty.sum() - covered):
            pairs = wording.count(rest, "more pair of their values was", "more pairs of their values were")
            words += f", and {pairs} never {verb}"
        options.append(((-covered, not only, len(others)), (first.name, second.name, words)))
    return min(options)[1]
