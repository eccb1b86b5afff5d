"""Renewing the bounds of many rows at once, by a float32 matrix product.

‖x‖² + ‖c‖² - 2 x·c, give or take its largest possible rounding error, bounds a squared distance on
both sides. The product decides nothing: a row whose bounds overlap is measured in float64.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.neighbors.inner_products import Singles, product_error
from julei.dynamic.assign.bounds import Bounds, rounded_down, rounded_up
from julei.dynamic.assign.center_groups import Groups
from julei.dynamic.rows.sample import Sample

_UNDERFLOW, _OVERFLOW = 1e-30, 1e30


class Screen(NamedTuple):
    """The centres, prepared for the product."""

    origin: Floats  # (v,)
    factors: Singles  # (k, v): -2 c
    lengths: Singles  # (k,): ‖c‖², less its share of the error
    error: float  # Relative to ‖x‖² + ‖c‖²


def most_direct(sample: Sample, groups: Groups) -> int:
    """For a row with more groups to measure than this, the matrix product is faster."""
    count, v, width = groups.columns.shape
    if sample.p != 2 or sample.has_gaps or len(sample.rows) * count < 2000:
        return count
    # The costs are in processor cycles.
    product = len(groups.group) * (0.08 * v + 1) + 2 * v + 15 * count + 100
    return 1 + int(product / (width * (0.5 * v + 2) + 30))


def screen_for(centers: Floats, origin: Floats, scale: float) -> Screen:
    error = product_error(centers.shape[1])
    with np.errstate(over="ignore"):
        points = ((centers - origin) * scale).astype(np.float32)
        lengths = np.einsum("ij,ij->i", points, points) * np.float32(1 - error)
        return Screen(origin, -2 * points, lengths, error)


def renew(
    sample: Sample, groups: Groups, bounds: Bounds, screen: Screen, rows: Ints, is_first: bool
) -> None:
    """Renew the bounds. On the first pass each row also takes the centre that looks nearest."""
    k, v = screen.factors.shape
    if not screen.lengths.max() < _OVERFLOW:
        return
    size = max(64, min(2048, 200_000 // (k + v)))
    points = np.empty((min(size, len(rows)), v), np.float32)
    scratch = np.empty(k * len(points), np.float32)  # Reused, since fresh memory is slow
    with np.errstate(all="ignore"):
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            packed = points[: len(some)]
            _pack(sample.rows, some, screen.origin, bounds.scale, packed)
            products = np.matmul(
                screen.factors, packed.T, out=scratch[: k * len(some)].reshape(k, -1)
            )
            _to_bounds(groups, bounds, screen, some, products, np.vecdot(packed, packed), is_first)


@kernel
def _pack(rows: Floats, some: Ints, origin: Floats, scale: float, out: Singles) -> None:
    for i in range(len(some)):
        row, packed = rows[some[i]], out[i]
        for j in range(len(origin)):
            packed[j] = (row[j] - origin[j]) * scale


@kernel
def _to_bounds(
    groups: Groups,
    bounds: Bounds,
    screen: Screen,
    rows: Ints,
    products: Singles,
    lengths: Singles,
    is_first: bool,
) -> None:
    """Turn a (centres, rows) table of products into bounds. The loops over rows vectorise."""
    count = len(rows)
    least = np.full(count, np.inf, np.float32)
    if is_first:
        nearest: NDArray[np.int32] = np.zeros(count, np.int32)
        for center in range(len(products)):
            line, length, label = products[center], screen.lengths[center], np.int32(center)
            for i in range(count):
                value, old = line[i] + length, least[i]
                nearest[i] += (label - nearest[i]) * np.int32(value < old)
                least[i] = (value if value < old else old) + np.float32(0)
        for i in range(count):
            bounds.labels[rows[i]] = nearest[i]
    for i in range(count):
        own = bounds.labels[rows[i]]
        both = np.float64(lengths[i]) + screen.lengths[own]
        squared = both * (1 + 3 * screen.error) + products[own, i] + _UNDERFLOW
        bounds.upper[rows[i]] = rounded_up(math.sqrt(squared)) if both < _OVERFLOW else np.inf
        products[own, i] = np.inf
    for group in range(len(groups.members)):
        least[:] = np.inf
        for center in groups.members[group]:
            if center >= 0:
                line, length = products[center], screen.lengths[center]
                for i in range(count):
                    value, old = line[i] + length, least[i]
                    least[i] = (value if value < old else old) + np.float32(0)
        for i in range(count):
            squared = np.float64(lengths[i]) * (1 - screen.error) + least[i] - _UNDERFLOW
            is_known = (squared > 0) & (lengths[i] < _OVERFLOW)
            least[i] = rounded_down(math.sqrt(squared if is_known else 0.0))
        for i in range(count):
            bounds.lower[np.uint64(rows[i]), group] = least[i]
