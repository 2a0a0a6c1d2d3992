"""The document as LaTeX. Prose uses the macros; a table holds its numbers, so it can be pasted alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sweepstats.report.document import Block, Cell, Name, Paragraph, Picture, Sheet, Span, Text, cell, plain
from sweepstats.report.formats.tex_text import escape

_HEADINGS = ["section", "subsection", "subsubsection", "paragraph"]
_LINES_PER_FLOAT = 44
_PAGE_CHARACTERS = 150
_COLUMN_CHARACTERS = 48
"""About what fits in one column of a two-column paper, in a small font."""


@dataclass(frozen=True)
class Latex:
    macros: Mapping[Name, str]
    files: Mapping[Name, str]
    """The stem of each table's file."""

    def blocks(self, blocks: Iterable[Block], depth: int = 0) -> str:
        return "\n".join(self._block(block, depth) for block in blocks)

    def _block(self, block: Block, depth: int) -> str:
        if isinstance(block, Paragraph):
            tag = rf"\paragraph{{{escape(block.tag)}.}} " if block.tag else ""
            return f"{tag}{inline(block.text, self.macros)}\n"
        if isinstance(block, Sheet):
            return f"\\input{{tables/{self.files[block.name]}.tex}}\n"
        if isinstance(block, Picture):
            return f"\\sweepfigure{{../figures/{block.name}.pdf}}{{{escape(block.caption)}}}\n"
        heading = _HEADINGS[min(depth, len(_HEADINGS) - 1)]
        return f"\\{heading}{{{escape(block.title)}}}\n\n{self.blocks(block.blocks, depth + 1)}"


def inline(words: Text, macros: Mapping[Name, str] | None = None) -> str:
    return "".join(
        rf"\{macros[span.name]}{{}}" if macros and span.name in macros else literal(span) for span in words
    )


def literal(span: Span) -> str:
    if span.style == "citation":
        return rf"\citep{{{','.join(span.name)}}}"
    command = {"strong": r"\textbf", "code": r"\texttt"}.get(span.style)
    return f"{command}{{{escape(span.text)}}}" if command else escape(span.typeset)


def table(sheet: Sheet, label: str) -> str:
    """A booktabs float, continued in further floats when it is longer or wider than a page."""
    step = _LINES_PER_FLOAT // (2 if any(entry.detail for row in sheet.rows for entry in row) else 1)
    parts = []
    for panel in _panels(sheet):
        for start in range(0, max(len(panel.rows), 1), step):
            footer = () if start + step < len(panel.rows) else panel.footer
            parts.append(_tabular(replace(panel, rows=panel.rows[start : start + step], footer=footer)))
    captions = [rf"\caption{{{inline(sheet.caption)}}}\label{{tab:{label}}}"]
    captions += [rf"\caption{{Table~\ref{{tab:{label}}}, continued.}}"] * (len(parts) - 1)
    return "\n".join(
        f"\\begin{{table}}\n\\centering\\small\n{tabular}\n{caption}\n\\end{{table}}\n"
        for tabular, caption in zip(parts, captions, strict=True)
    )


def _panels(sheet: Sheet) -> Iterator[Sheet]:
    """The sheet's columns, in as many sheets as they need. Each repeats the first column."""
    widths = [min(width, _COLUMN_CHARACTERS) for width in _characters(sheet)]
    panels = [[0]]
    for position in range(1, len(widths)):
        if len(panels[-1]) > 1 and sum(widths[at] for at in (*panels[-1], position)) > _PAGE_CHARACTERS:
            panels.append([0])
        panels[-1].append(position)
    for panel in panels:
        rows, footer = ([[row[at] for at in panel] for row in part] for part in (sheet.rows, sheet.footer))
        yield replace(sheet, columns=[sheet.columns[at] for at in panel], rows=rows, footer=footer)


def _tabular(sheet: Sheet) -> str:
    widths = _characters(sheet)
    kinds = [
        "r"
        if column.kind == "number"
        else "p"
        if column.kind == "prose" or width > _COLUMN_CHARACTERS
        else "l"
        for column, width in zip(sheet.columns, widths, strict=True)
    ]
    layout = "".join(kinds).replace("p", f"p{{{20 // max(kinds.count('p'), 1) + 2}em}}")
    lines = [
        rf"\begin{{tabular}}{{{layout}}}",
        r"\toprule",
        *_lines([cell(*column.heading.split("\n", 1)) for column in sheet.columns]),
        r"\midrule",
        *(line for row in sheet.rows for line in _lines(row)),
        *([r"\midrule"] if sheet.footer else []),
        *(line for row in sheet.footer for line in _lines(row)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    tabular = "\n".join(lines)
    fit = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    return f"{fit}{{%\n{tabular}}}" if sum(widths) > _COLUMN_CHARACTERS else tabular


def _lines(row: Sequence[Cell]) -> list[str]:
    main = [rf"\textbf{{{inline(entry.text)}}}" if entry.strong else inline(entry.text) for entry in row]
    if not any(entry.detail for entry in row):
        return [" & ".join(main) + r" \\"]
    details = [rf"{{\scriptsize {inline(entry.detail)}}}" if entry.detail else "" for entry in row]
    return [" & ".join(main) + r" \\[-1pt]", " & ".join(details) + r" \\[2pt]"]


def _characters(sheet: Sheet) -> list[int]:
    """About how wide each column is."""
    rows = [*sheet.rows, *sheet.footer]
    return [
        3
        + max(
            [
                *map(len, column.heading.splitlines()),
                0,
                *(len(plain(part)) for row in rows for part in row[position][:2]),
            ]
        )
        for position, column in enumerate(sheet.columns)
    ]
