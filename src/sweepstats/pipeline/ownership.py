"""Which files in a results folder are ours, so that no other file is ever overwritten or deleted."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from sweepstats.config.sweep import FORMAT_VERSION
from sweepstats.errors import SweepError
from sweepstats.pipeline import digests
from sweepstats.pipeline.messages import say

WORK = ".sweepstats"
PROVENANCE = "provenance.json"
_JOURNAL = Path(WORK, "written.json")

Written = dict[str, list[str]]
"""For each file that we wrote, the digests that it may have: two while it is being replaced."""


def written(out: Path) -> Written:
    """Our files, from the journal or, in a folder that was copied without it, from provenance.json."""
    record = _read(out / PROVENANCE)
    if record.get("program") == "sweepstats" and record["format_version"] > FORMAT_VERSION:
        raise SweepError(f"{out} holds the results of a newer sweepstats. Upgrade, or use another --out.")
    if journal := _read(out / _JOURNAL):
        return {name: known for name, known in journal.items() if _is_inside(name)}
    if record.get("program") != "sweepstats":
        return {}
    outputs = record["outputs"] | {PROVENANCE: digests.of_file(out / PROVENANCE)}
    return {name: [digest] for name, digest in outputs.items() if _is_inside(name)}


def is_result(file: Path) -> bool:
    return any(
        (folder / PROVENANCE).exists() and file.relative_to(folder).as_posix() in written(folder)
        for folder in list(file.parents)[:3]
    )


def claim(out: Path, names: Iterable[str]) -> None:
    """Make these names safe to replace: refuse a stranger's file, and keep a copy of one the user edited."""
    ours = written(out)
    present = [name for name in names if os.path.lexists(out / name)]
    for name in present:
        if name not in ours or not (out / name).is_file():
            raise SweepError(
                f"{(out / name).absolute()} was not written by sweepstats, and will not be overwritten. "
                "Move it away, or choose another folder with --out."
            )
    for name in present:
        path = out / name
        if digests.of_file(path) not in ours[name]:
            copies = (path.with_name(f"{path.stem}.edited-{n}{path.suffix}") for n in count(1))
            kept = path.rename(next(copy for copy in copies if not os.path.lexists(copy)))
            say(f"{name} was edited after sweepstats wrote it. Your version is now {kept.name}.")
    if ours:
        _record(out, ours)


def publish(out: Path, files: Mapping[str, Path]) -> None:
    """Put these files in place and remove ours that are no longer made.

    All the bytes are on disk before the first rename, so a full disk leaves no partial file.
    """
    before = written(out)
    claim(out, dict.fromkeys([*files, *before]))
    after = {name: [digests.of_file(source)] for name, source in files.items()}
    staging = out / WORK / "publishing"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        copies = {name: shutil.copyfile(files[name], staging / str(n)) for n, name in enumerate(files)}
        _record(out, {name: [*before.get(name, []), *after.get(name, [])] for name in before | after})
        for name in before.keys() - after.keys():
            (out / name).unlink(missing_ok=True)
            with suppress(OSError):
                (out / name).parent.rmdir()
        for name, copy in copies.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            copy.replace(out / name)
        _record(out, after)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def _read(path: Path) -> dict:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def _record(out: Path, files: Written) -> None:
    draft = out / _JOURNAL.with_suffix(".draft")
    draft.write_text(json.dumps(files))
    draft.replace(out / _JOURNAL)
