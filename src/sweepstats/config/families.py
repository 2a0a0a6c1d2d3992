"""The keys of an analysis that ask for one of the further model families."""

from sweepstats.config.base import Section


class Families(Section):
    pass
