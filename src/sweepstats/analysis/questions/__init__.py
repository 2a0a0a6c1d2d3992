"""The usual modelling questions, answered from the user's data."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from sweepstats.analysis.case import Case
from sweepstats.analysis.questions import choices, results
from sweepstats.analysis.questions.tasks import across_tasks
from sweepstats.tables.verdicts import QUESTIONS

__all__ = ["across_tasks", "questions"]


def questions(cases: Sequence[Case]) -> pd.DataFrame:
    """cases: one stratum's, the pooled one first and then its sub-grids."""
    design = cases[0].design
    if design is None or not design.headlines:
        return QUESTIONS.frame()
    answers = [
        *choices.split_or_pool(design, [case.subset for case in cases[1:]]),
        *choices.normalization(design),
        *choices.random_or_fixed(design),
        *results.which_groups(design),
        *results.detectable(design),
    ]
    return QUESTIONS.frame(map(asdict, answers))
