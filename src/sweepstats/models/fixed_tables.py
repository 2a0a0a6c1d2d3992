"""The tables of a model's fixed terms."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.formula.coding import Part
from sweepstats.formula.parse import columns_of
from sweepstats.models.estimated import Estimated
from sweepstats.models.matrices import inverse_root, spreads
from sweepstats.models.spec import ModelSpec
from sweepstats.models.tests import t_tests, wald
from sweepstats.tables.models import COEFFICIENTS, FACTOR_TESTS


def coefficients(fit: Estimated, method: str) -> pd.DataFrame:
    aliasing, columns = fit.problem.aliasing, fit.problem.spec.columns
    variance, df = np.full((2, len(columns)), np.nan)
    variance[aliasing.kept], df[aliasing.kept] = fit.uncertainty(np.eye(fit.rank), method)
    table = t_tests(*(np.where(fit.hidden, np.nan, each) for each in (fit.beta, variance, df)))
    if fit.link in ("log", "logit"):
        with np.errstate(over="ignore"):
            ratios = np.exp([table["estimate"], table["conf_low"], table["conf_high"]])
        table |= dict(zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True))
    spread = np.where([bool(column.parts) for column in columns], spreads(fit.x), np.nan)
    table["standardized"] = table["estimate"] * spread / (fit.y.std() if fit.link == "identity" else 1)
    units = [unit for term in fit.spec.terms for unit in term.describe()]
    words = {
        "term": fit.spec.names,
        "unit": [f"{fit.response_unit}, {unit}" for unit in units] if fit.response_unit else units,
        "factor": [":".join(column.data_columns) or None for column in columns],
        "note": [fit.term_notes.get(at) for at in range(len(columns))],
    }
    return COEFFICIENTS.frame(table | words)


def factor_tests(fit: Estimated, method: str) -> pd.DataFrame:
    rows, x = [], fit.problem.x
    weights, total = _working_spread(fit)
    root = inverse_root(x, weights)
    for factor, contrasts in hypotheses(fit.spec).items():
        testable = fit.problem.aliasing.testable(contrasts)
        half, finite = testable @ root, len(testable) and fit.finite(testable).all()
        explained = wald(testable @ fit.estimates.beta, half @ half.T) if finite else np.nan
        share = np.minimum(explained / total, 1)
        rows.append({"factor": factor, **asdict(fit.joint_test(contrasts, method)), "variance_share": share})
    return FACTOR_TESTS.frame(rows)


def hypotheses(spec: ModelSpec) -> dict[str, Floats]:
    """For each factor, contrasts that are all zero when it has no effect. From the design, on average."""
    if spec.formula:
        return {name: _hypothesis(spec, name) for name in spec.predictors}
    unit, none = np.eye(len(spec.columns)), np.zeros((0, len(spec.columns)))
    own = {name: unit[spec.places[term]] for name, term in spec.factors.items()}
    return own | dict.fromkeys(spec.unresolved, none)


def _hypothesis(spec: ModelSpec, name: str) -> Floats:
    """Contrasts that are all zero when this data column has no effect at all.

    Where each of its levels has a coefficient, as in `task:lr`, no effect means that they are equal.
    """
    columns = spec.columns
    unit, rows = np.eye(len(columns)), []
    firsts: dict[tuple[object, ...], int] = {}
    for at, column in enumerate(columns):
        own = [part for part in column.parts if name in columns_of([part.node])]
        if own and all(map(_one_of_all_levels, own)):
            first = firsts.setdefault(tuple(part.node if part in own else part for part in column.parts), at)
            rows.append(unit[at] - unit[first])
        elif own:
            rows.append(unit[at])
    return np.reshape(rows, (-1, len(columns)))


def _one_of_all_levels(part: Part) -> bool:
    return part.level is not None and part.versus is None


def _working_spread(fit: Estimated) -> tuple[Floats, float]:
    """Each row's weight, and the response's weighted sum of squares, both on the link's scale."""
    response, weights = fit.working()
    if fit.spec.noise_weights:  # They would make it a share of the quietest groups' variance.
        weights = np.ones(len(weights))
    return weights, float(weights @ (response - np.average(response, weights=weights)) ** 2)
