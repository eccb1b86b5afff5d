"""The clusters' centres for any p but 1 and 2: per variable, the c with the least Σ w |x - c|^p.

The slope Σ w sign(c - x) |c - x|^(p-1) rises with c. Its zero is found by Newton's method, inside
a bracket that is halved whenever Newton is slow. For p = ∞ the centre is the midrange.
"""

import math
from functools import partial

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assign.assignment import Moves
from julei.dynamic.rows.sample import Sample
from julei.measure.pairs.formulas import powers_of


class PowerCenters:
    def __init__(self, sample: Sample, labels: Ints, centers: Floats) -> None:
        self._sample, self._labels = sample, labels
        self._stale = np.ones(len(centers), bool)

    def transfer(self, moves: Moves) -> None:
        self._stale[moves.sources] = self._stale[self._labels[moves.rows]] = True

    def moved(self, centers: Floats) -> tuple[Floats, float]:
        """The new centres. The fall in the loss is not known."""
        new, v = centers.copy(), centers.shape[1]
        for cluster in np.flatnonzero(self._stale):
            members = np.flatnonzero(self._labels == cluster)
            task = partial(_solve, self._sample, members, new[cluster])
            in_blocks(task, v, 20_000 / (len(members) + 1), None)
        self._stale[:] = False
        return new, math.nan


@kernel
def _solve(sample: Sample, members: Ints, center: Floats, first: int, last: int) -> None:
    work = np.empty((4, len(members)))
    for j in range(first, last):
        count, low, high = 0, math.inf, -math.inf
        for i in members:
            value = sample.rows[i, j]
            if not math.isnan(value):
                work[0, count], work[1, count] = value, sample.weights[i]
                count, low, high = count + 1, min(low, value), max(high, value)
        if count and (sample.p == math.inf or low == high):
            center[j] = (low + high) / 2
        elif count:
            center[j] = _minimiser(work, count, sample.p, center[j], low, high)


@inner
def _minimiser(work: Floats, count: int, p: float, guess: float, low: float, high: float) -> float:
    values, weights, distances, powers = work[0], work[1], work[2, :count], work[3, :count]
    least, greatest = low, high
    center = guess if low < guess < high else (low + high) / 2
    step = earlier = high - low
    for _ in range(300):
        unit = max(center - least, greatest - center)  # So that no power overflows.
        for i in range(count):
            distances[i] = abs(center - values[i]) / unit
        powers_of(distances, p - 1, powers)
        slope = mass = curvature = 0.0
        for i in range(count):
            term = weights[i] * powers[i]
            slope, mass = slope + math.copysign(term, center - values[i]), mass + term
            curvature += term / distances[i] if distances[i] > 0 else 0.0
        low, high = (low, center) if slope > 0 else (center, high)
        # Near a data value the slope is steep and steps are short, so test the bracket instead.
        precision = 1e-15 * abs(center) + 1e-14 * unit * mass / curvature
        if slope == 0 or high - low <= 2 * precision:
            break
        newton = max(unit * abs(slope) / ((p - 1) * curvature), precision)
        if newton >= high - low or 2 * newton > earlier:
            newton = (high - low) / 2
        earlier, step = step, newton
        center -= math.copysign(step, slope)
    return center
