"""The order in which random terms are integrated out, chosen from their codes alone.

There are three stages, and any may be empty:

1. *cells*: one scalar term, whose cross-products are diagonal;
2. *blocks*: terms nested in one factor, whose cross-products are block-diagonal by that factor;
3. the *remainder*: every other term and the fixed effects, as one dense matrix.

The cells must be nested in the blocks' factor too, or integrating them out would join the blocks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Ints
from sweepstats.errors import FitError
from sweepstats.models.mixed.terms import RandomTerm

MAX_REMAINDER = 5000
MAX_ENTRIES = 60_000_000

# Rough costs in floating-point operations of a matrix product.
_STAGE_COST = 5e5
_ENTRY_COST = 1500
_SPARSE_COST = 60
_WORTH_JOINING = 200  # columns of the remainder


@dataclass(frozen=True)
class Ordering:
    """cell: a term's index. parents: for each term of the blocks, the block of each of its levels."""

    cell: int | None
    n_blocks: int
    parents: dict[int, Ints]
    block_size: int
    remainder: int
    cost: float

    @property
    def entries(self) -> int:
        """How many numbers the cross-products take."""
        return self.n_blocks * self.block_size * (self.block_size + self.remainder) + self.remainder**2

    @property
    def affordable(self) -> bool:
        return self.remainder <= MAX_REMAINDER and self.entries <= MAX_ENTRIES


def choose_ordering(terms: Sequence[RandomTerm], n_fixed: int) -> Ordering:
    """The cheapest ordering. Every level of every term must occur."""
    nesting = _Nesting(terms)
    options = [*nesting.orderings({}, n_fixed)]
    for codes in nesting.factors.values():
        options += nesting.orderings(nesting.parents(codes), n_fixed)
    if min(option.remainder for option in options) > _WORTH_JOINING and len(nesting.factors) > 1:
        first, second = sorted(nesting.factors, key=lambda index: -terms[index].n_levels)[:2]
        options += nesting.orderings(nesting.parents(_join(terms[first], terms[second])), n_fixed)
    best = min(options, key=lambda option: (not option.affordable, option.cost))
    if not best.affordable:
        raise FitError(
            f"The model is too wide: {best.remainder:,} of its effects are crossed with "
            f"{best.n_blocks * best.block_size:,} others. The limits are {MAX_REMAINDER:,} such effects and "
            f"{MAX_ENTRIES:,} pairs. Use fewer random slopes or fixed terms, or analyse the data in parts."
        )
    return best


class _Nesting:
    """Which terms lie within which factors. Terms with equal codes are examined once."""

    def __init__(self, terms: Sequence[RandomTerm]) -> None:
        self.terms = terms
        self.factors: dict[int, Ints] = {}
        self.factor_of: list[int] = []
        for index, term in enumerate(terms):
            same = (i for i in self.factors if _same_codes(terms[i], term))
            self.factor_of.append(next(same, index))
            self.factors.setdefault(self.factor_of[-1], term.codes)
        self._within: dict[tuple[int, int], Ints | None] = {}

    def within(self, index: int, codes: Ints) -> Ints | None:
        """The code of each of a term's levels, or None if some level meets two codes."""
        key = (self.factor_of[index], id(codes))
        if key not in self._within:
            self._within[key] = _parents(self.terms[index], codes)
        return self._within[key]

    def parents(self, codes: Ints) -> dict[int, Ints]:
        found = {index: self.within(index, codes) for index in range(len(self.terms))}
        return {index: parents for index, parents in found.items() if parents is not None}

    def orderings(self, parents: dict[int, Ints], n_fixed: int) -> Iterator[Ordering]:
        """With these terms in blocks: the ordering without cells, and the one with the most cells."""
        yield self._ordering(None, parents, n_fixed)
        scalars = [index for index in parents or range(len(self.terms)) if self.terms[index].k == 1]
        if scalars:
            cell = max(scalars, key=lambda index: self.terms[index].n_levels)
            yield self._ordering(cell, {i: parent for i, parent in parents.items() if i != cell}, n_fixed)

    def _ordering(self, cell: int | None, parents: dict[int, Ints], n_fixed: int) -> Ordering:
        counts = {index: np.bincount(parent) for index, parent in parents.items()}
        n_blocks = max(map(len, counts.values()), default=0)
        size = sum(int(count.max()) * self.terms[index].k for index, count in counts.items())
        rest = [term for index, term in enumerate(self.terms) if index != cell and index not in parents]
        width = n_fixed + sum(term.k * term.n_levels for term in rest)
        early = sum(self.terms[index].k ** 2 for index in parents) + (cell is not None)
        cost = (2 + 2 * early) * width**3 + 8 * n_blocks * size * (width + size) ** 2
        cost += _ENTRY_COST * (width**2 + n_blocks * size * (width + 2 * size))
        total = cost + _STAGE_COST * bool(parents) + (0 if cell is None else self._cell_cost(cell, n_fixed))
        return Ordering(cell, n_blocks, parents, size, width, total)

    def _cell_cost(self, cell: int, n_fixed: int) -> float:
        """A cell costs the square of the number of columns that its rows touch."""
        n_cells = self.terms[cell].n_levels
        rows = len(self.terms[cell].codes) / n_cells
        touched = float(min(n_fixed, 30))
        for index, term in enumerate(self.terms):
            if index != cell:
                nested = self.within(cell, self.factors[self.factor_of[index]]) is not None
                touched += term.k * (1 if nested else min(rows, term.n_levels))
        return _STAGE_COST + _SPARSE_COST * n_cells * touched**2


def _same_codes(a: RandomTerm, b: RandomTerm) -> bool:
    return a.codes is b.codes or (a.n_levels == b.n_levels and np.array_equal(a.codes, b.codes))


def _parents(term: RandomTerm, codes: Ints) -> Ints | None:
    if term.codes is codes:
        return np.arange(term.n_levels)
    parents = np.empty(term.n_levels, np.intp)
    for rows in (slice(2000), slice(None))[len(codes) <= 2000 :]:  # a crossing usually shows early
        parents[term.codes[rows]] = codes[rows]
        if (parents[term.codes[rows]] != codes[rows]).any():
            return None
    return parents


def _join(a: RandomTerm, b: RandomTerm) -> Ints:
    """The finest factor in which both are nested: the run, for run:group and run:seed."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = a.n_levels + b.n_levels
    links = coo_array((np.ones(len(a.codes), bool), (a.codes, a.n_levels + b.codes)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.intp)[a.codes]
