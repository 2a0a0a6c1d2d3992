"""The dtype of text columns."""

import numpy as np
import pandas as pd

STR = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""pandas 3's `"str"`. Before that version the name means Python objects, and turns a blank into "nan"."""
