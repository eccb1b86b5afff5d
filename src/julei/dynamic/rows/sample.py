"""The rows as kernels see them, and their L_p distances to centres.

Kernels compare *scores*: the squared distance for p = 2, and the distance itself for any other p.
A missing value (a *gap*) adds nothing to a score. Centres never have gaps.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, Lanes, chosen, load, prefetch, spread, store
from julei.compute.squares import lane_squares
from julei.compute.threads import in_blocks, serial_blas
from julei.text.errors import InputError


class Sample(NamedTuple):
    rows: Floats  # (n, v), with the weights of the variables multiplied in
    weights: Floats  # (n,)
    p: float = 2.0
    has_gaps: bool = False

    def only(self, rows: Ints, weights: Floats | None = None) -> Sample:
        """Some of the rows, with their own weights or with others."""
        weights = self.weights[rows] if weights is None else weights
        return self._replace(rows=self.rows[rows], weights=weights)


def filled(sample: Sample, rows: Ints | slice = slice(None)) -> Floats:
    """Some rows with each gap filled by its variable's mean, so that they can be centres."""
    values = sample.rows[rows]
    if not sample.has_gaps:
        return values
    with serial_blas:
        counts = sample.weights @ ~np.isnan(sample.rows)
        means = sample.weights @ np.nan_to_num(sample.rows) / np.maximum(counts, 1)
    return np.where(np.isnan(values), means, values)


def stacked(samples: Sequence[Sample]) -> Sample:
    rows, weights, powers, gaps = zip(*samples, strict=True)
    return Sample(np.vstack(rows), np.concatenate(weights), powers[0], any(gaps))


def distances_of(sample: Sample, values: Floats, variable_weights: Floats) -> Floats:
    """Turn scores into distances. As in every metric, the sum is scaled by Σw / Σw present."""
    distances = np.sqrt(values) if sample.p == 2 else values
    if not sample.has_gaps:
        return distances
    present = np.where(np.isnan(sample.rows), 0.0, variable_weights).sum(axis=1)
    return distances * (variable_weights.sum() / present) ** (1 / sample.p)


def block_size(sample: Sample, centers: int) -> int:
    """How many rows to measure against this many centres before checking for Ctrl-C."""
    slowness = 1 if sample.p in (1, 2) and not sample.has_gaps else 30
    return max(1, int(2e8 / (slowness * centers * (sample.rows.shape[1] + 4))))


@inner
def score(p: float, x: Floats, y: Floats) -> float:
    total = 0.0
    if p == 2:
        for j in range(len(x)):
            square = (x[j] - y[j]) * (x[j] - y[j])
            total += square if square > 0 else 0.0
        return total
    largest = 0.0
    for j in range(len(x)):
        term = abs(x[j] - y[j])
        total += term if term > 0 else 0.0  # NaN fails the test.
        largest = term if term > largest else largest
    if p == 1:
        return total
    if p == math.inf or largest == 0 or largest == math.inf:
        return largest
    total = 0.0
    for j in range(len(x)):
        term = abs(x[j] - y[j]) / largest  # So that no power overflows.
        if term > 0:
            total += term * math.sqrt(term) if p == 1.5 else math.pow(term, p)
    return largest * math.pow(total, 1 / p)


@inner
def scores(sample: Sample, point: Floats, columns: Floats, out: Floats) -> None:
    """Put in `out` the `score` from a point to the first `len(out)` centres in `columns`."""
    if len(out) < LANES:
        for j in range(len(out)):
            out[j] = score(sample.p, point, columns[:, j])
    else:
        for start in range(0, len(out), LANES):
            lane_scores(sample, point, columns, min(start, len(out) - LANES), out)


@inner
def lane_scores(sample: Sample, point: Floats, columns: Floats, at: int, out: Floats) -> Lanes:
    """The scores to the `LANES` centres from `at` on. They are also stored in `out`."""
    total = zero = spread(0.0)
    if sample.p == 2 and not sample.has_gaps:
        total = lane_squares(point, columns, at)
    elif sample.p == 1 and not sample.has_gaps:
        for j in range(len(point)):
            total = total + abs(load(columns[j], at) - point[j])
    elif sample.p == 2 or sample.p == 1:
        for j in range(len(point)):
            term = abs(load(columns[j], at) - point[j])
            total = total + chosen(term > 0, term * term if sample.p == 2 else term, zero)
    else:
        for j in range(at, at + LANES):
            out[j] = score(sample.p, point, columns[:, j])
        total = load(out, at)
    store(out, at, total)
    return total


@inner
def fetch_row(sample: Sample, rows: Ints, place: int) -> int:
    """Prefetch the row that a loop over `rows` will need a little later, and return its index."""
    later = rows[np.uint64(min(place + LANES, len(rows) - 1))]
    row = sample.rows[np.uint64(later)]
    for j in range(0, min(len(row), 64), 8):
        prefetch(row, j)
    prefetch(row, len(row) - 1)
    return later


@inner
def fetch_move(sample: Sample, labels: Ints, rows: Ints, place: int) -> None:
    """As `fetch_row`, and prefetch the row's label and weight too."""
    later = fetch_row(sample, rows, place)
    prefetch(labels, later)
    prefetch(sample.weights, later)


@inner
def distance_of(p: float, value: float) -> float:
    """The distance that has this score."""
    return math.sqrt(value) if p == 2 else value


def own_scores(sample: Sample, centers: Floats, labels: Ints) -> Floats:
    """The score from each row to its own centre."""
    out = np.empty(len(labels))
    size = min(block_size(sample, 100), 1 << 17)
    in_blocks(
        lambda *block: _own_scores(sample, centers, labels, out, *block), len(out), size, None
    )
    return out


def scores_to(sample: Sample, center: Floats) -> Floats:
    """The score from each row to one centre."""
    return own_scores(sample, center.reshape(1, -1), np.zeros(len(sample.rows), np.int64))


@kernel
def _own_scores(
    sample: Sample, centers: Floats, labels: Ints, out: Floats, first: int, last: int
) -> None:
    for i in range(first, last):
        out[i] = score(sample.p, sample.rows[i], centers[labels[i]])


def distances_between(p: float, points: Floats, others: Floats) -> Floats:
    """From `points[i]` to `others[i]`. If `others` has one row, from every point to that."""
    partners = np.arange(len(points)) % len(others)
    values = own_scores(Sample(points, np.empty(0), p), others, partners)
    return np.sqrt(values, out=values) if p == 2 else values


def smallest_distance(p: float, centers: Floats) -> float:
    """Between any two centres; infinite if there is only one."""
    pairs = ((centers[i + 1 :], centers[i : i + 1]) for i in range(len(centers) - 1))
    return min((float(distances_between(p, *pair).min()) for pair in pairs), default=math.inf)


def loss_of(sample: Sample, values: Floats) -> float:
    """Σ|x - c|^p, from each row's score. For p = ∞, the largest |x - c|."""
    if sample.p == math.inf:
        return float(values.max())
    if sample.p in (1, 2):
        return float(np.einsum("i,i", sample.weights, values))
    with np.errstate(over="ignore", under="ignore"):
        loss = float(np.einsum("i,i", sample.weights, values**sample.p))
    if values.any() and not 1e-300 < loss < 1e300:
        raise InputError(
            t"Distances of up to {values.max():.3g}, raised to the power {sample.p:g}, are beyond "
            t"floating point. Change the units, use `scale=`, or use `p=inf`."
        )
    return loss
