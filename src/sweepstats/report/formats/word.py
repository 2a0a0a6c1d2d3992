"""The document's text and tables as a Word file. Needs the `word` extra."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from sweepstats.report.document import (
    Block,
    Cell,
    Paragraph,
    Section,
    Sheet,
    Span,
    Text,
    cell,
    join,
    strong,
    text,
)

_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_STYLES = {"formula": "Quote", "item": "List Bullet"}


def write(blocks: Iterable[Block], path: Path) -> None:
    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    style = document.styles.add_style("Results table", WD_STYLE_TYPE.TABLE)
    style.base_style = document.styles["Table Grid"]
    style.font.size = Pt(9)
    _add(document, blocks, 1)
    saved = BytesIO()
    document.save(saved)
    # python-docx stamps each member with the clock; a bare ZipInfo has a fixed date.
    with ZipFile(saved) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)


def _add(document: Any, blocks: Iterable[Block], depth: int) -> None:
    for block in blocks:
        if isinstance(block, Paragraph):
            words = join([strong(f"{block.tag}.") if block.tag else "", block.text])
            _runs(document.add_paragraph(style=_STYLES.get(block.tone)), words)
        elif isinstance(block, Sheet):
            _table(document, block)
        elif isinstance(block, Section):
            _runs(document.add_heading(level=min(depth, 9)), text(block.title))
            _add(document, block.blocks, depth + 1)


def _table(document: Any, sheet: Sheet) -> None:
    header = [cell(*column.heading.split("\n", 1))._replace(strong=True) for column in sheet.columns]
    rows: list[Sequence[Cell]] = [header, *sheet.rows, *sheet.footer]
    table = document.add_table(len(rows), len(header), "Results table")
    for row, entries in zip(table.rows, rows, strict=True):
        for place, column, entry in zip(row.cells, sheet.columns, entries, strict=True):
            paragraph = place.paragraphs[0]
            if column.kind == "number":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _runs(paragraph, entry.text, entry.strong)
            if entry.detail:
                paragraph.add_run("\n" + _printable(entry.detail))
    _runs(document.add_paragraph(style="Caption"), sheet.caption)


def _runs(paragraph: Any, words: Text, bold: bool = False) -> None:
    for heavy, spans in groupby(words, lambda span: bold or span.style == "strong"):
        run = paragraph.add_run(_printable(spans))
        if heavy:
            run.bold = True


def _printable(spans: Iterable[Span]) -> str:
    return _NOT_XML.sub(" ", "".join(span.typeset for span in spans))
