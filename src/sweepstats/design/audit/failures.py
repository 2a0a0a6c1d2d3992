"""Runs that failed or are missing, and whether they gather at some settings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design import runs
from sweepstats.design.audit.cells import Gap
from sweepstats.design.audit.findings import Finding, at
from sweepstats.design.layout import Factor, Layout, cross
from sweepstats.design.subgrids import Subgrid
from sweepstats.roles import Roles

_COST = (
    "The scores that remain there are the survivors, so those settings look better than they are. Narrow "
    "the range with `where`, or give the lost runs their worst plausible score, and report how many were "
    "lost."
)


@dataclass(frozen=True)
class _Cluster:
    factor: Factor
    region: Bools
    inside: float
    outside: float


def losses(
    data: pd.DataFrame,
    roles: Roles,
    layout: Layout,
    failed: pd.DataFrame,
    gaps: Sequence[Gap],
    subgrids: Sequence[Subgrid],
) -> list[Finding]:
    """At most one finding: a cluster of failed runs, else one of missing runs, else the count of failures."""
    known = list(_failed_runs(data, roles, failed))
    if any(finding.risky for finding in known):
        return known
    return list(_missing_runs(data, roles, layout, gaps, subgrids)) or known


def _failed_runs(data: pd.DataFrame, roles: Roles, failed: pd.DataFrame) -> Iterator[Finding]:
    """Among the runs that are known to have given no score."""
    known = [name for name in roles.factors if name in failed and failed[name].notna().any()]
    if failed.empty or not known:
        return
    trial = [*known, *(name for name in [roles.replicate] if name and name in failed)]
    done = runs.distinct(data, [*roles.factors, *filter(None, [roles.replicate])])
    lost = failed
    if any(group in failed for group in roles.groups):  # A run that lacks only some scores has not failed.
        both = pd.concat([done[trial], failed[trial]], ignore_index=True).infer_objects()
        first = runs.first_rows(runs.codes(both, trial))
        if (lost := both.take(first[first >= len(done)])).empty:
            return
    tried = pd.concat([lost[known], done[known]], ignore_index=True).infer_objects()
    layout = Layout.of(tried, known, {})
    factors = [replace(factor, codes=factor.codes[layout.run]) for factor in layout.varying]
    total = f"{len(lost):,} of {len(tried):,} runs failed or gave no score"
    if clusters := _clusters(factors, (np.arange(len(tried)) < len(lost)).astype(float)):
        yield _finding(clusters, f"{total}, and they cluster", _COST)
    else:
        yield Finding(
            "failed_runs",
            "note",
            (),
            f"{total}, with no clear pattern in their settings. That costs only precision, unless they "
            "would have scored badly. Report how many were lost.",
        )


def _missing_runs(
    data: pd.DataFrame, roles: Roles, layout: Layout, gaps: Sequence[Gap], subgrids: Sequence[Subgrid]
) -> Iterator[Finding]:
    """Among the scores that the design implies and the data lack.

    Whole blocks of a grid are left out on purpose. Scattered holes are what failures look like.
    """
    factors, share = layout.varying, _missing_share(data, roles, layout)
    covered = np.any([subgrid.mask(layout.settings) for subgrid in subgrids], axis=0)
    if layout.axes and layout.is_grid and not layout.conditions and np.mean(covered) < 1:
        holes = _holes(layout, gaps)
        axes = zip(layout.axes, holes, strict=True)
        factors = [replace(axis, codes=np.concatenate([axis.codes, more])) for axis, more in axes]
        share = np.concatenate([share, np.ones(holes.shape[1])])
    clusters = [c for c in _clusters(factors, share, sure=True) if c.outside <= 0.5]
    if clusters:
        lead = f"{share.mean():.0%} of the scores that this design implies are missing, and they cluster"
        lead = f"Empty cells aside, {lead}" if gaps else lead
        yield _finding(clusters, lead, f"That is the pattern of runs that diverged or crashed. {_COST}")


def _missing_share(data: pd.DataFrame, roles: Roles, layout: Layout) -> Floats:
    """Each run's share of missing scores; none where a factor's level decides how many a run gets."""
    scored = [*roles.groups, *filter(None, [roles.replicate])]
    cell = runs.combine([layout.run, runs.codes(data, scored)], len(data))
    counts = np.bincount(layout.run[runs.first_rows(cell)])
    if any(factor.stepped and runs.determines(factor.codes, counts) for factor in layout.varying):
        return np.zeros(layout.n_runs)
    return np.maximum(1 - counts / np.quantile(counts, 0.8, method="higher"), 0)


def _holes(layout: Layout, gaps: Sequence[Gap]) -> Ints:
    """The grid's missing cells outside its gaps, as level numbers: (axes, cells)."""
    absent = np.ones([len(axis.levels) for axis in layout.axes], dtype=bool)
    absent[tuple(axis.codes for axis in layout.axes)] = False
    holes = dict(zip((axis.name for axis in layout.axes), np.nonzero(absent), strict=True))
    planned = np.zeros(absent.sum(), dtype=bool)
    for gap in gaps:
        if gap.first.name in holes and gap.second.name in holes:
            planned |= gap.empty[holes[gap.first.name], holes[gap.second.name]]
    return np.array(list(holes.values()))[:, ~planned]


