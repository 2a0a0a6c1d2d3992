"""The table of where training broke."""

from sweepstats.report import labels, numbers
from sweepstats.report.document import Column, Sheet, cell, text
from sweepstats.report.prose import failures as prose
from sweepstats.tables.results import Results
from sweepstats.tables.verdicts import Verdict

_KINDS = {"n_failed": "Failed", "n_stopped": "Stopped", "n_collapsed": "Collapsed"}
_MOST_ROWS = 40


def failures(task: Results) -> list[Sheet]:
    """The factors that the rate clearly depends on, or else all."""
    if not prose.any_lost(task):
        return []
    clear = prose.by_factor(task, Verdict.CLEAR)
    found = [row for rows in (clear or prose.by_factor(task)).values() for row in rows]
    kinds = [kind for kind in _KINDS if any(getattr(row, kind) > 0 for row in found)]
    rows = [
        [
            cell(labels.column(task, row.factor)),
            cell(labels.level(task, row.factor, row.level)),
            *(numbers.whole_cell(getattr(row, kind)) for kind in ("n_trainings", *kinds)),
            numbers.estimate_cell(numbers.share(row.rate, row.conf_low, row.conf_high), row.rate),
        ]
        for row in found[:_MOST_ROWS]
    ]
    columns = [Column("Setting", "label"), Column("Value", "label"), Column("Runs")]
    columns += [*(Column(_KINDS[kind]) for kind in kinds), Column("Rate")]
    meanings = {
        "n_failed": "left no score",
        "n_stopped": "were cut short",
        "n_collapsed": prose.collapsed(task),
    }
    words = [
        labels.titled(task, "The share of runs that did not train, with 95% intervals"),
        ", for the settings that it clearly depends on." if clear else ".",
        *(f" {_KINDS[kind]} runs {meanings[kind]}." for kind in kinds),
        f" The first {_MOST_ROWS} of {len(found):,} rows; tables/failures.csv has all."
        if found[_MOST_ROWS:]
        else "",
    ]
    return [Sheet((*task.key, "failures"), text(*words), columns, rows)] if rows else []
