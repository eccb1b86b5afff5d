"""The iteration of fuzzy c-means (Bezdek), which minimises Σ u^m ‖x - c‖².

    u_ij ∝ ‖x_i - c_j‖^(-2/(m-1))        c_j = Σ_i u_ij^m x_i / Σ_i u_ij^m

Distances are divided by the row's smallest, so nothing overflows as m nears 1, and a row that
lies on a centre belongs to it alone.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from julei.compute import memory, progress
from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, chosen, in_whole_lanes, lesser, load, spread, store
from julei.compute.threads import in_blocks
from julei.dynamic.assign.row_tiles import copy_into, fill_tile
from julei.dynamic.rows.sample import Sample, lane_scores
from julei.dynamic.updates.run import lowest
from julei.measure.pairs.formulas import powers_of


class Fit(NamedTuple):
    centers: Floats  # (k, v)
    memberships: Floats  # (n, k), for those centres
    loss: float
    n_iter: int
    converged: bool


class Sweep(NamedTuple):
    """The sums from one pass over the rows, for given centres."""

    pull: Floats  # (k, v): Σ u^m (x - c)
    mass: Floats  # (k, 1): Σ u^m
    loss: float
    change: float  # The largest change in any membership

    @classmethod
    def of_all(cls, blocks: Iterable[tuple[Floats, Floats, float, float]]) -> Sweep:
        pulls, masses, losses, changes = zip(*blocks, strict=True)
        mass = reduce(np.add, masses).sum(axis=1, keepdims=True)
        return cls(reduce(np.add, pulls), mass, sum(losses), max(changes))


def require_memberships(n: int, k: int, copies: int = 1) -> None:
    memory.require(8 * n * k * copies, t"The memberships", t"Lower `k=`, or use kmeans.")


def iterate(
    rows: Floats, weights: Floats, centers: Floats, m: float, max_iter: int, tol: float
) -> Fit:
    """Move the centres until no membership changes by more than `tol`."""
    require_memberships(len(rows), len(centers))
    memberships = np.full((len(rows), len(centers)), np.inf)
    sample, centers, early = Sample(rows, weights), np.array(centers, order="C"), 0
    if len(rows) <= _block_size(centers):  # A call from Python may cost more than an iteration.
        most = min(max_iter, 100_000_000 // (memberships.size * (rows.shape[1] + 20)))
        early = _approach(sample, centers, m, memberships, _room_for(centers), most, tol)
    each = partial(sweep, rows, weights, m, memberships)
    centers, loss, n_iter, converged = converge(each, centers, max_iter - early, tol)
    return Fit(centers, memberships, loss, early + n_iter, converged)


def starts_for(sample: Sample, k: int) -> int:
    """How many random starts to make on a table."""
    return int(np.clip(5e6 / (sample.rows.size * k), 1, 5))


def best_fit(sample: Sample, starts: Iterable[Floats], m: float, max_iter: int, tol: float) -> Fit:
    """The runs stop at `tol`, so losses within 1e-9 of each other count as equal."""
    fits = (iterate(sample.rows, sample.weights, each, m, max_iter, tol) for each in starts)
    return lowest(fits, 1e-9)


def converge(
    sweep_about: Callable[[Floats], Sweep], centers: Floats, max_iter: int, tol: float
) -> tuple[Floats, float, int, bool]:
    """The last centres, their loss, how often they moved, and whether they converged.

    The loss must have settled too, because a far outlier can move a centre even when its
    membership is far below `tol`.
    """
    n_iter = 0
    while True:
        progress.report(t"Iteration {n_iter:,}")
        pull, mass, loss, change = sweep_about(centers)
        moved = centers + pull / np.where(mass > 0, mass, 1)
        converged = bool(
            change <= tol and (mass * (moved - centers) ** 2).sum() <= max(tol, 1e-12) * loss
        )
        if converged or n_iter == max_iter:
            return centers, loss, n_iter, converged
        centers, n_iter = moved, n_iter + 1


def sweep(rows: Floats, weights: Floats, m: float, memberships: Floats, centers: Floats) -> Sweep:
    """Overwrite the memberships with those for these centres."""
    sample, centers = Sample(rows, weights), np.array(centers, order="C")

    def block(first: int, last: int) -> tuple[Floats, Floats, float, float]:
        room = _room_for(centers)
        loss, change = _sweep(sample, centers, m, memberships, room, first, last)
        return room.pulls[:, : centers.shape[1]], room.masses, loss, change

    return Sweep.of_all(in_blocks(block, len(rows), _block_size(centers), None))


def _block_size(centers: Floats) -> float:
    return max(256, min(8192, 2e7 / (centers.size + 20 * len(centers))))


class _Room(NamedTuple):
    """Working space for a sweep, which leaves its sums there."""

    origins: Floats  # (k, v), padded to whole lanes: the centres
    pulls: Floats  # Likewise
    masses: Floats  # (k, LANES)
    lines: Floats  # (LANES, v), padded: the rows of a tile
    tile: Floats  # (v, LANES)
    per_center: Floats  # (2, k, LANES)
    per_row: Floats  # (3, LANES)


def _room_for(centers: Floats) -> _Room:
    (k, v), width = centers.shape, in_whole_lanes(centers.shape[1])
    shapes = (k, width), (k, width), (k, LANES), (LANES, width), (v, LANES), (2, k, LANES)
    return _Room._make(map(np.zeros, [*shapes, (3, LANES)]))


@kernel
def _approach(
    sample: Sample,
    centers: Floats,
    m: float,
    memberships: Floats,
    room: _Room,
    most: int,
    tol: float,
) -> int:
    """Move the centres while memberships change by more than `tol`, and count the moves."""
    rows = np.arange(len(memberships))
    for count in range(most):
        if _sweep_rows(sample, centers, m, memberships, room, rows)[1] <= tol:
            return count
        for cluster in range(len(centers)):
            mass = 0.0
            for part in room.masses[cluster]:
                mass += part
            for j in range(centers.shape[1]):
                centers[cluster, j] += room.pulls[cluster, j] / (mass if mass > 0 else 1.0)
    return most


@kernel
def _sweep(
    sample: Sample,
    centers: Floats,
    m: float,
    memberships: Floats,
    room: _Room,
    first: int,
    last: int,
) -> tuple[float, float]:
    return _sweep_rows(sample, centers, m, memberships, room, np.arange(first, last))


@inner
def _sweep_rows(
    sample: Sample, centers: Floats, m: float, memberships: Floats, room: _Room, rows: Ints
) -> tuple[float, float]:
    """Update some memberships. Returns their loss, and the largest change."""
    origins, pulls, masses, lines, tile, per_center, per_row = room
    k, nearness, shares = len(centers), per_center[0], per_center[1]
    least, totals, scales = per_row[0], per_row[1], per_row[2]
    for j in range(k):
        copy_into(centers[j], origins[j])
    pulls[:], masses[:], loss, change = 0.0, 0.0, 0.0, 0.0
    for start in range(0, len(rows), LANES):
        count = fill_tile(sample, rows, start, tile)
        _tile_memberships(sample, tile, centers, m, least, nearness, shares, totals)
        scales[count:] = 0.0  # The padding of the last tile has no weight.
        for i in range(count):
            row = np.uint64(rows[start + i])
            copy_into(sample.rows[row], lines[i])
            weight = sample.weights[row]
            scales[i] = weight / totals[i] if m == 2 else weight * totals[i] ** (1 - m)
            loss += scales[i] * least[i]
            own, largest = memberships[row], 0.0
            for j in range(k):
                difference = abs(shares[j, i] - own[j])
                largest, own[j] = difference if difference > largest else largest, shares[j, i]
            change = max(change, largest)
        for j in range(k):
            mass = load(shares[j], 0) * load(nearness[j], 0) * load(scales, 0)  # Weight times u^m
            store(shares[j], 0, mass)
            store(masses[j], 0, load(masses[j], 0) + mass)
        for j in range(k):
            _pull(shares[j, :count], lines, origins[j], pulls[j])
    return loss, change


@inner
def _tile_memberships(
    sample: Sample,
    tile: Floats,
    centers: Floats,
    m: float,
    least: Floats,
    nearness: Floats,
    shares: Floats,
    totals: Floats,
) -> None:
    """Fill in four outputs for each row of a tile.

    `least` is its smallest squared distance, and `nearness` is that divided by each squared
    distance. `shares` are its memberships, and `totals` their sum before they were scaled to 1.
    """
    smallest, total = spread(np.inf), spread(0.0)
    for j in range(len(centers)):
        smallest = lesser(lane_scores(sample, centers[j], tile, 0, nearness[j]), smallest)
    for j in range(len(centers)):
        squares = load(nearness[j], 0)
        ratios = chosen(squares > 0, smallest / squares, spread(1.0))
        store(nearness[j], 0, ratios)
        store(shares[j], 0, ratios)
        if m != 2:
            powers_of(nearness[j], 1 / (m - 1), shares[j])
        total += load(shares[j], 0)
    for j in range(len(centers)):
        store(shares[j], 0, load(shares[j], 0) / total)
    store(least, 0, smallest)
    store(totals, 0, total)


@inner
def _pull(masses: Floats, lines: Floats, center: Floats, sums: Floats) -> None:
    """Add Σ mass (x - c), with a variable in each lane."""
    for at in range(0, len(sums), LANES):
        total, origin = load(sums, at), load(center, at)
        for i in range(len(masses)):
            total += masses[i] * (load(lines[i], at) - origin)
        store(sums, at, total)