def _clusters(factors: Sequence[Factor], share: Floats, sure: bool = False) -> list[_Cluster]:
    """The factors with a range of levels at which losses gather, clearest first.

    share: (runs,), how much of each was lost. `sure` asks for stronger evidence.
    """
    middle = np.median(share)
    lost = share > middle if middle < share.max() else share > share.min()
    if lost.sum() < 2:
        return []
    found = []
    for factor in factors:
        regions = _regions(factor)
        kept, gone = (regions @ cross(factor.codes, lost.astype(np.intp)).astype(float)).T
        excess = (gone - (kept + gone) * lost.mean()) / np.sqrt((kept + gone) * (len(lost) - kept - gone) + 1)
        best = int(np.argmax(excess))
        within = regions[best][factor.codes]
        p_value = _hypergeometric_tail(len(lost), int(lost.sum()), int(within.sum()), int(gone[best]))
        adjusted = p_value * len(factors) * min(len(regions), 2 * lost.sum(), 10)
        # A few failures can never be significant, but it is plain to see when they are all in one place.
        plain = gone[best] == lost.sum() and (p_value < 0.02 or (kept[best] == 0 and factor.stepped))
        if (adjusted < 0.01 if sure else adjusted < 0.05 or plain) and not within.all():
            inside, outside = float(share[within].mean()), float(share[~within].mean())
            if inside - outside >= 0.1 or inside >= 3 * outside:
                found.append((excess[best], _Cluster(factor, regions[best], inside, outside)))
    found.sort(key=lambda item: -item[0])
    return [cluster for excess, cluster in found[:3] if excess >= found[0][0] / 2]


def _regions(factor: Factor) -> Bools:
    """Candidate sets of levels, (sets, levels): a numeric factor's two ends, or any one level."""
    position = np.arange(len(factor.levels))
    if not factor.numeric:
        return position == np.argsort(-np.bincount(factor.codes), kind="stable")[:200, None]
    cuts = np.unique(np.linspace(1, max(factor.n_given - 1, 1), 200).astype(int))[:, None]
    return np.vstack([(position >= cuts) & (position < factor.n_given), position < cuts])


def _name(factor: Factor, region: Bools) -> str:
    positions = np.flatnonzero(region)
    if not factor.numeric:
        return at(factor, positions)
    end, edge, side = ("high", positions[0], "above") if positions[0] else ("low", positions[-1], "below")
    value = wording.level(factor.levels[edge]) if factor.stepped else wording.number(factor.levels[edge])
    return f"{end} {factor.name}, {value}" + (f" and {side}" if len(positions) > 1 else "")


def _hypergeometric_tail(total: int, marked: int, drawn: int, seen: int) -> float:
    """The chance of `seen` or more marked ones in a random draw. Written out, as SciPy is slow to import."""
    log_factorial = np.concatenate([[0], np.log(np.arange(1, total + 1)).cumsum()])
    hits = np.arange(max(0, drawn + marked - total), min(marked, drawn) + 1)
    counts = np.array([hits, marked - hits, drawn - hits, total - marked - drawn + hits])
    log_odds = -log_factorial[counts].sum(axis=0)
    odds = np.exp(log_odds - log_odds.max())
    return float(odds[hits >= seen].sum() / odds.sum())


def _finding(clusters: Sequence[_Cluster], lead: str, cost: str) -> Finding:
    places = [
        f"at {_name(c.factor, c.region)} ({c.inside:.0%} lost, against {c.outside:.0%} elsewhere)"
        for c in clusters
    ]
    message = f"{lead} {wording.listing(places)}. {cost}"
    risky = {c.factor.name: [c.factor.levels[i] for i in np.flatnonzero(c.region)] for c in clusters}
    return Finding("failures_cluster", "warning", list(risky), message, risky)
