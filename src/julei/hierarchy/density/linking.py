"""Single linkage along the edges of a graph, by Kruskal's algorithm, in one stage or two.

A cluster is *modal* once it has `mode` objects; with mode 1, once its highest density is above
that of the current merge. The first of two stages never joins two modal clusters.

Among tied pairs, the one with the fewest objects merges first, and then SAS's usual rule decides.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.hierarchy.merges import TIE_TOLERANCE, Merges, by_value, find, record, room_for
from julei.hierarchy.routes import TIE_RULE_UP_TO

_MOST_TIED = 100_000  # Edges compared at once. The rest of a longer run of ties waits its turn.


class Links(NamedTuple):
    """All n - 1 merges. The last are at infinity if the graph is not connected."""

    merges: Merges
    ties: Bools
    is_modal: Bools  # Both sides were modal.
    peaks: Floats  # (merges, 2): the least 1/f on each side, the greater first


class _Clusters(NamedTuple):
    parent: Ints
    size: Ints
    peak: Floats


def linked(edges: Merges, sparsity: Floats, mode: int, two_stages: bool) -> tuple[Links, int]:
    """The merges, and how many of them the first stage made."""
    n = len(sparsity)
    edges, window = by_value(edges), _MOST_TIED if n <= TIE_RULE_UP_TO else 1
    clusters = _Clusters(np.arange(n), np.ones(n, np.int64), sparsity.copy())
    out = Links(
        room_for(n - 1), np.zeros(n - 1, np.bool_), np.zeros(n - 1, np.bool_), np.empty((n - 1, 2))
    )
    step = first_stage = _link(edges, clusters, mode, two_stages, window, out, 0)
    if two_stages:
        step = _link(edges, clusters, mode, False, window, out, step)
    # What no edge connects is pooled, smallest first, so that the large parts stay apart longest.
    roots = np.flatnonzero(clusters.parent == np.arange(n))
    roots = roots[np.argsort(clusters.size[roots], kind="stable")]
    chain = Merges(np.column_stack([roots[:-1], roots[1:]]), np.full(len(roots) - 1, np.inf))
    _link(chain, clusters, n + 1, False, 1, out, step)
    return out, first_stage


@inner
def _are_modal(clusters: _Clusters, a: int, b: int, mode: int, value: float) -> bool:
    if mode == 1:
        return max(clusters.peak[a], clusters.peak[b]) < value * (1 - TIE_TOLERANCE)
    return min(clusters.size[a], clusters.size[b]) >= mode


@kernel
def _link(
    edges: Merges,
    clusters: _Clusters,
    mode: int,
    keeps_modes_apart: bool,
    window: int,
    out: Links,
    step: int,
) -> int:
    """Take the sorted edges, one run of ties at a time. Returns the next step."""
    parent, size, peak = clusters
    waiting, start = np.empty(window, np.int64), 0
    while start < len(edges.values) and step < len(parent) - 1:
        value, count = edges.values[start], 0
        limit, stop = value * (1 + TIE_TOLERANCE), min(start + window, len(edges.values))
        while start < stop and edges.values[start] <= limit:
            waiting[count] = start
            start, count = start + 1, count + 1
        while count:
            best, kept, tied = (0, 0, 0), 0, False
            for place in range(count):
                edge = waiting[place]
                a, b = find(parent, edges.pairs[edge, 0]), find(parent, edges.pairs[edge, 1])
                if a != b and not (keeps_modes_apart and _are_modal(clusters, a, b, mode, value)):
                    rank = (size[a] + size[b], max(a, b), min(a, b))
                    tied = tied or (kept > 0 and rank != best)
                    if kept == 0 or rank < best:
                        best = rank
                    waiting[kept] = edge
                    kept += 1
            if kept:
                both, later, earlier = best
                record(out.merges, step, earlier, later, value)
                out.ties[step] = tied
                out.is_modal[step] = _are_modal(clusters, earlier, later, mode, value)
                out.peaks[step, 0] = max(peak[earlier], peak[later])
                out.peaks[step, 1] = peak[earlier] = min(peak[earlier], peak[later])
                parent[later], size[earlier], step = earlier, both, step + 1
            count = kept if tied else 0
    return step
