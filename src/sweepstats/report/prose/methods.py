"""The paper's methods paragraph, and its answers to the ACL and NeurIPS checklists."""

from collections import Counter
from collections.abc import Sequence
from math import isfinite

from sweepstats import wording
from sweepstats.report import numbers
from sweepstats.report.document import Block, Paragraph, Section, Text, code, join, say, text
from sweepstats.report.prose import design, limits
from sweepstats.report.prose.references import cite
from sweepstats.report.sheets import further
from sweepstats.report.study import POOLED, Model, Study, Task
from sweepstats.tables.answers import EFFECTS, GROUP_TESTS, MODEL_TERMS
from sweepstats.tables.design import SCALES
from sweepstats.tables.inputs import EXCLUDED

_MODELS = {
    "lm": "a linear regression",
    "glm": "a generalized linear model",
    "lmer": "a linear mixed-effects model",
    "glmer": "a generalized linear mixed-effects model",
}
_NUMERICAL = ("numpy", "scipy", "pandas", "statsmodels")


def methods(study: Study) -> list[Block]:
    """One paragraph when there is one analysis; else one for the sweep and one for each analysis."""
    analyses = {
        name: _analysis(tasks) for name, tasks in study.analyses.items() if any(t.models for t in tasks)
    }
    opening = join([search(study), exclusions(study)])
    closing = join([*further.methods(study), f"The analysis was run with {versions(study)}."])
    if len(analyses) == 1:
        return [Paragraph(join([opening, *analyses.values(), closing]))]
    each = [Paragraph(words, f"Analysis {name}") for name, words in analyses.items()]
    return [Paragraph(join([opening, closing])), *each]


def search(study: Study) -> Text:
    """What was swept, and how many runs that made."""
    tasks = next(iter(study.analyses.values()))
    roles = tasks[0].roles
    swept = [f"{factor} ({levels})" for factor, levels in design.levels(tasks).items()] or roles.factors
    each = f" for each of {len(tasks)} tasks ({wording.listing(roles.per)})" if len(tasks) > 1 else ""
    sentences = [f"We varied {wording.listing(swept, 40)} over {design.runs(tasks)}{each}."]
    clauses = [f"scored on each {wording.listing(roles.groups)}"] if roles.groups else []
    clauses += [f"repeated with each {roles.replicate}"] if roles.replicate else []
    if clauses:
        sentences.append(f"A run is one combination of settings, {' and '.join(clauses)}.")
    return join(sentences)


def exclusions(study: Study, reasons: bool = True) -> Text:
    counts = Counter(reason for (reason,) in study.values(EXCLUDED, (), "reason"))
    kept = numbers.whole(study.results.provenance.get("n_scores", float("nan")), ("scores",))
    if not counts:
        return say("All {} were kept.", join([kept, "scores"]))
    why = [f"{reason.rstrip('.')}: {amount:,}" for reason, amount in counts.most_common(4)]
    rest = counts.total() - sum(amount for _, amount in counts.most_common(4))
    listed = f" ({'; '.join(why + [f'other reasons: {rest:,}'] * bool(rest))})" if reasons else ""
    left = numbers.whole(counts.total(), ("excluded",))
    return say("Of the scores read, {} were kept and {} excluded{}.", kept or "the rest", left, listed)


def versions(study: Study) -> str:
    record = study.results.provenance
    packages = [
        f"{name} {version}" for name, version in record.get("packages", {}).items() if name in _NUMERICAL
    ]
    support = ", ".join(([f"Python {record['python']}"] if "python" in record else []) + packages)
    return f"sweepstats {record.get('version', '')}".strip() + (f" ({support})" if support else "")


def _analysis(tasks: Sequence[Task]) -> Text:
    models = [task.models[0] for task in tasks if task.models]
    first, study, analysis = models[0], tasks[0].study, tasks[0].analysis
    fit = first.fit
    kind = _MODELS.get(fit.model, f"this {fit.model} model ({fit.method})")
    family = "" if fit.family in ("gaussian", "") else f" of the {fit.family.replace('_', ' ')} family"
    source = text(" ", cite("bates2015lme4")) if fit.model in ("lmer", "glmer") else ""
    varied = len({model.fit.formula for model in models}) > 1
    where = study.setting(analysis, "where")
    units = [
        f"{row.factor} {row.unit}" for row in study.rows(SCALES, analysis) if row.unit not in ("", "per unit")
    ]
    split = any(model.fit.subset != POOLED for task in tasks for model in task.models)
    return join(
        [
            say("We used the scores with {}.", code(where)) if where else "",
            say(
                "{} fitted {}{}{}{}{}: {}.",
                "For each task we" if len(tasks) > 1 else "We",
                kind,
                family,
                source,
                f" by {fit.method}" if fit.method and fit.model in _MODELS else "",
                f", with terms that suit the task's runs; for {first.task.stratum}" if varied else "",
                code(fit.formula),
            ),
            "Its terms were chosen from the design of the sweep." if fit.automatic else "",
            say("Our conclusions follow a second model, built from the design: {}.", code(fit.design_formula))
            if not first.is_its_own_design
            else "",
            *_adjustments(models),
            f"Slopes are given for {wording.listing(units, 40)}." if units else "",
            _inference(first),
            "As some combinations were not run, we also fitted the largest complete sub-grids, "
            "which need not assume that the factors' effects add up." * split,
            say("Tests for single groups are Holm-adjusted {}.", cite("holm1979simple"))
            if any(model.rows(GROUP_TESTS) for model in models)
            else "",
            limits.reach(tasks, "Our conclusions"),
        ]
    )


