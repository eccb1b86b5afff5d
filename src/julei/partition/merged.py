"""A partition whose clusters are unions of another's."""

from functools import cached_property
from typing import Any

import numpy as np

from julei.compute.arrays import Ints, frozen
from julei.partition.numbering import renumbered
from julei.partition.on_dask import BlockPartition
from julei.partition.plain import PlainPartition
from julei.partition.sums import Moments, pooled
from julei.partition.units import Units
from julei.text.wording import Phrase


def merged(parts: PlainPartition, groups: Ints, method: Phrase) -> PlainPartition:
    """The same objects in fewer clusters, given the new cluster of each old one, or -1."""
    if isinstance(parts, BlockPartition):
        return parts.merged(groups, method)
    return Merged(parts, groups, method)


class Merged(PlainPartition):
    """Unions of the clusters of `parts`.

    Its statistics are pooled from theirs, so all cuts of a tree of preclusters share one pass over
    the rows. A label for every row is made only on request.
    """

    parts: PlainPartition
    groups: Ints  # The union of each part, or -1

    def __init__(self, parts: PlainPartition, groups: Ints, method: Phrase) -> None:
        vars(self).update(space=parts.space, method=method, parts=parts, groups=frozen(groups))

    def __replace__(self, /, **changes: Any) -> Merged:
        new = Merged(self.parts, changes.get("groups", self.groups), self.method)
        vars(new)["names"] = changes.get("names", self.names)
        return new

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return {"groups": renumbered(self.groups, order)}

    @cached_property
    def assigned(self) -> Ints:
        return frozen(self.assigned_at(slice(None)))

    @cached_property
    def k(self) -> int:
        return int(self.groups.max()) + 1

    @cached_property
    def sizes(self) -> Ints:
        return self._totals(self.parts.sizes)

    @cached_property
    def head_counts(self) -> Ints:
        return self._totals(self.parts.head_counts)

    def _totals(self, counts: Ints) -> Ints:
        return frozen(np.bincount(self.groups + 1, counts)[1:].astype(np.int64))

    def assigned_at(self, positions: Ints | slice) -> Ints:
        return np.append(self.groups, -1)[self.parts.assigned[positions]]

    def first_positions(self, most: int) -> list[Ints]:
        firsts = self.parts.first_positions(most)
        unions = (np.flatnonzero(self.groups == union) for union in range(self.k))
        return [np.sort(np.concatenate([firsts[i] for i in each]))[:most] for each in unions]

    def moments_in(self, units: Units) -> Moments:
        return pooled(self.parts.moments_in(units), self.groups, self.k)
