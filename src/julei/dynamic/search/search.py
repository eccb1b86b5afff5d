"""`algorithm="auto"`: the search for a low loss.

Several starts each descend to a local minimum. The best then *breathes* (after Fritzke): it gains
a few centres in the clusters of the highest loss, descends, loses those that it misses least, and
descends again. A breath that does not help is undone, and the next is shallower. This moves
centres across the space, which no update of labels can do.

A large table is searched on a weighted draw of its rows, and only the last descent sees them all.
"""

import math

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assign.bounds import two_least
from julei.dynamic.assign.groups import grouped
from julei.dynamic.problem import distinct_rows
from julei.dynamic.sample import Sample, block_size, distances_between, filled
from julei.dynamic.search.draws import stand_in
from julei.dynamic.starts.plusplus import drawn
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.history import relocated
from julei.dynamic.updates.rowwise import hartigan
from julei.dynamic.updates.run import Fit, Limits, Run
from julei.text.errors import InputError

PATIENCE = 5e-4  # On a large job, a descent stops once its loss falls by less than this share.
DEEPEST = 5  # The centres that the first breath adds
SMALL = 10_000  # Up to so many rows, the search is made on them all, from several starts.
_CHEAP = 4e6  # Up to so many steps a pass, it takes the time to be thorough.


def descend(run: Run) -> None:
    """Lloyd's update while it helps; then Hartigan's, whose minima are among Lloyd's."""
    lloyd(run)
    if run.sample.p == 2 and run.is_stable and run.may_go_on:
        if not run.shifts[-1].any():
            del run.losses[-1], run.falls[-1], run.shifts[-1]
        hartigan(run)


def fewer_rows(sample: Sample, k: int, random: np.random.Generator) -> Sample:
    """The rows to search on: a stand-in for a large table, or the table itself."""
    n = len(sample.rows)
    if n <= max(SMALL, 3 * stand_in_size(n, k)) or sample.p == math.inf:
        return sample
    fewer = stand_in(sample, stand_in_size(n, k), random)
    return fewer if len(distinct_rows(fewer.rows, 3 * k)) == 3 * k else sample


def stand_in_size(n: int, k: int) -> int:
    return max(4000, 50 * k, min(n // 12, 500 * k))


def is_cheap(sample: Sample, k: int) -> bool:
    """Whether the search can follow every descent to its end."""
    return len(sample.rows) <= SMALL and _steps(sample, k) <= _CHEAP


def starts_for(sample: Sample, k: int) -> int:
    """How many starts to make on a table."""
    if k == 1 or len(sample.rows) > SMALL:
        return 1
    slowness = 1 if sample.p in (1, 2) else 10
    return int(np.clip(16 * _CHEAP / (_steps(sample, k) * slowness), 3, 16))


def _steps(sample: Sample, k: int) -> int:
    n, v = sample.rows.shape
    return n * k * (v + 10)


def starts_on_stand_in(k: int) -> int:
    """Few centres fall into few minima, far apart, which a new start finds sooner than a breath."""
    return 1 if k == 1 else int(np.clip(64 // k, 1, 8))


def explore(sample: Sample, centers: Floats, limits: Limits) -> Fit:
    """One descent of the search. Hartigan's update takes the fewest passes."""
    run = Run(sample, centers, limits)
    (hartigan if sample.p == 2 else lloyd)(run)
    return run.finish()


def breathe(
    sample: Sample, best: Fit, limits: Limits, patience: int, random: np.random.Generator
) -> Fit:
    """It ends after `patience` breaths of each depth have failed."""
    k = len(best.centers)
    depth = min(k, len(distinct_rows(sample.rows, k + DEEPEST)) - k) if k > 1 else 0
    failures = 0
    while failures < depth * patience and best.loss:
        try:
            more = widened(sample, best, depth - failures // patience, random)
            wide = explore(sample, more, limits._replace(max_iter=min(limits.max_iter, 10)))
            kept = _most_useful(sample, wide, k)
            fit = explore(sample, wide.centers[kept], limits)
        except InputError:  # Rows that differ only by their gaps cannot fill more clusters.
            break
        failures += fit.loss > best.loss * (1 - max(limits.patience, 1e-4))
        if fit.loss < best.loss * (1 - 1e-12):
            kept[kept >= k] = np.setdiff1d(np.arange(k), kept)  # New centres replace lost ones.
            best = relocated(sample.p, best, fit, kept)
    return best


def widened(sample: Sample, fit: Fit, count: int, random: np.random.Generator) -> Floats:
    """The centres, and a row from each of `count` clusters, drawn mostly from high losses."""
    chances = sample.weights * fit.scores
    losses = np.bincount(fit.labels, chances, len(fit.centers))
    rows = [
        drawn(np.where(fit.labels == cluster, chances, 0.0), 1, random)[0]
        for cluster in np.argsort(-losses * (1 + random.random(len(losses))))[:count]
    ]
    return np.vstack([fit.centers, filled(sample, np.array(rows))])


def _most_useful(sample: Sample, fit: Fit, k: int) -> Ints:
    """Which k centres to keep. Two neighbours each look useless, so only one may go."""
    columns, n = grouped(fit.centers, 1).columns[0], len(fit.labels)
    measure = _second_scores.sized(n * columns.size)
    size = min(block_size(sample, len(fit.centers)), max(n / 4, 1e6 / columns.size))
    rises = np.concatenate(
        in_blocks(lambda *b: measure(sample, columns, fit.labels, *b), n, size, "")
    )
    uses = np.bincount(fit.labels, sample.weights * (rises - fit.scores), len(fit.centers))
    is_kept = np.ones(len(uses), bool)
    while is_kept.sum() > k:
        kept = np.flatnonzero(is_kept)
        gone = kept[uses[kept].argmin()]
        is_kept[gone] = False
        distances = distances_between(sample.p, fit.centers, fit.centers[gone : gone + 1])
        uses[np.where(is_kept, distances, np.inf).argmin()] = np.inf
    return np.flatnonzero(is_kept)


@kernel
def _second_scores(sample: Sample, columns: Floats, labels: Ints, first: int, last: int) -> Floats:
    """From each row to the nearest centre but its own."""
    values, out = np.empty(columns.shape[1]), np.empty(last - first)
    for i in range(first, last):
        least, second = two_least(sample, sample.rows[i], columns, values)
        out[i - first] = second if values[labels[i]] == least else least
    return out
