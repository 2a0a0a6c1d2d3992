"""Columns that the design fixes are no factors, and columns that it needs are."""

import itertools

import numpy as np
import pandas as pd
import pytest

from sweepstats.errors import Question, SweepError

MODELS = ["bert", "roberta", "t5", "electra"]


def grid(**levels):
    return pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))


def scored(data, **later):
    acc = np.random.default_rng(0).normal(70, 3, len(data)).round(2)
    return data.assign(acc=acc, **later).to_csv(index=False)


def roles_of(read):
    roles = read.roles[0]
    return list(roles.factors), list(roles.groups), roles.replicate


def is_kept_or_asked(sweep, data, name):
    try:
        return name in sweep(scored(data)).roles[0].factors
    except Question as question:
        return name in question.question


def test_a_leaderboard_s_model_types(sweep):
    data = pd.DataFrame({"model type": ["merged", "tuned", "tuned", "base"] * 2, "model": [*"abcdefgh"]})
    read = sweep(scored(data))
    assert roles_of(read) == (["model"], [], None)
    assert read.columns.set_index("column").loc["model type"].tolist() == [
        "derived",
        'it follows from "model"',
    ]


def test_a_leaderboard_with_a_model_at_two_precisions(sweep):
    names = [f"org/{one}{other}" for one, other in itertools.product("abcde", repeat=2)]
    data = pd.DataFrame({"model": [*names, names[0]], "dtype": ["fp16"] * 25 + ["int8"]})
    data["chat type"] = [*["yes", "no", "no", "yes", "no"] * 5, "no"]
    data.loc[[3, 7], "dtype"] = "int8"
    assert len(sweep(scored(data)).roles[0].factors) == 2


def test_counts_beside_a_full_grid(sweep):
    data = grid(model=MODELS, mode=["plain", "thinking"], topic=["law", "art"])
    data["n_refusals"] = [0, 1, 0, 0, 2, 0, 1, 0, 0, 0, 3, 0, 1, 0, 0, 0]
    assert roles_of(sweep(scored(data))) == (["model", "mode"], ["topic"], None)


def test_a_setting_that_changed_midway_is_not_dropped_in_silence(sweep):
    data = grid(lr=[1e-4, 1e-3, 1e-2], dropout=[0, 0.1, 0.3], seed=[1, 2])
    data["mixup"] = [0.2] * 8 + [0.4] * 10
    assert is_kept_or_asked(sweep, data, "mixup")


def test_a_limit_that_each_prompt_has_on_each_dataset(sweep):
    data = grid(model=MODELS, prompt_type=["zero", "few", "cot"], dataset=["rte", "gsm8k"])
    data["max_tokens"] = np.where(
        data["prompt_type"] != "cot", 2, np.where(data["dataset"] == "rte", 64, 128)
    )
    assert roles_of(sweep(scored(data))) == (["model", "prompt_type"], ["dataset"], None)


def test_a_usual_hyperparameter_that_is_tied_to_a_label_stays(sweep):
    data = grid(optimizer=["adam", "lion", "sgd"], dropout=[0, 0.1, 0.3])
    data["lr"] = np.where(data["optimizer"] == "sgd", 0.1, 0.001)
    assert roles_of(sweep(scored(data)))[0] == ["optimizer", "dropout", "lr"]


def test_a_setting_that_went_with_one_of_a_few_labels_stays(sweep):
    data = grid(scheduler=["linear", "cosine", "constant"], lr=[1e-4, 1e-3, 1e-2])
    data["warmup"] = np.where(data["scheduler"] == "constant", 0, 500)
    assert roles_of(sweep(scored(data)))[0] == ["scheduler", "lr", "warmup"]


def test_draws_beside_a_label_that_seldom_repeats(sweep):
    rng = np.random.default_rng(1)
    layers = [f"{16 * one}-{16 * other}" for one, other in itertools.product(range(1, 7), range(1, 6))]
    data = pd.DataFrame({"layers": [*layers, *layers[:2]], "activation": rng.choice(["relu", "tanh"], 32)})
    data.loc[[0, 1, 30, 31], "activation"] = ["relu", "relu", "tanh", "tanh"]
    data["subsample"] = rng.uniform(0.5, 1, 32)
    assert is_kept_or_asked(sweep, data, "subsample")


