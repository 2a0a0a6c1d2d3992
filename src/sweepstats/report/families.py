"""The report sections of the further model families."""

from sweepstats.report.extras import Extra

EXTRAS: tuple[Extra, ...] = ()
