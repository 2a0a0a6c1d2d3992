import numpy as np
import pandas as pd
import pytest

from sweepstats import SweepError
from sweepstats.formula.expressions import columns, evaluate, keep
from sweepstats.formula.names import quote
from sweepstats.strings import STR

NAN = np.nan
DATA = pd.DataFrame(
    {
        "x": [1, 2, 3, 4],
        "momentum": [0, 0.9, NAN, NAN],
        "opt": ["sgd", "sgd", "adam", None],
        "size": ["7", "base", "13", "None"],
        "warm": [True, False, True, False],
        "vocab size": [16000, 32000, 64000, 128000],
        "config.lr": [0.1, 0.2, 0.1 * 3, 0.4],
    },
    index=[9, 9, 7, 5],
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I(x^2)", [1, 4, 9, 16]),
        ("x^2 + 1", [2, 5, 10, 17]),
        ("-x ** 2", [-1, -4, -9, -16]),
        ("2^-x", [0.5, 0.25, 0.125, 0.0625]),
        ("2^1^x", [2, 2, 2, 2]),
        ("10 - x - 1", [8, 7, 6, 5]),
        ("12 / x * 2", [24, 12, 8, 6]),
        ("x % 2 + x %/% 2", [1, 1, 2, 2]),
        ("`vocab size` / 16k", [1, 2, 4, 8]),
        ("log(2^x, base = 2)", [1, 2, 3, 4]),
        ("x / min(x) + max(x, 3)", [4, 5, 6, 8]),
        ("scale(x)", (np.arange(1, 5) - 2.5) / np.sqrt(5 / 3)),
        ("scale(x, scale = FALSE)", [-1.5, -0.5, 0.5, 1.5]),
        ("round(x / 3, 1)", [0.3, 0.7, 1, 1.3]),
        ("ifelse(is.na(momentum), -1, momentum)", [0, 0.9, -1, -1]),
        ("coalesce(momentum, x)", [0, 0.9, 3, 4]),
        ("ifelse(opt == 'sgd', x, 0)", [1, 2, 0, NAN]),
        ("warm * 2", [2, 0, 2, 0]),
    ],
)
def test_numbers(text, expected):
    result = evaluate(text, DATA)
    np.testing.assert_allclose(result, expected)
    assert result.index.equals(DATA.index)


def test_labels_are_text_and_stay_blank_where_the_condition_is():
    result = evaluate('ifelse(momentum > 0, "high", ifelse(warm, 0, "low"))', DATA)
    assert result.dtype == STR
    assert result.fillna("blank").tolist() == ["0", "high", "blank", "blank"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("1 < x <= 3", [2, 3]),
        ("x == 1 | x > 2 & warm", [1, 3]),
        ("x == 1 or x > 2 and warm", [1, 3]),
        ("not x == 1 && !warm", [2, 4]),
        ("~(x == 1)", [2, 3, 4]),
        ("opt in ['adam', 'lion']", [3]),
        ("opt not in ('adam',)", [1, 2, 4]),
        ('!opt %in% c("sgd")', [3, 4]),
        ("x %in% 2:3", [2, 3]),
        ("x in []", []),
        ("momentum != 0", [2, 3, 4]),
        ("momentum < 1", [1, 2]),
        ("momentum is None", [3, 4]),
        ("opt is not None and is_missing(momentum)", [3]),
        ("size == None", [4]),
        ("size == 13", [3]),
        ("x == '2'", [2]),
        ("warm == 'true'", [1, 3]),
        ("config.lr == 0.3", [3]),
        ("config.lr <= 0.3", [1, 2, 3]),
        ("contains(opt, 'g') | endswith(size, '3')", [1, 2, 3]),
    ],
)
def test_filters(text, kept):
    assert DATA.x[keep(text, DATA)].tolist() == kept


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_any_text_dtype_holds_labels(dtype):
    assert keep("opt in ['sgd'] and opt < 'z'", DATA.astype({"opt": dtype})).tolist() == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    "name",
    ["C", "c", "lambda", "vocab size", "eval/acc", "β₁", "in", "None", "5shot", "a`b", "a\\", "log", "दर"],
)
def test_any_name_can_be_quoted(name):
    assert columns(f"log({quote(name)}) + 1") == [name]
    assert evaluate(f"{quote(name)}^2", pd.DataFrame({name: [3]})).item() == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "not a function"),
        ("open('runs.csv')", "not a function"),
        ("np.log(x) > 0", 'Did you mean "log"'),
        ("x.real > 0", 'no column "x.real"'),
        ("(x).real", "operator is missing"),
        ("x[0] > 0", "does not belong"),
        ("lambda: 1", 'no column "lambda"'),
        ("[x for x in x]", "operator is missing"),
        ("x = 1", 'write "=="'),
        ("opt == sgd", "label goes in quotes"),
        ("vocab size > 1", "back-ticks"),
        ("opt == “sgd”", "curly quote"),
        ("opt == 'sgd", "never closed"),
        ("(x > 1", "ends too early"),
        ("", "ends too early"),
        ("x + 1", "true or false"),
        ("size > 7", 'labels such as "base"'),
        ("ifelse(x > 1, 2)", r"Write ifelse\(test, yes, no\)"),
        ("(" * 500 + "x" + ")" * 500, "nested more than"),
        ("-" * 500 + "x", "nested more than"),
        ("x + " * 9000 + "x", "the limit is"),
        ("x in 1:100000000", "at most"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(SweepError, match=message):
        keep(text, DATA)


def test_a_long_sum_is_not_deep():
    assert evaluate(" + ".join(["x"] * 2000), DATA).iloc[0] == 2000
