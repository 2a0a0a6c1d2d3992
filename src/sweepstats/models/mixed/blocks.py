"""An elimination block: where its effects sit in its matrices, and how its parameters act on them.

The effects of one block have covariance G = Σ γ_i E_i, in units of the residual variance. E_i is
the same sparse pattern in every block; a block with fewer levels than the widest has empty slots.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from sweepstats.arrays import Floats, Ints
from sweepstats.models.mixed.stacks import cross, eigen
from sweepstats.models.mixed.terms import packing

# A variance of zero is factored as this, which keeps Λ invertible and changes no digit of a result.
_LEAST_VARIANCE = 1e-24
_PLAIN_MATRIX_UP_TO = 64


@dataclass(frozen=True)
class TermGroup:
    """`count` terms of one shape, side by side. Their columns run over (term, effect, slot)."""

    count: int
    k: int
    slots: int
    columns: slice
    parameters: slice


@dataclass(frozen=True)
class CovarianceFactor:
    """Λ or its inverse: one k x k block for each level of each term, and 1 for each fixed effect.

    diagonal: (batch, 1, size). mixes: (batch, count, k, k) for each group with k > 1.
    matrix: (batch, 1, size, size), where it is small enough for that to be quicker.
    """

    diagonal: Floats
    mixes: Sequence[tuple[TermGroup, Floats]]
    matrix: Floats | None

    @cached_property
    def transposed(self) -> "CovarianceFactor":
        mixes = [(group, mix.mT) for group, mix in self.mixes]
        return CovarianceFactor(self.diagonal, mixes, None if self.matrix is None else self.matrix.mT)

    def left(self, a: Floats) -> Floats:
        """self @ a. a: (batch, blocks, size, v)"""
        if self.matrix is not None:
            return self.matrix @ a
        product = a * self.diagonal[..., None]
        for group, mix in self.mixes:
            part = a[:, :, group.columns]
            mixed = mix[:, None] @ part.reshape(*a.shape[:2], group.count, group.k, -1)
            product[:, :, group.columns] = mixed.reshape(-1, *part.shape[1:])
        return product

    def around(self, a: Floats, overwrite: bool = False) -> Floats:
        """self' @ a @ self"""
        if self.matrix is not None or self.mixes:
            return self.transposed.left(self.right(a))
        product = np.multiply(a, self.diagonal[..., None], out=a if overwrite else None)
        product *= self.diagonal[:, :, None]
        return product

    def right(self, a: Floats) -> Floats:
        """a @ self. a: (batch, blocks, v, size)"""
        if self.matrix is not None:
            return a @ self.matrix
        product = a * self.diagonal[:, :, None]
        for group, mix in self.mixes:
            part = a[..., group.columns]
            mixed = mix.mT[:, None, None] @ part.reshape(*a.shape[:3], group.count, group.k, -1)
            product[..., group.columns] = mixed.reshape(-1, *part.shape[1:])
        return product


