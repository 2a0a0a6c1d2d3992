"""Direct, indirect and total effects, with bootstrap intervals."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtr, stdtrit

from sweepstats.arrays import Floats
from sweepstats.models.paths.structure import Structure
from sweepstats.tables.verdicts import CONFIDENCE

_MOST_ROUTES = 100
_LEAST_SUCCESS = 0.8


def effect_rows(structure: Structure, arrows: Floats, n_runs: int) -> Iterator[dict[str, Any]]:
    """For each pair of variables that an indirect route joins. arrows: (1 + resamples, v, v)."""
    failed = np.isnan(arrows.sum(axis=(1, 2)))
    regressions = np.zeros(arrows.shape[1:])
    regressions[tuple(np.array(structure.regressions, dtype=int).reshape(-1, 2).T)] = 1
    direct, identity = arrows[~failed] * regressions, np.eye(len(regressions))
    total = np.linalg.inv(identity - direct) - identity
    n_routes = np.rint(np.linalg.inv(identity - regressions) - identity - regressions)
    counts = {"n_resamples": len(arrows) - 1, "n_failed": int(failed.sum())}
    df = n_runs - 1 - regressions.sum(axis=1).max()
    tail = _tail(n_runs, df) if 1 - failed[1:].mean() >= _LEAST_SUCCESS else np.nan
    for source, target in np.argwhere(n_routes.T > 0).tolist():
        found: list[tuple[str, Sequence[int], Floats]] = []
        if regressions[target, source]:
            found.append(("direct", (), direct[:, target, source]))
        if n_routes[:, source].sum() <= _MOST_ROUTES:
            found += [
                (
                    "indirect",
                    route[1:-1],
                    np.prod([direct[:, to, start] for start, to in pairwise(route)], axis=0),
                )
                for route in structure.routes(source)
                if route[-1] == target and len(route) > 2
            ]
        if n_routes[target, source] > 1 or n_routes[:, source].sum() > _MOST_ROUTES:
            found.append(("all indirect", (), (total - direct)[:, target, source]))
        found.append(("total", (), total[:, target, source]))
        for effect, through, draws in found:
            low, high = np.quantile(draws[1:], [tail, 1 - tail]) if tail > 0 else (np.nan, np.nan)
            yield counts | {
                "source": structure.names[source],
                "target": structure.names[target],
                "effect": effect,
                "through": " → ".join(structure.names[at] for at in through) or None,
                "estimate": draws[0],
                "conf_low": low,
                "conf_high": high,
            }


def _tail(n_runs: int, df: float) -> float:
    """Hesterberg's expanded percentile, as the plain one gives too narrow an interval for few runs."""
    return float(ndtr(np.sqrt(n_runs / df) * stdtrit(df, (1 - CONFIDENCE) / 2)))
