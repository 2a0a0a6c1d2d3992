"""report.html and the terminal, read as text."""

import re
from dataclasses import replace
from io import StringIO
from pathlib import Path

import pandas as pd
from rich.console import Console

from sweepstats.report.html import write_report
from sweepstats.report.terminal import print_audit, print_summary
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.inputs import ASSUMPTIONS, EXCLUDED
from sweepstats.tables.models import COMPARISONS, GROUP_EFFECTS
from sweepstats.tables.stacking import stack
from tests.report.sweeps import AWKWARD


def with_tables(results, **tables):
    return replace(results, tables={**results.tables, **tables})


def page(results, folder):
    write_report(results, folder, folder / "report.html")
    return (folder / "report.html").read_text("utf-8")


def printed(function, *arguments):
    console = Console(file=StringIO(), width=200)
    function(*arguments, console=console)
    return console.file.getvalue()


def test_the_page_opens_with_what_was_assumed_and_then_the_answers(awkward, tmp_path):
    notes = ASSUMPTIONS.frame([{"topic": "summary", "message": 'Left out: "Avg".'}])
    excluded = EXCLUDED.frame([{"file": "a.csv", "row": row, "reason": "It diverged."} for row in (7, 9)])
    html = page(with_tables(awkward, assumptions=notes, excluded=excluded), tmp_path)
    order = ["assumed", "answers", "design", "results", "groups", "questions", "checks", "next", "excluded"]
    assert re.findall(r' id="(\w+)"', html) == [*order, "provenance"]
    assert html.index("Left out") < html.index("95% interval") < html.index("cannot tell")
    assert re.search(r"It diverged\.</td><td[^>]*>2</td><td[^>]*>a\.csv, row 7", html)


def test_a_further_table_gets_a_section_of_its_own(awkward, tmp_path):
    rows = COMPARISONS.frame(
        [{"formula": "y ~ 1"}, {"formula": "y ~ x", "statistic": 0.372, "p_value": 0.946}]
    )
    html = page(with_tables(awkward, **stack([(("auto", "en/de", "all"), {"comparisons": rows})])), tmp_path)
    assert html.count("Model comparison") == 1
    assert ">0.946<" in html


def test_of_thousands_of_groups_the_clearest_are_shown(awkward, tmp_path):
    levels = pd.Series(range(2000))
    rows = {"group": AWKWARD.groups[0], "level": "g" + levels.astype(str), "term": AWKWARD.factors[0]}
    effects = GROUP_EFFECTS.frame(rows | {"own_estimate": 1.0, "own_p_value": 1 / (1 + levels)})
    html = page(
        with_tables(awkward, **stack([(("auto", "en/de", "all"), {"group_effects": effects})])), tmp_path
    )
    assert ">g1999<" in html
    assert ">g0<" not in html
    assert "clearest of 2,000" in html


def test_the_terminal_has_the_table_the_findings_and_the_path(awkward):
    finding = FINDINGS.frame(
        [{"kind": "aliased", "severity": "problem", "message": "[red]x \x1b[2J is :smile:"}]
    )
    findings = stack((("auto", task), {"findings": finding}) for task in ("en/de", "en_de"))
    output = printed(print_summary, with_tables(awkward, **findings), Path("[b]") / "report.html")
    assert all(factor in output for factor in AWKWARD.factors)
    assert output.count("[red]x  [2J is :smile:") == 1
    assert output.endswith("Report: [b]/report.html\n")


def test_the_audit_needs_no_fit_and_describes_tasks_that_are_alike_once(awkward):
    audited = {name: awkward.tables[name] for name in ("findings", "estimable", "coverage", "scales")}
    output = printed(print_audit, replace(awkward, tables=audited))
    assert "8 runs in each of 2 tasks" in output
    assert "16k and 32k" in output
    assert output.count("These runs can estimate β₁ <b>, vocab size") == 1
