"""Is our likelihood ever worse than lme4's? `python benchmarks/engine_optimum.py [--designs 1000]`

Needs R with lmerTest. Exits 1 if some fit does not converge, or falls short of lme4 by more than 1e-3.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from engine_designs import awkward

import sweepstats as ss

TOLERANCE = 1e-3


def lme4_fits(designs):
    """A row for each design that lme4 accepts."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for design, (table, _, _) in designs.items():
            table.to_csv(folder / f"{design}.csv", index=False)
        models = [(design, formula, int(reml)) for design, (_, formula, reml) in designs.items()]
        pd.DataFrame(models, columns=["design", "formula", "reml"]).to_csv(folder / "models.csv", index=False)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), folder], check=True)
        return pd.read_csv(folder / "lme4.csv", index_col="design")


def our_fit(table, formula, reml):
    try:
        fit = ss.fit(formula, table, reml=reml, weights="w")
    except ss.FitError as error:
        return {"exact": "exactly" in str(error)}
    slope = fit.coefficients().set_index("term").loc["a", ["estimate", "std_error", "df"]]
    return {"exact": False, "loglik": fit.loglik, "singular": fit.singular, **slope}


def report(ours, theirs):
    """Print the comparison, and return the designs on which we lose."""
    gain = ours.loglik - theirs.loglik
    same = gain.abs() < 1e-5
    lost = gain.index[~(gain > -TOLERANCE) & ~ours.exact]
    print(f"{len(gain)} designs that lme4 accepts, {int(ours.singular.sum())} of them singular")
    print(f"refused as exact fits, with no residual variance: {ours.index[ours.exact].tolist()}")
    print(f"we fail on {gain[~ours.exact].isna().sum()}; our largest shortfall is {max(0, -gain.min()):.1e}")
    print(
        f"lme4 falls short by more than {TOLERANCE} on {(gain > TOLERANCE).sum()}, by up to {gain.max():.2f}"
    )
    for column in ("std_error", "df"):
        gap = (ours[column] / theirs[column] - 1)[same].abs()
        print(
            f"{column}, at the same optimum: median gap {gap.median():.1e}, "
            f"{(gap > 0.02).sum()} of {len(gap)} over 2%"
        )
    return list(lost)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first design's seed")
    options = parser.parse_args()
    designs = {seed: awkward(seed) for seed in range(options.first, options.first + options.designs)}
    theirs = lme4_fits(designs)
    ours = pd.DataFrame([our_fit(*designs[design]) for design in theirs.index], theirs.index)
    if lost := report(ours, theirs):
        sys.exit(f"worse than lme4 on designs {lost}")


if __name__ == "__main__":
    main()
