"""Tables small enough to work out by hand."""

import pandas as pd

SHEET = pd.DataFrame(
    {"g": list("aaaabbbbcccc"), "x": [1, 2, 3, 4] * 3, "y": [51, 52, 55, 56, 60, 63, 63, 66, 70, 71, 74, 77]}
)
PAIRS = pd.DataFrame({"g": list("aabbccdd"), "opt": [0, 0, 0, 0, 1, 1, 1, 1]})


def by_term(fit, **options):
    return fit.coefficients(**options).set_index("term")
