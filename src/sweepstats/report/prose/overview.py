"""The opening of the report: what was assumed, and the answers."""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Text, Words, join, say, strong, text
from sweepstats.report.prose import effects
from sweepstats.report.prose.formulas import disagree, dissent
from sweepstats.report.prose.groups import matters_for_some
from sweepstats.report.sheets.further import summaries
from sweepstats.report.study import POOLED, Model, Row, Study, Task
from sweepstats.roles import Roles
from sweepstats.tables.answers import EFFECTS, INTERACTIONS
from sweepstats.tables.inputs import ASSUMPTIONS
from sweepstats.tables.models import FACTOR_TESTS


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
        "The groups' scores differ widely in scale, so each is measured in its own standard deviations."
        * model.standardized,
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
        disputed = [row.factor for model in models for row in model.rows(EFFECTS) if dissent(model, row)]
        disputed += [row.factor for model in models for row in model.rows(FACTOR_TESTS) if disagree(row)]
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
        for_some = kind == "unclear" and matters_for_some(model, factor)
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
    if disputed := [model for model, effect in found if dissent(model, effect)]:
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
    if kind == "curved" and (peaks := [effect.optimum for _, effect in found if isfinite(effect.optimum)]):
        ends = dict.fromkeys(numbers.setting(value) for value in (min(peaks), max(peaks)))
        where = "" if len(peaks) == len(found) else f" in {len(peaks)} of them"
        return say(", with the best value near {}{}", join(ends, " to "), where)
    if kind == "unclear" and (limited := [effect for _, effect in found if isfinite(effect.detectable)]):
        widest = max(limited, key=lambda effect: effect.detectable)
        return say(", though a change of up to {} could have been missed", effects.detectable(widest))
    known = [(model, effect) for model, effect in found if isfinite(effect.estimate)]
    if kind not in effects.CLEAR or not known:
        return ()
    model, effect = max(known, key=lambda pair: abs(pair[1].estimate))
    return say(
        "{}going from {} to {} {}",
        f"; the largest change is in {model.task.stratum}, where " if len(known) > 1 else ": ",
        effect.from_level,
        effect.to_level,
        effects.moved(model, effect),
    )
