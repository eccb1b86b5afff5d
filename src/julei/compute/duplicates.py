"""Finding equal rows, in one pass through a hash table."""

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel


def first_copies(points: Floats) -> Ints:
    """For each row, the first row that equals it."""
    bits = (points + 0.0).view(np.uint64)  # Adding zero turns -0.0 into 0.0.
    return _first_copies(bits, len(points).bit_length() + 1)


@kernel
def _first_copies(bits: NDArray[np.uint64], table_bits: int) -> Ints:
    n, v = bits.shape
    first = np.empty(n, np.int64)
    for row in range(n):
        digest = np.uint64(0)
        for variable in range(v):
            digest ^= bits[row, variable]
            digest = (digest ^ (digest >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        first[row] = digest >> np.uint64(64 - table_bits)
    table = np.full(1 << table_bits, -1, np.int32)
    for row in range(n):
        place = first[row]
        while table[place] >= 0:
            same = 0
            while same < v and bits[table[place], same] == bits[row, same]:
                same += 1
            if same == v:
                break
            place = (place + 1) & (len(table) - 1)
        else:
            table[place] = row
        first[row] = table[place]
    return first
