"""The errors that are the user's to fix. Anything else that escapes is a bug."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class SweepError(ValueError):
    """Bad data, config or formula. The message names the place and the remedy; the CLI exits 2."""


class FitError(SweepError):
    """This model cannot be fitted to these rows. The pipeline records the reason and goes on."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or else lists them."""
    names = {str(item).casefold(): str(item) for item in known}
    if close := get_close_matches(name.casefold(), names, n=1):
        return f'Did you mean "{names[close[0]]}"?'
    shown = ", ".join(f'"{item}"' for item in list(names.values())[:20])
    return f"Choose from {shown}{', …' if len(names) > 20 else ''}."


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any of our errors that the block raises."""
    try:
        yield
    except SweepError as error:
        raise type(error)(f"{place}: {error}") from None
