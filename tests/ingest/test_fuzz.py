"""Whatever is in a file, the outcome is a table or our own error."""

import contextlib
import csv
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sweepstats import SweepError
from sweepstats.ingest.cells import as_text, parse
from sweepstats.strings import STR

pytestmark = pytest.mark.filterwarnings("error")

NAMES = re.split(
    r"\|",
    "lr|seed|step|epoch|acc|val_loss|en|de|acc_en|acc_de|Avg|task|metric|value|state|run|name|user|fold|"
    "params_lr|split0_test_score|param_C|training_iteration|trial_id|run_id|metrics.acc|config|summary|"
    "|a=1|a=2|seed 1|1e-4|x \\ y|score|language|Name|Created|Tags|file",
)
NUMBERS = ["1", "2", "3", "0", "-1", "0.1", "70.25", "61.37", "55.91"]
CELLS = NUMBERS + re.split(
    r"\|",
    '1,5|1,234|32k|74.5%|63.8±0.3|inf|nan|NA|-|1e999|6l.2|en|de|Mean|"|#|acc||||failed|finished|'
    "{'lr': 1}|{'acc': 0.53}|/home/a/b|lr1_s2|True|2024-01-02",
)
OPTIONS = [
    *[{}, {"response": "acc"}] * 3,
    {"groups": "language"},
    {"response": "acc", "curve": "best"},
    {"pattern": "part{part}"},
    {"fill": [], "where": "acc > 1"},
]


@settings(max_examples=200)
@given(
    st.text("0123456789.,+-e k%±()'^×⁻²٣$\\{}", max_size=12) | st.text(max_size=100), st.sampled_from(".,")
)
def test_any_cell_is_a_number_or_not(text, mark):
    number = parse(text, mark)
    assert number is None or number.value == number.value


@given(st.floats(allow_nan=False))
def test_any_typed_number_reads_back(value):
    assert parse(as_text(value)).value == value


def random_table(rng):
    """Mostly sound, so that the faults reach the later stages too."""
    names = [*rng.sample(NAMES, rng.randint(0, 5)), *rng.sample(["lr", "step", "acc"], rng.randint(1, 3))]
    header = [names, *(rng.choices(NAMES, k=len(names)) for _ in range(rng.choice([0, 0, 0, 0, 1, 2])))]
    pools = [rng.sample(rng.choice([NUMBERS, [*NUMBERS, ""], CELLS]), rng.randint(1, 5)) for _ in names]
    body = [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(0, 12))]
    if rng.random() < 0.2:
        body.insert(rng.randint(0, len(body)), rng.choices(CELLS, k=rng.randint(0, len(names) + 1)))
    return header, body


def random_json(rng, depth=0):
    kind = rng.random() + depth / 5
    if kind < 0.6:
        return {
            name: random_json(rng, depth + 1)
            for name in rng.choices([*NAMES, "results", "versions"], k=rng.randint(0, 4))
        }
    if kind < 0.85:
        return [random_json(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([None, True, rng.random(), rng.randint(0, 3), rng.choice(CELLS)])


def random_file(rng, path):
    header, body = random_table(rng)
    if rng.random() < 0.25:
        records = [dict(zip(header[0], row, strict=False)) for row in body]
        path = path.with_suffix(".json")
        path.write_text(json.dumps(rng.choice([records, random_json(rng)])))
        return path
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=rng.choice(",,;\t")).writerows([*header, *body])
    if rng.random() < 0.1:
        content = bytearray(path.read_bytes())
        content[rng.randrange(len(content))] = rng.randrange(256)
        path.write_bytes(content)
    return path


@pytest.mark.parametrize("seed", range(80))
def test_any_table_is_read_or_refused(sweep, tmp_path, seed):
    rng = random.Random(seed)
    files = [random_file(rng, tmp_path / f"part{at}.csv") for at in range(rng.choice([1, 1, 1, 2]))]
    with contextlib.suppress(SweepError):
        read = sweep(*files, **rng.choice(OPTIONS))
        roles = read.roles[0]
        assert read.scores[roles.response].notna().all()
        assert read.scores.columns.is_unique
        assert set(map(str, read.scores.dtypes)) <= {str(STR), "int64", "float64"}
        assert len(roles.columns) == 1 + len(roles.factors + roles.groups + roles.per) + bool(roles.replicate)
