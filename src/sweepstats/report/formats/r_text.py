"""Text and numbers as R source. It is all ASCII, so that it reads the same in any locale."""

import re
from math import isinf, isnan


def ascii_only(source: str) -> str:
    """For source whose other characters are all inside string literals."""
    return re.sub(r"[^ -~]", lambda found: rf"\U{{{ord(found[0]) or 32:x}}}", source)


def string(words: str) -> str:
    return '"' + ascii_only(words.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def number(value: float) -> str:
    return "NA" if isnan(value) else "Inf" if isinf(value) else f"{value:.10g}"
