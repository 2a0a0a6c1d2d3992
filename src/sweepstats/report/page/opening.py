"""The top of the page: what was assumed, and the answers."""

from sweepstats import wording
from sweepstats.report.document import Block, Section, section
from sweepstats.report.page.gallery import Gallery
from sweepstats.report.page.parts import paragraphs, quiet
from sweepstats.report.prose import limits, overview
from sweepstats.report.sheets.effects import headline
from sweepstats.report.study import Study

_SHOWN_ASSUMPTIONS = 3


def assumptions(study: Study) -> list[Block]:
    stated = [
        overview.assumed(study.results.roles[name]) for name in study.leading or list(study.analyses)[:1]
    ]
    notes = paragraphs(overview.tidied(study))
    if len(notes) > _SHOWN_ASSUMPTIONS:
        notes = section("How the data were read", notes, closed=True, hint=wording.count(len(notes), "note"))
    return [*paragraphs(dict.fromkeys(stated)), *notes]


def answers(study: Study, gallery: Gallery) -> list[Block]:
    blocks: list[Block] = []
    for analysis in study.leading or list(study.analyses)[:1]:
        tasks = study.analyses[analysis]
        figure = gallery.take(tasks[0].key, "effects") if len(tasks) == 1 else gallery.rest((analysis, ""))
        own = [
            *paragraphs(overview.answers(tasks)),
            Section("What this sweep cannot tell", paragraphs(limits.cannot_tell(tasks))),
            *figure,
            *headline(tasks),
        ]
        blocks += section(tasks[0].roles.response, own) if len(study.leading) > 1 else own
    return blocks + _other_analyses(study)


def _other_analyses(study: Study) -> list[Block]:
    others = [name for name in study.analyses if name not in study.leading]
    if not others or not study.leading:
        return []
    source = f"These answers are from the analysis {wording.listing(study.leading)}."
    rest = f"The results below also have {wording.listing(others)}."
    return [quiet(f"{source} {rest}"), *paragraphs(overview.other_answers(study))]
