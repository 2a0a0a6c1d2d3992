"""Roles come from the table's structure, so they survive nonsense names and added columns."""

import hashlib
import itertools

import numpy as np
import pandas as pd
import pytest

from sweepstats.errors import Question

LEVELS = [
    [1e-4, 1e-3, 1e-2],
    [0, 0.1, 0.3],
    [64, 128, 256, 512],
    [2, 4],
    ["adam", "sgd"],
    ["on", "off", "auto"],
]
DESIGNS = ["grid", "grid with gaps", "random search", "draws on a grid"]


def nonsense(rng):
    return "".join(rng.choice(list("bvzgj")) + rng.choice(list("aiu")) for _ in range(4))


def settings_of(design, rng):
    levels = [LEVELS[at] for at in rng.choice(len(LEVELS), 3, replace=False)]
    if design.startswith("grid"):
        table = pd.DataFrame(itertools.product(*levels))
        return table.sample(frac=0.85, random_state=rng).sort_index() if "gaps" in design else table
    size = int(rng.integers(25, 60))
    table = pd.DataFrame({0: 10 ** rng.uniform(-5, -2, size), 1: rng.uniform(0, 0.5, size).round(4)})
    if design == "random search":
        return table.assign(a=rng.choice(levels[0], size), b=rng.choice(levels[1], size))
    return table.merge(pd.DataFrame({2: levels[0]}), how="cross")


def disguised(design, seed):
    """A table, its factors and its replicate."""
    rng = np.random.default_rng(seed)
    table = settings_of(design, rng)
    table.columns = factors = [nonsense(rng) for _ in table]
    replicate = "seed" if seed % 2 else None
    if replicate:
        table = table.merge(pd.DataFrame({"seed": [1, 2, 3]}), how="cross")
    size, ranks = len(table), table[factors].rank(pct=True).to_numpy()
    table["val_loss"] = 2 + ranks @ rng.normal(0, 0.3, len(factors)) + rng.normal(0, 0.05, size)
    added = {
        "id": 1_900_000 + rng.choice(90_000, size, replace=False),
        "number": np.arange(size),
        "hash": [hashlib.sha1(rng.bytes(8)).hexdigest()[:10] for _ in range(size)],
        "label": [f"{nonsense(rng)}-{at}" for at in range(size)],
        "timing": 100 * np.exp(2 * ranks[:, 0] + ranks[:, 1] + rng.normal(0, 0.1, size)),
        "of the score": np.exp(table["val_loss"]).to_numpy(),
        "of the settings": 1234.567 * (1 + ranks[:, 0]) * (1 + ranks[:, 1]),
    }
    for kind in rng.choice(list(added), 4, replace=False):
        table.insert(int(rng.integers(table.shape[1] + 1)), nonsense(rng), added[kind])
    return table, factors, replicate


@pytest.mark.parametrize(("design", "seed"), list(itertools.product(DESIGNS, [0, 1])))
def test_nonsense_names_alone_change_nothing(sweep, design, seed):
    table, factors, replicate = disguised(design, seed)
    roles = sweep(table[[*factors, *filter(None, [replicate]), "val_loss"]].to_csv(index=False)).roles[0]
    assert (list(roles.factors), roles.replicate) == (factors, replicate)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_roles_are_the_same_or_it_asks(sweep, design):
    settled = 0
    for seed in range(8):
        table, factors, replicate = disguised(design, seed)
        try:
            roles = sweep(table.to_csv(index=False)).roles[0]
        except Question:
            continue
        assert (roles.response, list(roles.factors), roles.replicate) == ("val_loss", factors, replicate), (
            seed
        )
        settled += 1
    assert settled == 8 or not design.startswith("grid")
