"""Scores that lie in lists, keyed cells, headers or one of several sheets."""

import json

import pandas as pd
import pytest

from sweepstats.errors import Question, SweepError

RUNS = [("gcn", 0.1, 76.63), ("gcn", 0.01, 78.55), ("gat", 0.1, 80.24), ("gat", 0.01, 81.93)]


def scores_by(read, *names):
    return {tuple(row[:-1]): row[-1] for row in read.scores[list(names)].to_numpy().tolist()}


def test_a_log_whose_cells_name_their_columns(sweep):
    lines = [f"GNN: {net},  lr: {lr},  Test Acc: {acc}" for net, lr, acc in RUNS]
    assert scores_by(sweep("\n".join(lines)), "GNN", "lr", "Test Acc") == {run[:2]: run[2] for run in RUNS}


def test_a_log_with_a_banner_a_cut_line_and_a_stray_cell(sweep):
    lines = ["Sweep of May 3", *(f"GNN: {net}, lr: {lr}, acc: {acc}" for net, lr, acc in RUNS)]
    read = sweep("\n".join([*lines, "gnn: gin, LR: 0.1,"]))
    assert scores_by(read, "GNN", "lr", "acc") == {run[:2]: run[2] for run in RUNS}
    assert read.failed["GNN"].tolist() == ["gin"]
    with pytest.raises(SweepError, match=r'row 6, column C: "see above 1"'):
        sweep("\n".join([*lines, "GNN: gin, lr: 0.1, see above 1"]))


def test_a_list_of_repeats_in_each_cell(sweep):
    read = sweep('lr,accs\n0.1,"[0.51, 0.56, 0.52]"\n0.01,"[0.67, 0.61, 0.66, nan]"', response="accs")
    assert read.scores["accs"].tolist() == [0.51, 0.56, 0.52, 0.67, 0.61, 0.66]
    assert (read.roles[0].factors, read.roles[0].replicate) == (("lr",), "iteration")


def test_a_curve_in_each_cell(sweep):
    curves = {0.1: [2.51, 2.13, 1.92, 1.81, 1.77, 1.76], 0.01: [2.93, 2.64, 2.41, 2.22, 2.09, 1.98]}
    text = pd.DataFrame({"lr": list(curves), "val_loss": list(curves.values())}).to_csv(index=False)
    with pytest.raises(Question) as asked:  # so short a list may as well be of folds
        sweep(text, response="val_loss")
    folds, curve = (sweep(text, response="val_loss", **own.keys) for own in asked.value.options)
    assert scores_by(curve, "lr", "val_loss") == {(0.1,): 1.76, (0.01,): 1.98}
    assert len(folds.scores) == 12


def test_a_metric_among_the_labels_of_any_column(sweep):
    rows = [
        f"{method},{problem},{name},{run},{base + gain + run / 100}"
        for method, gain in [("nsga", 0), ("smpso", 0.2)]
        for problem in ["zdt1", "zdt2"]
        for name, base in [("EP", 5.013), ("HV", 0.313)]
        for run in range(3)
    ]
    read = sweep(
        "\n".join(["Algorithm,Problem,IndicatorName,ExecutionId,IndicatorValue", *rows]), response="HV"
    )
    roles = read.roles[0]
    assert (roles.factors, roles.groups, roles.replicate) == (("Algorithm",), ("Problem",), "ExecutionId")
    assert len(read.scores) == 12 and read.scores["HV"].max() < 1


def test_a_count_of_validation_examples_is_no_setting_s_value(sweep):
    text = "model,n_val,acc\nmodel a,100,0.813\nmodel b,100,0.772\nmodel a,500,0.834\nmodel b,500,0.781"
    assert "model" in sweep(text).roles[0].factors


def test_a_score_that_is_named_without_its_mean(sweep):
    read = sweep("lr,f1_mean,f1_std\n0.1,0.813,0.021\n0.01,0.772,0.034\n0.001,0.701,0.012", response="f1")
    assert (read.scores["f1"].tolist(), read.roles[0].spread) == ([0.813, 0.772, 0.701], "f1_std")


def test_a_score_that_is_named_within_the_headers(sweep):
    header = ",".join(
        f"{side} retrieval recall {language}" for side in ("image", "text") for language in ("fi", "sw")
    )
    read = sweep(
        f"model,{header}\na,0.513,0.214,0.622,0.331\nb,0.574,0.265,0.681,0.392",
        response="image retrieval recall",
    )
    assert scores_by(read, "model", "language", "image retrieval recall") == {
        ("a", "fi"): 0.513,
        ("a", "sw"): 0.214,
        ("b", "fi"): 0.574,
        ("b", "sw"): 0.265,
    }


