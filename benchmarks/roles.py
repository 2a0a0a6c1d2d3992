"""How often the guessed roles are those of public result files, read with no flag but the score's name.

python -m benchmarks.roles FOLDER [SET ...]

`roles.jsonl` gives each file's GitHub repository, commit and path, its set, and its model-labelled roles.
The files are not part of this project: save each as FOLDER/<owner>+<name>/<file name>.
"""

import json
import sys
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import Question, SweepError
from sweepstats.ingest.sweep import Sweep, read_sweep
from sweepstats.ingest.vocabulary import words

LABELS = Path(__file__).with_suffix(".jsonl")
_LABELLED = {"factors": "factor", "groups": "group", "replicate": "replicate", "checkpoint": "checkpoint"}
_FOUND = {"per": "group", "method": "factor"} | {role: role for role in _LABELLED.values()}
_MOST_LOST = 0.1


def differences(label: dict[str, Any], sweep: Sweep) -> list[str]:
    """Columns are matched by name. Those that a reshaped file has no name for go by role and levels."""
    roles = sweep.roles[0]
    wanted = {name: (role, n) for key, role in _LABELLED.items() for name, n in label.get(key, {}).items()}
    either = label.get("either", {})
    found = {own.column: _FOUND[own.role] for own in sweep.columns.itertuples() if own.role in _FOUND}
    differing = [] if roles.goal == label["goal"] else [f"goal {roles.goal}"]
    unmatched, folds = {}, 1
    if roles.replicate == "fold" and (label["response"] or "").startswith("mean_test"):
        folds = sweep.scores["fold"].nunique()  # scikit-learn's table has the scores behind each mean
        wanted |= {} if label.get("replicate") else {"fold": ("replicate", folds)}
    for name in {**wanted, **either}:
        role, levels = wanted.get(name, ("none", 0))
        allowed = {role, *either.get(name, ())}
        own = min((own for own in found if _is_same(name, own)), key=lambda own: own != name, default=None)
        if own is None:
            unmatched[name] = allowed, levels
        elif (given := found.pop(own)) not in allowed:
            differing.append(f"{name} is a {given}, not a {role}")
    runs = pd.concat([sweep.scores, sweep.failed, sweep.stopped, sweep.unscored])
    for name, (allowed, levels) in unmatched.items():
        alike = [
            own
            for own, role in found.items()
            if role in allowed and (role == "checkpoint" or runs[own].nunique() == levels)
        ]
        if alike and label["layout"] == "reshaped":
            del found[alike[0]]
        elif "none" not in allowed:
            differing.append(f"{name} is no {wanted[name][0]}")
    differing += [f"{name} is a {role}" for name, role in found.items() if runs[name].nunique(False) > 1]
    kept = len(sweep.scores) + len(sweep.stopped)
    is_lost = all(abs(kept / (label["n_scores"] * each) - 1) > _MOST_LOST for each in (1, folds))
    if is_lost and not label.get("checkpoint"):
        differing.append(f"{kept} scores, not {label['n_scores']}")
    return differing


def _is_same(header: str, name: str) -> bool:
    """A tracker's prefix, as in `params_lr`, is dropped in reading."""
    return header == name or words(header)[-len(words(name)) :] == words(name)


def outcome(label: dict[str, Any], folder: Path) -> tuple[str, str]:
    path = folder / label["repo"].replace("/", "+") / PurePosixPath(label["path"]).name
    response = [label["response"]] if label["response"] else None
    try:
        sweep = read_sweep([path], Reading(data=[path.name], response=response), path.parent)
    except Question as question:
        return "asked", question.question
    except SweepError as error:
        return "refused", str(error)
    differing = differences(label, sweep)
    return "differs" if differing else "right", "; ".join(differing)


def main(folder: Path, sets: list[str]) -> None:
    counts: dict[str, Counter[str]] = {}
    for label in map(json.loads, LABELS.read_text(encoding="utf-8").splitlines()):
        if not sets or label["set"] in sets:
            result, detail = outcome(label, folder)
            counts.setdefault(label["set"], Counter())[result] += 1
            if result != "right":
                print(f"{result:8} {label['repo']}: {detail[:260]}")
    for name, own in counts.items():
        print(name, ", ".join(f"{own[key]} {key}" for key in ("right", "asked", "refused", "differs")))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
