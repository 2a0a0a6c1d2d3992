"""Link functions: how a model's linear predictor maps to the response's mean."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from sweepstats.arrays import Floats

Map = Callable[[Floats], Floats]
_EPS = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Link:
    name: str
    apply: Map
    mean: Map
    """The inverse of `apply`, kept just inside the mean's range."""
    slope: Map
    """The derivative of `mean`."""
    bend: Map
    """The derivative of log `slope`."""
    scale: str
    """What a coefficient changes, in words."""


def _probability(p: Floats) -> Floats:
    return np.clip(p, _EPS, 1 - _EPS)


def _exp(eta: Floats) -> Floats:
    return np.exp(np.clip(eta, -300, 300))


LINKS = {
    link.name: link
    for link in (
        Link("identity", lambda mu: mu, lambda eta: eta, np.ones_like, np.zeros_like, ""),
        Link("log", np.log, _exp, _exp, np.ones_like, "log of the mean"),
        Link("sqrt", np.sqrt, np.square, lambda eta: 2 * eta, np.reciprocal, "square root of the mean"),
        Link(
            "inverse",
            np.reciprocal,
            np.reciprocal,
            lambda eta: -(eta**-2.0),
            lambda eta: -2 / eta,
            "1 / mean",
        ),
        Link(
            "logit",
            logit,
            lambda eta: _probability(expit(eta)),
            lambda eta: np.maximum(expit(eta) * expit(-eta), _EPS),
            lambda eta: -np.tanh(eta / 2),
            "log odds",
        ),
        Link(
            "probit",
            ndtri,
            lambda eta: _probability(ndtr(eta)),
            lambda eta: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), _EPS),
            np.negative,
            "probit",
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: _probability(-np.expm1(-_exp(eta))),
            lambda eta: np.maximum(_exp(eta - _exp(eta)), _EPS),
            lambda eta: 1 - _exp(eta),
            "log hazard",
        ),
    )
}
