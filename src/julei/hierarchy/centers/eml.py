"""EML: maximum likelihood for spherical normal clusters with one variance and unequal shares.

With P the sum of squares within all clusters and B what a merge adds to it, merge at the least

    D = n v ln(1 + B/P) - reward,   reward = penalty (N_M ln N_M - N_K ln N_K - N_L ln N_L)

While P = 0, the least B merges. Ties follow SAS, as in `generic`.

Every D changes with P at every step, but not by much. Suppose that a cluster's least D was D₀ at
P₀, and that no reward of its pairs is above R. The logarithm is concave, so none of those pairs can
now be below (D₀ + R) P₀/P - R. A tighter bound takes the best pair exactly, and bounds only the
others. A cluster's pairs are scanned again only if neither bound rules it out; a new cluster's
always are. Time is O(n² v) in practice, and memory O(n v).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints, transposed
from julei.compute.kernel import inner, kernel
from julei.compute.squares import squared_distances
from julei.compute.threads import Job
from julei.hierarchy.centers.exact_costs import gap_between_means
from julei.hierarchy.merges import TIE_TOLERANCE, Merges, children_of, drop_first, record, room_for
from julei.hierarchy.tree.tree import Tree
from julei.measure.space import Space
from julei.text.errors import InputError, check_number
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LikelihoodTree(Tree):
    """Its heights are Ward's, √(2 B). The history adds D, which is -2 times the change in the
    log likelihood, and the log likelihood itself. Neither exists while P = 0."""

    penalty: float
    values: float  # n v

    def _history(self, start: int) -> pd.DataFrame:
        n, sizes = len(self.space), self.sizes
        spread = sizes * np.log(sizes)
        gained = spread[n:] - spread[self.children].sum(axis=1)
        shares = spread[:n].sum() + np.cumsum(gained) - spread[-1]
        between, after = self.statistics["between_ss"], self.statistics["within_ss"]
        before = np.append(0.0 if self.within is None else self.within.sum(), after[:-1])
        before, after = (np.where(p > 0, p, np.nan) for p in (before, after))
        fit = -self.values / 2 * (np.log(2 * np.pi * after / self.values) + 1)
        ratios = self.values * np.log1p(between / before) - self.penalty * gained
        return (
            super()
            ._history(start)
            .assign(
                log_likelihood_ratio=ratios[start:],
                log_likelihood=(fit + self.penalty / 2 * shares)[start:],
            )
        )


# The rows of `known`: (D₀ + R) P₀ over all pairs, and over the rest; R; and the best pair's B,
# reward and later row.
ALL, REST, MOST, BETWEEN, REWARD, LATER = range(6)
_WORK_PER_CALL = 50_000_000  # Steps between returns to Python, for Ctrl-C and progress


class _Model(NamedTuple):
    values: float  # n v
    penalty: float


class _Clusters(NamedTuple):
    """The remaining clusters come first in each array, in the order of their first rows."""

    columns: Floats  # (v, n): their means, rounded
    size: Floats
    first_row: Ints
    known: Floats  # (6, n): each one's last neighbour search
    point: Floats  # Scratch, (v,)
    rough: Floats  # Scratch, (n,)
    totals: Floats  # P, and the largest size
    points: Floats  # (n, v): the rows, which stay in their places
    offsets: Floats  # (n, v): from a cluster's first row to its mean, so no digit is lost


def likelihood_tree(
    space: Space, penalty: float | None, within: Floats | None, job: Job
) -> LikelihoodTree:
    points = space.euclidean_points
    if points is None:
        raise InputError("The eml method needs complete coordinates under a Euclidean metric.")
    penalty = 2.0 if penalty is None else check_number("penalty", penalty)
    if not 0 <= penalty <= 1e6:
        raise InputError(t"`penalty=` must be from 0 to a million; got {penalty:g}.")
    (n, v), sizes = points.shape, space.objects.weights
    model = _Model(float(sizes.sum() * max(1, v - len(space.constant_variables))), penalty)
    known = np.zeros((6, n))
    known[[ALL, REST]] = -np.inf
    clusters = _Clusters(
        transposed(points), sizes.copy(), np.arange(n), known, np.empty(v), np.empty(n),
        np.array([0.0 if within is None else within.sum(), sizes.max()]),
        points, np.zeros((n, v)),
    )  # fmt: skip
    out, ties = room_for(n - 1), np.zeros(n - 1, np.bool_)
    step = 0
    while step < n - 1:
        progress.report(t"Merging", step / n)
        step = _merge_some(clusters, model, out, ties, step)
    method = Phrase("maximum likelihood (EML) with a penalty of {penalty:g}", penalty=penalty)
    return LikelihoodTree(
        space, children_of(out), np.sqrt(2 * out.values), ties, method, job,
        penalty=penalty, values=model.values,
    )  # fmt: skip


@inner
def _reward(model: _Model, a: float, b: float) -> float:
    low, high = min(a, b), max(a, b)
    return model.penalty * (low * math.log1p(high / low) + high * math.log1p(low / high))


@inner
def _loss(model: _Model, between: float, within: float) -> float:
    return model.values * math.log1p(between / within) if within else between


@inner
def _most_between(model: _Model, loss: float, within: float, error: float) -> float:
    """The B that has this loss, rounded well upwards, and with the error added to its root."""
    room = max(0.0, loss * (1 + 1e-9))
    between = within * math.expm1(min(room / model.values, 700.0)) if within else room
    root = math.sqrt(min(between, 1e300)) + error
    return root * root


@inner
def _between(clusters: _Clusters, i: int, j: int) -> float:
    size, a, b, squared = clusters.size, clusters.first_row[i], clusters.first_row[j], 0.0
    for variable in range(len(clusters.point)):
        gap = gap_between_means(clusters.points, clusters.offsets, a, b, variable)
        squared += gap * gap
    return squared * (size[i] * size[j] / (size[i] + size[j]))


@inner
def _measure_roughly(clusters: _Clusters, i: int, count: int) -> float:
    """Put in `rough` a cluster's B with each other one. Returns the most error in any √B."""
    rough, size, own, length = clusters.rough, clusters.size, clusters.size[i], 0.0
    for variable in range(len(clusters.point)):
        clusters.point[variable] = value = clusters.columns[variable, i]
        length += value * value
    squared_distances(clusters.point, clusters.columns, 0, count, rough)
    for j in range(count):
        rough[j] *= own * size[j] / (own + size[j])
    rough[i] = np.inf
    return 1e-15 * math.sqrt(own * length)


