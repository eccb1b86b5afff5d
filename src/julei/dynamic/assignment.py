"""Assigning every row to its nearest centre, again and again as the centres move."""

import math
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.threads import in_blocks, serial_blas
from julei.dynamic import screen
from julei.dynamic.bounds import Bounds, Drift, loosen, revise
from julei.dynamic.groups import Groups, grouped
from julei.dynamic.sample import Sample, block_size, distances_between, own_scores
from julei.text.errors import InputError


class Moves(NamedTuple):
    rows: Ints
    sources: Ints  # The cluster that each left
    gain: float = 0.0  # The fall in the weighted sum of scores


class Assignment:
    """The rows' labels, with the bounds that make the next assignment cheap."""

    def __init__(self, sample: Sample, centers: Floats) -> None:
        (n, v), k = sample.rows.shape, len(centers)
        self.sample, self.centers = sample, centers.copy()
        self.groups = grouped(centers, max(4, 3 * v // 4, (1 << 19) // n))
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
        self._sweep(self.drift(np.zeros(k)), is_first=True)
        self.counts = np.bincount(self.labels, minlength=k)  # Of rows, whatever their weights

    def drift(self, shifts: Floats) -> Drift:
        scaled = shifts * (self.bounds.scale * (1 + 1e-9))
        return Drift(scaled, self.groups.largest(scaled))

    def follow(self, centers: Floats) -> Drift:
        """Take these as the centres. The caller must loosen every bound by what is returned."""
        shifts = distances_between(self.sample.p, centers, self.centers)
        self.centers = centers.copy()
        self.groups.put(centers)
        return self.drift(shifts)

    def update(self, centers: Floats) -> Moves:
        """Give each row the nearest of these centres."""
        rows, sources, gains = zip(*self._sweep(self.follow(centers), False), strict=True)
        moves = Moves(np.concatenate(rows), np.concatenate(sources), sum(gains))
        self.counts += np.bincount(self.labels[moves.rows], minlength=len(centers))
        self.counts -= np.bincount(moves.sources, minlength=len(centers))
        return moves

    def scores(self) -> Floats:
        return own_scores(self.sample, self.centers, self.labels)

    def reseed(self, values: Floats) -> Moves:
        """Hand each empty cluster the row of the highest score that is not alone in its own."""
        rows, sources = [], []
        for empty in np.flatnonzero(self.counts == 0):
            row = int(np.where(self.counts[self.labels] > 1, values, 0.0).argmax())
            if self.counts[self.labels[row]] < 2 or not values[row]:
                raise InputError(
                    f"The rows are too alike to fill {len(self.counts):,} clusters. Lower `k=`."
                )
            rows.append(row)
            sources.append(self.labels[row])
            self.relabel(row, int(empty))
        return Moves(np.array(rows, np.int64), np.array(sources, np.int64))

    def relabel(self, row: int, label: int) -> None:
        self.counts[self.labels[row]] -= 1
        self.counts[label] += 1
        self.labels[row], self.bounds.upper[row], self.bounds.lower[row] = label, np.inf, 0

    def restart(self, labels: Ints) -> None:
        """Take other labels, for which no bound is known."""
        self.labels[:], self.bounds.upper[:], self.bounds.lower[:] = labels, np.inf, 0
        self.counts = np.bincount(labels, minlength=len(self.centers))

    def _sweep(self, drift: Drift, is_first: bool) -> list[Moves]:
        sample, groups, bounds = self.sample, self.groups, self.bounds
        n, most = len(sample.rows), self._most_direct
        sift, settle = _sift.sized(4 * n), _settle.sized(n * (groups.columns.size + 20))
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


@inner
def _open_groups(bounds: Bounds, i: np.uint64) -> int:
    """How many groups may hold a centre as near as the row's own."""
    count = 0
    for group in range(bounds.lower.shape[1]):
        count += bounds.lower[i, group] <= bounds.upper[i]
    return count


@kernel
def _sift(bounds: Bounds, drift: Drift, most: int, first: int, last: int) -> tuple[Ints, Ints]:
    """Loosen the bounds. List the rows in doubt, and those with more than `most` groups open."""
    doubtful, crowded = np.empty(last - first, np.int64), np.empty(last - first, np.int64)
    doubts = crowds = 0
    for i in range(first, last):
        loosen(bounds, drift, np.uint64(i))
        count = _open_groups(bounds, np.uint64(i))
        doubtful[np.uint64(doubts)] = i  # Writing every time avoids a branch.
        doubts += count > 0
        if count > most:
            crowded[crowds] = i
            crowds += 1
    return doubtful[:doubts], crowded[:crowds]


@kernel
def _settle(sample: Sample, groups: Groups, bounds: Bounds, rows: Ints) -> tuple[Ints, Ints, float]:
    moved, sources = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    values, still = np.empty(groups.members.shape[1]), np.zeros(len(groups.members))
    count, total = 0, 0.0
    for row in rows:
        i = np.uint64(row)
        if _open_groups(bounds, i):
            best, gain = revise(sample, groups, bounds, i, still, still, math.inf, values)
            if best != bounds.labels[i]:
                moved[count], sources[count], bounds.labels[i] = row, bounds.labels[i], best
                count, total = count + 1, total + sample.weights[i] * gain
    return moved[:count].copy(), sources[:count].copy(), total
