"""Squared Euclidean distances in many dimensions, as ‖x‖² + ‖y‖² - 2 x·y.

That cancels where two points are much nearer to each other than to the middle of the data. Such
pairs are measured again by direct differences, so every value keeps about eleven digits.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats

_CANCELS = 1e-4  # A result below this share of the squared length
_MOST_MEASURED = 4_000_000  # Differences held at once


class Products(NamedTuple):
    points: Floats
    centered: Floats
    lengths: Floats

    @classmethod
    def of(cls, points: Floats) -> "Products":
        centered = points - np.median(points[:: len(points) // 15 + 1], axis=0)
        return cls(points, centered, np.einsum("ij,ij->i", centered, centered))

    def squares(self, first: int, last: int) -> Floats | None:
        """From these points to all from `first` on; None where too many pairs would cancel."""
        points, centered, lengths = (each[first:] for each in self)
        count = last - first
        table = (-2 * centered[:count]) @ centered.T
        table += lengths
        table += lengths[:count, None]
        cancels = table < _CANCELS * lengths[:count, None]
        if np.count_nonzero(cancels) * points.shape[1] > _MOST_MEASURED:
            return None
        i, j = np.nonzero(cancels)
        table[i, j] = ((points[i] - points[j]) ** 2).sum(axis=1)
        return table
