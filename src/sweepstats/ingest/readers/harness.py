"""lm-evaluation-harness: one results file per evaluated model, in the old layout or the current one."""

import re
from collections.abc import Collection
from typing import Any

from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "lm-evaluation-harness results"
_ABOUT_THE_MACHINE = frozenset(
    {
        "use_accelerate",
        "parallelize",
        "device",
        "device_map",
        "trust_remote_code",
        "batch_size",
        "max_batch_size",
    }
    | {
        "gpu_memory_utilization",
        "tensor_parallel_size",
        "data_parallel_size",
        "max_memory_per_gpu",
        "tokenizer",
    }
    | {
        "token",
        "use_auth_token",
        "auth_token",
        "api_key",
        "base_url",
        "cache_dir",
        "offload_folder",
        "num_concurrent",
    }
)
_SETTING, _METRIC = "harness setting: ", "harness metric: "


def is_results(document: Any) -> bool:
    results = document.get("results") if isinstance(document, dict) else None
    if (
        not isinstance(results, dict)
        or not results
        or not all(isinstance(own, dict) for own in results.values())
    ):
        return False
    return "versions" in document or any("_stderr" in name for own in results.values() for name in own)


def records(document: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """A record for each task, and the tasks left out because they only average their subtasks."""
    results, shots = document["results"], _mapping(document.get("n-shot"))
    parts = _mapping(document.get("group_subtasks"))
    averages = [
        task
        for task in results
        if parts.get(task) or (not parts and task in _mapping(document.get("groups")))
    ]
    if len(averages) == len(results):
        averages = []
    settings = {_SETTING + name: value for name, value in _settings(_mapping(document.get("config"))).items()}
    rows = []
    for task, scores in results.items():
        if task not in averages:
            own = {
                _METRIC + name.removesuffix(",none"): value
                for name, value in scores.items()
                if name.strip() not in {"alias", "name", ""}
            }
            shot = {_SETTING + "num_fewshot": shots[task]} if task in shots else {}
            rows.append(settings | shot | {"task": task} | own)
    return rows, averages


def matches(columns: Collection[str]) -> bool:
    return any(name.startswith(_METRIC.replace(" ", "_")) for name in columns)


def tidy(rows: Rows) -> Rows:
    kinds = {"task": Kind.GROUP}
    for name in rows.data:
        if name.startswith(_METRIC):
            kinds[name] = (
                Kind.OUTCOME if re.search("_stderr|sample_(len|count)|samples", name) else Kind.SCORE
            )
    kinds |= {name: Kind.SETTING for name in rows.data if name.startswith(_SETTING)}
    kinds |= {
        _SETTING + "step": Kind.CHECKPOINT,
        _SETTING + "model": Kind.NAME,
        _SETTING + "seed": Kind.REPLICATE,
    }
    shots = _SETTING + "num_fewshot"
    if shots in rows.data and rows.data.groupby("task")[shots].nunique().max() <= 1:
        kinds[shots] = Kind.OUTCOME  # each task's own convention, not something that was swept
    rows = rows.marked({name: kind for name, kind in kinds.items() if name in rows.data})
    return rows.renamed({name: name.removeprefix(_METRIC).removeprefix(_SETTING) for name in rows.data})


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _settings(config: dict[str, Any]) -> dict[str, Any]:
    given = config.get("model_args") or {}
    if not isinstance(given, dict):
        given = {
            key.strip(): value
            for key, _, value in (part.partition("=") for part in str(given).split(","))
            if value
        }
    settings = {name: value for name, value in given.items() if name not in _ABOUT_THE_MACHINE}
    settings["model"] = settings.pop("pretrained", None) or settings.get("model") or config.get("model")
    if step := re.fullmatch(
        r"(?:step|checkpoint|iter)[-_]?(\d+)(?:-tokens.*)?", str(settings.get("revision"))
    ):
        settings["step"] = step[1]
        del settings["revision"]
    elif step := re.fullmatch(r"(.+)/(?:checkpoint-|global_step_?|step[-_]?)(\d+)/?", str(settings["model"])):
        settings["model"], settings["step"] = step.groups()
    extras = {"num_fewshot": config.get("num_fewshot"), "seed": config.get("random_seed")}
    return settings | {name: value for name, value in extras.items() if value is not None}
