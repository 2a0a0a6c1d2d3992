"""Do `separate` runs beat random ones of equal cost? `python benchmarks/next_runs.py [SIMULATIONS]`

Each simulation draws a sweep with gaps, and asks for runs worth half of its cost. Those that are to separate
are judged by the standard errors that they give under the true variances, which the proposals never see.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

import sweepstats as ss
from sweepstats.config.analysis import NextRuns
from sweepstats.design.design import Design
from sweepstats.roles import Roles
from sweepstats.selection.next_runs import next_runs

FACTORS = ["steps", "vocab", "alpha"]
SLOPES = np.array([1.5, 0.7, -0.3])
RUN_SD, CELL_SD, NOISE_SD, SLOPE_SD = 0.8, 0.6, 1.0, 0.2
RANDOM_SETS = 101


@dataclass(frozen=True)
class Scenario:
    draw: Callable[[np.random.Generator], tuple[pd.DataFrame, pd.DataFrame]]
    """The settings that were run, and those that random proposals are drawn from."""
    cost: str
    groups: int
    seeds: int


def full_grid() -> pd.DataFrame:
    return pd.DataFrame(product([1, 2, 4], [16, 32, 64], [0.1, 0.2, 0.3, 0.4]), columns=FACTORS)


def ragged(_: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    grid = full_grid()
    ran = (grid.steps == 1) | (grid.alpha <= 0.2)
    return grid[ran], grid[~ran]


def corner(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Large vocabularies were never trained for long."""
    grid = full_grid().sample(frac=1, random_state=rng)
    ran = grid[grid.steps * grid.vocab <= 64][:16]
    return ran, grid.drop(ran.index)


def search(rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """In the runs, the vocabulary grew with the steps."""
    draws = rng.uniform([0, 4, 0.1], [4, 8, 0.4], (530, 3))
    draws[:30, 1] = 0.8 * (4 + draws[:30, 0]) + 0.2 * draws[:30, 1]
    settings = pd.DataFrame({"steps": 2 ** draws[:, 0], "vocab": 2 ** draws[:, 1], "alpha": draws[:, 2]})
    return settings[:30], settings[30:]


SCENARIOS = {
    "the study's ragged grid, cost = steps": Scenario(ragged, "steps", groups=6, seeds=4),
    "the same, equal costs": Scenario(ragged, "1", groups=6, seeds=4),
    "16 cells in a corner, cost = steps * vocab": Scenario(corner, "steps * vocab", groups=1, seeds=3),
    "correlated search of 30, cost = steps": Scenario(search, "steps", groups=6, seeds=1),
}


def terms(settings: pd.DataFrame) -> np.ndarray:
    steps, vocab, alpha = settings.to_numpy(dtype=float).T
    return np.column_stack([np.log2(steps), np.log2(vocab / 32), alpha * 10 - 2])


def scores(settings: pd.DataFrame, slopes: np.ndarray, seeds: int, rng: np.random.Generator) -> pd.DataFrame:
    """slopes: (groups, factors)."""
    shape = (len(settings), len(slopes), seeds)
    run, group, seed = np.indices(shape).reshape(3, -1)
    cells = (
        terms(settings) @ slopes.T + rng.normal(0, RUN_SD, (shape[0], 1)) + rng.normal(0, CELL_SD, shape[:2])
    )
    y = 50 + cells[run, group] + rng.normal(0, NOISE_SD, len(run))
    return settings.take(run).assign(group=group, seed=seed, y=y).reset_index(drop=True)


def true_variances(settings: pd.DataFrame, scenario: Scenario) -> np.ndarray:
    x = terms(settings)
    x -= x.mean(axis=0)
    luck = RUN_SD**2 + (CELL_SD**2 + NOISE_SD**2 / scenario.seeds) / scenario.groups
    return luck * np.linalg.inv(x.T @ x).diagonal() + (scenario.groups > 1) * SLOPE_SD**2 / scenario.groups


def random_set(
    pool: pd.DataFrame, costs: np.ndarray, budget: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Runs in random order, each taken if it still fits the budget."""
    chosen = []
    for at in rng.permutation(len(pool)):
        if costs[at] <= budget:
            chosen.append(at)
            budget -= costs[at]
    return pool.take(chosen)


def simulate(scenario: Scenario, rng: np.random.Generator) -> dict[str, float]:
    def costs(settings: pd.DataFrame) -> np.ndarray:
        return np.broadcast_to(settings.eval(scenario.cost), len(settings))

    def error_ratio(added: pd.DataFrame) -> float:
        return np.sqrt(np.mean(true_variances(pd.concat([ran, added]), scenario) / before))

    ran, pool = scenario.draw(rng)
    slopes = SLOPES + (scenario.groups > 1) * rng.normal(0, SLOPE_SD, (scenario.groups, 3))
    data, before = scores(ran, slopes, scenario.seeds, rng), true_variances(ran, scenario)
    design = Design.of(data, Roles("y", tuple(FACTORS), ("group",), "seed"))
    findings = ss.audit(data, FACTORS, ["group"], "seed")
    options = NextRuns(cost=scenario.cost, budget=costs(ran).sum() / 2)
    table = next_runs({"all": design}, {"findings": findings}, options)["next_runs"]
    proposed = table.loc[table.purpose == "separate", FACTORS]
    budget = costs(proposed).sum()
    prices = costs(pool)
    randoms = [random_set(pool, prices, budget, rng) for _ in range(RANDOM_SETS)]
    ours, median = error_ratio(proposed), np.median([error_ratio(added) for added in randoms])
    return {"proposed": ours, "random median": median, "wins": ours < median}


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    rows = {}
    for name, scenario in SCENARIOS.items():
        results = [simulate(scenario, np.random.default_rng(seed)) for seed in range(simulations)]
        rows[name] = pd.DataFrame(results).mean()
    table = pd.DataFrame(rows).T
    print(f"Standard errors after the new runs over those before, mean of {simulations} simulations:")
    print(table.round(3).to_string())
