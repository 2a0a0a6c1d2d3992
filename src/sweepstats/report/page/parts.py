"""The pieces that the page's sections share."""

from collections.abc import Callable, Iterable, Sequence

from sweepstats.report.document import Block, Paragraph, Section, Words, text
from sweepstats.report.study import Task

MANY_TASKS = 8
_IN_VIEW = 6


def paragraphs(sentences: Iterable[Words]) -> list[Block]:
    return [Paragraph(text(words)) for words in sentences if words]


def quiet(*words: Words) -> Paragraph:
    return Paragraph(text(*words), tone="quiet")


def by_task(
    tasks: Sequence[Task], build: Callable[[Task], list[Block]], hint: Callable[[Task], str] = lambda _: ""
) -> list[Block]:
    """A fold for each task that has something to show, the first one open. A lone task needs none."""
    if len(tasks) == 1:
        return build(tasks[0])
    filled = [(task, blocks) for task in tasks if (blocks := build(task))]
    folds: list[Block] = [
        Section(task.title, blocks, "closed" if index else "open", hint(task), task=True)
        for index, (task, blocks) in enumerate(filled)
    ]
    return shortened(folds)


def shortened(folds: list[Block]) -> list[Block]:
    """A long list of folds keeps its first few in view."""
    if len(folds) <= MANY_TASKS:
        return folds
    return [*folds[:_IN_VIEW], Section(f"{len(folds) - _IN_VIEW} more", folds[_IN_VIEW:], "closed")]
