"""A priority queue that can name the *first* item at or below a limit, as tie rules need.

It is one array. The second half holds the items' keys, and entry i the lesser of entries 2i and
2i + 1, so that entry 1 is the least key.
"""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.kernel import inner


def tournament(keys: Floats) -> Floats:
    width = 1 << (len(keys) - 1).bit_length()
    queue = np.full(2 * width, np.inf)
    queue[width : width + len(keys)] = keys
    while width > 1:
        below = queue[width : 2 * width]
        queue[width // 2 : width] = np.minimum(below[::2], below[1::2])
        width //= 2
    return queue


@inner
def key_of(queue: Floats, item: int) -> float:
    return queue[np.uint64((len(queue) >> 1) + item)]


@inner
def least_key(queue: Floats) -> float:
    return queue[1]


@inner
def set_key(queue: Floats, item: int, key: float) -> None:
    entry = (len(queue) >> 1) + item
    while entry and queue[entry] != key:
        queue[entry] = key
        key = min(key, queue[entry ^ 1])
        entry >>= 1


@inner
def first_at_most(queue: Floats, limit: float) -> int:
    """The first item whose key is at most `limit`, or -1."""
    if not queue[1] <= limit:
        return -1
    entry, width = 1, len(queue) >> 1
    while entry < width:
        entry = 2 * entry + (queue[2 * entry] > limit)
    return entry - width


@inner
def last_at_most(queue: Floats, limit: float) -> int:
    """The last item whose key is at most `limit`, given that there is one."""
    entry, width = 1, len(queue) >> 1
    while entry < width:
        entry = 2 * entry + (queue[2 * entry + 1] <= limit)
    return entry - width
