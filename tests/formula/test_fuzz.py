"""Whatever the text, the only outcomes are a result or our own error."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.formula.expressions import evaluate, keep
from sweepstats.formula.functions import FUNCTIONS
from sweepstats.formula.parse import parse

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.arange(24)
DATA = pd.DataFrame(
    {
        "y": np.sin(ROWS) + 2,
        "x": ROWS % 5,
        "z": np.where(ROWS % 7, np.cos(ROWS), np.nan),
        "t": pd.Series(["a", "b", "7", None] * 6, dtype="str"),
        "g": pd.Categorical(ROWS // 6),
        "b": ROWS % 3 == 0,
        "a b": 1.0,
    }
)
NAMES = ["x", "z", "t", "g", "b", "`a b`"]
CONSTANTS = ["0", "1", "2", "1e999", "1e200", "'a'", '""', "TRUE", "NA", "[1, 'a']", "c()", "1:3", "sum"]
CALLS = [*FUNCTIONS, *["factor", "C", "relevel", "poly", "offset", "cbind", "interaction", "Treatment"] * 2]
OPERATORS = ["+", "+", "+", "-", "*", ":", "/", "^", "|", "||", "&", "==", "<", "in", "%in%", "%%", "is not"]
DEBRIS = [*"()[],~`'\"\\.=!{};#\x00é\n", "ref=", "levels=", "x.y", "not", "1e", *OPERATORS]


def grow(rng, depth):
    roll = rng.random()
    if depth == 0 or roll < 0.25:
        return rng.choice(NAMES if rng.random() < 0.75 else CONSTANTS)
    if roll < 0.5:
        keywords = [""] * 9 + ["ref=", "levels=", "scale="]
        parts = [
            rng.choice(keywords) + grow(rng, depth - 1) for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 3]))
        ]
        return f"{rng.choice(CALLS)}({', '.join(parts)})"
    if roll < 0.55:
        return rng.choice("-!") + grow(rng, depth - 1)
    text = f"{grow(rng, depth - 1)} {rng.choice(OPERATORS)} {grow(rng, depth - 1)}"
    return f"({text})" if rng.random() < 0.5 else text


def texts(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        text = grow(rng, rng.randint(1, 4))
        at = rng.randrange(len(text))
        yield text[:at] + rng.choice(DEBRIS) + text[at + rng.randint(0, 1) :] if rng.random() < 0.15 else text


def try_expression(text):
    with suppress(ss.SweepError):
        assert len(evaluate(text, DATA)) == len(DATA)
        assert keep(text, DATA).dtype == bool
        return True
    return False


def try_formula(text):
    with suppress(ss.SweepError):
        formula = parse(text)
        assert parse(str(replace(formula, text=""))).columns == formula.columns
        assert "~" in formula.to_r({})
        fit = ss.fit(text, DATA)
        assert len(fit.coefficients()) == len(fit.terms)
        assert len(fit.factor_tests()) == len(formula.fixed_columns)
        np.testing.assert_allclose(fit.predict(fit.data), fit.fitted, atol=1e-6 * np.abs(fit.y).max())
        return True
    return False


def test_expressions():
    assert sum(map(try_expression, texts(1, 1500))) > 50


def test_formulas():
    assert sum(try_formula(f"y ~ {text}") for text in texts(2, 500)) > 50


def test_responses():
    assert sum(try_formula(f"{text} ~ y") for text in texts(3, 200)) > 20
