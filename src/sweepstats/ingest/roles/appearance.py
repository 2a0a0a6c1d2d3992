"""What one column is on its own: as declared, or by the look of its values and its name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from sweepstats.arrays import Floats
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.credentials import is_email
from sweepstats.ingest.goals import is_generic
from sweepstats.ingest.measured import are_round, is_counter
from sweepstats.ingest.reasons import UNKNOWN, Basis, Reason, holds
from sweepstats.ingest.roles.structure import FILLED
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.status import is_status
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind
from sweepstats.strings import STR

# Alternatives are in one group, as pandas 2.2 anchors only the first and the last of them.
_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?([T _].*)?|([0-3]?\d[-/.]){2}\d{2,4}( .*)?|\d+:\d\d:\d\d(\.\d+)?"
_DATE += r"|20\d{6}[-_T]\d{4,6}|\d{4}-\d\d-\d\d\W+\d{4}-\d\d-\d\d)"
_PATH = r"(/|~/|[A-Za-z]:\\|\w+://|.+\.(pt|pth|ckpt|h5|keras|pkl|joblib|safetensors|png|log)$)"
_HASH = re.compile(r"(\w+[:_-])?([0-9a-f]{6,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})", re.IGNORECASE)
_HISTORY = r"(?:\[.*\.\d{4,}.*,.*\]|\[?(?:-?\d*\.\d[\de-]*[,; ] ?){6}.*|-?\d*\.\d{6,};.*)"
_SEVERAL_NUMBERS = r"-?[\d.]+%?(?:[ /:;]+-?[\d.]+%?)+"
_OUTPUTS = {"out", "output", "log", "save", "result", "results", "cache", "checkpoint", "ckpt", "metrics"}
_LONG_TEXT, _WORDS_OF_A_SENTENCE = 150, 7
_MANY = 15
_BY_NAME = Reason("its name says so")


class Verdict(NamedTuple):
    kind: Kind | None
    """None if nothing is known yet."""
    reason: Reason
    is_final: bool = True
    """False if it rests on the name alone, so that the table's structure may overrule it."""


def judge(name: str, values: pd.Series, rows: Rows) -> Verdict:
    """`values` are a sample of the column, without blanks."""
    declared = rows.kinds.get(name)
    section, _, short = name.rpartition(".")
    named = (section not in vocab.SETTING_SECTIONS and vocab.kind_of(name)) or vocab.kind_of(short)
    source = rows.reasons.get(name) or _declaration(rows)
    if declared is Kind.STATUS and not is_status(values):
        return Verdict(Kind.OUTCOME, source)
    if declared is Kind.LOGGED or (declared is Kind.OUTCOME and name not in rows.reasons):
        return _logged(name, values, rows, source)
    if declared is Kind.SETTING and named is Kind.REPLICATE and name not in rows.reasons:
        return Verdict(named, _BY_NAME)
    if declared is Kind.SCORE and not is_numeric(values) and name not in {*rows.problems, *rows.reasons}:
        return Verdict(Kind.OUTCOME, source)
    if declared and declared is not Kind.INPUT:
        return Verdict(declared, source)
    # A `state` may also be Oklahoma.
    if named is Kind.STATUS and is_status(values, share=0.5 if name.casefold() == "state" else 0):
        return Verdict(named, holds("the states of runs"))
    if named is Kind.STATUS:
        named = None if name.casefold() == "state" else Kind.OUTCOME
    if is_numeric(values):
        found = _of_numbers(name, np.unique(values), named)
    else:
        found = _of_labels(name, pd.Series(values.unique()[:200], dtype=STR), named, rows)
    is_input = found.kind in (None, Kind.SETTING, Kind.SCORE, Kind.OUTCOME, Kind.CHECKPOINT)
    # A file that several runs were given is their input. Each run has an output of its own.
    is_input |= _is_input_file(name) and not is_numeric(values) and values.nunique() <= FILLED * len(values)
    if declared and (is_input or name in {"metric", "split"}):
        return Verdict(Kind.SETTING, source)
    return found


