"""The sections on what was left out, and where the results came from."""

import json
from collections import defaultdict

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Block, Column, Paragraph, Sheet, cell, code, section, text
from sweepstats.report.page.parts import paragraphs, quiet
from sweepstats.report.prose.methods import exclusions, versions
from sweepstats.report.study import Study
from sweepstats.tables.inputs import EXCLUDED

_SHOWN = 25


def excluded(study: Study) -> list[Block]:
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for reason, file, row in study.values(EXCLUDED, (), "reason", "file", "row"):
        places[reason].append((file, row))
    rows = [
        [cell(reason), numbers.whole_cell(len(found)), cell(_place(*found[0]))]
        for reason, found in sorted(places.items(), key=lambda item: -len(item[1]))[:_SHOWN]
    ]
    columns = [Column("Reason", "prose"), Column("Scores"), Column("First at", "prose")]
    table = (
        [Sheet(("excluded",), text("tables/excluded.csv lists every one."), columns, rows)] if rows else []
    )
    return [Paragraph(exclusions(study, reasons=False)), *table]


def _place(file: str, row: float) -> str:
    return f"{file}, row {row}" if row >= 0 else file


def provenance(study: Study) -> list[Block]:
    record = study.results.provenance
    inputs = record.get("inputs", [])
    rows = [
        [cell(item["file"]), numbers.whole_cell(item["bytes"]), cell(code(item["sha256"][:16]))]
        for item in inputs[:_SHOWN]
    ]
    columns = [Column("File", "prose"), Column("Bytes"), Column("SHA-256 begins", "label")]
    words = f"{wording.count(len(inputs), 'input file')}. provenance.json has the full record."
    seed = f" The random seed was {record['seed']}." if "seed" in record else ""
    config = json.dumps(record.get("config", {}), indent=2, ensure_ascii=False, default=str)
    return [
        *paragraphs([f"Made with {versions(study)}.{seed}"]),
        *([Sheet(("inputs",), text(words), columns, rows)] if rows else []),
        *section("The config, with every default", [Paragraph(code(config), tone="formula")], closed=True),
        quiet(
            "Beside this page, tables/ has every number as CSV, figures/ has the figures as PDF and SVG, "
            "and paper/ has the tables and methods for a paper, and a script that checks the fits in R."
        ),
    ]
