"""Write the archives in stores/ by running each tool on the toy objective of make_exports.py.

    pip install optuna mlflow-skinny alembic hydra-core torch lightning transformers accelerate tensorboard \\
        keras keras-tuner six ax-platform
    python tests/ingest/readers/make_stores.py [optuna mlflow hydra lightning trainer keras_tuner ax …]

Everything runs offline. Each archive holds what the tool wrote, less model weights, with a made-up user, host
and folder in place of the real ones. Files named expected* hold the tool's own account of the same runs.
"""

import contextlib
import itertools
import json
import math
import os
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

os.environ |= {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "DO_NOT_TRACK": "true",
    "HF_HUB_OFFLINE": "1",
    "KERAS_BACKEND": "torch",
}

STORES = Path(__file__).resolve().parent / "stores"
GRID = list(itertools.product([1e-4, 1e-3, 1e-2], [16, 64]))
MADE_UP = "/home/mwangi/sweeps"


def accuracy(lr, batch_size):
    if lr >= 0.1:
        raise FloatingPointError("diverged")
    return round(0.9 - 0.02 * (math.log10(lr) + 3) ** 2 - batch_size / 6400, 6)


def run_optuna():
    import optuna

    def objective(trial):
        lr = trial.suggest_float("lr", 1e-4, 0.3, log=True)
        final = 1 - accuracy(lr, trial.suggest_categorical("batch_size", [16, 64]))
        for step in (1, 2, 3):
            trial.report(final + 0.1 * (3 - step), step)
            if lr < 1e-3 and step == 2:
                raise optuna.TrialPruned
        return final

    def objectives(trial):
        size = trial.suggest_categorical("batch_size", [16, 64])
        return accuracy(trial.suggest_float("lr", 1e-4, 0.05, log=True), size), 640 / size

    journal = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend("journal.log"))
    for storage in ("sqlite:///study.db", journal):
        study = optuna.create_study(storage=storage, study_name="a", sampler=optuna.samplers.RandomSampler(0))
        study.optimize(objective, n_trials=20, catch=[FloatingPointError])
        study.ask()
    study.trials_dataframe(("number", "value", "params", "state")).to_csv("expected.txt", index=False)
    study = optuna.create_study(
        storage="sqlite:///two.db",
        study_name="b",
        directions=["maximize", "minimize"],
        sampler=optuna.samplers.RandomSampler(0),
    )
    study.optimize(objectives, n_trials=8)
    lines = [
        json.loads(line) | {"worker_id": "worker"} for line in Path("journal.log").read_text().splitlines()
    ]
    Path("journal.log").write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


def run_mlflow():
    import mlflow

    for uri in (Path("mlruns").absolute().as_uri(), "sqlite:///mlflow.db"):
        client = mlflow.MlflowClient(uri)
        experiment = client.create_experiment("sweep", f"{MADE_UP}/artifacts" if "sqlite" in uri else None)
        for lr, batch_size in [*GRID, (0.1, 16)]:
            parent = client.create_run(experiment).info.run_id
            for name, value in {"optim/lr": lr, "batch_size": batch_size}.items():
                client.log_param(parent, name, value)
            for seed in (1, 2):
                run = client.create_run(experiment, tags={"mlflow.parentRunId": parent}).info.run_id
                client.log_param(run, "seed", seed)
                for step in (3, 1, 2) if lr < 0.1 else ():
                    score = accuracy(lr, batch_size) + seed / 1000 - 0.1 * (3 - step)
                    client.log_metric(run, "val/accuracy", score, step=step)
                client.set_terminated(run, "FINISHED" if lr < 0.1 else ["FAILED", "KILLED"][seed - 1])
            if lr < 0.1:
                client.log_metric(parent, "val/accuracy", accuracy(lr, batch_size) + 0.0015)
            client.set_terminated(parent)
        deleted = client.create_run(experiment).info.run_id
        client.log_metric(deleted, "val/accuracy", 0.01)
        client.delete_run(deleted)
    with contextlib.closing(sqlite3.connect("mlflow.db", isolation_level=None)) as database:
        database.execute("UPDATE experiments SET artifact_location = ?", [f"{MADE_UP}/artifacts"])
        database.execute("VACUUM")


def run_hydra():
    Path("config.yaml").write_text("optim: {lr: 0.001}\nbatch_size: 16\n")
    Path("train.py").write_text(
        "import json, hydra\nfrom make_stores import accuracy\n"
        "@hydra.main(config_path='.', config_name='config', version_base='1.3')\n"
        "def main(cfg):\n"
        "    score = accuracy(cfg.optim.lr, cfg.batch_size)\n"
        "    with open('metrics.json', 'w') as file: json.dump({'accuracy': score}, file)\n"
        "main()\n"
    )
    for name, swept in [("a", "optim.lr=1e-4,1e-3,1e-2"), ("b", "batch_size=64 optim.lr=1e-4,1e-3,1e-2,0.1")]:
        command = f"train.py -m hydra.job.chdir=true hydra.sweep.dir=multirun/{name} {swept}"
        subprocess.run(
            [sys.executable, *command.split()], env={"PYTHONPATH": str(STORES.parent)}, check=False
        )
    for name in ("train.py", "config.yaml"):
        Path(name).unlink()


