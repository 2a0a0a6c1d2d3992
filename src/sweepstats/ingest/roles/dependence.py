"""Columns that add nothing to the others: ids, ranks, and what is computed from the settings."""

from itertools import combinations

import numpy as np

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.measured import is_counter, is_worded
from sweepstats.ingest.reasons import Reason, follows_from, holds
from sweepstats.ingest.roles.appearance import Verdict
from sweepstats.ingest.roles.candidates import ENOUGH_DRAWS, MOST_KEYS, Candidates
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

_MOST_PAIRED = 12
_FEW_LABELS, _MANY_ITEMS = 5, 10


def settle_dependent(columns: Candidates) -> None:
    verdicts = columns.verdicts
    for name in columns.of(Kind.NAME):
        if not verdicts[name].is_final and (kind := _recurring(columns, name)):
            verdicts[name] = Verdict(kind, Reason("its values recur under different settings"))
    for name in columns.of(Kind.GROUP):
        is_vague = vocab.words(name)[:1] == ("group",) and name not in columns.rows.kinds
        settings, count = columns.chosen(Kind.SETTING) if is_vague else [], columns.table.count
        settings = [own for own in settings if columns.lean(own) >= 0 and own not in columns.odd]
        if is_vague and not is_numeric(columns.some[name]) and not settings:
            verdicts[name] = Verdict(Kind.SETTING, Reason("nothing else tells the runs apart"))
        elif len(settings) > 1 and count(*settings, name) < 1.5 * count(*settings):
            verdicts[name] = Verdict(Kind.NAME, holds("groups of runs, each with settings of its own"))
    for name in [name for name in columns.of(Kind.PER, Kind.GROUP) if name not in columns.rows.kinds]:
        parts = _parts(columns, name)
        if verdicts[name].kind is Kind.GROUP and not all(_is_written_in(columns, own, name) for own in parts):
            continue
        if len(columns.table.grid(parts)) > 1 and columns.table.count(name) > 3:
            verdicts[name] = Verdict(Kind.NAME, follows_from(*parts))
    for name in filter(columns.typed.__contains__, columns.open):
        if reason := (_numbering if is_numeric(columns.some[name]) else _naming)(columns, name):
            verdicts[name] = Verdict(Kind.NAME, reason)
    for name in sorted(columns.undecided(), key=columns.plausibility):
        if sources := _sources(columns, name):
            verdicts[name] = Verdict(Kind.OUTCOME, follows_from(*sources))


def descriptions(rows: Rows, name: str) -> list[str]:
    """The columns that were found to follow from this one alone."""
    return [other for other, why in rows.reasons.items() if why.sources == (name,)]


def _recurring(columns: Candidates, name: str) -> Kind | None:
    """`run` 1, 2, 3 under every setting is a replicate, `experiment` A, B a setting, and `doc_id` a group."""
    table = columns.table
    settings = [  # without a `model_name` that spells this column out
        other
        for other in columns.chosen(Kind.SETTING)
        if "name" not in vocab.words(other) or not table.determines([other], name)
    ]
    drawn = [other for other in columns.undecided() if other not in columns.typed and vocab.lean(other) > 1]
    key = [*settings, *drawn]
    if not key or 2 * table.count(name) > table.count(name, *key) or table.determines(key, name):
        return None
    are_many = table.count(name) >= _MANY_ITEMS and not is_numeric(columns.some[name])
    if vocab.numbers_items(name) and (len(vocab.words(name)) > 1 or are_many):
        return Kind.GROUP
    if is_numeric(columns.some[name]) or vocab.words(name)[0] in {"run", "trial"}:
        return None if any(table.determines([name], other) for other in settings) else Kind.REPLICATE
    return Kind.SETTING


def _coarser(columns: Candidates, name: str) -> list[str]:
    table = columns.table
    return [other for other in columns.chosen(Kind.SETTING) if table.count(other) < table.count(name)]


def _parts(columns: Candidates, name: str) -> list[str]:
    """The settings of which this column has a level for each combination, if there are any."""
    table = columns.table
    parts = [other for other in _coarser(columns, name) if table.determines([name], other)]
    return parts if table.determines(parts, name) else []


def _is_written_in(columns: Candidates, number: str, label: str) -> bool:
    """Whether each label holds the column's number, as a dataset made for each setting may."""
    pairs = columns.some[[number, label]].dropna().drop_duplicates()
    return is_numeric(pairs[number]) and all(f"{own:g}" in str(text) for own, text in pairs.to_numpy())


def _numbering(columns: Candidates, name: str) -> Reason | None:
    """Why a column of 1, 2, 3 … only numbers the rows, the configurations or the scores, if it does."""
    table, values = columns.table, columns.rows.data[name]
    if vocab.lean(name) > 1 or values.dtype.kind != "i" or values.min() not in (0, 1):
        return None
    if not 3 <= values.max() <= table.size or table.count(name) < 4:
        return None
    if not any(other != name and columns.side(other) >= 0 for other in columns.of(None, Kind.SETTING)):
        return None
    if 2 * table.count(name) > table.size and columns.follows_a_score(name):
        return Reason("it ranks the scores")
    if not is_counter(np.unique(values)):
        return None
    if table.count(name) == table.size > _FEW_LABELS and columns.verdicts[name].kind is None:
        return Reason("it numbers the rows")
    if len(_parts(columns, name)) == len(_coarser(columns, name)) > 1:
        return Reason("it numbers the configurations")
    others = [other for other in columns.undecided()[:MOST_KEYS] if other != name and columns.side(other) > 0]
    fixed = sum(table.determines([name], other) for other in others)
    return Reason("it numbers the runs") if table.count(name) >= ENOUGH_DRAWS and fixed > 1 else None


