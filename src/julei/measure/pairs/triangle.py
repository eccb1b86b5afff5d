"""Every dissimilarity among a set of objects, as a condensed matrix."""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.measure.pairs.formulas import (
    SINE,
    TILE,
    UNSIGNED,
    Formula,
    new_scratch,
)
from julei.measure.pairs.pairs import Pairs, among, condensed_place, cost_of, read_pairs
from julei.measure.pairs.products import exact_rows, products

PRODUCTS_FROM = 256  # From this many dimensions, matrix products give the angles faster.


def triangle(pairs: Pairs) -> Floats:
    """All dissimilarities: the upper triangle, row by row, which is SciPy's order."""
    by_products = _by_products(pairs.rows, pairs.formula)
    return _by_differences(pairs) if by_products is None else by_products


def triangle_among(points: Floats, formula: Formula) -> Floats:
    """As `triangle`, but the points are transposed only if a kernel is to read them."""
    by_products = _by_products(points, formula)
    return _by_differences(among(points, formula)) if by_products is None else by_products


def _by_differences(pairs: Pairs) -> Floats:
    n, cost = pairs.n, cost_of(pairs)
    out = np.empty(n * (n - 1) // 2)
    in_blocks(
        lambda *block: _fill_rows(pairs, out, new_scratch(len(pairs.columns)), *block),
        n,
        min(max(8, 2e7 / (n * cost)), max(64, n / 16)),
        t"Measuring distances",
    )
    return out


def _by_products(points: Floats, formula: Formula) -> Floats | None:
    """The angles by matrix products; None if there are few dimensions or many small angles."""
    (n, v), angle = points.shape, formula.angle
    if not formula.has_directions or v < max(PRODUCTS_FROM, n / 4):
        return None
    c, close = products(points, 0.99)
    if 2 * len(close) >= n:
        return None
    c[close] = c[:, close] = 0.0
    square = (1 - c) * (1 + c) if angle == SINE else 1 - (np.abs(c) if angle == UNSIGNED else c)
    square **= formula.exponent
    for some, exact in exact_rows(close, points, formula):
        square[some], square[:, some] = exact, exact.T
    return square[~np.tri(n, dtype=bool)]


@kernel
def _fill_rows(pairs: Pairs, out: Floats, scratch: Floats, first: int, last: int) -> None:
    n = pairs.n
    for tile in range(first, n, TILE):
        for i in range(first, last):  # The rows share a tile while it is in the cache.
            start = max(tile, i + 1)
            count = min(tile + TILE, n) - start
            if count > 0:
                place = np.int64(condensed_place(n, i, start))
                read_pairs(pairs, i, start, out[place : place + count], scratch)
