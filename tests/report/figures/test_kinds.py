"""Each figure shows what its tables say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sweepstats.report.figures.catalog import KINDS
from sweepstats.report.figures.groups import group_looks
from sweepstats.report.figures.kind import View
from sweepstats.report.figures.layout import lay_out
from sweepstats.report.figures.marks import Cloud, Dots, floats
from sweepstats.tables.answers import CONTRASTS
from tests.report.figures.made_up import GROUPS, made_up

RESULTS = made_up()


def chart(kind, results=RESULTS, stratum="all", part="", **tables):
    return KINDS[kind].chart(
        View(replace(results, tables=results.tables | tables), "auto", stratum, part=part)
    )


def dots(panel, kind=Dots):
    marks = [mark for mark in panel.marks if isinstance(mark, kind)]
    return [(x, y, mark) for mark in marks for x, y in zip(floats(mark.x), floats(mark.y), strict=True)]


def test_effects_are_drawn_over_their_data_on_axes_in_the_users_units():
    effects = chart("effects")
    ticks = [list(box.x.ticks.labels) for box in lay_out(effects, 2).boxes]
    assert ticks == [["100k", "200k", "400k"], ["0", "0.0001", "0.001", "0.01"], ["adam", "sgd"]]
    x, y, _ = zip(*dots(effects.panels[1], Cloud), strict=True)
    assert effects.panels[1].x.log
    assert x == pytest.approx([1e-5, 1e-4, 1e-3, 1e-2])
    assert list(y) == RESULTS.tables["points"].query("factor == 'decay' and group == ''")["score"].tolist()


def test_a_group_keeps_its_colour_across_figures_and_tasks():
    lines = {key.text: key.look.colour for key in chart("group_lines", part="language").legend}
    panel = chart("group_slopes", part="language").panels[0]
    slopes = {
        panel.y.names[int(y)]: mark.look.colour for _, y, mark in dots(panel) if mark.look.marker == "o"
    }
    assert lines == slopes
    assert len(set(lines.values())) == len(GROUPS)

    tasks = [made_up(groups=["fi", *(f"{task}{i}" for i in range(7))], strata=[task]) for task in "abc"]
    both = {name: pd.concat([task.tables[name] for task in tasks]) for name in ("curves", "group_effects")}
    looks = group_looks(replace(RESULTS, tables=both), "language")
    for task in "abc":
        assert len({look.colour for name, look in looks.items() if name[0] in ("f", task)}) == 8


def test_slopes_are_filled_where_they_survive_holm():
    panel = chart("group_slopes", part="language").panels[1]
    table = RESULTS.tables["group_effects"].query("term == 'decay'")
    drawn = {(panel.y.names[int(y)], x, not m.look.hollow) for x, y, m in dots(panel) if m.look.marker == "o"}
    assert drawn == set(zip(table["level"], table["own_estimate"], table["own_p_holm"] < 0.05, strict=True))


def test_coefficients_put_pooled_beside_the_sub_grids_and_credit_no_aliased_term():
    table = RESULTS.tables["coefficients"].copy()
    table.loc[table["term"] == "decay", ["estimate", "conf_low", "conf_high"]] = np.nan
    drawn = chart("coefficients", coefficients=table)
    (panel,) = drawn.panels
    assert [key.text for key in drawn.legend] == ["pooled", "sub-grid A", "sub-grid B"]
    assert panel.y.notes[1] == "cannot be estimated"
    assert sorted(round(y) for x, y, _ in dots(panel) if np.isfinite(x)) == [0, 0, 2, 2, 2]


def test_coefficients_of_unscaled_factors_get_their_own_axis():
    table = RESULTS.tables["coefficients"].copy()
    table.loc[table["term"] == "steps", ["estimate", "conf_low", "conf_high"]] *= 1e-5
    panels = chart("coefficients", coefficients=table).panels
    assert [panel.y.names for panel in panels] == [["steps"], ["decay", "optimizer"]]


def test_the_map_marks_each_cell_as_run_failed_or_not_run():
    drawn = chart("coverage")
    meaning = {key.look: key.text for key in drawn.legend}
    cells = {
        (panel.y.names[int(y)], panel.x.names[int(x)], panel.title.removeprefix("optimizer = ")): meaning[
            m.look
        ]
        for panel in drawn.panels
        for x, y, m in dots(panel)
    }
    runs = RESULTS.tables["coverage"].groupby("run")["level"].agg(tuple)
    assert len(cells) == 3 * 4 * 2
    assert {cell for cell, text in cells.items() if text != "not run"} == set(runs)
    assert [cells[run] for run in runs[:4]] == ["in A", "in A and B", "in B", "failed"]


def test_the_overview_compares_the_same_levels_in_every_row():
    results = made_up({"lr": [1, 2, 3]}, strata=["pos", "uas"])
    effects = results.tables["effects"].assign(from_level=["1", "3"], to_level=["3", "2"])
    rows = {"factor": "lr", "level": ["2", "3"] * 2, "versus": "1", "estimate": [1, 2, 0.5, -3]}
    contrasts = CONTRASTS.frame(rows).assign(
        analysis="auto", stratum=np.repeat(["pos", "uas"], 2), subset="all"
    )
    (panel,) = chart("overview", results, "", effects=effects, contrasts=contrasts).panels
    assert panel.title == "lr:\n1 → 3"
    assert [(x, y) for x, y, _ in dots(panel)] == [(2, 0), (-3, 1)]
