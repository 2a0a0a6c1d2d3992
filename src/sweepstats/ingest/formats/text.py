"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_path

from sweepstats.errors import SweepError

_USUAL = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_text(path: Path, name: str, encoding: str | None) -> str:
    match = from_path(path, cp_isolation=[encoding] if encoding else _USUAL, threshold=1).best()
    if match is None:
        raise SweepError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or name its encoding in the config, as in `encoding: cp1251`."
        )
    return str(match)
