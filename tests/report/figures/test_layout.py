"""At any width, text is whole, legible, inside the figure and clear of other text."""

import re
from itertools import combinations

import pytest

from sweepstats.report.figures.catalog import KINDS, find
from sweepstats.report.figures.text import width, wrap
from tests.report.figures.made_up import made_up, plotted, texts

METHODS = ["advn_norm_max_ema", "symlog_critic_targets", "lambda_ac", "meta-llama/Llama-3.1-8B-Instruct"]
GROUPS = ["humanoid-run", "Russian", "h1hand-balance_simple-v0", "WWWWWWWWWWWWWWWWWWWWWWWW", "_private"]
NAMES = {
    "stored_lr": "trainer.optimizer.learning_rate",
    "stored_batch": "per_device_train_batch_size",
    "stored_norm": {"stored_norm": "normalization of the advantages"}
    | {f"stored{at}": name for at, name in enumerate(METHODS)},
    "language": {"language": "environment"} | {f"stored{at}": name for at, name in enumerate(GROUPS)},
    "task": {"stored0": "part-of-speech tagging with few shots"},
    "accuracy": "eval/mean_episode_return",
}
LONG = made_up(
    {
        "stored_lr": [1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3],
        "decay": [0, 1e-4, 1e-3, 1e-2],
        "stored_batch": [16386, 32770, 65538, 131074],
        "stored_norm": [f"stored{at}" for at in range(len(METHODS))],
    },
    groups=[f"stored{at}" for at in range(len(GROUPS))],
    strata=["stored0", "uas"],
    names=NAMES,
)


def assert_legible(figure):
    shown = texts(figure)
    right, top = figure.get_size_inches()
    assert top < 9
    for text, box in shown:
        assert text.get_fontsize() >= 7
        assert "…" not in text.get_text()
        assert -0.005 < box.x0 < box.x1 < right + 0.005, text
        assert -0.005 < box.y0 < box.y1 < top + 0.005, text
    for (first, one), (second, other) in combinations(shown, 2):
        assert not one.padded(-0.007).overlaps(other.padded(-0.007)), (first, second)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_column_with_the_display_names(kind):
    figure = plotted(LONG, kind)
    assert figure.get_figwidth() == 3.3
    assert_legible(figure)
    shown = [find(LONG, kind, None, None, None).caption, *(text.get_text() for text, _ in texts(figure))]
    assert not re.findall("stored|language|accuracy", " ".join(shown))


@pytest.mark.parametrize(("inches", "rows"), [(2.2, 3), (6.75, 1)])
def test_panels_are_rearranged_for_the_width(inches, rows):
    figure = plotted(made_up(paper={"width": inches}), "effects")
    assert figure.get_figwidth() == inches
    assert len({round(ax.get_position().y0, 3) for ax in figure.axes}) == rows
    assert_legible(figure)


def test_a_resized_and_restyled_figure_lays_itself_out_again():
    figure = plotted(made_up(), "group_lines", width=6.75)
    before = len(figure.axes[1].get_xticks())
    figure.set_size_inches(4, 3.5)
    for ax in figure.axes:
        ax.tick_params(labelsize=10)
    figure.draw_without_rendering()
    assert len(figure.axes[1].get_xticks()) < before
    assert_legible(figure)


def test_long_labels_go_down_the_side_sorted_by_score():
    *numeric, labels = plotted(LONG, "effects").axes
    assert [label.get_text().replace("\n", "") for label in labels.get_yticklabels()] == METHODS[::-1]
    assert all(label.get_rotation() == 0 for ax in numeric for label in ax.get_xticklabels())


@pytest.mark.parametrize(
    "text", [*METHODS, "a b c d e f g h i j k l m n o p", "x" * 60, "0.0001, 3e-5, 1.25"]
)
def test_wrapping_keeps_every_character(text):
    wrapped = wrap(text, 40)
    assert width(wrapped) <= 40
    assert wrapped.replace("\n", "").replace(" ", "") == text.replace(" ", "")


def test_numbers_are_not_broken():
    assert wrap("0.0001, 3e-5, 1.25", 30).split("\n") == ["0.0001,", "3e-5,", "1.25"]