def _adjustments(models: Sequence[Model]) -> list[str]:
    """What the design's model did to the scores, which its formula does not show."""
    made = {
        "standardized within each group": [model.standardized for model in models],
        "weighted by their group's noise": [
            any(row.term == "weights" and row.kept for row in model.rows(MODEL_TERMS)) for model in models
        ],
    }
    return [
        f"Scores were {what}{'' if all(where) else f' in {sum(where)} of the tasks'}."
        for what, where in made.items()
        if any(where)
    ]


def _inference(model: Model) -> Text:
    study, analysis = model.task.study, model.task.analysis
    if model.fit.model not in _MODELS:
        return ()
    if model.fit.model == "glmer":
        return text(
            "Intervals are 95% Wald confidence intervals, with approximate small-sample degrees of freedom."
        )
    if model.fit.model != "lmer":
        errors = {"robust": "heteroskedasticity-robust", "cluster": "cluster-robust"}.get(
            study.setting(analysis, "errors")
        )
        return text(
            "Intervals are 95% Wald confidence intervals",
            f", with {errors} standard errors." if errors else ".",
        )
    method = (
        say("Kenward-Roger's method {}", cite("halekoh2014pbkrtest"))
        if study.setting(analysis, "df") == "kenward-roger"
        else say(
            "Satterthwaite's degrees of freedom {}",
            cite("satterthwaite1946approximate", "kuznetsova2017lmertest"),
        )
    )
    return say("Intervals are 95% confidence intervals; they and the two-sided tests use {}.", method)


def captured(model: Model) -> Text:
    """Which sources of variation the intervals allow for, and which they cannot."""
    roles = model.roles
    sources = ["the scatter between runs around the fitted effects"]
    sources += [f"the variation between repeats ({roles.replicate})"] if roles.replicate else []
    sources += [f"the variation from one {group} to another" for group in model.random_groups]
    missing = (
        "" if roles.replicate else " No seed is recorded, so seed noise is not told apart from that scatter."
    )
    return text(
        f"The intervals capture {wording.listing(sources)}.{missing} "
        "They do not capture the sampling of the test set or anything else that the sweep held fixed."
    )


def checklists(study: Study) -> list[Block]:
    tasks = study.analyses[study.leading[0]]
    model = next(task.models[0] for task in tasks if task.models)
    noise = "normal" if model.fit.family == "gaussian" else model.fit.family.replace("_", " ")
    assumptions = f"The model assumes {noise} noise" + (
        " and normal random effects." if "|" in model.design_formula else "."
    )
    estimates = "We report model estimates from all kept scores, not a best or a single run."
    intervals = join([estimates, _inference(model), captured(model), assumptions])
    setup = join([search(study), exclusions(study), _best(tasks)])
    software = text(f"The statistics were computed with {versions(study)}.")
    bounds = join(limits.cannot_tell(tasks))
    rerun = text("The script reproduce.R refits the reported models in R from the exported scores.")
    acl = {
        "A1 Limitations": bounds,
        "C2 Experimental setup and hyperparameter search": setup,
        "C3 Descriptive statistics": intervals,
        "C4 Packages": software,
    }
    neurips = {
        "Limitations": bounds,
        "Experimental result reproducibility": join([software, rerun]),
        "Experimental setting and details": setup,
        "Experiment statistical significance": intervals,
    }
    return [
        Section(title, [Paragraph(answer, question) for question, answer in answers.items()])
        for title, answers in (("ACL Responsible NLP checklist", acl), ("NeurIPS paper checklist", neurips))
    ]


def _best(tasks: Sequence[Task]) -> Text:
    """The best value of each factor that has a clear effect, when there is a single task."""
    best = []
    for model in tasks[0].models[:1] if len(tasks) == 1 else []:
        for effect in model.rows(EFFECTS):
            if effect.shape == "curved" and isfinite(effect.optimum):
                best.append(say("{} near {}", effect.factor, numbers.setting(effect.optimum)))
            elif isfinite(effect.estimate) and effect.p_value < numbers.LEVEL:
                later = (effect.estimate > 0) == (model.roles.goal == "max")
                best.append(text(f"{effect.factor} {effect.to_level if later else effect.from_level}"))
    return say("Within the swept ranges, the model favours {}.", join(best, ", ")) if best else ()
