"""Output for a terminal or a log that cannot show every character."""

import codecs
import io
import sys

_SYMBOLS = {"−": "-", "–": "-", "—": "-", "×": "x", "…": "...", "±": "+/-", "≤": "<=", "≥": ">=", "≈": "~"}
_SYMBOLS |= {"→": "->", "·": "|", "²": "^2", "‘": "'", "’": "'", "“": '"', "”": '"', "─": "-"}
_SYMBOLS |= dict.fromkeys("\N{NO-BREAK SPACE}\N{THIN SPACE}\N{NARROW NO-BREAK SPACE}", " ")


def tolerate_narrow_encodings() -> None:
    """Our own symbols get an ASCII spelling, so that no minus sign is lost. Other characters are escaped."""
    codecs.register_error("sweepstats", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="sweepstats")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(str.maketrans(_SYMBOLS))
    return text.encode("ascii", "backslashreplace").decode(), error.end
