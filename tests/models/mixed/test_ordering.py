import numpy as np
import pytest

from sweepstats.errors import FitError
from sweepstats.models.mixed.ordering import choose_ordering
from tests.models.mixed.designs import term


def shape(runs, groups, with_run=True):
    run, group, seed = np.indices((runs, groups, 3)).reshape(3, -1)
    slope = np.sin(run)
    terms = [term(run * groups + group), term(run * 3 + seed), term(group), term(group, slope)]
    found = choose_ordering([*terms, term(run)] if with_run else terms, n_fixed=2)
    return found.cell, found.n_blocks, found.block_size, found.remainder


def test_many_runs_become_the_blocks():
    assert shape(2000, 6) == (0, 2000, 4, 2 + 6 * 2)


def test_many_groups_become_the_blocks():
    assert shape(20, 500) == (0, 500, 2, 2 + 20 + 60)


def test_the_run_is_found_even_when_it_is_no_term():
    assert shape(2000, 6, with_run=False) == (0, 2000, 3, 2 + 6 * 2)


def test_a_crossing_that_shows_only_in_the_last_row_is_seen():
    inner, outer = np.arange(6000) // 3, np.arange(6000) // 6
    outer[-1] = 0
    found = choose_ordering([term(inner), term(outer)], 1)
    assert (found.n_blocks, found.block_size) == (999, 2)  # the first and the last block are now one


def test_two_huge_crossed_factors_are_refused():
    first, second = np.random.default_rng(0).integers(0, 8000, (2, 60_000))
    with pytest.raises(FitError, match=r"too wide.*5,000"):
        choose_ordering([term(first), term(second)], 1)
