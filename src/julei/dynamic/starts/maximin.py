"""The max-min rule (最小最大原则): the farthest pair, then always the row farthest from all seeds.

Ties go to the first pair or row. A row can be in the farthest pair only if its distance from the
mean, plus the largest such distance, reaches that of the best pair known. Those rows search a k-d
tree, skipping the boxes that lie too near. In few dimensions that costs about O(n log n).
"""

from functools import partial

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Ints
from julei.compute.kernel import kernel
from julei.compute.neighbors.boxtree import BoxTree, first_slot
from julei.compute.threads import in_blocks
from julei.dynamic.rows.problem import distinct_rows
from julei.dynamic.rows.sample import Sample, block_size, distances_between, scores, scores_to
from julei.dynamic.starts.box_bounds import farthest_score, tree_of


def maximin_rows(sample: Sample, k: int) -> Ints:
    """The rows that are seeds. The sample has no gaps."""
    rows = list(farthest_pair(sample)) if k > 1 else [0]
    nearest = scores_to(sample, sample.rows[rows[0]])
    while len(rows) < k:
        progress.report(t"Choosing seeds", len(rows) / k)
        np.minimum(nearest, scores_to(sample, sample.rows[rows[-1]]), out=nearest)
        rows.append(int(nearest.argmax()))
    return np.array(rows)


def farthest_pair(sample: Sample) -> tuple[int, int]:
    rows, p = sample.rows, sample.p
    radii = distances_between(p, rows, rows.mean(axis=0, keepdims=True))
    end = int(scores_to(sample, rows[radii.argmax()]).argmax())
    known = float(scores_to(sample, rows[end]).max())
    length = np.sqrt(known) if p == 2 else known
    candidates = np.flatnonzero((radii + radii.max()) * (1 + 1e-9) >= length)
    candidates = candidates[distinct_rows(rows[candidates], len(candidates))]
    tree, order = tree_of(rows[candidates])
    row_of_slot, count = candidates[order], len(candidates)
    task = partial(_search, sample, tree, row_of_slot, known)
    pairs = in_blocks(task, count, block_size(sample, count), t"Finding the farthest pair")
    _, first, second = min(pairs, key=lambda pair: (-pair[0], pair[1:]))
    return (first, second) if first < len(rows) else (0, 0)


@kernel
def _search(
    sample: Sample, tree: BoxTree, row_of_slot: Ints, known: float, first: int, last: int
) -> tuple[float, int, int]:
    """The farthest pair that has one of these slots of the tree, if its score reaches `known`."""
    stack, corner = np.empty(64, np.int64), np.empty(tree.rows.shape[1])
    values, width = np.empty(tree.blocks.shape[2]), tree.blocks.shape[2]
    best, pair = known, (len(sample.rows), len(sample.rows))
    for slot in range(first, last):
        point, stack[0], height = tree.rows[slot], 1, 1
        while height:
            height -= 1
            node = stack[height]
            box = tree.boxes[node]
            if box[0, 0] > box[0, 1] or farthest_score(sample.p, point, box, corner) < best:
                continue
            if not node >> tree.depth:
                stack[height], stack[height + 1] = 2 * node, 2 * node + 1
                height += 2
                continue
            start = first_slot(tree, node)
            if start + width > slot:
                scores(sample, point, tree.blocks[start // width], values)
                for place in range(min(width, len(row_of_slot) - start)):
                    if values[place] >= best and start + place != slot:
                        a, b = row_of_slot[slot], row_of_slot[start + place]
                        if values[place] > best or (min(a, b), max(a, b)) < pair:
                            best, pair = values[place], (min(a, b), max(a, b))
    return best, pair[0], pair[1]
