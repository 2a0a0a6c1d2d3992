"""The results that the paper's appendix shows."""

from collections import defaultdict
from collections.abc import Sequence

from sweepstats.report.document import Block, Paragraph, say, section
from sweepstats.report.figures.catalog import plan
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import paragraphs
from sweepstats.report.prose import design, overview
from sweepstats.report.sheets import further, models
from sweepstats.report.sheets.effects import effects, headline
from sweepstats.report.sheets.groups import group_sheets
from sweepstats.report.study import Model, Study, Task

_GROUP_ROWS = 600
"""Rows of per-group tables that the appendix holds in all; each table gets its share."""


def results_blocks(study: Study) -> list[Block]:
    gallery = Gallery(plan(study.results))
    blocks: list[Block] = []
    for analysis, tasks in study.analyses.items():
        own = _analysis(tasks, gallery)
        blocks += section(f"Analysis {analysis}", own) if len(study.analyses) > 1 else own
    return blocks + section("The analyses side by side", _analyses_side_by_side(study))


def _analysis(tasks: Sequence[Task], gallery: Gallery) -> list[Block]:
    if len(tasks) == 1:
        return _task(tasks[0], gallery)
    analysis, fitted = tasks[0].analysis, {task.stratum: task.models[0] for task in tasks if task.models}
    summary = [
        *paragraphs(overview.answers(tasks)),
        *headline(tasks),
        *models.side_by_side((analysis, "models_by_task"), "", fitted),
        *gallery.take((analysis, ""), "overview"),
    ]
    each = [block for task in tasks for block in section(task.stratum, _task(task, gallery))]
    return [*(summary if len(fitted) > 1 else []), *each]


def _task(task: Task, gallery: Gallery) -> list[Block]:
    if not task.models:
        return [Paragraph(say("Not fitted: {}", task.failures[0].status))]
    main = task.models[0]
    subgrids = " ".join(f"Sub-grid {name} has {words}." for name, words in design.subgrids(task).items())
    return [
        *paragraphs([*overview.task_answers(main), subgrids if len(task.models) > 1 else ""]),
        *effects(main),
        *gallery.take(task.key, "effects"),
        *models.subsets(task),
        *(sheet for model in task.models for sheet in models.coefficients(model)),
        *models.variance(main),
        *gallery.take(task.key, "group_slopes"),
        *group_sheets(main, max(12, _GROUP_ROWS // len(task.study.tasks))),
        *(block for extra in further.extras_of(main) for block in further.extra_blocks(main, extra)),
    ]


def _analyses_side_by_side(study: Study) -> list[Block]:
    """Analyses of the same task and response."""
    alike: dict[tuple[str, str], dict[str, Model]] = defaultdict(dict)
    for task in study.tasks:
        for model in task.models[:1]:
            alike[task.stratum, model.response][task.analysis] = model
    return [
        sheet
        for (stratum, response), fitted in alike.items()
        if len(fitted) > 1
        for sheet in models.side_by_side(
            ("analyses", stratum, response, "models"), "" if stratum == "all" else f"{stratum}. ", fitted
        )
    ]
