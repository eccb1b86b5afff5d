"""Where the lines, boxes and labels of a dendrogram go, for the figure and the report alike.

Leaves stand at 0, 1, 2, ... A large tree shows only its last merges: each earlier cluster is
folded into one leaf. Nothing recurses, so a chain of any depth can be drawn.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Bools, Floats, Ints
from julei.fuzzy.equivalence import FuzzyTree
from julei.hierarchy.merges import TIE_TOLERANCE
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.text.tables import shortened, texts
from julei.text.wording import Phrase

_USUAL_LEAVES, _MOST_LEAVES = 60, 300


class Box(NamedTuple):
    cluster: int
    left: float
    right: float
    top: float


class Cut(NamedTuple):
    """A partition on the branches. A branch in no cluster, or in several, has -1."""

    of_leaves: Ints
    of_lines: Ints
    boxes: list[Box]
    height: float | None  # A height at which cutting gives these clusters, if there is one


def leaves_for(n: int, k: int) -> int:
    """Every leaf if they fit; otherwise enough to show each cluster."""
    return n if n <= 100 else min(max(_USUAL_LEAVES, k), _MOST_LEAVES)


def leaf_order(tree: Tree) -> Ints:
    """The objects, from the left of the dendrogram to its right; for preclusters, their rows."""
    places = shape.first_places(tree.children, tree.leaf_counts)[: len(tree.space)]
    if tree.preclusters is None:
        return np.argsort(places)
    narrow = places.astype(np.min_scalar_type(len(places)))  # NumPy radix-sorts small integers.
    return np.argsort(narrow[tree.preclusters.assigned], kind="stable")


class Branches:
    """The top of a tree. Its nodes are renumbered: the leaves in order, then the merges."""

    def __init__(self, tree: Tree, max_leaves: int) -> None:
        n = len(tree.space)
        folded = max(0, n - max(2, max_leaves))
        self.tree = tree
        self._starts = shape.first_places(tree.children, tree.leaf_counts)
        shown = tree.children[folded:]
        leaves = shown[shown < n + folded]
        self.leaves = leaves[np.argsort(self._starts[leaves])]
        self._nodes = np.append(self.leaves, np.arange(n + folded, 2 * n - 1))
        order = np.argsort(self._nodes)
        self._children = order[np.searchsorted(self._nodes, shown, sorter=order)]

        count, heights = len(self.leaves), tree.heights[folded:]
        self.places = np.arange(2.0 * count - 1)
        for step, children in enumerate(self._children):
            self.places[count + step] = self.places[children].mean()
        self.bottom = heights.min(initial=0.0)
        self.heights = np.append(np.full(count, self.bottom), heights)
        self.top = self.bottom + (1.05 * (self.heights.max() - self.bottom) or 1.0)

    @property
    def level_ticks(self) -> tuple[list[float], list[str]] | None:
        """For a fuzzy tree, ticks at well-separated merge heights, labelled with their λ."""
        if not isinstance(self.tree, FuzzyTree):
            return None
        ticks = [0.0]
        for height in np.unique(self.heights)[::-1].tolist():
            if np.abs(height - np.array(ticks)).min() > 0.06 * self.top:
                ticks.append(height)
        decimals = max(3, 2 - int(np.log10(self.top)))
        return ticks, [f"{1 - tick:z.{decimals}f}".rstrip("0").rstrip(".") for tick in ticks]

    @property
    def measure(self) -> Phrase:
        return Phrase("Level λ") if isinstance(self.tree, FuzzyTree) else Phrase("Height")

    @property
    def caption(self) -> Phrase | None:
        if len(self.leaves) == len(self.tree.space):
            return None
        count = len(self._children)
        return Phrase(t"The last {count:,} merges. A number in brackets is the size of a branch.")

    @cached_property
    def labels(self) -> list[str]:
        names = self.tree.space.objects.shown_names
        counts = self.tree.sizes if self.tree.preclusters else self.tree.leaf_counts
        own = iter(shortened(texts(names[self.leaves[self.leaves < len(names)]])))
        return [
            next(own) if node < len(names) else f"({counts[node]:,.0f})" for node in self.leaves
        ]

    @property
    def lines(self) -> Floats:
        """(lines, 2 ends, place and height): for each merge, its two stems and then its bar."""
        (left, right), level = self._children.T, self.heights[len(self.leaves) :]
        x, y = self.places, self.heights
        ends = [
            [[x[left], y[left]], [x[left], level]],
            [[x[right], y[right]], [x[right], level]],
            [[x[left], level], [x[right], level]],
        ]
        return np.moveaxis(np.array(ends), 3, 0).reshape(-1, 2, 2)

    @property
    def inversions(self) -> Floats:
        """(merges, place and height) of the merges that are lower than one of their children."""
        merges = slice(len(self.leaves), None)
        beneath = self.heights[self._children].max(axis=1)
        is_lower = self.heights[merges] < beneath - TIE_TOLERANCE * np.abs(beneath)
        return np.column_stack([self.places[merges], self.heights[merges]])[is_lower]

    def cut(self, partition: Partition | None, height: float | None = None) -> Cut:
        count = len(self.leaves)
        if partition is None:
            return Cut(np.full(count, -1), np.full(3 * count - 3, -1), [], None)
        clusters, is_mixed = self._clusters(partition)
        of_nodes, of_lines = clusters[self._nodes], np.empty((count - 1, 3), np.int64)
        of_lines[:, :2], of_lines[:, 2] = of_nodes[self._children], of_nodes[count:]
        if height is None:
            heights, n = self.tree.heights, len(self.tree.space)
            below = heights[clusters[n:] >= 0].max(initial=self.bottom)
            above = min(heights[is_mixed[n:]].min(initial=np.inf), self.heights.max())
            is_apart = above - below > TIE_TOLERANCE * abs(above)
            height = float(below + above) / 2 if is_apart else None
        boxes = []
        starts = np.flatnonzero(np.diff(of_nodes[:count], prepend=-2))
        for start, end in zip(starts, [*starts[1:], count], strict=True):
            if (cluster := int(of_nodes[start])) >= 0:
                own = self.heights[of_nodes == cluster].max() + 0.02 * (self.top - self.bottom)
                top = own if height is None else min(height, self.top)
                boxes.append(Box(cluster, float(start - 0.42), float(end - 0.58), float(top)))
        return Cut(of_nodes[:count], of_lines.ravel(), boxes, height)

    def _clusters(self, partition: Partition) -> tuple[Ints, Bools]:
        """For every node of the whole tree, its cluster, and whether its rows' labels differ."""
        in_order = np.empty_like(partition.assigned)
        in_order[self._starts[: len(in_order)]] = partition.assigned
        changes = np.append(0, np.cumsum(np.diff(in_order) != 0))
        ends = self._starts + self.tree.leaf_counts.astype(np.int64) - 1
        is_mixed = changes[self._starts] != changes[ends]
        return np.where(is_mixed, -1, in_order[self._starts]), is_mixed