class EliminationBlock:
    """Effects that are eliminated together: `n_blocks` square matrices of one `size`, random effects first.

    The patterns E_i are listed entry by entry, sorted by i: `rows`, `columns`, `owners` (i), `shares`.
    """

    def __init__(self, shapes: Sequence[tuple[int, int]], n_blocks: int, n_fixed: int, first: int) -> None:
        """shapes: (k, slots) of each term, equal ones adjacent. first: the index of the first parameter."""
        self.groups: list[TermGroup] = []
        column = parameter = 0
        for (k, slots), members in groupby(shapes):
            count = len(list(members))
            ends = column + count * k * slots, parameter + count * packing(k).size
            self.groups.append(TermGroup(count, k, slots, slice(column, ends[0]), slice(parameter, ends[1])))
            column, parameter = ends
        self.n_blocks, self.n_random, self.size = n_blocks, column, column + n_fixed
        self.n_parameters, self.parameters = parameter, slice(first, first + parameter)
        entries = np.concatenate([np.empty((4, 0), np.intp), *map(_pattern, self.groups)], axis=1)
        self.rows, self.columns, self.owners, self._sources = entries
        self.shares = np.where(self.rows == self.columns, 1, np.sqrt(0.5))
        self._starts = np.searchsorted(self.owners, np.arange(parameter + 1))

    def principal_axes(self, group: TermGroup, gamma: Floats) -> tuple[Floats, Floats]:
        """The eigenvalues (batch, count, k) and eigenvectors of a group's covariances."""
        packed = gamma[:, self.parameters][:, group.parameters].reshape(len(gamma), group.count, -1)
        return eigen(packing(group.k).unpack(packed))

    def roots(self, gamma: Floats) -> tuple[CovarianceFactor, CovarianceFactor]:
        """Λ with ΛΛ' = G, and its inverse. gamma: (batch, all parameters)"""
        roots, inverses = [], []
        for group in self.groups:
            values, vectors = self.principal_axes(group, gamma)
            lengths = np.sqrt(np.maximum(values, _LEAST_VARIANCE))[..., None, :]
            roots.append(vectors * lengths)
            inverses.append((vectors / lengths).mT)
        return self._scale(roots, len(gamma)), self._scale(inverses, len(gamma))

    def _scale(self, blocks: list[Floats], batch: int) -> CovarianceFactor:
        diagonal = np.ones((batch, 1, self.size))
        mixes = [(group, block) for group, block in zip(self.groups, blocks, strict=True) if group.k > 1]
        if mixes and self.size <= _PLAIN_MATRIX_UP_TO:
            matrix = diagonal[..., None] * np.eye(self.size)
            for group, block in zip(self.groups, blocks, strict=True):
                own = slice(self._starts[group.parameters.start], self._starts[group.parameters.stop])
                matrix[:, 0, self.rows[own], self.columns[own]] = block.reshape(batch, -1)[
                    :, self._sources[own]
                ]
            return CovarianceFactor(diagonal, (), matrix)
        for group, block in zip(self.groups, blocks, strict=True):
            if group.k == 1:
                diagonal[:, 0, group.columns] = block[:, :, 0, 0].repeat(group.slots, axis=1)
        return CovarianceFactor(diagonal, mixes, None)

    def traces(self, a: Floats) -> Floats:
        """tr(E_i a), summed over blocks. (batch, blocks, size, size) -> (batch, parameters)"""
        return self._by_parameter(a[..., self.rows, self.columns].sum(axis=1))

    def product_traces(self, a: Floats, b: Floats) -> Floats:
        """tr(E_i a'b) without forming a'b. (..., v, size), (..., v, size) -> (..., parameters)"""
        if len(self.rows) == self.n_random:
            own = slice(self.n_random)
            return self._by_parameter(np.einsum("...vc,...vc->...c", a[..., own], b[..., own]))
        parts = []
        for group in self.groups:
            left, right = (
                m[..., group.columns].reshape(*m.shape[:-1], group.count, group.k, -1) for m in (a, b)
            )
            sums = np.einsum("...vcas,...vcbs->...cab", left, right)
            parts.append(packing(group.k).pack(sums + sums.mT).reshape(*sums.shape[:-3], -1) / 2)
        return np.concatenate(parts, axis=-1)

    def _by_parameter(self, entries: Floats) -> Floats:
        return np.add.reduceat(entries * self.shares, self._starts[:-1], axis=-1)

    def pair_traces(self, a: Floats, b: Floats) -> Floats:
        """tr(E_i a E_j b), summed over blocks, for symmetric a and b. -> (batch, parameters, parameters)"""
        if len(self.rows) == self.n_random:
            own, starts = slice(self.n_random), self._starts[:-1]
            products = np.einsum("zlij,zlij->zij", a[..., own, own], b[..., own, own])
            return np.add.reduceat(np.add.reduceat(products, starts, axis=2), starts, axis=1)
        traces = np.empty((len(a), self.n_parameters, self.n_parameters))
        for position, one in enumerate(self.groups):
            for other in self.groups[position:]:
                block = _pair_traces(one, other, a, b)
                traces[:, other.parameters, one.parameters] = block.mT
                traces[:, one.parameters, other.parameters] = block
        return (traces + traces.mT) / 2

    def spread(self, t: Floats) -> Floats:
        """E_i t for every i. (batch, blocks, size, v) -> (batch, blocks, size, parameters * v)"""
        spread = np.zeros((*t.shape[:3], self.n_parameters, t.shape[3]))
        spread[:, :, self.rows, self.owners] = t[:, :, self.columns] * self.shares[:, None]
        return spread.reshape(*t.shape[:3], self.n_parameters * t.shape[3])

    def forms(self, t: Floats) -> Floats:
        """t' E_i t, summed over blocks. (batch, blocks, size, v) -> (batch, parameters, v, v)"""
        forms = np.empty((len(t), self.n_parameters, t.shape[3], t.shape[3]))
        for i, start in enumerate(self._starts[:-1]):
            row, column, count = self.rows[start], self.columns[start], self._starts[i + 1] - start
            if row == column:
                part = np.ascontiguousarray(t[:, :, row : row + count])
                forms[:, i] = cross(part, part)
            else:
                half = cross(t[:, :, row : row + count // 2], t[:, :, column : column + count // 2])
                forms[:, i] = (half + half.mT) * np.sqrt(0.5)
        return forms


def _pattern(group: TermGroup) -> Ints:
    """Row, column, parameter and place in a (count, k, k) array of each entry of a group's patterns."""
    k, form = group.k, packing(group.k)
    term, source, slot = np.indices((group.count, k * k, group.slots)).reshape(3, -1)
    source = np.argsort(form.index, axis=None, kind="stable")[source]
    first = group.columns.start + term * k * group.slots + slot
    owners = group.parameters.start + term * form.size + form.index.ravel()[source]
    rows, columns = first + source // k * group.slots, first + source % k * group.slots
    return np.array([rows, columns, owners, term * k * k + source])


def _pair_traces(one: TermGroup, other: TermGroup, a: Floats, b: Floats) -> Floats:
    batch, shape = len(a), (one.count, one.k, one.slots, other.count, other.k, other.slots)
    left, right = (
        m[:, :, one.columns, other.columns]
        .reshape(batch, -1, *shape)
        .transpose(0, 2, 5, 3, 6, 1, 4, 7)
        .reshape(batch, one.count, other.count, one.k * other.k, -1)
        for m in (a, b)
    )
    sums = (left @ right.mT).reshape(batch, one.count, other.count, one.k, other.k, one.k, other.k)
    sums = sums.transpose(0, 1, 2, 3, 5, 4, 6).reshape(batch, one.count, other.count, one.k**2, other.k**2)
    packed = packing(one.k).patterns @ sums @ packing(other.k).patterns.T
    return packed.transpose(0, 1, 3, 2, 4).reshape(batch, one.parameters.stop - one.parameters.start, -1)
