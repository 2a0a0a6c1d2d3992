"""Text made to fit: measured, shortened and wrapped. Widths are in points."""

from collections import Counter
from collections.abc import Sequence

from sweepstats.report.figures.fonts import advance


def width(text: str) -> float:
    """Of the longest line. Kerning is left out, which errs on the wide side."""
    return max(sum(map(advance, line)) for line in text.split("\n"))


def shorten(text: str, room: float) -> str:
    """One line, cut in the middle: long names tend to differ at their ends."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if width(text) <= room:
        return text
    half = (room - width("…")) / 2
    return (
        f"{text[: _fitting(text, half)].rstrip()}…{text[len(text) - _fitting(text[::-1], half) :].lstrip()}"
    )


def shorten_all(texts: Sequence[str], room: float) -> list[str]:
    """Names that were distinct stay so: those that cutting makes alike are numbered."""
    short = {text: shorten(text, room) for text in texts}
    uses, seen = Counter(short.values()), Counter[str]()
    for text, cut in short.items():
        if uses[cut] > 1:
            seen[cut] += 1
            short[text] = f"{shorten(text, room - width(' (00)'))} ({seen[cut]})"
    return [short[text] for text in texts]


def wrap(text: str, room: float) -> str:
    """At most two lines. A line break in the text is where it would rather be broken."""
    head, _, tail = text.partition("\n")
    whole = shorten(text, float("inf"))
    if width(whole) <= room:
        return whole
    if not tail:
        fits = _fitting(whole, room)
        split = max(whole.rfind(mark, 0, fits) for mark in " _/:-") + 1
        split = split if split > fits / 3 else fits
        head, tail = whole[:split], whole[split:]
    return f"{shorten(head, room)}\n{shorten(tail, room)}"


def _fitting(text: str, room: float) -> int:
    for count, character in enumerate(text):
        room -= advance(character)
        if room < 0:
            return count
    return len(text)
