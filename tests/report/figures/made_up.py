"""Result tables of any size, with any labels, made without fitting anything."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from sweepstats import wording
from sweepstats.roles import Roles
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results

FACTORS = {"steps": [100_000, 200_000, 400_000], "decay": [0, 1e-4, 1e-3, 1e-2], "optimizer": ["adam", "sgd"]}
GROUPS = ["et", "fi", "hu", "myv"]


def made_up(factors=FACTORS, groups=GROUPS, strata=("all",), analyses=("auto",), response="accuracy"):
    rng = np.random.default_rng(0)
    rows = _design(factors, rng) | _answers(factors, groups, rng) | _checks(factors, rng)
    tables = {}
    for name, own in rows.items():
        keys = pd.DataFrame(product(analyses, strata, ["all"]), columns=["analysis", "stratum", "subset"])
        tables[name] = keys[list(TABLES[name].key)].drop_duplicates().merge(TABLES[name].frame(own), "cross")
    pooled = tables["coefficients"]
    tables["coefficients"] = pd.concat([pooled, pooled.assign(subset="A"), pooled[1:].assign(subset="B")])
    return Results(tables, dict.fromkeys(analyses, Roles(response, tuple(factors), ("language",))))


def _at(level):
    return {"level": wording.level(level), "value": np.nan if isinstance(level, str) else level}


def _interval(estimate, prefix=""):
    return {
        f"{prefix}estimate": estimate,
        f"{prefix}conf_low": estimate - 1,
        f"{prefix}conf_high": estimate + 1,
    }


def _design(factors, rng):
    runs = [{name: levels[rng.integers(len(levels))] for name, levels in factors.items()} for _ in range(60)]
    runs = list({tuple(run.values()): run for run in runs}.values())
    return {
        "fits": [{"status": "ok", "family": "gaussian", "automatic": True, "design_formula": "y ~ x"}],
        "scales": [
            {
                "factor": name,
                "log": levels[-1] >= 3 * levels[1],
                "zero_at": levels[1] / 10 if levels[0] == 0 else None,
            }
            for name, levels in factors.items()
            if not isinstance(levels[0], str)
        ],
        "coverage": [
            {"run": number, "factor": name, **_at(level), "failed": number == 3, "n_scores": int(number != 3)}
            | {"subsets": ["A", "A,B", "B", ""][number % 4]}
            for number, run in enumerate(runs)
            for name, level in run.items()
        ],
    }


def _answers(factors, groups, rng):
    heights = {group: rng.normal(60, 8) for group in ["", *groups[:40]]}
    lines = [
        (
            {"factor": name, "group": group and "language", "group_level": group, **_at(level)},
            height + 3 * step / len(levels),
        )
        for name, levels in factors.items()
        for group, height in heights.items()
        for step, level in enumerate(levels)
    ]
    pairs = list(combinations(factors, 2))[:8]
    variants = [("scale", "linear"), *(("leave out a group", f"without {group}") for group in groups)]
    return {
        "curves": [place | _interval(score) for place, score in lines],
        "points": [place | {"score": score + rng.normal()} for place, score in lines],
        "effects": [
            {"factor": name, "from_level": wording.level(levels[0]), "to_level": wording.level(levels[-1])}
            | {"p_value": 0.01, **_interval(2)}
            for name, levels in factors.items()
        ],
        "coefficients": [
            {"term": name, "unit": "per doubling", **_interval(rng.normal())} for name in factors
        ],
        "factor_tests": [
            {"factor": name, "variance_share": (1 + i) / 1000} for i, name in enumerate(factors)
        ],
        "variance": [
            {"group": "language", "term": "Intercept", "std_dev": 8},
            {"group": "Residual", "std_dev": 1},
        ],
        "group_effects": [
            {"group": "language", "level": group, "term": name, "estimate": 0.7 * slope, "own_std_error": 0.5}
            | {"own_p_holm": 0.01 if abs(slope) > 1.5 else 1, **_interval(slope, "own_")}
            for name in factors
            for group, slope in zip(groups, rng.normal(size=len(groups)), strict=True)
        ],
        "interactions": [
            {"factor": name, "other": other, "p_value": 0.01, "p_holm": 0.03} for name, other in pairs
        ],
        "cell_means": [
            {
                "factor": name,
                "other": other,
                **_at(level),
                "other_level": wording.level(by),
                "score": rng.normal(60),
            }
            for name, other in pairs
            for level, by in product(factors[name][:5], factors[other][:5])
        ],
        "robustness": [
            {
                "factor": name,
                "check": check,
                "variant": variant,
                "survives": check != "scale",
                **_interval(rng.normal(2, 0.3)),
            }
            for name in factors
            for check, variant in variants
        ],
    }


def _checks(factors, rng):
    noise, edges = np.sort(rng.normal(size=50)), np.arange(40, 81, 5)
    return {
        "residuals": {"position": range(1, 51), "fitted": rng.normal(60, 8, 50), "residual": noise}
        | {"quantile": noise, "leverage": np.full(50, 0.1)},
        "residual_trends": {"fitted": [50, 70], "mean": [0, 0], "root_size": [0.8, 0.8]},
        "autocorrelation": {"lag": [1, 2, 3], "correlation": [0.3, 0, -0.1], "bound": [0.2] * 3},
        "added_variable": [
            {"term": name, "x": x, "y": x + rng.normal(), "slope": 1}
            for name in list(factors)[:8]
            for x in noise
        ],
        "predictive": {
            "left": edges[:-1],
            "right": edges[1:],
            "observed": [0.125] * 8,
            "simulated": [0.12] * 8,
        }
        | {"low": [0.05] * 8, "high": [0.2] * 8},
    }
