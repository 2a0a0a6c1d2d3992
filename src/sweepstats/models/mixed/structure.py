"""The model matrices X and Z as standardized columns, in the order of elimination."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from sweepstats.arrays import Floats, Ints
from sweepstats.models.mixed.blocks import EliminationBlock
from sweepstats.models.mixed.columns import Matrix, model_matrix, standard_basis, standard_fixed, varying_part
from sweepstats.models.mixed.ordering import Ordering, choose_ordering
from sweepstats.models.mixed.terms import RandomTerm, packing

_COSTLY_FROM = 5_000_000  # multiplications in one product with the remainder
_WIDE_FROM = 500  # columns of the remainder


@dataclass(frozen=True)
class PlacedTerm:
    """A term inside the engine, where its values are `values @ basis` and only `used` levels exist.

    effects: (used levels, k), each effect's index among [cells, blocks, remainder].
    """

    n_levels: int
    used: Ints
    basis: Floats
    effects: Ints
    parameters: slice


@dataclass(frozen=True)
class MixedStructure:
    """The model y = Z0 b0 + U c + noise, where U = [Z1 Z2 X].

    Z0 (`cells`, stored transposed) is the term eliminated as a diagonal, Z1 the terms eliminated in
    `blocks`, and Z2 and X the `remainder`. X is the caller's `x @ fixed_basis`. The parameters γ are
    the terms' packed covariances over the residual variance, in the same order as the columns.
    varying: U without the columns that are constant within cells, or None if finding them saves no work.
    """

    terms: tuple[PlacedTerm, ...]
    cells: Matrix | None
    u: Matrix
    varying: Matrix
    blocks: EliminationBlock
    remainder: EliminationBlock
    fixed_basis: Matrix
    fixed_log_det: float

    @property
    def n_rows(self) -> int:
        return self.u.shape[0]

    @property
    def n_fixed(self) -> int:
        return self.fixed_basis.shape[0]

    @property
    def n_cells(self) -> int:
        return 0 if self.cells is None else self.cells.shape[0]

    @property
    def n_blocked(self) -> int:
        return self.blocks.n_blocks * self.blocks.size

    @property
    def n_parameters(self) -> int:
        return self.remainder.parameters.stop

    @property
    def n_entries(self) -> int:
        """How many numbers one set of cross-products takes."""
        return self.u.shape[1] * (self.blocks.size + self.remainder.size)

    @property
    def costly(self) -> bool:
        """Whether the exact Hessian costs much more than the gradient."""
        return self.blocks.parameters.stop > 0 and self.n_entries * self.remainder.size > _COSTLY_FROM

    @property
    def wide(self) -> bool:
        """Whether evaluations cost too much to search from several points as a mere precaution."""
        return self.costly or self.remainder.size > _WIDE_FROM

    @cached_property
    def places(self) -> Ints:
        """Each column of U as a column of [own block, remainder], which is all that one row can touch."""
        size = self.blocks.size
        return np.concatenate(
            [np.tile(np.arange(size), self.blocks.n_blocks), size + np.arange(self.remainder.size)]
        )

    def split(self, columns: Floats) -> tuple[Floats, Floats]:
        """(batch, columns of U, v) -> (batch, blocks, size, v), (batch, 1, remainder, v)"""
        shape = len(columns), self.blocks.n_blocks, self.blocks.size, columns.shape[2]
        return columns[:, : self.n_blocked].reshape(shape), columns[:, None, self.n_blocked :]

    def predict(self, effects: Floats) -> Floats:
        """Z0 b0 + U c. (batch, effects) -> (batch, n)"""
        rows = self.u @ effects[:, self.n_cells :].T
        return (rows if self.cells is None else rows + self.cells.T @ effects[:, : self.n_cells].T).T

    def predict_fixed(self, beta: Floats) -> Floats:
        """Xβ for the standardized X. (p,) -> (n,)"""
        return self.u @ np.pad(beta, (self.u.shape[1] - self.n_fixed, 0))

    def fixed_products(self, rows: Floats) -> Floats:
        """X' rows for the standardized X. (n,) -> (p,)"""
        return (self.u.T @ rows)[self.u.shape[1] - self.n_fixed :]

    def fixed_covariance(self, standardized: Floats) -> Floats:
        """β's covariance in the caller's units. (..., p, p) -> (..., p, p)"""
        if sparse.issparse(self.fixed_basis):
            return standardized * np.outer(scales := self.fixed_basis.diagonal(), scales)
        return self.fixed_basis @ standardized @ self.fixed_basis.T

    def covariances(self, gamma: Floats) -> list[Floats]:
        """Each term's (batch, k, k) covariance over the residual variance, in the caller's units."""
        return [
            t.basis @ packing(len(t.basis)).unpack(gamma[:, t.parameters]) @ t.basis.T for t in self.terms
        ]

    def gamma(self, covariances: Sequence[Floats | None], otherwise: float = 1.0) -> Floats:
        """The inverse of `covariances`, for one fit: (k, k) for each term -> (parameters,)

        A term given as None varies `otherwise` times as much as the residual.
        """
        gamma = np.empty(self.n_parameters)
        for term, covariance in zip(self.terms, covariances, strict=True):
            k = len(term.basis)
            if covariance is None:
                standardized = otherwise / k * np.eye(k)
            else:
                back = np.linalg.pinv(term.basis, rcond=0)
                standardized = back @ covariance @ back.T
            gamma[term.parameters] = packing(k).pack(standardized)
        return gamma

    def modes(self, effects: Floats) -> list[Floats]:
        """Each term's (batch, levels, k) effects, in the caller's units."""
        modes = [np.zeros((len(effects), term.n_levels, len(term.basis))) for term in self.terms]
        for term, mode in zip(self.terms, modes, strict=True):
            mode[:, term.used] = effects[:, term.effects] @ term.basis.T
        return modes

    def standardized(self, beta: Floats) -> Floats:
        """The caller's β for the standardized X. (p,) -> (p,)"""
        if sparse.issparse(self.fixed_basis):
            return beta / self.fixed_basis.diagonal()
        return np.asarray(np.linalg.solve(self.fixed_basis, beta), float)

    def beta(self, effects: Floats) -> Floats:
        return effects[:, effects.shape[1] - self.n_fixed :] @ self.fixed_basis.T


