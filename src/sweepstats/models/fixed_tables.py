"""The tables of a model's fixed terms."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.formula.coding import Part
from sweepstats.formula.parse import columns_of
from sweepstats.models.inference import t_tests, wald
from sweepstats.models.units import describe
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS

if TYPE_CHECKING:
    from sweepstats.models.base import Fit


def coefficients(fit: Fit, method: str) -> pd.DataFrame:
    aliasing, columns = fit.problem.aliasing, fit.problem.matrices.layout.columns
    variance, df = np.full((2, len(columns)), np.nan)
    variance[aliasing.kept], df[aliasing.kept] = fit.uncertainty(np.eye(fit.rank), method)
    table = t_tests(*(np.where(fit.hidden, np.nan, each) for each in (fit.beta, variance, df)))
    if fit.link in ("log", "logit"):
        with np.errstate(over="ignore"):
            ratios = np.exp([table["estimate"], table["conf_low"], table["conf_high"]])
        table |= dict(zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True))
    spread = np.where([bool(column.parts) for column in columns], fit.x.std(axis=0), np.nan)
    table["standardized"] = table["estimate"] * spread / (fit.y.std() if fit.link == "identity" else 1)
    owners = {name: factor for factor, names in fit.factors.items() for name in names}
    words = {
        "term": fit.terms,
        "unit": describe(columns, fit.kept, fit.units, fit.problem.link.scale),
        "factor": [
            ":".join(dict.fromkeys(owners.get(name, name) for name in column.data_columns)) or None
            for column in columns
        ],
        "note": [fit.term_notes.get(at) for at in range(len(columns))],
    }
    return COEFFICIENTS.frame(table | words)


def factor_tests(fit: Fit, method: str) -> pd.DataFrame:
    rows, x = [], fit.problem.x
    weights, total = _working_spread(fit)
    root = np.linalg.inv(np.linalg.qr(x * np.sqrt(weights)[:, None], mode="r"))
    for factor, contrasts in fit.hypotheses().items():
        testable = fit.problem.aliasing.testable(contrasts)
        half, finite = testable @ root, len(testable) and fit.finite(testable).all()
        explained = wald(testable @ fit.estimates.beta, half @ half.T) if finite else np.nan
        share = np.minimum(explained / total, 1)
        rows.append({"factor": factor, **asdict(fit.joint_test(contrasts, method)), "variance_share": share})
    return FACTOR_TESTS.frame(rows)


def hypothesis(fit: Fit, *names: str) -> Floats:
    """Contrasts that are all zero when the factor with these data columns has no effect at all.

    Where each of its levels has a coefficient, as in `task:lr`, no effect means that they are equal.
    """
    columns = fit.problem.matrices.layout.columns
    unit, rows = np.eye(len(columns)), []
    firsts: dict[tuple[object, ...], int] = {}
    for at, column in enumerate(columns):
        own = [part for part in column.parts if any(name in names for name in columns_of([part.node]))]
        if own and all(map(_one_of_all_levels, own)):
            first = firsts.setdefault(tuple(part.node if part in own else part for part in column.parts), at)
            rows.append(unit[at] - unit[first])
        elif own:
            rows.append(unit[at])
    return np.reshape(rows, (-1, len(columns)))


def _one_of_all_levels(part: Part) -> bool:
    return part.level is not None and part.versus is None


def _working_spread(fit: Fit) -> tuple[Floats, float]:
    """Each row's weight, and the response's weighted sum of squares, both on the link's scale."""
    response, weights = fit.working()
    return weights, float(weights @ (response - np.average(response, weights=weights)) ** 2)
