"""Seeds by density (密度法): rank the rows by how many lie within a radius, and take each that is
farther than the separation from all those taken.

A row counts itself, and a row at exactly the radius. Ties go to the first row. The counts come
from a k-d tree, where a box wholly inside or outside the radius is never opened.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.neighbors.boxtree import BoxTree, first_slot
from julei.compute.threads import in_blocks
from julei.dynamic.rows.sample import Sample, block_size, distance_of, distances_between, scores
from julei.dynamic.starts.box_bounds import farthest_score, nearest_score, tree_of
from julei.text.errors import InputError, check_length, check_number, counted


@dataclass(frozen=True)
class DensitySeeds:
    """A start for `kmeans`: the densest rows that lie well apart.

    Parameters
    ----------
    radius
        A row's density is the number of rows within this distance of it, after any scaling.
    separation
        Seeds are farther apart than this. By default, twice the radius.
    min_density
        A seed has at least this density.
    """

    radius: float
    separation: float | None = None
    min_density: float = 0

    def __post_init__(self) -> None:
        check_length("radius", self.radius)
        check_number("min_density", self.min_density)
        if self.separation is None:
            object.__setattr__(self, "separation", 2 * self.radius)
        check_length("separation", self.separation)


def density_rows(sample: Sample, k: int, rule: DensitySeeds | None) -> tuple[Ints, DensitySeeds]:
    """The rows that are seeds, and the rule that chose them. The sample has no gaps.

    With no rule, the radius starts at half the mean distance from the mean, divided by k^(1/v).
    It then shrinks until there are k seeds.
    """
    tree, order = tree_of(sample.rows)
    if rule is not None:
        rows = _densest_apart(sample, _densities(sample, tree, order, rule.radius), k, rule)
        if len(rows) < k:
            raise InputError(
                t"These density settings give {counted(len(rows), 'seed')}, but k is {k:,}. Lower "
                t"the radius, the separation or the minimum density."
            )
        return rows, rule
    middle = np.average(sample.rows, axis=0, weights=sample.weights, keepdims=True)
    spread = np.average(distances_between(sample.p, sample.rows, middle), weights=sample.weights)
    radius = float(spread) / (2 * k ** (1 / sample.rows.shape[1]))
    for shrinkage in (*(0.7**step for step in range(8)), 1e-2, 1e-3, 1e-6, 1e-12, 0.0):
        rule = DensitySeeds(radius * shrinkage)
        rows = _densest_apart(sample, _densities(sample, tree, order, rule.radius), k, rule)
        if len(rows) == k:
            break
    return np.resize(rows, k), DensitySeeds(radius * shrinkage)


def _densest_apart(sample: Sample, densities: Floats, k: int, rule: DensitySeeds) -> Ints:
    densities[densities < rule.min_density] = 0
    rows: list[int] = []
    while len(rows) < k and densities.any():
        progress.report(t"Choosing seeds", len(rows) / k)
        rows.append(int(densities.argmax()))
        distances = distances_between(sample.p, sample.rows, sample.rows[rows[-1:]])
        densities[distances <= (rule.separation or 0.0)] = 0
    return np.array(rows, np.int64)


def _densities(sample: Sample, tree: BoxTree, order: Ints, radius: float) -> Floats:
    n, leaves = len(order), 1 << tree.depth
    weights = np.zeros(leaves * tree.blocks.shape[2])
    weights[:n] = sample.weights[order]
    totals = np.concatenate(
        [[0.0], *(weights.reshape(1 << level, -1).sum(axis=1) for level in range(tree.depth + 1))]
    )
    limit = float(radius)
    if sample.p == 2 and radius < 1e150:  # The greatest score whose root is within the radius
        limit = limit * limit
        while distance_of(2, math.nextafter(limit, math.inf)) <= radius:
            limit = math.nextafter(limit, math.inf)
    densities = np.empty(n)
    task = partial(_count, sample, tree, order, weights, totals, limit, densities)
    in_blocks(task, n, block_size(sample, n), t"Counting neighbours")
    return densities


@kernel
def _count(
    sample: Sample,
    tree: BoxTree,
    order: Ints,
    weights: Floats,
    totals: Floats,
    limit: float,
    densities: Floats,
    first: int,
    last: int,
) -> None:
    """`weights` has the weight of each of the tree's slots, and `totals` that of each node."""
    stack, corner = np.empty(64, np.int64), np.empty(tree.rows.shape[1])
    values = np.empty(tree.blocks.shape[2])
    for slot in range(first, last):
        point, stack[0], height, density = tree.rows[slot], 1, 1, 0
        while height:
            height -= 1
            node = stack[height]
            if not totals[node] or nearest_score(sample.p, point, tree.boxes[node], corner) > limit:
                continue
            if farthest_score(sample.p, point, tree.boxes[node], corner) <= limit:
                density += int(totals[node])
            elif node >> tree.depth:
                start = first_slot(tree, node)
                scores(sample, point, tree.blocks[start // len(values)], values)
                inside = weights[start : start + len(values)]
                for place in range(len(values)):
                    density += int(inside[place]) * (values[place] <= limit)
            else:
                stack[height], stack[height + 1] = 2 * node, 2 * node + 1
                height += 2
        densities[order[slot]] = density
