"""Grouping nearby centres, so that a row can measure or skip a whole group at once."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.lanes import aligned, in_whole_lanes
from julei.compute.squares import squared_distance

MOST_TOGETHER = 100  # The most centres that are kept as a single group


def are_few(k: int, v: int) -> bool:
    """Whether measuring many rows at once against all the centres beats skipping some of them."""
    return k <= MOST_TOGETHER and k * (v + 16) <= 2600


class Groups(NamedTuple):
    members: Ints  # (groups, width): each group's centres, ascending; then -1
    group: Ints  # (k,): each centre's row in `members`
    place: Ints  # (k,): each centre's column in `members`
    columns: Floats  # (groups, v, width): the centres; infinite where there is none

    def put(self, centers: Floats) -> None:
        self.columns[self.group, :, self.place] = centers

    def largest(self, values: Floats) -> Floats:
        """Each group's maximum of `values`, which has a number from 0 up for each centre."""
        return np.where(self.members < 0, 0.0, values[self.members]).max(axis=1)


def grouped(centers: Floats, most: int) -> Groups:
    """Up to about `most` groups, of centres that Prim's algorithm visits in a row."""
    k, v = centers.shape
    width = in_whole_lanes(k if most == 1 else -(-4 * k // (3 * most)))
    runs = [np.arange(k)]
    if k > width:
        order, links = np.arange(k), np.full(k, np.inf)
        size = 50_000_000 // (k * v) + 1
        for first in range(1, k, size):
            _grow_tree(centers, order, links, first, min(k, first + size))
        runs, start = [], 0
        while k - start > width:  # End each run at its longest link, once it is half full.
            stop = start + width - int(links[start + width : start + width // 2 : -1].argmax())
            runs.append(np.sort(order[start:stop]))
            start = stop
        runs.append(np.sort(order[start:]))
    members = np.full((len(runs), width), -1)
    group, place = np.empty(k, np.int64), np.empty(k, np.int64)
    for number, run in enumerate(runs):
        members[number, : len(run)], group[run], place[run] = run, number, np.arange(len(run))
    groups = Groups(members, group, place, aligned((len(runs), v, width), np.inf))
    groups.put(centers)
    return groups


@kernel
def _grow_tree(centers: Floats, order: Ints, links: Floats, first: int, last: int) -> None:
    """Extend Prim's order, with the squared length of the link that reaches each centre in it."""
    k = len(centers)
    for done in range(first, last):
        nearest = done
        for i in range(done, k):
            links[i] = min(links[i], squared_distance(centers, order[i], order[done - 1]))
            nearest = i if links[i] < links[nearest] else nearest
        order[done], order[nearest] = order[nearest], order[done]
        links[done], links[nearest] = links[nearest], links[done]
