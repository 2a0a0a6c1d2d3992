"""Numbers, levels and lists as a researcher writes them. Plain text: each output format escapes it."""

from collections.abc import Iterable
from math import isfinite, isnan
from numbers import Real

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def level(value: object) -> str:
    """A setting's value, exactly: 100000 is 100k, 16386 stays 16386, 0.00001 is 1e-5, 1.3e22 stays so."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    amount = float(value)
    if isnan(amount):
        return "blank"
    for size, suffix in _SUFFIXES:
        if max(size, 1e4) <= abs(amount) < 1e15 and amount % max(size / 100, 1e3) == 0:
            return f"{amount / size:g}{suffix}"
    return f"{amount:.0f}" if amount.is_integer() and abs(amount) < 1e15 else _tidy(f"{amount:.6g}")


def rounded(value: object) -> object:
    """A drawn setting such as 1.73492e-05, to the three digits that matter. A whole number stays as it is."""
    return float(f"{value:.3g}") if isinstance(value, float) and not value.is_integer() else value


def number(value: float, digits: int = 3) -> str:
    """An estimate, to `digits` significant digits; empty when it is missing."""
    if not isfinite(value):
        return "" if isnan(value) else "∞" if value > 0 else "-∞"
    if 10 ** (digits - 1) - 0.5 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return _tidy(f"{value:#.{digits}g}").removesuffix(".") if value else "0"


def p_value(value: float) -> str:
    return "" if isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """`a, b and c`, cut to `a, b and 7 more` past `most` items."""
    words = [level(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(names: Iterable[object], most: int = 12, last: str = "and") -> str:
    """`"a", "b" and "c"`."""
    return listing((f'"{name}"' for name in names), most, last)


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def _tidy(text: str) -> str:
    return text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