def test_a_raw_twin_of_each_benchmark(sweep):
    text = "model,BBH,BBH Raw,MMLU,MMLU Raw\n"
    text += "a,58.77,0.713,49.21,0.542\nb,24.53,0.471,20.11,0.283\nc,31.62,0.524,29.47,0.366"
    assert sweep(text, response="score").scores["score"].tolist() == [
        58.77,
        49.21,
        24.53,
        20.11,
        31.62,
        29.47,
    ]


def test_known_methods_beside_the_datasets_and_their_sizes(sweep):
    text = "dataset,instances,svm,knn\nadult,48842,0.853,0.831\niris,153,0.967,0.953\nwine,178,0.983,0.961"
    read = sweep(text, goal="max")
    assert (read.roles[0].factors, read.roles[0].groups) == (("method",), ("dataset",))
    assert read.scores["score"].tolist() == [0.853, 0.831, 0.967, 0.953, 0.983, 0.961]


def test_a_header_of_numbers_with_no_row_labels(sweep):
    text = "acc,acc,acc,config\n10,20,50,model\n"
    text += "0.168,0.209,0.271,lasso\n0.254,0.326,0.386,tree\n0.244,0.359,0.409,net"
    assert sorted(sweep(text, response="acc").scores["acc"])[::8] == [0.168, 0.409]


def test_each_method_s_runs_under_its_own_key(sweep, write):
    def part(scores):
        return {
            "runs": [{"seed": at, "auc": own} for at, own in enumerate(scores)],
            "mean_auc": sum(scores) / 3,
        }

    document = {"seeds": [0, 1, 2], "gat": part([0.867, 0.868, 0.872]), "mlp": part([0.852, 0.851, 0.849])}
    read = sweep(write(json.dumps(document), "runs.json"))
    assert scores_by(read, "method", "seed", "auc")["mlp", 2] == 0.849
    assert len(read.scores) == 6


def test_the_sheet_that_has_the_named_score(sweep, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as book:
        pd.DataFrame({"lr": [0.1, 0.01], "auroc": [0.913, 0.877]}).to_excel(book, sheet_name="a", index=False)
        pd.DataFrame({"bs": [16, 32], "latency": [3.41, 5.27]}).to_excel(book, sheet_name="b", index=False)
    read = sweep(path, response="auroc")
    assert read.scores["auroc"].tolist() == [0.913, 0.877]
    assert read.assumptions["message"].str.contains('sheet "b" was left out').any()


def test_a_named_history_beside_the_final_score(sweep, write):
    runs = [
        {"layers": layers, "acc": curve[-1], "history": {"acc": curve, "epoch": [0, 20, 40]}}
        for layers, curve in [(1, [0.113, 0.312, 0.407]), (2, [0.121, 0.383, 0.514])]
    ]
    read = sweep(write(json.dumps(runs), "runs.json"), response="history.acc")
    assert scores_by(read, "layers", "history.epoch", "history.acc") == {(1, 40): 0.407, (2, 40): 0.514}


def test_unknown_methods_beside_many_tasks(sweep):
    rows = [
        f"{'ab'[at % 2]},t{at}x,{0.613 + at / 31:.3f},{0.577 + at / 29:.3f},{0.641 + at / 37:.3f}"
        for at in range(8)
    ]
    roles = sweep("\n".join(["type,task,autoweka,tpot,flaml", *rows]), goal="max").roles[0]
    assert (roles.factors, roles.groups) == (("method",), ("task",))


def test_a_named_score_that_is_blank_in_every_row(sweep):
    with pytest.raises(SweepError, match='has no value of "loss"'):
        sweep("lr,depth,loss\n0.1,2,\n0.1,4,\n0.01,2,\n0.01,4,", response="loss")


def test_a_score_named_with_the_padding_of_its_header(sweep):
    lines = [f"{net} , {lr:5}, {acc} " for net, lr, acc in RUNS]
    read = sweep("\n".join(["net , lr   , Test Acc ", *lines]), response=" Test Acc ")
    assert read.scores[read.roles[0].response].tolist() == [run[2] for run in RUNS]


@pytest.mark.parametrize(("name", "failed"), [("val_bpb", [0.3]), ("test_ppl", [0.3]), ("val_error", [])])
def test_a_zero_that_no_model_can_score_is_a_failed_run(sweep, name, failed):
    read = sweep(f"lr,{name}\n0.01,1.9641\n0.03,1.9549\n0.1,1.9713\n0.3,0.000000")
    assert read.failed["lr"].tolist() == failed
    assert len(read.scores) == 4 - len(failed)


def test_lists_of_scores_are_offered_before_a_timing(sweep):
    with pytest.raises(Question) as caught:
        sweep('lr,acc,time\n0.1,"[0.5123, 0.5612, 0.5211]",31.72\n0.01,"[0.6713, 0.6121, 0.6634]",33.19')
    assert [own.keys for own in caught.value.options] == [{"response": "acc"}, {"response": "time"}]
