"""Ray Tune: `results.get_dataframe()`, and an experiment's folder."""

from collections.abc import Collection

from sweepstats.ingest.readers.marking import as_logged, mark_named, mark_prefixed, plain
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "Ray Tune trials"
_SETTINGS = ("config/train_loop_config/", "config/")


def matches(columns: Collection[str]) -> bool:
    return "training_iteration" in columns and ("time_total_s" in columns or "trial_id" in columns)


def tidy(rows: Rows) -> Rows:
    if any(plain(name).startswith("config_") for name in rows.data):
        rows = rows.marked({name: as_logged(name) for name in rows.data if name not in rows.kinds})
    rows = mark_named(
        rows,
        {
            Kind.NAME: "trial_id",
            Kind.STATUS: "status",
            Kind.CHECKPOINT: "training_iteration",
            Kind.OUTCOME: "time_*, iterations_since_restore, timesteps_*, episodes_total, warmup_time",
            Kind.BOOKKEEPING: "timestamp, date, done, pid, logdir, checkpoint_dir_name, should_checkpoint, "
            "experiment_id, experiment_tag",
            Kind.PRIVATE: "hostname, node_ip",
        },
    )
    return mark_prefixed(rows, Kind.INPUT, *_SETTINGS)
