"""EML: maximum likelihood for spherical normal clusters with one variance and unequal shares.

With P the sum of squares within all clusters and B what a merge adds to it, merge at the least

    D = n v ln(1 + B/P) - reward,   reward = penalty (N_M ln N_M - N_K ln N_K - N_L ln N_L)

While P = 0, the least B merges. Ties follow SAS, as in `generic`.

Every D changes with P at every step, but not by much. Suppose that a cluster's least D was D₀ at
P₀, and that no reward of its pairs is above R. The logarithm is concave, so none of those pairs can
now be below (D₀ + R) P₀/P - R. That is a first sieve. The second takes the best pair and its equals
exactly, and bounds only the rest. A cluster is scanned again only if it passes both, and a new one
answers for its own pairs. Time is O(n² v) in practice, and memory O(n v).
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
from julei.hierarchy.merges import TIE_TOLERANCE, Merges, children_of, record, room_for
from julei.hierarchy.tree import Tree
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


class _Model(NamedTuple):
    values: float
    penalty: float


class _Clusters(NamedTuple):
    """The remaining clusters come first in each array, in the order of their first rows."""

    columns: Floats  # (v, n): their means
    size: Floats
    first_row: Ints
    known: Floats  # (6, n): what each one's last scan found
    point: Floats  # Scratch, (v,)
    between: Floats  # Scratch, (n,)
    totals: Floats  # P, and the largest size


def likelihood_tree(
    space: Space, penalty: float | None, within: Floats | None, job: Job
) -> LikelihoodTree:
    points = space.euclidean_points
    if points is None:
        raise InputError("The eml method needs complete coordinates under a Euclidean metric.")
    penalty = 2.0 if penalty is None else check_number("penalty", penalty)
    if not 0 <= penalty <= 1e6:
        raise InputError(f"`penalty=` must be from 0 to a million; got {penalty:g}.")
    (n, v), sizes = points.shape, space.objects.weights
    model = _Model(float(sizes.sum() * max(1, v - len(space.constant_variables))), penalty)
    known = np.zeros((6, n))
    known[[ALL, REST]] = -np.inf
    clusters = _Clusters(
        transposed(points - np.quantile(points, 0.5, axis=0, method="lower")),
        sizes.copy(), np.arange(n), known, np.empty(v), np.empty(n),
        np.array([0.0 if within is None else within.sum(), sizes.max()]),
    )  # fmt: skip
    out, ties = room_for(n - 1), np.zeros(n - 1, np.bool_)
    merge, step = _merge_some.sized(4 * n * n * (v + 4)), 0
    while step < n - 1:
        progress.report("Merging", step / n)
        step = merge(clusters, model, out, ties, step)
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
def _scan(clusters: _Clusters, model: _Model, i: int, count: int) -> tuple[float, float, int, bool]:
    """A cluster's least D; the margin within which others tie; its partner; whether one does."""
    columns, size, first_row, known, point, between, totals = clusters
    within, own = totals[0], size[i]
    for variable in range(len(point)):
        point[variable] = columns[variable, i]
    squared_distances(point, columns, 0, count, between)
    for j in range(count):
        between[j] *= own * size[j] / (own + size[j])
    between[i] = np.inf
    most = _reward(model, own, totals[1]) if within else 0.0
    least, rest, margin, partner, tied, worth_trying = np.inf, np.inf, 0.0, -1, False, 1e300
    for j in range(count):
        if between[j] > worth_trying:
            continue
        loss = _loss(model, between[j], within)
        reward = _reward(model, own, size[j]) if within else 0.0
        if loss - reward < least - margin:
            least, rest, margin = loss - reward, least, TIE_TOLERANCE * (loss + reward)
            partner, tied, known[BETWEEN, i], known[REWARD, i] = j, False, between[j], reward
        else:
            is_tied = loss - reward <= least + margin
            tied = tied or is_tied
            if not (is_tied and reward == known[REWARD, i]):
                rest = min(rest, loss - reward)
        room = (rest + margin + most) * (1 + 1e-9)
        worth_trying = within * math.expm1(min(room / model.values, 700.0)) if within else room
        worth_trying = min(worth_trying, 1e300)
    known[ALL, i], known[REST, i] = (
        (least + most) * (within or 1.0),
        (rest + most) * (within or 1.0),
    )
    known[MOST, i], known[LATER, i] = most, max(first_row[i], first_row[partner])
    return least, margin, partner, tied


@kernel
def _merge_some(clusters: _Clusters, model: _Model, out: Merges, ties: Bools, step: int) -> int:
    """Merge for a moment, recording B, and return the next step."""
    n, v, first_row, work = len(clusters.size), len(clusters.point), clusters.first_row, 0
    bounds, known = np.empty(n), clusters.known
    while step < n - 1 and work < 50_000_000:
        count, shrink = n - step, 1 / (clusters.totals[0] or 1.0)
        for i in range(count):
            bounds[i] = known[ALL, i] * shrink - known[MOST, i]
        a = int(np.argmin(bounds[:count]))
        least, margin, b, tied = _scan(clusters, model, a, count)
        bounds[a] = np.inf
        for i in range(count):
            if bounds[i] > least + 2 * margin:
                continue
            of_best = _loss(model, known[BETWEEN, i], clusters.totals[0]) - known[REWARD, i]
            of_rest = known[REST, i] * shrink - known[MOST, i]
            bound = min(of_best, of_rest)
            later = known[LATER, i] if of_rest > least + 2 * margin else float(first_row[i])
            rank = (max(first_row[a], first_row[b]), min(first_row[a], first_row[b]))
            would_lose_a_tie = tied and later > rank[0]
            if bound > least + 2 * margin or (would_lose_a_tie and bound >= least - margin):
                continue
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
    columns, size, first_row, known, _, _, totals = clusters
    share, squared = size[gone] / (size[kept] + size[gone]), 0.0
    for variable in range(len(columns)):
        gap = columns[variable, gone] - columns[variable, kept]
        columns[variable, kept] += share * gap
        squared += gap * gap
        _drop_first(columns[variable, gone:count])
    between = squared * size[kept] * share
    record(out, step, first_row[kept], first_row[gone], between)
    size[kept] += size[gone]
    known[ALL, kept] = known[REST, kept] = -np.inf
    _drop_first(size[gone:count])
    _drop_first(first_row[gone:count])
    for row in range(len(known)):
        _drop_first(known[row, gone:count])
    if between and not totals[0]:  # D takes over from B, so no bound holds.
        for i in range(count):
            known[ALL, i] = known[REST, i] = -np.inf
    totals[0], totals[1] = totals[0] + between, max(totals[1], size[kept])


@inner
def _drop_first(values: Floats | Ints) -> None:
    for i in range(len(values) - 1):
        values[i] = values[i + 1]