def test_an_ablation_s_label_and_the_size_that_it_gives(sweep):
    labels = ["all", "no_wind", "no_rain", "no_heat", "only_wind", "only_rain", "only_heat"]
    data = pd.DataFrame({"label": labels, "n_channels": [42, 35, 35, 36, 7, 7, 6]})
    assert roles_of(sweep(scored(data)))[0] == ["label"]


def test_a_log_whose_descriptions_say_what_was_tried(sweep):
    tried = ["baseline", "wider head", "no warmup", "cosine decay", "tied embeddings", "longer context"]
    with pytest.raises(Question) as asked:  # free text is not published unasked
        sweep(scored(pd.DataFrame(index=range(6)), description=tried))
    assert asked.value.options[0].keys == {"factors": ["description"]}


def test_methods_in_a_column_named_group(sweep):
    data = grid(group=["gossip", "fedavg", "local"], seed=[1, 2, 3])
    assert roles_of(sweep(scored(data))) == (["group"], [], "seed")


def test_a_dataset_s_domain(sweep):
    data = grid(dataset=["ercot", "solar", "fx", "nasdaq"], model=MODELS)
    domain = np.where(data["dataset"].isin(["fx", "nasdaq"]), "finance", "energy")
    assert roles_of(sweep(scored(data, domain=domain))) == (["model"], ["dataset"], None)


def test_items_and_the_models_outputs(sweep):
    data = grid(model=MODELS, sentence_idx=range(8))
    data["transcript"] = [f"the quick brown fox jumps over {'very ' * at}lazy dogs" for at in range(32)]
    assert roles_of(sweep(scored(data))) == (["model"], ["sentence_idx"], None)


@pytest.mark.parametrize("name", ["mode", "phase"])
def test_training_and_validation_rows_are_not_compared(sweep, name):
    roles = sweep(scored(grid(lr=[1e-4, 1e-3, 1e-2], **{name: ["training", "validation"]}))).roles[0]
    assert (roles.factors, roles.per) == (("lr",), (name,))


def test_a_label_that_spells_out_a_grid(sweep):
    parts = grid(features=["bow", "tfidf", "glove"], learner=["nb", "svm", "tree"])
    scores = sweep(scored(pd.DataFrame({"method": parts.agg(" + ".join, axis=1)}))).scores
    assert scores[["method_1", "method_2"]].to_numpy().tolist() == parts.to_numpy().tolist()


def test_a_label_that_spells_out_settings(sweep):
    parts = grid(lr=[0.1, 0.01, 0.001], bs=[16, 32, 64])
    data = pd.DataFrame({"config": [f"lr{lr}_bs{bs}" for lr, bs in parts.itertuples(index=False)]})
    assert sweep(scored(data)).scores[["lr", "bs"]].equals(parts)
    assert sweep(scored(data), factors=["config"]).roles[0].factors == ("config",)


def test_models_names_stay_whole(sweep):
    names = grid(family=["llama", "qwen", "gemma"], size=["small", "base", "large"]).agg("_".join, axis=1)
    assert roles_of(sweep(scored(pd.DataFrame({"model": names}))))[0] == ["model"]


def test_seeded_curves_that_were_logged_at_uneven_steps(sweep):
    data = grid(method=["ppo", "sac", "dqn"], seed=[0, 1], at=range(1, 6))
    data["timestep"] = data.pop("at") * 8000 + np.repeat([64, 128, 192, 256, 320, 384], 5)
    read = sweep(scored(data))
    assert (roles_of(read), len(read.scores)) == ((["method"], [], "seed"), 6)


def test_the_classes_of_a_classification_report(sweep):
    data = grid(model=MODELS[:2], emotion=["joy", "fear", "anger", "surprise"])
    assert roles_of(sweep(scored(data, support=[402, 51, 345, 281] * 2))) == (["model"], ["emotion"], None)


def test_settings_in_a_long_text_after_the_score(sweep):
    data = grid(model=MODELS[:2], width=[64, 128, 256])
    texts = "<Namespace " + "unused option; " * 12 + data.pop("width").astype(str) + ">"
    assert roles_of(sweep(scored(data, hyperparams=texts)))[0] == ["model", "hyperparams"]


def test_numbered_items_with_a_faint_trend_are_no_curve(sweep):
    data = grid(vocab_size=[8000, 32000], zug=range(3000))
    data["bpb"] = np.random.default_rng(0).normal(1.2, 0.2, len(data)) + data["zug"] / 50_000
    try:
        assert sweep(data.to_csv(index=False)).roles[0].checkpoint is None
    except Question as question:
        assert "zug" in question.question


