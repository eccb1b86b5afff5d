"""Squared Euclidean distances in many dimensions, as ‖x‖² + ‖y‖² - 2 x·y.

That loses digits where two points are much nearer to each other than to the middle of the data.
Such pairs are measured again by direct differences, so every value keeps about eleven digits.
"""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, middle_of

_CANCELS = 1e-4  # A result below this share of the squared length is measured again.
_MOST_MEASURED = 4_000_000  # Differences held at once


class Products(NamedTuple):
    points: Floats
    factors: Floats  # (n, v + 2): the centred point, its squared length, and 1

    @classmethod
    def of(cls, points: Floats) -> Products:
        factors = np.empty((len(points), points.shape[1] + 2))
        centered = np.subtract(points, middle_of(points), out=factors[:, :-2])
        factors[:, -2], factors[:, -1] = np.einsum("ij,ij->i", centered, centered), 1.0
        return cls(points, factors)

    def squares(self, first: int, last: int) -> Floats | None:
        """From the points `first:last` to `first:`. None if too many pairs need measuring again."""
        points, own = self.points[first:], self.factors[first:last]
        table = np.column_stack([-2 * own[:, :-2], own[:, -1], own[:, -2]]) @ self.factors[first:].T
        np.fill_diagonal(table, np.inf)
        limits = _CANCELS * own[:, -2]
        doubtful = np.flatnonzero(table.min(axis=1) < limits)
        cancels = table[doubtful] < limits[doubtful, None]
        if np.count_nonzero(cancels) * points.shape[1] > _MOST_MEASURED:
            return None
        i, j = np.nonzero(cancels)
        table[doubtful[i], j] = ((points[doubtful[i]] - points[j]) ** 2).sum(axis=1)
        np.fill_diagonal(table, 0.0)
        return table
