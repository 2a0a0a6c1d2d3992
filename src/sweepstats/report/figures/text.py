"""Text metrics, and wrapping that never drops a character."""

import re

from sweepstats.report.figures.fonts import advance

_BREAKS = re.compile(r"(?<=[ _/])|(?<=[^\W\d][-.:])(?=[^\W\d])|(?=\[)")


def width(text: str) -> float:
    """Of the longest line, in points."""
    return max(sum(map(advance, line)) for line in text.split("\n"))


def lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def wrap(text: str, room: float) -> str:
    """Broken between words or the parts of a name, and inside a word only if it is too long alone."""
    wrapped = []
    for paragraph in text.split("\n"):
        line = ""
        for word in _BREAKS.split(paragraph):
            for piece in [word] if width(word.rstrip()) <= room else word:
                if line and width((line + piece).rstrip()) > room:
                    wrapped.append(line.rstrip())
                    line = ""
                line += piece
        wrapped.append(line.rstrip())
    return "\n".join(wrapped)
