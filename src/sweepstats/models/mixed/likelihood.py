"""The deviance, −2 log likelihood with β and the residual variance profiled out, and its derivatives."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.models.mixed.derivatives import pair_forms, traces
from sweepstats.models.mixed.elimination import Elimination, Fitted
from sweepstats.models.mixed.products import Products, Responses

Batch = TypeVar("Batch", bound=tuple)


def take(batch: Batch, members: Ints | Bools) -> Batch:
    """Some members of a named tuple of arrays."""
    return type(batch)(*(array[members] for array in batch))


class Point(NamedTuple):
    """The deviance near γ. Each array has a leading batch axis; m is the number of parameters.

    traces: tr(P V_i), (batch, m). information: the expected Hessian. rounding: the deviance's error.
    drift: the gradient of the log of the profiled residual variance.
    """

    gamma: Floats
    deviance: Floats
    rounding: Floats
    variance: Floats
    traces: Floats
    drift: Floats
    gradient: Floats
    information: Floats
    hessian: Floats


class Evaluation(NamedTuple):
    point: Point
    model: Elimination
    fitted: Fitted


@dataclass(frozen=True)
class Likelihood:
    """variance: the residual variance if it is known. offset: what the weights and units add."""

    products: Products
    reml: bool
    variance: float | None
    offset: float

    @property
    def df(self) -> int:
        structure = self.products.structure
        return structure.n_rows - structure.n_fixed * self.reml

    @property
    def profiling(self) -> float:
        """The share of any information that goes to estimating the residual variance."""
        return 1 / self.df if self.variance is None else 0.0

    def evaluate(self, gamma: Floats, responses: Responses, exact: bool = True) -> Evaluation:
        """gamma: (batch, m), one row for each response. The deviance is inf where the algebra fails.

        Unless `exact`, the two Hessians are approximate.
        """
        model = Elimination(self.products, gamma)
        fitted = model.fit(responses)
        variance = fitted.square / self.df if self.variance is None else np.full(len(gamma), self.variance)
        deviance = model.log_det(self.reml) + self.df * np.log(2 * np.pi * variance)
        deviance += fitted.square / variance + self.offset
        single, pairs = pair_forms(model, fitted.scores)
        explained = single[..., 0] / variance[:, None]
        expected = traces(model, self.reml, exact)
        hessian = 2 * pairs / variance[:, None, None] - expected.pairs - self.profiling * _outer(explained)
        sound = np.isfinite(deviance + hessian.sum(axis=(1, 2)))
        largest = np.abs(gamma).max(axis=1, initial=0)
        point = Point(
            gamma=gamma,
            deviance=np.where(sound, deviance, np.inf),
            rounding=1e-15 * (8 * responses.square / variance + self.df * (100 + largest)),
            variance=variance,
            traces=expected.single,
            drift=-self.profiling * explained,
            gradient=expected.single - explained,
            information=expected.pairs - self.profiling * _outer(expected.single),
            hessian=hessian,
        )
        return Evaluation(point, model, fitted)


def _outer(a: Floats) -> Floats:
    return a[:, :, None] * a[:, None, :]
