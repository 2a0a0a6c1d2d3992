"""Choosing runs that shrink the variance of some contrasts most, within a budget."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats, Ints

MOST_PROPOSALS = 500


@dataclass(frozen=True)
class Choice:
    """order: (chosen,), the candidates as they were picked.

    shrinkage: (chosen, contrasts), by how much each of them lowers each contrast's variance.
    """

    order: Ints
    shrinkage: Floats


def choose(covariance: Floats, contrasts: Floats, rows: Floats, costs: Floats, budget: float) -> Choice:
    """Greedily lower the sum of the contrasts' variances.

    covariance: (p, p), the part of the coefficients' covariance that more runs can shrink.
    contrasts: (contrasts, p). rows: (candidates, p), each run's terms over its standard deviation.

    Best value for cost can fill the budget with cheap runs where one costly run does more, so this is the
    better of that rule and of the largest gain that is affordable.
    """
    prices = [costs, np.ones(len(costs))] if np.ptp(costs) else [costs]
    found = (_greedy(covariance, contrasts, rows, costs, budget, price) for price in prices)
    return max(found, key=lambda choice: choice.shrinkage.sum())


def _greedy(
    covariance: Floats, contrasts: Floats, rows: Floats, costs: Floats, budget: float, prices: Floats
) -> Choice:
    """Each added run is a rank-one update (Sherman and Morrison), applied to all candidates at once."""
    covariance, affordable = covariance.copy(), np.ones(len(rows), dtype=bool)
    leverage, reach = np.vecdot(rows @ covariance, rows), rows @ covariance @ contrasts.T
    order: list[int] = []
    shrinkage = []
    left = budget * (1 + 1e-12)
    while len(order) < MOST_PROPOSALS and (affordable := affordable & (costs <= left)).any():
        value = np.where(affordable, np.vecdot(reach, reach) / (1 + leverage) / prices, -1)
        best = int(np.argmax(value >= value.max() * (1 - 1e-9)))  # Rounding must not decide between equals.
        step = covariance @ rows[best] / np.sqrt(1 + leverage[best])
        overlap, moved = rows @ step, contrasts @ step
        covariance -= np.outer(step, step)
        leverage -= overlap**2
        reach -= np.outer(overlap, moved)
        order.append(best)
        shrinkage.append(moved**2)
        affordable[best], left = False, left - costs[best]
    return Choice(np.array(order, dtype=np.intp), np.reshape(shrinkage, (len(order), len(contrasts))))
