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
from julei.compute.arrays import Floats
from julei.compute.kernel import inner, kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import in_blocks
from julei.dynamic.run import lowest
from julei.dynamic.sample import Sample
from julei.measure.formulas import powers_of

_LANES = 32  # Rows are taken in tiles of four times so many, and all loops run across a tile.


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
    task = partial(run, rows, weights, np.array(centers, order="C"), m, memberships)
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
    k, v = centers.shape
    lanes = min(_LANES, -(-(last - first) // 4))
    width = 4 * lanes
    tile, shares, nearness = np.zeros((v, width)), np.empty((k, width)), np.empty((k, width))
    least, totals, scales = np.empty(width), np.empty(width), np.empty(width)
    pulls, masses, loss, change = np.zeros((k, v, lanes)), np.zeros((k, width)), 0.0, 0.0
    for start in range(first, last, width):
        count = min(width, last - start)
        for i in range(count):
            for variable in range(v):
                tile[variable, i] = rows[np.uint64(start + i), variable]
        _share_out(tile, centers, m, least, nearness, shares, totals)
        scales[count:] = 0.0  # What is left of the last tile weighs nothing.
        for i in range(count):
            weight = weights[np.uint64(start + i)]
            scales[i] = weight / totals[i] if m == 2 else weight * totals[i] ** (1 - m)
            loss += scales[i] * least[i]
            own, largest = memberships[np.uint64(start + i)], 0.0
            for j in range(k):
                gap = abs(shares[j, i] - own[j])
                largest, own[j] = gap if gap > largest else largest, shares[j, i]
            change = max(change, largest)
        for j in range(k):
            for i in range(width):
                shares[j, i] *= nearness[j, i] * scales[i]  # Now the weight times u^m
                masses[j, i] += shares[j, i]
            for variable in range(v):
                _pull(shares[j], tile[variable], centers[j, variable], pulls[j, variable])
    pull, mass = np.zeros((v, k)), np.zeros(k)
    for j in range(k):
        mass[j] = _sum(masses[j])
        for variable in range(v):
            pull[variable, j] = _sum(pulls[j, variable])
    return pull, mass, loss, change


@inner
def _share_out(
    tile: Floats,
    centers: Floats,
    m: float,
    least: Floats,
    nearness: Floats,
    shares: Floats,
    totals: Floats,
) -> None:
    """For each row of a tile: its least square, that over each square, u, and what divided u."""
    k, width = shares.shape
    for i in range(width):
        least[i], totals[i] = np.inf, 0.0
    for j in range(k):
        squared_distances(centers[j], tile, 0, width, nearness[j])
        for i in range(width):
            square, old = nearness[j, i], least[i]
            least[i] = (square if square < old else old) + 0.0
    for j in range(k):
        for i in range(width):
            square = nearness[j, i]
            shares[j, i] = nearness[j, i] = least[i] / square if square > 0 else 1.0
        if m != 2:
            powers_of(nearness[j], 1 / (m - 1), shares[j])
        for i in range(width):
            totals[i] += shares[j, i]
    for j in range(k):
        for i in range(width):
            shares[j, i] /= totals[i]


@inner
def _sum(values: Floats) -> float:
    """In order, unlike NumPy's, so that it rounds alike interpreted and compiled."""
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@inner
def _pull(masses: Floats, values: Floats, center: float, sums: Floats) -> None:
    """Add four rows to each of several running sums. One sum alone could not be vectorised."""
    step = np.uint64(len(sums))
    for lane in range(len(sums)):
        a = np.uint64(lane)
        b, c, d = a + step, a + step + step, a + step + step + step
        first = masses[a] * (values[a] - center) + masses[b] * (values[b] - center)
        sums[a] += first + (masses[c] * (values[c] - center) + masses[d] * (values[d] - center))
