"""The best point of the surface when some factors are held fixed."""

import numpy as np

from sweepstats.arrays import Bools, Floats, Ints
from sweepstats.selection.surrogate.process import CHUNK, Process
from sweepstats.selection.surrogate.space import Space, assemble

N_STARTS = 64
MOST_PASSES = 4


class Tuner:
    """Coordinate ascent on the posterior mean, over the options of one block at a time.

    The kernel is a sum plus a product over the blocks, so one matrix product tries every option of a block.
    """

    def __init__(self, process: Process, space: Space) -> None:
        self.process, self.blocks = process, space.blocks
        self.sums, self.products = [], []
        for block in self.blocks:
            total, product = process.kernel.parts(block.options, process.basis, block.columns)
            self.sums.append(total @ process.weights)
            self.products.append(product)
        self.fitted = self._assured(process.basis)
        rng = np.random.default_rng(0)
        starts = rng.integers(0, [len(block.options) for block in self.blocks], (N_STARTS, len(self.blocks)))
        peaks = self._climb(starts, np.full((N_STARTS, len(space.axes)), np.nan))
        self.best = peaks[np.argmax(process.mean(assemble(self.blocks, peaks, len(space.axes))).round(9))]

    def tune(self, pins: Floats) -> Floats:
        """pins: (points, axes), NaN where free. A point is all NaN where its pins cannot hold together."""
        parts = np.array_split(pins, max(-(-len(pins) // CHUNK), 1))
        return np.vstack([self._tune(part) for part in parts])

    def _tune(self, pins: Floats) -> Floats:
        """The end of the climb, or a configuration that was run where that does better."""
        points = assemble(self.blocks, self._climb(np.tile(self.best, (len(pins), 1)), pins), pins.shape[1])
        points[((points != pins) & ~np.isnan(pins)).any(axis=1)] = np.nan
        rivals = np.where(_barred(pins, self.process.basis), -np.inf, self.fitted)
        rows = np.flatnonzero(np.isfinite(rivals.max(axis=1)))
        rows = rows[rivals[rows].max(axis=1) > self._assured(points[rows]) + 1e-9]
        points[rows] = self.process.basis[rivals[rows].argmax(axis=1)]
        return points

    def _assured(self, points: Floats) -> Floats:
        """The mean less half a standard deviation, so that a slight gain does not lead away from the runs."""
        mean, variance = self.process.marginal(points)
        return mean - np.sqrt(variance) / 2

    def _climb(self, choices: Ints, pins: Floats) -> Ints:
        """choices: (points, blocks), the number of each block's option."""
        choices, penalties = choices.copy(), []
        product = np.tile(self.process.kernel.joint * self.process.weights, (len(pins), 1))
        for b, block in enumerate(self.blocks):
            barred = _barred(pins[:, block.columns], block.options)
            moved = barred[np.arange(len(pins)), choices[:, b]]
            choices[moved, b] = barred[moved].argmin(axis=1)
            penalties.append(barred)
            product *= self.products[b][choices[:, b]]
        for _ in range(MOST_PASSES):
            before = choices.copy()
            for b, options in enumerate(self.products):
                product /= options[choices[:, b]]
                means = np.where(penalties[b], -np.inf, product @ options.T + self.sums[b])
                choices[:, b] = means.round(9).argmax(axis=1)
                product *= options[choices[:, b]]
            if (choices == before).all():
                break
        return choices


def _barred(pins: Floats, options: Floats) -> Bools:
    """(pins, options): whether the option goes against the pin."""
    barred = np.zeros((len(pins), len(options)), dtype=bool)
    for pin, option in zip(pins.T, options.T, strict=True):
        held = ~np.isnan(pin)
        barred[held] |= pin[held, None] != option
    return barred
