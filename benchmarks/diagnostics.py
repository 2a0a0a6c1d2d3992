"""False alarms of the diagnostics, coverage of their intervals, and their time on a large sweep.

Run from the project's root: python -m benchmarks.diagnostics [SIMULATIONS]
"""

import sys
import time

import numpy as np

import sweepstats as ss
from tests.diagnostics.sweeps import LINEAR, MIXED, ROLES, sweep

SHAPES = {
    "linear, 360 scores": (LINEAR, {}),
    "linear, 24 scores": (LINEAR, {"levels": (4, 3), "groups": 1, "seeds": 2}),
    "mixed, 20 runs × 6 groups × 3 seeds": (MIXED, {"mixed": True}),
    "mixed, 12 runs × 40 groups × 2 seeds": (
        MIXED,
        {"mixed": True, "levels": (4, 3), "groups": 40, "seeds": 2},
    ),
}


def truth(data, mixed):
    """From the variances that `sweep` draws with."""
    fixed = np.var(4 * data.a / np.ptp(data.a) + 2 * data.b / np.ptp(data.b), ddof=1)
    random = (3**2 + 0.3**2 * np.mean(data.a**2) + 0.5**2 + 0.7**2) * mixed
    total = fixed + random + 1
    if not mixed:
        return {"R²": fixed / total}
    return {"marginal R²": fixed / total, "conditional R²": 1 - 1 / total, "ICC": random / (random + 1)}


def calibrate(simulations):
    for name, (formula, shape) in SHAPES.items():
        remarks, problems, covered = 0, 0, {}
        for seed in range(simulations):
            data = sweep(seed, **shape)
            tables = ss.diagnose(ss.fit(formula, data), ROLES)
            gravest = tables["diagnostics"]["verdict"][0]
            remarks, problems = remarks + (gravest in ("problem", "note")), problems + (gravest == "problem")
            quality = tables["fit_quality"].set_index("measure")
            for measure, value in truth(data, formula == MIXED).items():
                inside = quality["conf_low"][measure] <= value <= quality["conf_high"][measure]
                covered[measure] = covered.get(measure, 0) + inside
        coverage = ", ".join(f"{measure} {count / simulations:.1%}" for measure, count in covered.items())
        print(
            f"{name}: remarks {remarks / simulations:.1%}, problems {problems / simulations:.1%}; {coverage}"
        )


def time_large():
    data = sweep(mixed=True, levels=(50, 40), groups=100)
    start = time.process_time()
    fit = ss.fit(MIXED, data)
    fitted = time.process_time()
    verdicts = ss.diagnose(fit, ROLES)["diagnostics"]["verdict"].value_counts().to_dict()
    checked = time.process_time()
    print(f"{len(data):,} scores: fit {fitted - start:.1f} s, checks {checked - fitted:.1f} s; {verdicts}")


if __name__ == "__main__":
    calibrate(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
    time_large()
