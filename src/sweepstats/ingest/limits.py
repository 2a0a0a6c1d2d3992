"""How much input is accepted. Each limit is checked before the memory is spent."""

from dataclasses import dataclass

from sweepstats.errors import SweepError

_TRIM = "Export only the runs and columns that you want to analyse."


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str = _TRIM

    def check(self, amount: float, place: str) -> None:
        if amount > self.most:
            raise self.refusal(place)

    def refusal(self, place: str) -> SweepError:
        return SweepError(f"{place} is past the limit of {self.most:,} {self.unit}. {self.remedy}")


FILES = Limit(50_000, "files", "Name the files more narrowly, or join them into one.")
FILE_SIZE = Limit(500, "MB for a file")
JSON_SIZE = Limit(200, "MB for a JSON file", "Save the runs as CSV or Parquet.")
UNPACKED_WORKBOOK = Limit(500, "MB for an unpacked workbook", "Save the sheet with the scores as CSV.")
UNPACKED_PARQUET = Limit(2_000, "MB for an unpacked Parquet or Feather file")
CELLS = Limit(100_000_000, "cells")
SHEET_CELLS = Limit(
    20_000_000, "cells for a sheet", "Delete stray cells far from the table, or save it as CSV."
)
SETTINGS_SIZE = Limit(1, "MB for a run's YAML file", "Remove the data that was saved among the settings.")
SETTINGS_VALUES = Limit(100_000, "values for a run's YAML file", SETTINGS_SIZE.remedy)
PATTERN_TIME = Limit(5, "seconds for matching", 'Write it like "lr{lr}_seed{seed}", with fewer wildcards.')
PATTERN_REPEATS = Limit(100_000, "counted repeats", "Write + in place of a large count in braces.")
COLUMNS = Limit(20_000, "columns")
NESTING = Limit(32, "levels of nesting", "Save one flat record per run.")
