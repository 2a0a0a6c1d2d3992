"""The tables of a path model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Protocol

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.config.paths import Link
from sweepstats.formula.names import quote
from sweepstats.models.paths.effects import effect_rows
from sweepstats.models.paths.runs import Coded
from sweepstats.models.paths.structure import Structure
from sweepstats.models.random_tables import RESIDUAL
from sweepstats.models.tests import Test
from sweepstats.tables.families import PATH_EFFECTS, PATHS
from sweepstats.tables.models import COEFFICIENTS, CORRELATIONS, FACTOR_TESTS, VARIANCE
from sweepstats.wording import level


class PathEstimates(Protocol):
    """What the tables read from a fitted path model."""

    structure: Structure
    coded: Coded
    terms: list[str]
    units: Mapping[str, str]
    arrows: Floats
    errors_between: Floats
    implied: Floats
    n_runs: int

    def contrast(self, rows: Floats, df: str = ...) -> dict[str, Floats]: ...

    def joint_test(self, rows: Floats, df: str = ...) -> Test: ...


def lines(links: Sequence[Link]) -> list[str]:
    return [
        f"{quote(left)} {operator} {' + '.join(quote(link.right) for link in same)}"
        for (left, operator), same in groupby(links, lambda link: (link.left, link.operator))
    ]


def term_names(shape: Structure) -> list[str]:
    regressions = [f"{shape.names[to]} ~ {shape.names[source]}" for to, source in shape.regressions]
    return regressions + [f"{shape.names[source]} =~ {shape.names[to]}" for to, source in shape.loadings]


def coefficients(fit: PathEstimates) -> pd.DataFrame:
    sources = [fit.structure.names[source] for _, source in fit.structure.arrows]
    words = {"term": fit.terms, "unit": [_unit(fit, name) for name in sources]}
    words |= {"factor": list(map(fit.coded.column, sources))}
    standardized = [_standardized(fit, to, source) for to, source in fit.structure.arrows]
    return COEFFICIENTS.frame({**fit.contrast(np.eye(len(fit.terms))), **words, "standardized": standardized})


def factor_tests(fit: PathEstimates) -> pd.DataFrame:
    causes = np.array(
        [fit.coded.column(fit.structure.names[source]) for _, source in fit.structure.regressions]
    )
    paths = np.eye(len(causes), len(fit.terms))
    return FACTOR_TESTS.frame(
        {"factor": cause, **asdict(fit.joint_test(paths[causes == cause]))}
        for cause in dict.fromkeys(causes.tolist())
    )


def variance(fit: PathEstimates) -> pd.DataFrame:
    return VARIANCE.frame(
        {
            "group": RESIDUAL,
            "term": fit.structure.names[at],
            "std_dev": np.sqrt(max(fit.errors_between[at, at], 0)),
        }
        for at, other in fit.structure.spreads
        if at == other
    )


def correlations(fit: PathEstimates) -> pd.DataFrame:
    names, errors = fit.structure.names, fit.errors_between
    with np.errstate(divide="ignore", invalid="ignore"):
        return CORRELATIONS.frame(
            {"group": RESIDUAL, "term": names[i], "other": names[j]}
            | {"correlation": errors[i, j] / np.sqrt(errors[i, i] * errors[j, j])}
            for i, j in fit.structure.covariances
        )


def paths(fit: PathEstimates) -> pd.DataFrame:
    shape, names = fit.structure, fit.structure.names
    tested = coefficients(fit)[["unit", "estimate", "conf_low", "conf_high", "p_value", "standardized"]]
    free = dict(zip(shape.arrows, tested.to_dict("records"), strict=True))
    rows = [
        {
            "source": names[source],
            "target": names[to],
            "kind": "path" if (to, source) in shape.regressions else "loading",
        }
        | free.get(
            (to, source), {"estimate": 1, "standardized": _standardized(fit, to, source), "unit": "fixed"}
        )
        for to, source in (*shape.regressions, *shape.markers, *shape.loadings)
    ]
    rows += [
        {"source": names[i], "target": names[j], "kind": "covariance", "estimate": fit.errors_between[i, j]}
        | {"standardized": correlation}
        for (i, j), correlation in zip(shape.covariances, correlations(fit)["correlation"], strict=True)
    ]
    return PATHS.frame(rows)


def effects(fit: PathEstimates) -> pd.DataFrame:
    rows = effect_rows(fit.structure, fit.arrows, fit.n_runs)
    return PATH_EFFECTS.frame(row | {"unit": _unit(fit, row["source"])} for row in rows)


def _standardized(fit: PathEstimates, to: int, source: int) -> float:
    return float(fit.arrows[0, to, source] * np.sqrt(fit.implied[source, source] / fit.implied[to, to]))


def _unit(fit: PathEstimates, name: str) -> str:
    if name in fit.coded.labels:
        return " vs ".join(map(level, fit.coded.labels[name][1:]))
    return fit.units.get(name, "per unit")
