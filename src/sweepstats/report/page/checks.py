"""The sections on whether the conclusions depend on a choice, or on an assumption that fails."""

from collections import defaultdict
from math import isnan

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import (
    Block,
    Cell,
    Column,
    Paragraph,
    Sheet,
    Tone,
    cell,
    join,
    section,
    strong,
    text,
)
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import by_task, quiet
from sweepstats.report.study import POOLED, Model, Row, Study, Task
from sweepstats.tables.checks import DIAGNOSTICS
from sweepstats.tables.verdicts import QUESTIONS, ROBUSTNESS

_SHOWN_VARIANTS = 40
_TONES: dict[str, Tone] = {"problem": "problem", "note": "warning", "ok": "good"}


def questions(study: Study) -> list[Block]:
    """First those that span an analysis's tasks, each distinct answer once."""
    spanning: dict[Block, list[str]] = defaultdict(list)
    for analysis, tasks in study.analyses.items():
        if POOLED not in (task.stratum for task in tasks):
            for row in study.rows(QUESTIONS, analysis, POOLED):
                spanning[_question(row)].append(analysis)
    shared: list[Block] = []
    for answer, names in spanning.items():
        shared += [quiet(f"In {wording.listing(names)}:"), answer] if len(spanning) > 1 else [answer]
    return [*shared, *by_task(study.tasks, lambda task: [_question(row) for row in task.rows(QUESTIONS)])]


def _question(row: Row) -> Block:
    return Paragraph(join([strong(row.question), row.answer]))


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

    def shown(row: Row) -> Block:
        words = join([strong(f"{row.check[:1].upper()}{row.check[1:]}."), row.message, row.remedy])
        return Paragraph(words, row.verdict, _TONES.get(row.verdict, ""))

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
        tried = [row for row in rows if not isnan(row.estimate)]
        changed = [row.variant or row.check for row in tried if row.survives is False]
        held = sum(row.survives is True for row in tried)
        if changed:
            which = "; ".join(changed[:4]) + "; …" * (len(changed) > 4)
            words = f": changes in {len(changed)} of {len(tried)} other analyses ({which})."
            verdicts.append(Paragraph(text(strong(factor), words), "fragile", "warning"))
        elif held:
            rest = f"; {len(tried) - held} more have too few scores to tell" if held < len(tried) else ""
            words = (
                f": the same conclusion in {wording.count(held, 'other analysis', 'other analyses')}{rest}."
            )
            verdicts.append(Paragraph(text(strong(factor), words), "holds", "good"))
    table = section("Each analysis's estimate", _variants(task, by_factor), closed=True)
    return [*verdicts, *gallery.take(task.key, "robustness"), *table]


def _variants(task: Task, by_factor: dict[str, list[Row]]) -> list[Block]:
    variants: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
    for row in task.rows(ROBUSTNESS):
        if not isnan(row.estimate):
            variants[row.check, row.variant][row.factor] = row
    if not variants:
        return []
    sizes = {
        factor: numbers.magnitude((row.estimate, row.conf_low, row.conf_high) for row in rows)
        for factor, rows in by_factor.items()
    }
    shown = list(variants)
    words = "Each factor's change, with its 95% interval. Bold: p < 0.05."
    skipped = dict.fromkeys(row.note for row in task.rows(ROBUSTNESS) if isnan(row.estimate) and row.note)
    words = " ".join([words, *list(skipped)[:4]])
    if len(shown) > _SHOWN_VARIANTS:
        shown.sort(key=lambda variant: all(row.survives is not False for row in variants[variant].values()))
        words += f" {_SHOWN_VARIANTS} of {len(shown):,} analyses; tables/robustness.csv has all."
    rows = [
        [
            cell(variant or check, check if variant else ""),
            *(_variant(variants[check, variant].get(f), sizes[f]) for f in by_factor),
        ]
        for check, variant in shown[:_SHOWN_VARIANTS]
    ]
    return [
        Sheet(
            (*task.key, "robustness"),
            text(words),
            [Column("Analysis", "label"), *map(Column, by_factor)],
            rows,
        )
    ]


def _variant(row: Row | None, size: float) -> Cell:
    if row is None:
        return Cell()
    shown = numbers.estimate_cell(row.estimate, row.conf_low, row.conf_high, row.p_value, size=size)
    remark = "changes the conclusion" if row.survives is False else ""
    return shown._replace(detail=join([shown.detail, remark], "\n"))
