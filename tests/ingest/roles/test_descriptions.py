"""Columns that look like settings and only describe a model, a dataset or what a run did; and the reverse."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from sweepstats.errors import Question
from sweepstats.ingest.goals import goal_from_name


def noise(n, mean=70.0, sd=3.0):
    return np.random.default_rng(1).normal(mean, sd, n).round(3)


def grid(**levels):
    return pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))


@pytest.fixture
def roles(sweep):
    return lambda data, **keys: sweep(data.to_csv(index=False), **keys).roles[0]


def first_option(read, *data, **keys):
    with pytest.raises(Question) as caught:
        read(*data, **keys)
    return caught.value.options[0].keys


def test_what_a_model_fixes_only_describes_it(roles):
    data = grid(model=["mamba", "pythia", "rwkv"], dropout=[0, 0.1, 0.2])
    data["n_layers"] = data["model"].map({"mamba": 24, "pythia": 12, "rwkv": 32})
    assert roles(data.assign(acc=noise(9))).factors == ("model", "dropout")


def test_a_learning_rate_for_each_model_stays_for_the_audit(roles):
    data = grid(model=["mamba", "pythia", "rwkv"], dropout=[0, 0.1, 0.2])
    data["lr"] = data["model"].map({"mamba": 1e-3, "pythia": 1e-4, "rwkv": 3e-4})
    assert roles(data.assign(acc=noise(9))).factors == ("model", "dropout", "lr")


def test_what_inner_cross_validation_selected_is_no_factor(roles):
    data = grid(model=["ast", "panns", "clap", "beats"], outer_fold=[1, 2, 3, 4, 5])
    data["selected_C"] = np.random.default_rng(0).choice([0.01, 0.1, 1], 20)
    found = roles(data.assign(accuracy=noise(20)))
    assert (found.factors, found.replicate) == (("model",), "outer_fold")


def test_measurements_that_move_in_step_do_not_vouch_for_each_other(roles):
    data = grid(method=list("abcdef"), round=range(1, 11))
    safe = np.random.default_rng(0).integers(4, 10, 60)
    data = data.assign(acc=noise(60) + 3 * data["round"], safe_mean=safe, blocked_mean=10 - safe)
    assert roles(data, response="acc").factors == ("method",)


def test_the_last_logged_learning_rate_is_no_factor(roles):
    data = grid(layers=[1, 2, 3], batch_size=[16, 32, 64])
    data["epoch/val_accuracy"] = noise(9)
    data["epoch/learning_rate"] = np.random.default_rng(0).choice([5e-4, 2.5e-4, 6.25e-5], 9)
    assert roles(data).factors == ("layers", "batch_size")


def test_a_rate_among_the_timings_is_no_factor(roles):
    data = grid(model=["a", "b", "c"], adapter=["lora", "ia3", "prefix"])
    data = data.assign(train_runtime=noise(9, 200, 30), train_steps_per_second=noise(9, 7, 1), f1=noise(9))
    assert roles(data).factors == ("model", "adapter")


def test_a_label_that_fixes_a_country_is_a_group(roles):
    data = grid(model=["a", "b"], culture=["IR", "PE", "ML"])
    found = roles(data.assign(country=["Iran", "Peru", "Mali"] * 2, accuracy=noise(6)))
    assert (found.factors, found.groups) == (("model",), ("culture",))


def test_a_label_that_fixes_the_number_of_examples_is_asked_about(roles):
    data = grid(lr=[0.1, 0.01], culture=["IR", "PE", "ML"]).assign(num_samples=[913, 1204, 877] * 2)
    data["accuracy"] = noise(6) + 100 * data["lr"]
    assert first_option(roles, data) == {"factors": ["lr"], "groups": ["culture"]}


@pytest.mark.parametrize(
    "levels",
    [
        {"noise_mean": [0, 0.5, 1], "noise_std": [0.1, 0.2]},
        {"lr": [0.1, 0.01], "k_fold": [3, 5, 10]},
        {"lr": [0.1, 0.01], "warmup_steps": [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]},
    ],
)
def test_settings_that_are_named_like_something_else(roles, levels):
    data = grid(**levels)
    found = roles(data.assign(acc=noise(len(data), sd=0.3) + data.index))
    assert (found.factors, found.checkpoint) == (tuple(levels), None)


def test_the_nodes_that_each_size_needed_are_no_factor(roles):
    data = grid(width=[256, 512, 1024], depth=[12, 24, 48])
    data["num_nodes"] = data["width"].map({256: 16, 512: 16, 1024: 32})
    assert roles(data.assign(loss=noise(9, 3, 0.1))).factors == ("width", "depth")


def test_the_language_of_training_is_a_factor(roles):
    found = roles(grid(lang_train=["en", "de", "fi"], lang_pred=["en", "de", "fi"]).assign(acc=noise(9)))
    assert (found.factors, found.groups) == (("lang_train",), ("lang_pred",))


@pytest.mark.parametrize("name", ["inverse_mean_rank", "z_mean_rank"])
def test_a_rank_that_rises_with_the_other_metrics_is_asked_about(roles, name):
    data = grid(model=list("abcd"), dim=[64, 128]).assign(hits_at_10=noise(8, 0.5, 0.1))
    assert first_option(roles, data.assign(**{name: data["hits_at_10"] ** 2}), response=name) == {
        "goal": "max"
    }


def test_an_unknown_label_with_more_say_than_any_setting_is_asked_about(roles):
    data = grid(model=["a", "b"], shots=[1, 5, 10], crop=["cassava", "maize", "rice"])
    data["f1"] = noise(18, sd=1) + 2 * (data["model"] == "a") + data["shots"] / 4 + [0, 3, 2] * 6
    assert first_option(roles, data) == {"factors": ["model", "shots"], "groups": ["crop"]}


@pytest.mark.parametrize(
    ("labels", "per"), [(["sblimp", "swuggy"], ("metric",)), (["cosine", "manhattan"], ())]
)
def test_metric_beside_a_bare_score(roles, labels, per):
    assert roles(grid(k=[1, 3, 5, 10], metric=labels).assign(score=noise(8))).per == per


def test_hours_of_data_that_tell_rows_apart_are_asked_about(roles):
    data = grid(model=["a", "b"], layer=[4, 5, 6, 7, 8], hours=[600, 6000, 60000])
    data = data[(data["hours"] == 6000) | (data["layer"] < 6)]
    assert first_option(roles, data.assign(acc=noise(len(data)))) == {"factors": ["model", "layer", "hours"]}


def test_a_question_about_another_column_offers_them_too(roles):
    data = grid(model=["a", "b"], layer=[4, 5, 6, 7, 8], hours=[600, 6000, 60000])
    data = data[(data["hours"] == 6000) | (data["layer"] < 6)]
    data = data.assign(acc=noise(len(data)), phase=np.resize(["x", "y", "y", "z", "x"], len(data)))
    with pytest.raises(Question, match='"phase" and "hours"') as caught:
        roles(data)
    assert "hours" in caught.value.options[0].keys["factors"]


def draws(n=60):
    uniform = np.random.default_rng(2).uniform
    return {"lr": 10 ** uniform(-5, -3, n), "wd": uniform(0, 0.2, n), "mask_prob": uniform(0.1, 0.3, n)}


def test_settings_that_follow_the_score(roles):
    data = pd.DataFrame(
        {"loss": noise(60, 5, 0.3), **draws(), "zeta": np.random.default_rng(3).uniform(size=60)}
    )
    assert roles(data).factors == ("lr", "wd", "mask_prob", "zeta")


def test_places_say_nothing_in_alphabetical_order(roles):
    pick = np.random.default_rng(0).choice
    data = pd.DataFrame(draws()).assign(gamma=pick([0.5, 1], 60), subsample=pick([0.6, 0.8, 1], 60))
    data = data.assign(score=noise(60)).sort_index(axis=1)
    assert roles(data).factors == ("gamma", "lr", "mask_prob", "subsample", "wd")


def test_a_value_that_the_runs_names_spell_out_was_set(roles):
    data = pd.DataFrame(draws(8))[["lr", "wd"]].assign(dw=np.linspace(0.4, 0.7, 8) ** 2)
    data.insert(
        0, "run_name", [f"lr{lr:.1e}_dw{dw:.2f}" for lr, dw in zip(data["lr"], data["dw"], strict=True)]
    )
    assert roles(data.assign(val_loss=data["dw"] + 0.0123)).factors == ("lr", "wd", "dw")


def test_many_scores_without_a_group_are_not_dropped_unasked(roles):
    data = grid(model=["a", "b", "c"], corpus=["", "tweets"]).assign(f1=noise(6))
    data = pd.concat([data, grid(model=["a"], corpus=["news"]).assign(f1=61.7)])
    assert first_option(roles, data) == {"groups": ["corpus"]}


def test_the_best_guess_of_a_direction_follows_the_other_metrics(roles):
    data = grid(lr=[0.1, 0.01, 0.001], layers=[1, 2, 3]).assign(bas=np.geomspace(0.113, 0.97, 9))
    assert first_option(roles, data.assign(val_loss=1.01 - data["bas"]), response="bas") == {"goal": "max"}


@pytest.mark.parametrize("name", ["pred_f_beta_score", "Average perf. on 38 datasets", "purity"])
def test_higher_is_better(name):
    assert goal_from_name(name) == "max"


def test_a_header_row_that_holds_the_named_score_names_metrics(sweep):
    values = noise(24, 1, 0.2).reshape(4, 6)
    columns = pd.MultiIndex.from_product([["spread", "tightness"], [15, 20, 25]], names=[None, "k"])
    sheet = pd.DataFrame(values, pd.Index(list("abcd"), name="config"), columns)
    read = sweep(sheet.to_csv(), response="tightness", goal="max")
    assert sorted(read.scores["tightness"]) == sorted(values[:, 3:].ravel())


def test_a_named_level_of_a_sheets_metric_column_is_not_the_name_of_all_its_cells(sweep):
    sheet = grid(dataset=["etth", "solar", "traffic"], Metric=["MASE", "CRPS"])
    sheet = sheet.assign(ARIMA=noise(6, 2, 0.3), LSTM=noise(6, 3, 0.3), MLP=noise(6, 4, 0.3))
    expected = sheet.query("Metric == 'MASE'").iloc[:, 2:].to_numpy().ravel()
    assert sorted(sweep(sheet.to_csv(index=False), response="MASE").scores["MASE"]) == sorted(expected)


def test_no_column_of_a_sheet_is_lost_to_a_word_of_its_name(sweep):
    means = {"imagenet1k": 77, "imagenet-r": 39, "imagenet-sketch": 26, "imagenet-a": 8, "subset-r": 92}
    sheet = pd.DataFrame({"model": list("abcdef"), **{name: noise(6, own) for name, own in means.items()}})
    assert len(sweep(sheet.to_csv(index=False), response="accuracy").scores) == 30


def test_the_sides_of_a_json_table_are_weighed_as_a_sheets_are(sweep, write):
    document = {f"level_{word}": {"xq": 100 * at + 1.37, "zr": 100 * at + 9.21, "yk": 100 * at + 4.11}
                for at, word in enumerate("abcdef", 1)}  # fmt: skip
    path = write(json.dumps(document), "baselines.json")
    assert first_option(sweep, path, response="return") == {"header": ["method"]}
    roles = sweep(path, response="return", header="method").roles[0]
    assert (roles.factors, roles.groups) == (("method",), ("dataset",))


def test_lists_beside_the_named_score_are_left_out(sweep, write):
    curve = [{"thr": 0.1, "recall": 0.79}, {"thr": 0.5, "recall": 0.61}]
    runs = [{"depth": at, "auc": own, "val": curve, "test": curve} for at, own in enumerate(noise(4), 2)]
    read = sweep(write(json.dumps(runs), "runs.json"), response="auc")
    assert read.scores["auc"].tolist() == noise(4).tolist()


def test_runs_kept_by_name_within_each_record(sweep, write):
    losses = iter(noise(6, 1, 0.2))
    document = [
        {
            "model": model,
            "probes": {f"{model}_L{at}": {"layer": at, "loss": next(losses)} for at in (0, 6, 12)},
        }
        for model in ("mamba", "pythia")
    ]
    read = sweep(write(json.dumps(document), "runs.json"), response="loss")
    assert (read.roles[0].factors, read.scores["loss"].tolist()) == (("model", "layer"), [*noise(6, 1, 0.2)])


def test_a_drawn_setting_that_is_one_value_or_none(sweep, write):
    weights = np.random.default_rng(4).choice(["balanced", None], 60)
    params = pd.DataFrame(draws()).assign(class_weight=weights).replace({np.nan: None}).to_dict("records")
    runs = [{"loss": loss, "params": own} for loss, own in zip(noise(60, 1, 0.1), params, strict=True)]
    assert "class_weight" in sweep(write(json.dumps(runs), "trials.json")).roles[0].factors


def test_a_setting_does_not_follow_from_a_text_of_scores(roles):
    data = grid(unet=["plain", "attention", "residual"], lines=[20, 40, 60, 80], prior=["L1", "L2", "TV"])
    data["psnr"] = noise(36, 33, 1)
    data.loc[1, "psnr"] = data.loc[0, "psnr"]
    data["summary"] = [f"{own} dB" for own in data["psnr"]]
    assert roles(data).factors == ("unet", "lines", "prior")


def test_files_of_data_down_the_side_are_the_groups(roles):
    sheet = pd.DataFrame({"file": [f"{at:03}_sensor.csv" for at in range(8)]})
    sheet = sheet.assign(
        **{name: noise(8, 0.5 + at / 9, 0.1) for at, name in enumerate(["KNN", "CNN", "LOF"])}
    )
    found = roles(sheet, response="auc")
    assert (found.factors, found.groups) == (("method",), ("file",))


def test_nameless_rows_that_differ_as_datasets_do_are_asked_about(sweep):
    sheet = pd.DataFrame(noise(20, 0, 0.01).reshape(4, 5) + np.c_[[0.8, 0.7, 0.6, 0.9]], list("abcd"))
    text = sheet.set_axis([0.2, 0.4, 0.6, 0.8, 1.0], axis=1).round(3).to_csv()
    found = sweep(text, response="auc", **first_option(sweep, text, response="auc")).roles[0]
    assert (found.factors, len(found.groups)) == (("level",), 1)


def test_the_answer_about_a_part_of_the_keys_reads(sweep, write):
    data = grid(model=["aa", "bb"], on=["xx", "yy", "zz"], horizon=[24, 96])
    scores = zip(noise(12, 1, 0.1), noise(12, 9, 1), noise(12, 5, 1), strict=True)
    document = {
        "/".join(map(str, key)): {"mse": mse + 3 * (key[1] == "xx"), "cover": cover, "span": span}
        for key, (mse, cover, span) in zip(data.to_numpy(), scores, strict=True)
    }
    path = write(json.dumps(document), "results.json")
    read = sweep(path, response="mse", **first_option(sweep, path, response="mse"))
    assert sorted(read.scores[read.roles[0].groups[0]].unique()) == ["xx", "yy", "zz"]
    assert len(read.scores) == 12


@pytest.mark.parametrize("part", ["signal", "split"])
def test_the_parts_of_each_dataset_are_groups(roles, part):
    data = grid(pipeline=["aer", "lnn", "vae"], dataset=["MSL", "NAB"], **{part: list("abc")})
    found = roles(data.assign(**{part: data["dataset"] + data[part]}, f1=noise(18)))
    assert (found.factors, found.groups, found.per) == (("pipeline",), ("dataset", part), ())


def test_folds_that_each_drew_a_seed_are_the_replicate(roles):
    data = grid(task=list("abcde"), framework=["tpot", "h2o"], fold=range(4))
    found = roles(data.assign(seed=1255626257 + data.index % 8, acc=noise(40)))
    assert (found.factors, found.groups, found.replicate) == (("framework",), ("task",), "fold")


def test_a_column_without_a_header_whose_numbers_stay_is_no_index(sweep):
    data = grid(p=range(4), trend=["n", "c", "t"]).assign(mse=noise(12) + 20 * np.arange(12))
    assert len(sweep(data.to_csv(index=False, header=["", "trend", "mse"])).roles[0].factors) == 2


def test_names_and_values_of_settings_are_no_optuna_export(roles):
    pairs = [("lr", 0.1), ("lr", 0.01), ("lr", 0.001), ("depth", 2), ("depth", 4), ("depth", 8)]
    data = pd.DataFrame(pairs, columns=["param_name", "param_value"]).assign(value=noise(6))
    assert roles(data, response="value", goal="max").factors == ("lr", "depth")


def test_a_named_metric_that_no_column_names_may_be_what_the_last_ones_hold(sweep):
    sheet = pd.DataFrame({"model": list("abcd"), "plain": noise(4, 90), "smote": noise(4, 60)})
    text = sheet.to_csv(index=False)
    read = sweep(text, response="accuracy", **first_option(sweep, text, response="accuracy"))
    assert read.roles[0].factors == ("model", "method")
    assert read.scores["accuracy"].tolist() == sheet.iloc[:, 1:].to_numpy().ravel().tolist()
