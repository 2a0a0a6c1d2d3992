"""Bytes to text."""

from pathlib import Path

from bs4.dammit import UnicodeDammit

_LONGEST_MARK = 4


def read_text(path: Path, encoding: str | None) -> str:
    """The given encoding, else that of the byte-order mark, else UTF-8, else Windows-1252 as Excel saves
    CSV."""
    content, known = path.read_bytes(), [encoding] if encoding else []
    if len(content) <= _LONGEST_MARK:  # no table, and the library would log a warning about an empty text
        return ""
    return UnicodeDammit(content, known, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
