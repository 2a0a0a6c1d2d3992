"""MLflow: `mlflow.search_runs()`, and the CSV from the runs page."""

from collections.abc import Collection

from sweepstats.ingest.readers.marking import mark_named, mark_prefixed
from sweepstats.ingest.rows import Rows
from sweepstats.ingest.vocabulary import Kind

NAME = "MLflow runs"


def matches(columns: Collection[str]) -> bool:
    from_api = "run_id" in columns and any(
        name.startswith(("metrics_", "tags_mlflow_", "artifact_uri")) for name in columns
    )
    return from_api or ("run_id" in columns and {"source_type", "source_name"} & set(columns) != set())


def tidy(rows: Rows) -> Rows:
    rows = mark_named(
        rows,
        {
            Kind.OUTCOME: "tags.*",
            Kind.BOOKKEEPING: "experiment_id, artifact_uri, start_time, end_time, tags.mlflow.*, Start Time, "
            "Duration, Source Type, Source Name, Version, Models, Description, mlflow.*",
            Kind.NAME: "run_id, Run ID, Name, tags.mlflow.runName",
            Kind.STATUS: "status",
            Kind.PRIVATE: "tags.mlflow.user, User",
        },
    )
    return mark_prefixed(mark_prefixed(rows, Kind.INPUT, "params."), Kind.LOGGED, "metrics.")
