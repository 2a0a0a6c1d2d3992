"""Scores that have no room left to improve."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.design import runs
from sweepstats.design.audit.findings import Finding
from sweepstats.roles import Roles

_COST = (
    "Gains shrink there whatever the setting, so effects look smaller and groups look more different than "
    "they are. Use a harder test set, the logit of the score, or the binomial family."
)


def ceiling(data: pd.DataFrame, roles: Roles) -> Iterator[Finding]:
    if roles.response not in data or not runs.is_numeric(data[roles.response]):
        return
    scores = data[roles.response].to_numpy(dtype=float)
    best, worst = (scores.max(), scores.min()) if roles.goal == "max" else (scores.min(), scores.max())
    if ((scores == best) | (scores == worst)).all():
        return
    variables = [roles.response]
    if roles.goal == "max" and worst >= 0 and best <= 100:
        limit = 1 if best <= 1 else 100
        near = scores >= 0.95 * limit
        place = f"within 5% of {limit}, their ceiling"
        if near.mean() >= 0.25:
            yield Finding(
                "ceiling", "warning", variables, f"{near.mean():.0%} of the scores are {place}. {_COST}"
            )
            return
        for name in roles.groups:
            group, labels = runs.levels(data[name])
            if high := [labels[i] for i in np.flatnonzero(np.bincount(group, near) > np.bincount(group) / 2)]:
                message = f"Most scores of {name} {wording.listing(high)} are {place}. {_COST}"
                yield Finding("ceiling", "note", [*variables, name], message)
                return
    if (at_best := scores == best).mean() >= 0.2 and at_best.sum() >= 5:
        message = f"{at_best.mean():.0%} of the scores are exactly {wording.level(best)}, and none is better."
        yield Finding("ceiling", "warning", variables, f"{message} {_COST}")
