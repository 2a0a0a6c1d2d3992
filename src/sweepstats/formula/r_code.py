"""Expressions and variables in R's own functions."""

from collections.abc import Mapping
from functools import reduce

from sweepstats.formula.functions import canonical, look_up
from sweepstats.formula.names import quote
from sweepstats.formula.syntax import COMPARISONS, Node
from sweepstats.formula.variables import variable
from sweepstats.formula.writing import write

_TEMPLATES = {
    "center": "scale({x}, scale = FALSE)",
    "coalesce": "ifelse(is.na({x}), {otherwise}, {x})",
    "contains": "grepl({part}, {x}, fixed = TRUE)",
    **{name: name + "({x}, na.rm = TRUE)" for name in ("mean", "median", "min", "max", "sd")},
}


def variable_in_r(node: Node, rename: Mapping[str, str]) -> str:
    """Spans the same columns as ours. The reference level is left to R."""
    spec = variable(node)
    text = expression_in_r(spec.expression, rename)
    if spec.degree:
        return f"poly({text}, {spec.degree}, raw = {str(spec.raw).upper()})"
    return f"factor({text})" if spec.categorical else text


def expression_in_r(node: Node, rename: Mapping[str, str]) -> str:
    return write(_translate(node, rename), str)


def _translate(node: Node, rename: Mapping[str, str]) -> Node:
    """The tree with R's code in its names."""
    if node.kind == "name":
        return Node("name", rename.get(node.text) or quote(node.text))
    if node.kind == "missing":
        return Node("name", "NA")
    if node.kind == "call":
        name = canonical(node)
        given = {key: expression_in_r(part, rename) for key, part in look_up(node)[1].items()}
        if name in _TEMPLATES:
            return Node("name", _TEMPLATES[name].format(**given))
        listed = [f"{key} = {text}" if key in ("center", "scale") else text for key, text in given.items()]
        return Node("name", f"{name}({', '.join(listed)})")
    if node.symbols and node.symbols[0] in COMPARISONS:
        sides = [expression_in_r(part, rename) for part in node.parts]
        return Node("name", reduce("({} & {})".format, map(_comparison, sides, node.symbols, sides[1:])))
    parts = tuple(_translate(part, rename) for part in node.parts)
    return Node(node.kind, node.text, parts, tuple(symbol.replace("||", "|") for symbol in node.symbols))


def _comparison(left: str, symbol: str, right: str) -> str:
    if symbol.endswith("in"):
        return f"({'!' * (symbol != 'in')}({left}) %in% ({right}))"
    if right == "NA":
        return f"({'!' * (symbol == '!=')}is.na({left}))"
    return f"({left} {symbol} {right})"
