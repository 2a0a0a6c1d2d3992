"""The names and sizes that the user chose for print. Tables keep the stored names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from sweepstats import wording
from sweepstats.config.display import Display

_OUTER_COLON = re.compile(r":(?![^\[]*\])")
_TERM = re.compile(r"(.+?)(?:\[(.*)\]|(\^\d))")


@dataclass(frozen=True)
class Printing:
    options: Display

    @classmethod
    def of(cls, provenance: Mapping[str, Any]) -> Self:
        config = provenance.get("config", {})
        return cls(
            Display.model_validate({key: config[key] for key in Display.model_fields if key in config})
        )

    def column(self, name: str) -> str:
        given = self.options.names.get(name, name)
        return given if isinstance(given, str) else given.get(name, name)

    def level(self, column: str, value: object) -> str:
        """A level may be named as it is printed (100k) or as it was typed (100000)."""
        given, shown = self.options.names.get(column), wording.level(value)
        if not isinstance(given, dict):
            return shown
        return next((name for key, name in given.items() if shown in (key, _as_printed(key))), shown)

    def numbers(self, column: str) -> dict[float, str]:
        """The column's numeric levels that have a display name."""
        given = self.options.names.get(column)
        values = {key: _as_number(key) for key in given} if isinstance(given, dict) else {}
        return {value: self.level(column, value) for value in values.values() if value is not None}

    def stratum(self, per: Sequence[str], label: str) -> str:
        """A stratum's label has one level of each column in `per`."""
        levels = label.split(" / ") if len(per) > 1 else [label]
        return " / ".join(map(self.level, per, levels)) if len(levels) == len(per) else label

    def term(self, term: str) -> str:
        """A model's term, such as `lr`, `lr^2`, `optimizer[sgd]` or `lr:steps`."""
        if term in self.options.names:
            return self.column(term)
        return ":".join(map(self._term_part, _OUTER_COLON.split(term)))

    def listed(self, text: str) -> str:
        """One column, or several that are written `a, b and c`."""
        if text in self.options.names:
            return self.column(text)
        return "".join(map(self.column, re.split("(, | and )", text)))

    def settings(self, row: Mapping[Any, Any], factors: Iterable[str]) -> str:
        """A configuration, without the settings that do not apply to it."""
        given = [(factor, row[factor]) for factor in factors if not pd.isna(row[factor])]
        return ", ".join(f"{self.column(factor)} = {self.level(factor, value)}" for factor, value in given)

    def _term_part(self, part: str) -> str:
        if part in self.options.names or not (found := _TERM.fullmatch(part)):
            return self.column(part)
        name, level, power = found.groups()
        return self.column(name) + (power or f"[{self.level(name, level)}]")


def _as_number(text: str) -> float | None:
    power = {"k": "e3", "M": "e6", "B": "e9", "T": "e12"}.get(text[-1:])
    try:
        return float(text[:-1] + power if power else text)
    except ValueError:
        return None


def _as_printed(text: str) -> str:
    return text if (number := _as_number(text)) is None else wording.level(number)
