"""The automatic model under other reasonable choices, for the robustness table and the questions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sweepstats.analysis.automatic.effects import ALPHA, Headline
from sweepstats.arrays import Floats


@dataclass(frozen=True)
class Outcome:
    """A factor's headline effect in one variant. `p_value` is that of all its terms."""

    estimate: float
    conf_low: float
    conf_high: float
    p_value: float

    @classmethod
    def of(cls, found: Mapping[str, Floats], p_value: float) -> "Outcome":
        return cls(found["estimate"][0], found["conf_low"][0], found["conf_high"][0], p_value)

    def agrees(self, line: Headline, beta: Floats) -> bool | None:
        """Whether it is significant if and only if the reported one is, and then in the same direction."""
        if np.isnan([self.estimate, self.p_value, line.test.p_value]).any():
            return None
        if line.test.p_value >= ALPHA:
            return bool(self.p_value >= ALPHA)
        return bool(self.p_value < ALPHA and self.estimate * (line.row @ beta) > 0)


@dataclass(frozen=True)
class Variant:
    """`outcomes` is by factor, and empty if the variant could not be fitted, which `note` then explains."""

    check: str
    name: str
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    note: str = ""
