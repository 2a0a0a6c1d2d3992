"""Run folders in the layouts that Ultralytics' and MTEB's source code writes, and their settings files."""

import json

import pytest

import sweepstats as ss
from sweepstats import SweepError


def test_ultralytics(sweep, write, tmp_path):
    header = "epoch,time,train/box_loss,metrics/precision(B),metrics/mAP50-95(B),val/box_loss,lr/pg0"
    for at, (lr, size) in enumerate([(0.01, 320), (0.01, 640), (0.001, 320), (0.001, 640), (0.1, 640)]):
        arguments = f"task: detect\ntime: null\nimgsz: {size}\nname: train{at}\nlr0: {lr}\ndevice: '{at % 2}'"
        write(f"{arguments}\nsave_dir: /home/mwangi/runs/train{at}", f"detect/train{at}/args.yaml")
        write("", f"detect/train{at}/weights/best.pt")
        lines = [f"{n},{n * 7.3 + at},{1 / n},0.{at}{n}1,0.{at}{n}3,{2 / n},{lr / n}" for n in range(1, 9)]
        if lr < 0.1:
            write("\n".join([header, *lines]), f"detect/train{at}/results.csv")
            write('[{"image_id": 1, "score": 0.5}]', f"detect/train{at}/predictions.json")
    read = sweep(tmp_path / "detect")
    assert (read.roles[0].factors, read.roles[0].goal) == (("imgsz", "lr0"), "max")
    assert read.scores["metrics/mAP50-95(B)"].tolist() == [0.083, 0.183, 0.283, 0.383]
    assert read.failed["lr0"].tolist() == [0.1]


def test_mteb_averages_the_subsets_that_all_models_share(sweep, write, tmp_path):
    for model, gain, subsets in [("org/a", 0, ["en", "de"]), ("org/b", 0.1, ["en", "de", "sw"])]:
        folder = f"results/{model.replace('/', '__')}/0123abc"
        write(
            json.dumps({"name": model, "revision": "0123abc", "framework": []}), f"{folder}/model_meta.json"
        )
        values = {"en": 0.8, "de": 0.6, "sw": 0.1}
        test = [{"hf_subset": own, "main_score": values[own] + gain, "f1": 0} for own in subsets]
        scores = {"validation": [{"hf_subset": "en", "main_score": 0}], "test": test}
        write(
            json.dumps({"task_name": "Intent", "mteb_version": "2.0", "scores": scores}), f"{folder}/I.json"
        )
        old = {"mteb_dataset_name": "Banking", "test": {"main_score": 0.5 + gain, "evaluation_time": 3}}
        write(json.dumps(old), f"{folder}/B.json")
    read = sweep(tmp_path / "results")
    assert (read.roles[0].columns, read.roles[0].goal) == (["model", "task", "main_score"], "max")
    assert read.scores.set_index(["model", "task"])["main_score"].to_dict() == pytest.approx(
        {
            ("org/a", "Banking"): 0.5,
            ("org/b", "Banking"): 0.6,
            ("org/a", "Intent"): 0.7,
            ("org/b", "Intent"): 0.8,
        }
    )


def test_a_changed_tool_file_gets_a_message(write):
    with pytest.raises(SweepError, match="look like Hugging Face trainer states, but a part is missing"):
        ss.read(write('{"global_step": 1, "log_history": [3]}', "trainer_state.json"))


def two_runs(write, settings):
    for run in "ab":
        write(settings, f"{run}/hparams.yaml")
        path = write("step,acc\n1,0.51\n2,0.63", f"{run}/metrics.csv")
    return path.parents[1]


def test_one_settings_file_beside_a_table_of_runs_is_ignored(sweep, write):
    write("lr: [1", "args.yaml")
    assert sweep("lr,acc\n1,70.1\n2,71.3").roles[0].columns == ["lr", "acc"]


def test_objects_in_a_settings_file_are_read_as_text(write):
    data = ss.read(two_runs(write, "lr: 1.0e-05\nargs: !!python/object:argparse.Namespace\n  depth: 3"))
    assert data.loc[0, ["lr", "args.depth"]].tolist() == [1e-5, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lr: [1", "not valid YAML"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25)),
            "100,000 values",
        ),
        ("#" * 1_100_000, "1 MB"),
    ],
    ids=["broken", "aliases", "large"],
)
def test_a_bad_settings_file(write, text, message):
    with pytest.raises(SweepError, match=f"hparams.yaml.*{message}"):
        ss.read(two_runs(write, text))


def test_a_folders_number_is_no_setting(sweep, write, tmp_path):
    for at in range(4):
        write("{}", f"logs/version_{at}/hparams.yaml")
        write(f"epoch,step,val_acc\n0,9,0.5{at}1\n1,19,0.6{at}3", f"logs/version_{at}/metrics.csv")
    assert sweep(tmp_path / "logs").roles[0].factors == ("epoch",)