def _declaration(rows: Rows) -> Reason:
    if rows.tracker:
        return Reason(f"declared by {rows.tracker}", Basis.TRACKER)
    return Reason("declared by the layout of the file")


def _is_input_file(name: str) -> bool:
    parts = vocab.words(name)
    return parts[-1:] in (("file",), ("path",)) and not _OUTPUTS & set(parts)


def _logged(name: str, values: pd.Series, rows: Rows, source: Reason) -> Verdict:
    named = vocab.kind_of(name) or vocab.kind_of(name.rpartition("/")[2])
    if named in (Kind.PRIVATE, Kind.BOOKKEEPING):
        return Verdict(named, _BY_NAME)
    is_internal = name.startswith(("_", "system/", "system.", "gradients/", "parameters/"))
    may_be_score = rows.kinds[name] is Kind.LOGGED and named in (None, Kind.SCORE) and not is_internal
    is_score = may_be_score and (is_numeric(values) or name in rows.problems)
    return Verdict(Kind.SCORE if is_score else Kind.OUTCOME, source)


def _of_numbers(name: str, levels: Floats, named: Kind | None) -> Verdict:
    plain = name.casefold()
    if named is None and len(levels) > 3 and not are_round(levels):
        if 1e9 < levels[0] <= levels[-1] < min(2.5e9, levels[0] + 1e8):
            return Verdict(Kind.BOOKKEEPING, holds("timestamps"))
        lowest = 1e5 if len(levels) < _MANY else 1e3
        if lowest < levels[0] <= levels[-1] < 1.25 * levels[0] and not (levels % 1).any():
            return Verdict(Kind.NAME, holds("serial numbers"))
    if plain == "precision" and set(levels) <= {4, 8, 16, 32, 64}:
        return Verdict(Kind.SETTING, holds("widths in bits"))
    if plain == "split":
        named = Kind.REPLICATE if is_counter(levels) else Kind.SETTING
    elif plain in {"func", "function"} and not (levels % 1).any():
        named = Kind.GROUP  # a benchmark's test functions
    elif "".join(vocab.words(name)) == "kfold" and not is_counter(levels):
        named = Kind.SETTING  # the number of folds
    elif plain == "metric":
        named = Kind.SCORE
    elif vocab.needs_labels(name) or (named is Kind.GROUP and (levels % 1 > 0).any()):
        named = None  # drop_path, hidden_node
    elif plain == "step" and len(levels) > 2 and levels[-1] <= 1 and not np.allclose(np.diff(levels, 2), 0):
        named = Kind.SETTING  # a step size
    return _by_name(named)


