"""Sweeps for the report's tests."""

from itertools import product

import numpy as np
import pandas as pd

from sweepstats.roles import Roles

LABELS = [
    *("<script>", "50%_a&b", "$x$", "a|b", "=1+1", "Эрзянь", "Ελληνικά", "中文"),
    *("NA", "'quoted", 'say "hi"', "back\\slash", "[red]x", "*a*_b_", "#1^2~{", "davvisámegiella ŋ"),
]
AWKWARD = Roles("eval/acc %", ("β₁ <b>", "vocab size", "оптимизатор"), ("язык & co",), per=("task",))


def grid(**levels):
    """Every combination of the levels, with standard normal noise in the column `noise`."""
    data = pd.DataFrame(product(*levels.values()), columns=list(levels))
    return data.assign(noise=np.random.default_rng(0).normal(size=len(data)))


def awkward_sweep():
    (beta, vocab, optimizer), (language,) = AWKWARD.factors, AWKWARD.groups
    levels = {beta: [0.1, 0.2], vocab: [16000, 32000], optimizer: ["=1+1", "$x$"], language: LABELS}
    data = grid(task=["en/de", "en_de"], **levels)
    rng = np.random.default_rng(1)
    own = data[language].map(dict(zip(LABELS, rng.normal(size=len(LABELS)), strict=True)))
    score = 60 + 3 * own + (20 + 15 * own) * data[beta] + 2 * (data[optimizer] == "$x$") + data.pop("noise")
    return data.assign(**{AWKWARD.response: score})


NAMES = {
    "lr": "learning rate",
    "lang": {"lang": "language", "l0": "Erzya", "l1": "Moksha"},
    "acc": "accuracy",
}
NAMED = {"response": "acc", "factors": ["steps", "alpha", "lr"], "groups": ["lang"], "replicate": "seed"}
NAMED |= {"baseline": "steps == 0", "where": "seed < 3 and lang != 'l9'", "names": NAMES}


def named_sweep():
    """steps helps every language by 2 per doubling. alpha hurts Erzya and helps Moksha. lr 0.1 collapses."""
    languages = [f"l{n}" for n in range(6)]
    levels = {"steps": [100_000, 200_000, 400_000], "alpha": [0.1, 0.3], "lr": [0.001, 0.01, 0.1]}
    data = grid(**levels, lang=languages, seed=[0, 1])
    level = data["lang"].str[1].astype(int)
    slope = level.map({0: -20, 1: 20}).fillna(0)
    score = 60 + 2 * level + 2 * np.log2(data["steps"] / 100_000) + slope * (data["alpha"] - 0.2)
    data["acc"] = score.where(data["lr"] < 0.1, 5) + 0.3 * data.pop("noise")
    untrained = data.query("steps == 100_000 and alpha == 0.1 and lr == 0.001")
    return pd.concat([data, untrained.assign(steps=0, acc=untrained["acc"] - 20)], ignore_index=True)
