"""What fitting a model finds, before it is put into tables."""

from dataclasses import dataclass

import numpy as np

from sweepstats.arrays import Floats


@dataclass(frozen=True)
class Estimates:
    beta: Floats
    """(rank,) for the columns of `Problem.x`"""
    vcov: Floats
    loglik: float
    n_parameters: float
    df: float = np.inf
    """The degrees of freedom of every test, where a model has no rule of its own."""
    dispersion: float = 1.0
    """As `distributions` defines it: for the Gaussian, the residual variance."""
    covariances: tuple[Floats, ...] = ()
    """(effects, effects) for each random block"""
    modes: tuple[Floats, ...] = ()
    """(levels, effects) for each random block"""
    singular: bool = False
    df_modes: float = 0.0
    """For a generalized model, the degrees of freedom that the modes use up."""
    notes: tuple[str, ...] = ()
    """What the reader must know to use this fit."""


@dataclass(frozen=True)
class Refits:
    """Estimates from simulated responses, each with a leading axis of refits. NaN marks a failed one."""

    beta: Floats
    dispersion: Floats
    covariances: tuple[Floats, ...]
    modes: tuple[Floats, ...]
    simulated: tuple[Floats, ...]
    """The group effects that each response was drawn with."""
