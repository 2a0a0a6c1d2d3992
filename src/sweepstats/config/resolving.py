"""A config with its guesses and defaults written out, so that it gives the same analysis later."""

from collections.abc import Mapping, Sequence
from typing import Any

from sweepstats.config.sweep import FORMAT_VERSION, Config
from sweepstats.roles import Roles


def resolve(settings: Mapping[str, Any], roles: Sequence[Roles]) -> dict[str, Any]:
    config, first = Config.model_validate(settings), roles[0]
    responses = [one.response for one in roles]
    found: dict[str, Any] = {
        "response": responses if len(responses) > 1 else first.response,
        "factors": list(first.factors),
        "groups": list(first.groups),
        "replicate": first.replicate,
        "per": list(first.per),
    }
    goals = {one.response: one.goal for one in roles}
    found["goal"] = goals if len(goals) > 1 else first.goal
    if first.checkpoint:
        found |= {"checkpoint": first.checkpoint, "curve": "all"}
    analyses = {
        name: spec.plain() | {"scale": spec.scaling, "split": spec.splits}
        for name, spec in config.analyses.items()
    }
    head = {"format_version": FORMAT_VERSION, "data": list(config.data)}
    rest = {key: value for key, value in settings.items() if key not in ("analyses", "format_version")}
    return head | found | rest | found | {"seed": config.seed, "analyses": analyses}
