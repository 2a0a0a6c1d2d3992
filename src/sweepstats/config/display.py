"""The part of the config that changes only how results are shown."""

from typing import Annotated, Literal

from pydantic import Field

from sweepstats.config.base import Section

_WIDTHS = {"column": 3.3, "page": 6.75}


class Paper(Section):
    width: Literal["column", "page"] | Annotated[float, Field(ge=2, le=20)] = "column"
    """The width of the paper's figures: `column` (3.3 in), `page` (6.75 in) or inches."""

    @property
    def inches(self) -> float:
        return _WIDTHS[self.width] if isinstance(self.width, str) else self.width


class Display(Section):
    names: dict[str, str | dict[str, str]] = Field(default_factory=dict)
    """For print only: a column's display name, or a map of its levels to theirs. A column that needs both
    has its own name as a key of that map."""
    paper: Paper = Field(default_factory=Paper)
    """How figures are sized for the paper."""
    figures: Literal["main", "all"] = "main"
    """Whether to write only the figures that a paper would use, or all of them."""
