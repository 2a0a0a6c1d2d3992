"""paper/: tables, macros and prose that drop into a paper, and an appendix that uses them all."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from string import Template

from sweepstats.report import reproduce
from sweepstats.report.appendix import results_blocks
from sweepstats.report.document import Block, Name, Paragraph, Section, Sheet, Span, spans, text, walk
from sweepstats.report.formats import latex, markdown, word
from sweepstats.report.formats.names import file_stems, macro_names
from sweepstats.report.formats.tex_text import escape
from sweepstats.report.prose import methods
from sweepstats.report.prose.references import ARTICLES, Article
from sweepstats.report.study import Study
from sweepstats.report.templates import template
from sweepstats.tables.results import Results


def write_paper(results: Results, folder: Path) -> None:
    """The appendix looks for the figures in ../figures/."""
    study = Study(results)
    if not study.models:
        return
    parts: dict[str, list[Block]] = {
        "methods": methods.methods(study),
        "results": results_blocks(study),
        "checklists": methods.checklists(study),
    }
    everything = [block for blocks in parts.values() for block in blocks]
    cited = {key for span in spans(everything) if span.style == "citation" for key in span.name}
    articles = [article for key, article in ARTICLES.items() if key in cited]
    document = [
        *(Section(name.capitalize(), blocks) for name, blocks in parts.items()),
        *(
            [Section("References", [Paragraph(text(str(article))) for article in articles])]
            if articles
            else []
        ),
    ]

    stems = file_stems(sheet.name for sheet in _sheets(everything))
    contents = _latex_files(parts, articles, stems) | reproduce.files(study)
    contents["appendix.md"] = markdown.render(document)
    contents |= {f"tables/{stems[sheet.name]}.md": markdown.render([sheet]) for sheet in _sheets(everything)}
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8", newline="\n")
    if find_spec("docx"):
        word.write(document, folder / "appendix.docx")


def _latex_files(
    parts: Mapping[str, Sequence[Block]], articles: Sequence[Article], stems: Mapping[Name, str]
) -> dict[str, str]:
    everything = [block for blocks in parts.values() for block in blocks]
    numbers: dict[Name, Span] = {}
    for span in spans(everything):
        if span.style == "number" and span.name:
            numbers.setdefault(span.name, span)
    macros = macro_names(numbers)
    writer = latex.Latex(macros, stems)
    definitions = "".join(
        f"\\newcommand{{\\{macros[name]}}}{{{latex.literal(span)}}} % {' '.join(' | '.join(name).split())}\n"
        for name, span in numbers.items()
    )
    items = "\n".join(rf"\bibitem[{escape(a.names)}({a.year})]{{{a.key}}} {escape(str(a))}" for a in articles)
    references = Template(template("references.tex")).substitute(items=items) if articles else ""
    return {
        "appendix.tex": Template(template("appendix.tex")).substitute(references=references),
        "macros.tex": template("macros.tex") + definitions,
        "references.bib": "\n".join(map(_bibtex, articles)),
        **{f"{name}.tex": writer.blocks(blocks, depth=1) for name, blocks in parts.items()},
        **{
            f"tables/{stems[sheet.name]}.tex": latex.table(sheet, stems[sheet.name])
            for sheet in _sheets(everything)
        },
    }


def _bibtex(article: Article) -> str:
    fields = {
        "author": escape(" and ".join(article.authors)),
        "title": f"{{{escape(article.title)}}}",
        "journal": article.journal,
        "volume": article.volume,
        "number": article.number,
        "pages": article.pages.replace("–", "--"),
        "year": article.year,
    }
    return f"@article{{{article.key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"


def _sheets(blocks: Sequence[Block]) -> list[Sheet]:
    return [block for block in walk(blocks) if isinstance(block, Sheet)]
