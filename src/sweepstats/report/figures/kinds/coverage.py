"""The map of what was run: every cell of a small grid, or else the least even pairs of factors."""

from dataclasses import dataclass
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.report.figures.chart import Axis, Chart, Key, Panel
from sweepstats.report.figures.kind import Kind, Offer, View, columns_for, cut_note, split
from sweepstats.report.figures.marks import Cloud, Dots, Mark, boxes, floats
from sweepstats.report.figures.settings import Setting
from sweepstats.report.figures.style import GREY, INK, PALE, RED, SHADES, Look, subset_look
from sweepstats.tables.design import COVERAGE

MOST_LEVELS, MOST_FACETS, MOST_PAIRS = 12, 8, 6
_FAILED, _NOT_RUN = Look(RED, "x"), Look(PALE, hollow=True)
_SHARED = [("#332288", "o"), ("#56b4e9", "v"), ("#882255", "P"), ("#999933", "h")]
"""For the runs that several sub-grids hold."""


@dataclass(frozen=True)
class _Factor:
    """One factor's value in each run."""

    name: str
    levels: list[str]
    codes: Ints
    rows: pd.DataFrame

    @property
    def continuous(self) -> bool:
        return len(self.levels) > MOST_LEVELS and bool(self.rows["value"].notna().any())


def _levels(view: View) -> list[int]:
    return sorted(view.rows(COVERAGE).groupby("factor")["level"].nunique().loc[lambda n: n > 1], reverse=True)


def _is_small(levels: list[int]) -> bool:
    return levels[0] <= MOST_LEVELS and prod(levels[2:]) <= MOST_FACETS and len(levels) <= 4


def _offers(view: View) -> list[Offer]:
    if len(levels := _levels(view)) < 2:
        return []
    if _is_small(levels):
        wide = prod(levels[2:]) > 2 or levels[0] * prod(levels[2:]) > MOST_LEVELS
        return [Offer("The combinations of settings that were run.", 1 + wide)]
    pairs = len(levels) * (len(levels) - 1) // 2
    caption = "The runs, by two factors at a time: a dot for each, or cells that darken with their number."
    return [Offer(caption + cut_note(MOST_PAIRS, pairs, "pairs", "covered least evenly"), columns_for(pairs))]


def _chart(view: View) -> Chart:
    factors = []
    for name, rows in split(view.rows(COVERAGE).sort_values("run", kind="stable"), "factor").items():
        levels = pd.Index(rows.sort_values(["value", "level"])["level"].fillna("blank").unique())
        if len(levels) > 1:
            factors.append(
                _Factor(name, levels.tolist(), levels.get_indexer(rows["level"].fillna("blank")), rows)
            )
    runs = factors[0].rows
    failed = runs["failed"].to_numpy(dtype=bool, na_value=False) & ~(floats(runs["n_scores"].fillna(0)) > 0)
    if _is_small(_levels(view)):
        return _cells(factors, runs["subsets"].fillna("").to_numpy(), failed)
    return _pairs(view, factors, failed)


def _cells(factors: list[_Factor], subsets: np.ndarray, failed: Bools) -> Chart:
    across, up, *rest = sorted(factors, key=lambda factor: -len(factor.levels))
    classes = [(key, (subsets == name) & ~failed) for name, key in _subset_keys(subsets[~failed]).items()]
    classes.append((Key("failed", _FAILED), failed))
    x, y = Axis(across.name, names=across.levels), Axis(up.name, names=up.levels[::-1])
    column, row = across.codes, len(up.levels) - 1 - up.codes
    panels, gaps = [], False
    for facet in product(*(range(len(factor.levels)) for factor in rest)):
        here = np.all(
            [np.ones_like(failed), *(f.codes == c for f, c in zip(rest, facet, strict=True))], axis=0
        )
        empty = np.ones((len(across.levels), len(up.levels)), dtype=bool)
        empty[column[here], row[here]] = False
        gaps |= bool(empty.any())
        marks = [_dots_at(empty, _NOT_RUN, 4.5)]
        marks += [Dots(column[here & among], row[here & among], key.look, 6) for key, among in classes]
        title = "\n".join(f"{f.name} = {f.levels[c]}" for f, c in zip(rest, facet, strict=True))
        panels.append(Panel(marks, x, y, title, height=max(14 * len(up.levels), 44)))
    legend = [key for key, among in classes if among.any()] + [Key("not run", _NOT_RUN)] * gaps
    return Chart(panels, legend, share_y=True)


