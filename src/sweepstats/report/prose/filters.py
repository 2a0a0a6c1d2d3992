"""A `where` or `baseline` expression, in words."""

from sweepstats import wording
from sweepstats.formula.syntax import Node, read
from sweepstats.report import labels
from sweepstats.tables.results import Results

_COMPARISONS = {
    "==": ("is", "is not"),
    "!=": ("is not", "is"),
    "<": ("is below", "is at least"),
    "<=": ("is at most", "is above"),
    ">": ("is above", "is at most"),
    ">=": ("is at least", "is below"),
    "in": ("is", "is not"),
    "%in%": ("is", "is not"),
    "not in": ("is not", "is"),
}
"""Each operator's words, and those of its negation."""
_JOINS = {"&": ("and", "or"), "|": ("or", "and"), "||": ("or", "and")}


def in_words(results: Results, expression: str) -> str:
    """`alpha is at least 0.1 and language is not Erzya or Moksha`."""
    return _condition(results, read(expression), negated=False)


def _condition(results: Results, node: Node, negated: bool, inner: bool = False) -> str:
    node = node.bare
    if node.kind == "prefix" and node.text == "!":
        return _condition(results, node.parts[0], not negated, inner)
    if node.kind == "chain" and node.symbols[0] in _JOINS:
        parts = [_condition(results, part, negated, inner=True) for part in node.parts]
        words = wording.listing(parts, len(parts), _JOINS[node.symbols[0]][negated])
        return f"({words})" if inner else words
    if node.kind == "chain" and node.symbols[0] in _COMPARISONS:
        steps = zip(node.parts, node.symbols, node.parts[1:], strict=False)
        clauses = [
            f"{_value(results, left)} {_COMPARISONS[symbol][negated]} {_value(results, right, left.text)}"
            for left, symbol, right in steps
        ]
        return f" {_JOINS['&'][negated]} ".join(clauses)
    return f"{_value(results, node)} is {'false' if negated else 'true'}"


def _value(results: Results, node: Node, column: str = "") -> str:
    """`column` is the one that a constant is compared with, whose levels may have display names."""
    parts = [_value(results, part, column) for part in node.parts]
    match node.kind:
        case "name":
            return labels.column(results, node.text)
        case "number":
            return labels.level(results, column, float(node.text))
        case "text":
            return labels.level(results, column, node.text)
        case "missing":
            return "blank"
        case "list":
            return wording.listing(parts, len(parts), "or")
        case "chain":
            return parts[0] + "".join(f" {s} {part}" for s, part in zip(node.symbols, parts[1:], strict=True))
        case "call" | "brackets":
            return f"{node.text}({', '.join(parts)})"
        case "keyword":
            return f"{node.text} = {parts[0]}"
        case "prefix":
            return node.text + parts[0]
    return node.text.lower()
