"""Expands `a * b`, `a / b` and `(a + b)^2` into terms. The only module that knows formulaic.

formulaic evaluates what it is given as Python, so it is only ever given placeholders, and only parses.
"""

from collections.abc import Sequence
from math import prod

from sweepstats.errors import SweepError
from sweepstats.formula.syntax import Node
from sweepstats.formula.variables import variable
from sweepstats.formula.writing import write

Term = tuple[Node, ...]
"""The variables whose product is the term."""

MAX_PRODUCTS = 10_000
"""Of a power, before its repeated products are merged."""
MAX_TERMS = 1_000
MAX_VARIABLES = 300


def expand(summands: Sequence[tuple[str, Node]]) -> tuple[Term, ...]:
    """The terms of a sum of signed parts, main effects first, as R orders them."""
    terms: dict[frozenset[Node], Term] = {}
    for sign, node in summands:
        for term in _products(node):
            if sign == "+":
                terms.setdefault(frozenset(term), term)
            else:
                terms.pop(frozenset(term), None)
        _limit(len(terms), node, MAX_TERMS)
    return tuple(sorted(terms.values(), key=len))


def _products(node: Node) -> list[Term]:
    names: dict[Node, str] = {}
    text, _ = _skeleton(node, names)
    nodes = {name: node for node, name in names.items()}
    if text in nodes:
        return [(nodes[text],)]
    from formulaic.parser import DefaultFormulaParser

    terms = DefaultFormulaParser(include_intercept=False).get_terms(text).root
    return [tuple(nodes[factor.expr] for factor in term.factors) for term in terms]


def _skeleton(node: Node, names: dict[Node, str]) -> tuple[str, int]:
    """The node in placeholders, and a bound on its number of terms."""
    if node.kind == "brackets":
        return _skeleton(node.parts[0], names)
    if node.kind in ("name", "call") and not node.calls("offset"):
        if not variable(node).expression.columns:
            raise SweepError(f'"{write(node)}" names no column, so it cannot be a term. Remove it.')
        return names.setdefault(node, f"v{len(names)}"), 1
    if node.symbols == ("^",):
        return _power(node, names)
    if node.kind != "chain" or not set(node.symbols) <= {"+", "-", "*", "/", ":", "%in%"}:
        raise _not_a_term(node)
    texts, sizes = zip(*(_skeleton(part, names) for part in node.parts), strict=True)
    if len(names) > MAX_VARIABLES or len(texts) > MAX_VARIABLES:
        raise SweepError(f"A product in a formula may have {MAX_VARIABLES} variables at most. Use fewer.")
    size = prod(sizes) if node.symbols[0] in (":", "%in%") else sum(sizes)
    if "*" in node.symbols:
        size = prod(each + 1 for each in sizes) - 1
    _limit(size, node, MAX_PRODUCTS if any("^" in part.symbols for part in node.walk()) else MAX_TERMS)
    if "-" in node.symbols and not expand(list(zip(("+", *node.symbols), node.parts, strict=True))):
        raise SweepError(f'"{write(node)}" leaves no term. Remove it.')
    symbols = [":" if symbol == "%in%" else symbol for symbol in node.symbols]
    return "(" + texts[0] + "".join(map(" {} {}".format, symbols, texts[1:])) + ")", size


def _power(node: Node, names: dict[Node, str]) -> tuple[str, int]:
    base, power = node.parts
    text, size = _skeleton(base, names)
    if size == 1 or power.kind != "number" or not power.text.isdigit() or power.text == "0":
        raise SweepError(
            f'In a formula, "{write(node)}" does not mean a power: ^ asks for interactions, as in '
            f"(a + b)^2. For the power, write I({write(node)})."
        )
    order = min(int(power.text), size)
    _limit(size**order, node, MAX_PRODUCTS)
    return f"({text} ** {order})", size**order


def _limit(size: int, node: Node, most: int) -> None:
    if size > most:
        raise SweepError(
            f'With "{write(node)[:80]}", the formula multiplies out to more than {most:,} products. '
            "Ask for fewer interactions."
        )


def _not_a_term(node: Node) -> SweepError:
    if node.calls("offset") or {"|", "||"} & set(node.symbols):
        remedy = "An offset, or a random term in its own brackets, is added on its own: y ~ x + (1 | group)."
    elif node.kind == "text":
        remedy = f"A column's name goes in back-ticks, not quotes: `{node.text}`."
    elif node.kind == "number":
        remedy = "For arithmetic, use I(), as in I(x / 1000)."
    else:
        remedy = f"To work it out for each row, write I({write(node)})."
    return SweepError(f'"{write(node)}" cannot be a term here. {remedy}')
