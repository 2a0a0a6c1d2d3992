"""Text metrics, and wrapping that never drops a character."""

import re

from sweepstats.report.figures.fonts import advance

_BREAKS = [re.compile(pattern) for pattern in (r"(?<= )", r"(?<=[_/])|(?<=[^\W\d][-.:])|(?=\[)", "")]
"""Between words, between the parts of a name, and anywhere."""


def width(text: str) -> float:
    """Of the longest line, in points."""
    return max(sum(map(advance, line)) for line in text.split("\n"))


def lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def wrap(text: str, room: float) -> str:
    """Broken between words, and inside a word only if it is too long for a line of its own."""
    wrapped = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _pieces(paragraph, room):
            if line and width((line + piece).rstrip()) > room:
                wrapped.append(line.rstrip())
                line = ""
            line += piece
        wrapped.append(line.rstrip())
    return "\n".join(wrapped)


def narrowest(text: str) -> float:
    """The least room in which it wraps without a break inside the part of a name."""
    return max(width(part.rstrip()) for word in _BREAKS[0].split(text) for part in _BREAKS[1].split(word))


def _pieces(text: str, room: float, level: int = 0) -> list[str]:
    if level == len(_BREAKS) or width(text.rstrip()) <= room:
        return [text]
    return [piece for part in _BREAKS[level].split(text) for piece in _pieces(part, room, level + 1)]
