"""The whole config."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from sweepstats.config.analysis import Analysis, NextRuns
from sweepstats.config.display import Display
from sweepstats.config.reading import Reading

FORMAT_VERSION = 2
"""The version of both the config and the results folder. A config of format 1 need not state a `goal`."""


def _spelled_out(value: Any) -> Any:
    """`auto:` with nothing after it, and a bare formula, are analyses too."""
    return {} if value is None else {"formula": value} if isinstance(value, str) else value


class Config(Reading, Display):
    format_version: int = Field(FORMAT_VERSION, ge=1)
    """The version of this file's format."""
    output: str | None = None
    """The results folder, relative to the config file. Default: `results` in the working directory."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The seed behind every bootstrap, simulation and sampler."""
    analyses: dict[
        str, Annotated[Analysis, BeforeValidator(_spelled_out, json_schema_input_type=Analysis | str | None)]
    ] = Field(default_factory=lambda: {"auto": Analysis()}, min_length=1, max_length=200)
    """The models to fit, by name. Default: `auto`, whose model comes from the design."""
    next_runs: NextRuns = Field(default_factory=NextRuns)
    """The cost and budget of the runs to propose."""

    @field_validator("format_version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError(f"this sweepstats reads formats up to {FORMAT_VERSION}. Upgrade sweepstats")
        return version

    @property
    def implies_responses(self) -> bool:
        """Whether the sweep names no response, but each of its analyses does."""
        specs = self.analyses.values()
        return self.response is None and all(spec.formula or spec.response or spec.outcome for spec in specs)
