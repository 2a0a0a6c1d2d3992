"""The file that `sweepstats plan` reads: a search space and a budget."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from sweepstats.config.base import Section

MOST_RUNS = 100_000
MOST_SETTINGS = 100


class Dimension(Section):
    """One setting: a list of values, or a range."""

    values: tuple[bool | int | FiniteFloat | str | None, ...] | None = Field(default=None, min_length=1)
    low: int | FiniteFloat | None = None
    high: int | FiniteFloat | None = None
    log: bool = False
    """Spread the values evenly over the logarithm."""
    integer: bool | None = None
    """Default: whether both ends are written as whole numbers, more than 1 apart."""
    when: str | None = None
    """The setting exists only where this expression of the others holds, as in `optimizer == 'sgd'`."""

    @property
    def is_integer(self) -> bool:
        if self.integer is not None:
            return self.integer
        return isinstance(self.low, int) and isinstance(self.high, int) and self.high - self.low > 1

    @model_validator(mode="after")
    def _is_a_list_or_a_range(self) -> Self:
        if self.values is not None:
            if self.low is not None or self.high is not None:
                raise ValueError("give `values`, or `low` and `high`, but not both")
            if len(set(self.values)) < len(self.values):
                raise ValueError("a value is listed twice. Keep one of them")
        elif self.low is None or self.high is None:
            raise ValueError("give a list of values, or both `low` and `high`")
        elif self.low >= self.high:
            raise ValueError("`low` must be below `high`. For a fixed setting, write just its value")
        elif self.log and self.low <= 0:
            raise ValueError("a range with `log: true` must start above 0")
        elif self.is_integer and (self.low % 1 or self.high % 1 or max(-self.low, self.high) > 1e15):
            raise ValueError("a range of integers needs whole numbers up to 1e15 as `low` and `high`")
        return self


def _as_dimension(value: Any) -> Any:
    if isinstance(value, list) and any(isinstance(one, list | dict) for one in value):
        raise ValueError("each value must be a number or a label. Put quotes around one such as '[64, 64]'")
    return value if isinstance(value, dict) else {"values": value if isinstance(value, list) else [value]}


class Space(Section):
    space: dict[str, Annotated[Dimension, BeforeValidator(_as_dimension)]] = Field(
        min_length=1, max_length=MOST_SETTINGS
    )
    """Each setting's list of values, or its range."""
    budget: float = Field(gt=0, allow_inf_nan=False)
    """The number of runs or, with `cost`, their total cost."""
    seeds: int | None = Field(default=None, ge=1, le=MOST_RUNS)
    """Runs per configuration. Default: 1, or as many as the budget buys of a full grid."""
    groups: int | None = Field(default=None, ge=1)
    """The number of languages, tasks or datasets that each run is scored on. Default: the pilot's, or 1."""
    noise: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """The standard deviation of one score between seeds."""
    cost: str = "1"
    """The cost of one run, as an expression of the settings."""
    pilot: str | None = None
    """An earlier sweep to take the noise from: its data file, or its config file."""

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.noise and self.pilot:
            raise ValueError("give `noise` or `pilot`, but not both")
        if all(one.values and len(one.values) == 1 for one in self.space.values()):
            raise ValueError("no setting varies. Give one a list of values, or `low` and `high`")
        if "seed" in self.space:
            raise ValueError("`seed` is not a setting. Write `seeds: 3` beside `budget` for three of each")
        return self
