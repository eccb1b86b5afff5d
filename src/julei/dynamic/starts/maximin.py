"""The max-min rule (最小最大原则): the farthest pair, then always the row farthest from all seeds.

Ties go to the first pair or row. A row can be in the farthest pair only if its distance from the
middle, plus the largest such distance, reaches the best pair known. The rows that pass walk a k-d
tree, skipping the boxes that lie too near. In few dimensions that costs about O(n log n).
"""

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.neighbors.boxtree import BoxTree, first_slot
from julei.compute.threads import in_blocks
from julei.dynamic.problem import distinct_rows
from julei.dynamic.sample import Sample, block_size, distances_between, own_scores, scores
from julei.dynamic.starts.boxes import farthest_score, tree_of


def maximin_rows(sample: Sample, k: int) -> Ints:
    """The rows that are seeds. The sample has no gaps."""
    rows = list(farthest_pair(sample)) if k > 1 else [0]
    nearest = _scores_from(sample, rows[0])
    while len(rows) < k:
        progress.report("Choosing seeds", len(rows) / k)
        np.minimum(nearest, _scores_from(sample, rows[-1]), out=nearest)
        rows.append(int(nearest.argmax()))
    return np.array(rows)


def _scores_from(sample: Sample, row: int) -> Floats:
    return own_scores(sample, sample.rows[row : row + 1], np.zeros(len(sample.rows), np.int64))


def farthest_pair(sample: Sample) -> tuple[int, int]:
    rows, p = sample.rows, sample.p
    radii = distances_between(p, rows, rows.mean(axis=0, keepdims=True))
    end = int(_scores_from(sample, int(radii.argmax())).argmax())
    known = float(_scores_from(sample, end).max())
    length = np.sqrt(known) if p == 2 else known
    suspects = np.flatnonzero((radii + radii.max()) * (1 + 1e-9) >= length)
    suspects = suspects[distinct_rows(rows[suspects], len(suspects))]
    tree, order = tree_of(rows[suspects])
    names, count = suspects[order], len(suspects)
    search = _search.sized(count * count * rows.shape[1] / 4)
    pairs = in_blocks(
        lambda *block: search(sample, tree, names, known, *block),
        count,
        block_size(sample, count),
        "Finding the farthest pair",
    )
    _, first, second = min(pairs, key=lambda pair: (-pair[0], pair[1:]))
    return (first, second) if first < len(rows) else (0, 0)


@kernel
def _search(
    sample: Sample, tree: BoxTree, names: Ints, known: float, first: int, last: int
) -> tuple[float, int, int]:
    """The first of the farthest pairs of some slots with later ones, if one reaches `known`."""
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
                for place in range(min(width, len(names) - start)):
                    if values[place] >= best and start + place != slot:
                        a, b = names[slot], names[start + place]
                        if values[place] > best or (min(a, b), max(a, b)) < pair:
                            best, pair = values[place], (min(a, b), max(a, b))
    return best, pair[0], pair[1]
