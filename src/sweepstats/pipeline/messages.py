"""Lines for the user, marked so that they can be told from Snakemake's own output."""

import errno
import json
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sweepstats.errors import Question

DISK_FULL = "the disk is full. Free some space in the results folder and run again; finished work is kept."
LESS_MEMORY = "Give it more memory, analyse fewer rows (`where`), or fit their parts separately (`per`)."

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_ERASE_LINE = "\r\x1b[K"


def say(text: str) -> None:
    start = _ERASE_LINE if sys.stderr.isatty() else ""  # a spinner may be on it
    print(f"{start}sweepstats: {printable(text)}", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """One line, in which no label can act as a terminal's escape code."""
    return _CONTROL.sub(" ", text)


def say_error(error: BaseException) -> None:
    say(f"error: {describe(error)}")


def describe(error: BaseException) -> str:
    """Our own error as it stands; a failed read, write or allocation with its cause and remedy."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return f"the analysis ran out of memory. {LESS_MEMORY}"
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. Check the path and its permissions."


def say_question(question: Question, command: Callable[[Mapping[str, Any]], Sequence[str]]) -> None:
    """The question, and for each answer the command that gives it."""
    say(f"error: {question.question}")
    for label, keys in question.options:
        print(f"\n  # {printable(label)}\n  {shlex.join(command(keys))}", file=sys.stderr)


def can_be_pasted(text: str) -> bool:
    """Whether the terminal shows this text as it is."""
    encoding = sys.stderr.encoding or "utf-8"
    return text.isprintable() and text.encode(encoding, "replace").decode(encoding) == text


def assignment(key: str, value: Any) -> str:
    """`key=value`, with the value as JSON, which is also YAML."""
    text = json.dumps(value, ensure_ascii=False)
    return f"{key}={text if can_be_pasted(text) else json.dumps(value)}"
