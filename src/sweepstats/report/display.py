"""The names and sizes that the user chose for print. Tables keep the stored names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sweepstats import wording
from sweepstats.config.display import Display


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


def _as_printed(text: str) -> str:
    try:
        return wording.level(float(text))
    except ValueError:
        return text
