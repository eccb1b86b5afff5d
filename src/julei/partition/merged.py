"""A partition whose clusters are unions of another's."""

from functools import cached_property
from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints, frozen
from julei.partition.partition import Partition, renumbered
from julei.partition.sums import Moments, pooled
from julei.text.wording import Phrase


class Merged(Partition):
    """Unions of clusters. It answers from theirs, so that many cuts share one pass over the rows.

    Only a cut whose labels are asked for holds them.
    """

    parts: Partition
    groups: Ints  # The union of each part, or -1

    def __init__(self, parts: Partition, groups: Ints, method: Phrase) -> None:
        vars(self).update(space=parts.space, method=method, parts=parts, groups=frozen(groups))

    def __replace__(self, /, *, groups: Ints) -> Merged:  # type: ignore[override]
        return Merged(self.parts, groups, self.method)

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

    def moments_of(self, values: Floats) -> Moments:
        known = self.parts._lent_moments
        sums = next((sums for source, sums in known if source is values), None)
        if sums is None:
            self.check_unchanged()
            known.append((values, sums := self.parts.moments_of(values)))
        return pooled(sums, self.groups, self.k)
