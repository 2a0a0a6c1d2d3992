"""Simulated sweeps whose truth is known, for the calibration benchmark.

Each has three factors. `mixed` helps some groups and hurts others, with no effect on average. `inert` does
nothing in any group. `real` has an effect, of a size that gives the true model about 70% power.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

FACTORS = ["mixed", "inert", "real"]


@dataclass(frozen=True)
class Truth:
    """Standard deviations. The defaults are near those of the Uralic study's few-shot parsing."""

    group: float = 10.0
    slopes: float = 1.0
    run: float = 0.5
    run_seed: float = 0.0
    run_group: float = 0.8
    residual: float = 2.0


@dataclass(frozen=True)
class Design:
    name: str
    settings: pd.DataFrame
    n_groups: int
    n_seeds: int
    effect: float
    truth: Truth = Truth()
    noise_ratio: float = 1.0
    """The noisiest group's residual over the quietest's."""
    missing: float = 0.0
    trials: int = 0
    """Above 0, scores are counts of successes and everything else is in log-odds."""
    collapsing: bool = False
    """Whether runs collapse, more of them the higher `mixed` is."""
    interaction: float = 0.0
    """The coefficient of `mixed` times `real`."""
    n_checkpoints: int = 1
    folds: int = 0
    """Above 0, the seeds are the splits of repeated cross-validation with this many folds."""

    @property
    def is_plain(self):
        """Whether the true model is an additive mixed model of independent runs."""
        return not (self.collapsing or self.interaction or self.folds) and self.n_checkpoints == 1

    @property
    def factors(self):
        return list(self.settings.columns)

    def layout(self):
        """One row per score, without the score."""
        run, group, seed = np.indices((len(self.settings), self.n_groups, self.n_seeds)).reshape(3, -1)
        rows = self.settings.take(run).assign(config=run, group=group, seed=seed)
        kept = np.random.default_rng(0).random(len(rows)) >= self.missing
        steps = pd.DataFrame({"step": 100 * np.arange(1, self.n_checkpoints + 1)})
        return rows[kept].assign(trials=self.trials).merge(steps, how="cross")

    def noise(self):
        """Each group's residual standard deviation."""
        return self.truth.residual * self.noise_ratio ** np.linspace(-0.5, 0.5, self.n_groups)

    def scores(self, rows, rng):
        """One simulated score for each row of the layout."""
        if self.folds:
            return self._cross_validated(rows, rng)
        truth, run, seed = self.truth, rows["config"].to_numpy(), rows["seed"].to_numpy()
        group = rows["group"].to_numpy()
        shape = (len(self.settings), self.n_groups, self.n_seeds)
        mean = (
            rng.normal(0, truth.group, self.n_groups)[group]
            + rng.normal(0, truth.run, shape[0])[run]
            + rng.normal(0, truth.run_seed, shape[::2])[run, seed]
            + rng.normal(0, truth.run_group, shape[:2])[run, group]
            + rng.normal(0, self.noise()[group])
        )
        for name in (name for name in self.factors if name != "inert"):
            x = standard(self.settings[name])
            slopes = rng.normal(0, truth.slopes, (self.n_groups, x.shape[1]))
            if self.n_groups < 5:  # Claims are about these groups only, so it is their average that is 0.
                slopes -= slopes.mean(axis=0)
            if name == "real":
                slopes[:, 0] += self.effect
            mean += (x[run] * slopes[group]).sum(axis=1)
        if self.interaction:
            mean += (
                self.interaction
                * (standard(self.settings["mixed"]) * standard(self.settings["real"]))[run, 0]
            )
        if self.n_checkpoints > 1:  # Each run has its own learning curve, and wanders about it.
            wander = rng.normal(0, 0.7, (len(rows) // self.n_checkpoints, self.n_checkpoints)).cumsum(axis=1)
            mean += (
                np.log(rows["step"].to_numpy() / 100) * (4 + rng.normal(size=shape[::2])[run, seed])
                + wander.ravel()
            )
        if self.collapsing:
            risk = np.linspace(0, 0.5, shape[0])[self.settings["mixed"].rank(method="first").astype(int) - 1]
            mean = np.where(
                (rng.random(shape[::2]) < risk[:, None])[run, seed], rng.normal(-45, 0.1, len(rows)), mean
            )
        return rng.binomial(self.trials, 1 / (1 + np.exp(-mean))) if self.trials else 50 + mean

    def _cross_validated(self, rows, rng, n_items=100):
        """Accuracy on one data set. A setting suits an item by chance, in every split that holds it out."""
        repeats = (rng.permutation(n_items) % self.folds for _ in range(self.n_seeds // self.folds))
        held_out = np.array([folds == fold for folds in repeats for fold in range(self.folds)])
        x = np.column_stack([standard(self.settings[name]) for name in self.factors])
        items = rng.normal(0, 5, (len(x), n_items)) + x @ rng.normal(0, 5, (x.shape[1], n_items))
        table = items @ held_out.T / held_out.sum(axis=1) + self.effect * standard(self.settings["real"])
        return 50 + table[rows["config"], rows["seed"]] + rng.normal(0, 0.5, len(rows))


def standard(column):
    """A factor as the truth sees it: a number in standard deviations, or one column per label."""
    if column.dtype.kind in "iuf":
        return ((column - column.mean()) / column.std(ddof=0)).to_numpy()[:, None]
    return pd.get_dummies(column).to_numpy(dtype=float)


def grid(*levels):
    return pd.DataFrame(list(product(*levels)), columns=FACTORS)


def designs():
    full = grid([1, 2, 3, 4], [1, 2, 3], [1, 2, 3])
    ragged = full[(full["mixed"] <= 2) | (full["real"] == 1)].reset_index(drop=True)
    search = pd.DataFrame(np.random.default_rng(1).uniform(1, 2, (30, 3)).round(3), columns=FACTORS)
    larger = pd.DataFrame(np.random.default_rng(2).uniform(1, 2, (60, 3)).round(3), columns=FACTORS)
    labels = grid(["adam", "lion", "sgd"], ["cosine", "linear"], ["a", "b", "c", "d"])
    study = Design("ragged grid, 6 groups, 4 seeds", ragged, 6, 4, 1.5)
    alone = Truth(group=0, slopes=0, run_group=0)
    return [
        study,
        replace(study, name="seed noise only", truth=Truth(slopes=0, run=0, run_group=0), effect=0.27),
        Design("random search, 8 groups", search, 8, 1, 1.3),
        Design("random search, no groups", search, 1, 1, 1.2, alone),
        Design("two levels, 5 seeds", pd.DataFrame({"real": [0, 1]}), 6, 5, 1.85, Truth(run=0, run_seed=1)),
        replace(study, name="seeds shared across groups", truth=Truth(run_seed=1.5), effect=1.6),
        replace(study, name="no seeds, 15% missing", n_seeds=1, missing=0.15, effect=1.7),
        replace(study, name="3 groups", n_groups=3, n_seeds=3, effect=0.67),
        replace(study, name="50 groups", n_groups=50, n_seeds=1, effect=0.55),
        replace(study, name="noise differs 10-fold, 6 groups", n_seeds=3, noise_ratio=10, effect=1.6),
        Design("categorical", labels, 6, 2, 2.1),
        replace(
            study,
            name="binomial, 200 trials",
            n_seeds=1,
            effect=0.25,
            truth=Truth(group=0.7, slopes=0.15, run=0.1, run_group=0.1, residual=0),
            trials=200,
        ),
        Design("0/1 outcomes", ragged, 1, 10, 0.45, Truth(0, 0, 0, 0, 0, 0), trials=1),
        Design("a quarter of the runs collapse", larger, 1, 1, 0.95, alone, collapsing=True),
        replace(study, name="collapsed runs, 6 groups", truth=Truth(group=3), effect=1.6, collapsing=True),
        Design("a strong interaction", larger, 1, 1, 0.8, alone, interaction=2.0),
        Design(
            "6 checkpoints",
            search,
            1,
            1,
            1.4,
            Truth(group=0, slopes=0, run=2, run_group=0, residual=0.5),
            n_checkpoints=6,
        ),
        Design("5 folds, repeated 10 times", grid([1, 2, 3], [1, 2], [1, 2, 3]), 1, 50, 1.5, folds=5),
    ]
