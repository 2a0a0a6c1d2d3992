"""The document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from sweepstats.report.document import Block, Cell, Paragraph, Picture, Sheet, Span, Text, join

_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+]|(?<=\d)[.)])(?= )")
_STARTS = {"formula": "> ", "item": "- "}


def render(blocks: Iterable[Block], depth: int = 1) -> str:
    return "\n".join(_block(block, depth) for block in blocks)


def escape(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\u00a0]", " ", words))


def pieces(sheet: Sheet) -> tuple[str, list[str], str]:
    """What comes before a table's rows, each row, and what comes after."""
    headings = _line(escape(column.heading) for column in sheet.columns)
    rule = _line("---:" if column.kind == "number" else ":---" for column in sheet.columns)
    footer = "".join(map(_row, sheet.footer))
    return headings + rule, list(map(_row, sheet.rows)), f"{footer}\n{_inline(sheet.caption)}\n"


def _block(block: Block, depth: int) -> str:
    if isinstance(block, Paragraph):
        tag = f"**{escape(block.tag)}.** " if block.tag else ""
        return _STARTS.get(block.tone, "") + _LIST_MARK.sub(r"\1\\\2", f"{tag}{_inline(block.text)}\n")
    if isinstance(block, Sheet):
        opening, rows, closing = pieces(block)
        return "".join([opening, *rows, closing])
    if isinstance(block, Picture):
        return f"![{escape(block.caption)}](../figures/{quote(block.name)}.svg)\n"
    return f"{'#' * min(depth, 6)} {escape(block.title)}\n\n{render(block.blocks, depth + 1)}"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _row(row: Sequence[Cell]) -> str:
    return _line(
        f"**{_inline(entry.text)}** {_inline(entry.detail)}".strip()
        if entry.strong and entry.text
        else _inline(join([entry.text, entry.detail]))
        for entry in row
    )


def _inline(words: Text) -> str:
    return "".join(map(_span, words))


def _span(span: Span) -> str:
    return f"**{escape(span.text.strip())}**" if span.style == "strong" else escape(span.text)
