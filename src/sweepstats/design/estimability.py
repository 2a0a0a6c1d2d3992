"""Which effects the runs can tell apart, and at what cost in precision. Each run counts once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.arrays import Floats, Ints
from sweepstats.design import runs
from sweepstats.design.design import Design
from sweepstats.design.factor import Factor
from sweepstats.tables.design import ESTIMABLE

MOST_COLUMNS = 200
"""Effects with more terms than this are not checked."""
MOST_PAIRS = 28
_SPARSE = "too few combinations of their levels were run"
_FEWEST_DRAWS = 5
"""Up to this many paired values, two numeric factors are one choice among a few, and not random draws."""
_ZERO = 1e-11


@dataclass(frozen=True)
class Alias:
    factors: tuple[str, ...]
    why: str
    partial: str | None = None
    """The factor of which only a few stray levels are confounded, if that is all."""


@dataclass(frozen=True)
class Span:
    """Each factor's main effect as orthonormal centred columns: (runs, its degrees of freedom)."""

    blocks: Mapping[str, Floats]

    @cached_property
    def matrix(self) -> Floats:
        return np.hstack(list(self.blocks.values())) if self.blocks else np.zeros((0, 0))

    @cached_property
    def places(self) -> dict[str, slice]:
        ends = np.cumsum([block.shape[1] for block in self.blocks.values()])
        return {
            n: slice(end - b.shape[1], end) for (n, b), end in zip(self.blocks.items(), ends, strict=True)
        }

    @cached_property
    def inverse(self) -> Floats:
        """The generalized inverse of the columns' correlation matrix."""
        return np.linalg.pinv(self.matrix.T @ self.matrix, rcond=_ZERO, hermitian=True).astype(float)

    @property
    def overfull(self) -> bool:
        """Whether there are too few runs for the terms, wherever the runs lie."""
        return self.matrix.shape[1] >= self.matrix.shape[0] > 0

    def vif(self, name: str) -> float:
        """The generalized variance inflation factor (Fox and Monette) of a factor that is in no tie."""
        return float(np.linalg.det(self.inverse[self.places[name], self.places[name]]))

    def correlation(self, first: str, second: str) -> float:
        """Pearson's r between two single terms, else the largest canonical correlation."""
        products = self.blocks[first].T @ self.blocks[second]
        return float(products[0, 0] if products.size == 1 else np.linalg.norm(products, 2))

    def ties(self) -> list[tuple[str, ...]]:
        """The sets of factors within which one's terms follow exactly from the others'."""
        null = np.abs(np.eye(len(self.inverse)) - self.inverse @ (self.matrix.T @ self.matrix)) > 1e-4
        pairs = combinations(self.places.items(), 2)
        return joined((a, b) for (a, rows), (b, columns) in pairs if null[rows, columns].any())


def span(design: Design, numbers: str = "scaled") -> Span:
    """The main effects, with numbers taken `scaled`, `raw`, or by their `log` where they have one."""
    narrow = (f for f in design.varying if f.numeric or len(f.levels) <= MOST_COLUMNS)
    blocks = {f.name: _orthonormal(_columns(f, numbers, f.name in design.conditions)) for f in narrow}
    return Span({name: block for name, block in blocks.items() if block.shape[1]})


def aliases(design: Design, main: Span) -> list[Alias]:
    """The sets of factors none of which can be credited alone, or only at some of its levels."""
    return [_narrowed(alias, design, main) for alias in _aliases(design, main)]


def _narrowed(alias: Alias, design: Design, main: Span) -> Alias:
    """One stray level must not make a whole factor inseparable."""
    for factor in (design.factors[name] for name in alias.factors if name in main.blocks):
        others = [block for name, block in main.blocks.items() if name != factor.name]
        if not factor.numeric and others:
            kept = comparable_levels(factor.codes, np.hstack(others))
            if len(kept) > max(1, len(factor.levels) / 2) and len(kept) < len(factor.levels):
                stray = wording.listing(level for at, level in enumerate(factor.levels) if at not in kept)
                rest = wording.listing(name for name in alias.factors if name != factor.name)
                why = f"{factor.name} {stray} was run at its own {rest}, so their effects cannot be separated"
                return Alias(alias.factors, why, factor.name)
    return alias


