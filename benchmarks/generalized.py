"""Time generalized mixed models beside lme4's glmer and glmm (those installed).

    python benchmarks/generalized.py [small] [medium] [--limit 300]

Times are CPU seconds on one thread, from a data frame to the coefficient table; a peer's log likelihood
less ours is in brackets where they differ. A peer that is stopped at the limit is shown as "over".
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from engine import ONE_THREAD, installed

SIZES = {"small": (21, 6, 4), "medium": (200, 50, 3)}  # runs, groups, seeds
RIGHT = "x0 + x1 + x2 + (x0 | group) + (1 | run) + (1 | cell)"
RESPONSES = {"binomial": "share", "poisson": "errors", "negative_binomial": "bursts"}
TRIALS, STARTUP = 50, 5
GLMER = f"""
suppressMessages(library(lme4)); given <- commandArgs(TRUE); data <- read.csv(given[1]); data$n <- {TRIALS}
formula <- as.formula(given[2]); invisible(glmer(incidence ~ (1 | herd), cbpp, poisson))
seconds <- system.time(table <- coef(summary(fit <- suppressWarnings(switch(given[3],
  binomial = glmer(formula, data, binomial, weights = n), poisson = glmer(formula, data, poisson),
  glmer.nb(formula, data))))))
cat(sprintf("[%f, %f]", sum(seconds[1:2]), logLik(fit)))
"""


def sweep(runs, groups, seeds):
    rng = np.random.default_rng(0)
    run, group, _ = np.indices((runs, groups, seeds)).reshape(3, -1)
    x, cell = rng.choice([-1.5, -0.5, 0.5, 1.5], (runs, 3))[run], run * groups + group
    eta = x @ [0.3, 0.1, 0] + rng.normal(0, 0.6, groups)[group] + rng.normal(0, 0.2, groups)[group] * x[:, 0]
    eta += rng.normal(0, 0.25, runs)[run] + rng.normal(0, 0.15, runs * groups)[cell]
    labels = {"run": run, "group": group, "cell": cell}
    return pd.DataFrame(x, columns=["x0", "x1", "x2"]).assign(
        share=rng.binomial(TRIALS, 1 / (1 + np.exp(-eta))) / TRIALS,
        errors=rng.poisson(np.exp(2 + eta)),
        bursts=rng.poisson(rng.gamma(5, np.exp(2 + eta) / 5)),
        **{name: np.char.add(name, codes.astype(str)) for name, codes in labels.items()},
    )


def contend(name, file, formula, family):
    """Print one library's best time and its log likelihood. A first small fit pays for the imports."""
    table, library = pd.read_csv(file), __import__(name)

    def fit(table, formula):
        weights = np.full(len(table), float(TRIALS)) if family == "binomial" else None
        if name == "glmm":
            return library.fit(table, formula, family.replace("_", ""), weights=weights).loglik
        found = library.fit(formula, table, family, weights=weights)
        found.coefficients()
        return found.loglik

    fit(table.head(200), f"{RESPONSES[family]} ~ 1 + (1 | group)")
    times = []
    while sum(times) < 1:
        start = time.process_time()
        loglik = fit(table, formula)
        times.append(time.process_time() - start)
    print(json.dumps([min(times), loglik]))


def turn(name, file, family, limit):
    """(seconds, log likelihood), which is None if the limit was reached; or None if it failed."""
    command = ["Rscript", "-e", GLMER] if name == "lme4" else [sys.executable, __file__, "--contend", name]
    command += [file, f"{RESPONSES[family]} ~ {RIGHT}", family]
    before = sum(os.times()[2:4])
    try:
        done = subprocess.run(
            command, env=os.environ | ONE_THREAD, capture_output=True, timeout=limit + STARTUP
        )
    except subprocess.TimeoutExpired:
        return sum(os.times()[2:4]) - before - STARTUP, None
    return json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else None


def cell(result, ours):
    if result is None:
        return "fails"
    seconds, loglik = result
    gap = "" if loglik is None or abs(loglik - ours[1]) < 1e-3 else f" ({loglik - ours[1]:+.2g})"
    return f"{'over ' * (loglik is None)}{seconds:.3g}, {seconds / ours[0]:.1f}×{gap}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--limit", type=int, default=300, help="seconds for one turn")
    parser.add_argument("--contend", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.contend:
        return contend(*options.contend)
    peers = [peer for peer in ("lme4", "glmm") if installed(peer)]
    print(f"| {' | '.join(['family', 'rows', 'sweepstats', *peers])} |\n|{'---|' * (3 + len(peers))}")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            table, file = sweep(*SIZES[size]), Path(folder) / "data.csv"
            table.to_csv(file, index=False)
            for family in RESPONSES:
                ours = turn("sweepstats", file, family, options.limit)
                others = [cell(turn(peer, file, family, options.limit), ours) for peer in peers]
                print(f"| {' | '.join([family, f'{len(table):,}', f'{ours[0]:.3g}', *others])} |", flush=True)
    return None


if __name__ == "__main__":
    main()
