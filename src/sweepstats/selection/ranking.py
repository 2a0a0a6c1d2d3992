"""Which configuration or method to use, from the scores alone."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.design.bounds import full_marks
from sweepstats.design.design import Design
from sweepstats.design.labels import settings_text, with_factors
from sweepstats.selection import baselines
from sweepstats.selection.methods import TunedMethods
from sweepstats.selection.noise import Noise, Source, mean_noise, seed_noise, untrained_variance
from sweepstats.selection.scatter import scatter_noise
from sweepstats.selection.score_means import score_means
from sweepstats.selection.scores import Scores, comparable_scores
from sweepstats.selection.tied import tied_with_best
from sweepstats.selection.tries import Tries, common_budget, tries_by_method, tuning_curve
from sweepstats.selection.winner import Inflation, Winner, correct_winner
from sweepstats.tables import selection as tables
from sweepstats.tables.schema import BAND
from sweepstats.tables.verdicts import ALPHA

NO_BASIS = "nothing, as no run was repeated and the runs are too few or too unlike to estimate the noise"


class Ranking:
    """Each method gives the table of its name, computed once. The same seed gives the same tables."""

    def __init__(self, design: Design, seed: int = 0) -> None:
        if not (finite := np.isfinite(design.score)).all():
            failed = pd.concat([design.failed, design.data[~finite]], ignore_index=True)
            design = replace(design.take(finite), failed=failed)
        self.design, self.seed = design, seed

    def leaderboard(self) -> pd.DataFrame:
        return self._leaderboard.copy()

    def best(self) -> pd.DataFrame:
        return self._best.copy()

    def baselines(self) -> pd.DataFrame:
        return self._baselines.copy()

    def methods(self) -> pd.DataFrame:
        """Empty unless the roles name a method."""
        return self._methods.copy()

    def method_pairs(self) -> pd.DataFrame:
        return self._method_pairs.copy()

    def tuning_curves(self) -> pd.DataFrame:
        """By method, or for the whole search under an empty name."""
        return self._tuning_curves.copy()

    def score_means(self) -> pd.DataFrame:
        return self._score_means.copy()

    def tables(self) -> dict[str, pd.DataFrame]:
        """All of them, by name."""
        names = (
            "leaderboard",
            "best",
            "baselines",
            "score_means",
            "methods",
            "method_pairs",
            "tuning_curves",
        )
        return {name: getattr(self, name)() for name in names}

    # What the tables share

    @cached_property
    def _scores(self) -> Scores:
        return comparable_scores(self.design)

    @cached_property
    def _seed_noise(self) -> Noise | None:
        return seed_noise(self._scores)

    @cached_property
    def _noise(self) -> Noise | None:
        return mean_noise(self._scores, self._seed_noise) or scatter_noise(self.design, self._scores)

    @property
    def _within(self) -> Noise | None:
        """The noise on just the groups that were scored."""
        return self._noise if self._noise and self._noise.source == Source.SCATTER else self._seed_noise

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(-self._scores.means, kind="stable")

    @cached_property
    def _tied(self) -> Bools:
        if self._noise is None:
            return np.ones(self.design.n_configurations, dtype=bool)
        return tied_with_best(self._scores, self._noise)

    @cached_property
    def _inflation(self) -> Inflation | None:
        return Inflation(self._scores, self._noise, self.seed) if self._noise else None

    @cached_property
    def _winner(self) -> Winner:
        if self._inflation:
            return correct_winner(self._inflation)
        observed = float(self._scores.means.max())
        return Winner(int(self._order[0]), observed, observed, np.nan, np.nan, 0.0)

    @cached_property
    def _tries(self) -> list[Tries]:
        return tries_by_method(self.design, self._scores)

    @cached_property
    def _tuned(self) -> TunedMethods | None:
        if self.design.roles.method not in self.design.factors:
            return None
        budget = common_budget(self._tries)
        return TunedMethods(
            self.design, self._scores, self._tries, budget, self._within, self._inflation, self.seed
        )

    @cached_property
    def _baseline_scores(self) -> dict[str, pd.DataFrame]:
        found = self.design.baselines.items()
        return {name: baselines.baseline_scores(self.design, self._scores, rows) for name, rows in found}

    @cached_property
    def _limits(self) -> tuple[float, float]:
        """What no score can pass: 0 for a response that is never negative, and 1 or 100 for a share."""
        score, means = (
            self.design.score[self._scores.covered[self.design.group]],
            self._scores.units.score(self._scores.means),
        )
        top = full_marks(self.design.roles.response, score)
        return min(0.0, means.min()) if score.min() >= 0 else -np.inf, max(top, means.max())

    def _band(self, estimate: Floats, low: Floats, high: Floats) -> dict[str, Floats]:
        """From merit to the response's units."""
        ends = (low, high) if self.design.direction > 0 else (high, low)
        return dict(zip(BAND, self._scores.units.score([estimate, *ends]).clip(*self._limits), strict=True))

    # The tables

    @cached_property
    def _leaderboard(self) -> pd.DataFrame:
        design, scores, noise, order = self.design, self._scores, self._noise, self._order
        margin = np.full(len(order), np.nan)
        if noise:
            variance = noise.variance + noise.shared + untrained_variance(scores)
            margin = stdtrit(noise.df, 1 - ALPHA / 2) * np.sqrt(variance)
        owner, scored = scores.configuration, ~scores.failed
        n_scores = np.bincount(owner, scored).astype(int)
        score = scores.units.score(scores.in_group(scores.merit, scores.group))
        columns = {
            **self._band(
                scores.means, np.minimum(scores.expected - margin, scores.means), scores.expected + margin
            ),
            "n_scores": n_scores,
            "tied": self._tied,
            "mean": np.bincount(owner, score * scored) / n_scores,
            "n_groups": np.bincount(scores.cell_configuration, np.bincount(scores.cell, scored) > 0).astype(
                int
            ),
            "n_failed": np.bincount(owner, scores.failed).astype(int),
            "n_collapsed": np.bincount(owner, scores.collapsed).astype(int),
        }
        settings = design.settings.take(order)
        table = tables.LEADERBOARD.frame(
            {name: values[order] for name, values in columns.items()}
            | {"rank": np.arange(1, len(order) + 1), "settings": settings_text(settings), "response_unit": ""}
        )
        return with_factors(table, settings)

    @cached_property
    def _best(self) -> pd.DataFrame:
        winner, scores, board = self._winner, self._scores, self._leaderboard
        covered = np.bincount(scores.cell_configuration, scores.covered[scores.cell_group])[self._order]
        missing = (scores.covered.sum() - covered).astype(int)
        complete = np.flatnonzero(missing == 0)
        row = {
            **self._band(*np.array([[winner.estimate], [winner.low], [winner.high]])),
            "settings": board["settings"].iloc[0],
            "observed": float(scores.units.score(winner.observed)),
            "n_tied": int(self._tied.sum()),
            "n_configs": len(board),
            "basis": self._inflation.basis if self._inflation else NO_BASIS,
            "noise": self._noise.source.value if self._noise else "",
            "response_unit": "",
            "rescaled": scores.rescaled,
            "n_groups": int(covered[0]),
            "n_groups_missing": int(missing[0]),
            "best_complete": board["settings"].iloc[complete[0]] if missing[0] and len(complete) else "",
        }
        if len(board) > 1:
            second, plain = baselines.rows_of(scores, self._order[1]), replace(winner, allowance=0.0)
            lead = baselines.compare(scores, plain, second, self._within)
            row |= {"runner_up": board["settings"].iloc[1], "lead": lead.get("estimate")}
            row |= {"lead_low": lead.get("conf_low"), "lead_high": lead.get("conf_high")}
        return with_factors(tables.BEST.frame(row), self.design.settings.take([winner.configuration]))

    @cached_property
    def _baselines(self) -> pd.DataFrame:
        return tables.BASELINES.frame(
            {"baseline": name} | baselines.compare(self._scores, self._winner, rows, self._within)
            for name, rows in self._baseline_scores.items()
        )

    @cached_property
    def _score_means(self) -> pd.DataFrame:
        rank = np.argsort(self._order) + 1
        return score_means(self.design, self._scores, rank, self._tied, self._baseline_scores)

    @cached_property
    def _methods(self) -> pd.DataFrame:
        if self._tuned is None:
            return tables.METHODS.frame()
        table = self._tuned.table()
        return table.assign(**{end: table[end].clip(*self._limits) for end in BAND})

    @cached_property
    def _method_pairs(self) -> pd.DataFrame:
        return self._tuned.pairs() if self._tuned else tables.METHOD_PAIRS.frame()

    @cached_property
    def _tuning_curves(self) -> pd.DataFrame:
        searches = [own for own in self._tries if len(own.merit) > 1]
        if not searches:
            return tables.TUNING_CURVES.frame()
        sizes = [len(own.merit) for own in searches]
        band = self._band(*np.concatenate([tuning_curve(own.merit) for own in searches], axis=1))
        for end, limit in zip(("conf_low", "conf_high"), self._limits, strict=True):
            band[end] = np.where(np.isnan(band[end]) & np.isfinite(limit), limit, band[end])
        budgets = np.concatenate([np.arange(1, size + 1) for size in sizes])
        return tables.TUNING_CURVES.frame(
            {"method": np.repeat([own.method for own in searches], sizes), "budget": budgets, **band}
        )
