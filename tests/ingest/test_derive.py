import pytest

import sweepstats as ss
from sweepstats import SweepError

RUNS = "language,setting,steps,acc\net,few,100k,70.1\nmyv,few,200k,50.3\net,full,100k,80.7\nno,full,200k,60.9"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("log2(steps / 100k)", [0, 1, 0, 1]),
        ("steps > 100k", [0, 1, 0, 1]),
        (
            {"when": "language in ['et', 'fi']", "then": "high", "otherwise": "low"},
            ["high", "low", "high", "low"],
        ),
        ({"when": "setting == 'few'", "then": 512, "otherwise": "steps"}, [512, 512, 100_000, 200_000]),
        ({"by": "language", "values": {"et": 1.5, "no": "2k"}, "default": 0}, [1.5, 0, 1.5, 2000]),
        ({"by": "steps", "values": {"100000": "short", "200k": "long"}}, ["short", "long", "short", "long"]),
        (
            {
                "when": "setting == 'few'",
                "then": 512,
                "otherwise": {"by": "language", "values": {"et": 5, "no": 7}},
            },
            [512, 512, 5, 7],
        ),
    ],
)
def test_rules(write, rule, expected):
    assert ss.read(write(RUNS), derive={"new": rule})["new"].tolist() == expected


def test_rules_build_on_each_other_and_where_sees_them(write):
    data = ss.read(write(RUNS), derive={"acc": "acc / 100", "error": "1 - acc"}, where="error < 0.3")
    assert data["error"].tolist() == pytest.approx([0.299, 0.193])


def test_a_lookup_must_cover_the_rows_that_are_kept(write):
    derive = {"lines": {"by": "language", "values": {"et": 5444, "myv": 896}}}
    with pytest.raises(SweepError, match=r'derive.lines: no value is given for "language" no'):
        ss.read(write(RUNS), derive=derive)
    assert ss.read(write(RUNS), derive=derive, where="setting == 'few'")["lines"].tolist() == [5444, 896]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("stepz * 2", 'Did you mean "steps"'),
        ("steps.__class__", "derive.new"),
        ({"by": "lang", "values": {}}, 'Did you mean "language"'),
        ({"when": "steps > 1", "then": 1}, "`otherwise` is missing"),
        ({"by": "steps", "value": {}}, 'Did you mean "values"'),
    ],
)
def test_mistakes(write, rule, message):
    with pytest.raises(SweepError, match=message):
        ss.read(write(RUNS), derive={"new": rule})
