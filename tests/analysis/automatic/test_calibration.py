"""A glimpse of benchmarks/calibration.py, enough to notice a missing random term."""

from benchmarks.calibration import calibrate
from benchmarks.calibration_designs import designs


def test_the_automatic_model_is_not_fooled_where_the_usual_ones_are():
    rates = calibrate(designs()[0], simulations=40, seed=0)
    assert rates["failed"] == 0
    assert rates["mixed"] <= 0.175  # exceeded once in 1,400 at a true 5%
    assert min(rates["slopes"], rates["ols"]) > 0.4
