"""The command line. Nothing heavy is imported until the arguments have been understood."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from sweepstats.cli.arguments import parse
from sweepstats.errors import SweepError
from sweepstats.pipeline.messages import ERROR, describe, say


def main(argv: Sequence[str] | None = None) -> NoReturn:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    from sweepstats.cli import commands

    try:
        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SweepError, OSError) as error:
        say(ERROR + describe(error))
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)
