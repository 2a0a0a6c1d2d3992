"""Simulated scores, fitted as the pipeline would fit them."""

import numpy as np

from sweepstats.analysis.case import Case
from sweepstats.analysis.sweep_fit import fit_design
from sweepstats.config.analysis import Analysis
from sweepstats.design.scales import choose_scales
from sweepstats.design.subgrids import find_subgrids
from sweepstats.roles import Roles

FACTORS = ("steps", "vocab", "alpha")


def scored(data, mean, noise=0.3, seed=0):
    return data.assign(y=mean + np.random.default_rng(seed).normal(0, noise, len(data)))


def cases(data, factors=FACTORS, groups=(), replicate=None, split=False, spec=None, **more):
    roles, spec = Roles("y", tuple(factors), tuple(groups), replicate, **more), spec or Analysis()
    scales = choose_scales(data, factors, "auto")
    subsets = {grid.name: data[grid.mask(data)] for grid in (find_subgrids(data, roles) if split else [])}
    return [
        Case("all", name, rows, roles, scales, spec, 0, fit := fit_design(rows, roles, scales, spec), fit)
        for name, rows in {"all": data, **subsets}.items()
    ]
