"""Whether a planned sweep finds what `sweepstats plan` says it can. See docs/planning.md.

python benchmarks/planning.py [TRIALS]
"""

import sys

import numpy as np
import pandas as pd

import sweepstats as ss
from sweepstats.analysis.power import detectable_effects
from sweepstats.config.space import Space
from sweepstats.design.planning.plan import make_plan

RANGES = {"lr": {"low": 1e-5, "high": 1e-2, "log": True}, "dropout": {"low": 0, "high": 0.3}}
SPACES = {
    "30 runs, two ranges": {"space": RANGES | {"optimizer": ["adam", "sgd"]}, "budget": 30},
    "16 configurations, 3 seeds": {
        "space": RANGES | {"optimizer": ["adam", "sgd"]},
        "budget": 48,
        "seeds": 3,
    },
    "a 4 by 3 grid, 2 seeds": {
        "space": {"lr": [1e-5, 1e-4, 1e-3, 1e-2], "optimizer": ["adam", "lion", "sgd"]},
        "budget": 24,
    },
}
UNIT_EFFECTS = {
    "lr": lambda runs: np.log10(runs["lr"]) / 3,
    "optimizer": lambda runs: runs["optimizer"].map({"adam": 0, "lion": 0.5, "sgd": 1}),
}


def power(keys, trials, rng):
    """Each sweep has the stated effects and noise of sd 1, and is analysed by `fit_sweep`."""
    plan = make_plan(Space.model_validate(keys))
    runs, stated = plan.runs.infer_objects(), {one.factor: one.change for one in detectable_effects(plan)}
    truth = sum(stated[name] * effect(runs) for name, effect in UNIT_EFFECTS.items())
    found = []
    for _ in range(trials):
        data = runs.assign(score=truth + rng.normal(size=len(runs)))
        fit = ss.fit_sweep(
            data, "score", list(keys["space"]), replicate="seed" if "seed" in data else None, goal="max"
        )
        found.append(fit.effects().set_index("factor")["p_value"] < 0.05)
    return pd.DataFrame(found).mean()


if __name__ == "__main__":
    trials, rng = int(sys.argv[1]) if sys.argv[1:] else 400, np.random.default_rng(2027)
    print(pd.DataFrame({name: power(keys, trials, rng) for name, keys in SPACES.items()}).T.round(3))
