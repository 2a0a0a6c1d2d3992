"""paper/: tables, macros and prose that drop into a paper, and two documents that use them all."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from string import Template

from sweepstats.report import manuscript, reproduce
from sweepstats.report.document import Block, Name, Section, Sheet, Span, paragraphs, section, spans, walk
from sweepstats.report.figures.catalog import plan
from sweepstats.report.formats import latex, markdown
from sweepstats.report.formats.names import file_stems, macro_names
from sweepstats.report.formats.tex_text import escape
from sweepstats.report.gallery import Gallery
from sweepstats.report.macros import quantities
from sweepstats.report.prose.checklists import checklists
from sweepstats.report.prose.methods import methods
from sweepstats.report.prose.references import Work, works
from sweepstats.report.templates import template
from sweepstats.tables.results import Results


def write_paper(results: Results, folder: Path) -> None:
    """The documents look for the figures in ../figures/."""
    if not results.fitted():
        return
    gallery = Gallery(plan(results))
    parts = {"methods": methods(results), "results": manuscript.results(results, gallery)}
    parts["details"] = manuscript.details(results, gallery, parts["results"])
    parts["checklists"] = checklists(results)
    everything = [block for blocks in parts.values() for block in blocks]
    keys = {key for span in spans(everything) if span.style == "citation" for key in span.name}
    cited = [work for key, work in works().items() if key in keys]
    document = [
        *(Section(name.capitalize(), blocks) for name, blocks in parts.items()),
        *section("References", paragraphs(map(str, cited))),
    ]

    sheets = [block for block in walk(everything) if isinstance(block, Sheet)]
    stems = file_stems(sheet.name for sheet in sheets)
    numbers = _named(chain(quantities(results), spans(everything)))
    contents = _latex_files(parts, numbers, cited, stems) | reproduce.files(results)
    contents["appendix.md"] = markdown.render(document)
    for sheet in sheets:
        contents[f"tables/{stems[sheet.name]}.tex"] = latex.table(sheet, stems[sheet.name])
        contents[f"tables/{stems[sheet.name]}.md"] = markdown.render([sheet])
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8", newline="\n")
    if find_spec("docx"):
        from sweepstats.report.formats import word

        word.write(document, folder / "appendix.docx")


def _named(every: Iterable[Span]) -> dict[Name, Span]:
    numbers: dict[Name, Span] = {}
    for span in every:
        if span.style == "number" and span.name:
            numbers.setdefault(span.name, span)
    return numbers


def _latex_files(
    parts: Mapping[str, Sequence[Block]],
    numbers: Mapping[Name, Span],
    cited: Sequence[Work],
    stems: Mapping[Name, str],
) -> dict[str, str]:
    macros = macro_names(numbers)
    writer = latex.Latex(macros, stems)
    definitions = "".join(
        f"\\newcommand{{\\{macros[name]}}}{{{latex.literal(span)}}} % {' '.join(' | '.join(name).split())}\n"
        for name, span in numbers.items()
    )
    items = "\n".join(rf"\bibitem[{escape(w.names)}({w.year})]{{{w.key}}} {escape(str(w))}" for w in cited)
    references = Template(template("references.tex")).substitute(items=items) if cited else ""
    return {
        **{
            name: Template(template(name)).substitute(references=references)
            for name in ("appendix.tex", "paper.tex")
        },
        "macros.tex": template("macros.tex") + definitions,
        "references.bib": "\n".join(map(_bibtex, cited)),
        **{f"{name}.tex": writer.blocks(blocks, depth=1) for name, blocks in parts.items()},
    }


def _bibtex(work: Work) -> str:
    fields = {
        "author": escape(" and ".join(work.authors)),
        "title": f"{{{escape(work.title)}}}",
        **{name: getattr(work, name) for name in ("journal", "booktitle", "volume", "number")},
        "pages": work.pages.replace("–", "--"),
        "year": work.year,
    }
    kind = "article" if work.journal else "inproceedings"
    return f"@{kind}{{{work.key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items() if v) + "}\n"
