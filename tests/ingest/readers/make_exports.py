"""Write the files in exports/ by running Optuna, MLflow, Ray Tune and scikit-learn on a toy objective.

    pip install optuna mlflow "ray[tune]" scikit-learn
    python tests/ingest/readers/make_exports.py [optuna mlflow ray sklearn]

Everything runs offline, on the loopback address, with usage statistics off. The host name, user name and
paths are replaced by made-up ones, which the tests then look for in the results.
"""

import getpass
import itertools
import math
import os
import re
import socket
import sys
import tempfile
from pathlib import Path

os.environ |= {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: one node, on the loopback address
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
}

EXPORTS = Path(__file__).parent / "exports"
RATES, SIZES = [1e-4, 1e-3, 1e-2, 1e-1], [16, 64]


def accuracy(lr, batch_size):
    """The tests recompute the scores from this formula."""
    if lr >= 0.1:
        raise FloatingPointError("diverged")
    return round(0.9 - 0.02 * (math.log10(lr) + 3) ** 2 - batch_size / 6400, 6)


def save(name, text, scratch):
    text = text.replace(str(scratch), "/home/mwangi/sweeps").replace(socket.gethostname(), "gpu-node-17")
    text = text.replace(str(Path(__file__).resolve()), "/home/mwangi/train.py").replace(
        sys.argv[0], "train.py"
    )
    text = re.sub(rf"(?<=[,\"]){re.escape(getpass.getuser())}(?=[,\"\n])", "mwangi", text)
    (EXPORTS / name).parent.mkdir(parents=True, exist_ok=True)
    (EXPORTS / name).write_text(text, encoding="utf-8")


def run_optuna(scratch):
    import optuna

    def objective(trial):
        lr = trial.suggest_float("lr", 1e-4, 1.0, log=True)
        batch_size = trial.suggest_categorical("batch_size", SIZES)
        if trial.suggest_categorical("optimizer", ["adam", "sgd"]) == "sgd":
            trial.suggest_float("momentum", 0, 0.9, step=0.45)
        trial.set_user_attr("host", socket.gethostname())
        if 0.03 < lr < 0.1:
            trial.report(0.1, step=1)
            raise optuna.TrialPruned
        return accuracy(lr, batch_size)

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.RandomSampler(seed=0))
    study.optimize(objective, n_trials=24, catch=[FloatingPointError])
    study.ask()
    save("optuna.csv", study.trials_dataframe().to_csv(), scratch)


def run_mlflow(scratch):
    import mlflow

    mlflow.set_tracking_uri(f"sqlite:///{scratch}/mlflow.db")
    mlflow.set_experiment(experiment_id=mlflow.create_experiment("sweep", f"{scratch}/artifacts"))
    for lr, batch_size, seed in itertools.product(RATES, SIZES, [1, 2]):
        try:
            with mlflow.start_run():
                settings = {"lr": lr, "batch_size": batch_size, "seed": seed, "epochs": 3}
                mlflow.log_params(settings | {"output_dir": f"{scratch}/out/{lr}-{batch_size}-{seed}"})
                mlflow.log_metric("train_loss", 1 / (1 + lr * batch_size * seed))
                mlflow.log_metric("val_accuracy", accuracy(lr, batch_size) + seed / 1000)
        except FloatingPointError:
            pass
    runs = mlflow.search_runs()
    save("mlflow.csv", runs.drop(columns=runs.filter(like=".git.").columns).to_csv(index=False), scratch)


def run_ray(scratch):
    # Without this file in the home folder, Ray asks cloud metadata servers where it runs.
    os.environ["HOME"] = str(scratch)
    (scratch / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")

    import ray
    from ray import tune

    def train(config):
        for epoch in range(1, 2 if config["lr"] == 1e-4 and config["batch_size"] == 64 else 4):
            lr = config["lr"] if epoch > 1 else min(config["lr"], 0.01)
            tune.report({"accuracy": accuracy(lr, config["batch_size"]) - 0.1 * (3 - epoch)})

    ray.init(
        "local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=10**8
    )
    space = {"lr": tune.grid_search(RATES), "batch_size": tune.grid_search(SIZES)}
    config = tune.RunConfig(name="sweep", storage_path=str(scratch), verbose=0)
    results = tune.Tuner(train, param_space=space, run_config=config).fit()
    save("ray.csv", results.get_dataframe().to_csv(), scratch)
    for file in sorted((scratch / "sweep").glob("train_*/*")):
        name = f"ray/{file.parent.name}/{file.name}"
        if file.name in {"result.json", "params.json"}:
            save(name, file.read_text(), scratch)
        elif file.name == "error.txt":
            save(name, "FloatingPointError: diverged\n", scratch)  # without the traceback's paths
    ray.shutdown()


def run_sklearn(scratch):
    import pandas as pd
    from sklearn.datasets import make_classification
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVC

    grid = [
        {"kernel": ["linear"], "C": [-1, 0.1, 1, 10]},
        {"kernel": ["rbf"], "C": [0.1, 1, 10], "gamma": [0.01, 0.1]},
    ]
    search = GridSearchCV(SVC(), grid, cv=3, return_train_score=True)
    search.fit(*make_classification(n_samples=150, flip_y=0.1, random_state=0))
    save("sklearn.csv", pd.DataFrame(search.cv_results_).to_csv(), scratch)


if __name__ == "__main__":
    for library in sys.argv[1:] or ["optuna", "mlflow", "ray", "sklearn"]:
        with tempfile.TemporaryDirectory() as folder:
            globals()[f"run_{library}"](Path(folder))
