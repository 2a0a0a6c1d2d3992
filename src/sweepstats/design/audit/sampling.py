"""How the scores were gathered: on which groups, and from how many trained models."""

from collections.abc import Iterator, Mapping

import numpy as np

from sweepstats import wording
from sweepstats.arrays import Ints
from sweepstats.design import runs
from sweepstats.design.audit.findings import Finding
from sweepstats.design.design import FEWEST_RANDOM_LEVELS, Design


def group_findings(design: Design) -> Iterator[Finding]:
    data, roles = design.data, design.roles
    numbered = {name: runs.levels(data[name]) for name in roles.groups}
    for name, (group, labels) in numbered.items():
        if len(labels) < 2:
            continue
        if len(labels) < FEWEST_RANDOM_LEVELS:
            yield Finding(
                "few_groups",
                "warning",
                [name],
                f"{name} has only {len(labels)} levels ({wording.listing(labels)}), too few to learn how "
                f"effects vary from one to the next. Conclusions hold for these {len(labels)} only. To "
                f"claim more, score the same models on at least {FEWEST_RANDOM_LEVELS}.",
            )
        nested = list(_nested(name, group, design, {other: codes for other, (codes, _) in numbered.items()}))
        yield from nested
        if not any(finding.severity == "warning" for finding in nested):
            yield from _partial(name, group, labels, design)


def shared_run(design: Design) -> Iterator[Finding]:
    data, roles = design.data, design.roles
    checkpoints = [f.name for f in design.varying if f.name == roles.checkpoint]
    folds = [roles.replicate] if roles.replicate and roles.paired else []
    trained = [f.codes for f in design.varying if f.name != roles.checkpoint]
    model = runs.combine(trained, design.n_configurations)[design.configuration]
    n_runs = runs.n_levels(model)
    seeded = runs.combine([model, runs.codes(data, filter(None, [roles.replicate]))], len(data))
    scored_on = [name for name in roles.groups if not runs.determines(seeded, runs.codes(data, [name]))]
    if names := [*scored_on, *checkpoints, *folds]:
        yield Finding(
            "shared_run",
            "note",
            names,
            f"The {len(data):,} scores come from {wording.count(n_runs, 'configuration')}, each scored on "
            f"more than one {wording.listing(names)}. Scores from the same trained model are correlated, so "
            "a test that counts them as independent finds effects that are not there. The automatic model "
            "allows for this; with your own formula, go by design_p_value.",
        )
    elif len(data) > runs.n_levels(seeded):
        yield Finding(
            "shared_run",
            "note",
            (),
            f"The {len(data):,} scores come from {wording.count(n_runs, 'configuration')}, and no column "
            "says how the scores of one configuration differ. If they are from one trained model, they "
            "understate how much a retraining would change. Name the seed as `replicate`, and what was "
            "scored as `groups`.",
        )


def search(design: Design) -> Iterator[Finding]:
    """Runs that crowd into part of a range, as those of an adaptive search do."""
    crowded = {}
    for factor in design.varying:
        if not factor.stepped:
            values = np.sort(factor.scale.apply(factor.amounts[np.isfinite(factor.amounts)]))
            half = len(values) // 2
            widths = (values[half:] - values[: len(values) - half]) / np.ptp(values)
            if widths.min() < min(0.25, 0.5 - 1.7 / np.sqrt(len(values))):
                low, high = map(
                    wording.number, factor.scale.invert(values[widths.argmin() + np.array([0, half])])
                )
                crowded[factor.name] = f"{factor.name} between {low} and {high}"
    if crowded:
        yield Finding(
            "search",
            "note",
            list(crowded),
            f"Half of the runs have {wording.listing(crowded.values(), most=4)}, a small part of the range, "
            "as in an adaptive search. Effects elsewhere rest on few runs, and the best run's score is "
            "partly luck. Add some random runs, and retrain the winner with new seeds before you report it.",
        )


def _nested(name: str, group: Ints, design: Design, others: Mapping[str, Ints]) -> Iterator[Finding]:
    size = runs.n_levels(group)
    fixed = [f.name for f in design.varying if runs.determines(group, f.codes[design.configuration])]
    if fixed:
        which = wording.listing(fixed)
        yield Finding(
            "nested",
            "warning",
            (name, *fixed),
            f"{name} is nested in {which}: each {name} was scored at only one level. The comparison is "
            f"therefore between the {size} levels of {name}, however many scores each has. Score the same "
            f"{name} at several levels of {which} for a sharper one.",
        )
    for other, outer in others.items():
        if 1 < runs.n_levels(outer) < size and runs.determines(group, outer):
            yield Finding(
                "nested",
                "note",
                (name, other),
                f"{name} is nested in {other}, so a claim about any {other} rests on its "
                f"{runs.n_levels(outer)} levels, not on the {size} of {name}. More levels of {other} would "
                "help.",
            )


def _partial(name: str, group: Ints, labels: list[object], design: Design) -> Iterator[Finding]:
    cells = runs.first_rows(runs.combine([group, design.configuration], len(group)))
    counts = np.bincount(group[cells])
    short = [i for i in np.argsort(counts, kind="stable") if counts[i] < 0.95 * design.n_configurations]
    if short:
        shown = wording.listing((f"{wording.level(labels[i])} ({counts[i]:,})" for i in short), most=5)
        yield Finding(
            "partial_groups",
            "warning" if counts.min() < 0.75 * design.n_configurations else "note",
            [name],
            f"Only some of the {design.n_configurations:,} configurations were scored on {name} {shown}. "
            f"Plain averages over {name} then favour those that skipped the hard ones; the regression "
            "adjusts for that, but knows less about these. Score the rest on them too.",
        )
