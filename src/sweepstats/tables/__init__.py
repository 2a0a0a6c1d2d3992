"""The vocabulary that all stages share: each result table's name and columns."""

from sweepstats.tables import answers, checks, design, exports, families, inputs, models, verdicts
from sweepstats.tables.schema import Table

TABLES = {
    table.name: table
    for module in (models, design, answers, verdicts, checks, families, inputs, exports)
    for table in vars(module).values()
    if isinstance(table, Table)
}
ALWAYS_WRITTEN = (
    *("coefficients", "factor_tests", "group_effects", "variance", "fits"),
    *("findings", "subgrids", "excluded", "next_runs"),
)
"""These get a CSV file even when they have no rows."""
