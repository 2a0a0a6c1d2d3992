"""The document as LaTeX. Prose uses the macros; a table holds its numbers, so it can be pasted alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sweepstats.report.document import Block, Cell, Name, Paragraph, Picture, Sheet, Span, Text, cell, plain
from sweepstats.report.formats.tex_text import escape

_HEADINGS = ["section", "subsection", "subsubsection", "paragraph"]
_LINES_PER_FLOAT = 44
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
    """A booktabs float, continued in further floats when it is longer than a page."""
    step = _LINES_PER_FLOAT // (2 if any(entry.detail for row in sheet.rows for entry in row) else 1)
    starts = range(0, max(len(sheet.rows), 1), step)
    return "\n".join(
        _float(
            sheet,
            sheet.rows[start : start + step],
            sheet.footer if start == starts[-1] else (),
            rf"\caption{{Table~\ref{{tab:{label}}}, continued.}}"
            if start
            else rf"\caption{{{inline(sheet.caption)}}}\label{{tab:{label}}}",
        )
        for start in starts
    )


def _float(
    sheet: Sheet, rows: Sequence[Sequence[Cell]], footer: Sequence[Sequence[Cell]], caption: str
) -> str:
    widths = _characters(sheet)
    wraps = [
        column.kind == "prose" or width > _COLUMN_CHARACTERS
        for column, width in zip(sheet.columns, widths, strict=True)
    ]
    paragraph = rf"p{{{0.45 / max(sum(wraps), 1):.2f}\linewidth}}"
    kinds = [
        paragraph if wrap else "r" if column.kind == "number" else "l"
        for column, wrap in zip(sheet.columns, wraps, strict=True)
    ]
    tabular = [
        rf"\begin{{tabular}}{{{''.join(kinds)}}}",
        r"\toprule",
        *_lines([cell(*column.heading.split("\n", 1)) for column in sheet.columns]),
        r"\midrule",
        *(line for row in rows for line in _lines(row)),
        *([r"\midrule"] if footer else []),
        *(line for row in footer for line in _lines(row)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if sum(widths) > _COLUMN_CHARACTERS:
        fit = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        tabular = [fit, *tabular[:-1], tabular[-1] + "}"]
    return "\n".join([r"\begin{table}", r"\centering\small", *tabular, caption, r"\end{table}", ""])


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
