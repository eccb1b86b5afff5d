"""Wong's hybrid densities, for rows that are the means of preliminary clusters.

K and L are adjacent if d_KL² < d_KJ² + d_LJ² for every other J, and then

    d* = (W_K + W_L + (N_K + N_L) d_KL² / 4)^(dim/2) / (N_K + N_L)^(1 + dim/2)

That is 1/f for a cell that holds both, and so a cluster's own 1/f is W^(dim/2) / N^(1 + dim/2).

The likeliest J are those nearest K, so trying them first takes about O(n² log n) time.
"""

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Bools, Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.hierarchy.density.graph import Graph, distance_rows, volumes
from julei.hierarchy.merges import TIE_TOLERANCE, Merges
from julei.measure.space import Space


def hybrid_graph(space: Space, within: Floats, dim: float) -> Graph:
    n, sizes = len(space), space.objects.weights
    memory.require_matrix(n, 17, t"The hybrid method", t"Use fewer preliminary clusters.")
    squares = np.vstack([table**2 for _, table in distance_rows(space)])
    is_adjacent = np.zeros((n, n), np.bool_)
    in_blocks(
        lambda first, last: _mark_adjacent(
            squares, np.argsort(squares[first:last]), first, is_adjacent
        ),
        n,
        1e6 / n,
        t"Finding neighbours",
    )
    pairs = np.argwhere(is_adjacent)
    k, j = pairs.T
    both = sizes[k] + sizes[j]
    spreads = np.append(within / sizes, (within[k] + within[j]) / both + squares[k, j] / 4)
    powers, unit = volumes(np.sqrt(spreads), dim)
    sparsity, values = np.split(powers / np.append(sizes, both), [n])
    # A cluster with W = 0 has no estimate of its own, so it takes the density of its best edge.
    cheapest = np.full(n, np.inf)
    np.minimum.at(cheapest, pairs, values[:, None])
    return Graph(Merges(pairs, values), np.where(within > 0, sparsity, cheapest), unit)


@kernel
def _mark_adjacent(squares: Floats, nearest_first: Ints, first: int, is_adjacent: Bools) -> None:
    for k in range(first, first + len(nearest_first)):
        for other in range(k):
            apart = squares[k, other]
            is_adjacent[k, other] = True
            for j in nearest_first[k - first]:
                if squares[k, j] >= apart:
                    break
                is_a_copy = squares[k, j] == 0 or squares[other, j] == 0
                through = squares[k, j] + squares[other, j]
                if not is_a_copy and through <= apart * (1 + TIE_TOLERANCE):
                    is_adjacent[k, other] = False
                    break
