"""Which figures are listed, and what they are called."""

import re
from collections import Counter
from dataclasses import replace

from sweepstats.report.figures.catalog import MOST_FIGURES, plan
from sweepstats.report.filenames import safe_name
from sweepstats.tables.results import Results
from tests.report.figures.made_up import made_up


def test_names_are_safe_and_distinct_even_where_case_is_ignored():
    labels = ["en/de", "en_de", "en-de", "en de", "POS", "pos", "a,b", "..", "", "Русский", "Эрзя", "x" * 300]
    names = [safe_name("auto", label) for label in labels] + [safe_name("auto", "en", "de")]
    assert len({name.lower() for name in names}) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,80}", name) for name in names)
    assert safe_name("auto", "pos", "effects") == "auto-pos-effects"


def test_no_tables_no_figures():
    assert plan(Results({}, made_up().roles)) == []


def test_fifty_tasks_keep_an_overview_and_a_headline_each():
    strata = [f"task {i}" for i in range(50)]
    figures = plan(made_up(strata=strata))
    assert len({figure.name for figure in figures}) == len(figures) <= MOST_FIGURES
    assert figures[0].kind == "overview"
    assert [figure.stratum for figure in figures if figure.kind == "effects"] == strata
    assert Counter(figure.stratum for figure in figures)["task 0"] == 11


def test_a_formula_for_the_same_scores_does_not_repeat_the_sweeps_figures():
    results = made_up(analyses=["auto", "same", "fewer"])
    specs = {"auto": {}, "same": {"formula": "y ~ x"}, "fewer": {"formula": "y ~ x", "where": "x > 1"}}
    figures = plan(replace(results, provenance={"config": {"analyses": specs}}))
    assert [figure.analysis for figure in figures if figure.kind == "coverage"] == ["auto", "fewer"]
    assert [figure.analysis for figure in figures if figure.kind == "residuals"] == list(specs)


def test_captions_own_up_to_what_is_left_out():
    results = made_up({f"x{i}": [1, 2, 3] for i in range(30)}, [f"g{i}" for i in range(100)])
    captions = {figure.kind: figure.caption for figure in plan(results)}
    assert "12 of 30 factors" in captions["effects"]
    assert "40 of 100 groups" in captions["group_lines"]
    assert "14 of 100 groups" in captions["group_slopes"]
