"""The columns that a config's analyses name. They are kept whatever their role."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sweepstats.config.sweep import Config
from sweepstats.errors import SweepError
from sweepstats.formula.tokens import tokenize


def named_in_analyses(config: Config) -> list[str]:
    """Every name in the formulas, expressions and keys of `analyses` and `next_runs`. Not all are columns."""
    names = set()
    for text in _texts([config.next_runs.cost, *(spec.plain() for spec in config.analyses.values())]):
        with suppress(SweepError):  # a bare column name need not be an expression
            names |= {token.text for token in tokenize(text) if token.kind == "name"}
        if "~" not in text:
            names.add(text)
    return sorted(names)


def may_ask(config: Config) -> bool:
    """Whether a doubt about the factors or the direction is a question, and not a guess with a note.

    Formulas need neither. Format 1 had no questions, and took a score without a direction to be maximized.
    """
    uses_roles = any(not (spec.formula or spec.paths) for spec in config.analyses.values())
    return uses_roles and config.format_version > 1


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
