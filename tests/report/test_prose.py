"""What the answers say, from tables written by hand."""

from math import log

import pytest

from sweepstats.report.document import plain
from sweepstats.report.prose import limits, overview
from sweepstats.report.sheets.effects import headline
from sweepstats.report.sheets.models import subsets
from sweepstats.report.study import Study
from sweepstats.roles import Roles
from sweepstats.tables import TABLES
from sweepstats.tables.results import Results
from sweepstats.tables.stacking import stack

FIT = {"status": "ok", "automatic": True, "formula": "acc ~ steps + (1 + steps || language)", "n_obs": 96}
STEPS = {"factor": "steps", "shape": "linear", "from_level": "100k", "to_level": "400k", "p_value": 0.002}
STEPS |= {"estimate": 4.0, "conf_low": 2.5, "conf_high": 5.5, "slope": 2.0, "unit": "per doubling"}
NULL = STEPS | {"estimate": 0.5, "conf_low": -1.0, "conf_high": 2.0, "p_value": 0.4, "detectable": 2.14}


def tasks_of(goal="max", **strata):
    pieces = [
        (("auto", name, "all"), {t: TABLES[t].frame(rows) for t, rows in ({"fits": [FIT]} | tables).items()})
        for name, tables in strata.items()
    ]
    roles = Roles("acc", ("steps",), ("language",), per=("task",), goal=goal)
    return Study(Results(stack(pieces), {"auto": roles})).tasks


def words(paragraphs):
    return " ".join(map(plain, paragraphs)).replace("\u00a0", " ")


def said(goal="max", **tables):
    return words(overview.answers(tasks_of(goal, pos=tables)))


def test_an_effect_is_given_in_the_users_units_with_its_interval():
    assert said(effects=[STEPS]) == (
        "Increasing steps from 100k to 400k raised acc by 4.00 (95% interval 2.50 to 5.50; p = 0.002), "
        "or 2.00 per doubling."
    )


def test_a_fall_is_not_negative_twice():
    falling = STEPS | {"estimate": -4.0, "conf_low": -5.5, "conf_high": -2.5, "slope": -2.0}
    assert "lowered acc by 4.00 (95% interval 2.50 to 5.50" in said(effects=[falling])


def test_a_null_result_says_what_could_have_been_detected():
    answer = said(effects=[NULL])
    assert "no clear effect" in answer
    assert "-1.00 to 2.00" in answer
    assert "detect a change of 2.1" in answer


@pytest.mark.parametrize(("goal", "extreme"), [("max", "highest"), ("min", "lowest")])
def test_a_curved_effect_is_never_no_effect(goal, extreme):
    curved = NULL | {"shape": "curved", "optimum": 203_456, "optimum_low": 150_000, "optimum_high": 280_000}
    answer = said(goal, effects=[curved])
    assert f"acc is {extreme} near 200k (95% interval 150k to 280k)" in answer
    assert "no clear" not in answer
    assert "no clear" not in words(
        overview.answers(tasks_of(a={"effects": [curved]}, b={"effects": [curved]}))
    )


def test_a_change_in_log_odds_reads_as_a_ratio():
    odds = STEPS | {
        "response_unit": "log odds",
        "estimate": log(2),
        "conf_low": log(1.5),
        "conf_high": log(3),
    }
    assert "multiplied the odds of acc by 2.00 (95% interval 1.50 to 3.00" in said(effects=[odds])


def test_a_factor_that_separates_the_outcomes_mattered():
    assert said(effects=[STEPS | {"estimate": None}]).startswith("steps mattered (p = 0.002), but the size")


def test_inseparable_factors_are_not_credited_even_if_a_number_is_given():
    effects = [STEPS | {"shape": "inseparable"}, STEPS | {"shape": "inseparable", "factor": "tokens"}]
    tasks = tasks_of(pos={"effects": effects})
    assert "cannot tell what steps and tokens did" in said(effects=effects)
    assert "4.00" not in said(effects=effects)
    assert [plain(row[1].text) for row in headline(tasks)[0].rows] == ["not separable"] * 2


def test_conclusions_follow_the_design_and_say_when_the_formula_differs():
    term = {
        "term": "steps",
        "factor": "steps",
        "estimate": 2.0,
        "conf_low": 1.8,
        "conf_high": 2.2,
        "p_value": 1e-9,
    }
    tables = {
        "fits": [FIT | {"automatic": False, "formula": "acc ~ steps", "design_formula": FIT["formula"]}],
        "effects": [NULL],
        "coefficients": [term | {"design_p_value": 0.4}],
        "factor_tests": [{"factor": "steps", "p_value": 1e-9, "design_p_value": 0.4}],
    }
    assert said(**tables).startswith("steps had no clear effect")
    assert "The formula as written calls this effect clear (p < 0.001)" in said(**tables)
    assert not subsets(tasks_of(pos=tables)[0])[0].rows[0][1].strong
    agreeing = tables | {"factor_tests": [{"factor": "steps", "p_value": 0.2, "design_p_value": 0.4}]}
    assert "formula" not in said(**agreeing)


def test_a_formulas_covariate_is_answered_with_the_designs_interval():
    term = {"term": "lines", "factor": "lines", "unit": "per 512", "estimate": 0.4, "p_value": 1e-9}
    term |= {"conf_low": 0.37, "conf_high": 0.43, "design_conf_low": -0.1, "design_conf_high": 0.9}
    answer = said(
        fits=[FIT | {"automatic": False}], effects=[STEPS], coefficients=[term | {"design_p_value": 0.07}]
    )
    assert "lines (per 512) is 0.400;" in answer
    assert "interval is -0.100 to 0.900 (p = 0.070). That is no clear effect" in answer
    assert "The formula as written calls this effect clear" in answer


def test_only_groups_that_survive_holm_are_named():
    slopes = [("myv", -2.4, 0.001), ("sme", -3.0, 0.001), ("ru", 0.6, 0.2)]
    own = [
        {"group": "language", "level": level, "term": "steps", "own_estimate": slope, "own_p_holm": p}
        | {"own_p_value": 0.01}
        for level, slope, p in slopes
    ]
    tests = [{"group": "language", "factor": "steps", "p_value": 0.003}]
    answer = said(effects=[NULL], group_effects=own, group_tests=tests)
    assert "differs by language (p = 0.003): increasing it lowered acc for sme and myv. On average" in answer


def test_with_fixed_groups_the_claims_hold_for_these_groups_only():
    fixed = {"fits": [FIT | {"formula": "acc ~ steps * language + (1 | run) + (1 | run:language)"}]}
    assert "for these groups only" in words(limits.cannot_tell(tasks_of(pos=fixed)))
    assert "groups only" not in words(limits.cannot_tell(tasks_of(pos={})))


def test_fifty_tasks_take_a_few_sentences():
    strata = {
        f"t{n}": {"effects": [STEPS | {"estimate": 4 + n / 100} if n < 40 else NULL]} for n in range(50)
    }
    answer = words(overview.answers(tasks_of(**strata)))
    assert "40 of 50 tasks" in answer
    assert "10 of 50 tasks" in answer
    assert "t39" in answer
    assert len(answer) < 400
    assert "about 1 in 20" in words(limits.cannot_tell(tasks_of(**strata)))


def test_a_task_that_could_not_be_fitted_is_among_the_limits():
    tasks = tasks_of(pos={"effects": [STEPS]}, ner={"fits": [{"status": "It has one run."}]})
    assert "Nothing could be fitted for ner: It has one run." in words(limits.cannot_tell(tasks))
    assert "pos" in words(overview.answers(tasks))
