"""Lines for the user, marked so that they can be told from Snakemake's own output."""

import sys

MARK = "sweepstats: "
ERROR = "error: "
PROGRESS = "… "


def say(text: str) -> None:
    print(MARK + " ".join(text.splitlines()), file=sys.stderr, flush=True)


def progress(text: str) -> None:
    say(PROGRESS + text)


def describe(error: Exception) -> str:
    """Our own error as it stands; a failed read or write with its place and remedy."""
    if not isinstance(error, OSError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the path, its permissions and the disk's free space."
