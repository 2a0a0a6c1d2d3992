"""Maximum-likelihood estimates of a path model from covariance matrices, by least squares or by semopy.

With v variables, `arrows` (v, v) holds the coefficient of each column's variable in each row's equation, and
`errors` (v, v) the covariances of what the equations leave unexplained.
"""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.config.families import require_extra
from sweepstats.models.paths.structure import Structure

_SINGULAR = 1e-10


@dataclass(frozen=True)
class Estimates:
    """Both are (batch, v, v), and NaN for a fit that failed."""

    arrows: Floats
    errors: Floats


def estimate(structure: Structure, moments: Floats) -> Estimates:
    """moments: (batch, observed, observed), near unit variances. The data's, then each resample's."""
    size = len(structure.names)
    arrows, errors = np.full((2, len(moments), size, size), np.nan)
    usable = np.linalg.eigvalsh(moments)[:, 0] > _SINGULAR
    if usable[0]:
        solver = _least_squares if structure.is_least_squares else _semopy
        arrows[usable], errors[usable] = solver(structure, moments[usable])
        given = np.ix_(np.flatnonzero(usable).tolist(), structure.given, structure.given)
        errors[given] = moments[given]
    return Estimates(arrows, errors)


def _least_squares(structure: Structure, moments: Floats) -> tuple[Floats, Floats]:
    arrows = np.zeros_like(moments)
    for to in range(structure.n_observed):
        if causes := structure.parents(to):
            among = moments[:, causes][:, :, causes]
            arrows[:, to, causes] = np.linalg.solve(among, moments[:, causes, to, None])[..., 0]
    residual = np.eye(structure.n_observed) - arrows
    free = np.zeros(moments.shape[1:], dtype=bool)
    free[tuple(zip(*structure.spreads, strict=True))] = True
    return arrows, residual @ moments @ residual.mT * (free | free.T)


def _semopy(structure: Structure, moments: Floats) -> tuple[Floats, Floats]:
    require_extra("sem")
    labels = [f"v{index:02}" for index in range(structure.n_observed)]
    values = np.full((len(moments), len(structure.arrows) + len(structure.spreads)), np.nan)
    with _quiet():
        from semopy import Model

        model = Model(_description(structure), mimic_lavaan=True, cov_diag=True)
        # Rows with exactly the data's covariances, as semopy finds its starting loadings from rows only.
        rows = np.linalg.cholesky(moments[0]).T * np.sqrt(len(labels))
        model.load(pd.DataFrame(np.vstack([rows, -rows]), columns=labels))
        active = [name for name, parameter in model.parameters.items() if parameter.active]
        order = [active.index(f"p{index}") for index in range(values.shape[1])]
        start = model.param_vals
        for index, matrix in enumerate(moments):
            model.param_vals = start.copy()
            result = model.fit(
                cov=pd.DataFrame(matrix, labels, labels), options={"ftol": 1e-12, "maxiter": 500}
            )
            if result.success and np.isfinite(result.fun):
                values[index] = result.x[order]
            elif index == 0:
                break
            start = result.x if index == 0 else start
    return _matrices(structure, values)


def _description(structure: Structure) -> str:
    """semopy sees only names of our own, and a label on each parameter."""
    lines = [f"v{factor:02} =~ 1.0*v{marker:02}" for marker, factor in structure.markers]
    forms = ["v{0:02} ~ p{2}*v{1:02}"] * len(structure.regressions)
    forms += ["v{1:02} =~ p{2}*v{0:02}"] * len(structure.loadings)
    forms += ["v{0:02} ~~ p{2}*v{1:02}"] * len(structure.spreads)
    pairs = structure.arrows + structure.spreads
    return "\n".join(lines + [form.format(*pairs[index], index) for index, form in enumerate(forms)])


def _matrices(structure: Structure, values: Floats) -> tuple[Floats, Floats]:
    size = len(structure.names)
    arrows, errors = np.zeros((2, len(values), size, size))
    for marker, factor in structure.markers:
        arrows[:, marker, factor] = 1
    for index, (to, source) in enumerate(structure.arrows):
        arrows[:, to, source] = values[:, index]
    for index, (first, second) in enumerate(structure.spreads, len(structure.arrows)):
        errors[:, first, second] = errors[:, second, first] = values[:, index]
    return arrows, errors


@contextmanager
def _quiet() -> Iterator[None]:
    """semopy reports through the root logger what we report through our own verdict."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
