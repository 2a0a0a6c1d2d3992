"""The document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from sweepstats.report.document import Block, Cell, Paragraph, Picture, Sheet, Span, Text, join

_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+]|(?<=\d)[.)])(?= )")


def render(blocks: Iterable[Block], depth: int = 1) -> str:
    return "\n".join(_block(block, depth) for block in blocks)


def escape(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[^\S\u00a0]", " ", words))


def _block(block: Block, depth: int) -> str:
    if isinstance(block, Paragraph):
        tag = f"**{escape(block.tag)}.** " if block.tag else ""
        return _LIST_MARK.sub(r"\1\\\2", f"{tag}{_inline(block.text)}\n")
    if isinstance(block, Sheet):
        return _table(block)
    if isinstance(block, Picture):
        return f"![{escape(block.caption)}](../figures/{quote(block.name)}.svg)\n"
    return f"{'#' * depth} {escape(block.title)}\n\n{render(block.blocks, depth + 1)}"


def _table(sheet: Sheet) -> str:
    lines = [
        [escape(column.heading) for column in sheet.columns],
        ["---:" if column.kind == "number" else ":---" for column in sheet.columns],
        *(_cells(row) for row in (*sheet.rows, *sheet.footer)),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{_inline(sheet.caption)}\n"


def _cells(row: Sequence[Cell]) -> list[str]:
    return [
        f"**{_inline(entry.text)}** {_inline(entry.detail)}".strip()
        if entry.strong and entry.text
        else _inline(join([entry.text, entry.detail]))
        for entry in row
    ]


def _inline(words: Text) -> str:
    return "".join(map(_span, words))


def _span(span: Span) -> str:
    return f"**{escape(span.text.strip())}**" if span.style == "strong" else escape(span.text)
