"""lm-evaluation-harness: one results file per evaluated model, in the old layout or the current one."""

import re
from typing import Any

from sweepstats.ingest.fields import keyed_fields, numbered_fields
from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.status import SUBSAMPLED
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import listing

NAME = "lm-evaluation-harness results"
_ABOUT_THE_MACHINE = """
    use_accelerate parallelize device device_map trust_remote_code batch_size max_batch_size
    gpu_memory_utilization tensor_parallel_size data_parallel_size max_memory_per_gpu tokenizer token
    use_auth_token auth_token api_key base_url cache_dir offload_folder num_concurrent
"""
_NO_SCORE = re.compile("_stderr|sample_(len|count)|samples")


def wrote(document: dict[str, Any]) -> bool:
    results = _mapping(document.get("results"))
    if not results or not all(isinstance(own, dict) for own in results.values()):
        return False
    return "versions" in document or any("_stderr" in name for own in results.values() for name in own)


def read(documents: list[tuple[File, Any]], place: str) -> Rows:
    table = Table(NAME)
    averages: dict[str, None] = {}
    most: dict[str, float] = {}
    for _, document in documents:
        for task in document["results"]:
            most[task] = max(most.get(task, 0), _share_of_items(document, task))
    for file, document in documents:
        settings, shots = _settings(_mapping(document.get("config"))), _mapping(document.get("n-shot"))
        averages |= (own := dict.fromkeys(_averages(document)))
        for task, results in document["results"].items():
            if task in own:
                continue
            values = {
                name.removesuffix(",none"): value
                for name, value in results.items()
                if name.strip() not in {"alias", "name", ""}
            }
            scores = {name: value for name, value in values.items() if not _NO_SCORE.search(name)}
            directions = _mapping(_mapping(document.get("higher_is_better")).get(task))
            for name in scores:
                if (is_higher := directions.get(name.partition(",")[0])) is not None:
                    table.direct(name, "max" if is_higher else "min")
            table.add(
                file.source,
                {
                    Kind.SETTING: settings | ({"num_fewshot": shots[task]} if task in shots else {}),
                    Kind.GROUP: {"task": task},
                    Kind.STATUS: {"status": SUBSAMPLED}
                    if _share_of_items(document, task) < most[task]
                    else {},
                    Kind.SCORE: scores,
                    Kind.OUTCOME: {name: value for name, value in values.items() if name not in scores},
                },
            )
    rows = _declare_settings(table.rows(place))
    message = f"Left out as averages of their subtasks: {listing(averages)}."
    return rows.noted("summaries", message) if averages else rows


def _averages(document: dict[str, Any]) -> list[str]:
    parts, groups = _mapping(document.get("group_subtasks")), _mapping(document.get("groups"))
    averages = [task for task in document["results"] if parts.get(task) or (not parts and task in groups)]
    return averages if len(averages) < len(document["results"]) else []


def _share_of_items(document: dict[str, Any], task: str) -> float:
    """Below 1 under `--limit`. Old files give no task sizes, and there the share only orders the limits."""
    limit = float(_mapping(document.get("config")).get("limit") or 0)
    counts = _mapping(_mapping(document.get("n-samples")).get(task))
    if limit and counts.get("original"):
        return counts["effective"] / counts["original"]
    return 1 if not limit else limit if limit < 1 else limit / (limit + 1e6)


def _declare_settings(rows: Rows) -> Rows:
    data = rows.data
    kinds = {
        name: kind for name, kind in [("step", Kind.CHECKPOINT), ("seed", Kind.REPLICATE)] if name in data
    }
    if "num_fewshot" in data and data.groupby("task")["num_fewshot"].nunique().max() <= 1:
        kinds["num_fewshot"] = Kind.OUTCOME  # each task's own convention, not something that was swept
    if {"do_sample", "temperature"} <= set(data) and data.groupby("temperature")[
        "do_sample"
    ].nunique().max() <= 1:
        kinds["do_sample"] = Kind.OUTCOME  # it only says whether the temperature is 0
    rows = rows.marked(kinds)
    swept = [name for name in data if rows.kinds[name] is Kind.SETTING and data[name].nunique() > 1]
    models = data["model"].unique().tolist()
    if swept == ["model"] and (keyed_fields(models) or numbered_fields(models)):
        return rows.marked({"model": Kind.NAME})  # the settings are in the names, as in pythia-70m
    return rows


def _pairs(given: Any) -> dict[str, Any]:
    """A dict, or text such as `temperature=0,top_p=1`."""
    if isinstance(given, dict):
        return given
    parts = (part.partition("=") for part in str(given or "").split(","))
    return {key.strip(): value for key, _, value in parts if value}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _settings(config: dict[str, Any]) -> dict[str, Any]:
    given = _pairs(config.get("model_args")) | _pairs(config.get("gen_kwargs"))
    settings = {name: value for name, value in given.items() if name not in _ABOUT_THE_MACHINE.split()}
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
