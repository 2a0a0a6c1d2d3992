import pytest

from sweepstats import SweepError
from sweepstats.formula.parse import parse


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("a * b", "a + b + a:b"),
        ("(a + b + c)^2", "a + b + c + a:b + a:c + b:c"),
        ("a * b - a:b", "a + b"),
        ("a:b + b:a + a", "a + a:b"),
        ("a / b", "a + a:b"),
        ("b %in% a", "b:a"),
        ("a - 1", "0 + a"),
        ("-1 + a", "0 + a"),
        ("I(a ** 2)", "I( a^2 )"),
        ("(a | g)", "1 + (1 + a | g)"),
        ("(a - 1 | g)", "(0 + a | g)"),
        ("(1 | a/b/c)", "(1 | a) + (1 | a:b) + (1 | a:b:c)"),
        ("(1 | a/b) + (1 | a/c)", "(1 | a) + (1 | a:b) + (1 | a:c)"),
        ("(1 | interaction(a, b))", "(1 | a:b)"),
    ],
)
def test_two_spellings_agree(short, long):
    assert parse(f"y ~ {short}") == parse(f"y ~ {long}")


def test_columns_by_role():
    formula = parse(
        'log(`eval/acc`) ~ config.lr * C(opt, Treatment("sgd")) + offset(log(n)) + (s || task/lang)'
    )
    assert formula.response_columns == ["eval/acc"]
    assert formula.fixed_columns == ["config.lr", "opt"]
    assert formula.slope_columns == ["s"]
    assert formula.grouping_columns == ["task", "lang"]
    assert formula.columns == ["eval/acc", "config.lr", "opt", "n", "s", "task", "lang"]
    assert parse(formula.fixed).effects == formula.effects
    assert not parse(formula.fixed).random


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("k + x + I(k^2) + (k | g)", "x + (1 | g)"),
        ("k:x", "x"),
        ("0 + k + x", "x"),
        ("I(k * x)", "I(k * x)"),
        ("x + (1 | g) + (0 + k | g)", "x + (1 | g)"),
        ("x + (1 | k) + (1 | run) + (1 | run:k)", "x + (1 | run)"),
        ("k + offset(k)", "1 + offset(k)"),
    ],
)
def test_a_constant_column_leaves(before, after):
    assert str(parse(f"y ~ {before}").without(["k"])) == f"y ~ {after}"


def test_r_gets_its_own_functions_and_safe_names():
    formula = parse('`a b` ~ C(t, ref="u") + center(x) + I(1 < x < 3 or t in ["u"]) + (x || g)')
    assert formula.to_r({"a b": "y", "t": "v1", "x": "v2", "g": "v3"}) == (
        "y ~ factor(v1) + scale(v2, scale = FALSE) "
        '+ I(((1 < v2) & (v2 < 3)) | ((v1) %in% (c("u")))) + (v2 || v3)'
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ x + x^2", r"write I\(x\^2\)"),
        ("y ~ x / 1000", r"use I\(\)"),
        ("y ~ x > 1", r"write I\(x > 1\)"),
        ("y ~ x + 1 | g", "its own brackets"),
        ("y ~ x * (1 | g)", "its own brackets"),
        ("y ~ (0 | g)", "not a random term"),
        ('y ~ "vocab size"', "back-ticks"),
        ("y ~ .", "Name each predictor"),
        ("y ~ y + x", "both sides"),
        ("x + z", 'needs one "~"'),
        ("~ x", 'needs one "~"'),
        ("y = x", '"~"'),
        ("y ~ eval('1')", "not a function"),
        ("y ~ I(__import__('os'))", "not a function"),
        ("y ~ {x}", "no meaning"),
        ("y ~ C(x, ref=b)", "in quotes"),
        ("y ~ poly(x, 99)", "from 1 to 10"),
        ("y ~ " + " * ".join("abcdefghijklmnopqrst"), "fewer interactions"),
        ("y ~ (a + b + c + d + e + f + g + h + i)^9", "fewer interactions"),
    ],
)
def test_refusals_name_the_formula_and_the_remedy(text, message):
    with pytest.raises(SweepError, match=message) as error:
        parse(text)
    assert text in str(error.value)