def find_structure(x: Matrix, given: Sequence[RandomTerm]) -> MixedStructure:
    """x: (n, p), of full column rank, dense or sparse."""
    used = [np.flatnonzero(np.bincount(term.codes)) for term in given]
    terms = [_without_unused(term, levels) for term, levels in zip(given, used, strict=True)]
    ordering = choose_ordering(terms, x.shape[1])
    blocks, remainder, effects = _place(terms, ordering, x.shape[1])
    bases = [standard_basis(term.values) for term in terms]
    placed, first = {}, 0
    for i in effects:
        parameters = slice(first, first := first + packing(terms[i].k).size)
        placed[i] = PlacedTerm(given[i].n_levels, used[i], bases[i], effects[i], parameters)
    fixed, fixed_basis = standard_fixed(x)
    n_cells = 0 if ordering.cell is None else terms[ordering.cell].n_levels
    width = blocks.n_blocks * blocks.size + remainder.size
    others = [(terms[i], bases[i], effects[i] - n_cells) for i in effects if i != ordering.cell]
    u, cells, varying = model_matrix(others, fixed, width), None, None
    if (cell := ordering.cell) is not None:
        cells = model_matrix(
            [(terms[cell], bases[cell], effects[cell])], np.empty((x.shape[0], 0)), n_cells
        ).T
        if (
            sparse.issparse(u)
            and not sparse.issparse(fixed)
            and (terms[cell].values == terms[cell].values[0]).all()
        ):
            varying = varying_part(u, terms[cell])
    log_det = -2 * float(np.log(np.abs(fixed_basis.diagonal())).sum())
    in_order = tuple(placed[i] for i in range(len(terms)))
    return MixedStructure(in_order, cells, u, varying, blocks, remainder, fixed_basis, log_det)


def _without_unused(term: RandomTerm, used: Ints) -> RandomTerm:
    if len(used) == term.n_levels:
        return term
    return RandomTerm(np.searchsorted(used, term.codes), len(used), term.values)


def _place(
    terms: list[RandomTerm], ordering: Ordering, n_fixed: int
) -> tuple[EliminationBlock, EliminationBlock, dict[int, Ints]]:
    """The two stages, and each term's `effects`, listed in the order of elimination."""
    effects, first = {}, 0
    if ordering.cell is not None:
        first = terms[ordering.cell].n_levels
        effects[ordering.cell] = np.arange(first)[:, None]
    rest = {
        i: np.zeros(t.n_levels, np.intp)
        for i, t in enumerate(terms)
        if i not in (*effects, *ordering.parents)
    }
    stages, parameter = [], len(effects)
    for parents, n_blocks, fixed in ((ordering.parents, ordering.n_blocks, 0), (rest, 1, n_fixed)):
        slots = {i: _ranks(parent) for i, parent in parents.items()}
        shapes = {i: (terms[i].k, int(slot.max()) + 1) for i, slot in slots.items()}
        order = sorted(shapes, key=shapes.__getitem__)
        stage, column = EliminationBlock([shapes[i] for i in order], n_blocks, fixed, parameter), first
        for i in order:
            k, width = shapes[i]
            effects[i] = (column + parents[i] * stage.size + slots[i])[:, None] + width * np.arange(k)
            column += k * width
        stages.append(stage)
        first, parameter = first + n_blocks * stage.size, stage.parameters.stop
    return stages[0], stages[1], effects


def _ranks(parents: Ints) -> Ints:
    """Each level's position among the levels of its block."""
    order = np.argsort(parents, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(parents[order], parents[order])
    return ranks
