"""The errors that are the user's to fix. Anything else that escapes is a bug."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, NamedTuple


class SweepError(ValueError):
    """Bad data, config or formula. The message names the place and the remedy; the CLI exits 2."""


class FitError(SweepError):
    """This model cannot be fitted to these rows. The pipeline records the reason and goes on."""


class Option(NamedTuple):
    """One answer to a `Question`."""

    label: str
    keys: Mapping[str, Any]
    """The config keys that give this answer, such as `{"goal": "min"}`. They replace any already given."""


class Question(SweepError):
    """The data leave something open that changes the conclusions. The best guess is the first option."""

    def __init__(self, question: str, options: Sequence[Option] = ()) -> None:
        super().__init__(question, tuple(options))
        self.question, self.options = question, tuple(options)

    def __str__(self) -> str:
        lines = [self.question]
        for label, keys in self.options:
            lines.append(f"  {label}: set {', '.join(f'{key}={value!r}' for key, value in keys.items())}")
        return "\n".join(lines)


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
    except Question as error:
        raise Question(f"{place}: {error.question}", error.options) from None
    except SweepError as error:
        raise type(error)(f"{place}: {error}") from None


def how_to_install(extra: str) -> str:
    return (
        f'In your clone of sweepstats, run: pip install ".[{extra}]". If pipx or uv installed the command, '
        "reinstall it with that extra instead."
    )
