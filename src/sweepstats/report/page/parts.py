"""The pieces that the page's sections share."""

from collections.abc import Callable, Iterable, Sequence

from sweepstats.report.document import Block, Paragraph, Section, Words, text
from sweepstats.report.study import Task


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
    return [
        Section(task.title, blocks, "closed" if index else "open", hint(task), task=True)
        for index, (task, blocks) in enumerate(filled)
    ]
