"""Assigning every row to its nearest centre, again and again as the centres move."""

import math
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks, serial_blas
from julei.dynamic import screen
from julei.dynamic.bounds import Bounds, Drift, least_of, loosen, revise, rounded_down, rounded_up
from julei.dynamic.groups import Groups, are_few, grouped
from julei.dynamic.sample import (
    Sample,
    block_size,
    distance_of,
    distances_between,
    own_scores,
    scores,
)
from julei.text.errors import InputError

_TILE = 128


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
        self._most_direct = screen.most_direct(sample, self.groups)
        some = np.nan_to_num(sample.rows[:: n // 16 + 1])
        self._origin = np.sort(some, axis=0)[len(some) // 2]
        self.labels = np.zeros(n, np.int64)
        self.bounds = Bounds(
            self.labels,
            np.full(n, np.inf, np.float32),
            np.zeros((n, len(self.groups.members)), np.float32),
            1 / max(float(np.abs(some - self._origin).max()) or 1.0, 1e-100),
        )
        self._sweep(self._drift(np.zeros(k)), is_first=True)
        self.counts = np.bincount(self.labels, minlength=k)  # Of rows, whatever their weights

    def _drift(self, shifts: Floats) -> Drift:
        """In float32, like the bounds, which spares converting each of them."""
        scaled = rounded_up(shifts * self.bounds.scale)
        with np.errstate(over="ignore"):
            return Drift(scaled.astype(np.float32), self.groups.largest(scaled).astype(np.float32))

    def follow(self, centers: Floats, since: Floats) -> Drift:
        """Take these as the centres. The caller must loosen every bound by what is returned."""
        shifts = distances_between(self.sample.p, centers, since)
        self.centers = centers.copy()
        self.groups.put(centers)
        return self._drift(shifts)

    def update(self, centers: Floats) -> Moves:
        """Give each row the nearest of these centres."""
        drift = self.follow(centers, since=self.centers)
        rows, sources, gains = zip(*self._sweep(drift, False), strict=True)
        moves = Moves(np.concatenate(rows), np.concatenate(sources), float(sum(gains)))
        self.counts += np.bincount(self.labels[moves.rows], minlength=len(centers))
        self.counts -= np.bincount(moves.sources, minlength=len(centers))
        return moves

    def scores(self) -> Floats:
        return own_scores(self.sample, self.centers, self.labels)

    def reseed(self, values: Floats) -> Moves:
        moves = refill(self.labels, self.counts, values)
        self.bounds.upper[moves.rows], self.bounds.lower[moves.rows] = np.inf, 0
        return moves

    def restart(self, labels: Ints) -> None:
        """Take other labels, for which no bound is known."""
        self.labels[:], self.bounds.upper[:], self.bounds.lower[:] = labels, np.inf, 0
        self.counts = np.bincount(labels, minlength=len(self.centers))

    def _sweep(self, drift: Drift, is_first: bool) -> list[Moves]:
        sample, groups, bounds = self.sample, self.groups, self.bounds
        n, most = len(sample.rows), self._most_direct
        settler = _settle if len(groups.members) > 1 else _settle_tiles
        sift, settle = _sift.sized(4 * n), settler.sized(n * (groups.columns.size + 20))
        is_screened = most < len(groups.members)
        if is_screened:
            factors = screen.screen_for(self.centers, self._origin, bounds.scale)

        def block(first: int, last: int) -> Moves:
            doubtful, crowded = sift(bounds, drift, most, first, last)
            if len(crowded):
                screen.renew(sample, groups, bounds, factors, crowded, is_first)
            moves = Moves(*settle(sample, groups, bounds, doubtful))
            return Moves(doubtful[:0].copy(), doubtful[:0].copy()) if is_first else moves

        longest = min(1 << 16, block_size(sample, groups.members.size) * (4 if is_screened else 1))
        count = max(-(-n // longest), min(4, n * (groups.columns.size + 200) // 3_000_000))
        with serial_blas if is_screened else nullcontext():
            return in_blocks(block, n, -(-n // count), "")


def refill(labels: Ints, counts: Ints, values: Floats) -> Moves:
    """Hand each empty cluster the row of the highest score that is not alone in its own."""
    rows, sources = [], []
    for empty in np.flatnonzero(counts == 0):
        row = int(np.where(counts[labels] > 1, values, 0.0).argmax())
        if counts[labels[row]] < 2 or not values[row]:
            raise InputError(
                f"The rows are too alike to fill {len(counts):,} clusters. Lower `k=`."
            )
        rows.append(row)
        sources.append(labels[row])
        counts[labels[row]] -= 1
        labels[row], counts[empty] = empty, 1
    return Moves(np.array(rows, np.int64), np.array(sources, np.int64))


@kernel
def _sift(bounds: Bounds, drift: Drift, most: int, first: int, last: int) -> tuple[Ints, Ints]:
    """Loosen the bounds. List the rows in doubt, and those with more than `most` groups open."""
    doubtful, crowded = np.empty(last - first, np.int64), np.empty(last - first, np.int64)
    doubts = crowds = 0
    for i in range(first, last):
        count = loosen(bounds, drift, np.uint64(i))
        doubtful[np.uint64(doubts)] = i  # Writing every time avoids a branch.
        doubts += count > 0
        if most < len(drift.groups):
            crowded[np.uint64(crowds)] = i
            crowds += count > most
    return doubtful[:doubts], crowded[:crowds]


@kernel
def _settle(sample: Sample, groups: Groups, bounds: Bounds, rows: Ints) -> tuple[Ints, Ints, float]:
    moved, sources = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    values, still = np.empty(groups.members.shape[1]), np.zeros(len(groups.members))
    count, total = 0, 0.0
    for row in rows:
        i = np.uint64(row)
        if least_of(bounds.lower[i]) <= bounds.upper[i]:
            best, gain = revise(sample, groups, bounds, i, still, still, math.inf, values)
            if best != bounds.labels[i]:
                moved[count], sources[count], bounds.labels[i] = row, bounds.labels[i], best
                count, total = count + 1, total + sample.weights[i] * gain
    return moved[:count].copy(), sources[:count].copy(), total


@kernel
def _settle_tiles(
    sample: Sample, groups: Groups, bounds: Bounds, rows: Ints
) -> tuple[Ints, Ints, float]:
    """As `_settle`, for one group. With so few centres, the loops over rows vectorise better."""
    moved, sources = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    centers, p = groups.columns[0].T.copy(), sample.p
    k, v = len(groups.group), centers.shape[1]
    tile, table = np.empty((v, _TILE)), np.empty((k, _TILE))
    least, second, nearest = np.empty(_TILE), np.empty(_TILE), np.empty(_TILE, np.int64)
    count, total = 0, 0.0
    for start in range(0, len(rows), _TILE):
        some = rows[start : start + _TILE]
        for j in range(v):  # Variable by variable, so that many rows are fetched at once.
            for place in range(len(some)):
                tile[j, place] = sample.rows[np.uint64(some[place]), j]
        least[:], second[:], nearest[:] = math.inf, math.inf, 0
        for center in range(k):
            values = table[center, : len(some)]
            scores(sample, centers[center], tile, values)
            for place in range(len(some)):
                value, low, high = values[place], least[place], second[place]
                loser = low if value < low else value
                nearest[place] = max(nearest[place], center * (value < low))
                least[place] = (value if value < low else low) + 0.0
                second[place] = (loser if loser < high else high) + 0.0
        for place in range(len(some)):
            least[place] = rounded_up(distance_of(p, least[place]) * bounds.scale)
            second[place] = rounded_down(distance_of(p, second[place]) * bounds.scale)
        before = count
        for place in range(len(some)):
            i = np.uint64(some[place])
            bounds.upper[i], bounds.lower[i, 0] = least[place], second[place]
            moved[np.uint64(count)] = place
            count += nearest[place] != bounds.labels[i]
        for move in range(before, count):
            place = moved[move]
            row, best = some[place], nearest[place]
            moved[move], sources[move], bounds.labels[row] = row, bounds.labels[row], best
            total += sample.weights[row] * (table[sources[move], place] - table[best, place])
    return moved[:count].copy(), sources[:count].copy(), total
