"""Settings packed into names, such as `lr0.01_bs32`, `160m_step0` or `n=100, r=10`."""

import math
import re
import time
from collections.abc import Callable, Sequence

from sweepstats.errors import SweepError
from sweepstats.ingest.limits import PATTERN_REPEATS, PATTERN_TIME
from sweepstats.ingest.rows import unused

_NUMBER = r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?(?:[kKmMbB](?![A-Za-z]))?"
_PAIR = re.compile(r"([^\W\d][\w.]*?) ?= ?(.+?)(?:[,;/|] ?|[ _-](?=[^\W\d][\w.]*? ?=)|$)")
_GLUED = re.compile(rf"(={_NUMBER})(?=[^\W\d_]{{2}}\w*=)")
_DATE = re.compile(r"20\d\d-?[01]\d-?[0-3]\d(?:[T_ -]?\d\d(?:[-_:.]?\d\d){1,2}(?:\.\d+)?)?")
_LONGEST = 300

Fields = dict[str, list[str]]
"""For each field's name, its value in each of the names."""


def keyed_fields(names: Sequence[str]) -> Fields:
    """The `key=value` or `key: value` pairs, if every name has the same keys."""
    names = [name if "=" in name else name.replace(": ", "=") for name in names]
    pairs = [dict(_PAIR.findall(_GLUED.sub(r"\1,", name[:_LONGEST]))) for name in names]
    if not pairs or any(found.keys() != pairs[0].keys() for found in pairs):
        return {}
    return {key: [found[key] for found in pairs] for key in pairs[0]}


def numbered_fields(names: Sequence[str]) -> Fields:
    """The numbers that vary between names that are otherwise alike, each named by the word before it."""
    pieces = [re.split(f"({_NUMBER})", without_dates(name[:_LONGEST])) for name in names]
    if len({len(parts) for parts in pieces}) != 1:
        return {}
    columns = [list(column) for column in zip(*pieces, strict=True)]
    texts = columns[::2]
    fields: Fields = {}
    for at, numbers in enumerate(columns[1::2]):
        if len(set(numbers)) > 1:
            name = _name_of(numbers, texts[at], texts[at + 1])
            if not name:
                return {}
            fields[unused(name, fields)] = numbers
    rest = ["".join(parts[::2]) for parts in pieces]
    if fields and len(set(rest)) > 1:
        tokens = [re.findall(r"[^\W_]+", " ".join(parts[::2])) for parts in pieces]
        shared = set(tokens[0]).intersection(*tokens)
        fields["variant"] = [
            "_".join(word for word in own if word not in shared) or "plain" for own in tokens
        ]
    return fields


def crossed_parts(names: Sequence[str]) -> list[list[str]]:
    """The parts that vary between the names, if these are every combination of them."""
    for separator in ("+", "/", "|", "_"):
        pieces = [[part.strip() for part in name[:_LONGEST].split(separator)] for name in names]
        if len(set(map(len, pieces))) == 1:
            parts = [list(own) for own in zip(*pieces, strict=True) if len(set(own)) > 1]
            if len(parts) > 1 and math.prod(len(set(own)) for own in parts) == len(names):
                return parts
    return []


def without_dates(name: str) -> str:
    return _DATE.sub("", name)


def _name_of(numbers: list[str], before: list[str], after: list[str]) -> str | None:
    def shared(pattern: str, texts: list[str]) -> str | None:
        found = {match[1] if (match := re.search(pattern, text)) else None for text in texts}
        return found.pop() if len(found) == 1 else None

    touching = shared(r"([^\W\d_]+)=?$", before)
    if not touching and all(number[-1] in "mMbB" for number in numbers):
        return "size"
    return touching or shared(r"^([^\W\d_]{2,})(?:$|[\W_])", after) or shared(r"([^\W\d_]+)[_ -]$", before)


def compile_pattern(pattern: str) -> Callable[[str], dict[str, str] | None]:
    """`{size}_step{step}`, where `*` is any text; or a regular expression with named groups.

    Returns a function from a name to its fields. All its calls share one limit on their time.
    """
    import regex  # `re` has no time limit

    counts = [max(int(number[:9]), 1) for number in re.findall(r"\{(\d+)", pattern)]
    PATTERN_REPEATS.check(math.prod(counts) if "){" in pattern else sum(counts), f'pattern "{pattern}"')
    try:
        compiled = regex.compile(pattern if "(?P<" in pattern else _from_template(pattern))
    except (regex.error, RecursionError) as error:
        raise SweepError(
            f'pattern "{pattern}": {error}. Write it like "lr{{lr}}_seed{{seed}}", with each name once.'
        ) from None
    if not compiled.groupindex:
        raise SweepError(f'pattern "{pattern}" names no column. Write it like "lr{{lr}}_seed{{seed}}".')
    if repeated := [name for name in compiled.groupindex if compiled.pattern.count(f"(?P<{name}>") > 1]:
        raise SweepError(f'pattern "{pattern}" names "{repeated[0]}" twice. Give each name once.')
    left = float(PATTERN_TIME.most)

    def search(name: str) -> dict[str, str] | None:
        nonlocal left
        start = time.process_time()
        try:
            match = compiled.search(name, timeout=max(left, 1e-6))
        except TimeoutError:
            raise PATTERN_TIME.refusal(f'pattern "{pattern}"') from None
        left -= time.process_time() - start
        return match.groupdict("") if match else None

    return search


def _from_template(template: str) -> str:
    pieces = [piece for piece in re.split(r"(\{[^{}]+\}|\*)", template) if piece]
    parts = []
    for at, piece in enumerate(pieces, start=1):
        if piece == "*":
            parts.append(".*?")
        elif piece[0] + piece[-1] != "{}":
            parts.append(re.escape(piece))
        else:
            last = rf"-?{_NUMBER}(?=[_/, -]|$)|[^/]+?(?=/|$)"
            parts.append(f"(?P<{piece[1:-1]}>{last if at == len(pieces) else '[^/]+?'})")
    return "".join(parts)
