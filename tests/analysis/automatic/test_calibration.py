"""A glimpse of benchmarks/calibration.py, enough to notice a missing random term."""

from benchmarks.calibration import calibrate
from benchmarks.calibration_designs import designs


def test_the_automatic_model_is_not_fooled_where_the_usual_ones_are():
    design = next(design for design in designs() if design.name == "runs differ a lot")
    rates = calibrate(design, simulations=30, seed=0)
    assert rates["failed"] == 0
    assert rates["factor"] <= 5 / 30  # exceeded once in 300 at a true 5%
    assert min(rates["talk"], rates["ols"]) > 0.4
