"""What the sweep cannot tell."""

from collections import defaultdict
from collections.abc import Sequence

from sweepstats import wording
from sweepstats.report.document import Text, text
from sweepstats.report.study import Row, Task, titles
from sweepstats.tables.checks import DIAGNOSTICS
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.verdicts import ROBUSTNESS

_MANY_TESTS = 10
SEVERITIES = ["problem", "warning", "note"]


def findings(tasks: Sequence[Task]) -> list[tuple[Row, str]]:
    """Each distinct finding, the gravest and commonest first, with its tasks unless that is all."""
    places: dict[str, list[Task]] = defaultdict(list)
    first: dict[str, Row] = {}
    for task in tasks:
        for finding in task.rows(FINDINGS):
            first.setdefault(finding.message, finding)
            places[finding.message].append(task)
    return [
        (finding, titles(places[finding.message], tasks))
        for finding in sorted(
            first.values(), key=lambda f: (SEVERITIES.index(f.severity), -len(places[f.message]))
        )
    ]


def top_findings(tasks: Sequence[Task]) -> list[tuple[Row, str]]:
    """The first finding of each kind."""
    kinds: dict[str, tuple[Row, str]] = {}
    for finding, where in findings(tasks):
        kinds.setdefault(finding.kind, (finding, where))
    return list(kinds.values())


def cannot_tell(tasks: Sequence[Task], most: int = 3) -> list[Text]:
    """The gravest findings, and the reach of the claims."""
    shown = [
        text(f"In {where}: " if where else "", _without_remedy(finding.message))
        for finding, where in top_findings(tasks)
        if finding.severity != "note" and finding.kind != "few_groups"
    ][:most]
    if unfitted := [task for task in tasks if not task.models]:
        reason = unfitted[0].failures[0].status
        shown.insert(
            0, text(f"Nothing could be fitted for {titles(unfitted, tasks) or 'these runs'}: {reason}")
        )
    if len(tasks) >= _MANY_TESTS:
        shown.append(
            text("Each task is tested alone: a factor that does nothing looks clear in about 1 in 20.")
        )
    return [*shown, *_doubts(tasks), reach(tasks)]


def _without_remedy(message: str) -> str:
    """A finding says what was seen, what it costs, and last what to do, which the design section keeps."""
    return message.rpartition(". ")[0] + "." if message.count(". ") >= 2 else message


def _doubts(tasks: Sequence[Task]) -> list[Text]:
    doubts = []
    fragile = [(task, row) for task in tasks for row in task.rows(ROBUSTNESS) if row.survives is False]
    if fragile:
        where = titles([task for task, _ in fragile], tasks)
        factors = wording.listing(dict.fromkeys(row.factor for _, row in fragile))
        variants = "; ".join(list(dict.fromkeys(row.variant or row.check for _, row in fragile))[:3])
        opening = f"In {where}, the" if where else "The"
        doubts.append(
            text(f"{opening} conclusion about {factors} does not hold in every other analysis ({variants}).")
        )
    failed = [
        (task, row)
        for task in tasks
        for model in task.models[:1]
        for row in model.rows(DIAGNOSTICS)
        if row.verdict == "problem"
    ]
    if failed:
        where = titles([task for task, _ in failed], tasks)
        checks = wording.listing(dict.fromkeys(row.check for _, row in failed), 4)
        doubts.append(
            text("Checks of the model found a problem", f" in {where}" if where else "", f": {checks}.")
        )
    return doubts


def reach(tasks: Sequence[Task], subject: str = "The answers") -> Text:
    """What the claims extend to."""
    models = [task.models[0] for task in tasks if task.models]
    fixed = [model for model in models if set(model.roles.groups) - set(model.random_groups)]
    sentences = [f"{subject} hold within the ranges that were swept."]
    if fixed:
        groups = dict.fromkeys(
            g for model in fixed for g in model.roles.groups if g not in model.random_groups
        )
        where = titles([model.task for model in fixed], [model.task for model in models])
        sentences.append(
            f"{f'In {where}, they' if where else 'They'} hold for these groups only: "
            f"the model says nothing about another {wording.listing(groups, last='or')}."
        )
    return text(" ".join(sentences))
