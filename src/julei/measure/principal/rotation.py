"""Kaiser's varimax rotation, which makes each loading as near to 0 or ±1 as it can.

It maximises the variance of the squared loadings, summed over the components. Each step turns two
components by their best angle, as SPSS does, until no pair turns. A sweep costs O(v m²).
"""

from itertools import combinations

import numpy as np

from julei.compute.arrays import Floats
from julei.measure.principal.axes import signs_of

_MOST_SWEEPS, _ROUNDING = 1000, 1e-12


def varimax(loadings: Floats) -> Floats:
    """The rotation matrix. The rotated components fall in variance, and sum to above 0."""
    v, m = loadings.shape
    lengths = np.linalg.norm(
        loadings, axis=1
    )  # Kaiser's normalisation: each variable counts alike.
    lengths[lengths <= _ROUNDING * lengths.max()] = np.inf
    # A row per component: its normalised loadings, then its column of the rotation matrix
    rows = np.hstack([loadings.T / lengths, np.eye(m)])
    for _ in range(_MOST_SWEEPS):
        if not sum(_turn(rows[i], rows[j], v) for i, j in combinations(range(m), 2)):
            break
    rotation = rows[:, v:].T
    rotated = np.einsum("ij,jk->ik", loadings, rotation)
    order = np.argsort(-(rotated**2).sum(axis=0), kind="stable")
    return (rotation * signs_of(rotated))[:, order]


def _turn(x: Floats, y: Floats, v: int) -> bool:
    """Turn two components in place. Returns whether they moved."""
    squares = (x[:v] + 1j * y[:v]) ** 2
    best = (squares**2).sum() - squares.sum() ** 2 / v  # Its argument is four times the angle.
    if abs(best.imag) <= _ROUNDING * v and best.real >= -_ROUNDING * v:
        return False
    turned = (x + 1j * y) * np.exp(-0.25j * np.angle(best))
    x[:], y[:] = turned.real, turned.imag
    return True
