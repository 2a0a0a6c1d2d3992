"""The sections on each task's models, and on its groups."""

from sweepstats import wording
from sweepstats.report.document import Block, Paragraph, Section, Words, code, section, strong, text
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import by_task, paragraphs, quiet
from sweepstats.report.prose import effects, overview
from sweepstats.report.prose.groups import by_group
from sweepstats.report.sheets import further, models
from sweepstats.report.sheets.effects import effects as effects_sheet
from sweepstats.report.sheets.effects import headline
from sweepstats.report.sheets.generic import sheet
from sweepstats.report.sheets.groups import group_sheets
from sweepstats.report.study import POOLED, Model, Study, Task
from sweepstats.tables.answers import (
    CONTRASTS,
    EFFECTS,
    GROUP_TESTS,
    INTERACTIONS,
    MARGINAL_MEANS,
    MODEL_TERMS,
)
from sweepstats.tables.checks import FIT_QUALITY
from sweepstats.tables.models import CORRELATIONS, FACTOR_TESTS

_GROUP_ROWS = 3000
"""Rows of per-group tables that the page holds in all; each table gets its share."""


def each_task(study: Study, gallery: Gallery) -> list[Block]:
    """Call this last: it shows every figure that no other section took."""
    blocks: list[Block] = []
    for analysis, own in study.analyses.items():
        if len(own) > 1 and analysis not in study.leading:
            summary = [*paragraphs(overview.answers(own)), *gallery.rest((analysis, "")), *headline(own)]
            blocks += section(f"{analysis}: all tasks", summary, closed=True)
    return by_task(study.tasks, lambda task: _task(task, gallery), _clear) + blocks


def _clear(task: Task) -> str:
    if not task.models:
        return "not fitted"
    found = task.models[0].rows(EFFECTS)
    clear = [row.factor for row in found if effects.verdict(row) in effects.CLEAR]
    return f"clear: {wording.listing(clear, 4)}" if clear else "no clear average effect" if found else ""


def _task(task: Task, gallery: Gallery) -> list[Block]:
    failures: list[Block] = [
        Paragraph(
            text("" if row.subset == POOLED else f"Sub-grid {row.subset}: ", row.status),
            "not fitted",
            "problem",
        )
        for row in task.failures
    ]
    if not task.models:
        return failures
    main, study = task.models[0], task.study
    answered = (
        task.analysis in study.leading and sum(bool(t.models) for t in study.analyses[task.analysis]) == 1
    )
    own = [] if answered else [*paragraphs(overview.task_answers(main)), *effects_sheet(main)]
    extras = [block for model in task.models for block in _extras(model, gallery)]
    return [
        *failures,
        *own,
        *gallery.take(task.key, "effects"),
        *_formula(main),
        *section("Coefficients", [*models.subsets(task), *gallery.take(task.key, "coefficients")]),
        *extras,
        *section(
            "Shares of the variance, and interactions", gallery.take(task.key, "variance", "interactions")
        ),
        *section("More figures", gallery.rest(task.key)),
        *(Section(f"{model.heading}: every number", _details(model), "closed") for model in task.models),
    ]


def _formula(model: Model) -> list[Block]:
    fit = model.fit
    blocks: list[Block] = [Paragraph(code(fit.formula), tone="formula")]
    if not model.is_its_own_design:
        blocks += [
            quiet("The conclusions follow this second model, built from the design:"),
            Paragraph(code(fit.design_formula), tone="formula"),
        ]
    reasons = [
        Paragraph(
            text(strong(row.term), ": " if row.kept else " is left out: ", row.reason),
            tone="" if row.kept else "quiet",
        )
        for row in model.rows(MODEL_TERMS)
    ]
    why = [Section("Why each term is there", reasons, "open")] if reasons else []
    return [Section("The model", [*blocks, *why])]


def _extras(model: Model, gallery: Gallery) -> list[Block]:
    pooled = model.fit.subset == POOLED
    return [
        Section(
            extra.title if pooled else f"{extra.title}, sub-grid {model.fit.subset}",
            [*further.extra_blocks(model, extra), *gallery.take(model.task.key, *extra.figures)],
            "" if pooled else "closed",
        )
        for extra in further.extras_of(model)
    ]


def _details(model: Model) -> list[Block]:
    fit = model.fit
    tests = [name for name in FACTOR_TESTS.columns if name != "design_p_value" or not fit.automatic]
    method = ", ".join(
        filter(None, [fit.model, fit.family, fit.method, "singular fit" if fit.singular else ""])
    )
    blocks: list[Block] = [Paragraph(code(fit.formula), tone="formula"), quiet(method)]
    blocks += models.coefficients(model)
    blocks += sheet(FACTOR_TESTS, model.rows(FACTOR_TESTS), model.key, tests)
    blocks += models.variance(model)
    if model is not model.task.models[0]:
        return [*effects_sheet(model), *blocks]
    for table in (CORRELATIONS, FIT_QUALITY, MARGINAL_MEANS, CONTRASTS, INTERACTIONS):
        columns = [name for name in table.columns if name != "value"]
        blocks += sheet(
            table, model.rows(table), model.key, columns, most=max(12, 600 // len(model.task.study.tasks))
        )
    return blocks


def groups(study: Study, gallery: Gallery) -> list[Block]:
    most = max(12, _GROUP_ROWS // max(len(study.tasks), 1))

    def build(task: Task) -> list[Block]:
        return [
            block
            for model in task.models[:1]
            for block in (
                *paragraphs(_differences(model)),
                *gallery.take(task.key, "group_lines", "group_slopes"),
                *group_sheets(model, most),
            )
        ]

    return by_task(study.tasks, build, _differing)


def _differences(model: Model) -> list[Words]:
    tested = list(dict.fromkeys(test.factor for test in model.rows(GROUP_TESTS) if test.p_value >= 0))
    sentences = {factor: by_group(model, factor, text("The effect of ", strong(factor))) for factor in tested}
    alike = [factor for factor, words in sentences.items() if not words]
    groups = wording.listing(model.roles.groups, last="or")
    return [
        *sentences.values(),
        f"There is no clear sign that the effect of {wording.listing(alike, last='or')} differs by {groups}."
        if alike
        else "",
    ]


def _differing(task: Task) -> str:
    factors = [f for model in task.models[:1] for f in task.roles.factors if by_group(model, f)]
    return f"differs: {wording.listing(factors, 4)}" if factors else ""
