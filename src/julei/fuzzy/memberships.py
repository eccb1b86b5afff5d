"""The iteration of fuzzy c-means (Bezdek), which minimises Σ u^m ‖x - c‖².

    u_ij ∝ ‖x_i - c_j‖^(-2/(m-1))        c_j = Σ_i u_ij^m x_i / Σ_i u_ij^m

Distances are taken relative to a row's least, so nothing overflows as m nears 1, and a row that
lies on a centre belongs to it alone.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from julei.compute import memory, progress
from julei.compute.arrays import Floats, transposed
from julei.compute.kernel import kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import in_blocks
from julei.dynamic.run import lowest
from julei.dynamic.sample import Sample
from julei.measure.formulas import powers_of


class Fit(NamedTuple):
    centers: Floats  # (k, v)
    memberships: Floats  # (n, k), for those centres
    loss: float
    n_iter: int
    converged: bool


class Sweep(NamedTuple):
    """What one pass finds, about given centres."""

    pull: Floats  # (v, k): Σ u^m (x - c)
    mass: Floats  # (k,): Σ u^m
    loss: float
    change: float  # The largest, of any membership

    @classmethod
    def of_all(cls, blocks: Iterable[tuple[Floats, Floats, float, float]]) -> "Sweep":
        pulls, masses, losses, changes = zip(*blocks, strict=True)
        return cls(np.sum(pulls, axis=0), np.sum(masses, axis=0), sum(losses), max(changes))


def require_memberships(n: int, k: int, copies: int = 1) -> None:
    memory.require(8 * n * k * copies, "The memberships", "Lower `k=`, or use kmeans.")


def iterate(
    rows: Floats, weights: Floats, centers: Floats, m: float, max_iter: int, tol: float
) -> Fit:
    """Move the centres until no membership changes by more than `tol`."""
    require_memberships(len(rows), len(centers))
    memberships = np.full((len(rows), len(centers)), np.inf)
    each = partial(sweep, rows, weights, m, memberships, passes=min(max_iter + 1, 20))
    centers, loss, n_iter, converged = settle(each, centers, max_iter, tol)
    return Fit(centers, memberships, loss, n_iter, converged)


def starts_for(sample: Sample, k: int) -> int:
    """How many random starts to make on a table."""
    return int(np.clip(5e6 / (sample.rows.size * k), 1, 5))


def best_fit(sample: Sample, starts: Iterable[Floats], m: float, max_iter: int, tol: float) -> Fit:
    """The runs stop at `tol`, so losses within 1e-9 of each other count as equal."""
    fits = (iterate(sample.rows, sample.weights, each, m, max_iter, tol) for each in starts)
    return lowest(fits, 1e-9)


def settle(
    sweep_about: Callable[[Floats], Sweep], centers: Floats, max_iter: int, tol: float
) -> tuple[Floats, float, int, bool]:
    """The last centres, their loss, how often they moved, and whether they converged."""
    n_iter = 0
    while True:
        progress.report(f"Iteration {n_iter:,}")
        pull, mass, loss, change = sweep_about(centers)
        if change <= tol or n_iter == max_iter:
            return centers, loss, n_iter, bool(change <= tol)
        centers, n_iter = centers + (pull / np.where(mass > 0, mass, 1)).T, n_iter + 1


def sweep(
    rows: Floats, weights: Floats, m: float, memberships: Floats, centers: Floats, passes: int = 1
) -> Sweep:
    """Overwrite the memberships with those for these centres, in one of about so many passes."""
    run = _sweep.sized(memberships.size * (2 * rows.shape[1] + 8) * passes)
    size = max(256, min(8192, 2e7 / (centers.size + 20 * len(centers))))
    task = partial(run, rows, weights, transposed(centers), m, memberships)
    return Sweep.of_all(in_blocks(task, len(rows), size, ""))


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
    """Update some memberships. Returns the fields of their `Sweep`."""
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
