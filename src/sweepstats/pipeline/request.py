"""What to analyse and where to put it, as any of the doors states it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sweepstats.config.loading import read_yaml, validate
from sweepstats.config.sweep import Config
from sweepstats.errors import located
from sweepstats.ingest.files import find
from sweepstats.pipeline.ownership import is_result


@dataclass(frozen=True)
class Request:
    config: Config
    source: str
    """What an error calls the config."""
    base: Path
    """The folder that `data` is relative to."""
    out: Path

    @classmethod
    def of(cls, configs: Sequence[Path], overrides: Mapping[str, Any], source: str) -> Self:
        """Config files, each over the one before, under settings from `source`.

        A path is relative to the file that gives it, and otherwise to the working directory.
        """
        settings: dict[str, Any] = {}
        bases: dict[str, Path] = {}
        for base, layer in [*((path.parent, read_yaml(path)) for path in configs), (Path(), overrides)]:
            settings |= layer
            bases |= dict.fromkeys(layer, base)
        source = _shown(configs[-1]) if configs else source
        config = validate(settings, source)
        for name, spec in config.analyses.items():
            with located(f"{source}, analyses.{name}"):
                spec.require_extras()
        out = bases["output"] / Path(config.output).expanduser() if config.output else Path("results")
        return cls(config, source, bases["data"].absolute(), out)

    def files(self) -> list[Path]:
        """The data files. A folder or glob never picks up the results of an earlier run."""
        named = {self.base / pattern for pattern in self.config.data}
        with located(f"{self.source}, data"):
            return [
                file for file in find(self.config.data, self.base) if file in named or not is_result(file)
            ]

    def place(self, message: str) -> str:
        """Name the config in an error that starts with one of its keys."""
        key = re.match(r"(analyses|derive|next_runs)\.|(\w+): ", message)
        return f"{self.source}, {message}" if key and (key[1] or key[2]) in Config.model_fields else message

    def dumps(self) -> str:
        return json.dumps({"config": self.config.plain(), "source": self.source, "base": str(self.base)})

    @classmethod
    def loads(cls, text: str, out: Path) -> Self:
        stored = json.loads(text)
        return cls(Config.model_validate(stored["config"]), stored["source"], Path(stored["base"]), out)


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
