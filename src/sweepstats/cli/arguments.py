"""The commands and their flags."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import sweepstats

SETTINGS = (
    "response",
    "factors",
    "groups",
    "per",
    "replicate",
    "goal",
    "where",
    "pattern",
    "checkpoint",
    "curve",
    "sheets",
    "fill",
)
"""The config keys that a flag can set."""


def parse(argv: Sequence[str]) -> Namespace:
    """The arguments; those after `--` are Snakemake's."""
    words = list(argv)
    cut = words.index("--") if "--" in words else len(words)
    parser = _parser()
    arguments, stray = parser.parse_known_args(words[:cut])
    if unknown := [word for word in stray if word.startswith("-")]:
        parser.error(f"unknown flag {unknown[0]}. Snakemake's flags go after `--`, as in `-- --cores 1`.")
    arguments.inputs += stray  # files given after a flag
    arguments.snakemake = words[cut + 1 :]
    if arguments.snakemake and arguments.command != "run":
        parser.error("only `run` takes Snakemake arguments")
    return arguments


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="sweepstats",
        description="Say what each setting of a hyperparameter sweep did, for which group, and how surely.",
        epilog="Start with: sweepstats run my_sweep.csv",
    )
    parser.add_argument("--version", action="version", version=f"sweepstats {sweepstats.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, inputs: str, epilog: str | None = None) -> ArgumentParser:
        one = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", epilog=epilog)
        one.add_argument(
            "inputs",
            nargs="+",
            metavar=inputs,
            help="data files, folders or globs" + ("" if name == "init" else "; or one config file"),
        )
        _add_settings(one)
        return one

    run = command(
        "run",
        "fit the models and write the report",
        "CONFIG.yaml|DATA",
        "Arguments after -- go to Snakemake, as in `-- --cores 1` or `-- --profile slurm`.",
    )
    run.add_argument("--out", metavar="DIR", help="the results folder (default: results)")
    command("check", "audit the design, in the terminal", "CONFIG.yaml|DATA")
    command("init", "write the guessed roles as a commented sweepstats.yaml", "DATA")
    return parser


def _add_settings(parser: ArgumentParser) -> None:
    roles = parser.add_argument_group("roles", "What a column is for. Roles that you leave out are guessed.")
    for flag, key, about in (
        ("--response", "response", "the score"),
        ("--factor", "factors", "a swept setting"),
        ("--group", "groups", "what each model is scored on, such as the language"),
        ("--per", "per", "fit each of its values apart, such as the task"),
    ):
        roles.add_argument(flag, dest=key, action="append", metavar="COL", help=f"{about} (repeatable)")
    roles.add_argument("--replicate", metavar="COL", help="the seed")
    reading = parser.add_argument_group("reading")
    reading.add_argument("--goal", choices=("max", "min"), help="whether a high or a low score is better")
    reading.add_argument("--where", metavar="EXPR", help="keep only these rows, as in 'steps > 0'")
    reading.add_argument(
        "--pattern", metavar="TEXT", help="take columns from names, as in '{size}_step{step}'"
    )
    reading.add_argument("--checkpoint", metavar="COL", help="the column that counts training progress")
    reading.add_argument("--curve", choices=("last", "best", "all", "none"), help="which checkpoints to keep")
    reading.add_argument(
        "--sheet",
        dest="sheets",
        action="append",
        metavar="NAME",
        help="a workbook sheet to read (repeatable)",
    )
    reading.add_argument(
        "--fill", action="append", metavar="COL", help='a column whose blanks mean "as above" (repeatable)'
    )
