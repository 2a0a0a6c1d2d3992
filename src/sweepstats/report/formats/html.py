"""Text and tables as HTML. The page's template places them."""

from collections.abc import Sequence
from html import escape
from math import isfinite

from markupsafe import Markup

from sweepstats.report.document import Cell, Column, Sheet, Span, Text

_TAGS = {"strong": "b", "code": "code"}


def inline(words: Text) -> Markup:
    return Markup(_inline(words))


def table(sheet: Sheet) -> Markup:
    header = "".join(map(_heading, sheet.columns))
    body = "\n".join(_row(sheet, row) for row in sheet.rows)
    footer = f"<tfoot>{''.join(_row(sheet, row) for row in sheet.footer)}</tfoot>" if sheet.footer else ""
    return Markup(f"<table><thead><tr>{header}</tr></thead><tbody>\n{body}</tbody>{footer}</table>")


def _heading(column: Column) -> str:
    first, _, second = column.heading.partition("\n")
    below = f"<small>{escape(second)}</small>" if second else ""
    return f'<th scope="col" class="{column.kind}"><button type="button">{escape(first)}{below}</button></th>'


def _row(sheet: Sheet, row: Sequence[Cell]) -> str:
    return f"<tr>{''.join(map(_cell, sheet.columns, row))}</tr>"


def _cell(column: Column, entry: Cell) -> str:
    words = f"<b>{_inline(entry.text)}</b>" if entry.strong else _inline(entry.text)
    detail = f"<small>{_inline(entry.detail)}</small>" if entry.detail else ""
    kind = "" if column.kind == "number" else f' class="{column.kind}"'
    order = f' data-order="{entry.order:.6g}"' if isfinite(entry.order) else ""
    return f"<td{kind}{order}>{words}{detail}</td>"


def _inline(words: Text) -> str:
    return "".join(map(_span, words))


def _span(span: Span) -> str:
    tag = _TAGS.get(span.style)
    return f"<{tag}>{escape(span.text)}</{tag}>" if tag else escape(span.typeset)
