"""The settings that tell no two configurations apart, and only describe or restate the others."""

from collections.abc import Iterator

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import determine, of_kind, some_rows
from sweepstats.ingest.measured import is_odd
from sweepstats.ingest.reasons import Basis, Reason, follows_from
from sweepstats.ingest.roles.candidates import MOST_KEYS
from sweepstats.ingest.roles.structure import Structure
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric
from sweepstats.ingest.vocabulary import Kind

_FEW_LABELS = 5
_NEARLY_ALL = 0.9


def redundant(rows: Rows, names: list[str], strata: list[str], replicate: str | None) -> dict[str, Reason]:
    """The settings that only describe a group, such as its amount of data, or restate others; and why."""
    data = rows.data
    found = {name: follows_from(*strata) for name in names if strata and determine(data, strata, [name])}
    found = found if len(found) < len(names) else {}
    if method := _tuned_for_each_group(rows, [name for name in names if name not in found], strata):
        why = follows_from(method, *strata)
        return {name: why for name in names if name != method} | found
    found |= _descriptions_of_models(rows, [name for name in names if name not in found])
    context = [*strata, *([replicate] if replicate else [])]
    filled = [name for name in names if not is_numeric(data[name]) and data[name].notna().all()]
    for name in names[::-1]:
        others = [other for other in names if other != name and other not in found]
        labels = [other for other in filled if other != name and other not in found]
        if name not in found and others and (reason := _restatement(rows, name, others, labels, context)):
            found[name] = reason
    return found


def _tuned_for_each_group(rows: Rows, names: list[str], strata: list[str]) -> str | None:
    """The label of methods that each have one configuration for each dataset, and not the same one."""
    data = rows.data
    for name in names if strata and len(names) > 2 else ():
        if not is_numeric(data[name]) and determine(data, [name, *strata], names):
            is_method = data[name].notna().all() and vocab.lean(name) > 1
            if is_method and not determine(data, [name], names):
                return name
    return None


def _descriptions_of_models(rows: Rows, names: list[str]) -> dict[str, Reason]:
    """What a model's name fixes, as its depth, unless that was trained with or varies on its own."""
    data = rows.data
    for model in [name for name in names if vocab.is_model(name) and not is_numeric(data[name])]:
        fixed = [name for name in names if vocab.lean(name) < 2 and determine(data, [model], [name])]
        fixed = [name for name in fixed if name != model]
        if data[model].notna().all() and not data[model].is_unique and not Structure(rows).grid(fixed)[1:]:
            return dict.fromkeys(fixed, follows_from(model))
    return {}


def _restatement(
    rows: Rows, name: str, others: list[str], labels: list[str], context: list[str]
) -> Reason | None:
    """A second copy of a setting, or a label made up from the settings.

    `labels`: those of `others` that hold text in every row.
    """
    data, parts = rows.data, set(vocab.words(name))
    akin = [other for other in others if parts > set(vocab.words(other))]
    for other in others if rows.tracker else akin:
        if data[name].equals(data[other]):
            return Reason(f'it is a copy of "{other}"', Basis.DERIVED)
    for other in labels if 2 * data[name].count() < len(data) else ():
        if determine(data, [other], [name]):
            return follows_from(other)  # a table of models, each with its own best settings
    for other in () if is_numeric(data[name]) else akin:  # `model_name` beside `model`
        is_twin = determine(data, [other], [name]) and determine(data, [name], [other])
        if is_twin and not is_numeric(data[other]):
            return Reason(f'it is another name for "{other}"', Basis.DERIVED)
    is_a_title = "path" in parts or parts == {"config", "name"}
    if is_numeric(data[name]) or (not is_a_title and len(rows.labels(name)) <= _FEW_LABELS):
        return None
    if not determine(data, [name], others):
        return None
    is_generic = vocab.kind_of(name) is None or bool({"name", "path"} & parts)
    is_fixed = (len(others) > 1 or is_generic) and determine(data, [*others, *context], [name])
    return Reason("it names each combination of the settings", Basis.DERIVED) if is_fixed else None


def descriptions(
    rows: Rows, settings: list[str], unsure: list[str], context: list[str], response: str
) -> dict[str, Reason]:
    """Those of the settings and of the `unsure` columns that the design fixes, the least credible first.

    `context`: the groups, strata, replicate and checkpoint. A usual hyperparameter always stays, and so does
    one that looks set and is tied to another: that is a confounded design, which the audit reports.
    """
    strata = [name for name in context if rows.kinds[name] in (Kind.GROUP, Kind.PER)]
    table, some, found = Structure(rows), some_rows(rows.data), {}
    planned = [name for name in settings if not is_numeric(some[name]) or not is_odd(some[name].to_numpy())]

    measured = [
        own for own in of_kind(rows, Kind.SCORE, Kind.OUTCOME) if vocab.kind_of(own) is rows.kinds[own]
    ]
    results = [rows.position(own) for own in [response, *measured[:MOST_KEYS]]]

    def looks_set(name: str) -> bool:
        if is_numeric(some[name]):
            return name in planned and not (vocab.is_tally(name) or vocab.is_size(name))
        return not any(rows.position(settings[0]) < at < rows.position(name) for at in results)

    def keys(name: str, others: list[str]) -> Iterator[list[str]]:
        """The sets of columns that would fix it by design. Random draws fix any column by chance."""
        labels = [own for own in others if not is_numeric(some[own]) and not some[own].hasnans]
        for label in labels:
            is_whole = vocab.is_method(label) or table.count(label) > table.count(name)
            fixed = [own for own in [name, *others] if own != label and table.determines([label], own)]
            if table.grid(fixed)[1:] or (name in fixed and not is_whole):
                continue
            yield from ([label], [label, *strata])
            if is_whole and table.count(label) >= _NEARLY_ALL * table.count(name, *others):
                yield others  # a leaderboard that has a few of its models twice
        if name in unsure and vocab.lean(name) < 0:
            yield [*others, *context]
        if not looks_set(name):
            yield from ([label, *context] for label in labels)
            if len(grid := table.grid([*context, *others])) > 1:
                yield grid

    suspects = [name for name in {*settings, *unsure} if vocab.lean(name) < 2 and not rows.is_declared(name)]
    for name in sorted(suspects, key=lambda own: (looks_set(own), -rows.position(own))) if settings else ():
        others = [own for own in planned if own != name and own not in found][:MOST_KEYS]
        if others and (key := next((own for own in keys(name, others) if table.determines(own, name)), None)):
            found[name] = follows_from(*key)
    return found
