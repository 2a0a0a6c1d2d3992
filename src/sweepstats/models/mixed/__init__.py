"""Linear mixed models: arrays in, frozen dataclasses out."""

from sweepstats.models.mixed.terms import RandomTerm

__all__ = ["RandomTerm"]
