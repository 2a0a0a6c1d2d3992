"""Where each configuration lies in a drawn figure, for the page to name it under the pointer."""

import json
from collections.abc import Sequence
from pathlib import Path

Point = tuple[float, float, str]
"""Shares of the picture's width and height, from its top left, and the text."""


def write(folder: Path, name: str, points: Sequence[Point]) -> None:
    if points:
        (folder / f"{name}.json").write_text(json.dumps(points), encoding="utf-8")


def read(folder: Path, name: str) -> list[Point]:
    file = folder / f"{name}.json"
    return [tuple(point) for point in json.loads(file.read_text(encoding="utf-8"))] if file.is_file() else []
