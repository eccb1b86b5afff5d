"""Sixteen numbers that a kernel holds in registers, and computes on at once.

    total = load(line, 0)
    for at in range(LANES, len(line), LANES):
        total = lesser(total, load(line, at))
    return lowest(total)

Numba vectorises only long innermost loops, and keeps their sums in memory. Lanes serve where the
loop is short, or where the sums should stay in registers. Interpreted, they are NumPy arrays;
`native.vectors` gives them the same meaning as vectors, on any processor. They take + - * /, `abs`
and comparisons, with each other or with a number, which is first converted to their type.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from julei.compute.kernel import inner

LANES = 16
type Lanes = NDArray[Any]


@inner
def in_whole_lanes(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


def aligned(shape: tuple[int, ...], value: float) -> NDArray[np.float64]:
    """A filled array that starts at a cache line, so that lanes load faster. Not for kernels."""
    room = np.full(math.prod(shape) + 7, value)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + len(room) - 7].reshape(shape)


def load(line: NDArray[Any], at: int) -> Lanes:
    """Sixteen numbers of a contiguous 1-D array. Compiled code does not check its end."""
    return line[at : at + LANES].reshape(LANES).copy()


def store(line: NDArray[Any], at: int, values: Lanes) -> None:
    """Write sixteen numbers into a 1-D array, converted to its type."""
    line[at : at + LANES] = values


def spread(value: float) -> Lanes:
    return np.full(LANES, value)


def chosen(condition: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    return np.where(condition, yes, no)


def lesser(first: Lanes, second: Lanes) -> Lanes:
    """The second where either is NaN."""
    return np.where(first < second, first, second)


def greater(first: Lanes, second: Lanes) -> Lanes:
    """The second where either is NaN."""
    return np.where(first > second, first, second)


def roots(values: Lanes) -> Lanes:
    return np.sqrt(values)


def lowest(values: Lanes) -> float:
    """The least of the lanes, which must hold no NaN."""
    least: float = values.min()
    return least


def bits(condition: Lanes) -> int:
    """A bit for each lane where it holds. The first lane's is the lowest."""
    return int(condition @ (1 << np.arange(LANES)))


def first_bit(value: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    return (int(value) & -int(value)).bit_length() - 1


def count_bits(value: int) -> int:
    return int(value).bit_count()


def prefetch(line: NDArray[Any], at: int) -> None:
    """Ask the processor for the memory about an item that will soon be read."""
