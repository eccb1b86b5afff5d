"""Fitting a scaling to a Dask table. Its medians are exact, by radix selection."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.data.on_dask import BlockTable, Part
from julei.measure.scaling import Scale, Scaling, Values, curved

Keys = NDArray[np.uint64]

_DIGIT = 11  # The bits of a median that one pass finds
_SIGN = np.uint64(1 << 63)


def scaling_of_blocks(table: BlockTable, scale: Scale | None) -> Scaling:
    return _BlockValues(table, scale).scaling()


class _BlockValues(Values):
    def __init__(self, table: BlockTable, scale: Scale | None) -> None:
        super().__init__(table.probe, scale)
        self._parts = table.parts

    def by_block[R](self, task: Callable[[Floats, Floats | None], R]) -> list[R]:
        progress.report(t"Scaling")
        return self._parts.gather(partial(_on_values, task, self.scale))

    def medians(self, of: Callable[[Floats], Floats]) -> Floats:
        """The lower and the upper middle values, a few leading bits at a time."""
        found = np.zeros((2, len(self.variables)), np.uint64)
        half: Any = None  # The weight below the middle, among the values whose bits match so far
        for shift in range(63 // _DIGIT * _DIGIT, -1, -_DIGIT):
            progress.report(t"Finding the medians")
            task = partial(_digit_counts, of, found, shift)
            counts = self._parts.total(partial(_on_values, task, self.scale))
            passed = counts.cumsum(axis=2)
            half = passed[:, :, -1:] / 2 if half is None else half
            digits = np.stack([passed[0] >= half[0], passed[1] > half[1]]).argmax(axis=2)
            half = half - np.take_along_axis(passed - counts, digits[:, :, None], axis=2)
            found = found << np.uint64(_DIGIT) | digits.astype(np.uint64)
        return np.where(found & _SIGN, found ^ _SIGN, ~found).view(float).sum(axis=0) / 2


def _on_values[R](task: Callable[[Floats, Floats | None], R], scale: Scale | None, part: Part) -> R:
    return task(curved(part.table, scale), part.table.rows.freq)


def _digit_counts(
    of: Callable[[Floats], Floats], found: Keys, shift: int, values: Floats, freq: Floats | None
) -> Floats:
    """(2, v, digits): the weight of each next digit, in the keys that start as `found` does."""
    counts = np.empty((*found.shape, 1 << _DIGIT))
    for variable, column in enumerate(np.ascontiguousarray(of(values).T)):
        bits = column.view(np.uint64)
        keys = np.where(bits & _SIGN, ~bits, bits | _SIGN) >> np.uint64(shift)  # Ordered as floats
        starts, present = keys >> np.uint64(_DIGIT), ~np.isnan(column)
        for side, start in enumerate(found[:, variable]):
            rows = present & (starts == start)
            digits = (keys[rows] % np.uint64(1 << _DIGIT)).astype(np.int64)
            weights = None if freq is None else freq[rows]
            counts[side, variable] = np.bincount(digits, weights, 1 << _DIGIT)
    return counts
