"""The questions about one stratum."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from sweepstats.inference.automatic import Automatic
from sweepstats.inference.groups import ByGroupAnswers
from sweepstats.inference.questions.choices import normalization, random_or_fixed, split_or_pool
from sweepstats.inference.questions.results import detectable, which_groups
from sweepstats.inference.variants import Variant
from sweepstats.tables.verdicts import QUESTIONS


def questions(
    model: Automatic, groups: ByGroupAnswers, rescaled: Sequence[Variant], subsets: Sequence[str]
) -> pd.DataFrame:
    answers = [
        *split_or_pool(model, subsets),
        *normalization(model.answers, next(iter(rescaled), None)),
        *random_or_fixed(model.answers),
        *which_groups(groups),
        *detectable(groups),
    ]
    return QUESTIONS.frame(map(asdict, answers))