def _dots_at(cells: Bools, look: Look, size: float) -> Dots:
    x, y = np.nonzero(cells)
    return Dots(x, y, look, size)


def _subset_keys(subsets: np.ndarray) -> dict[str, Key]:
    """A key for each combination of sub-grids that holds a run."""
    names = sorted(set(subsets), key=lambda name: (not name, len(name), name))
    keys = {}
    for index, name in enumerate(names):
        if not name:
            keys[name] = Key("pooled only", Look(GREY)) if index else Key("run", Look(INK))
        elif len(name) == 1:
            keys[name] = Key(f"in {name}", subset_look(name))
        else:
            look = Look(*_SHARED[sum("," in other for other in keys) % len(_SHARED)])
            keys[name] = Key(f"in {wording.listing(name.split(','))}", look)
    return keys


def _pairs(view: View, factors: list[_Factor], failed: Bools) -> Chart:
    pairs = sorted(combinations(factors, 2), key=lambda pair: -_unevenness(pair[0], pair[1], failed))[
        :MOST_PAIRS
    ]
    panels = []
    for pair in pairs:
        across, up = sorted(
            pair, key=lambda factor: (not factor.continuous, factor.rows["value"].isna().all())
        )
        tiles = not (across.continuous or up.continuous)
        panels.append(_tiles(across, up, failed) if tiles else _scatter(view, across, up, failed))
    legend = []
    if any(panel.x.names and panel.y.names for panel in panels):
        shares = ["under 25%", "25%", "50%", "75%", "95% of the fullest cell's runs"]
        legend = [Key(text, Look(shade), "patch") for text, shade in zip(shares, SHADES, strict=True)]
    return Chart(panels, legend + [Key("failed runs", _FAILED)] * bool(failed.any()), across=3)


def _counts(first: Ints, second: Ints, among: Bools) -> Floats:
    counts = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(counts, (first[among], second[among]), 1)
    return counts


def _unevenness(first: _Factor, second: _Factor, failed: Bools) -> float:
    """How far the pair's cells are from holding equally many runs, beyond what chance would give."""
    codes = [
        f.codes * 4 // len(f.levels) if len(f.levels) > MOST_LEVELS else f.codes for f in (first, second)
    ]
    counts = _counts(codes[0], codes[1], ~failed)
    return round(float(counts.var() / counts.mean() ** 2 - 1 / counts.mean()), 9)


def _tiles(across: _Factor, up: _Factor, failed: Bools) -> Panel:
    rows = len(up.levels) - 1 - up.codes
    counts = _counts(across.codes, rows, ~failed)
    shade = np.where(counts > 0, np.digitize(counts / counts.max(), [0.25, 0.5, 0.75, 0.95]), -1)
    marks: list[Mark] = []
    for index, colour in enumerate(SHADES):
        x, y = np.nonzero(shade == index)
        marks.append(boxes(x - 0.47, x + 0.47, y - 0.47, y + 0.47, colour))
    marks.append(_dots_at(_counts(across.codes, rows, failed) > 0, _FAILED, 3.6))
    return Panel(
        marks, Axis(across.name, names=across.levels), Axis(up.name, names=up.levels[::-1]), height=88
    )


def _scatter(view: View, across: _Factor, up: _Factor, failed: Bools) -> Panel:
    (x, level), (y, upright) = _spread(view, across), _spread(view, up)
    marks: list[Mark] = [
        Cloud(x[~failed], y[~failed], SHADES[3]),
        Dots(x[failed][:300], y[failed][:300], _FAILED, 3),
    ]
    return Panel(marks, level, upright, height=88)


def _spread(view: View, factor: _Factor) -> tuple[Floats, Axis]:
    if factor.continuous:
        setting = Setting.of(view, factor.name, factor.rows)
        return setting.place(factor.rows), setting.axis
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(factor.codes))
    return len(factor.levels) - 1 - factor.codes + jitter, Axis(factor.name, names=factor.levels[::-1])


KIND = Kind("coverage", _offers, _chart)
