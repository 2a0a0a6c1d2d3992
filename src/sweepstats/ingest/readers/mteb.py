"""MTEB: a file for each model and task, under `<model>/<revision>/`."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from sweepstats.ingest.readers.declared import Table
from sweepstats.ingest.readers.opening import File
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind
from sweepstats.wording import count, listing

NAME = "MTEB results"
Scores = dict[tuple[str, str], float]
"""The main score of each split and subset."""


def wrote(document: dict[str, Any]) -> bool:
    is_about_model = {"name", "revision", "framework"} <= document.keys()
    return is_about_model or "mteb_version" in document or "mteb_dataset_name" in document


def read(documents: list[tuple[File, Any]], place: str) -> Rows:
    """A task's score is the mean of `main_score` over the subsets that every model was scored on."""
    models = _models(documents)
    tasks: dict[str, list[tuple[File, Scores]]] = {}
    unread = []
    for file, document in documents:
        if name := document.get("task_name") or document.get("mteb_dataset_name"):
            if scores := _scores(document):
                tasks.setdefault(name, []).append((file, scores))
            else:
                unread.append(str(file))
    table, trimmed = Table(NAME), []
    table.direct("main_score", "max")
    for task, results in tasks.items():
        shared = set.intersection(*(set(_preferred(scores)) for _, scores in results))
        if any(set(_preferred(scores)) != shared for _, scores in results):
            trimmed.append(task)
        for file, scores in results:
            values = [scores[key] for key in sorted(shared)] or _preferred(scores).values()
            table.add(
                file.source,
                {
                    Kind.SETTING: {"model": models[file.path.parent]},
                    Kind.GROUP: {"task": task},
                    Kind.SCORE: {"main_score": fmean(values)},
                },
            )
    rows = table.rows(place, "main_score")
    if trimmed:
        rows = rows.noted(
            "summaries",
            f"The models were scored on different subsets or splits of {listing(trimmed)}. "
            "Where they share some, only those are averaged.",
        )
    if unread:
        rows = rows.noted("format", f"{count(len(unread), 'file')} had no main_score: {listing(unread, 3)}.")
    return rows


def _models(documents: list[tuple[File, Any]]) -> dict[Path, str]:
    """Each folder's model, with the revision where a model has several."""
    folders = {file.path.parent for file, _ in documents}
    has_revisions = len({folder.parent for folder in folders}) > 1
    names = {
        folder: (folder.parent if has_revisions else folder).name.replace("__", "/") for folder in folders
    }
    names |= {file.path.parent: own["name"] for file, own in documents if own.get("name")}
    uses = Counter(names.values())
    return {
        folder: name if uses[name] == 1 else f"{name}@{folder.name[:12]}" for folder, name in names.items()
    }


def _scores(document: dict[str, Any]) -> Scores:
    if "scores" in document:
        found = {
            (split, own.get("hf_subset", "default")): own
            for split, subsets in document["scores"].items()
            for own in subsets
        }
    else:  # before version 1.11, each split is a key of the file, and may have a key for each subset
        splits = {split: own for split, own in document.items() if isinstance(own, dict)}
        found = {
            (split, subset): scores
            for split, own in splits.items()
            for subset, scores in ({"default": own} if "main_score" in own else own).items()
            if isinstance(scores, dict)
        }
    return {key: own["main_score"] for key, own in found.items() if own.get("main_score") is not None}


def _preferred(scores: Scores) -> Scores:
    """The test split where there is one."""
    return {key: score for key, score in scores.items() if key[0] == "test"} or scores