def _of_labels(name: str, labels: pd.Series, named: Kind | None, rows: Rows) -> Verdict:
    if named in (None, Kind.NAME, Kind.BOOKKEEPING) and _are_hashes(labels):
        return Verdict(Kind.NAME, holds("hashes"))
    if name in rows.problems or labels.empty or named is Kind.PRIVATE:
        return _by_name(named)
    are_words = labels.str.fullmatch(r"\D{2,}").all()
    if named is Kind.PER and labels.str.lower().isin(["true", "false"]).all():
        named = None
    if named is Kind.CHECKPOINT or (are_words and name.casefold() in {"rep", "restart"}):
        named = None  # what counts steps or repeats holds numbers, unlike a `checkpoint` of bert-base
    if all(map(is_email, labels)):
        return Verdict(Kind.PRIVATE, holds("e-mail addresses"))
    if named in (None, Kind.SETTING, Kind.BOOKKEEPING) and labels.str.fullmatch(_DATE).all():
        return Verdict(Kind.BOOKKEEPING, holds("dates or times"), is_final=named is not Kind.SETTING)
    if named in (None, Kind.OUTCOME) and labels.str.match(_PATH).all():
        return Verdict(Kind.BOOKKEEPING, holds("paths or addresses"), is_final=False)
    if named is Kind.NAME and known_labels.are_drawn(labels):
        return Verdict(Kind.NAME, holds("names that a tracker drew"))
    is_history = labels.str.fullmatch(_HISTORY).mean() > 0.5 and (
        named is not Kind.SETTING or vocab.metrics_in(name) or labels.str.count(",").median() > 5
    )
    may_be_scores = named is Kind.SCORE or (
        named is None and len(labels) > _MANY and labels.str.contains(".", regex=False).all()
    )
    if is_history or (may_be_scores and labels.str.fullmatch(_SEVERAL_NUMBERS).all()):
        return Verdict(Kind.OUTCOME, holds("lists of measurements"))
    if named is None and all(map(known_labels.DATA_FILE.fullmatch, labels)):
        return Verdict(Kind.GROUP, Reason("each label is a file of data"))
    may_be_splits = named in (None, Kind.GROUP) or name.casefold() in {"mode", "type"}
    if may_be_splits and labels.str.lower().isin(vocab.SPLITS - {"tr"}).all():
        return Verdict(Kind.PER, Reason("each label is a split of the data"))
    if name.casefold() in vocab.SETTING_SECTIONS:
        named = named or Kind.SETTING
    are_sentences = len(labels) > _MANY and labels.str.count(" ").median() >= _WORDS_OF_A_SENTENCE
    if named in (None, Kind.SCORE) and (are_sentences or labels.str.len().median() > _LONG_TEXT):
        return Verdict(Kind.BOOKKEEPING, holds("long texts"), is_final=False)
    if named is Kind.SCORE:  # `loss` is also a setting, as in loss = focal
        named = Kind.OUTCOME if labels.str.lower().isin(["true", "false"]).all() else Kind.SETTING
    elif name.casefold() == "metric" and _is_a_choice_of_metric(labels, rows.data):
        named = Kind.SETTING
    elif (
        named in (None, Kind.NAME)
        and labels.map(vocab.words).map(len).median() <= 3
        and (group := known_labels.group_name(_own_words(labels) if named else labels))
    ):
        return Verdict(Kind.GROUP, Reason(f"each label is a {group}"))
    return _by_name(named)


def _own_words(labels: pd.Series) -> list[str]:
    """Runs named `vit_cifar10` and `mlp_cifar10` are no datasets."""
    parts = list(map(vocab.words, labels))
    shared = set(parts[0]).intersection(*parts)
    return [" ".join(word for word in own if word not in shared) for own in parts] if shared else list(labels)


def _is_a_choice_of_metric(labels: pd.Series, columns: Iterable[str]) -> bool:
    """Whether `metric` is a setting, such as a distance, or else says what a bare `score` is."""
    if Kind.SCORE in map(vocab.kind_of, labels):
        return False
    is_bare = all(is_generic(name) for name in columns if vocab.kind_of(name) is Kind.SCORE)
    return not is_bare or labels.str.lower().isin(vocab.DISTANCES).any()


def _are_hashes(labels: pd.Series) -> bool:
    """Hexadecimal, or else random letters and digits of one length, as Weights & Biases draws for an id."""
    if labels.empty or not labels.str.contains(r"[A-Za-z]").any() or not labels.str.contains(r"\d").any():
        return False
    if all(map(_HASH.fullmatch, labels)):
        return True
    if (
        len(labels) < 6
        or labels.str.len().nunique() > 1
        or not labels.str.fullmatch(r"[A-Za-z0-9]{6,}").all()
    ):
        return False
    return all(len(set(place)) > min(len(labels), 20) / 2 for place in zip(*labels, strict=True))


def _by_name(kind: Kind | None) -> Verdict:
    is_open = kind in (None, Kind.SETTING, Kind.SCORE, Kind.OUTCOME, Kind.BOOKKEEPING, Kind.NAME)
    return Verdict(kind, _BY_NAME if kind else UNKNOWN, is_final=not is_open)
