"""The seeded cases that models.R fits in R. `python model_cases.py FOLDER` writes them out for it."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd


def sweep(
    seed, runs=14, groups=7, seeds=2, keep=1.0, spread=(1, 0.5, 0.6, 0.4), x_unit=(0, 1), y_unit=(0, 1)
):
    """Runs by groups by seeds. `spread`: the SDs of the groups, their slopes, the runs and run:group."""
    rng = np.random.RandomState(seed)  # its stream is frozen, unlike a Generator's
    run, g, replicate = np.indices((runs, groups, seeds)).reshape(3, -1)
    size = len(run)
    x, z, w = rng.normal(size=runs)[run], rng.normal(size=size), rng.uniform(0.2, 3, size)
    level, slope, luck, cell = (rng.normal(size=n) for n in (groups, groups, runs, (runs, groups)))
    effects = np.dot(spread, [level[g], (slope + 0.4 * level)[g] * x, luck[run], cell[run, g]])
    signal = 0.5 * x - 0.3 * z + 0.4 * (run % 3 == 1) + effects
    trials, hours = rng.randint(5, 40, size), rng.uniform(1, 4, size)
    data = {
        "y": y_unit[0] + y_unit[1] * (signal + rng.normal(size=size)),
        "x": x_unit[0] + x_unit[1] * x,
        "z": z,
        "w": w,
        "opt": np.array(["adam", "lion", "sgd"])[run % 3],
        "half": np.array(["early", "late"])[replicate % 2],
        "run": run,
        "g": [f"g{number:02}" for number in g],
        "seed": replicate,
        "n": trials,
        "hours": hours,
        "passed": rng.binomial(1, 1 / (1 + np.exp(-signal))),
        "right": rng.binomial(trials, 1 / (1 + np.exp(-signal))),
        "errors": rng.poisson(hours * np.exp(signal / 2)),
        "bursts": rng.poisson(rng.gamma(3, np.exp(1.5 + signal / 2) / 3)),
        "time": rng.gamma(8, np.exp(signal / 4) / 8),
    }
    return pd.DataFrame(data)[rng.uniform(size=size) < keep].reset_index(drop=True)


@dataclass(frozen=True)
class Case:
    formula: str
    data: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def table(self):
        return sweep(**self.data)


FULL = "y ~ x + z + (x | g) + (1 | run) + (1 | run:g)"
_MIXED = {
    "intercept": Case("y ~ x + z + (1 | g)"),
    "slope": Case("y ~ x + z + (x | g)"),
    "slope only": Case("y ~ x + z + (0 + x | g)"),
    "independent": Case("y ~ x + z + (x + z || g)"),
    "three correlated": Case("y ~ x * z + (x + z | g)", {"groups": 15}),
    "crossed": Case("y ~ x + opt + (1 | g) + (1 | run)"),
    "crossed three ways": Case("y ~ x + (1 | g) + (1 | run) + (1 | seed)", {"seeds": 5, "keep": 0.6}),
    "nested": Case("y ~ x + z + (1 | run/g)"),
    "nested twice": Case("y ~ z + (1 | opt/run/g)", {"seeds": 3}),
    "sweep": Case(FULL),
    "sweep by ML": Case(FULL, options={"reml": False}),
    "automatic": Case("y ~ x + (1 + x || g) + (1 | run) + (1 | run:g) + (1 | run:seed)"),
    "unbalanced": Case(FULL, {"keep": 0.55, "seeds": 3}),
    "sparse": Case("y ~ x + z + (1 | g) + (1 | run)", {"keep": 0.15, "runs": 25, "groups": 12}),
    "weighted": Case(FULL, options={"weights": "w"}),
    "weighted by ML": Case("y ~ x + (x | g)", {"keep": 0.7}, {"weights": "w", "reml": False}),
    "singular": Case("y ~ x + z + (1 | g) + (1 | run)", {"spread": (0, 0, 0, 0)}),
    "singular slope": Case("y ~ x + z + (x | g)", {"spread": (1, 0, 0, 0), "groups": 5}),
    "large x": Case("y ~ x + z + (1 | g) + (1 | run)", {"x_unit": (2e5, 1e5)}),
    "small x": Case("y ~ x + z + (1 | run/g)", {"x_unit": (0, 1e-5), "y_unit": (1e3, 1e-2)}),
    "large y": Case(FULL, {"y_unit": (5e6, 1e5)}),
    "large slope": Case("y ~ x + z + (x | g)", {"x_unit": (30, 10)}),
    "labels": Case("y ~ opt * half + x + (half | g) + (1 | run)"),
    "transforms": Case("log(time) ~ poly(x, 2) + scale(z) + I(z^2) + offset(log(hours) / 9) + (1 | g)"),
}
_CODINGS = [
    "y ~ x + opt",
    "y ~ 0 + opt + half",
    "y ~ opt:x + z - 1",
    "y ~ (x + z + opt)^2 - x:z",
    "y ~ opt / half",
    "y ~ x * opt * half",
    "y ~ x + z %in% opt",
    'y ~ relevel(factor(opt), ref = "sgd") * factor(seed)',
    "y ~ C(factor(opt), sum) * x",
    'y ~ factor(opt, levels = c("sgd", "adam", "lion")) + I(z > 0)',
    "y ~ poly(x, 3) + poly(z, 2, raw = TRUE)",
    "sqrt(time) ~ scale(x) + log2(hours) + I(-z^2 + 1) + pmax(z, 0) + offset(z / 10)",
]
_GENERALIZED = {
    "logit": ("passed ~ x + opt", {"family": "binomial"}),
    "probit": ("passed ~ x + z", {"family": "binomial", "link": "probit"}),
    "cloglog": ("cbind(right, n - right) ~ x + z", {"family": "binomial", "link": "cloglog"}),
    "trials": ("cbind(right, n - right) ~ x + opt", {"family": "binomial"}),
    "poisson": ("errors ~ x + opt + offset(log(hours))", {"family": "poisson"}),
    "poisson sqrt": ("bursts ~ x + z", {"family": "poisson", "link": "sqrt"}),
    "poisson weighted": ("errors ~ x", {"family": "poisson", "weights": "n"}),
    "negative binomial": ("bursts ~ x + z", {"family": "negative_binomial"}),
    "gamma": ("time ~ x + opt", {"family": "gamma", "link": "log"}),
    "gamma inverse": ("time ~ x + z", {"family": "gamma", "link": "inverse"}),
    "gaussian log": ("time ~ x + z", {"link": "log"}),
    "weighted": ("y ~ x + opt", {"weights": "w"}),
    "robust": ("y ~ x + opt", {"errors": "robust"}),
    "robust weighted": ("y ~ x + z", {"errors": "robust", "weights": "w"}),
    "robust poisson": ("bursts ~ x + z", {"family": "poisson", "errors": "robust"}),
    "cluster": ("y ~ x + z", {"errors": "cluster", "cluster": "run"}),
    "cluster binomial": ("passed ~ x + z", {"family": "binomial", "errors": "cluster", "cluster": "run"}),
}
_LAPLACE = {
    "pass": ("passed ~ x + z + (1 | g) + (1 | run)", {"family": "binomial"}),
    "trials": ("cbind(right, n - right) ~ x + z + (x | g) + (1 | run) + (1 | run:g)", {"family": "binomial"}),
    "independent": (
        "cbind(right, n - right) ~ x + opt + (x || g) + (1 | run/g/seed)",
        {"family": "binomial"},
    ),
    "probit": (
        "cbind(right, n - right) ~ x + z + (1 | g) + (1 | run)",
        {"family": "binomial", "link": "probit"},
    ),
    "cloglog": ("passed ~ x + z + (1 | g)", {"family": "binomial", "link": "cloglog"}),
    "poisson": ("errors ~ x + z + offset(log(hours)) + (x | g) + (1 | run)", {"family": "poisson"}),
    "singular": ("errors ~ x + z + (1 | g) + (1 | run) + (1 | run:seed)", {"family": "poisson"}),
    "negative binomial": ("bursts ~ x + z + (1 | g) + (1 | run)", {"family": "negative_binomial"}),
}

MIXED = {
    f"lmer {name} {turn + 1}": Case(case.formula, case.data | {"seed": 100 * turn + at}, case.options)
    for at, (name, case) in enumerate(_MIXED.items())
    for turn in range(2)
}
PLAIN = {f"lm {formula}": Case(formula, {"seed": 200, "keep": 0.8}) for formula in _CODINGS} | {
    name: Case(formula, {"seed": 300 + at}, options)
    for at, (name, (formula, options)) in enumerate(_GENERALIZED.items())
}
LAPLACE = {
    f"glmer {name}": Case(formula, {"seed": 400 + at, "keep": 0.9}, options)
    for at, (name, (formula, options)) in enumerate(_LAPLACE.items())
}

if __name__ == "__main__":
    folder, cases = Path(sys.argv[1]), MIXED | PLAIN | LAPLACE
    for at, case in enumerate(cases.values()):
        case.table().to_csv(folder / f"{at + 1}.csv", index=False)
    listed = {name: {"formula": case.formula, **case.options} for name, case in cases.items()}
    (folder / "cases.json").write_text(json.dumps(listed))
