import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import sweepstats as ss
from sweepstats import SweepError
from sweepstats.ingest import fields
from sweepstats.ingest.files import display_names, find


def test_names_folders_and_globs(write, tmp_path):
    base = tmp_path / "Ana's runs [v2]"
    for name in ["b.csv", "a.CSV", "sub/c.json", "~$a.xlsx", ".old/d.csv", "sweep.yaml", "notes.txt"]:
        write("x", f"{base.name}/{name}")
    assert display_names(find(["."], base), base) == ["a.CSV", "b.csv", "sub/c.json"]
    assert display_names(find(["b.csv", "*.csv", "**/*.json", "notes.txt"], base), base) == [
        "b.csv",
        "sub/c.json",
        "notes.txt",
    ]
    with pytest.raises(SweepError, match=r'No data file matches "\*.tsv"'):
        find(["*.tsv"], base)


def test_shown_names_hold_no_home_folder():
    files = [Path("/home/mwangi/runs/a/x.csv"), Path("/home/mwangi/runs/b/x.csv")]
    assert display_names(files, Path("/srv/paper")) == ["a/x.csv", "b/x.csv"]
    assert display_names(files, Path("/")) == ["~/runs/a/x.csv", "~/runs/b/x.csv"]


def test_shown_names_hold_no_host():
    file = Path("/runs/May01_10-00-00_gpu7.lab.org_lr0.1/events.out.tfevents.1714557600.gpu7.lab.org.4242.0")
    shown = "May01_10-00-00_host1_lr0.1/events.out.tfevents.1714557600.host1.4242.0"
    assert display_names([file], Path("/runs")) == [shown]


def test_finding_files_needs_no_pandas():
    code = "import sys, sweepstats.ingest.files; sys.exit('pandas' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("names", "pattern", "expected"),
    [
        (["lr1e-4_bs32", "lr0.001_bs64"], None, {"lr": [0.0001, 0.001], "bs": [32, 64]}),
        (["70m/step1k/eval", "1.4b/step1k/eval"], None, {"size": [70e6, 1.4e9]}),
        (["opt=adam,wd=0.1/log", "opt=sgd,wd=0/log"], None, {"opt": ["adam", "sgd"], "wd": [0.1, 0]}),
        (["bert", "xlmr"], None, {"file": ["bert", "xlmr"]}),
        (
            ["bert-lr0.1_x", "xlm-r-lr1e-3_y"],
            "{model}-lr{lr}",
            {"model": ["bert", "xlm-r"], "lr": [0.1, 0.001]},
        ),
        (["a_w4", "b_w8"], r"_w(?P<width>\d+)", {"width": [4, 8]}),
    ],
)
def test_settings_in_file_names(sweep, write, names, pattern, expected):
    files = [write(f"language,acc\nen,7{at}.1\nde,6{at}.3", f"{name}.csv") for at, name in enumerate(names)]
    read = sweep(*files, pattern=pattern)
    assert read.roles[0].factors == tuple(expected)
    assert read.scores[list(expected)][::2].to_dict("list") == expected


def test_a_file_for_each_seed_or_language(sweep, write):
    def roles(*names):
        return sweep(
            *(write(f"lr,acc\n1,7{at}.1\n2,6{at}.3", f"{name}.csv") for at, name in enumerate(names))
        ).roles[0]

    assert roles("seed1", "seed2").replicate == "seed"
    assert roles("run_1", "run_2").replicate == "run"
    assert roles("results_en", "results_fi").groups == ("language",)


def test_ids_and_dates_in_file_names_are_no_settings(sweep, write):
    runs = [
        write(f"lr,acc\n{at // 2},7{at}.1", f"{name}.csv") for at, name in enumerate(["ax", "qk", "zf", "wm"])
    ]
    days = [write(f"lr,acc\n1,7{day}.1\n2,6{day}.3", f"runs 2024-05-0{day}.csv") for day in (1, 2)]
    assert sweep(*runs).roles[0].factors == sweep(*days).roles[0].factors == ("lr",)


def test_settings_in_run_names(sweep):
    text = "Name,acc\nlr0.1_seed1,70.1\nlr0.1_seed2,70.9\nlr0.2_seed1,72.3\nlr0.2_seed2,72.8"
    assert sweep(text).roles[0].columns == ["lr", "seed", "acc"]
    assert sweep(text, pattern="lr{rate}_*").scores["rate"].tolist() == [0.1, 0.1, 0.2, 0.2]


def test_our_results_and_backups_are_never_data(write, tmp_path):
    ours = ["results/tables/effects.csv", "results/tables/effects.edited-1.csv", "results/.sweepstats/a.json"]
    for name in ["runs.csv", "results/mine.csv", *ours]:
        write("x", name)
    write('{"program": "sweepstats", "outputs": {"tables/effects.csv": "0"}}', "results/provenance.json")
    for pattern in (".", "**/*.*"):
        assert sorted(display_names(find([pattern], tmp_path), tmp_path)) == ["results/mine.csv", "runs.csv"]
    assert find([ours[0]], tmp_path) == [tmp_path / ours[0]]


def test_a_store_is_searched_for_only_where_there_are_no_tables(write, tmp_path):
    journal = write('{"op_code":0}', "journal.log")
    write("Epoch 1", "train.log")
    assert find(["."], tmp_path) == [journal]
    table = write("x", "runs.csv")
    assert find(["."], tmp_path) == [table]


def test_a_slow_pattern_is_refused(write, monkeypatch):
    monkeypatch.setattr(fields, "PATTERN_TIME", replace(fields.PATTERN_TIME, most=0.05))
    path = write("name,acc\n" + "".join(f"{'a' * 200}{at},7{at}.1\n" for at in range(2)))
    with pytest.raises(SweepError, match="seconds for matching"):
        ss.read(path, pattern=r"{a}a{b}a{c}a{d}a{e}a{f}a{g}1a")
