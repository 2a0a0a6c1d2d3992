"""The settings that only restate the others, or go with the groups."""

from sweepstats.ingest import vocabulary as vocab
from sweepstats.ingest.kinds import determine
from sweepstats.ingest.reasons import Basis, Reason, follows_from
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.values import is_numeric

_FEW_LABELS = 5


def redundant(rows: Rows, names: list[str], strata: list[str], replicate: str | None) -> dict[str, Reason]:
    """The settings that only describe a group, such as its amount of data, or restate others; and why."""
    data = rows.data
    found = {name: follows_from(*strata) for name in names if strata and determine(data, strata, [name])}
    found = found if len(found) < len(names) else {}
    if method := _tuned_for_each_group(rows, [name for name in names if name not in found], strata):
        why = follows_from(method, *strata)
        return {name: why for name in names if name != method} | found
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
