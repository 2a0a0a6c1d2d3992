"""A tree back to text."""

from collections.abc import Callable

from sweepstats.formula.names import enclose, quote
from sweepstats.formula.syntax import Node

_TIGHT = ("^", ":", "/")


def write(node: Node, name: Callable[[str], str] = quote) -> str:
    """One spelling for each tree, which is R's wherever R has one. `name` writes a column."""
    parts = [write(part, name) for part in node.parts]
    match node.kind:
        case "name":
            return name(node.text)
        case "text":
            return enclose(node.text, '"')
        case "call":
            return f"{node.text}({', '.join(parts)})"
        case "list":
            return f"c({', '.join(parts)})"
        case "keyword":
            return f"{node.text} = {parts[0]}"
        case "brackets":
            return f"({parts[0]})"
        case "prefix":
            return node.text + parts[0]
        case "chain":
            joints = [symbol if symbol in _TIGHT else f" {symbol} " for symbol in node.symbols]
            return parts[0] + "".join(joint + part for joint, part in zip(joints, parts[1:], strict=True))
    return node.text
