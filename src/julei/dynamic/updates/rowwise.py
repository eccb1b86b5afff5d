"""Updates that move two means whenever one row changes cluster (逐个修改).

MacQueen's moves a row to its nearest centre. Hartigan's moves a row x of weight w from cluster a
to the cluster b that lowers the loss most, if any does:

    n_b/(n_b + w) ‖x - c_b‖²  <  n_a/(n_a - w) ‖x - c_a‖²

A row that is alone stays. Passes in row order repeat until one moves nothing. A pass visits a block
of rows at a time. A block's bounds hold for its *anchors*, the centres at the start of its latest
visit, and are widened by the centres' drift from those.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.lanes import LANES, bits, first_bit, load
from julei.dynamic.assign.bounds import Bounds, Drift, least_of, revise, rounded_up
from julei.dynamic.assign.center_groups import Groups, grouped
from julei.dynamic.centers.means import Means, Totals, add, put_mean
from julei.dynamic.rows.sample import Sample, block_size, own_scores, score, scores
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.run import Run


class _Clusters(NamedTuple):
    totals: Totals
    centers: Floats  # (k, v)
    anchors: Floats  # (k, v)
    sizes: Floats  # (k,): the sums of the weights
    drift: Drift  # From the anchors


def macqueen(run: Run) -> None:
    _passes(run, is_hartigan=False)


def hartigan(run: Run) -> None:
    _passes(run, is_hartigan=True)


def lloyd_then_hartigan(run: Run) -> None:
    """Hartigan's update can still lower the loss after Lloyd's has converged."""
    lloyd(run)
    if run.sample.p == 2 and run.is_stable and run.may_go_on:
        if not run.shifts[-1].any():  # Lloyd's last iteration only confirmed convergence.
            del run.losses[-1], run.falls[-1], run.shifts[-1]
        hartigan(run)


def sequential(run: Run) -> None:
    """Each seed is a cluster of one, and the rows join in turn. MacQueen's passes follow.

    A seed that equals a row is that row. Any other counts as a member for the first pass only.
    """
    if not run.may_go_on:
        return
    sample, assignment, centers = run.sample, run.assignment, run.centers.copy()
    loss = run.measure()
    labels, totals = clusters_of_seeds(run)
    columns = grouped(centers, 1).columns[0]
    join_in_turn(sample, labels, totals, columns)
    assignment.restart(labels)
    if not assignment.counts.all():
        run.reseeded += len(assignment.reseed(own_scores(sample, transposed(columns), labels)).rows)
    run.record(Means(sample, assignment.labels, centers).moved(centers)[0], loss, math.nan)
    _passes(run, is_hartigan=False)


def clusters_of_seeds(run: Run) -> tuple[Ints, Totals]:
    """Each seed as a cluster of one. The rows that are not seeds have the label -1."""
    sample, assignment, centers = run.sample, run.assignment, run.centers.copy()
    labels, rows = np.full(len(sample.rows), -1), np.flatnonzero(assignment.scores() == 0)
    clusters, firsts = np.unique(assignment.labels[rows], return_index=True)
    labels[rows[firsts]] = clusters
    totals = Means(sample, labels, centers).totals
    is_lacking = totals.counts == 0
    totals.counts[is_lacking], totals.sums[is_lacking] = 1, centers[is_lacking]
    return labels, totals


def join_in_turn(sample: Sample, labels: Ints, totals: Totals, columns: Floats) -> None:
    """Each row labelled -1 joins the nearest centre in `columns`, which moves to the new mean."""
    n, k = len(labels), len(totals.counts)
    size = block_size(sample, k)
    for first in range(0, n, size):
        _join(sample, labels, totals, columns, first, min(n, first + size))


@kernel
def _join(
    sample: Sample, labels: Ints, totals: Totals, columns: Floats, first: int, last: int
) -> None:
    values = np.empty(columns.shape[1])
    for i in range(first, last):
        if labels[i] < 0:
            scores(sample, sample.rows[i], columns, values)
            labels[i] = nearest = first_least(values)
            add(totals, nearest, sample.rows[i], sample.weights[i])
            put_mean(totals, nearest, columns[:, nearest])


@inner
def first_least(values: Floats) -> int:
    place, least = 0, math.inf
    for j in range(len(values)):
        if values[j] < least:
            place, least = j, values[j]
    return place


def _passes(run: Run, is_hartigan: bool) -> None:
    sample, assignment, n = run.sample, run.assignment, len(run.sample.rows)
    groups, k = assignment.groups, len(run.centers)
    loss = math.nan if run.shifts or not run.may_go_on else run.measure()
    centers = run.fill_empty() if run.may_go_on else run.centers
    means = Means(sample, assignment.labels, centers)
    centers = means.moved(centers)[0]
    sizes = np.bincount(assignment.labels, sample.weights, k).astype(np.float64)
    size = min(block_size(sample, groups.members.size), max(n // 8 + 1, 4096, 200 * k))
    size = math.ceil(n / math.ceil(n / size))
    anchors = dict.fromkeys(range(0, n, size), assignment.centers)
    run.is_stable = False
    while run.may_go_on and not run.is_stable:
        moves, fall = 0, 0.0
        for first, anchor in anchors.items():
            last = min(n, first + size)
            assignment.rebase(centers, anchor, range(first, last))
            anchors[first] = assignment.centers
            drift = Drift(np.zeros(k), np.zeros(len(groups.members)))
            clusters = _Clusters(means.totals, centers, anchors[first], sizes, drift)
            done = _visit(sample, groups, assignment.bounds, clusters, is_hartigan, first, last)
            moves, fall = moves + done[0], fall + done[1]
        run.record(centers, loss, fall)
        loss, run.is_stable = math.nan, not moves
    assignment.counts = np.bincount(assignment.labels, minlength=k)
    if run.shifts and not run.is_stable:
        if len(anchors) > 1:  # Each block's bounds refer to other centres.
            assignment.restart(assignment.labels)
        run.is_stable = not len(run.assign().rows) and not is_hartigan


@kernel
def _visit(
    sample: Sample,
    groups: Groups,
    bounds: Bounds,
    clusters: _Clusters,
    is_hartigan: bool,
    first: int,
    last: int,
) -> tuple[int, float]:
    """Returns how many rows moved, and the fall in the loss."""
    values, sizes, drift = np.empty(groups.members.shape[1]), clusters.sizes, clusters.drift
    smallest = least_of(sizes) if is_hartigan else math.inf
    moves, fall = 0, 0.0
    is_by_variable = is_hartigan and sample.has_gaps  # The bounds do not hold then.
    margins = np.zeros((3, last - first + LANES))
    if not is_by_variable:
        _note_margins(sample, bounds, first, last, margins)
    place, reach = -1, 0.0  # The farthest that any centre has drifted
    for _ in range(first, last):
        place = _next_doubt(margins, place + 1, reach, smallest)
        if first + place >= last:
            break
        i = np.uint64(first + place)
        own, weight = bounds.labels[i], sample.weights[i]
        if sizes[own] == weight:
            continue
        if is_by_variable:
            best = _cheapest(clusters, own, sample.rows[i], weight)
            bounds.upper[i], bounds.lower[i] = np.inf, 0
        else:
            best = revise(sample, groups, bounds, i, drift.groups, sizes, smallest, values)[0]
            bounds.upper[i] = rounded_up(bounds.upper[i] + drift.centers[best])
        if best != own:
            for cluster, change in ((own, -weight), (best, weight)):
                fall -= change * _cost(clusters, cluster, sample.rows[i], change)
                _change(groups, clusters, cluster, sample.rows[i], change, bounds.scale)
            bounds.labels[i], moves = best, moves + 1
            smallest = min(smallest, sizes[own]) if is_hartigan else smallest
            reach = max(reach, drift.centers[own], drift.centers[best])
    return moves, fall


@inner
def _note_margins(sample: Sample, bounds: Bounds, first: int, last: int, out: Floats) -> None:
    """Copy each row's upper bound, least lower bound and weight into the three rows of `out`."""
    for place in range(last - first):
        i = np.uint64(first + place)
        out[0, place], out[1, place] = bounds.upper[i], least_of(bounds.lower[i])
        out[2, place] = sample.weights[i]


