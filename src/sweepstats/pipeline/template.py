"""The commented config that `sweepstats init` writes."""

import textwrap

from sweepstats.config.loading import write_yaml
from sweepstats.config.resolving import resolve
from sweepstats.config.sweep import Config
from sweepstats.formula.names import quote
from sweepstats.ingest.sweep import Sweep


def config_template(config: Config, sweep: Sweep) -> str:
    settings = resolve(config.plain(), sweep.roles)
    del settings["analyses"]
    parts = [_comment("What sweepstats assumed. Correct the keys below where it guessed wrong.")]
    parts += [_comment(f"- {message}") for message in sweep.assumptions["message"]]
    for key, value in settings.items():
        parts += ["\n", _comment(Config.model_fields[key].description or key), write_yaml({key: value})]
    roles = sweep.roles[0]
    terms = [*map(quote, roles.factors), *(f"(1 | {quote(group)})" for group in roles.groups)]
    own = write_yaml({"formula": f"{quote(roles.response)} ~ {' + '.join(terms)}", "scale": "auto"})
    parts += [
        "\n",
        _comment(
            "`auto` chooses its model from the design. Uncomment the rest to add a formula of your own."
        ),
        "analyses:\n  auto: {}\n  # mine:\n",
        textwrap.indent(own, "  #   "),
        "\n",
        _comment("Uncomment to have the next runs proposed within a budget."),
        "# next_runs: {cost: '1', budget: 10}\n",
    ]
    return "".join(parts)


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.fill(printable, 100, initial_indent="# ", subsequent_indent="# ") + "\n"