def run_lightning():
    import lightning
    import torch
    from lightning.pytorch import callbacks, loggers

    class Model(lightning.LightningModule):
        def __init__(self, lr, batch_size, activation=torch.nn.ReLU):
            super().__init__()
            self.save_hyperparameters()
            self.layer = torch.nn.Linear(1, 1)

        def training_step(self, batch):
            self.log("train_loss", 1 / (1 + self.global_step))
            return self.layer(batch).sum()

        def validation_step(self, batch):
            final = accuracy(self.hparams.lr, self.hparams.batch_size)
            self.log("val_acc", final - 0.1 * (2 - self.current_epoch), batch_size=1)

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), self.hparams.lr)

    data = torch.utils.data.DataLoader(torch.ones(128, 1), 64)
    for lr, batch_size in [*GRID, (0.1, 16)]:
        for logger in (loggers.CSVLogger("csv"), loggers.TensorBoardLogger("events")):
            trainer = lightning.Trainer(
                max_epochs=3,
                logger=logger,
                log_every_n_steps=1,
                num_sanity_val_steps=0,
                callbacks=[callbacks.LearningRateMonitor()],
                enable_checkpointing=False,
                enable_progress_bar=False,
            )
            with contextlib.suppress(FloatingPointError):
                trainer.fit(
                    Model(lr, batch_size), torch.utils.data.DataLoader(torch.ones(128, 1), batch_size), data
                )


def run_trainer():
    import torch
    import transformers

    config = transformers.BertConfig(
        vocab_size=4, hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4
    )
    data = [{"input_ids": torch.tensor([1, 2]), "labels": 0}] * 128
    for lr, batch_size in GRID:
        arguments = transformers.TrainingArguments(
            f"runs/lr{lr}_bs{batch_size}",
            learning_rate=lr,
            per_device_train_batch_size=batch_size,
            per_device_eval_batch_size=128,
            num_train_epochs=3,
            eval_strategy="epoch",
            save_strategy="epoch",
            logging_steps=2,
            metric_for_best_model="quality",
            report_to=[],
            disable_tqdm=True,
        )
        scores = [accuracy(lr, batch_size) - 0.1 * left for left in range(3)]
        trainer = transformers.Trainer(
            transformers.BertForSequenceClassification(config),
            arguments,
            train_dataset=data,
            eval_dataset=data,
            compute_metrics=lambda _, scores=scores: {"quality": scores.pop()},
        )
        trainer.train()
        if batch_size == 16:
            trainer.save_state()


def run_keras_tuner():
    import keras_tuner

    class Tuner(keras_tuner.GridSearch):
        def run_trial(self, trial):
            space = trial.hyperparameters
            score = accuracy(space.get("lr"), space.get("batch_size"))
            return {"loss": 2 - score, "val_gap": 1 - score}

    space = keras_tuner.HyperParameters()
    space.Choice("lr", [1e-4, 1e-3, 1e-2, 0.1])
    space.Choice("batch_size", [16, 64])
    Tuner(
        objective=keras_tuner.Objective("val_gap", "min"), hyperparameters=space, project_name="tuner"
    ).search()


def run_ax():
    from ax import ChoiceParameterConfig, Client, RangeParameterConfig

    client = Client(random_seed=0)
    client.configure_experiment(
        [
            RangeParameterConfig("lr", (1e-4, 0.3), "float", scaling="log"),
            ChoiceParameterConfig("batch_size", [16, 64], "int", is_ordered=True),
        ]
    )
    client.configure_optimization(objective="-gap")
    client.configure_generation_strategy(method="random_search")
    for _ in range(14):
        ((index, settings),) = client.get_next_trials(1).items()
        if settings["lr"] >= 0.1:
            client.mark_trial_failed(index, "diverged")
            continue
        client.attach_data(index, {"gap": 1.1 - accuracy(**settings)}, progression=1)
        if settings["lr"] < 3e-4:
            client.mark_trial_early_stopped(index)
        else:
            client.complete_trial(index, {"gap": 1 - accuracy(**settings)}, progression=2)
    client.summarize().to_csv("summary.csv", index=False)
    client.save_to_json_file("client.json")


def run_tensorboard():
    from torch.utils.tensorboard import SummaryWriter

    for at, (lr, batch_size) in enumerate(GRID):
        with SummaryWriter(f"runs/{at}") as writer:
            for step in (1, 2, 3):
                writer.add_scalar("val/accuracy", accuracy(lr, batch_size) - 0.1 * (3 - step), step)
            writer.add_text("note", "no number")
            writer.add_hparams(
                {"lr": lr, "batch_size": batch_size}, {"hparam/f1": accuracy(lr, batch_size) / 2}
            )


def archive(name, scratch):
    STORES.mkdir(exist_ok=True)
    with tarfile.open(STORES / f"{name}.tar.xz", "w:xz") as packed:
        for at, path in enumerate(sorted(scratch.rglob("*"))):
            if path.suffix in {".pt", ".pth", ".bin", ".safetensors"}:
                path.write_bytes(b"")
            elif path.suffix in {".yaml", ".json", ".log"}:
                text = path.read_text().replace(str(scratch), MADE_UP)
                path.write_text(text.replace(str(STORES.parent), MADE_UP).replace(sys.prefix, "/opt/python"))
            inside = path.relative_to(scratch)
            if "tfevents" in path.name:
                inside = inside.with_name(f"events.out.tfevents.{1700000000 + at}.gpu-node-17")
            about = packed.gettarinfo(path, inside)
            about.uname = about.gname = ""
            packed.addfile(about, path.open("rb") if path.is_file() else None)


if __name__ == "__main__":
    for tool in sys.argv[1:] or [name[4:] for name in list(globals()) if name.startswith("run_")]:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            globals()[f"run_{tool}"]()
            archive(tool, Path(folder))
