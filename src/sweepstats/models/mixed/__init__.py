"""Mixed models: arrays in, frozen dataclasses out. docs/engine.md explains the method."""

from sweepstats.models.mixed.batches import BatchEstimates, Bootstrap, Solutions
from sweepstats.models.mixed.generalized import GeneralizedSolution, solve_generalized
from sweepstats.models.mixed.kenward_roger import JointTest, KenwardRoger
from sweepstats.models.mixed.likelihood_ratio import LikelihoodRatio, bootstrap_lrt
from sweepstats.models.mixed.solution import Solution, solve
from sweepstats.models.mixed.terms import RandomTerm

__all__ = [
    "BatchEstimates",
    "Bootstrap",
    "GeneralizedSolution",
    "JointTest",
    "KenwardRoger",
    "LikelihoodRatio",
    "RandomTerm",
    "Solution",
    "Solutions",
    "bootstrap_lrt",
    "solve",
    "solve_generalized",
]
