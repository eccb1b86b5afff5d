"""Lowering the loss of a converged run by relocating centres (after Fritzke's breathing k-means).

A round adds a few centres to the clusters with the highest loss and iterates, then removes as many
of the least useful centres and iterates again. A round that does not help is undone, and later
rounds add fewer. This carries centres across the space, which moving rows alone cannot do.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.dynamic.assign.bounds import two_least
from julei.dynamic.assign.center_groups import grouped
from julei.dynamic.rows.problem import distinct_rows
from julei.dynamic.rows.sample import Sample, block_size, distances_between, filled
from julei.dynamic.rows.sampling import drawn
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.history import relocated
from julei.dynamic.updates.rowwise import hartigan
from julei.dynamic.updates.run import Fit, Limits, Run
from julei.text.errors import InputError

_MOST_ADDED = 5  # The centres that the first round adds


def descend(sample: Sample, centers: Floats, limits: Limits) -> Fit:
    """Iterate from these centres. Where it applies, Hartigan's update takes the fewest passes."""
    run = Run(sample, centers, limits)
    (hartigan if sample.p == 2 else lloyd)(run)
    return run.finish()


def improve(
    sample: Sample, best: Fit, limits: Limits, tries: int, random: np.random.Generator
) -> Fit:
    """After every `tries` failed rounds it adds one centre fewer, and it ends at none."""
    k = len(best.centers)
    added = min(k, len(distinct_rows(sample.rows, k + _MOST_ADDED)) - k) if k > 1 else 0
    failures = 0
    while failures < added * tries and best.loss:
        try:
            more = with_more_centers(sample, best, added - failures // tries, random)
            wide = descend(sample, more, limits._replace(max_iter=min(limits.max_iter, 10)))
            kept = _most_useful(sample, wide, k)
            fit = descend(sample, wide.centers[kept], limits)
        except InputError:  # Rows that differ only by their gaps cannot fill more clusters.
            break
        failures += fit.loss > best.loss * (1 - max(limits.least_fall, 1e-4))
        if fit.loss < best.loss * (1 - 1e-12):
            kept[kept >= k] = np.setdiff1d(np.arange(k), kept)  # New centres replace lost ones.
            best = relocated(sample.p, best, fit, kept)
    return best


def with_more_centers(sample: Sample, fit: Fit, count: int, random: np.random.Generator) -> Floats:
    """The centres, plus a random row from each of `count` clusters that have a high loss."""
    chances = sample.weights * fit.scores
    losses = np.bincount(fit.labels, chances, len(fit.centers))
    rows = [
        drawn(np.where(fit.labels == cluster, chances, 0.0), 1, random)[0]
        for cluster in np.argsort(-losses * (1 + random.random(len(losses))))[:count]
    ]
    return np.vstack([fit.centers, filled(sample, np.array(rows))])


def _most_useful(sample: Sample, fit: Fit, k: int) -> Ints:
    """Which k centres to keep. Two close centres both look useless, so only one of them may go."""
    columns, n = grouped(fit.centers, 1).columns[0], len(fit.labels)
    size = min(block_size(sample, len(fit.centers)), max(n / 4, 1e6 / columns.size))
    seconds = np.concatenate(
        in_blocks(lambda *b: _second_scores(sample, columns, fit.labels, *b), n, size, None)
    )
    uses = np.bincount(fit.labels, sample.weights * (seconds - fit.scores), len(fit.centers))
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
    """The score from each row to the nearest centre other than its own."""
    values, out = np.empty(columns.shape[1]), np.empty(last - first)
    for i in range(first, last):
        least, second = two_least(sample, sample.rows[i], columns, values)
        out[i - first] = second if values[labels[i]] == least else least
    return out
