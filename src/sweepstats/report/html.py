"""report.html: one file that needs no network."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweepstats import wording
from sweepstats.report.document import Block, Picture, Section, walk
from sweepstats.report.figures.catalog import plan
from sweepstats.report.formats import html
from sweepstats.report.page import checks, design, opening, record, tasks
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import MANY_TASKS
from sweepstats.report.prose.design import size
from sweepstats.report.study import Study
from sweepstats.tables.results import Results

_PDF_BYTES = 3_000_000
"""The page holds the figures' PDFs too, in reading order, until they take this much."""


def write_report(results: Results, figures: Path, path: Path) -> None:
    study = Study(results)
    drawn = [figure for figure in plan(results) if (figures / f"{figure.name}.svg").is_file()]
    sections = _sections(study, Gallery(drawn))
    responses = dict.fromkeys(model.subject for model in study.models)
    files = [Path(item["file"]).name for item in results.provenance.get("inputs", [])]
    environment = Environment(
        loader=PackageLoader("sweepstats.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {"inline": html.inline, "table": html.table}
    page = environment.get_template("report.html.jinja").render(
        title=f"What the settings did to {wording.listing(responses, 3) or 'the score'}",
        subtitle=" · ".join(filter(None, [wording.listing(files, 3), size(study)])),
        assumptions=opening.assumptions(study),
        sections=sections,
        files=_embedded(list(sections.values()), figures),
        many_tasks=len(study.tasks) > MANY_TASKS,
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def _sections(study: Study, gallery: Gallery) -> dict[str, Block]:
    """By their names in the navigation bar."""
    answers = opening.answers(study, gallery)
    run = design.what_was_run(study, gallery)
    groups = tasks.groups(study, gallery)
    checked = checks.checks(study, gallery)
    sections = {
        "Answers": Section("Answers", answers),
        "Design": Section("What was run", run),
        "Results": Section(
            "Each task" if len(study.tasks) > 1 else "Results", tasks.each_task(study, gallery)
        ),
        "Groups": Section("Group by group", groups),
        "Questions": Section("Modelling questions, answered from these data", checks.questions(study)),
        "Checks": Section("Checks and robustness", checked),
        "Next": Section("What to run next", design.next_runs(study)),
        "Excluded": Section("What was left out", record.excluded(study)),
        "Provenance": Section("Provenance", record.provenance(study)),
    }
    return {name: section for name, section in sections.items() if section.blocks}


def _embedded(blocks: list[Block], folder: Path) -> dict[str, dict[str, str]]:
    """Each figure's files in base64, by suffix."""
    files, room = {}, _PDF_BYTES
    for name in (block.name for block in walk(blocks) if isinstance(block, Picture)):
        files[name] = {"svg": b64encode((folder / f"{name}.svg").read_bytes()).decode()}
        pdf = folder / f"{name}.pdf"
        if pdf.is_file() and (room := room - pdf.stat().st_size) > 0:
            files[name]["pdf"] = b64encode(pdf.read_bytes()).decode()
    return files
