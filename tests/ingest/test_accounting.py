import pandas as pd
import pytest

import sweepstats as ss
from sweepstats import SweepError

RUNS = "lr,seed,acc\n0.1,1,70.1\n0.1,2,70.9\n0.2,1,72.3\n0.2,2,72.8\n"
CURVES = """
    lr,seed,epoch,val_loss
    0.1,1,1,0.93
    0.1,1,2,0.52
    0.1,1,3,0.61
    0.2,1,1,0.87
    0.2,1,2,0.74
    0.4,1,1,0.81
    0.4,1,2,nan
    0.4,1,3,nan
    """


def excluded(read):
    return read.excluded[["row", "reason"]].to_numpy().tolist()


def test_a_blank_score_is_listed_and_the_groups_stay_aligned(sweep):
    scores = [51, 52, 55, 56, 60, "", 63, 66, 70, 71, 74, 77]
    lines = [f"{g},{x},{y}" for g, x, y in zip("aaaabbbbcccc", [1, 2, 3, 4] * 3, scores, strict=True)]
    read = sweep("\n".join(["g,x,y", *lines]), goal="max")
    assert "".join(read.scores["g"]) == "aaaabbbcccc"
    assert read.scores["y"].tolist() == [score for score in scores if score]
    assert read.excluded[["file", "row", "reason", "column"]].to_numpy().tolist() == [
        ["runs.csv", 7, "no score", "y"]
    ]
    assert read.unscored[["g", "x"]].to_numpy().tolist() == [["b", 2]]
    assert read.failed.empty


def test_failed_runs_go_to_the_audit_but_running_ones_do_not(sweep):
    text = "lr,status,acc\n1,done,70.1\n2,done,71.3\n4,running,50.2\n8,crashed,10.3\n16,done,inf\n32,done,OOM"
    read = sweep(text)
    assert excluded(read) == [
        [4, "the run did not finish: running"],
        [5, "the run did not finish: crashed"],
        [6, "the score is infinite"],
        [7, "no score"],
    ]
    assert read.failed["lr"].tolist() == [8, 16, 32]
    crashes = sweep(text, derive={"crashed": "status == 'crashed'"}, response="crashed")
    assert crashes.scores["crashed"].tolist() == [0, 0, 1, 0, 0]


def test_where_is_a_reason(sweep):
    assert excluded(sweep(RUNS, where="seed == 1")) == [[row, "outside `where`: seed == 1"] for row in (3, 5)]


def test_each_of_several_responses_is_accounted_for(sweep):
    read = sweep("lr,acc,f1\n1,70.1,0.61\n2,71.3,\n3,,\n4,72.4,0.66", response=["acc", "f1"])
    assert read.scores["lr"].tolist() == [1, 2, 4]
    assert read.scores[["acc", "f1"]].count().sum() + len(read.excluded) == 8


def test_nothing_left_is_an_error(sweep):
    with pytest.raises(SweepError, match=r"no usable acc: the run did not finish: failed"):
        sweep("lr,state,acc\n1,failed,0.11\n2,failed,0.13")


def test_the_same_file_twice_or_overlapping_exports_add_no_replicates(sweep, write):
    first, copy = write(RUNS, "export1.csv"), write(RUNS, "export1 (1).csv")
    later = write("seed,lr,acc,note\n2,0.2,72.8,\n1,0.4,71.5,new\n", "export2.csv")
    assert len(sweep(first, first).scores) == len(ss.read(first, copy)) == 4
    read = sweep(first, later)
    assert read.scores["acc"].tolist() == [70.1, 70.9, 72.3, 72.8, 71.5]
    assert excluded(read) == [[2, "duplicate of export1.csv, row 5"]]
    assert read.roles[0].factors == ("lr",)


def test_equal_results_without_a_seed_are_all_kept(sweep):
    assert len(sweep("lr,correct\n1,1\n1,1\n1,0\n2,1\n2,1\n2,1").scores) == 6
    assert len(sweep(RUNS + "0.2,2,72.8").scores) == 4