@inner
def _scan(clusters: _Clusters, model: _Model, i: int, count: int) -> tuple[float, float, int, bool]:
    """A cluster's least D, the margin for a tie, its best partner, and whether another ties."""
    _, size, first_row, known, _, rough, totals, _, _ = clusters
    within, own, error = totals[0], size[i], _measure_roughly(clusters, i, count)
    most = _reward(model, own, totals[1]) if within else 0.0
    # No pair's D is above its loss. In sorted data, the nearby rows give a tight first limit.
    nearby = 0.0
    for j in range(max(0, i - 2), min(count, i + 3)):
        nearby = nearby if j == i else max(nearby, _between(clusters, i, j))
    rest = _loss(model, nearby, within)
    least, margin, partner, tied = np.inf, 0.0, -1, False
    worth_trying = _most_between(model, rest + most, within, error)
    for j in range(count):
        if rough[j] > worth_trying:
            continue
        between = _between(clusters, i, j)
        loss = _loss(model, between, within)
        reward = _reward(model, own, size[j]) if within else 0.0
        if loss - reward < least - margin:
            least, rest, margin = loss - reward, min(rest, least), TIE_TOLERANCE * (loss + reward)
            partner, tied, known[BETWEEN, i], known[REWARD, i] = j, False, between, reward
        else:
            is_tied = loss - reward <= least + margin
            tied = tied or is_tied
            if not (is_tied and reward == known[REWARD, i]):
                rest = min(rest, loss - reward)
        worth_trying = _most_between(model, rest + margin + most, within, error)
    known[ALL, i] = (least + most) * (within or 1.0)
    known[REST, i] = (rest + most) * (within or 1.0)
    known[MOST, i], known[LATER, i] = most, max(first_row[i], first_row[partner])
    return least, margin, partner, tied


