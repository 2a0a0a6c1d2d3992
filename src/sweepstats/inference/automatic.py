"""Fitting the automatic model: its main effects, and the interactions that prove to matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sweepstats.design.design import Design
from sweepstats.errors import FitError
from sweepstats.inference.answers import Answers
from sweepstats.inference.headlines import Levels
from sweepstats.inference.screening import Screen, screen
from sweepstats.models.automatic.spec import MainEffects, Pair, auto_spec, main_effects
from sweepstats.models.base import Fit
from sweepstats.models.estimated import DEFAULT_DF
from sweepstats.models.fitting import solve
from sweepstats.models.options import Options
from sweepstats.models.problem import pose
from sweepstats.models.terms.base import Term
from sweepstats.models.tests import Test
from sweepstats.tables.verdicts import ALPHA


@dataclass(frozen=True, eq=False)
class Automatic:
    """The automatic model of one design, with what is needed to vary it."""

    main: MainEffects
    screen: Screen
    answers: Answers
    _with_pair: dict[Pair, Answers] = field(default_factory=dict)

    @property
    def pairs(self) -> list[Pair]:
        return [term.pair for term in self.answers.fit.spec.interactions]

    def with_pairs(self, pairs: Sequence[Pair]) -> Answers:
        return replace(self.answers, fit=_fit(self.main, pairs, self.answers.fit))

    def including(self, pair: Pair) -> Answers:
        """The model with this interaction too. Each is fitted once."""
        if pair not in self._with_pair:
            self._with_pair[pair] = (
                self.answers if pair in self.pairs else self.with_pairs([*self.pairs, pair])
            )
        return self._with_pair[pair]

    def on(self, design: Design) -> Answers:
        """The same choices, made for other rows or scales."""
        main = main_effects(design, self.main.options, self.main.offset)
        known = main.terms.keys() - main.unresolved.keys()
        fit = _fit(main, [pair for pair in self.pairs if known.issuperset(pair)], self.answers.fit)
        return replace(self.answers, design=main.design, fit=fit)


def fit_automatic(
    design: Design,
    options: Options,
    df: str = DEFAULT_DF,
    offset: Term | None = None,
    levels: Mapping[str, Levels] | None = None,
) -> Automatic:
    """An interaction that passes the screen stays if the mixed model confirms it on the scored groups."""
    main = main_effects(design, options, offset)
    found = screen(main)
    pairs = found.chosen
    while True:
        try:
            answers = Answers(main.design, _fit(main, pairs), df, levels or {})
        except FitError:
            if not pairs:
                raise
            pairs = pairs[:-1]
            continue
        confirmed = [
            pair for pair in pairs if pair_test(answers, pair, True).p_value * len(found.tests) < ALPHA
        ]
        if confirmed == pairs:
            return Automatic(main, found, answers)
        pairs = confirmed


def pair_test(answers: Answers, pair: Pair, scored: bool = False) -> Test:
    """Of an interaction that is in the model."""
    spec = answers.fit.spec
    places = next(spec.places[term] for term in spec.interactions if term.pair == pair)
    scope = answers.scored(*pair) if scored else answers.general
    return scope.test(answers.margins.coefficients(places), ":".join(pair))


def _fit(main: MainEffects, pairs: Sequence[Pair], near: Fit | None = None) -> Fit:
    problem = pose(auto_spec(main, pairs), main.design.data, compact=True)
    return solve(replace(problem, start=near.start) if near else problem)
