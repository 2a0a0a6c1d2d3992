"""Why a column has its kind."""

from enum import Enum, auto
from typing import NamedTuple

from sweepstats.wording import quoted


class Basis(Enum):
    """The grounds that later steps act on."""

    TRACKER = auto()
    VALUES = auto()
    """The look of its values, such as hashes or dates."""
    DERIVED = auto()
    """It only restates other columns."""
    COUNTING = auto()
    """It counts up within each run."""
    PLACE = auto()
    """Nothing but where it stands."""


class Reason(NamedTuple):
    text: str
    """A clause for the columns table."""
    basis: Basis | None = None
    sources: tuple[str, ...] = ()
    """The columns that it follows from."""


UNKNOWN = Reason("")


def follows_from(*sources: str) -> Reason:
    return Reason(f"it follows from {quoted(sources)}", Basis.DERIVED, sources)


def holds(what: str) -> Reason:
    return Reason(f"it holds {what}", Basis.VALUES)