@kernel
def _merge_some(clusters: _Clusters, model: _Model, out: Merges, ties: Bools, step: int) -> int:
    """Merge for a short time, recording B, and return the next step."""
    n, v, first_row, work = len(clusters.size), len(clusters.point), clusters.first_row, 0
    bounds, known = np.empty(n), clusters.known
    while step < n - 1 and work < _WORK_PER_CALL:
        count, shrink = n - step, 1 / (clusters.totals[0] or 1.0)
        for i in range(count):
            bounds[i] = known[ALL, i] * shrink - known[MOST, i]
        a = int(np.argmin(bounds[:count]))
        least, margin, b, tied = _scan(clusters, model, a, count)
        bounds[a], last_between, loss = np.inf, -1.0, 0.0
        for i in range(count):
            if bounds[i] > least + 2 * margin:
                continue
            if known[BETWEEN, i] != last_between:  # On a grid, most are the same.
                last_between = known[BETWEEN, i]
                loss = _loss(model, last_between, clusters.totals[0])
            of_best = loss - known[REWARD, i]
            of_rest = known[REST, i] * shrink - known[MOST, i]
            bound = min(of_best, of_rest)
            later = known[LATER, i] if of_rest > least + 2 * margin else float(first_row[i])
            rank = (max(first_row[a], first_row[b]), min(first_row[a], first_row[b]))
            would_lose_a_tie = tied and later > rank[0]
            if bound > least + 2 * margin or (would_lose_a_tie and bound >= least - margin):
                continue
            if work >= _WORK_PER_CALL and known[ALL, i] == -np.inf:
                return step  # The first scans are kept in `known`, so the step can begin again.
            value, own_margin, j, also = _scan(clusters, model, i, count)
            own_rank = (max(first_row[i], first_row[j]), min(first_row[i], first_row[j]))
            if value < least - margin:
                least, margin, a, b, tied = value, own_margin, i, j, also
            elif value <= least + margin:
                tied = tied or also or own_rank != rank
                if own_rank < rank:
                    a, b = i, j
            work += count * v
        ties[step] = tied
        _join(clusters, min(a, b), max(a, b), count, out, step)
        step, work = step + 1, work + count * v
    return step


@inner
def _join(clusters: _Clusters, kept: int, gone: int, count: int, out: Merges, step: int) -> None:
    columns, size, first_row, known, _, _, totals, points, offsets = clusters
    share, between = size[gone] / (size[kept] + size[gone]), _between(clusters, kept, gone)
    row, other = first_row[kept], first_row[gone]
    for variable in range(len(columns)):
        offsets[row, variable] += share * gap_between_means(points, offsets, row, other, variable)
        columns[variable, kept] = points[row, variable] + offsets[row, variable]
        drop_first(columns[variable, gone:count])
    record(out, step, row, other, between)
    size[kept] += size[gone]
    known[ALL, kept] = known[REST, kept] = -np.inf
    drop_first(size[gone:count])
    drop_first(first_row[gone:count])
    for row in range(len(known)):
        drop_first(known[row, gone:count])
    if between and not totals[0]:  # D takes over from B, so no bound holds.
        for i in range(count):
            known[ALL, i] = known[REST, i] = -np.inf
    totals[0], totals[1] = totals[0] + between, max(totals[1], size[kept])
