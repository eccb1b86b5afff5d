"""The iteration of fuzzy c-means (Bezdek), which minimises Σ u^m ‖x - c‖².

    u_ij ∝ ‖x_i - c_j‖^(-2/(m-1))        c_j = Σ_i u_ij^m x_i / Σ_i u_ij^m

Distances are taken relative to a row's least, so nothing overflows as m nears 1, and a row that
lies on a centre belongs to it alone.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, transposed
from julei.compute.kernel import kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import in_blocks
from julei.measure.formulas import powers_of


class Fit(NamedTuple):
    centers: Floats  # (k, v)
    memberships: Floats  # (n, k), for those centres
    loss: float
    n_iter: int
    converged: bool


def iterate(
    rows: Floats, weights: Floats, centers: Floats, m: float, max_iter: int, tol: float
) -> Fit:
    """Move the centres until no membership changes by more than `tol`."""
    memberships = np.full((len(rows), len(centers)), np.inf)
    sweep = _sweep.sized(memberships.size * (2 * rows.shape[1] + 8) * min(max_iter + 1, 20))
    size = max(256, min(8192, 2e7 / (centers.size + 20 * len(centers))))
    n_iter = 0
    while True:
        progress.report(f"Iteration {n_iter:,}")
        task = partial(sweep, rows, weights, transposed(centers), m, memberships)
        pulls, masses, losses, changes = zip(*in_blocks(task, len(rows), size, ""), strict=True)
        if max(changes) <= tol or n_iter == max_iter:
            return Fit(centers, memberships, sum(losses), n_iter, bool(max(changes) <= tol))
        mass = sum(masses)
        centers, n_iter = centers + (sum(pulls) / np.where(mass > 0, mass, 1)).T, n_iter + 1


@kernel
def _sweep(
    rows: Floats,
    weights: Floats,
    centers: Floats,
    m: float,
    memberships: Floats,
    first: int,
    last: int,
) -> tuple[Floats, Floats, float, float]:
    """Update some memberships. Returns Σ u^m (x - c), Σ u^m, the loss and the largest change."""
    v, k = centers.shape
    pull, mass, loss, change = np.zeros((v, k)), np.zeros(k), 0.0, 0.0
    squares, nearness, shares = np.empty(k), np.empty(k), np.empty(k)
    for i in range(first, last):
        row, own = rows[i], memberships[i]
        squared_distances(row, centers, 0, k, squares)
        least = np.inf
        for j in range(k):
            least = min(least, squares[j])
        for j in range(k):
            shares[j] = nearness[j] = least / squares[j] if squares[j] > 0 else 1.0
        if m != 2:
            powers_of(nearness, 1 / (m - 1), shares)
        total = 0.0
        for j in range(k):
            total += shares[j]
        scale = weights[i] / total if m == 2 else weights[i] * total ** (1 - m)
        loss += scale * least
        for j in range(k):
            u = shares[j] / total
            change, own[j] = max(change, abs(u - own[j])), u
            shares[j] = u * nearness[j] * scale  # The weight times u^m
            mass[j] += shares[j]
        for variable in range(v):
            x = row[variable]
            for j in range(k):
                pull[variable, j] += shares[j] * (x - centers[variable, j])
    return pull, mass, loss, change
