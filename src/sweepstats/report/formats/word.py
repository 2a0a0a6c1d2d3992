"""The document's text and tables as a Word file. Needs the `word` extra."""

import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sweepstats.report.document import Block, Cell, Paragraph, Section, Sheet, Text, cell, join, strong

_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def write(blocks: Iterable[Block], path: Path) -> None:
    import docx
    from docx.oxml import parse_xml

    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    body: Any = document.element.body
    body[:0] = list(parse_xml(f"<w:body {_NAMESPACE}>{_blocks(blocks, 1)}</w:body>"))
    saved = BytesIO()
    document.save(saved)
    # python-docx stamps each member with the clock; a bare ZipInfo has a fixed date.
    with ZipFile(saved) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)


def _blocks(blocks: Iterable[Block], depth: int) -> str:
    """WordprocessingML as one string: python-docx's own tables take a millisecond for each cell."""
    parts = []
    for block in blocks:
        if isinstance(block, Paragraph):
            parts.append(_paragraph(_runs(join([strong(f"{block.tag}.") if block.tag else "", block.text]))))
        elif isinstance(block, Sheet):
            parts += [_table(block), _paragraph(_runs(block.caption), '<w:pStyle w:val="Caption"/>')]
        elif isinstance(block, Section):
            heading = _paragraph(_runs(cell(block.title).text), f'<w:pStyle w:val="Heading{depth}"/>')
            parts += [heading, _blocks(block.blocks, depth + 1)]
    return "".join(parts)


def _table(sheet: Sheet) -> str:
    header = [cell(column.heading)._replace(strong=True) for column in sheet.columns]
    rows = [_row(sheet, header, rule="bottom", heading=True), *(_row(sheet, row) for row in sheet.rows)]
    rows += [_row(sheet, row, rule="" if index else "top") for index, row in enumerate(sheet.footer)]
    borders = f"<w:tblBorders>{_rule('top', 8)}{_rule('bottom', 8)}</w:tblBorders>"
    grid = f'<w:gridCol w:w="{8600 // len(sheet.columns)}"/>' * len(sheet.columns)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="0" w:type="auto"/>{borders}</w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _row(sheet: Sheet, row: Sequence[Cell], rule: str = "", heading: bool = False) -> str:
    border = f"<w:tcPr><w:tcBorders>{_rule(rule, 4)}</w:tcBorders></w:tcPr>" if rule else ""
    cells = []
    for column, entry in zip(sheet.columns, row, strict=True):
        detail = "<w:r><w:br/></w:r>" + _runs(entry.detail, size=16) if entry.detail else ""
        side = "right" if column.kind == "number" else "left"
        layout = f'<w:spacing w:before="30" w:after="30"/><w:jc w:val="{side}"/>'
        cells.append(
            f"<w:tc>{border}{_paragraph(_runs(entry.text, entry.strong, 19) + detail, layout)}</w:tc>"
        )
    return f"<w:tr>{'<w:trPr><w:tblHeader/></w:trPr>' * heading}{''.join(cells)}</w:tr>"


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}"/>'


def _paragraph(runs: str, properties: str = "") -> str:
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def _runs(words: Text, bold: bool = False, size: int = 0) -> str:
    """`size` is in half points."""
    font = f'<w:sz w:val="{size}"/>' if size else ""
    return "".join(
        f"<w:r><w:rPr>{'<w:b/>' * (bold or span.style == 'strong')}{font}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(_NOT_XML.sub(" ", span.text))}</w:t></w:r>'
        for span in words
    )
