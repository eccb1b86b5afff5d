"""A fixed sample of the objects, and coordinates for objects that have only distances."""

import numpy as np

from julei.compute.arrays import Floats, Ints, scattered
from julei.measure.space import Space


def at_most(positions: Ints, most: int | None) -> Ints:
    """A sorted random sample of the positions, which is the same on every run."""
    if most is None or len(positions) <= most:
        return positions
    return np.sort(positions[scattered(len(positions), most)])


def principal_coordinates(square: Floats, space: Space) -> tuple[Floats, Floats]:
    """Classical scaling: the eigenvalues, largest first, and a column of coordinates for each.

    A negative eigenvalue measures how far the distances are from Euclidean. Its column is 0.
    """
    products = -0.5 * (square if space.euclidean == 2 else square**2)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, axes = np.linalg.eigh(products)
    return values[::-1], (axes * np.sqrt(values.clip(0)))[:, ::-1]
