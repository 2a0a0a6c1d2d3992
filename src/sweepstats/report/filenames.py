"""File names for things that users named."""

import re
from hashlib import sha256

_PLAIN = re.compile(r"[a-z0-9]+(_[a-z0-9]+)*")
_LONGEST = 32


def safe_name(*labels: str) -> str:
    """A file stem that is valid on every file system and in LaTeX, and differs whenever the labels do.

    Plain labels are kept. Any other (`en/de`, `POS`, `..`) is reduced to what is plain in it, and then a
    digest tells the names apart, also where the file system ignores case.
    """
    if all(_PLAIN.fullmatch(label) and len(label) <= _LONGEST for label in labels):
        return "-".join(labels)
    words = ["_".join(re.findall(r"[a-z0-9]+", label.lower()))[:_LONGEST].strip("_") for label in labels]
    digest = sha256(ascii(labels).encode()).hexdigest()[:8]
    return f"{'-'.join(filter(None, words)) or 'x'}--{digest}"
