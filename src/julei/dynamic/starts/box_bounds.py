"""How near and how far the rows in a box of a `BoxTree` can be from a point, for any p."""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner
from julei.compute.neighbors import boxtree
from julei.compute.neighbors.boxtree import BoxTree
from julei.dynamic.rows.sample import score


def tree_of(rows: Floats) -> tuple[BoxTree, Ints]:
    return boxtree.build(rows, np.ones(len(rows)), np.zeros(len(rows)), per_variable=16)


@inner
def nearest_score(p: float, point: Floats, box: Floats, corner: Floats) -> float:
    """A lower bound on the scores. `corner` is scratch space."""
    for j in range(len(point)):
        corner[j] = min(max(point[j], box[j, 0]), box[j, 1])
    return score(p, point, corner) * (1 - 1e-12)


@inner
def farthest_score(p: float, point: Floats, box: Floats, corner: Floats) -> float:
    """An upper bound on the scores."""
    for j in range(len(point)):
        corner[j] = box[j, 0] if point[j] - box[j, 0] > box[j, 1] - point[j] else box[j, 1]
    return score(p, point, corner) * (1 + 1e-12)
