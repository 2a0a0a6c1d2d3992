"""How a further table of an analysis gets its own section."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from sweepstats.tables.schema import Table


@dataclass(frozen=True)
class Extra:
    """A section under each model that has rows in `table`, in the report and in the paper.

    All text is plain: each format escapes it. The caption is the table's `about`.
    """

    table: Table
    title: str
    columns: Mapping[str, str] = field(default_factory=dict)
    """Headings by column, in the order shown. Default: every column, under its own name."""
    summary: Callable[[pd.DataFrame], str] | None = None
    """What one model's rows say, in a sentence or two. It also joins the opening answers."""
    figures: tuple[str, ...] = ()
    """The kinds of figure that belong in this section."""
    method: str = ""
    """A sentence for the paper's methods paragraph."""
