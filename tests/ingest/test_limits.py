"""Each limit refuses a file that would exhaust the memory, in a process that is given little of it."""

import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from sweepstats import SweepError
from sweepstats.ingest import files
from sweepstats.ingest.limits import Limit

READ_ALL = """
import json, resource, sys
import sweepstats as ss
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))
messages = []
for path in sys.argv[1:]:
    try:
        messages.append(f"read {len(ss.read(path))} rows")
    except ss.SweepError as error:
        messages.append(str(error))
print(json.dumps(messages))
"""


def sparse(size):
    def make(path):
        with path.open("wb") as file:
            file.truncate(size)

    return make


def text(content):
    return lambda path: path.write_text(content())


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def zipped(parts):
    def make(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, chunks in parts.items():
                with archive.open(name, "w") as member:
                    member.writelines(chunk.encode() for chunk in chunks)

    return make


def repeated_text(path):
    values = pa.DictionaryArray.from_arrays(pa.array([0] * 30_000), pa.array(["x" * 100_000]))
    parquet.write_table(pa.table({"note": values}), path, store_schema=False)


REPEATED_CELLS = (
    '<table:table-row table:number-rows-repeated="1000000">'
    '<table:table-cell table:number-columns-repeated="1000" office:value="1"/></table:table-row>'
)
SHARED_TEXT = {
    "xl/sharedStrings.xml": ["<sst><si><t>", "x" * 30_000, "</t></si></sst>"],
    "xl/sheet1.xml": ["<sheetData>", '<row><c t="s"><v>0</v></c></row>' * 100_000, "</sheetData>"],
}
CASES = {
    "huge.csv": (sparse(501_000_000), "500 MB for a file"),
    "huge.json": (sparse(201_000_000), "200 MB for a JSON file"),
    "packed.csv.gz": (
        lambda path: path.write_bytes(gzip.compress(b"1" * 1_000_000) * 501),
        "500 MB for a file",
    ),
    "wide.csv": (text(lambda: "a," * 3_000_000 + "\n1"), "20,000 columns"),
    "ragged.csv": (text(lambda: "a," * 19_000 + "\n1,2" * 100_000), "100,000,000 cells"),
    "deep.json": (text(lambda: "[" * 1_000_000), "32 levels of nesting"),
    "nested.json": (text(lambda: '{"a":' * 40 + "1" + "}" * 40), "32 levels of nesting"),
    "keys.json": (text(lambda: json.dumps([{f"k{at}": 1} for at in range(19_000)])), "100,000,000 cells"),
    "repeated.json": (
        text(lambda: json.dumps({f"k{at}": 1 for at in range(15_000)} | {"runs": [{"acc": 1}] * 100_000})),
        "100,000,000 cells",
    ),
    "far.xlsx": (far_cell, "20,000,000 cells for a sheet"),
    "repeated.ods": (zipped({"content.xml": [REPEATED_CELLS]}), "20,000,000 cells for a sheet"),
    "packed.xlsx": (zipped({"xl/sheet1.xml": [" " * 1_000_000] * 501}), "500 MB for an unpacked workbook"),
    "shared.xlsx": (zipped(SHARED_TEXT), "500 MB for an unpacked workbook"),
    "packed.parquet": (repeated_text, "2,000 MB for an unpacked Parquet or Feather file"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    pytest.importorskip("resource")
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in CASES.items():
        make(folder / name)
    done = subprocess.run(
        [sys.executable, "-c", READ_ALL, *CASES], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(CASES, json.loads(done.stdout), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_refusal(messages, name):
    assert name in messages[name]
    assert f"is past the limit of {CASES[name][1]}" in messages[name]


def test_too_many_files(write, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILES", Limit(2, "files"))
    for name in "abc":
        write("x", f"{name}.csv")
    with pytest.raises(SweepError, match="limit of 2 files"):
        files.find(["."], tmp_path)
