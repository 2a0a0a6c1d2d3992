"""The sections on what was run, and what to run next."""

from collections import defaultdict
from collections.abc import Sequence

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import (
    Block,
    Cell,
    Column,
    Paragraph,
    Section,
    Sheet,
    cell,
    say,
    section,
    strong,
    text,
)
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import by_task, paragraphs, quiet, shortened
from sweepstats.report.prose import design, limits
from sweepstats.report.study import Row, Study, Task, titles
from sweepstats.tables.design import COVERAGE, SCALES
from sweepstats.tables.surrogate import NEXT_RUNS

_SHOWN_FINDINGS = 8
_SHOWN_RUNS = 30


def what_was_run(study: Study, gallery: Gallery) -> list[Block]:
    found = findings(limits.findings(study.tasks))
    grave = [finding for finding in found if finding.tone][:_SHOWN_FINDINGS]
    rest = found[len(grave) :]
    return [
        *factors(study),
        *(grave or paragraphs(["The audit found no problem with the design."])),
        *section("Lesser findings", rest, closed=True, hint=str(len(rest))),
        *grids(study.tasks, gallery),
    ]


def findings(found: Sequence[tuple[Row, str]]) -> list[Paragraph]:
    return [
        Paragraph(
            text(strong(f"{where}: ") if where else "", finding.message),
            finding.severity,
            "" if finding.severity == "note" else finding.severity,
        )
        for finding, where in found
    ]


def factors(study: Study) -> list[Block]:
    """The first analysis's factors, with their levels and scales."""
    for analysis, tasks in study.analyses.items():
        scales = {row.factor: row for row in study.rows(SCALES, analysis)}
        rows = [
            [
                cell(factor),
                cell(levels),
                cell(scales[factor].unit, scales[factor].reason) if factor in scales else Cell(),
            ]
            for factor, levels in design.levels(tasks).items()
        ]
        columns = [Column("Factor", "label"), Column("Values", "prose"), Column("Slopes are given", "prose")]
        return [Sheet((analysis, "factors"), text("The swept settings."), columns, rows)] if rows else []
    return []


def grids(tasks: Sequence[Task], gallery: Gallery) -> list[Block]:
    """What was run and what it can estimate, once for all the tasks that were run alike."""
    alike: dict[tuple[object, ...], list[Task]] = defaultdict(list)
    for task in tasks:
        cells = task.study.values(COVERAGE, task.key, "run", "factor", "level", "failed")
        alike[*_grid(task), *cells].append(task)
    folds: list[Block] = []
    for some in sorted(alike.values(), key=len, reverse=True):
        maps = [picture for task in some for picture in gallery.take(task.key, "coverage")]
        blocks = [*maps[:1], *_grid(some[0])]
        if len(alike) == 1:
            return blocks
        folds.append(
            Section(titles(some, tasks), blocks, "closed" if folds else "open", design.runs(some), True)
        )
    return shortened(folds)


def _grid(task: Task) -> list[Block]:
    subgrids = [
        say("{} is complete, with {}.", strong(f"Sub-grid {name}"), words)
        for name, words in design.subgrids(task).items()
    ]
    return paragraphs([*subgrids, " ".join(design.estimable(task))])


def next_runs(study: Study) -> list[Block]:
    blocks = by_task(study.tasks, _proposals)
    lead = "Untried settings, in the order in which they would most narrow the intervals for their cost."
    return [quiet(lead), *blocks] if blocks else []


def _proposals(task: Task) -> list[Block]:
    proposed = task.rows(NEXT_RUNS)
    if not proposed:
        return []
    columns = [Column("Rank"), Column("Settings", "prose"), Column("Cost"), Column("Helps most", "label")]
    columns += [Column("Intervals\nnarrower by"), Column("Power\nchance to detect")]
    words = "Gains count all the runs up to that one. Power is for the factor that the run helps most."
    if len(proposed) > _SHOWN_RUNS:
        words += f" The first {_SHOWN_RUNS} of {len(proposed):,}; tables/next_runs.csv has all."
    return [
        Sheet(
            (*task.key, "next runs"), text(words), columns, [_proposal(row) for row in proposed[:_SHOWN_RUNS]]
        )
    ]


def _proposal(row: Row) -> list[Cell]:
    narrower = 1 - row.std_error_ratio
    power = say("{} → {}", numbers.percent(row.power_before), numbers.percent(row.power_after))
    return [
        numbers.whole_cell(row.rank),
        cell(row.settings),
        Cell(numbers.named(wording.level(row.cost)), order=row.cost),
        cell(row.helps),
        Cell(numbers.percent(narrower), order=narrower),
        Cell(power, order=row.power_after) if row.power_after >= 0 else Cell(),
    ]
