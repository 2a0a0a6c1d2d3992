"""What each column of a sweep is for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Roles:
    """The columns behind one response. A configuration is one combination of the factors' values."""

    response: str
    factors: tuple[str, ...]
    groups: tuple[str, ...] = ()
    replicate: str | None = None
    per: tuple[str, ...] = ()
    checkpoint: str | None = None
    """The factor along which one trained model is scored repeatedly, so that it starts no new model."""
    paired: bool = False
    """Whether a replicate means the same in every run, as a cross-validation fold does."""
    goal: Literal["max", "min"] = "max"
    method: str | None = None
    """The factor whose levels are compared, each one tuned."""
    spread: str | None = None
    """Where each score is a mean over seeds, the column with their standard deviation."""
    folds: int | None = None
    """Under cross-validation, the k of k-fold: each score was tested on 1/k of the data. None if unknown."""
    trials: str | None = None
    """For the binomial family, the column with the number of attempts behind each score."""

    @property
    def columns(self) -> list[str]:
        replicate = [self.replicate] if self.replicate else []
        return list(dict.fromkeys([*self.per, *self.factors, *self.groups, *replicate, self.response]))

    def n_folds(self, n_splits: int) -> int:
        """The k of k-fold. Where it is unknown, more than ten splits count as repeats of five folds."""
        return max(self.folds or (n_splits if n_splits <= 10 else 5), 2)

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        """From JSON, where tuples have become lists."""
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**fields)
