"""The tables of headline effects."""

from collections import defaultdict
from collections.abc import Sequence
from math import isnan
from statistics import mode

from sweepstats.report import numbers
from sweepstats.report.document import Cell, Column, Sheet, cell, join, say, text
from sweepstats.report.prose.effects import magnitude
from sweepstats.report.study import Model, Row, Task
from sweepstats.tables.answers import EFFECTS
from sweepstats.tables.models import FACTOR_TESTS

BOLD = "Bold: p < 0.05."


def caption(model: Model, words: str) -> str:
    """A caption that also names the model, so that its table can stand alone."""
    return f"{model.title}. {words}" if model.title else words


def headline(tasks: Sequence[Task]) -> list[Sheet]:
    """An analysis's main table."""
    models = [task.models[0] for task in tasks if task.models]
    return effects(models[0]) if len(models) == 1 else across_tasks(models)


def effects(model: Model) -> list[Sheet]:
    found = model.rows(EFFECTS)
    if not found:
        return []
    shares = {test.factor: test.variance_share for test in model.rows(FACTOR_TESTS)}
    rows = []
    for effect in found:
        name = (*model.key, effect.factor)
        share = shares.get(effect.factor, float("nan"))
        rows.append(
            [
                cell(effect.factor, _move(effect)),
                _change(model, effect),
                _shape(model, effect),
                numbers.p_cell(effect.p_value, (*name, "p")),
                Cell(numbers.percent(share, (*name, "share")), order=share),
            ]
        )
    columns = [Column("Factor", "label"), *map(Column, ["Change", "Rate", "p", "Variance share"])]
    used = [index for index in range(len(columns)) if any(row[index].text for row in rows)]
    words = (
        f"Change in {_measure(model, found)} between two levels of each factor, with 95% intervals. {BOLD}"
    )
    return [
        Sheet(
            (*model.key, "effects"),
            text(caption(model, words)),
            [columns[index] for index in used],
            [[row[index] for index in used] for row in rows],
        )
    ]


def across_tasks(models: Sequence[Model]) -> list[Sheet]:
    """A row per task and a column per factor. A cell names its levels where they are not its column's."""
    found = [{effect.factor: effect for effect in model.rows(EFFECTS)} for model in models]
    moves: dict[str, list[str]] = defaultdict(list)
    for effect in (effect for own in found for effect in own.values()):
        moves[effect.factor].append(_move(effect))
    if not moves:
        return []
    usual = {factor: mode(own) for factor, own in moves.items()}

    def entry(model: Model, effect: Row) -> Cell:
        shown, move = _change(model, effect), _move(effect)
        remarks = [move * (move != usual[effect.factor]), "curved" * (effect.shape == "curved")]
        return shown._replace(detail=join([shown.detail, ", ".join(filter(None, remarks))], "\n"))

    columns = [Column(f"{factor}\n{move}".strip()) for factor, move in usual.items()]
    rows = [
        [
            cell(model.task.stratum),
            *(entry(model, own[factor]) if factor in own else Cell() for factor in moves),
        ]
        for model, own in zip(models, found, strict=True)
    ]
    measure = _measure(models[0], [effect for own in found for effect in own.values()])
    words = f"Change in {measure} between two levels of each factor, by task, with 95% intervals. {BOLD}"
    label = Column(" / ".join(models[0].roles.per), "label")
    return [Sheet((models[0].key[0], "effects_by_task"), text(words), [label, *columns], rows)]


def _measure(model: Model, found: Sequence[Row]) -> str:
    units = {effect.response_unit for effect in found if not isnan(effect.estimate)}
    return f"{model.subject} (in {min(units)})" if len(units) == 1 and min(units) else model.subject


def _move(effect: Row) -> str:
    return f"{effect.from_level} → {effect.to_level}" if effect.from_level or effect.to_level else ""


def _change(model: Model, effect: Row) -> Cell:
    if effect.shape == "inseparable" or isnan(effect.estimate):
        return cell("not separable" if effect.shape == "inseparable" else "not estimable")
    name = (*model.key, effect.factor, "effect")
    return numbers.estimate_cell(
        effect.estimate, effect.conf_low, effect.conf_high, effect.p_value, name, magnitude(model)
    )


def _shape(model: Model, effect: Row) -> Cell:
    name = (*model.key, effect.factor)
    if effect.shape == "curved":
        best = numbers.setting(effect.optimum, (*name, "optimum"))
        return cell("curved", say("best near {}", best) if best else f"best at {effect.to_level}")
    if effect.shape != "linear" or isnan(effect.slope):
        return Cell()
    slope = numbers.estimate(effect.slope, effect.slope_low, effect.slope_high, (*name, "slope"))
    return Cell(join([slope.value, effect.unit]), slope.brackets, effect.slope)
