"""What to use, over several tasks."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sweepstats.report import labels
from sweepstats.report.document import Text, Words, join, listed, say, strong, text
from sweepstats.report.prose import choice
from sweepstats.report.prose.changes import CLEAR_ON_AVERAGE
from sweepstats.tables.results import Results, Row
from sweepstats.tables.selection import BASELINES, LEADERBOARD, METHODS
from sweepstats.tables.verdicts import Verdict


def brief(tasks: Sequence[Results]) -> list[Text]:
    best = join([_commonest_best(tasks), _against_baselines(tasks)])
    return [words for words in (_commonest_method(tasks), best, choice.edges(tasks)) if words]


def _commonest_best(tasks: Sequence[Results]) -> Text:
    """The configuration that is best, or not clearly worse than the best, in the most tasks."""
    won: dict[str, list[Results]] = defaultdict(list)
    tied: Counter[str] = Counter()
    for task in tasks:
        for position, (name, close) in enumerate(task.values(LEADERBOARD, "settings", "tied")):
            if not position:
                won[name].append(task)
            if close or not position:
                tied[name] += 1
    if not won:
        return ()
    top = max(won, key=lambda name: (tied[name], len(won[name])))
    if tied[top] == 1:
        return text("Each task has a best configuration of its own, which the table by task gives.")
    first, more = won[top][0], tied[top] - len(won[top])
    where = "the rest" if tied[top] == len(tasks) else f"{more:,} more"
    close = f", and not clearly worse than the best in {where}" if more else ""
    return say(
        "The configuration {} is the best in {}{}.",
        strong(choice.described(first, choice.settings(first, LEADERBOARD, 1)[0])),
        labels.tasks(won[top]),
        close,
    )


def _commonest_method(tasks: Sequence[Results]) -> Text:
    won: dict[str, list[Results]] = defaultdict(list)
    for task in tasks:
        if top := task.first(METHODS):
            won[choice.method_name(task, top.method)].append(task)
    claims: list[Words] = [
        say("{} in {}", strong(name), labels.tasks(some, 2))
        for name, some in sorted(won.items(), key=lambda item: -len(item[1]))[:3]
    ]
    return say("With each method tuned, the top estimate is that of {}.", listed(claims)) if claims else ()


def _against_baselines(tasks: Sequence[Results]) -> Text:
    found: dict[str, list[tuple[Results, Row]]] = defaultdict(list)
    for task in tasks:
        for row in task.records(BASELINES):
            found[row.baseline].append((task, row))
    return join(_against(pairs) for pairs in list(found.values())[:2])


def _against(found: Sequence[tuple[Results, Row]]) -> Text:
    first, name = found[0][0], choice.baseline_name(found[0][0], found[0][1].baseline)
    ahead = [
        (task, row)
        for task, row in found
        if row.verdict in CLEAR_ON_AVERAGE and choice.is_better(task, row.estimate)
    ]
    if not ahead:
        return text(f"In no task is the best clearly better than {name}.")
    ahead.sort(key=lambda pair: abs(pair[1].corrected))
    ends = dict.fromkeys(
        say("{} ({})", choice.lead(*pair).value, labels.stratum(pair[0])) for pair in (ahead[0], ahead[-1])
    )
    many, wide = labels.group_noun(first)[1], [task for task, row in ahead if row.verdict == Verdict.CLEAR]
    narrow = len(wide) < len(ahead)
    claim = f"The best is clearly better than {name}{f' on the {many} scored' if narrow else ''}"
    extent = f"clear only in {labels.tasks(wide)}" if wide else "not clear"
    return join(
        [
            say(
                "{} in {}, with a difference of {}.",
                claim,
                labels.tasks([t for t, _ in ahead]),
                join(ends, " to "),
            ),
            f"For {many} in general that is {extent}." if narrow else "",
        ]
    )
