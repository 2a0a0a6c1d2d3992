"""A model of the score over all the settings at once: a Gaussian process. See docs/surrogate.md."""

from sweepstats.selection.surrogate.answers import Surrogate

__all__ = ["Surrogate"]
