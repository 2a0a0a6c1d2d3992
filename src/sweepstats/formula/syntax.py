"""Tokens to a tree, with R's precedence, so that `a == 1 & b == 2` and `x^2 + 1` read as they look."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sweepstats.errors import SweepError
from sweepstats.formula.tokens import Token, mistake, tokenize

MAX_DEPTH = 100
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")
_LEVELS = (
    ("~",),
    ("|", "||"),
    ("&",),
    COMPARISONS,
    ("+", "-"),
    ("*", "/"),
    ("%in%", "%%", "%/%"),
    (":",),
    ("^",),
)
PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols}


@dataclass(frozen=True)
class Node:
    kind: str
    """A token's kind, or `call`, `keyword`, `list`, `brackets`, `prefix` or `chain`."""
    text: str = ""
    """A token's text, the name of a function or keyword, or a prefix's symbol."""
    parts: tuple[Node, ...] = ()
    symbols: tuple[str, ...] = ()
    """A chain's operators, all of one precedence, which stand between its parts."""

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(node.text for node in self.walk() if node.kind == "name"))

    @property
    def bare(self) -> Node:
        """Without the brackets or `I()` around it."""
        return self.parts[0].bare if self.kind == "brackets" or (self.calls("I") and self.parts) else self

    def calls(self, *functions: str) -> bool:
        return self.kind == "call" and self.text in functions


@lru_cache(maxsize=1024)
def read(source: str) -> Node:
    reader = _Reader(source)
    tree = reader.expression(0)
    if reader.next.kind != "end":
        raise reader.unexpected()
    return tree


class _Reader:
    """Precedence climbing. Operators of one precedence form a flat chain, so a long sum is not deep."""

    def __init__(self, source: str) -> None:
        self.source, self.tokens, self.at, self.depth = source, tokenize(source), 0, 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def expression(self, lowest: int) -> Node:
        entered = self.depth
        self._descend()
        left = self._operand()
        while (level := PRECEDENCE.get(self._operator()[0], -1)) >= lowest:
            self._descend()
            parts, symbols = [left], []
            while PRECEDENCE.get((found := self._operator())[0]) == level:
                self.at += found[1]
                symbols.append(found[0])
                parts.append(self.expression(level if found[0] == "^" else level + 1))
            left = Node("chain", parts=tuple(parts), symbols=tuple(symbols))
        self.depth = entered
        return left

    def unexpected(self) -> SweepError:
        token = self.next
        if token.kind == "end":
            problem = "it ends too early. Complete it, and close every bracket."
        elif token.kind != "symbol":
            problem = (
                f'an operator is missing before "{token.text}". '
                "A name with spaces goes in back-ticks, as in `vocab size`."
            )
        elif token.text == "=":
            problem = 'write "==" to compare, or "~" between a response and its predictors.'
        else:
            problem = f'"{token.text}" does not belong here. Remove it, or add what is missing before it.'
        return mistake(self.source, token.start, problem)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            problem = f"it is nested more than {MAX_DEPTH} deep. Split it into derived columns."
            raise mistake(self.source, self.next.start, problem)

    def _symbol(self, ahead: int = 0) -> str:
        token = self.tokens[min(self.at + ahead, len(self.tokens) - 1)]
        return token.text if token.kind == "symbol" else ""

    def _operator(self) -> tuple[str, int]:
        """The operator that comes next, and how many tokens it takes."""
        match self._symbol(), self._symbol(1):
            case "not", "in":
                return "not in", 2
            case "is", "not":
                return "!=", 2
            case "is", _:
                return "==", 1
        return self._symbol(), 1

    def _take(self, *symbols: str) -> bool:
        found = self._symbol() in symbols
        self.at += found
        return found

    def _operand(self) -> Node:
        token = self.next
        if self._take("!", "not", "~"):
            return Node("prefix", "!", (self.expression(PRECEDENCE["=="]),))
        if self._take("-", "+"):
            return Node("prefix", token.text, (self.expression(PRECEDENCE["^"]),))
        if self._take("["):
            return Node("list", parts=self._items("]"))
        if self._take("("):
            items = self._items(")")
            return Node("brackets" if len(items) == 1 else "list", parts=items)
        if token.kind in ("symbol", "end"):
            raise self.unexpected()
        self.at += 1
        if token.kind == "name" and self._take("("):
            items = self._items(")", keywords=True)
            return Node("list", parts=items) if token.text == "c" else Node("call", token.text, items)
        return Node(token.kind, token.text)

    def _items(self, closer: str, keywords: bool = False) -> tuple[Node, ...]:
        items = []
        while not self._take(closer):
            if keywords and self.next.kind == "name" and self._symbol(1) == "=":
                name = self.next.text
                self.at += 2
                items.append(Node("keyword", name, (self.expression(1),)))
            else:
                items.append(self.expression(1))
            if not self._take(",") and self._symbol() != closer:
                raise self.unexpected()
        return tuple(items)
