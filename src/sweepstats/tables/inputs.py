"""The tables that account for what was read."""

from sweepstats.tables.schema import COUNT, TEXT, Table

EXCLUDED = Table(
    "excluded",
    "Every score that was read and is not in data.parquet.",
    {"file": TEXT, "row": COUNT, "reason": TEXT, "column": TEXT, "sheet": TEXT},
    key=(),
)
ASSUMPTIONS = Table(
    "assumptions",
    "What was guessed or tidied while reading, one sentence each.",
    {"topic": TEXT, "message": TEXT},
    key=(),
)
