"""Lines for the user, marked so that they can be told from Snakemake's own output."""

import errno
import sys

MARK = "sweepstats: "
ERROR = "error: "
PROGRESS = "… "
DISK_FULL = "the disk is full. Free some space in the results folder and run again; finished work is kept."


def say(text: str) -> None:
    print(MARK + " ".join(text.splitlines()), file=sys.stderr, flush=True)


def progress(text: str) -> None:
    say(PROGRESS + text)


def describe(error: Exception) -> str:
    """Our own error as it stands; a failed read or write with its place and remedy."""
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the path and its permissions."
