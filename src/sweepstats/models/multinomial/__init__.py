"""A response with three or more unordered outcomes, such as converged, diverged and out of memory."""

from sweepstats.models.multinomial.fit import MultinomialFit

__all__ = ["MultinomialFit"]
