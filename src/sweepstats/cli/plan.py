"""`sweepstats plan`: write the runs that a budget buys, and say what they can detect."""

import shlex
from collections.abc import Iterator
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory

from sweepstats import wording
from sweepstats.analysis.power import detectable_effects
from sweepstats.config.loading import read_yaml, validate_as
from sweepstats.config.space import Space
from sweepstats.design.design import Design
from sweepstats.design.planning.dimensions import Axis
from sweepstats.design.planning.plan import Plan, make_plan
from sweepstats.errors import Question, SweepError, located
from sweepstats.inference.effects import POWER
from sweepstats.pipeline.messages import printable
from sweepstats.pipeline.preview import read_only
from sweepstats.pipeline.request import Request, config_among
from sweepstats.report.spreadsheet import write_csv
from sweepstats.selection.pilot import RunNoise, pilot_noise
from sweepstats.tables.verdicts import ALPHA


def write_plan(path: Path, out: Path) -> None:
    space = validate_as(Space, read_yaml(path), str(path))
    with located(str(path)):
        plan = make_plan(space)
        noise = RunNoise(space.noise**2) if space.noise else None
        if space.pilot:
            with located("pilot"):
                noise = _read_pilot(path.parent / Path(space.pilot).expanduser())
    lines = [*_what_it_runs(plan, space, out), "", *_what_it_detects(plan, space, noise)]
    _save(plan, out)
    flags = [word for axis in plan.axes if axis.varies for word in ("--factor", axis.name)]
    lines += ["", f"To audit it: {shlex.join(['sweepstats', 'check', str(out), *flags])}"]
    print("\n".join(map(printable, lines)))


def _save(plan: Plan, out: Path) -> None:
    """An earlier plan may have been filled in with scores, so a file that differs is never replaced."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent) as folder:
        write_csv(plan.runs, new := Path(folder) / "plan.csv")
        if out.exists() and out.read_bytes() != new.read_bytes():
            raise SweepError(f"{out} exists already, and will not be overwritten. Delete it, or use --out.")
        new.replace(out)


def _read_pilot(path: Path) -> RunNoise:
    """Of several tasks, the noisiest."""
    is_config = config_among([str(path)])
    try:
        sweep = read_only(
            Request.of([path] if is_config else [], {} if is_config else {"data": [str(path)]}, str(path))
        )
    except Question as question:
        raise SweepError(
            f"{question.question} Settle it with `sweepstats init`, and give that config file as the pilot."
        ) from None
    roles = sweep.roles[0]
    if sweep.scores[roles.response].dtype.kind not in "iuf":
        raise SweepError(f'"{roles.response}" holds labels, which have no noise. Give `noise` instead.')
    whole = Design.of(sweep.scores.dropna(subset=roles.response), roles)
    found = [noise for _, design in whole.strata() if (noise := pilot_noise(design))]
    if not found:
        raise SweepError(
            f"{path} has too few runs to measure the noise. Repeat some, or give `noise` instead."
        )
    return max(found, key=RunNoise.std_dev)


def _what_it_runs(plan: Plan, space: Space, out: Path) -> Iterator[str]:
    n_runs, size = len(plan.runs), wording.count(plan.n_configurations, "configuration")
    if n_runs > plan.n_configurations:
        size += (
            f" with {'up to ' if n_runs % plan.n_configurations else ''}{plan.runs['seed'].max()} seeds each"
        )
    if plan.is_grid:
        kind = "the full grid"
    elif all(axis.levels for axis in plan.axes):
        kind = "a balanced part of the grid"
    else:
        kind = "a space-filling design"
    yield f"Wrote {out}: {wording.count(n_runs, 'run')}, {kind} of {size}."
    if space.cost != "1":
        yield f"It costs {wording.level(plan.cost)} of {wording.level(space.budget)}."
    elif n_runs < int(space.budget):
        yield f"To stay balanced, it leaves {wording.count(int(space.budget) - n_runs, 'run')} of the budget."
    if whole := [axis.name for axis in plan.axes if axis.spec.is_integer and axis.spec.integer is None]:
        yield f"Whole numbers only for {wording.listing(whole)}. Add `integer: false` to allow fractions."


def _what_it_detects(plan: Plan, space: Space, noise: RunNoise | None) -> Iterator[str]:
    std_dev = (noise or RunNoise(1.0)).std_dev(space.groups)
    n_groups, axes = space.groups or (noise.n_groups if noise else 1), {axis.name: axis for axis in plan.axes}
    found = detectable_effects(plan)
    if all(isnan(one.change) for one in found):
        yield f"It can test no setting. {' '.join(dict.fromkeys(one.reason for one in found))}"
        return
    yield f"The smallest change in the score that it finds {POWER:.0%} of the time, at p < {ALPHA}:"
    width = max(map(len, axes))
    for one in found:
        if isnan(one.change):
            yield f"  {one.factor:{width}}  cannot be tested. {one.reason}"
        else:
            change = wording.number(one.change * std_dev)
            yield f"  {one.factor:{width}}  {change:>7}  {_span(axes[one.factor])}"
    if noise is None:
        yield "These are in standard deviations of one score. For its own units, give `noise` or `pilot`."
    elif noise.source:
        size = wording.number(noise.std_dev())
        yield f"In the pilot, a run's score varies by {size} (sd), judged by the {noise.source}."
    if n_groups > 1:
        yield f"The changes are averages over the {n_groups} groups that will be scored."
        if not (noise and noise.source and noise.n_groups > 1):
            yield "A run's noise is taken to be independent between groups. A pilot would measure that."
    yield "Strong interactions, and runs that fail, make the real limits larger."


def _span(axis: Axis) -> str:
    if not axis.numeric:
        labels = axis.levels or []
        return f"between {wording.listing(labels) if len(labels) == 2 else 'its best and worst value'}"
    low, high = (axis.levels[0], axis.levels[-1]) if axis.levels else axis.ends
    return f"from {wording.level(low)} to {wording.level(high)}"
