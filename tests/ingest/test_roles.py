import itertools

import numpy as np
import pandas as pd
import pytest

from sweepstats import SweepError


def grid(**levels):
    data = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return data.assign(accuracy=noise(len(data)))


def noise(size, seed=0):
    return np.random.default_rng(seed).uniform(0.5, 0.9, size).round(4)


def text(data):
    return data.to_csv(index=False)


def test_ids_times_constants_and_outcomes_are_no_factors(sweep):
    data = grid(lr=[0.1, 0.01], width=[64, 128], mixup=["on", "off"], seed=[1, 2])
    count = np.arange(len(data))
    data = data.assign(
        run_id=[f"{number * 7919:x}z" for number in count],
        started=[f"2024-05-{day + 1:02}" for day in count],
        when=1_700_000_000 + 977 * count,
        save_name=data["lr"].astype(str) + data["width"].astype(str) + data["mixup"],
        epochs=10,
        train_accuracy=noise(16, 1),
        train_time=noise(16, 2),
        best_epoch=count % 7,
        restarts=count % 3,
        size_on_disk=data["width"] / 7,
        n_params=data["width"] ** 2,
    )
    assert sweep(text(data)).roles[0].columns == ["lr", "width", "mixup", "seed", "accuracy"]


def test_the_order_of_columns_does_not_matter(sweep):
    data = grid(lr=[0.1, 0.01], mixup=["on", "off"], lang=["en", "de"], seed=[1, 2])
    roles = sweep(text(data[data.columns[::-1]])).roles[0]
    assert (set(roles.factors), roles.groups, roles.replicate) == ({"lr", "mixup"}, ("lang",), "seed")


def test_a_random_search_with_unusual_names(sweep):
    data = pd.DataFrame({"zeta": noise(30, 1), "omega": noise(30, 2), "val_loss": noise(30, 3)})
    roles = sweep(text(data)).roles[0]
    assert (roles.factors, roles.response, roles.goal) == (("zeta", "omega"), "val_loss", "min")


def test_an_aliased_setting_is_left_for_the_audit(sweep):
    data = pd.DataFrame({"g": [*"aaaabbbbcccc"], "x": [1, 2, 3, 4] * 3})
    data = data.assign(y=[51, 52, 55, 56, 60, 63, 63, 66, 70, 71, 74, 77], w=2 * data["x"])
    roles = sweep(text(data), goal="max").roles[0]
    assert (roles.factors, roles.groups, roles.response) == (("x", "w"), ("g",), "y")


def test_what_describes_a_group_is_no_factor(sweep):
    data = grid(lr=[0.1, 0.01], language=["en", "de", "fi"])
    data.insert(2, "train_size", data["language"].map({"en": 1000, "de": 500, "fi": 500}))
    assert sweep(text(data)).roles[0].factors == ("lr",)


@pytest.mark.parametrize(("tasks", "groups", "per"), [(2, (), ("task",)), (8, ("task",), ())])
def test_a_few_tasks_are_strata_and_many_are_groups(sweep, tasks, groups, per):
    roles = sweep(text(grid(lr=[0.1, 0.01], task=[f"t{at}" for at in range(tasks)]))).roles[0]
    assert (roles.groups, roles.per) == (groups, per)


def test_a_run_number_under_every_setting_is_the_replicate(sweep):
    assert sweep(text(grid(lr=[0.1, 0.01, 0.001], run=[1, 2, 3]))).roles[0].replicate == "run"


def test_settings_with_the_names_of_outcomes(sweep):
    levels = {"time_mask": [0, 5], "kl_loss": [0, 0.1], "metric": ["cosine", "dot"], "num_languages": [2, 8]}
    assert sweep(text(grid(**levels))).roles[0].factors == tuple(levels)


def test_a_few_chosen_epochs_are_all_kept(sweep):
    assert sweep(text(grid(lr=[0.1, 0.01], epoch=[2, 3, 4]))).roles[0].factors == ("lr", "epoch")


def test_an_open_choice_of_score_is_a_question(sweep):
    data = text(grid(lr=[0.1, 0.01, 0.001]).assign(val_loss=noise(3, 1)))
    with pytest.raises(SweepError, match=r'which column is the score.*"val_loss"'):
        sweep(data)
    read = sweep(data, response=["accuracy", "val_loss"])
    assert [(roles.response, roles.goal) for roles in read.roles] == [
        ("accuracy", "max"),
        ("val_loss", "min"),
    ]


def test_given_roles_are_kept_and_a_forgotten_setting_is_mentioned(sweep):
    read = sweep(text(grid(LR=[0.1, 0.01], width=[1, 2], seed=[1, 2])), factors="lr")
    assert read.roles[0].factors == ("lr",)
    assert 'differ only in "width"' in " ".join(read.assumptions["message"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"response": "acuracy"}, 'response: runs.csv has no column "acuracy". Did you mean "accuracy"'),
        ({"factors": "lr", "groups": "lr"}, '"lr" is named under factors and again under groups'),
        ({"where": "lr > 5"}, "keeps none of the 3 rows"),
        ({"where": "__import__('os').getcwd()"}, "where: "),
        ({"pattern": "{a}_x{b}"}, 'does not match "runs"'),
        ({"pattern": "{a}{a}"}, "each name once"),
    ],
)
def test_mistakes_in_the_config(sweep, keys, message):
    with pytest.raises(SweepError, match=message):
        sweep(text(grid(lr=[0.1, 0.01, 0.001])), **keys)


def test_true_and_false_are_counted_and_other_labels_stay(sweep):
    assert sweep("lr,ok\n1,True\n2,False\n3,true", response="ok").scores["ok"].tolist() == [1, 0, 1]
    assert sweep("lr,end\n1,ok\n2,oom\n3,ok", response="end").scores["end"].tolist() == ["ok", "oom", "ok"]
