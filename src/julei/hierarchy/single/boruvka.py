"""The minimum spanning tree of Euclidean points, by Borůvka's algorithm on a `BoxTree`.

In each round every component takes its shortest edge to another. Each point lists its few nearest
neighbours once, and offers the first that is still outside its component. A point whose list is
used up has a lower bound instead, and searches only if that is below its component's best offer.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.neighbors import boxtree, search
from julei.compute.neighbors.shortlist import Shortlists
from julei.hierarchy.merges import Merges, by_value, find, record, renamed, room_for
from julei.hierarchy.single import component_bounds

_FEW = 128  # Up to so many components, `component_bounds` is worth its cost.


class _Offers(NamedTuple):
    """The shortest edge known to leave each component."""

    cost: Floats
    ends: Ints  # (components, 2)


def edges(points: Floats) -> Merges:
    """The edges, shortest first, with their squared lengths."""
    n, v = points.shape
    if v == 1:  # On a line, each point is joined to the next.
        line = np.argsort(points[:, 0])
        return by_value(
            Merges(np.column_stack([line[:-1], line[1:]]), np.diff(points[line, 0]) ** 2)
        )
    tree, order = boxtree.build(points, np.full(n, 0.5), np.zeros(n))
    lists = search.of_all(tree, min(n - 1, v + 1, 5), t"Finding neighbours")
    out, components = room_for(n - 1), n
    due = np.empty(n, np.int64)
    while components > 1:
        offers = _Offers(np.full(components, np.inf), np.empty((components, 2), np.int64))
        queries = due[: _offer_listed(tree.group, lists, offers, due)]
        boxtree.regroup(tree)
        if components <= _FEW and v > 3 and len(queries) > 8 * components:
            queries = _worth_searching(tree, queries, offers)
        activity = t"Linking, {components:,} parts left"
        found = search.nearest(tree, queries, 1, activity, offers.cost[tree.group[queries]])
        components = _link(tree.group, lists, offers, queries, found, out)
    return by_value(renamed(out, order))


def _worth_searching(tree: boxtree.BoxTree, queries: Ints, offers: _Offers) -> Ints:
    """Search from each component's most promising point. Keep the queries that may do better."""
    groups = tree.group[queries]
    bounds = component_bounds.squared_bounds(tree.rows, tree.group, len(offers.cost), queries)
    order = np.argsort(bounds, kind="stable")
    asking, places = np.unique(groups[order], return_index=True)
    best = queries[order[places]]
    found = search.nearest(tree, best, 1, t"Linking", offers.cost[asking])
    better = found.slot[:, 0] >= 0
    offers.cost[asking[better]] = found.cost[better, 0]
    offers.ends[asking[better]] = np.column_stack([best, found.slot])[better]
    return queries[bounds < offers.cost[groups]]


@inner
def _offer(offers: _Offers, component: int, slot: int, other: int, cost: float) -> None:
    if cost < offers.cost[component]:
        offers.cost[component] = cost
        offers.ends[component, 0], offers.ends[component, 1] = slot, other


@kernel
def _offer_listed(group: Ints, lists: Shortlists, offers: _Offers, due: Ints) -> int:
    """Offer what the lists hold. Returns how many slots, put in `due`, might find better."""
    last, count = lists.slot.shape[1] - 1, 0
    for slot in range(len(group)):
        if lists.slot[slot, last] >= 0:
            for place in range(last + 1):
                other = lists.slot[slot, place]
                if group[other] != group[slot]:
                    _offer(offers, group[slot], slot, other, lists.cost[slot, place])
                    break
            else:
                lists.slot[slot, last] = -1  # Used up; its last cost remains as the bound.
    for slot in range(len(group)):
        due[count] = slot
        count += lists.cost[slot, last] < offers.cost[group[slot]]
    return count


@kernel
def _link(
    group: Ints, lists: Shortlists, offers: _Offers, queries: Ints, found: Shortlists, out: Merges
) -> int:
    """Take each component's best edge, and renumber the components. Returns how many remain."""
    last = lists.slot.shape[1] - 1
    for query in range(len(queries)):
        slot, other, cost = queries[query], found.slot[query, 0], found.cost[query, 0]
        if other >= 0:
            _offer(offers, group[slot], slot, other, cost)
        if cost >= lists.cost[slot, last]:
            lists.slot[slot, last], lists.cost[slot, last] = other, cost
            if other >= 0:
                for place in range(last):
                    lists.slot[slot, place] = slot

    count = len(offers.cost)
    parent, step = np.arange(count), len(group) - count
    for component in range(count):
        slot, other = offers.ends[component, 0], offers.ends[component, 1]
        a, b = find(parent, component), find(parent, group[other])
        if a != b:  # Else this edge, or one as long, has joined them already.
            parent[max(a, b)] = min(a, b)
            record(out, step, slot, other, offers.cost[component])
            step += 1
    remaining = 0
    for component in range(count):  # A parent comes before its children, so it has its number.
        is_root = parent[component] == component
        parent[component] = remaining if is_root else parent[parent[component]]
        remaining += is_root
    for slot in range(len(group)):
        group[slot] = parent[group[slot]]
    return remaining