def test_methods_that_each_have_their_own_value_of_a_setting(sweep):
    data = grid(method=["erm", "irm", "dro", "coral", "dann", "mixup"], seed=[1, 2])
    data["alpha"] = np.repeat([0, 0.2, 0.4, 0.6, 0.8, 1], 2)
    assert roles_of(sweep(scored(data)))[0] == ["method", "alpha"]


def test_a_setting_named_like_a_result_in_a_small_search(sweep):
    levels = {"lr": [1e-4, 2e-4, 4e-4, 5e-5], "gamma": [0.9, 0.95, 0.99], "batch_size": [32, 64, 128, 256]}
    levels |= {"buffer_size": [1e4, 5e4, 1e5], "exploration_final_eps": [0.01, 0.02, 0.05]}
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.choice(own, 10) for name, own in levels.items()})
    assert is_kept_or_asked(sweep, data, "exploration_final_eps")


def test_numbered_runs_are_no_setting_s_values(sweep):
    data = grid(run=["ppo_pong_1", "ppo_pong_2"], step=range(1000, 9000, 1000))
    assert roles_of(sweep(scored(data)))[0] == ["run"]


def test_seeds_in_a_label(sweep):
    names = grid(method=["ppo", "sac", "dqn"], seed=["seed1", "seed2", "seed3"]).agg("_".join, axis=1)
    assert roles_of(sweep(scored(pd.DataFrame({"method": names})))) == (["method_1"], [], "replicate")


def test_the_epochs_at_which_unlabelled_folds_stopped(sweep):
    data = grid(lr=[1e-4, 3e-4, 1e-3, 3e-3], seed=[1, 2, 3], fold=range(5)).drop(columns="fold")
    assert len(sweep(scored(data.assign(epoch=np.random.default_rng(0).integers(5, 60, 60)))).scores) == 60


def test_a_ladder_of_training_lengths_is_kept_whole(sweep):
    assert len(sweep(scored(grid(lr=[1e-4, 1e-3, 1e-2], generation=[50, 100, 200, 500]))).scores) == 12


@pytest.mark.parametrize(
    ("name", "counts", "is_training"),
    [
        ("iteration", [1, 1, 2, 2, 3, 3, 4, 4], False),
        ("step", [3, 8, 1, 5, 2, 7, 4, 6], False),
        ("epoch", [30, 12, 30, 17, 9, 30, 21, 14], True),
    ],
)
def test_the_number_of_a_trial_is_no_length_of_training(sweep, name, counts, is_training):
    rates = [0.013, 0.0021, 0.077, 0.00043, 0.031, 0.0087, 0.0011, 0.052]
    rows = [
        f"{lr},{own},{0.3113 + at * 5 % 8 / 77}"
        for at, (lr, own) in enumerate(zip(rates, counts, strict=True))
    ]
    read = sweep("\n".join([f"lr,{name},loss", *rows]))
    assert len(read.scores) == 8
    assert ("stopped early" in set(read.assumptions["topic"])) == is_training


def test_a_dataset_made_for_each_combination_does_not_hide_the_settings(sweep):
    rows = [
        f"dblp-w{window}-{rate},{rate},{window},{start},{0.2113 + rate / 3 + window / 71 + at / 97:.4f}"
        for rate in (0.1, 0.5, 0.9)
        for window in (1, 3)
        for at, start in enumerate(["cold", "warm"])
    ]
    roles = sweep("\n".join(["dataset,label_rate,window,start,accuracy", *rows])).roles[0]
    assert (roles.factors, roles.groups) == (("label_rate", "window", "start"), ())


def test_a_label_is_kept_over_its_id(sweep):
    rows = [
        f"{model},{name},{at},{0.6113 + at / 71 + len(model) / 97:.4f}"
        for model in ("bert", "llama")
        for at, name in enumerate(["window", "greedy", "refine", "vote"], start=1)
    ]
    assert sweep("\n".join(["model,strategy,strategy_id,f1", *rows])).roles[0].factors == (
        "model",
        "strategy",
    )


def test_sentences_under_the_name_of_a_score_are_no_setting(sweep):
    rows = [
        f"We hope that idea {at} trains a little better than before,{0.9113 + at * 7 % 20 / 971}"
        for at in range(20)
    ]
    with pytest.raises(SweepError, match="which columns are the swept settings"):
        sweep("\n".join(["expected_result,val_loss", *rows]))
