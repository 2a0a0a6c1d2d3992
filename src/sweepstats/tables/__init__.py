"""The vocabulary that all stages share: each result table's name and columns."""

from sweepstats.tables import (
    answers,
    checks,
    design,
    exports,
    failures,
    families,
    inputs,
    models,
    selection,
    surrogate,
    verdicts,
)
from sweepstats.tables.schema import Table

_MODULES = (
    models,
    design,
    answers,
    failures,
    selection,
    surrogate,
    verdicts,
    checks,
    families,
    inputs,
    exports,
)
TABLES = {
    table.name: table for module in _MODULES for table in vars(module).values() if isinstance(table, Table)
}
ALWAYS_WRITTEN = (
    *("coefficients", "factor_tests", "group_effects", "variance", "fits"),
    *("findings", "subgrids", "excluded", "next_runs"),
)
"""These get a CSV file even when they have no rows."""
