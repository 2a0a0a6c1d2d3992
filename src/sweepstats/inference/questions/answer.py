"""One row of the `questions` table."""

from dataclasses import dataclass

from sweepstats import wording


@dataclass(frozen=True)
class Answer:
    topic: str
    question: str
    answer: str
    p_value: float = float("nan")


def p_equals(value: float) -> str:
    """`p = 0.031`, or `p < 0.001`."""
    shown = wording.p_value(value)
    return f"p < {shown[1:]}" if shown.startswith("<") else f"p = {shown}"
