"""The opening of the report: what was assumed, the answers, and what the sweep cannot tell."""

from collections import defaultdict
from collections.abc import Sequence

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Text, Words, join, say, strong, text
from sweepstats.report.prose import effects
from sweepstats.report.sheets.further import summaries
from sweepstats.report.study import POOLED, Model, Row, Study, Task, titles
from sweepstats.roles import Roles
from sweepstats.tables.answers import EFFECTS, INTERACTIONS
from sweepstats.tables.checks import DIAGNOSTICS
from sweepstats.tables.design import FINDINGS
from sweepstats.tables.inputs import ASSUMPTIONS
from sweepstats.tables.models import FACTOR_TESTS
from sweepstats.tables.verdicts import ROBUSTNESS

SEVERITIES = ["problem", "warning", "note"]


def assumed(roles: Roles) -> Text:
    clauses = [
        say(
            "The outcome is {} ({} is better)",
            strong(roles.response),
            "higher" if roles.goal == "max" else "lower",
        ),
        *(
            say(template, strong(wording.listing(filter(None, columns), 30)))
            for template, columns in (
                ("the sweep varied {}", roles.factors),
                ("each run is scored by {}", roles.groups),
                ("repeats differ by {}", [roles.replicate]),
                ("each {} is analysed separately", roles.per),
            )
            if any(columns)
        ),
    ]
    return text(join(clauses, "; "), ".")


def tidied(study: Study) -> list[str]:
    """What else was assumed while reading. The guessed roles are already in `assumed`."""
    return [row.message for row in study.rows(ASSUMPTIONS) if row.topic != "guessed"]


def answers(tasks: Sequence[Task]) -> list[Text]:
    """One analysis's answers: in full for a single task, and as a tally over several."""
    models = [task.models[0] for task in tasks if task.models]
    by_factor: dict[str, list[tuple[Model, Row]]] = defaultdict(list)
    for model in models:
        for effect in model.rows(EFFECTS):
            by_factor[effect.factor].append((model, effect))
    if len(models) > 1 and by_factor:
        return [*(_tally(factor, found) for factor, found in by_factor.items()), *_summaries(tasks)]
    only = [text(f"These answers are for {models[0].task.stratum}.")] if models and len(tasks) > 1 else []
    return [*only, *(task_answers(models[0]) if models else [])]


def task_answers(model: Model) -> list[Text]:
    pairs = [f"{r.factor} depends on {r.other}" for r in model.rows(INTERACTIONS) if r.p_holm < numbers.LEVEL]
    further = summaries(model)
    sentences: list[Words] = [
        "" if model.fit.subset == POOLED else f"These answers are for sub-grid {model.fit.subset} only.",
        *(effects.answers(model) if model.rows(EFFECTS) or not further else []),
        f"The factors do not simply add up: the effect of {wording.listing(pairs, 3)}. "
        "The effects above are averages over the other factors." * bool(pairs),
        *further,
        model.fit.note,
    ]
    return [text(words) for words in sentences if words]


def other_answers(study: Study) -> list[Text]:
    """What the analyses that do not lead have to add."""
    found = []
    for name, tasks in study.analyses.items():
        if name in study.leading:
            continue
        found += _summaries(tasks)
        models = [task.models[0] for task in tasks if task.models]
        disputed = [
            row.factor for model in models for row in model.rows(EFFECTS) if effects.dissent(model, row)
        ]
        disputed += [
            row.factor for model in models for row in model.rows(FACTOR_TESTS) if effects.disagree(row)
        ]
        if disputed:
            factors = wording.listing(dict.fromkeys(disputed))
            verdict = "the formula as written and the test that allows for how the runs were made disagree"
            found.append(say("{} About {}, {}.", strong(f"{name}."), factors, verdict))
    return found


