"""What each coefficient means, in words."""

from collections.abc import Iterable, Mapping, Sequence

from sweepstats.formula.coding import Part, shown
from sweepstats.formula.layout import Column
from sweepstats.formula.syntax import Node
from sweepstats.formula.variables import variable
from sweepstats.wording import listing

_STEPS = {
    "log2": "per doubling",
    "log10": "per tenfold increase",
    "log": "per 2.72-fold increase",
    "scale": "per standard deviation",
    "zscore": "per standard deviation",
}


def describe(columns: Sequence[Column], kept: Iterable[int], units: Mapping[str, str]) -> list[str]:
    """`units` says what one step of a data column is."""
    first: dict[frozenset[Node], Column] = {}
    for at in kept:
        first.setdefault(_variables(columns[at]), columns[at])
    held = {own: _held(own, first, units) for own in set(map(_variables, columns))}
    return [_unit(column, units, held[_variables(column)]) for column in columns]


def _variables(column: Column) -> frozenset[Node]:
    return frozenset(part.node for part in column.parts)


def _unit(column: Column, units: Mapping[str, str], held: list[str]) -> str:
    if not column.parts:
        return f"baseline, where {listing(held, most=5)}" if held else "overall mean"
    steps = [part for part in column.parts if part.level is None]
    changes = [_step(part, units, named=len(steps) > 1) for part in steps]
    changes += [f"{part.level} vs {part.versus}" for part in column.parts if part.versus is not None]
    own = [f"{_name(p)} is {p.level}" for p in column.parts if p.level is not None and p.versus is None]
    where = [f"where {listing([*own, *held], most=5)}"] if own or held else []
    return ", ".join([*(changes or ["mean"]), *where])


def _held(
    own: frozenset[Node], terms: Mapping[frozenset[Node], Column], units: Mapping[str, str]
) -> list[str]:
    """A term inside an interaction is measured where the interaction's other variables are at their base."""
    held = []
    for other, column in terms.items():
        extra = [part for part in column.parts if part.node not in own] if own < other else []
        if len(extra) == 1 or not own:
            held += [_base(part, units) for part in extra]
    return list(dict.fromkeys(filter(None, held)))


def _base(part: Part, units: Mapping[str, str]) -> str:
    if part.degree and not variable(part.node).raw:
        return f"{_name(part)} is averaged"
    if part.level is None:
        scaled = any(units.get(name, "per unit") != "per unit" for name in part.node.columns)
        return f"{'scaled ' * scaled}{_name(part)} is 0"
    if variable(part.node).sum_to_zero:
        return f"{_name(part)} is averaged"
    return "" if part.versus is None else f"{_name(part)} is {part.versus}"


def _step(part: Part, units: Mapping[str, str], named: bool) -> str:
    node = variable(part.node).expression.bare
    if part.degree:
        kind = "power" if variable(part.node).raw else "orthogonal polynomial of degree"
        return f"per unit of the {kind} {part.degree} of {shown(node)}"
    if node.kind == "name":
        return units.get(node.text, "per unit") + f" of {node.text}" * named
    if node.calls(*_STEPS) and len(node.parts) == 1:
        return _STEPS[node.text] + f" of {shown(node.parts[0])}" * (named or node.parts[0].kind != "name")
    scaled = [f"{name} {units[name]}" for name in node.columns if units.get(name, "per unit") != "per unit"]
    return f"per unit of {shown(node)}" + (f", counting {listing(scaled)}" if scaled else "")


def _name(part: Part) -> str:
    return shown(variable(part.node).expression)