def test_the_last_common_checkpoint_is_kept_and_a_diverged_run_has_none(sweep):
    read = sweep(CURVES)
    assert read.scores[["lr", "epoch", "val_loss"]].to_numpy().tolist() == [[0.1, 2, 0.52], [0.2, 2, 0.74]]
    assert read.failed["lr"].tolist() == [0.4]
    assert len(read.excluded) == 6
    assert "stopped early" in read.assumptions["topic"].tolist()


def test_the_best_checkpoint_follows_the_goal(sweep):
    assert sweep(CURVES, curve="best").scores["val_loss"].tolist() == [0.52, 0.74, 0.81]


@pytest.mark.parametrize(
    ("keys", "checkpoint"),
    [({"curve": "all"}, "epoch"), ({"factors": ["lr", "epoch"]}, "epoch"), ({"curve": "none"}, None)],
)
def test_all_checkpoints(sweep, keys, checkpoint):
    read = sweep(CURVES, **keys)
    assert (len(read.scores), read.roles[0].factors, read.roles[0].checkpoint) == (
        6,
        ("lr", "epoch"),
        checkpoint,
    )


def test_curves_without_a_seed_stay_separate_runs(sweep):
    lines = [f"{lr},{step},{lr}{again}.{step}" for lr in (1, 2) for again in (3, 7) for step in (1, 2, 3)]
    assert sweep("\n".join(["lr,step,acc", *lines])).scores["acc"].tolist() == [13.3, 17.3, 23.3, 27.3]


def test_a_logged_learning_rate_does_not_split_a_curve(sweep):
    lines = [
        f"r{bs},{bs},{step},{1 / (step + 2):.5f},{bs}.{step}1" for bs in (16, 32) for step in range(1, 8)
    ]
    read = sweep("\n".join(["run,batch,step,lr,acc", *lines]))
    assert (read.scores["acc"].tolist(), read.roles[0].factors) == ([16.71, 32.71], ("batch",))


def test_metric_and_value_pairs(sweep):
    text = "lr,metric,value\n1,acc,70.1\n1,loss,0.61\n2,loss,0.52\n2,acc,72.3\n4,loss,0.77"
    read = sweep(text, response="acc")
    assert read.scores.to_numpy().tolist() == [[1, 70.1], [2, 72.3]]
    assert excluded(read) == [[row, '"loss" is not the response'] for row in (3, 4, 6)]
    assert len(sweep(text, response="value", per="metric", goal="max").scores) == 5


def test_hosts_users_and_home_folders_reach_no_table(sweep):
    read = sweep("""
        name,user,hostname,model_path,output_dir,init,lr,acc
        mwangi-1,mwangi,gpu-node-17,/scratch/mwangi/ckpt/base,/home/mwangi/1,C:\\Users\\mwangi\\a.pt,1,70.1
        mwangi-2,mwangi,gpu-node-18,/scratch/mwangi/ckpt/large,/home/mwangi/2,none,1,72.3
        mwangi-3,mwangi,gpu-node-18,/scratch/mwangi/ckpt/large,/home/mwangi/3,none,2,
        """)
    everything = pd.concat(
        [read.scores, read.failed, read.excluded, read.unscored, read.assumptions]
    ).to_csv()
    assert "mwangi" not in everything
    assert "gpu-node" not in everything
    assert read.scores["model_path"].tolist() == ["base", "large"]


def test_a_runs_last_state_holds_for_the_checkpoints_logged_while_it_was_running(sweep):
    ends = {0.1: "finished", 0.2: "finished", 0.4: "failed", 0.8: "running"}
    lines = [
        f"{lr},{epoch},{70.13 + lr - abs(epoch - 2):.2f},{end if epoch == 4 else 'running'}"
        for lr, end in ends.items()
        for epoch in (1, 2, 3, 4)
    ]
    read = sweep("\n".join(["lr,epoch,acc,status", *lines]), curve="best")
    assert read.scores[["lr", "epoch"]].to_numpy().tolist() == [[0.1, 2], [0.2, 2]]
    assert read.failed["lr"].tolist() == [0.4]
