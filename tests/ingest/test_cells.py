import pytest

from sweepstats.ingest.cells import Number, as_text, parse

WRITTEN = {
    "32k": 32_000, "1.3B": 1.3e9, "410m": 410e6, "1.1 K": 1100, "1e-4": 0.0001, "1.00E-04": 0.0001,
    "3×10^-4": 0.0003, "10⁻³": 0.001, "−0.5": -0.5, ".5": 0.5, "+2": 2, "1,234.5": 1234.5, "1 234.5": 1234.5,
    "1'000'000": 1e6, "1,00,000": 1e5, "100_000": 1e5, "**74.5**": 74.5, "74.5†": 74.5,
    r"\textbf{74.5}": 74.5,
    "tensor(0.5, device='cuda:0')": 0.5, "np.float64(0.25)": 0.25, '="007"': 7, "０．５": 0.5, "74.5 %": 74.5,
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), WRITTEN.items())
def test_numbers_as_people_write_them(text, value):
    assert parse(text).value == value


@pytest.mark.parametrize("text", ["63.8±0.3", "63.8 +/- 0.3", "63.8 (0.3)", "63.8 (±0.3)", r"$63.8 \pm 0.3$"])
def test_a_spread_is_kept_apart(text):
    assert parse(text) == Number(63.8, 0.3)


@pytest.mark.parametrize(
    ("text", "value"), [("0,5", 0.5), ("1.234,5", 1234.5), ("1,3B", 1.3e9), ("1,234", 1.234)]
)
def test_decimal_commas(text, value):
    assert parse(text, ",").value == value


@pytest.mark.parametrize(
    "text", ["6l.2", "1.2.3", "1,2,3", "12,34.5", "k", "-", "e5", "2024-01-02", "3 4", "(1, 2)"]
)
def test_other_text_is_no_number(text):
    assert parse(text) is None


def test_a_typed_number_is_never_taken_for_thousands():
    assert parse(as_text(1.234), ",") is None
    assert parse(as_text(1.234), ".").value == 1.234
