"""Assigning every row to its nearest centre, again and again as the centres move."""

import math
import threading
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.lanes import LANES, first_bit, roots, store
from julei.compute.threads import in_blocks, serial_blas
from julei.dynamic.assign import float32_bounds
from julei.dynamic.assign.bounds import (
    Bounds,
    Drift,
    least_of,
    loosen,
    revise,
    rounded_down,
    rounded_up,
)
from julei.dynamic.assign.center_groups import Groups, are_few, grouped
from julei.dynamic.assign.row_tiles import fill_tile, rank_centers
from julei.dynamic.rows.sample import Sample, block_size, distances_between, fetch_row, own_scores
from julei.text.errors import InputError

_MOST_ROWS = 1 << 16  # In the block that one thread handles at a time


class _Scratch(threading.local):
    """Each thread's lists of rows. They are reused, since fresh memory slows Dask's workers."""

    def __init__(self) -> None:
        self.sifted, self.moves = np.empty((2, 2, _MOST_ROWS), np.int64)


_scratch = _Scratch()


class Moves(NamedTuple):
    rows: Ints
    sources: Ints  # The cluster that each left
    gain: float = 0.0  # The fall in the weighted sum of scores


class Assignment:
    """The rows' labels, with the bounds that make the next assignment cheap."""

    def __init__(self, sample: Sample, centers: Floats) -> None:
        (n, v), k = sample.rows.shape, len(centers)
        self.sample, self.centers = sample, centers.copy()
        is_cheap = sample.p in (1, 2) and not sample.has_gaps and are_few(k, v)
        self.groups = grouped(centers, 1 if is_cheap else max(4, 3 * v // 4, (1 << 19) // n))
        self._most_direct = float32_bounds.most_direct(sample, self.groups)
        some = sample.rows[:: n // 16 + 1]
        some = np.nan_to_num(some) if sample.has_gaps else some
        self._origin = np.sort(some, axis=0)[len(some) // 2]
        self.labels = np.zeros(n, np.int64)
        self.bounds = Bounds(
            self.labels,
            np.full(n, np.inf, np.float32),
            np.zeros((n, len(self.groups.members)), np.float32),
            1 / max(float(np.abs(some - self._origin).max()) or 1.0, 1e-100),
        )
        self._assign(self._drift(np.zeros(k)), range(n), is_first=True)
        self.counts = np.bincount(self.labels, minlength=k)  # Of rows, whatever their weights

    def _drift(self, shifts: Floats) -> Drift:
        """The centres' shifts in the units and type of the bounds, so that those need no cast."""
        scaled = rounded_up(shifts * self.bounds.scale)
        with np.errstate(over="ignore"):
            return Drift(scaled.astype(np.float32), self.groups.largest(scaled).astype(np.float32))

    def _move_centers(self, centers: Floats, since: Floats) -> Drift:
        """Take these as the centres. The bounds must then be loosened by what is returned."""
        shifts = distances_between(self.sample.p, centers, since)
        self.centers = centers.copy()
        self.groups.put(centers)
        return self._drift(shifts)

    def update(self, centers: Floats) -> Moves:
        """Give each row the nearest of these centres."""
        moves = self._assign(self._move_centers(centers, self.centers), range(len(self.labels)))
        self.counts += np.bincount(self.labels[moves.rows], minlength=len(centers))
        self.counts -= np.bincount(moves.sources, minlength=len(centers))
        return moves

    def rebase(self, centers: Floats, since: Floats, rows: range) -> None:
        """Make some rows' bounds hold for `centers` instead of the centres `since`. No row moves.

        The centres move little while a few rows are visited. So for a few rows it is faster to
        tighten the bounds now, many rows at once, than one by one during the visit.
        """
        drift = self._move_centers(centers, since)
        if 4 * len(rows) > len(self.labels) or len(drift.groups) > 1:
            _loosen(self.bounds, drift, rows.start, rows.stop)
        else:
            moves = self._assign(drift, rows)
            self.labels[moves.rows] = moves.sources
            self._forget(moves.rows)

    def _forget(self, rows: Ints | slice) -> None:
        self.bounds.upper[rows], self.bounds.lower[rows] = np.inf, 0

    def scores(self) -> Floats:
        return own_scores(self.sample, self.centers, self.labels)

    def reseed(self, values: Floats) -> Moves:
        moves = refill(self.labels, self.counts, values)
        self._forget(moves.rows)
        return moves

    def restart(self, labels: Ints) -> None:
        """Replace the labels, and forget all bounds."""
        self.labels[:] = labels
        self._forget(slice(None))
        self.counts = np.bincount(labels, minlength=len(self.centers))

    def _assign(self, drift: Drift, rows: range, is_first: bool = False) -> Moves:
        """Loosen these rows' bounds, and reassign each row that may have a nearer centre."""
        sample, groups, bounds = self.sample, self.groups, self.bounds
        n, most = len(rows), self._most_direct
        reassigner = _reassign if len(groups.members) > 1 else _reassign_by_tiles
        is_screened = most < len(groups.members)
        if is_screened:
            factors = float32_bounds.screen_for(self.centers, self._origin, bounds.scale)

        def block(first: int, last: int) -> Moves:
            doubtful, to_screen = _scratch.sifted
            span = rows.start + first, rows.start + last
            doubts, screened = _sift(bounds, drift, most, *span, doubtful, to_screen)
            if screened:
                float32_bounds.renew(
                    sample, groups, bounds, factors, to_screen[:screened], is_first
                )
            moves, gain = reassigner(sample, groups, bounds, doubtful[:doubts], *_scratch.moves)
            if is_first:  # The rows had no cluster to leave.
                moves = 0
            moved, sources = _scratch.moves[:, :moves].copy()
            return Moves(moved, sources, gain)

        longest = min(
            _MOST_ROWS, block_size(sample, groups.members.size) * (4 if is_screened else 1)
        )
        count = max(-(-n // longest), min(4, n * (groups.columns.size + 200) // 5_000_000))
        with serial_blas if is_screened else nullcontext():
            moved, sources, gains = zip(*in_blocks(block, n, -(-n // count), None), strict=True)
        return Moves(np.concatenate(moved), np.concatenate(sources), float(sum(gains)))


def refill(labels: Ints, counts: Ints, values: Floats) -> Moves:
    """Give each empty cluster the row that is farthest from its centre, and is not alone."""
    rows, sources = [], []
    for empty in np.flatnonzero(counts == 0):
        row = int(np.where(counts[labels] > 1, values, 0.0).argmax())
        if counts[labels[row]] < 2 or not values[row]:
            raise InputError(
                t"The rows are too alike to fill {len(counts):,} clusters. Lower `k=`."
            )
        rows.append(row)
        sources.append(labels[row])
        counts[labels[row]] -= 1
        labels[row], counts[empty] = empty, 1
    return Moves(np.array(rows, np.int64), np.array(sources, np.int64))


@kernel
def _loosen(bounds: Bounds, drift: Drift, first: int, last: int) -> None:
    for i in range(first, last):
        loosen(bounds, drift, np.uint64(i))


@kernel
def _sift(
    bounds: Bounds, drift: Drift, most: int, first: int, last: int, doubtful: Ints, to_screen: Ints
) -> tuple[int, int]:
    """Loosen the bounds. List the rows with any group to measure, and with over `most` groups."""
    doubts = screened = 0
    for i in range(first, last):
        count = loosen(bounds, drift, np.uint64(i))
        doubtful[np.uint64(doubts)] = i  # Writing every time avoids a branch.
        doubts += count > 0
        if most < len(drift.groups):
            to_screen[np.uint64(screened)] = i
            screened += count > most
    return doubts, screened


@kernel
def _reassign(
    sample: Sample, groups: Groups, bounds: Bounds, rows: Ints, moved: Ints, sources: Ints
) -> tuple[int, float]:
    """Give these rows their nearest centres, and list the moves. Returns their count and gain."""
    values, no_drift = np.empty(groups.members.shape[1]), np.zeros(len(groups.members))
    count, total = 0, 0.0
    for place, row in enumerate(rows):
        i = np.uint64(row)
        fetch_row(sample, rows, place)
        if least_of(bounds.lower[i]) <= bounds.upper[i]:
            best, gain = revise(sample, groups, bounds, i, no_drift, no_drift, math.inf, values)
            if best != bounds.labels[i]:
                moved[count], sources[count], bounds.labels[i] = row, bounds.labels[i], best
                count, total = count + 1, total + sample.weights[i] * gain
    return count, total


@kernel
def _reassign_by_tiles(
    sample: Sample, groups: Groups, bounds: Bounds, rows: Ints, moved: Ints, sources: Ints
) -> tuple[int, float]:
    """As `_reassign`, for one group. With so few centres, it is faster to give each row a lane."""
    centers, p = groups.columns[0].T.copy(), sample.p
    tile, table = np.empty((centers.shape[1], LANES)), np.empty((len(groups.group), LANES))
    nearest, upper, lower = np.empty(LANES), np.empty(LANES), np.empty(LANES)
    count, total = 0, 0.0
    for start in range(0, len(rows), LANES):
        filled = fill_tile(sample, rows, start, tile)
        least, second = rank_centers(sample, centers, tile, table, nearest)
        store(upper, 0, rounded_up((roots(least) if p == 2 else least) * bounds.scale))
        store(lower, 0, (roots(second) if p == 2 else second) * bounds.scale)
        changes = 0
        for place in range(filled):
            i = np.uint64(rows[start + place])
            bounds.upper[i], bounds.lower[i, 0] = upper[place], rounded_down(lower[place])
            changes |= int(nearest[place] != bounds.labels[i]) << place
        while changes:
            place, changes = first_bit(changes), changes & (changes - 1)
            row, target = rows[start + place], int(nearest[place])
            moved[count], sources[count], bounds.labels[row] = row, bounds.labels[row], target
            total += sample.weights[row] * (table[sources[count], place] - table[target, place])
            count += 1
    return count, total
