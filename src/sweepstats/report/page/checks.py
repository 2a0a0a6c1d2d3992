"""The sections on whether the conclusions depend on a choice, or on an assumption that fails."""

from collections import defaultdict

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import (
    Block,
    Cell,
    Column,
    Paragraph,
    Sheet,
    cell,
    join,
    section,
    strong,
    text,
)
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import by_task
from sweepstats.report.study import POOLED, Model, Row, Study, Task
from sweepstats.tables.checks import DIAGNOSTICS
from sweepstats.tables.verdicts import QUESTIONS, ROBUSTNESS

_SHOWN_VARIANTS = 40


def questions(study: Study) -> list[Block]:
    spanning = [
        _question(row, analysis if len(study.analyses) > 1 else "")
        for analysis, tasks in study.analyses.items()
        if POOLED not in (task.stratum for task in tasks)
        for row in study.rows(QUESTIONS, analysis, POOLED)
    ]
    return [*spanning, *by_task(study.tasks, lambda task: [_question(row) for row in task.rows(QUESTIONS)])]


def _question(row: Row, analysis: str = "") -> Block:
    return Paragraph(join([strong(row.question), f"({analysis})" if analysis else "", row.answer]))


def checks(study: Study, gallery: Gallery) -> list[Block]:
    def build(task: Task) -> list[Block]:
        diagnosed = [block for model in task.models[:1] for block in _diagnostics(model)]
        plots = gallery.take(task.key, "residuals", "added_variable", "predictive")
        return [
            *section("Do the conclusions survive other analyses?", _robustness(task, gallery)),
            *section("Do the model's assumptions hold?", [*diagnosed, *section("Plots", plots, closed=True)]),
        ]

    return by_task(study.tasks, build, _trouble)


def _trouble(task: Task) -> str:
    problems = sum(row.verdict == "problem" for model in task.models[:1] for row in model.rows(DIAGNOSTICS))
    fragile = len({row.factor for row in task.rows(ROBUSTNESS) if row.survives is False})
    counts = {"problem": problems, "fragile conclusion": fragile}
    return ", ".join(wording.count(amount, noun) for noun, amount in counts.items() if amount)


def _diagnostics(model: Model) -> list[Block]:
    """What needs attention, in the open; the rest, folded."""
    tones = {"problem": "problem", "note": "warning", "ok": "good"}

    def shown(row: Row) -> Block:
        words = join([strong(f"{row.check}."), row.message, row.remedy])
        return Paragraph(words, row.verdict, tones.get(row.verdict, ""))  # type: ignore[arg-type]

    rows = model.rows(DIAGNOSTICS)
    calm = [row for row in rows if row.verdict in ("ok", "not checked")]
    passed = sum(row.verdict == "ok" for row in calm)
    hint = f"{passed} passed" + (f", {len(calm) - passed} not checked" if passed < len(calm) else "")
    return [
        *(shown(row) for row in rows if row.verdict not in ("ok", "not checked")),
        *section("The other checks" if len(calm) < len(rows) else "The checks", map(shown, calm), True, hint),
    ]


def _robustness(task: Task, gallery: Gallery) -> list[Block]:
    by_factor: dict[str, list[Row]] = defaultdict(list)
    for row in task.rows(ROBUSTNESS):
        by_factor[row.factor].append(row)
    verdicts: list[Block] = []
    for factor, rows in by_factor.items():
        tried = [row for row in rows if row.survives is not None]
        if changed := [row.variant or row.check for row in tried if not row.survives]:
            words = (
                f": changes in {len(changed)} of {len(tried)} other analyses ({wording.listing(changed, 4)})."
            )
            verdicts.append(Paragraph(text(strong(factor), words), "fragile", "warning"))
        elif tried:
            words = f": the same conclusion in all {len(tried)} other analyses."
            verdicts.append(Paragraph(text(strong(factor), words), "holds", "good"))
    table = section("Each analysis's estimate", _variants(task, list(by_factor)), closed=True)
    return [*verdicts, *gallery.take(task.key, "robustness"), *table]


def _variants(task: Task, factors: list[str]) -> list[Block]:
    variants: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in task.rows(ROBUSTNESS):
        variants[row.check, row.variant][row.factor] = row
    if not variants:
        return []
    shown = list(variants)
    words = "Each factor's change, with its 95% interval. Bold: p < 0.05."
    if len(shown) > _SHOWN_VARIANTS:
        shown.sort(key=lambda variant: all(row.survives is not False for row in variants[variant].values()))
        words += f" {_SHOWN_VARIANTS} of {len(shown):,} analyses; tables/robustness.csv has all."
    rows = [
        [
            cell(variant or check, check if variant else ""),
            *(_variant(variants[check, variant].get(f)) for f in factors),
        ]
        for check, variant in shown[:_SHOWN_VARIANTS]
    ]
    return [
        Sheet(
            (*task.key, "robustness"), text(words), [Column("Analysis", "label"), *map(Column, factors)], rows
        )
    ]


def _variant(row: Row | None) -> Cell:
    if row is None:
        return Cell()
    shown = numbers.estimate_cell(row.estimate, row.conf_low, row.conf_high, row.p_value)
    remark = "changes the conclusion" if row.survives is False else ""
    return shown._replace(detail=join([shown.detail, remark], "\n")) if shown.text else cell("–", row.note)
