"""What each command does."""

from argparse import Namespace
from importlib import import_module
from pathlib import Path

from sweepstats.cli.arguments import SETTINGS
from sweepstats.errors import SweepError
from sweepstats.pipeline.request import Request

STARTER = Path("sweepstats.yaml")


def run(arguments: Namespace) -> None:
    from sweepstats.pipeline.launch import launch

    request = _request(arguments)
    report = request.out / "report.html"
    if tables := launch(request, arguments.snakemake, meanwhile=_import_summary):
        from sweepstats.pipeline.bundles import read_results
        from sweepstats.report.terminal import print_summary

        print_summary(read_results(tables), report)


def check(arguments: Namespace) -> None:
    from sweepstats.pipeline.preview import audit_only
    from sweepstats.report.terminal import print_audit

    print_audit(audit_only(_request(arguments)))


def init(arguments: Namespace) -> None:
    from sweepstats.pipeline.preview import read_only
    from sweepstats.pipeline.starter import starter_config

    if STARTER.exists():
        raise SweepError(f"{STARTER} exists already, and will not be overwritten. Rename or delete it.")
    request = _request(arguments)
    text = starter_config(request.config, read_only(request))
    with STARTER.open("x", encoding="utf-8") as file:
        file.write(text)
    print(f"Wrote {STARTER}. Check its guesses, then: sweepstats run {STARTER}")


def _import_summary() -> None:
    import_module("sweepstats.pipeline.bundles")
    import_module("sweepstats.report.terminal")


def _request(arguments: Namespace) -> Request:
    configs = [Path(name) for name in arguments.inputs if name.lower().endswith((".yaml", ".yml"))]
    if configs and (len(arguments.inputs) > 1 or arguments.command == "init"):
        wanted = "data files" if arguments.command == "init" else "one config file or data files, not both"
        raise SweepError(f"{configs[0]}: `{arguments.command}` takes {wanted}.")
    flags = {key: getattr(arguments, key) for key in SETTINGS} | {"output": getattr(arguments, "out", None)}
    flags["data"] = None if configs else arguments.inputs
    return Request.of(
        configs, {key: value for key, value in flags.items() if value is not None}, "the command line"
    )
