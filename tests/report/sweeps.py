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
