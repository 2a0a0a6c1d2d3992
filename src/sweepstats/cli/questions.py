"""What the data leave open is asked on a terminal. Elsewhere the run ends with a command for each answer."""

import shlex
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sweepstats.cli.arguments import answered, command_line
from sweepstats.errors import Option, Question
from sweepstats.pipeline.messages import printable, say, say_question


def asking(command: Callable[[Namespace], None], arguments: Namespace) -> None:
    """Run the command, and run it again with each answer."""
    while True:
        try:
            return command(arguments)
        except Question as question:
            option = _prompt(question) if _can_ask() and question.options else None
            if option is None:
                say_question(question, partial(_command_with, arguments))
                sys.exit(2)
            arguments = answered(arguments, option.keys)
            say(f"to skip this question next time: {shlex.join(command_line(arguments))}")


def _command_with(arguments: Namespace, keys: Mapping[str, Any]) -> list[str]:
    return command_line(answered(arguments, keys))


def _can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _prompt(question: Question) -> Option | None:
    """The chosen answer, or None at the end of the input."""
    choices = {str(number): option for number, option in enumerate(question.options, start=1)}
    print(printable(question.question), file=sys.stderr)
    for number, option in choices.items():
        print(f"  {number}. {printable(option.label)}", file=sys.stderr)
    while True:
        print(f"Choose 1 to {len(choices)} [1]: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            print(file=sys.stderr)
            return None
        if chosen := choices.get(line.strip() or "1"):
            return chosen
