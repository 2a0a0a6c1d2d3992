"""The answers and the audit, in the terminal."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text as RichText

from sweepstats import wording
from sweepstats.report.document import Block, Cell, Paragraph, Section, Sheet, Text, join, section, text
from sweepstats.report.page import design as design_page
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import paragraphs, quiet
from sweepstats.report.prose import design, limits, overview
from sweepstats.report.sheets.effects import headline
from sweepstats.report.sheets.models import subsets
from sweepstats.report.study import Study
from sweepstats.tables.results import Results

_TONES = {"problem": "bold red", "warning": "yellow", "good": "green"}
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_SHOWN_FINDINGS = 3
_SHOWN_ROWS = 12
_SHOWN_DESIGNS = 6


def print_summary(results: Results, report: Path, console: Console | None = None) -> None:
    """The main table, the top findings and the report's path."""
    study = Study(results)
    blocks: list[Block] = []
    for analysis in study.leading:
        tasks = study.analyses[analysis]
        tables = headline(tasks) or next(subsets(task) for task in tasks if task.models)
        blocks += [quiet(overview.assumed(tasks[0].roles)), *map(_shortened, tables)]
        blocks += section("Answers", paragraphs(overview.answers(tasks)))
    blocks += section("From the other analyses", paragraphs(overview.other_answers(study)))
    if unfitted := [task.title for task in study.tasks if not task.models]:
        blocks.append(
            Paragraph(text(wording.listing(unfitted, 4), ". The report says why."), "not fitted", "problem")
        )
    top = design_page.findings(limits.top_findings(study.tasks)[:_SHOWN_FINDINGS])
    more = len(limits.findings(study.tasks)) - len(top)
    blocks += section("Findings", [*top, *([quiet(f"The report has {more} more.")] if more else [])])
    console = console or Console()
    _show(console, blocks)
    console.print(_rich(text(f"\nReport: {report}")), style="bold", soft_wrap=True)


def print_audit(results: Results, console: Console | None = None) -> None:
    """What was assumed, every finding, the sub-grids and what the runs can estimate."""
    study = Study(results)
    roles = paragraphs(dict.fromkeys(overview.assumed(roles) for roles in results.roles.values()))
    notes = [quiet(note) for note in overview.tidied(study)]
    found = design_page.findings(limits.findings(study.tasks))
    grids = design_page.grids(study.tasks, Gallery())
    blocks = [
        Section("Assumed", [*roles, *notes]),
        Section(f"What was run: {design.size(study)}", design_page.factors(study)),
        Section("Findings", found or paragraphs(["Nothing in the design limits the conclusions."])),
        *section("What can be estimated", grids[:_SHOWN_DESIGNS]),
    ]
    if len(grids) > _SHOWN_DESIGNS:
        blocks.append(quiet("The report of `sweepstats run` describes the rest."))
    _show(console or Console(), blocks)


def _shortened(sheet: Sheet) -> Sheet:
    if len(sheet.rows) <= _SHOWN_ROWS:
        return sheet
    caption = join([sheet.caption, f"The first {_SHOWN_ROWS} of {len(sheet.rows)} rows."])
    return replace(sheet, rows=sheet.rows[:_SHOWN_ROWS], caption=caption)


def _show(console: Console, blocks: Iterable[Block]) -> None:
    for block in blocks:
        if isinstance(block, Section):
            console.print(_rich(text("\n", block.title)), style="bold" if block.task else "bold underline")
            _show(console, block.blocks)
        elif isinstance(block, Sheet):
            console.print(_table(block), _rich(block.caption, "dim"))
        elif isinstance(block, Paragraph) and block.tone == "quiet":
            console.print(_rich(block.text, "dim"))
        elif isinstance(block, Paragraph):
            line = Table.grid(padding=(0, 1))
            line.add_column(width=max(7, len(block.tag)) if block.tag else 1)
            line.add_column(overflow="fold")
            line.add_row(RichText(block.tag or "-", _TONES.get(block.tone, "dim")), _rich(block.text))
            console.print(line)


def _table(sheet: Sheet) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for column in sheet.columns:
        table.add_column(
            _rich(text(column.heading)),
            justify="right" if column.kind == "number" else "left",
            overflow="fold",
        )
    for row in (*sheet.rows, *sheet.footer):
        table.add_row(*map(_cell, row))
    return table


def _cell(entry: Cell) -> RichText:
    main = _rich(entry.text, "bold" if entry.strong else "")
    return RichText.assemble(main, "\n", _rich(entry.detail, "dim")) if entry.detail else main


def _rich(words: Text, style: str = "") -> RichText:
    """A Text object, so that a label such as `[red]` or an escape code is never obeyed."""
    spans = ((_CONTROL.sub(" ", span.text), "bold" if span.style == "strong" else "") for span in words)
    return RichText.assemble(*spans, style=style)
