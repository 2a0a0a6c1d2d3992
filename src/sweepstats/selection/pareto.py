"""The Pareto front of a study with several objectives."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sweepstats.arrays import Bools, Floats
from sweepstats.design.design import Design
from sweepstats.design.labels import settings_text, with_factors
from sweepstats.selection.scores import codes_of, comparable_scores
from sweepstats.tables.selection import PARETO


def pareto(designs: Mapping[str, Design]) -> pd.DataFrame:
    """designs: one stratum's, by response. It covers the configurations that have every response.

    The front comes first, from the best on the first response. Responses whose factors differ have no front.
    """
    if len(designs) < 2 or len({frozenset(design.roles.factors) for design in designs.values()}) > 1:
        return PARETO.frame()
    first = next(iter(designs.values()))
    merit = np.full((first.n_configurations, len(designs)), np.nan)
    for column, design in enumerate(designs.values()):
        codes = codes_of(design.settings, first, first.roles.factors, first.configuration)
        known = codes < first.n_configurations
        scores = comparable_scores(design)
        merit[codes[known], column] = design.direction * scores.units.score(scores.means[known])
    complete = np.flatnonzero(~np.isnan(merit).any(axis=1))
    front = non_dominated(merit[complete])
    order = np.lexsort((-merit[complete, 0], ~front))
    settings, width = first.settings.take(complete[order]), len(designs)
    rows = np.repeat(np.arange(len(order)), width)
    table = PARETO.frame(
        {
            "configuration": rows + 1,
            "settings": np.repeat(settings_text(settings), width),
            "response": list(designs) * len(order),
            "goal": [design.roles.goal for design in designs.values()] * len(order),
            "estimate": (merit[complete[order]] * [design.direction for design in designs.values()]).ravel(),
            "on_front": front[order][rows],
        }
    )
    return with_factors(table, settings.take(rows))


def non_dominated(merit: Floats) -> Bools:
    """merit: (points, objectives), higher is better. Equal points are on the front together."""
    front, left = np.zeros(len(merit), dtype=bool), np.lexsort(-merit.T)
    while len(left):
        rest = merit[left]
        front[left[(rest == rest[0]).all(axis=1)]] = True
        left = left[(rest > rest[0]).any(axis=1)]
    return front