def _naming(columns: Candidates, name: str) -> Reason | None:
    """Why a column of labels only names the runs or the configurations, if it does."""
    table, coarser = columns.table, _coarser(columns, name)
    if name in columns.rows.problems or not (coarser or len(columns.open) > 1):
        return None
    if coarser and vocab.needs_labels(name) and 2 * table.count(name) > table.size:
        return holds("a path for each run")
    is_generic = columns.verdicts[name].kind is None or "name" in name.casefold()
    parts = _parts(columns, name) if table.count(name) > _FEW_LABELS else []
    if len(parts) > 1 and (is_generic or table.grid(parts) == parts):
        return follows_from(*parts)
    drawn = [other for other in columns.undecided() if other not in columns.typed]
    settings = [*coarser, *(other for other in drawn[:MOST_KEYS] if vocab.lean(other) > 0)]
    key = [*settings, *columns.of(Kind.REPLICATE)]
    if columns.verdicts[name].kind or not settings or not all(table.determines([name], own) for own in key):
        return None
    is_serial = table.count(name) >= ENOUGH_DRAWS and columns.some[name].str.contains(r"\d").all()
    if not (is_serial and drawn) and not table.determines([*key, *columns.of(Kind.GROUP, Kind.PER)], name):
        if is_worded(columns.some[name]) and all(
            vocab.lean(own) < 2 or not is_numeric(columns.some[own]) for own in settings
        ):
            return None  # it says what was compared, and the others describe that
        columns.doubtful.append(name)
    return Reason("it has a label for each run")


def _sources(columns: Candidates, name: str) -> list[str]:
    """The columns that this one merely restates, as a count of parameters does the width and depth."""
    table, is_size, is_typed = columns.table, vocab.is_size(name), name in columns.typed
    if name in columns.rows.problems or vocab.lean(name) > 1:
        return []
    if not is_typed and not is_size and 2 * table.count(name) > table.size:
        return []
    others = [other for other in columns.chosen(Kind.SETTING, Kind.GROUP, Kind.PER) if other != name]
    for other in others:
        if table.determines([other], name) and _restates(columns, name, other):
            return [other]
    pairs = [list(pair) for pair in combinations(others[:_MOST_PAIRED], 2)]
    for sources in filter(None, [*pairs, table.grid(others), others if is_size else []]):
        # Of steps, batch size and tokens, any two fix the third: the one with the most levels was computed.
        is_finer = table.count(name) > max(map(table.count, sources))
        if (
            len(sources) < 2
            or not (is_finer or is_size or not is_typed)
            or not table.determines(sources, name)
        ):
            continue
        is_grid = len(table.grid(sources)) == len(sources) and table.count(*sources) < table.size
        is_lookup = (
            (name in columns.odd or not is_typed)
            and 2 * table.count(*sources) <= table.size
            and table.count(name) > _FEW_LABELS
        )
        if is_grid or is_size or is_lookup or (is_finer and _is_product(columns, name, sources)):
            return sources
    return []


def _restates(columns: Candidates, name: str, source: str) -> bool:
    """Whether a column adds nothing to the one that fixes it. Two settings that were tied both stay."""
    some, table, typed = columns.some, columns.table, columns.typed
    if is_numeric(some[source]) and (table.count(source) == table.size or source not in typed):
        return False
    if columns.rows.kinds.get(source) is Kind.INPUT and "." in name and table.count(source) < table.size:
        return True
    if is_numeric(some[name]):
        is_a_count = name in columns.odd and not (some[name] % 1).any()
        is_a_count &= source not in columns.odd or bool(some[name].max() > some[source].max())
        is_a_count |= vocab.is_tally(name) and not is_numeric(some[source])
        is_a_count |= vocab.lean(name) < 0 <= vocab.lean(source)
        is_a_count |= _is_id_of(name, source)
        is_a_size = vocab.is_size(name) and not vocab.is_size(source)
        return name not in typed or is_a_size or (is_a_count and table.count(source) < table.size)
    is_akin = vocab.kind_of(name) is None or bool(set(vocab.words(name)) & set(vocab.words(source)))
    if is_numeric(some[source]):
        is_akin &= not (vocab.counts_examples(source) or _is_id_of(source, name))
        return is_akin and table.count(name) == table.count(source) > 2
    return is_akin and table.count(source) < table.size and columns.side(source) >= columns.side(name)


def _is_id_of(name: str, label: str) -> bool:
    return vocab.words(name) in {(*vocab.words(label), last) for last in ("id", "idx", "index")}


def _is_product(columns: Candidates, name: str, sources: list[str]) -> bool:
    """Whether it is the product or the ratio of two others."""
    some = columns.some[[name, *sources]]
    if len(sources) != 2 or not all(is_numeric(some[own]) for own in some):
        return False
    value, one, other = np.log(some.where(np.isfinite(some) & (some > 0)).dropna().to_numpy(float)).T
    gaps = (value - one - other, value - one + other, value + one - other)
    return len(value) > _FEW_LABELS and min(map(np.ptp, gaps)) < 0.01
