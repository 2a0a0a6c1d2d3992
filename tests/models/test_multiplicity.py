import numpy as np

from sweepstats.models.multiplicity import holm


def test_holm_steps_down_and_skips_blanks():
    adjusted = holm([0.04, np.nan, 0.01, 0.03, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])
