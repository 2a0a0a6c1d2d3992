"""Hugging Face's Trainer: `trainer_state.json`. Its arguments are in a pickle, which is never loaded."""

import re
from pathlib import Path
from typing import Any

from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "Hugging Face trainer states"
_MEASURED = re.compile(r"learning_rate|grad_norm|epoch|total_flos|num_.*|.*_(runtime|per_second|time)")


def wrote(document: dict[str, Any]) -> bool:
    return "log_history" in document and "global_step" in document


def read(documents: list[tuple[File, Any]], place: str) -> Rows:
    """Each checkpoint's state repeats the history before it, so a run's latest state stands for all."""
    latest: dict[Path, tuple[File, Any]] = {}
    for file, state in sorted(documents, key=lambda own: own[1]["global_step"]):
        latest[Path(re.sub(r"[/\\]checkpoint-\d+$", "", str(file.path.parent)))] = file, state
    table, objectives = Table(NAME), []
    for _, (file, state) in sorted(latest.items()):
        steps: dict[int | None, dict[str, Any]] = {}
        for entry in state["log_history"]:
            steps.setdefault(entry["step"], {}).update(entry)
        evaluated = [
            step or 0 for step, own in steps.items() if any(name.startswith("eval_") for name in own)
        ]
        searched = state.get("trial_params") or {}
        given = {name: state.get(name) for name in ("train_batch_size", "num_train_epochs")}
        is_finished = state["global_step"] >= (state.get("max_steps") or float("inf"))
        own: dict[Kind, dict[str, Any]] = {
            Kind.NAME: {"run": re.sub(r"(/?checkpoint-\d+)?/?[^/]*$", "", str(file))},
            Kind.STATUS: {"status": "finished"} if is_finished else {},
            Kind.SETTING: {name: value for name, value in searched.items() if name != "seed"},
            Kind.INPUT: {
                name: value for name, value in given.items() if not any(name in key for key in searched)
            },
            Kind.REPLICATE: {"seed": searched["seed"]} if "seed" in searched else {},
        }
        for step in [step for step in steps if not evaluated or (step or 0) <= max(evaluated)] or [None]:
            values = {name: value for name, value in steps.get(step, {}).items() if name != "step"}
            measured = {name: value for name, value in values.items() if _MEASURED.fullmatch(name)}
            logged = {name: value for name, value in values.items() if name not in measured}
            table.add(
                file.source,
                own | {Kind.CHECKPOINT: {"step": step}, Kind.LOGGED: logged, Kind.OUTCOME: measured},
            )
        objectives += _selected_by(state, table)
    return table.rows(place, *(objectives if len(set(objectives)) == 1 else ()))


def _selected_by(state: dict[str, Any], table: Table) -> list[str]:
    """The state has the best value of the metric that picks the checkpoint, but not its name or direction."""
    best, history = state.get("best_metric"), state["log_history"]
    names = {
        name for entry in history for name, value in entry.items() if name[:5] == "eval_" and value == best
    }
    if best is None or len(names) != 1:
        return []
    name = names.pop()
    values = [entry[name] for entry in history if name in entry]
    if min(values) < max(values) and best in (min(values), max(values)):
        table.direct(name, "max" if best == max(values) else "min")
    return [name]
