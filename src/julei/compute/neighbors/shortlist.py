"""The few cheapest neighbours found so far, for each of many queries."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner


class Shortlists(NamedTuple):
    slot: Ints  # (queries, k): -1 where there is none
    cost: Floats  # (queries, k): ascending


def shortlists(queries: int, k: int, limits: Floats | None = None) -> Shortlists:
    """Empty lists, which will take only costs below their limits."""
    cost = np.empty((queries, k))
    cost[:] = np.inf if limits is None else limits[:, None]
    return Shortlists(np.full((queries, k), -1), cost)


@inner
def offer(found: Shortlists, query: int, slot: int, cost: float) -> float:
    """Insert a slot that beats the last of a list. Returns the cost to beat from now on."""
    slots, costs = found.slot[query], found.cost[query]
    place = len(costs) - 1
    while place > 0 and costs[place - 1] > cost:
        slots[place], costs[place] = slots[place - 1], costs[place - 1]
        place -= 1
    slots[place], costs[place] = slot, cost
    return costs[len(costs) - 1]
