"""Floats as integers in the same order: a loop that takes the least vectorises only on those."""

import numpy as np

from julei.compute.kernel import inner

LOWEST, INFINITY = -(1 << 63) + 1, 0x7FF0 << 48


@inner
def rank_of(value: float) -> int:
    return _flipped(np.float64(value).view(np.int64))  # type: ignore[arg-type]


@inner
def value_of(rank: int) -> float:
    return np.int64(_flipped(rank)).view(np.float64)


@inner
def _flipped(bits: int) -> int:
    """The bits of negative floats run backwards."""
    return bits ^ (bits >> 63 & -LOWEST)