def _aliases(design: Design, main: Span) -> list[Alias]:
    found = [
        Alias(names, "they always change together")
        for names in joined((a.name, b.name) for a, b in combinations(design.varying, 2) if _in_step(a, b))
    ]
    nested = [(inner.name, outer.name) for inner, outer in design.nestings if not inner.numeric]
    found += [Alias(names, "the first fixes the second") for names in nested]
    if main.overfull:
        return found
    for numbers, how in (("raw", "sum"), ("log", "product"), ("scaled", "sum")):
        for names in (main if numbers == "scaled" else span(design, numbers)).ties():
            if not any(set(names) <= set(alias.factors) for alias in found):
                numeric = all(design.factors[name].numeric for name in names)
                why = f"one is a {how} of the others, up to constants" if numeric else "some fix the others"
                found = [alias for alias in found if not set(alias.factors) <= set(names)]
                found.append(Alias(names, why))
    return found


def alias_sets(design: Design) -> list[tuple[str, ...]]:
    """The sets of factors that the runs cannot separate."""
    return joined(alias.factors for alias in aliases(design, span(design)))


def comparable_levels(codes: Ints, others: Floats) -> Ints:
    """The largest set of a factor's levels whose differences can be estimated beside the other columns.

    codes: (rows,), each row's level, or -1. others: (rows, p).
    """
    codes = np.where(codes < 0, (size := runs.n_levels(codes)), codes)
    others = others / np.maximum(np.linalg.norm(others, axis=0), 1e-300)
    means = np.column_stack([runs.means(codes, column) for column in others.T])
    within = others - means[codes]
    sizes, axes = np.linalg.eigh(within.T @ within)
    # Along these directions the other columns are constant within each level, so they mimic level effects.
    mimicked = (means @ axes[:, sizes < _ZERO])[:size].round(8) + 0.0
    if not mimicked.size:
        return np.arange(size)
    classes = np.unique(mimicked, axis=0, return_inverse=True)[1].ravel()
    return np.flatnonzero(classes == np.bincount(classes).argmax())


def estimable_table(design: Design, main: Span, tied: Sequence[Alias]) -> pd.DataFrame:
    """Each factor's effect and curvature, then the interactions of two."""
    rows = [_main_effect(factor, main, tied) for factor in design.factors.values()]
    free = [design.factors[row["effect"]] for row in rows if row["estimable"]]
    curved = [factor for factor in free if factor.numeric]
    return ESTIMABLE.frame(
        [*rows, *(_curvature(f, main) for f in curved), *_interactions(design, free, main)]
    )


def _main_effect(factor: Factor, main: Span, tied: Sequence[Alias]) -> dict[str, Any]:
    name = factor.name
    if stray := next((alias for alias in tied if alias.partial == name), None):
        return _row(name, True, f"in part: {stray.why}")
    if partners := [other for alias in tied if name in alias.factors for other in alias.factors]:
        others = wording.listing(other for other in dict.fromkeys(partners) if other != name)
        return _row(name, False, f"cannot be separated from {others}")
    if name not in main.blocks:
        wide = factor.n_given > 1
        return _row(name, None, "not checked: too many levels") if wide else _row(name, False, "never varied")
    if main.overfull:
        return _row(name, False, "too few runs to estimate all factors together")
    return _row(name, True, "", main.vif(name))


def _curvature(factor: Factor, main: Span) -> dict[str, Any]:
    effect = f"{factor.name} (curvature)"
    if factor.n_given < 3:
        return _row(effect, False, "needs three levels")
    slope = main.blocks[factor.name][:, :1]
    square = np.where(np.isfinite(factor.amounts)[:, None], slope**2, np.nan)
    square = np.nan_to_num(square - np.nanmean(square))
    return _added(effect, square - slope * (slope.T @ square), main)


