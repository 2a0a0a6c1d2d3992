"""The commands and their flags: from words to config keys, and back."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sweepstats.errors import SweepError
from sweepstats.pipeline.messages import assignment, can_be_pasted
from sweepstats.version import __version__


class Flag(NamedTuple):
    name: str
    value: str | tuple[str, ...]
    """What the help calls its value, or its choices."""
    about: str
    repeats: bool = False


_ROLES = {
    "response": Flag("--response", "COL", "the score", repeats=True),
    "factors": Flag("--factor", "COL", "a swept setting", repeats=True),
    "groups": Flag("--group", "COL", "what each model is scored on, such as the language", repeats=True),
    "per": Flag("--per", "COL", "fit each of its values apart, such as the task", repeats=True),
    "replicate": Flag("--replicate", "COL", "the seed"),
    "method": Flag("--method", "COL", "the label whose levels are compared, each one tuned"),
    "baseline": Flag("--baseline", "EXPR", "the rows to compare the best with, as in 'steps == 0'"),
}
_READING = {
    "goal": Flag("--goal", ("max", "min"), "whether a high or a low score is better"),
    "where": Flag("--where", "EXPR", "keep only these rows, as in 'steps > 0'"),
    "pattern": Flag("--pattern", "TEXT", "take columns from names, as in '{size}_step{step}'"),
    "checkpoint": Flag("--checkpoint", "COL", "the column that counts training progress"),
    "curve": Flag("--curve", ("last", "best", "all", "none"), "which checkpoints to keep"),
    "sheets": Flag("--sheet", "NAME", "a workbook sheet to read", repeats=True),
    "fill": Flag("--fill", "COL", 'a column whose blanks mean "as above"', repeats=True),
}
FLAGS = _ROLES | _READING
"""By the config key that each sets."""


def parse(argv: Sequence[str]) -> Namespace:
    """`.keys` has the config keys that the flags set, and `.snakemake` the arguments after `--`."""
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
    given = vars(arguments)
    arguments.keys = {key: given[key] for key in FLAGS if given.get(key) is not None}
    arguments.keys |= dict(given.get("set") or ())
    return arguments


def answered(arguments: Namespace, keys: Mapping[str, Any]) -> Namespace:
    return Namespace(**vars(arguments) | {"keys": arguments.keys | dict(keys)})


def command_line(arguments: Namespace) -> list[str]:
    """The words that give these arguments."""
    words = ["sweepstats", arguments.command, *arguments.inputs]
    for key, value in arguments.keys.items():
        words += _words_for(key, value)
    if getattr(arguments, "out", None):
        words += _pair("--out", arguments.out)
    return [*words, "--", *arguments.snakemake] if arguments.snakemake else words


def _words_for(key: str, value: Any) -> Iterator[str]:
    flag = FLAGS.get(key)
    values = value if flag and flag.repeats and isinstance(value, list | tuple) else [value]
    if flag and values and all(isinstance(one, str) and can_be_pasted(one) for one in values):
        for one in values:
            yield from _pair(flag.name, one)
    else:
        yield from _pair("--set", assignment(key, value))


def _pair(flag: str, value: str) -> list[str]:
    return [f"{flag}={value}"] if value.startswith("-") else [flag, value]


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="sweepstats",
        description="Say what each setting of a hyperparameter sweep did, for which group, and how surely.",
        epilog="Start with: sweepstats run my_sweep.csv",
    )
    parser.add_argument("--version", action="version", version=f"sweepstats {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, inputs: str, epilog: str | None = None) -> ArgumentParser:
        one = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", epilog=epilog)
        one.add_argument(
            "inputs",
            nargs="+",
            metavar=inputs,
            help="data files, folders or globs" + ("" if name == "init" else "; or one config file"),
        )
        _add_flags(one)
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
    summary = "design a sweep for a budget, and say what it can detect"
    plan = commands.add_parser("plan", help=summary, description=summary.capitalize() + ".")
    plan.add_argument("inputs", nargs=1, metavar="SPACE.yaml", help="the settings' ranges, and a budget")
    plan.add_argument("--out", metavar="FILE", help="the list of runs (default: plan.csv)")
    return parser


def _add_flags(parser: ArgumentParser) -> None:
    roles = parser.add_argument_group("roles", "What a column is for. Roles that you leave out are guessed.")
    reading = parser.add_argument_group("reading")
    for key, flag in FLAGS.items():
        (roles if key in _ROLES else reading).add_argument(
            flag.name,
            dest=key,
            action="append" if flag.repeats else "store",
            metavar=flag.value if isinstance(flag.value, str) else None,
            choices=None if isinstance(flag.value, str) else flag.value,
            help=f"{flag.about} (repeatable)" if flag.repeats else flag.about,
        )
    parser.add_argument(
        "--set",
        action="append",
        type=_setting,
        metavar="KEY=VALUE",
        help="any config key, with its value as YAML, as in 'figures=all' or 'groups=[]' (repeatable)",
    )


def _setting(text: str) -> tuple[str, Any]:
    from sweepstats.config.loading import parse_yaml

    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write KEY=VALUE, not {text!r}")
    try:
        return key.strip(), parse_yaml(value, key)
    except SweepError as error:
        raise ArgumentTypeError(str(error)) from None
