from itertools import chain, combinations, product

import numpy as np
import pandas as pd
import pytest

from sweepstats.design.boxes import heaviest_box
from sweepstats.design.subgrids import find_subgrids
from sweepstats.roles import Roles
from tests.design.layouts import grid, ragged


def subgrids(data, factors=None):
    return find_subgrids(data, Roles("y", tuple(factors or data.columns)))


def test_the_studys_two_regressions_are_found_unnamed(study_grid):
    a, b = subgrids(study_grid, ["lapt_steps", "vocab_size", "lapt_alpha"])
    assert (a.name, a.n_runs, b.name, b.n_runs) == ("A", 18, "B", 12)
    assert (a.mask(study_grid) == (study_grid.lapt_alpha <= 0.2)).all()
    assert (b.mask(study_grid) == (study_grid.lapt_steps == 100_000)).all()


def test_the_table_gives_levels_as_written():
    table = subgrids(ragged())[0].table()
    assert table.levels.tolist() == ["100k, 200k, 400k", "16, 32, 64", "0.1, 0.2"]


def test_a_line_counts_beside_a_crossed_grid():
    assert [s.n_runs for s in subgrids(ragged().query("vocab == 16"))] == [6, 4]


def test_a_second_name_for_a_factor_changes_nothing():
    data = ragged().assign(size=lambda d: d.vocab.map({16: "S", 32: "M", 64: "L"}))
    assert [s.n_runs for s in subgrids(data)] == [18, 12]


def test_blanks_are_a_level():
    data = ragged().replace({"vocab": {16: np.nan}})
    assert [s.mask(data).sum() for s in subgrids(data)] == [18, 12]


@pytest.mark.parametrize(
    "data",
    [
        grid(a=[1, 2, 3], b=["x", "y"]),
        grid(a=range(4), b=range(4), c=range(4)).query("(a > 0) * 1 + (b > 0) * 1 + (c > 0) * 1 <= 1"),
        pd.DataFrame(np.random.default_rng(0).random((5000, 10))).rename(columns=str),
        grid(**dict.fromkeys("abcdef", range(5))).sample(3000, random_state=0),
    ],
    ids=["complete", "one at a time", "continuous search", "search on a grid"],
)
def test_nothing_is_split_when_it_would_not_help(data):
    assert subgrids(data) == []


def test_large_overlapping_grids():
    data = grid(a=range(8), b=range(8), c=range(6), d=range(6), e=range(4)).query(
        "a < 3 or (b < 4 and c < 4)"
    )
    assert [s.n_runs for s in subgrids(data)] == [3 * 8 * 6 * 24, 8 * 4 * 4 * 24]


@pytest.mark.parametrize("seed", range(20))
def test_the_search_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    ran = rng.random((3, 4, 4)) < 0.8
    choices = [list(chain(*(combinations(range(n), k + 1) for k in range(n)))) for n in ran.shape]
    largest = max(block.size for box in product(*choices) if (block := ran[np.ix_(*box)]).all())
    cells = np.array(np.nonzero(ran))
    box = heaviest_box(cells, np.ones(ran.sum()))
    assert box.sum() == largest == np.prod([len(set(axis)) for axis in cells[:, box]])
