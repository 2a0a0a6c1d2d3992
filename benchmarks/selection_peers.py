"""Tuning curves beside opda's, and aggregates beside rliable's. See docs/selection.md.

python benchmarks/selection_peers.py [DATA_DIR], with opda and rliable installed
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from opda.nonparametric import EmpiricalDistribution
from rliable import library, metrics

from sweepstats.design.design import Design
from sweepstats.roles import Roles
from sweepstats.selection.ranking import Ranking


def curves(folder):
    data = pd.read_csv(folder / "searches" / "deberta_mnli.csv")
    for size in (24, 48, 120):
        runs = data.sample(size, random_state=size)
        ours = Ranking(Design.of(runs, Roles("accuracy", tuple(data.columns[:-1])))).tuning_curves()
        for method in ("ld_equal_tailed", "ld_highest_density"):
            bands = EmpiricalDistribution.confidence_bands(
                runs["accuracy"], 0.95, a=0, b=1, method=method, generator=np.random.default_rng(0), n_jobs=1
            )
            row, places = {"runs": size, "opda": method}, np.r_[0, np.unique(runs["accuracy"]), 1]
            for name, band in zip(("conf_high", "estimate", "conf_low"), bands, strict=True):
                theirs = band.quantile_tuning_curve(ours["budget"].to_numpy())
                apart = np.abs(np.searchsorted(places, theirs) - np.searchsorted(places, ours[name]))
                row |= {f"{name} equal": (apart == 0).mean(), f"{name} most places apart": apart.max()}
            yield row


def aggregates(folder):
    """SimbaV2's final returns: four widths, on the 12 environments and first five seeds that they share."""
    data = pd.concat(map(pd.read_csv, sorted((folder / "wild" / "simbav2_width").glob("*.csv"))))
    data = data[data["metric"] == "avg_return"].sort_values(["seed", "env_step"])
    data = data.groupby(["exp_name", "env_name", "seed"]).tail(1).groupby(["exp_name", "env_name"]).head(5)
    data = data[data.groupby("env_name")["exp_name"].transform("nunique") == 4]
    data = data.assign(seed=data.groupby(["exp_name", "env_name"]).cumcount())
    ranking = Ranking(
        Design.of(data, Roles("value", ("exp_name",), ("env_name",), "seed", method="exp_name"))
    )
    scores = {
        name: own.pivot(index="seed", columns="env_name", values="value").to_numpy()
        for name, own in data.groupby("exp_name")
    }
    iqm, ends = library.get_interval_estimates(
        scores, lambda x: np.array([metrics.aggregate_iqm(x)]), reps=10_000
    )
    for row in ranking.methods().itertuples():
        theirs = ends[row.method].ravel()
        apart = np.abs([row.iqm_low, row.iqm_high] - theirs).max() / np.ptp(theirs)
        yield {"of": row.method, "difference": row.iqm - iqm[row.method][0], "ends apart / width": apart}
    for row in ranking.method_pairs().itertuples():
        theirs = metrics.probability_of_improvement(scores[row.method], scores[row.versus])
        yield {"of": f"{row.method} > {row.versus}", "difference": row.prob_improvement - theirs}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "shared" / "data"
    for part in (aggregates, curves):
        print(pd.DataFrame(part(folder)).to_string(index=False), end="\n\n", flush=True)