@inner
def _next_doubt(margins: Floats, at: int, reach: float, smallest: float) -> int:
    """The first row from `at` on that may move. Zeros after the last row end the search.

    If no cluster is smaller than n, Hartigan's factors are allowed for by cutting the lower bound
    by the share w/n.
    """
    settled = LANES
    while settled == LANES:
        near, far = load(margins[0], at) + reach, load(margins[1], at) - reach
        far -= abs(far) * load(margins[2], at) * (1 / smallest)
        settled = first_bit(~bits(far > near))
        at += settled
    return at


@inner
def _cost(clusters: _Clusters, cluster: int, point: Floats, change: float) -> float:
    """The change in the loss per unit of weight, when a point joins a cluster or leaves it."""
    counts, center, cost = clusters.totals.counts[cluster], clusters.centers[cluster], 0.0
    count = factor = 0.0
    for j in range(len(point)):
        if counts[j] != count:  # Without gaps, only once.
            count = counts[j]
            factor = count / (count + change) if count + change > 0 else 0.0
        square = (point[j] - center[j]) * (point[j] - center[j])
        cost += factor * square if square > 0 else 0.0
    return cost


@inner
def _cheapest(clusters: _Clusters, own: int, point: Floats, weight: float) -> int:
    """Hartigan's choice for rows with gaps, where each variable has its own count."""
    best, least = own, _cost(clusters, own, point, -weight) * (1 - 1e-12)
    for other in range(len(clusters.sizes)):
        cost = _cost(clusters, other, point, weight)
        if other != own and cost < least:
            best, least = other, cost
    return best


@inner
def _change(
    groups: Groups, clusters: _Clusters, cluster: int, point: Floats, change: float, scale: float
) -> None:
    """Add a point to a cluster, or take it out if `change` is negative."""
    center, group, drift = clusters.centers[cluster], groups.group[cluster], clusters.drift
    clusters.sizes[cluster] += change
    add(clusters.totals, cluster, point, change)
    put_mean(clusters.totals, cluster, center)
    for j in range(len(center)):
        groups.columns[group, j, groups.place[cluster]] = center[j]
    shift = math.sqrt(score(2.0, center, clusters.anchors[cluster]))
    drift.centers[cluster] = rounded_up(shift * scale)
    drift.groups[group] = max(drift.groups[group], drift.centers[cluster])
