"""The part of the config that turns files into one tidy table."""

from typing import Literal

from pydantic import Field

from sweepstats.config.base import Names, Section


class Reading(Section):
    data: Names = Field(min_length=1)
    """Files, folders or globs, relative to the config file."""
    response: Names | None = None
    """The score, or several."""
    factors: Names | None = None
    """The swept settings."""
    groups: Names | None = None
    """What each model is scored on, such as languages or datasets."""
    replicate: str | None = None
    """The seed."""
    per: Names | None = None
    """Columns whose every combination gets its own regressions, such as the task."""
    goal: Literal["max", "min"] | None = None
    """Whether a high or a low response is better. By default its name decides."""
    where: str | None = None
    """Keep only the rows for which this expression holds."""
