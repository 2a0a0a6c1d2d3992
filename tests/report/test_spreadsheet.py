import csv

import numpy as np
import pandas as pd
import pytest

from sweepstats.report.spreadsheet import write_csv


def written(frame, folder):
    write_csv(frame, folder / "table.csv")
    return folder / "table.csv"


@pytest.mark.parametrize("label", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1", "-lr", "=", "＝1"])
@pytest.mark.parametrize("kind", ["str", "object", "category"])
def test_a_label_that_would_run_stays_text(label, kind, tmp_path):
    frame = pd.DataFrame({label: pd.Series([label, "plain", None], dtype=kind), "n": [1, 2, 3]})
    with written(frame, tmp_path).open(encoding="utf-8", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == [f"'{label}", f"'{label}", "plain", ""]
    assert frame[label][0] == label


def test_numbers_labels_and_formulas_read_back_unchanged(tmp_path):
    labels = ["y ~ x + (1 | g)", "-0.5", "-1e-5", "-10k", "-1, 0, 1", "-", "a,b", 'say "hi"', "Эрзянь", "a=b"]
    frame = pd.DataFrame({"label": labels, "estimate": np.linspace(-1, 1, len(labels)) / 3, "n": -2})
    path = written(frame, tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(path), frame, rtol=1e-15, atol=0)
    assert path.read_bytes().startswith(b"label,estimate,n\n")


def test_a_table_without_rows_keeps_its_header(tmp_path):
    assert written(pd.DataFrame(columns=["file", "row"]), tmp_path).read_text() == "file,row\n"
