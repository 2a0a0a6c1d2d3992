"""Whether a label is a setting or what the models were scored on, and the question to ask if in doubt."""

import re
from collections.abc import Collection

import pandas as pd

from sweepstats.errors import Option, Question
from sweepstats.ingest import known_labels
from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import determine, some_rows
from sweepstats.ingest.roles.dependence import descriptions
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.roles import Roles

_NAMELESS = re.compile(r"(?i)(name|folder)(_\d)?")
"""Names that say nothing, as those given to a JSON file's keys or to folders."""
_EITHER = {"direction", "subset", "modality", "profile"}
"""As often what models were scored on as what they were trained with."""
_MANY_LABELS = 10
_MOST_BLANK = 1 / 3
_DOMINANT = 0.9
"""The share of the ranks' variance past which a label acts more like a dataset than like a setting."""


def question(rows: Rows, roles: Roles, settled: Collection[str]) -> Question | None:
    if roles.groups:
        return _about_blanks(rows, roles) or _about_lone_groups(rows, roles)
    return _about_factors(rows, roles, settled)


def _about_factors(rows: Rows, roles: Roles, settled: Collection[str]) -> Question | None:
    """An unknown label beside other settings, with many levels or the most say, may be a benchmark's task."""
    factors = list(roles.factors)
    if len(factors) < 2 or rows.tracker:
        return None
    some = some_rows(rows.data)
    shares = {name: _share_of_ranking(some[name], some[roles.response]) for name in factors}
    labels = [name for name in factors if not is_numeric(some[name])]
    nameless = [name for name in factors if _NAMELESS.fullmatch(name)]
    methods = [name for name in labels if vocab.is_method(name)]
    methods += [
        name
        for name in nameless
        if name in labels and known_labels.names_methods(some[name].dropna().unique())
    ]
    compares_methods = bool(methods) and len(factors) == 2
    for name, share in sorted(shares.items(), key=lambda pair: -pair[1]):
        is_nameless, is_label = name in nameless, name in labels
        if name in [*settled, *methods] or (is_label and vocab.kind_of(name) and not is_nameless):
            continue
        if not is_label and (vocab.lean(name) > 1 or not _only_numbers(some[name], some[roles.response])):
            continue
        is_likely = is_nameless and (share > 0.5 or compares_methods or (is_label and len(labels) > 1))
        has_say = share > 0.5 and (compares_methods or not is_label)
        has_say |= is_label and bool(methods) and share == max(shares.values()) > 0
        is_likely |= is_label and any(map(vocab.counts_examples, descriptions(rows, name)))
        is_likely |= is_label and name.casefold() in _EITHER
        is_likely |= has_say and some[name].nunique() > 2
        if is_likely or (is_label and some[name].nunique() >= _MANY_LABELS) or share > _DOMINANT:
            others = [other for other in factors if other != name]
            return Question(
                f'{rows.files}: is "{name}" what each model was scored on, like a dataset, or a setting?',
                [
                    Option("what models were scored on", {"factors": others, "groups": [name]}),
                    Option("a swept setting", {"factors": factors}),
                ],
            )
    return None


def _about_lone_groups(rows: Rows, roles: Roles) -> Question | None:
    """Models are compared within a group. A label that each configuration has to itself may be a setting."""
    data, factors = rows.data, list(roles.factors)
    for name in [name for name in roles.groups if not rows.is_declared(name)]:
        if determine(data, [name], factors) and not known_labels.group_name(
            map(str, data[name].unique()[:50])
        ):
            others = [other for other in roles.groups if other != name]
            return Question(
                f'{rows.files}: is "{name}" a setting, or what each model was scored on? Each of its levels '
                "has only one configuration.",
                [
                    Option("a swept setting", {"factors": [*factors, name], "groups": others}),
                    Option("what models were scored on", {"factors": factors, "groups": list(roles.groups)}),
                ],
            )
    return None


def _about_blanks(rows: Rows, roles: Roles) -> Question | None:
    """Scores without a group are left out. Many of them may be those of the main test set."""
    scored = rows.data[roles.response].notna()
    for name in roles.groups:
        blank = int((rows.data[name].isna() & scored).sum())
        if blank > _MOST_BLANK * scored.sum():
            others = [other for other in roles.groups if other != name]
            return Question(
                f'{rows.files}: "{name}" is blank for {blank:,} of {scored.sum():,} scores. Should they be '
                "left out? If they have a group of their own, write it into the file.",
                [
                    Option("leave them out", {"groups": list(roles.groups)}),
                    Option(
                        f'keep them, and ignore "{name}"', {"factors": list(roles.factors), "groups": others}
                    ),
                ],
            )
    return None


def _only_numbers(values: pd.Series, scores: pd.Series) -> bool:
    """Whether 1, 2, 3 … are no quantity: the score goes up and down by more than any one peak allows."""
    if values.dtype.kind != "i" or values.max() - values.min() > 3 * values.nunique():
        return False
    means = scores.rank().groupby(values).mean().dropna()
    return bool(means.diff().abs().sum() > 2 * (means.max() - means.min()))


def _share_of_ranking(labels: pd.Series, scores: pd.Series) -> float:
    ranks = scores.rank()
    if labels.value_counts().min() < 3 or not ranks.var() > 0:
        return 0
    return float(ranks.groupby(labels).transform("mean").var() / ranks.var())
