"""Credentials, e-mail addresses, host names, user names and home folders stay out of the results."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from sweepstats.errors import SweepError
from sweepstats.formula import expressions
from sweepstats.ingest.cells import as_text
from sweepstats.ingest.credentials import (
    HOME,
    MASK,
    is_credential,
    may_hold_any,
    without_credentials,
    without_identifiers,
)
from sweepstats.ingest.kinds import of_kind, varies
from sweepstats.ingest.known_labels import DATASETS, METHODS
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

_ABSOLUTE = re.compile(r"/[^/]+/|[A-Za-z]:[/\\]")
_MOST_VALUES = 1000
_COMMON_LABELS = METHODS | DATASETS | {"default", "base", "main", "test", "root", "cpu", "gpu"}
"""A user or a machine may be called `adam` or `llama`, but such a label identifies nobody."""


def drop_credentials(rows: Rows, named: Collection[str]) -> Rows:
    """Before any role is given, so that a token that changed during the sweep cannot pass for a setting.

    A column of them that the user names keeps its levels, numbered.
    """
    taken = set(rows.data)
    for name in [name for name in rows.data if name not in named and without_credentials(name) != name]:
        taken.add(clean_name := unused(without_credentials(name), taken))
        rows = rows.renamed({name: clean_name})
    data = rows.data
    values = {name: _some_values(rows, name) for name in data}
    found = [name for name in data if is_credential(name, values[name]) and _may_be_secret(rows, name)]
    known = _any_of((value for name in found for value in values[name]), shortest=6)
    changed = {}
    for name in data:
        if name in found:
            codes, _ = pd.factorize(data[name])
            changed[name] = pd.Series(codes + 1).map(f"{MASK} {{}}".format).where(codes >= 0).astype(STR)
        elif not is_numeric(data[name]) and (known or may_hold_any("\n".join(rows.labels(name)))):
            clean = _masked(rows.labels(name), known)
            if any(label != new for label, new in clean.items()):
                changed[name] = data[name].map(clean).astype(STR)
    rows = replace(
        rows.with_columns(changed),
        problems={k: without_credentials(text, known) for k, text in rows.problems.items() if k not in found},
        notes=tuple((topic, without_credentials(text, known)) for topic, text in rows.notes),
    )
    if known:
        rows = replace(
            rows, sources=tuple(replace(own, file=known.sub(MASK, own.file)) for own in rows.sources)
        )
    unnamed = [name for name in found if name not in rows.reasons]
    return rows.marked(dict.fromkeys(unnamed, Kind.BOOKKEEPING), "it holds credentials").omitting(
        {name: ("credential", "it holds credentials") for name in found if name not in named}
    )


def _masked(labels: list[str], known: re.Pattern[str] | None) -> dict[str, str]:
    """Labels that are masked whole stay distinct beside ordinary ones, as they may be models' ids."""
    clean = {label: without_credentials(label, known) for label in labels}
    whole = [label for label in labels if clean[label] == MASK]
    if 1 < len(whole) < len(labels):
        clean |= {label: f"{MASK} {number}" for number, label in enumerate(whole, start=1)}
    return clean


def refuse_credentials(rows: Rows, expression: str) -> None:
    """Credentials are masked by now, so that a comparison with one would quietly never hold."""
    for name in expressions.columns(expression) if MASK not in expression else ():
        labels = rows.labels(name) if name in rows.data and not is_numeric(rows.data[name]) else []
        if labels and all(label.startswith(MASK) for label in labels):
            raise SweepError(
                f'"{name}" holds credentials. They are read as "{MASK} 1", "{MASK} 2" and so on, '
                "in order of appearance, so compare it with those."
            )


def _some_values(rows: Rows, name: str) -> list[str]:
    values = rows.data[name]
    if is_numeric(values):
        return [as_text(value) for value in values.iloc[:_MOST_VALUES].dropna().unique()[:20].tolist()]
    return rows.labels(name)[:_MOST_VALUES]


def _may_be_secret(rows: Rows, name: str) -> bool:
    """A PIN is a number, but no credential is as short as the levels of `secret` 0 and 1."""
    values = rows.data[name]
    return not is_numeric(values) or (values.min() >= 1000 and not (values % 1).any())


def _any_of(values: Iterable[str], shortest: int) -> re.Pattern[str] | None:
    """Matches any of the values as a whole word."""
    kept = {
        re.escape(value[:2000])
        for value in values
        if len(value) >= shortest and value.casefold() not in {"none", "nan", "n/a"}
    }
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(sorted(kept, reverse=True))})(?![^\W_])") if kept else None


def scrub(rows: Rows, named: Collection[str]) -> Rows:
    """Drop private and bookkeeping columns that the user does not name, and clean the others' labels."""
    private = [name for name in of_kind(rows, Kind.PRIVATE) if name not in named]
    bookkeeping = [name for name in of_kind(rows, Kind.BOOKKEEPING) if name not in named]
    labelled = [name for name in private if not is_numeric(rows.data[name])]
    people = {label for name in labelled for label in rows.labels(name)[:200]}
    names = _any_of((label for label in people if label.casefold() not in _COMMON_LABELS), shortest=3)
    omitted = dict.fromkeys(private, ("private", "it names machines or people"))
    for name in bookkeeping:
        is_constant = not varies(rows.data[name])
        omitted[name] = (
            ("constant", "it has one value") if is_constant else ("bookkeeping", rows.reasons[name].text)
        )
    rows = rows.omitting(omitted)
    changed: dict[str, pd.Series] = {}
    for name, values in rows.data.items():
        labels = [] if is_numeric(values) else rows.labels(name)
        text = "\n".join(labels)
        if names or "/" in text or "\\" in text:
            changed |= _relabelled(values, labels, _scrubbed(labels, names))
    return rows.with_columns(changed)


def drop_identifiers(rows: Rows) -> Rows:
    """Take URL queries and e-mail addresses out of labels, once `derive` and `where` have used them."""
    changed: dict[str, pd.Series] = {}
    for name, values in rows.data.items():
        labels = [] if is_numeric(values) else rows.labels(name)
        if may_hold_any("\n".join(labels)):
            changed |= _relabelled(values, labels, list(map(without_identifiers, labels)))
    return rows.with_columns(changed)


def _relabelled(values: pd.Series, labels: list[str], shorter: list[str]) -> dict[str, pd.Series]:
    """The column with new labels, if any is new. Labels that were distinct stay distinct."""
    if shorter == labels:
        return {}
    taken, seen, new = set(labels), Counter[str](), {}
    for label, short in zip(labels, shorter, strict=True):
        seen[short] += 1
        numbered = short if seen[short] == 1 else f"{short}_{seen[short]}"
        new[label] = label if short == label else unused(numbered, taken)
        taken.add(new[label])
    return {str(values.name): values.map(new).astype(STR)}


def _scrubbed(labels: list[str], names: re.Pattern[str] | None) -> list[str]:
    """Without home folders, the folder that all share, and private names."""
    paths = [re.findall(r"[^/\\]*[/\\]", label[:500]) for label in labels if _ABSOLUTE.match(label)]
    folder = "".join(
        parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    )
    clean = []
    for label in labels:
        short = HOME.sub("~", label)
        if folder and label.startswith(folder) and len(label) - len(folder) < len(short):
            short = label.removeprefix(folder) or short
        clean.append(names.sub("…", short) if names else short)
    return clean