def _interactions(design: Design, free: Sequence[Factor], main: Span) -> Iterator[dict[str, Any]]:
    """Every pair but a setting and its switch. Among many, those that cannot be estimated, and a count."""
    switched = [{name, condition.parent} for name, condition in design.conditions.items()]
    pairs = [(a, b) for a, b in combinations(free, 2) if {a.name, b.name} not in switched]
    rows = [_interaction(first, second, main) for first, second in pairs]
    if len(rows) <= MOST_PAIRS:
        yield from rows
        return
    lost = [row for row in rows if not row["estimable"]]
    yield from lost[:MOST_PAIRS]
    if lost[MOST_PAIRS:]:
        yield _row(wording.count(len(lost) - MOST_PAIRS, "more pair"), False, _SPARSE)
    if len(lost) < len(rows):
        yield _row(wording.count(len(rows) - len(lost), "other pair"), True, "each beside the main effects")


def _interaction(first: Factor, second: Factor, main: Span) -> dict[str, Any]:
    effect, left, right = f"{first.name}:{second.name}", main.blocks[first.name], main.blocks[second.name]
    if left.shape[1] * right.shape[1] > MOST_COLUMNS:
        return _row(effect, None, "not checked: too many levels")
    row = _added(effect, (left[:, :, None] * right[:, None]).reshape(len(left), -1), main)
    if first.stepped and second.stepped:
        filled = runs.n_levels(runs.combine([first.codes, second.codes], len(left)))
        if filled < (cells := len(first.levels) * len(second.levels)):
            trend = f"as one trend, since only {filled} of their {cells} combinations were run"
            row["reason"] = trend if row["estimable"] else _SPARSE
    return row


def _added(effect: str, columns: Floats, main: Span) -> dict[str, Any]:
    """Whether further terms can be estimated beside the main effects."""
    block = _orthonormal(columns)
    overlap = main.matrix.T @ block
    left = np.linalg.eigvalsh(np.eye(block.shape[1]) - overlap.T @ main.inverse @ overlap)
    if block.shape[1] < columns.shape[1] or left.min() < 1e-8:
        return _row(effect, False, "the runs cannot tell it from the main effects")
    return _row(effect, True, "", float(1 / left.prod()))


def _row(effect: str, estimable: bool | None, reason: str, vif: float = np.nan) -> dict[str, Any]:
    return {"effect": effect, "estimable": estimable, "vif": vif, "reason": reason}


def _columns(factor: Factor, numbers: str, conditional: bool) -> Floats:
    """A factor's terms, 0 where it is blank. Blanks that no other factor explains get a term too."""
    if factor.numeric:
        values = factor.scale.apply(factor.amounts) if numbers == "scaled" else factor.amounts
        given = np.isfinite(values)
        terms = (np.log(values) if numbers == "log" and not (values <= 0).any() else values)[:, None]
    else:
        given = factor.codes < factor.n_given
        terms = (factor.codes[:, None] == np.arange(1, factor.n_given)).astype(float)
    if given.any():
        terms = (terms - terms[given][0]) - (terms[given] - terms[given][0]).mean(axis=0)
    terms = np.where(given[:, None], terms, 0.0)
    return terms if conditional or given.all() else np.column_stack([terms, ~given])


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the centred columns that keeps the first one's direction."""
    centred = columns - columns.mean(axis=0)
    sizes = np.linalg.norm(centred, axis=0)
    varies = sizes > 1e-9 * np.linalg.norm(columns, axis=0)
    unit = centred[:, varies] / sizes[varies]
    if unit.shape[1] < 2:
        return unit
    basis, triangle = np.linalg.qr(unit)
    return (basis * np.sign(triangle.diagonal()))[:, np.abs(triangle.diagonal()) > 1e-7]


def _in_step(first: Factor, second: Factor) -> bool:
    """Whether two factors' levels pair off, and not just because both were drawn anew each time."""
    if not first.pairs_with(second) or min(first.n_given, second.n_given) < 2:
        return False
    if len(first.levels) <= min(_FEWEST_DRAWS, len(first.codes) / 2) or not (
        first.numeric and second.numeric
    ):
        return True
    return bool(np.ptp(first.codes - second.codes) == 0 or np.ptp(first.codes + second.codes) == 0)


def joined(sets: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Merge the sets that share a member."""
    merged: list[tuple[str, ...]] = []
    for names in sets:
        touching = [other for other in merged if set(other) & set(names)]
        merged = [other for other in merged if other not in touching]
        merged.append(tuple(dict.fromkeys(name for part in (*touching, names) for name in part)))
    return merged
