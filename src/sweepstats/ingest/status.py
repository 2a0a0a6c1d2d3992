"""Runs that did not finish."""

import pandas as pd

_FINISHED = {
    "finished",
    "complete",
    "completed",
    "ok",
    "done",
    "success",
    "succeeded",
    "successful",
    "terminated",
}
_FAILED = {
    "failed",
    "fail",
    "failure",
    "crashed",
    "error",
    "errored",
    "killed",
    "pruned",
    "diverged",
    "oom",
    "timeout",
}
_FAILED |= {
    "cancelled",
    "canceled",
    "aborted",
    "interrupted",
    "preempted",
    "nan",
    "out_of_memory",
    "abandoned",
}
_UNFINISHED = {"running", "waiting", "pending", "scheduled", "queued", "paused", "preempting", "incomplete"}


def _word(values: pd.Series) -> pd.Series:
    """Optuna once wrote `TrialState.COMPLETE`."""
    return values.astype("str").str.lower().str.replace(r".*\.", "", regex=True)


def is_status(values: pd.Series) -> bool:
    return bool(_word(values).isin(_FINISHED | _FAILED | _UNFINISHED).any())


def failed(values: pd.Series) -> pd.Series:
    return _word(values).isin(_FAILED)


def unfinished(values: pd.Series) -> pd.Series:
    """Still to give a result, which says nothing against their settings."""
    return _word(values).isin(_UNFINISHED)