def _summaries(tasks: Sequence[Task], most: int = 2) -> list[Text]:
    """What the further tables say about the first few tasks."""
    said = [(task, summaries(model)) for task in tasks for model in task.models[:1]]
    return [join([strong(f"{task.title}."), *sentences]) for task, sentences in said[:most] if sentences]


def _tally(factor: str, found: Sequence[tuple[Model, Row]]) -> Text:
    response, groups = found[0][0].subject, wording.listing(found[0][0].roles.groups, last="or")
    claims = {
        "raised": f"increasing it raised {response}",
        "lowered": f"increasing it lowered {response}",
        "mattered": "the choice mattered",
        "curved": "its effect is curved",
        "for some": f"it mattered for at least one {groups}, but not clearly on average",
        "unclear": "it had no clear effect",
        "inseparable": "it cannot be separated from other factors",
        "unknown": "its effect could not be estimated",
    }
    by_verdict: dict[str, list[tuple[Model, Row]]] = {kind: [] for kind in claims}
    for model, effect in found:
        kind = effects.verdict(effect)
        for_some = kind == "unclear" and effects.matters_for_some(model, factor)
        by_verdict["for some" if for_some else kind].append((model, effect))
    sentences = [
        say(
            "In {}, {}{}.",
            _where([model for model, _ in some], len(found)),
            claims[kind],
            _example(kind, some),
        )
        for kind, some in by_verdict.items()
        if some
    ]
    if disputed := [model for model, effect in found if effects.dissent(model, effect)]:
        sentences.append(
            text(
                f"In {_where(disputed, len(found))} the formula as written says otherwise; "
                "these conclusions follow the test that allows for how the runs were made."
            )
        )
    return join([strong(f"{factor}."), *sentences])


def _where(models: Sequence[Model], total: int) -> str:
    if len(models) == total > 1:
        return "both tasks" if total == 2 else f"all {total} tasks"
    if len(models) <= 2:
        return wording.listing(model.task.stratum for model in models)
    return f"{len(models)} of {total} tasks"


def _example(kind: str, found: Sequence[tuple[Model, Row]]) -> Text:
    """The sizes behind a claim about several tasks."""
    if kind == "curved" and (peaks := [e.optimum for _, e in found if e.optimum == e.optimum]):
        ends = dict.fromkeys(numbers.setting(value) for value in (min(peaks), max(peaks)))
        where = "" if len(peaks) == len(found) else f" in {len(peaks)} of them"
        return say(", with the best value near {}{}", join(ends, " to "), where)
    if kind in ("for some", "inseparable", "unknown"):
        return ()
    if kind == "unclear":
        limits = [e.detectable for _, e in found if e.detectable < float("inf")]
        if not limits:
            return ()
        size = join([numbers.number(max(limits), digits=2), found[0][1].response_unit])
        return say(", though a change of up to {} could have been missed", size)
    known = sorted(
        (pair for pair in found if abs(pair[1].estimate) >= 0), key=lambda pair: abs(pair[1].estimate)
    )
    if not known:
        return ()
    model, effect = known[-1]
    shown = effects.change(model, effect)
    return say(
        "{}going from {} to {} changed it by {} (95% interval {})",
        f"; the largest change is in {model.task.stratum}, where " if len(known) > 1 else ": ",
        effect.from_level,
        effect.to_level,
        join([shown.value, effect.response_unit]),
        shown.interval,
    )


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


def limits(tasks: Sequence[Task], most: int = 3) -> list[Text]:
    """What the sweep cannot tell: the gravest findings, and the reach of the claims."""
    shown = [
        text(f"In {where}: " if where else "", finding.message)
        for finding, where in top_findings(tasks)
        if finding.severity != "note" and finding.kind != "few_groups"
    ][:most]
    if unfitted := [task for task in tasks if not task.models]:
        reason = unfitted[0].failures[0].status
        shown.insert(
            0, text(f"Nothing could be fitted for {titles(unfitted, tasks) or 'these runs'}: {reason}")
        )
    return [*shown, *_doubts(tasks), reach(tasks)]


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
