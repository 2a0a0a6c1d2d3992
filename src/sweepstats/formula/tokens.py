"""Text to tokens."""

import re
from dataclasses import dataclass

from sweepstats.errors import SweepError
from sweepstats.formula.names import FALSE_WORDS, MISSING_WORDS, NAME, OPERATOR_WORDS, TRUE_WORDS

MAX_LENGTH = 20_000
_EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9", "T": "e12", "L": ""}
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+|[kKMBTL])?(?![\w.]))
    |(?P<word>{NAME})
    |(?P<name>`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%in%|%/%|%%|\*\*|//|&&|\|\||[<>=!]=|[-+*/%^:<>=!&|~,()\[\]])""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {"**": "^", "%": "%%", "//": "%/%", "&&": "&", "and": "&", "or": "|"}


@dataclass(frozen=True)
class Token:
    kind: str
    """`number`, `name`, `text`, `truth`, `missing`, `symbol` or `end`."""
    text: str
    start: int


def tokenize(source: str) -> list[Token]:
    if len(source) > MAX_LENGTH:
        raise SweepError(
            f'"{source[:40]}…" has {len(source):,} characters, and the limit is {MAX_LENGTH:,}. Shorten it.'
        )
    tokens, at = [], 0
    while at < len(source):
        match = _TOKEN.match(source, at)
        if match is None:
            raise mistake(source, at, _unreadable(source[at]))
        if match.lastgroup != "space":
            tokens.append(Token(*_classify(str(match.lastgroup), match.group()), at))
        if match.lastgroup == "number" and tokens[-1].text == "inf":
            raise mistake(source, at, "this number is too large to compute with. Use a smaller one.")
        at = match.end()
    return [*tokens, Token("end", "", at)]


def mistake(source: str, at: int, problem: str) -> SweepError:
    start = max(at - 80, 0)
    shown = "…" * (start > 0) + source[start : at + 80] + "…" * (at + 80 < len(source))
    return SweepError(f'In "{" ".join(shown.split())}", at character {at + 1}: {problem}')


def _classify(kind: str, text: str) -> tuple[str, str]:
    if kind == "number":
        digits = text[:-1] + _EXPONENTS[text[-1]] if text[-1] in _EXPONENTS else text
        return kind, repr(float(digits)).removesuffix(".0")
    if kind in ("name", "text"):
        return kind, re.sub(r"""\\([\\`"'])""", r"\1", text[1:-1])
    if kind == "symbol" or text in OPERATOR_WORDS:
        return "symbol", _SPELLINGS.get(text, text)
    if text in TRUE_WORDS | FALSE_WORDS:
        return "truth", text.upper()
    return "missing" if text in MISSING_WORDS else "name", text


def _unreadable(character: str) -> str:
    if character in "`\"'":
        return f"this {character} is never closed. Add another after the name or text."
    if character in "“”‘’":
        return 'this is a curly quote. Type a straight one (") instead.'
    if character.isdigit() or character == ".":
        return "this is not a number. If it is a column, put its name in back-ticks, as in `5shot`."
    return f"{character!r} has no meaning here. If it is part of a column's name, put the name in back-ticks."
