"""What happens to a table of any format once its columns have names."""

from dataclasses import replace

from sweepstats.config.reading import Reading
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.layout.table import lengthen_named
from sweepstats.ingest.readers import recognise
from sweepstats.ingest.readers.records import expand_dict_cells, shorten_nested_names
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR


def declare(rows: Rows) -> Rows:
    """Mark the columns as the tool that exported the table means them."""
    rows = expand_dict_cells(rows)
    if tool := recognise(list(rows.data.columns)):
        rows = rows.marked(
            {"row_label": Kind.BOOKKEEPING} if "row_label" in rows.data else {}
        )  # pandas' index
        return replace(tool.tidy(rows), tracker=tool.NAME).noted(
            "format", f"The data was read as {tool.NAME}."
        )
    return shorten_nested_names(rows)


def from_named(rows: Rows, spec: Reading) -> Rows:
    """Parquet, JSON and DataFrames have no layout to find, but may still have a column for each group."""
    rows = declare(rows)
    labels = [name for name in spec.labels if name in rows.data]
    rows = rows.with_columns(
        {name: rows.data[name].map(as_text, na_action="ignore").fillna("").astype(STR) for name in labels}
    )
    is_long = rows.tracker and not (spec.groups or spec.scores)
    return lengthen_named(rows, spec) if rows.data.size and not is_long else rows
