"""A wide sheet as a long table: a row for each of its rows and each group."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sweepstats.config.reading import Reading
from sweepstats.errors import Question, SweepError
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.cells import parse_either
from sweepstats.ingest.kinds import MANY_TASKS
from sweepstats.ingest.layout.grid import Grid
from sweepstats.ingest.layout.header import Header
from sweepstats.ingest.layout.keys import Key, are_crossed, is_no_setting, split_metrics, unpack, without
from sweepstats.ingest.layout.orientation import label_of_groups, may_hold_groups, rows_or_columns
from sweepstats.ingest.limits import CELLS
from sweepstats.ingest.reasons import follows_from
from sweepstats.ingest.rows import Rows, unused
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR
from sweepstats.wording import count, listing


def lengthen(stub: Rows, body: Grid, header: Header, positions: list[int], spec: Reading) -> Rows:
    """`stub` holds the columns other than the scores, which are at `positions` in `body`."""
    summaries = [] if spec.scores else _summaries(header, positions)
    positions = [at for at in positions if at not in summaries]
    if summaries:
        shown = listing(dict.fromkeys(f'"{header.name(at)}"' for at in summaries))
        stub = stub.noted("summaries", f"Left out as a summary of other columns: {shown}.")
    keys = _keys(header, body, positions, spec)
    metrics = _metric_names([key for key in keys if key.kind is Kind.SCORE], len(positions), stub, spec)
    keys = [key for key in keys if key.kind is not Kind.SCORE]
    alike = [at for at, metric in zip(positions, metrics, strict=True) if metric == metrics[0]]
    if isinstance(rows_label := label_of_groups(stub, body, header, alike, keys, spec), Question):
        stub = replace(stub, question=rows_label)
    elif rows_label:
        name = unused(spec.groups[0] if spec.groups else "dataset", stub.data)
        stub = stub.renamed({rows_label: name}).marked({name: Kind.GROUP})
        keys = [Key(unused(spec.method or "method", stub.data), keys[0].values, Kind.SETTING)]
    unnamed, taken = keys, {*stub.data, *metrics}
    keys = _named(unnamed, stub, header, spec, set(taken))
    if not stub.question and (label := may_hold_groups(stub, body, header, alike, keys, spec)):
        across = _named(unnamed, stub, header, spec.model_copy(update={"groups": (label,)}), taken)
        stub = replace(stub, question=rows_or_columns(label, stub, body, across))

    blocks: dict[tuple[str, ...], dict[str, int]] = {}
    for index, (at, metric) in enumerate(zip(positions, metrics, strict=True)):
        block = blocks.setdefault(tuple(key.values[index] for key in keys), {})
        if block.setdefault(metric, at) != at:
            raise SweepError(
                f"{body.source.cell(header.line, at)}: another column of scores is also headed "
                f'"{header.name(at)}". '
                "Give each its own header; a label that spans several columns goes above the first of them."
            )
    rows = _stack_blocks(stub, body, header, keys, blocks)
    if keys:
        names = listing(f'"{key.name}"' for key in keys)
        scores = listing(f'"{name}"' for name in dict.fromkeys(metrics))
        rows = rows.noted(
            "layout", f"{count(len(positions), 'column')} of scores were read as {scores}, by {names}."
        )
    return rows


def _summaries(header: Header, positions: list[int]) -> list[int]:
    """Columns such as `Avg`. Where a whole header row says `mean` and `std`, those are the scores."""
    found: set[int] = set()
    for level in range(header.depth):
        labels = {at: header.labels[at][level] for at in positions}
        summaries = set(known_labels.summaries(list(dict.fromkeys(labels.values()))))
        means = {label for label in labels.values() if vocab.words(label)[:1] in (("avg",), ("average",))}
        summaries |= means if 3 * len(means) <= len(set(labels.values())) and header.depth == 1 else set()
        flagged = {at for at, label in labels.items() if label in summaries}
        if any(label for at, label in labels.items() if at not in flagged):
            found |= flagged
    if header.depth == 1:  # `avg_acc` or `acc` beside `acc_en`
        _, rests = split_metrics([header.name(at) for at in positions])
        summaries = set(known_labels.summaries(list(dict.fromkeys(rests))))
        found |= {
            at
            for at, rest in zip(positions, rests, strict=True)
            if any(rests) and (rest.lower() in {"", "all"} or rest in summaries)
        }
    return sorted(found) if len(found) < len(positions) else []


def _keys(header: Header, body: Grid, positions: list[int], spec: Reading) -> list[Key]:
    levels = [[header.labels[at][level] for at in positions] for level in range(header.depth)]
    if header.depth > 1 and any(levels[0]) and not levels[0][0]:
        raise SweepError(
            f'{body.source.cell(header.line, positions[0])}: no label spans "{header.name(positions[0])}". '
            "Put each spanning label above the first of its columns, or merge its cells."
        )
    if spec.header:
        levels = [labels for labels in levels if any(labels)]
        if len(spec.header) != len(levels):
            raise SweepError(
                f"{body.source} has {count(len(levels), 'header row')}. Give one name for each.",
                place="header",
            )
        return [
            Key(name, labels, Kind.SCORE if name == "metric" else None)
            for name, labels in zip(spec.header, levels, strict=True)
        ]
    keys: list[Key] = []
    stubs = [labels for at, labels in header.labels.items() if at < positions[0]]
    for level, labels in enumerate(levels):
        found = unpack(labels) if any(labels) else []
        if header.depth == 1 and spec.response and not any(spec.response[0] in key.values for key in found):
            rests = [without(spec.response[0], label) or "" for label in labels]
            found = unpack(rests) if all(rests) else found
        if header.depth > 1 and len(set(labels)) > 1 and set(labels) & set(spec.response or ()):
            found = [Key(None, labels, Kind.SCORE)]
        if len(found) == 1 and found[0].name is None and found[0].kind is None:
            above = keys[-1].values if keys and keys[-1].kind is not Kind.SCORE else [""]
            if len(set(above)) == 1 and above[0] and _names_a_variable(above[0], labels):
                found, keys = [Key(above[0], labels)], keys[:-1]
            elif corner := [own[level] for own in stubs if own[level] not in {"", own[-1]} and own[-1]]:
                found = [Key(corner[-1], labels)]  # as pandas names the levels of a header
        keys += found
    return keys


def _names_a_variable(label: str, below: list[str]) -> bool:
    """`Language` above `en` and `de`, or `lr` above numbers."""
    kind = vocab.kind_of(label)
    return kind in (Kind.GROUP, Kind.REPLICATE, Kind.PER) or all(map(parse_either, below))


def _metric_names(keys: list[Key], width: int, stub: Rows, spec: Reading) -> list[str]:
    metrics = [
        stub.data[name].unique()
        for name in stub.data
        if vocab.kind_of(name) is Kind.PER or vocab.lists_metrics(name)
    ]
    known = {*stub.data, *spec.derive, *(label for labels in metrics for label in labels)}
    default = spec.response[0] if spec.response and spec.response[0] not in known else "score"
    names = []
    for index in range(width):
        name = "_".join(dict.fromkeys(key.values[index] for key in keys if key.values[index]))
        parts = set(vocab.words(name))
        if parts <= {"mean", "avg"}:
            name = default
        elif parts <= vocab.SPREADS:
            name = f"{default}_{name}"
        names.append(unused(name, stub.data))
    return names


def _named(keys: list[Key], stub: Rows, header: Header, spec: Reading, taken: set[str]) -> list[Key]:
    """Give every key a column name and, where the layout tells, a kind."""
    offered = [
        name for name in spec.groups or () if name not in {*taken, *spec.derive, *(key.name for key in keys)}
    ]
    are_runs = all(vocab.kind_of(name) is Kind.CHECKPOINT for name in stub.data) and not offered
    has_groups = (not offered and all(map(is_no_setting, stub.data))) or stub.data.columns.empty
    has_groups |= any(
        vocab.kind_of(name) is Kind.GROUP
        or (vocab.is_task(name) and stub.data[name].nunique() >= MANY_TASKS and not offered)
        or (name in (spec.groups or ()) and not offered)
        or known_labels.group_name(map(str, stub.data[name].unique()[:50]))
        for name in stub.data
    )
    open_keys = [key for key in keys if key.name is None and len(set(key.values)) > 1]
    known = [key for key in open_keys if known_labels.group_name(key.values)]
    worded = [key for key in open_keys if not all(map(parse_either, key.values))]
    free = [] if has_groups or are_runs else worded
    unknown = [key for key in free if offered or not known_labels.names_methods(key.values)]
    main = next(reversed(known or unknown or (open_keys if offered else [])), None)
    across = header.name(min(header.labels)).partition("\\")[2].strip()
    named = []
    for key in keys:
        name, kind = key.name, key.kind
        if key is main:
            name, kind = (
                offered[0] if offered else across or known_labels.group_name(key.values) or "group",
                Kind.GROUP,
            )
        elif name is None and key not in open_keys:
            name = "setting"
        elif name is None and key in worded:
            kind = Kind.PER if main and not known_labels.names_methods(key.values) else Kind.SETTING
            name = (
                known_labels.group_name(key.values) or across or ("setting" if kind is Kind.PER else "method")
            )
        elif name is None:
            name, kind = _numbered(key, across, spec, taken)
        named.append(Key(unused(name, taken), key.values, kind))
        taken.add(named[-1].name or "")
    return _with_conditions(named, taken)


def _numbered(key: Key, across: str, spec: Reading, taken: set[str]) -> tuple[str, Kind | None]:
    """A header row of bare numbers: seeds, or the levels of a setting."""
    if across:
        return across, None
    seeds = set(key.values) <= {*map(str, range(len(set(key.values)) + 1)), "42", "43", "44", "123", "1234"}
    if seeds or (spec.replicate and spec.replicate not in taken):
        return spec.replicate or "seed", Kind.REPLICATE
    return next((name for name in spec.factors or () if name not in taken), "level"), Kind.SETTING


def _with_conditions(keys: list[Key], taken: set[str]) -> list[Key]:
    """Where each dataset has settings of its own, each column is a benchmark: its keys are no factors."""
    varying = [key for key in keys if len(set(key.values)) > 1 and key.kind is not Kind.REPLICATE]
    if len(varying) < 2 or are_crossed([key.values for key in varying]):
        return keys
    if not any(key.kind is Kind.GROUP for key in varying) or any(key.kind is Kind.PER for key in varying):
        return keys
    parts = [
        [value if key.kind is Kind.GROUP else f"{key.name}={value}" for value in key.values]
        for key in varying
    ]
    joined = Key(unused("condition", taken), [" ".join(own) for own in zip(*parts, strict=True)], Kind.GROUP)
    return [*(replace(key, kind=Kind.OUTCOME) if key in varying else key for key in keys), joined]


def _stack_blocks(
    stub: Rows, body: Grid, header: Header, keys: list[Key], blocks: dict[tuple[str, ...], dict[str, int]]
) -> Rows:
    height, width = len(body), len(blocks)
    metrics = list(dict.fromkeys(metric for block in blocks.values() for metric in block))
    CELLS.check(
        height * width * (stub.data.shape[1] + len(keys) + len(metrics)), f"{body.source}, made long,"
    )
    row, block_of = np.repeat(np.arange(height), width), np.tile(np.arange(width), height)
    columns = {
        str(key.name): pd.array([values[index] for values in blocks], dtype=STR).take(block_of)
        for index, key in enumerate(keys)
    }
    blank = pd.Series([""] * height, dtype=STR)
    for metric in metrics:
        cells = pd.concat(
            [body.cells[block[metric]] if metric in block else blank for block in blocks.values()]
        )
        columns[metric] = cells.array.take(block_of * height + row)
    sources = tuple(
        replace(own, columns={**own.columns, **{name: (at, header.name(at)) for name, at in block.items()}})
        for own in stub.sources
        for block in blocks.values()
    )
    kinds = {str(key.name): key.kind for key in keys if key.kind}
    parts = {name: Kind.OUTCOME for name, kind in kinds.items() if kind is Kind.OUTCOME}
    kinds |= {
        name: Kind.OUTCOME if set(vocab.words(name)) & vocab.SPREADS else Kind.SCORE for name in metrics
    }
    return (
        replace(stub.take(row), sources=sources, source=stub.source[row] * width + block_of)
        .with_columns(columns)
        .marked(kinds)
        .marked(parts, follows_from(*(str(key.name) for key in keys[-1:])))
    )
