"""The rows as kernels see them, and their L_p distances to centres.

Kernels compare *scores*: the squared distance for p = 2, and the distance itself for any other p.
A missing value adds nothing to a score. Centres are always complete.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner, kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import in_blocks
from julei.text.errors import InputError


class Sample(NamedTuple):
    rows: Floats  # (n, v), with the weights of the variables multiplied in
    weights: Floats  # (n,)
    p: float = 2.0
    has_gaps: bool = False

    def only(self, rows: Ints, weights: Floats | None = None) -> "Sample":
        """Some of the rows, with their own weights or with others."""
        weights = self.weights[rows] if weights is None else weights
        return self._replace(rows=self.rows[rows], weights=weights)


def filled(sample: Sample, rows: Ints | slice = slice(None)) -> Floats:
    """Some rows, made fit to be centres: each gap holds its variable's mean."""
    values = sample.rows[rows]
    if not sample.has_gaps:
        return values
    counts = sample.weights @ ~np.isnan(sample.rows)
    means = sample.weights @ np.nan_to_num(sample.rows) / np.maximum(counts, 1)
    return np.where(np.isnan(values), means, values)


def stacked(samples: Sequence[Sample]) -> Sample:
    rows, weights, powers, gaps = zip(*samples, strict=True)
    return Sample(np.vstack(rows), np.concatenate(weights), powers[0], any(gaps))


def distances_of(sample: Sample, values: Floats) -> Floats:
    """From each row's score. As in every distance, the values present stand in for the others."""
    distances = np.sqrt(values) if sample.p == 2 else values
    if not sample.has_gaps:
        return distances
    present = (~np.isnan(sample.rows)).sum(axis=1)
    return distances * (sample.rows.shape[1] / present) ** (1 / sample.p)


def block_size(sample: Sample, centers: int) -> int:
    """How many rows can be measured against so many centres between two looks at Ctrl-C."""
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
        gap = abs(x[j] - y[j])
        total += gap if gap > 0 else 0.0
        largest = gap if gap > largest else largest
    if p == 1:
        return total
    if p == math.inf or largest == 0 or largest == math.inf:
        return largest
    total = 0.0
    for j in range(len(x)):
        gap = abs(x[j] - y[j]) / largest  # So that no power overflows.
        if gap > 0:
            total += gap * math.sqrt(gap) if p == 1.5 else math.pow(gap, p)
    return largest * math.pow(total, 1 / p)


@inner
def scores(sample: Sample, point: Floats, columns: Floats, out: Floats) -> None:
    """From a point to the first `len(out)` centres of a (v, centres) array. Equal to `score`."""
    if sample.p == 2 and not sample.has_gaps:
        squared_distances(point, columns, 0, len(out), out)
    elif sample.p == 1 and not sample.has_gaps:
        _absolute_distances(point, columns, out)
    else:
        for j in range(len(out)):
            out[j] = score(sample.p, point, columns[:, j])


@inner
def _absolute_distances(point: Floats, columns: Floats, out: Floats) -> None:
    """Taking four variables a pass saves trips to `out`."""
    lead = len(point) % 4
    for j in range(len(out)):
        out[j] = 0.0
    for i in range(lead):
        w = point[i]
        for j in range(len(out)):
            out[j] += abs(columns[i, j] - w)
    for i in range(lead, len(point), 4):
        w, x, y, z = point[i], point[i + 1], point[i + 2], point[i + 3]
        for j in range(len(out)):
            a, b = abs(columns[i, j] - w), abs(columns[i + 1, j] - x)
            c, d = abs(columns[i + 2, j] - y), abs(columns[i + 3, j] - z)
            out[j] = out[j] + a + b + c + d


@inner
def distance_of(p: float, value: float) -> float:
    """The distance that has this score."""
    return math.sqrt(value) if p == 2 else value


def own_scores(sample: Sample, centers: Floats, labels: Ints) -> Floats:
    """From each row to its own centre."""
    out = np.empty(len(labels))
    fill = _own_scores.sized(sample.rows.size)
    size = min(block_size(sample, 100), 1 << 17)
    in_blocks(lambda *block: fill(sample, centers, labels, out, *block), len(out), size, "")
    return out


@kernel
def _own_scores(
    sample: Sample, centers: Floats, labels: Ints, out: Floats, first: int, last: int
) -> None:
    for i in range(first, last):
        out[i] = score(sample.p, sample.rows[i], centers[labels[i]])


def distances_between(p: float, points: Floats, others: Floats) -> Floats:
    """From each point to the other point in the same place; or to the only other."""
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
            f"Distances of up to {values.max():.3g}, raised to the power {sample.p:g}, are beyond "
            "floating point. Change the units, use `scale=`, or use `p=inf`."
        )
    return loss
