import numpy as np

from sweepstats.models.identifiable import identifiable
from sweepstats.models.mixed import RandomTerm


def test_each_kind_of_duplicate_is_named():
    level, group, seed = np.indices((2, 5, 3)).reshape(3, -1)
    x = np.column_stack([np.ones(30), 1e6 * level])

    def term(codes, values=1.0):
        return RandomTerm(codes, codes.max() + 1, np.ones((30, 1)) * np.reshape(values, (-1, 1)))

    terms = [term(level), term(group), term(group, level - 0.5), term(level * 5 + group), term(np.arange(30))]
    assert identifiable(x, [*terms, term(level * 3 + seed)]) == ["fixed", "", "", "earlier", "residual", ""]
    assert identifiable(x, terms[-1:], residual=False) == [""]
