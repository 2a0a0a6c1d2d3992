"""Tables whose names mislead, each with the roles and effects that it was made with."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sweepstats as ss
from sweepstats.errors import Question, SweepError
from sweepstats.ingest.goals import goal_from_name

TABLES = Path(__file__).parent / "tables"


def role_of(read):
    return dict(zip(read.columns["column"], read.columns["role"], strict=True))


def asked(sweep, *data, **keys):
    with pytest.raises(Question) as caught:
        sweep(*data, **keys)
    return [option.keys for option in caught.value.options]


def grid(**levels):
    data = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return data.assign(acc=np.random.default_rng(0).normal(70, 3, len(data)).round(2))


@pytest.mark.parametrize(
    ("name", "factors", "groups", "replicate", "n_scores"),
    [
        ("hash", ["size"], ["language"], None, 24),
        ("job_id.csv", ["nodes", "tp", "batch"], [], None, 30),
        ("name_uuid", ["width", "multiplier"], ["val_data"], None, 45),
        ("iteration_is_repeat.csv", ["model"], ["dataset"], "iteration", 90),
        ("two_lists", ["lr"], [], "seed", 6),
    ],
)
def test_roles(sweep, name, factors, groups, replicate, n_scores):
    read = sweep(TABLES / name)
    roles = read.roles[0]
    assert (list(roles.factors), list(roles.groups), roles.replicate) == (factors, groups, replicate)
    assert len(read.scores) == n_scores


def test_drawn_settings_with_unknown_names(sweep):
    table = pd.read_csv(TABLES / "unknown_setting_names.csv")
    assert list(sweep(TABLES / "unknown_setting_names.csv").roles[0].factors) == list(table)[:-1]


def test_a_size_in_the_file_names(sweep):
    read = sweep(TABLES / "hash")
    assert np.polyfit(np.log2(read.scores["size"]), read.scores["score"], 1)[0] == pytest.approx(2, abs=0.1)
    assert role_of(read)["digest"] == "id"


@pytest.mark.parametrize("response", ["fertility", "processing time", "# tokens"])
def test_measurements_are_no_settings(sweep, response):
    assert {"response": response} in asked(sweep, TABLES / "measured_columns.csv")
    assert sweep(TABLES / "measured_columns.csv", response=response, goal="min").roles[0].factors == (
        "tokenizer",
    )


def test_an_iteration_with_a_trend_is_a_curve(sweep):
    data = pd.read_csv(TABLES / "iteration_is_repeat.csv")
    rising = data.assign(accuracy=data["accuracy"] + 0.02 * data["iteration"])
    assert sweep(rising.to_csv(index=False)).scores["iteration"].tolist() == [4] * 18


def test_a_curve_along_a_column_with_an_unusual_name(sweep):
    read = sweep(TABLES / "curve_along_characters.csv")
    settings = [name for name in read.roles[0].factors if name != "num_characters"]
    assert read.roles[0].checkpoint == "num_characters"
    assert read.scores.groupby(settings).size().tolist() == [6] * 12
    assert read.scores["Non_vocab_parameters"].nunique() == 4


@pytest.mark.parametrize("keys", [{}, {"response": "loss"}])
def test_one_setting_at_a_time(sweep, keys):
    read = sweep(TABLES / "sweep_value.csv", **keys)
    assert (read.roles[0].factors, read.roles[0].per) == (("width", "lr", "batch"), ("sweep",))
    widths = read.scores.dropna(subset="width")
    assert np.polyfit(np.log2(widths["width"]), widths["loss"], 1)[0] == pytest.approx(-0.4, abs=0.02)


@pytest.mark.parametrize(
    ("goal", "names"),
    [
        ("min", "Lossu valloss cross_entropy bits_per_byte ErrorRate RMSETest brier_score dice_loss"),
        ("min", "sec_per_step time_to_accuracy neg_log_likelihood accuracy_drop"),
        ("max", "tokens_per_sec it/s neg_log_loss ms_ssim eval/acc@1 valAUC real_time_accuracy"),
        ("max", "mean_reciprocal_rank rank_correlation"),
        ("min", "mean_rank"),
        (None, "drop_f1 drop_in_accuracy rank_ic survival_time episode_duration distance_traveled"),
        (None, "y value objective fertility gloss lossless acc_std train_val_loss_gap EnergyScore"),
    ],
)
def test_directions(goal, names):
    assert {name: goal_from_name(name) for name in names.split()} == dict.fromkeys(names.split(), goal)


def test_a_name_that_says_nothing_gets_a_question(sweep):
    text = (TABLES / "loss_suffix.csv").read_text()
    assert sweep(text).roles[0].goal == "min"
    mute = text.replace("Lossu", "quux")
    assert sorted(keys["goal"] for keys in asked(sweep, mute)) == ["max", "min"]
    assert sweep(mute, goal="min").roles[0].goal == "min"


def test_each_response_has_its_own_goal(sweep):
    data = grid(lr=[0.1, 0.01, 0.001]).assign(foo=[1.37, 2.91, 2.13], bar=[9.13, 5.27, 7.71])
    text, keys = data.to_csv(index=False), {"response": ["acc", "foo", "bar"]}
    for name, goal in (("foo", "min"), ("bar", "max")):
        keys |= next(option for option in asked(sweep, text, **keys) if option["goal"][name] == goal)
    assert [roles.goal for roles in sweep(text, **keys).roles] == ["max", "min", "max"]


def test_the_training_score_beside_the_response_is_an_outcome(sweep):
    rng = np.random.default_rng(1)
    own = {
        "Start Time": "2024-05-01 10:00:00",
        "Run ID": [f"r{at}" for at in range(20)],
        "Status": "FINISHED",
    }
    data = pd.DataFrame(own | {"alpha": rng.uniform(size=20), "train_x": rng.uniform(size=20)})
    text = data.assign(validation_x=rng.uniform(size=20)).to_csv(index=False)
    read = sweep(text, response="validation_x", goal="max")
    assert (read.roles[0].factors, role_of(read)["train_x"]) == (("alpha",), "outcome")


def test_a_column_in_a_formula_is_kept():
    data = grid(lr=[0.1, 0.01, 0.001], seed=range(4))
    data = data.assign(gpu=[*"aabbbcaccabc"], date=["2024-05-01"] * 5 + ["2024-05-02"] * 7)
    result = ss.analyze(data, analyses={"own": "acc ~ lr + (1 | gpu)"})
    assert "gpu" in result.tables["fits"]["formula"].iloc[0]
    assert list(result.data) == ["lr", "seed", "acc", "gpu"]


@pytest.mark.parametrize("copy_first", [False, True])
def test_one_setting_in_two_columns_is_one_factor(sweep, copy_first):
    data = grid(lr=[0.1, 0.01, 0.001], seed=range(4))
    data.insert(0 if copy_first else 2, "learning_rate", data["lr"].where(data["seed"] > 0))
    read = sweep(data.to_csv(index=False))
    assert (read.roles[0].factors, role_of(read)["learning_rate"]) == (("lr",), "derived")


def test_numbers_of_configurations_and_ranks_are_no_factors(sweep):
    data = grid(lr=[0.1, 0.01, 0.001], width=[64, 128], seed=[1, 2])
    data.insert(0, "config", np.arange(12) // 2)
    data.insert(0, "rank", data["acc"].rank(ascending=False).astype(int))
    assert sweep(data.to_csv(index=False)).roles[0].factors == ("lr", "width")


def test_a_label_made_of_two_settings_leaves_both(sweep):
    data = grid(arch=["small", "base", "large"], weights=["web", "books"], dataset=["d1", "d2", "d3"])
    data["model_fullname"] = data["arch"] + " " + data["weights"]
    assert sweep(data.to_csv(index=False)).roles[0].factors == ("arch", "weights")


def test_a_duration_is_not_the_score_unasked_beside_a_success_flag(sweep):
    text = "alpha,success,duration\n0.1,True,60.3\n1,False,12.7\n10,True,48.1"
    assert asked(sweep, text) == [{"response": "success"}, {"response": "duration"}]


def test_the_best_settings_of_each_model_are_no_factors(sweep):
    text = "model,C,depth,acc\nlogit,10,,67.9\nsvm,1,,90.2\nforest,,8,91.3\nboost,,4,92.4\nknn,,,81.5"
    assert sweep(text).roles[0].factors == ("model",)


def test_the_same_tables_as_people_save_them(sweep):
    stray_case = (TABLES / "sweep_value.csv").read_text().replace("width", "Width", 1)
    assert sweep(stray_case).scores["width"].count() == 6
    with_total = (TABLES / "job_id.csv").read_text() + "Total,280,70,17920,3600.5\n"
    assert len(sweep(with_total).scores) == 30
    backwards = pd.read_csv(TABLES / "unknown_setting_names.csv").iloc[:, ::-1]
    assert list(sweep(backwards.to_csv(index=False)).roles[0].factors) == list(backwards)[1:]


def test_blanks_that_another_setting_explains_need_no_question(sweep):
    lines = [
        "sgd,0.9,70.1",
        "adam,,71.3",
        "adam,,72.4",
        "sgd,0.5,68.2",
        "adam,,71.9",
        "sgd,0,66.7",
        "adam,,70.8",
    ]
    read = sweep("\n".join(["optimizer,momentum,acc", *lines]))
    assert (read.roles[0].factors, read.scores["momentum"].count()) == (("optimizer", "momentum"), 3)


def test_a_fractional_factorial_keeps_its_last_factor(sweep):
    data = grid(aa=[0, 1], bb=[0, 1], cc=[0, 1])
    data.insert(3, "dd", (data["aa"] + data["bb"] + data["cc"]) % 2)
    assert sweep(data.to_csv(index=False)).roles[0].factors == ("aa", "bb", "cc", "dd")


def test_a_doubtful_column_gets_a_question_whose_answers_all_read(sweep):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"lr": 10 ** rng.uniform(-5, -2, 60), "blorp": rng.standard_cauchy(60)})
    text = data.assign(acc=rng.uniform(size=60)).to_csv(index=False)
    options = asked(sweep, text)
    assert options == [{"factors": ["lr"]}, {"factors": ["lr", "blorp"]}]
    assert [list(sweep(text, **keys).roles[0].factors) for keys in options] == [["lr"], ["lr", "blorp"]]


def test_datasets_down_the_side_and_methods_across(sweep):
    lines = ["Adiac,39.1,84.2,83.3", "Beef,70.2,68.1,75.3", "Car,78.3,91.4,92.6", "Ham,21.5,25.7,28.2"]
    text = "\n".join([",MLP,FCN,ResNet", *lines])
    read = sweep(text, goal="max")
    assert (read.roles[0].factors, read.roles[0].groups) == (("method",), ("dataset",))
    assert read.scores["method"].unique().tolist() == ["MLP", "FCN", "ResNet"]
    unknown = text.replace("MLP,FCN,ResNet", "Foo,Bar,Baz")
    assert sweep(unknown, goal="max", **asked(sweep, unknown)[0]).scores["method"].unique().tolist() == [
        "Foo",
        "Bar",
        "Baz",
    ]


def test_every_column_is_accounted_for(sweep):
    data = grid(method=["a", "b"], width=[64, 128, 256], language=["en", "de"], seed=[1, 2])
    data = data.assign(
        acc=data["acc"].astype(str) + "±0.3",
        epochs=10,
        n_params=12 * data["width"] ** 2 + 7,
        runtime=np.linspace(11.3, 97.1, 24),
        started=pd.date_range("2024-05-01", periods=24),
        run_id=[f"r{at}" for at in range(24)],
        hostname="node7",
    )
    read = sweep(data.to_csv(index=False), method="method")
    assert role_of(read) == {
        "method": "method",
        "width": "factor",
        "language": "group",
        "seed": "replicate",
        "acc": "response",
        "acc_sd": "spread",
        "epochs": "constant",
        "n_params": "derived",
        "runtime": "outcome",
        "started": "bookkeeping",
        "run_id": "id",
        "hostname": "private",
    }
    assert read.columns["reason"].str.len().min() > 0
    assert list(read.scores) == ["method", "width", "language", "seed", "acc", "acc_sd"]
    assert (read.roles[0].method, read.roles[0].spread) == ("method", "acc_sd")
    said = " ".join(read.assumptions["message"])
    assert all(f'"{name}"' in said for name in ("n_params", "runtime", "started", "run_id"))


def test_a_scaffold_is_no_fold(sweep):
    runs = "lr,{},acc\n0.1,a,70.13\n0.1,b,71.27\n0.2,a,72.31\n0.2,b,73.49\n"
    for name, folds in (("scaffold", None), ("kfold", 2), ("CVFold", 2)):
        assert sweep(runs.format(name), groups=name).roles[0].folds == folds


def test_a_score_that_never_varies_is_named_and_no_setting_is_offered_in_its_place(sweep):
    with pytest.raises(SweepError, match='"acc" is the same in every row'):
        sweep("lr,seed,acc\n0.1,1,1.0\n0.1,2,1.0\n0.2,1,1.0\n0.2,2,1.0\n")


@pytest.mark.parametrize(
    ("name", "levels", "response"),
    [
        ("checkpoint", ["bert-base", "t5-small"], "acc"),
        ("update", ["soft", "hard"], "acc"),
        ("step", [0.01, 0.02, 0.05, 0.1, 0.2, 0.5], "acc"),
        ("rep", ["bow", "tfidf"], "acc"),
        ("restart", [True, False], "acc"),
        ("state", ["TX", "OK", "CA"], "acc"),
        ("device", ["cpu", "cuda"], "latency_ms"),
        ("num_workers", [0, 2, 4], "throughput"),
    ],
)
def test_a_crossed_setting_is_kept_though_its_name_is_that_of_another_role(sweep, name, levels, response):
    data = pd.MultiIndex.from_product([levels, [8, 16, 32]], names=[name, "batch_size"]).to_frame(index=False)
    data[response] = np.random.default_rng(0).uniform(60, 80, len(data)).round(2)
    read = sweep(data.to_csv(index=False))
    assert (read.roles[0].factors, len(read.scores)) == ((name, "batch_size"), len(data))


def test_a_state_with_its_reason_and_an_exceptions_name_are_failures(sweep):
    states = ["ok", "Failed: CUDA out of memory.", "torch.OutOfMemoryError", "ok (2 retries)", "NoError"]
    lines = [f"{0.1 * (at + 1):.1f},{70.13 + at:.2f},{state}" for at, state in enumerate(states)]
    read = sweep("\n".join(["lr,acc,status", *lines]))
    assert (read.scores["lr"].tolist(), read.failed["lr"].tolist()) == ([0.1, 0.4, 0.5], [0.2, 0.3])


@pytest.mark.parametrize("column", ["metric", "measure", "Metric Name"])
def test_rows_of_another_metric_do_not_take_the_name_of_the_response(sweep, column):
    text = f"""
        dataset,{column},8_avg,8_std,64_avg,64_std
        emotion,accuracy,48.8,4.5,76.2,1.3
        reviews,matthews_correlation,40.3,11.8,61.9,2.9
        news,accuracy,82.9,2.8,88.0,0.7
        spam,accuracy,90.1,3.4,96.1,0.8
    """
    read = sweep(text, response="accuracy")
    assert sorted(read.scores[read.roles[0].response]) == [48.8, 76.2, 82.9, 88.0, 90.1, 96.1]
