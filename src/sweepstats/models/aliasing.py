"""Which columns of a model matrix the data cannot tell apart, and which questions remain answerable."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.formula.layout import Column
from sweepstats.models.matrices import Matrix, clear_root, row_codes
from sweepstats.wording import listing

_TOLERANCE = 1e-7
_CONSTANT = 1e-13


@dataclass(frozen=True)
class Aliasing:
    kept: Ints
    """Independent columns that span them all. The model is solved on these, with the others at zero."""
    scale: Floats
    """(columns,) each column's spread"""
    null: Floats
    """(columns, dropped) the changes that alter no fitted value: orthonormal, in units of `scale`"""
    hidden: Bools
    """(columns,) whose coefficients mean nothing on their own"""
    notes: dict[int, str] = field(default_factory=dict)

    def estimable(self, rows: Floats) -> Bools:
        scaled = rows / self.scale
        return np.linalg.norm(scaled @ self.null, axis=1) <= _TOLERANCE * np.linalg.norm(scaled, axis=1)

    def testable(self, rows: Floats) -> Floats:
        """Independent contrasts, on the kept columns, for all that is estimable in the span of `rows`."""
        rows = rows[np.any(rows != 0, axis=1)]
        if not len(rows):
            return rows[:, self.kept]
        scaled = rows / self.scale
        unit = scaled / np.linalg.norm(scaled, axis=1)[:, None]
        if self.estimable(rows).all() and clear_root(unit @ unit.T) is not None:
            return rows[:, self.kept]
        _, sizes, basis = np.linalg.svd(unit, full_matrices=False)
        basis = basis[sizes > _TOLERANCE * 1e-3]
        if len(basis) == len(rows) and self.estimable(rows).all():
            return rows[:, self.kept]
        mixtures, overlaps, _ = np.linalg.svd(basis @ self.null)
        return (mixtures[:, np.sum(overlaps > _TOLERANCE) :].T @ basis * self.scale)[:, self.kept]


def find_aliasing(x: Matrix, columns: Sequence[Column] = ()) -> Aliasing:
    """x: (rows, columns). A column is dropped when earlier ones explain it, as in R.

    `columns` describes them, for the notes.
    """
    if sparse.issparse(x):  # A repeated row adds nothing to the rank.
        x = x[row_codes(x)[0]].toarray()
    width = x.shape[1]
    means = x.mean(axis=0) if columns and not columns[0].parts else np.zeros(width)
    means[:1] = 0
    centred = x - means
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(x))
    flat = spread <= _CONSTANT * np.abs(means)
    scale = np.where(flat, np.where(means == 0, 1, np.abs(means)), spread)
    centred *= np.where(flat, 0, 1 / (scale * np.sqrt(len(x))))
    if clear_root(centred.T @ centred) is not None:
        return Aliasing(np.arange(width), scale, np.empty((width, 0)), np.zeros(width, dtype=bool))
    kept, null = _dependencies(np.asarray(np.linalg.qr(centred, mode="r")))
    shifts = (means / scale)[:, None] * null
    null[0] -= (
        np.where(np.abs(shifts.sum(0)) > _TOLERANCE * np.abs(shifts).sum(0), shifts.sum(0), 0) * scale[0]
    )
    hidden, notes = _explain(null != 0, columns) if columns else (np.any(null != 0, axis=1), {})
    return Aliasing(kept, scale, np.linalg.qr(null)[0], hidden, notes)


def _dependencies(unit: Floats) -> tuple[Ints, Floats]:
    """Gram-Schmidt in order: the kept columns, and for each other one the combination that is zero."""
    width = unit.shape[1]
    basis, kept = np.empty((min(unit.shape), len(unit))), list[int]()
    for at in range(width):
        rest, known = unit[:, at], basis[: len(kept)]
        for _ in range(2):
            rest = rest - (known @ rest) @ known
        if (size := np.linalg.norm(rest)) > _TOLERANCE:
            basis[len(kept)] = rest / size
            kept.append(at)
    dropped = np.setdiff1d(np.arange(width), kept)
    projected = basis[: len(kept)] @ unit
    null = np.eye(width)[:, dropped]
    null[kept] = -np.linalg.solve(projected[:, kept], projected[:, dropped])
    later = np.arange(width)[:, None] > dropped
    return np.array(kept, dtype=np.intp), np.where(later | (np.abs(null) < 10 * _TOLERANCE), 0, null)


def _explain(involved: Bools, columns: Sequence[Column]) -> tuple[Bools, dict[int, str]]:
    """A column that only repeats its simpler terms is left out. Otherwise none involved is credited."""
    hidden, notes = np.zeros(len(columns), dtype=bool), dict[int, str]()
    for relation in involved.T:
        *others, last = np.flatnonzero(relation).tolist()
        partners = [at for at in others if columns[at].parts]
        name, names = columns[last].name, [columns[at].name for at in partners]
        if all(_simpler(columns[at], columns[last]) for at in partners):
            hidden[last] = True
            notes[last] = _why_left_out(columns[last], names)
            for at in partners:
                notes.setdefault(at, f"Includes any effect of {name}, which cannot be estimated.")
            continue
        for at in (*others, last):
            if not hidden[at]:
                hidden[at], notes[at] = True, f"{listing([*names, name])} cannot be separated."
    return hidden, notes


def _simpler(column: Column, other: Column) -> bool:
    """Whether `column` is a lower-order term of `other`, or another shape of the same one data column."""
    own, others = set(column.data_columns), set(other.data_columns)
    return own <= others and (len(others) == 1 or len(other.parts) > 1)


def _why_left_out(column: Column, simpler: list[str]) -> str:
    if simpler:
        return f"Too few settings were run to tell {column.name} from {listing(simpler)}."
    if len(column.parts) > 1 and any(part.level is not None for part in column.parts):
        return "This combination was never run, or never varied."
    return f"{column.name} does not vary in these rows."
