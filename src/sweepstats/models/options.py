"""The choices that a model is fitted with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.errors import FitError, SweepError, suggest
from sweepstats.formula import values
from sweepstats.formula.coding import as_numbers
from sweepstats.formula.syntax import Node
from sweepstats.models.distributions import DISTRIBUTIONS, Distribution
from sweepstats.wording import level

PerRow = Any
"""A column's name, one number, or a number for each row."""


@dataclass(frozen=True)
class Options:
    family: str = "gaussian"
    reml: bool = True
    weights: PerRow = None
    trials: PerRow = None
    link: str | None = None
    errors: str = "model"
    cluster: str | Sequence[str] | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    """What one step of a rescaled column is, such as "per doubling"."""
    sigma: float | None = None
    """A linear mixed model's residual standard deviation, where it is known."""

    def __post_init__(self) -> None:
        _choose("family", self.family, [*DISTRIBUTIONS, "multinomial"])
        _choose("errors", self.errors, ["model", "robust", "cluster"])
        if self.link is not None:
            _choose(f"link for the {self.family} family", self.link, self.distribution.links)
        if self.trials is not None and self.family != "binomial":
            raise SweepError("`trials` is only for the binomial family. Set family: binomial, or remove it.")
        if self.cluster and self.errors != "cluster":
            raise SweepError("`cluster` only has an effect with errors: cluster. Set that, or remove it.")

    @property
    def distribution(self) -> Distribution:
        return DISTRIBUTIONS["binomial" if self.family == "multinomial" else self.family]


def _choose(option: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise SweepError(f'"{given}" is not a known {option}. {suggest(str(given), known)}')


def per_row(option: str, given: PerRow, data: pd.DataFrame) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, str):
        values.require(data, [given], f"In `{option}`")
        column = data[given]
    elif isinstance(given, pd.Series) and given.index.is_unique and data.index.isin(given.index).all():
        column = given.reindex(data.index)
    elif isinstance(given, Real) or np.shape(given) == (len(data),):
        column = pd.Series(np.broadcast_to(given, len(data)))
    else:
        raise SweepError(
            f"`{option}` must be a column's name, or one number for each of the {len(data):,} rows."
        )
    amounts = as_numbers(Node("name", option), values.of_column(column))
    if (wrong := (amounts < 0) | np.isinf(amounts)).any():
        raise FitError(f"`{option}` must be finite and not negative, but one is {level(amounts[wrong][0])}.")
    return amounts
