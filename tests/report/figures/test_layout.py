"""No text overlaps other text or leaves the page, whatever the labels and sizes."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from sweepstats.report.figures.catalog import plan
from sweepstats.report.figures.drawing import describe, house_style
from sweepstats.report.figures.painting import paint
from tests.report.figures.made_up import made_up

LONG = "trainer/optimizer/schedule/warmup_fraction_of_total_steps_"
SHAPES = {
    "awkward labels": lambda: made_up(
        {
            "$x$": [1, 2, 3],
            f"{LONG}1": [f"{LONG}a", "a|b", "=1+1", "Эрзянь кель"],
            f"{LONG}2": [1e-5, 1e-4, 1e-3],
        },
        ["<script>", "50%_a&b", "Русский", "two\nlines", f"{LONG}one{LONG}", f"{LONG}two{LONG}"],
        strata=["en/de", LONG * 2],
        response=LONG,
    ),
    "30 factors": lambda: made_up({f"knob {i}": [16384, 32768, 65536, 131072] for i in range(30)}),
    "500 groups": lambda: made_up({"lr": [1e-5, 1e-4, 1e-3]}, [f"language {i}" for i in range(500)]),
    "random search": lambda: made_up(
        {"lr": np.geomspace(1.3e-5, 0.07, 40).tolist(), "dropout": np.linspace(0.013, 0.48, 40).tolist()}
        | {"model": [f"model-{i}" for i in range(30)]}
    ),
}


def outline(text, renderer):
    """The text's own rectangle, which for slanted text is much smaller than its extent."""
    angle, anchor = text.get_rotation(), text.get_transform().transform(text.get_position())
    turn = Affine2D()
    if angle % 90:
        text.set_rotation(0)
        turn.rotate_deg_around(*anchor, angle)
    box = text.get_window_extent(renderer).padded(-0.3)
    return Path(turn.transform(box.corners()[[0, 1, 3, 2, 0]]), closed=True)


def faults(canvas):
    renderer = FigureCanvasAgg(canvas).get_renderer()
    texts = [text for text in canvas.findobj(Text) if text.get_visible() and text.get_text()]
    shapes = [(text.get_text(), outline(text, renderer)) for text in texts]
    found = [
        f"{text!r} is cut off" for text, shape in shapes if canvas.bbox.count_contains(shape.vertices) < 5
    ]
    return found + [
        f"{a!r} overlaps {b!r}" for (a, one), (b, two) in combinations(shapes, 2) if one.intersects_path(two)
    ]


def check(results, kinds=None):
    found = {}
    with house_style():
        for kind, figure in {figure.kind: figure for figure in plan(results)}.items():
            if kinds is None or kind in kinds:
                canvas = paint(describe(results, figure), figure.columns)
                assert canvas.get_figwidth() == pytest.approx({1: 3.3, 2: 6.75}[figure.columns])
                assert canvas.get_figheight() < 9, kind
                found[kind] = faults(canvas)
    assert found == {kind: [] for kind in kinds or found}
    return set(found)


def test_every_figure_of_the_talks_sheet(analyse, talk_sheet):
    assert len(check(analyse(talk_sheet))) == 11


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        ("awkward labels", None),
        ("30 factors", ["coverage", "effects", "coefficients", "variance"]),
        ("500 groups", ["group_lines", "group_slopes", "robustness"]),
        ("random search", ["coverage", "effects"]),
    ],
)
def test_hard_shapes(shape, kinds):
    assert check(SHAPES[shape](), kinds)
