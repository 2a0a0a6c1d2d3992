"""The look of each group, which is the same in every figure of a report."""

from collections import Counter, defaultdict
from itertools import count

from sweepstats.report.figures.style import MOST_COLOURS, Look, nth_look
from sweepstats.tables.answers import CURVES
from sweepstats.tables.models import GROUP_EFFECTS
from sweepstats.tables.results import Results


def group_looks(results: Results, group: str) -> dict[str, Look]:
    """A look for each level that is ever shown among few enough others to be told apart by colour.

    The levels that are shown most often take the first and clearest colours. Once those run out, a level
    takes the first look that none of the levels drawn beside it has.
    """
    beside: dict[str, set[str]] = defaultdict(set)
    shown = Counter[str]()
    for table, column in ((CURVES, "group_level"), (GROUP_EFFECTS, "level")):
        rows = results[table][["analysis", "stratum", "group", column]]
        rows = rows[rows["group"] == group].drop_duplicates()
        names = rows[column].to_numpy()
        for at in rows.groupby(["analysis", "stratum"], sort=False).indices.values():
            for name in names[at] if len(at) <= MOST_COLOURS else ():
                beside[name].update(names[at])
                shown[name] += 1
    chosen: dict[str, int] = {}
    for turn, name in enumerate(sorted(beside, key=lambda name: (-shown[name], name))):
        taken = {chosen.get(other) for other in beside[name]}
        chosen[name] = turn if turn < MOST_COLOURS else next(i for i in count() if i not in taken)
    return {name: nth_look(index) for name, index in chosen.items()}
