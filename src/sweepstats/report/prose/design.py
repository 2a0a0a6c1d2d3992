"""What was run, in words."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf, isnan

from sweepstats import wording
from sweepstats.report.study import Study, Task
from sweepstats.tables.design import COVERAGE, ESTIMABLE, SUBGRIDS

_MOST_LEVELS = 8


def levels(tasks: Sequence[Task]) -> dict[str, str]:
    """Each factor's values, or their number and range where there are many."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for task in tasks:
        for factor, level, value in task.study.values(COVERAGE, task.key, "factor", "level", "value"):
            found[factor][level] = inf if isnan(value) else value
    described = {}
    for factor, values in found.items():
        ordered = sorted(values, key=lambda level: (values[level], level))
        numeric = [level for level in ordered if values[level] < inf]
        described[factor] = (
            f"{len(numeric):,} values from {numeric[0]} to {numeric[-1]}"
            if len(numeric) > _MOST_LEVELS
            else wording.listing(ordered, _MOST_LEVELS)
        )
    return described


def runs(tasks: Sequence[Task]) -> str:
    """How many runs gave a score: `24 runs`, or `17 to 24 runs` over several tasks."""
    counts = [
        len({run for run, failed in task.study.values(COVERAGE, task.key, "run", "failed") if not failed})
        or max((model.fit.n_runs for model in task.models), default=0)
        for task in tasks
    ]
    return ("" if min(counts) == max(counts) else f"{min(counts):,} to ") + wording.count(max(counts), "run")


def subgrids(task: Task) -> dict[str, str]:
    """Each complete sub-grid's size and levels."""
    found = defaultdict(list)
    for row in task.rows(SUBGRIDS):
        found[row.subset].append(row)
    return {
        name: f"{wording.count(rows[0].n_runs, 'run')}: " + "; ".join(f"{r.factor} {r.levels}" for r in rows)
        for name, rows in found.items()
    }


def estimable(task: Task) -> list[str]:
    rows = task.rows(ESTIMABLE)
    can = [row.effect for row in rows if row.estimable]
    reasons = defaultdict(list)
    for row in rows:
        if row.estimable is False:
            reasons[row.reason].append(row.effect)
    sentences = [f"These runs can estimate {wording.listing(can, 12)}."] if can else []
    sentences += [
        f"They cannot estimate {wording.listing(effects, last='or')}: {reason.rstrip('.')}."
        for reason, effects in list(reasons.items())[:6]
    ]
    rest = [effect for effects in list(reasons.values())[6:] for effect in effects]
    return sentences + ([f"Nor can they estimate {wording.listing(rest, last='or')}."] if rest else [])


def size(study: Study) -> str:
    """The scores, runs and tasks of the first analysis."""
    tasks = next(iter(study.analyses.values()), [])
    scores = study.results.provenance.get("n_scores")
    parts = [wording.count(scores, "score")] if scores else []
    if tasks:
        parts.append(runs(tasks) + (f" in each of {len(tasks)} tasks" if len(tasks) > 1 else ""))
    return ", ".join(parts)
