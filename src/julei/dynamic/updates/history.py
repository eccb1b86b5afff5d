"""One history for a search that is made of several runs.

It begins with the seeds and the iterations of the best start. Each relocation of centres that
lowered the loss then counts as one iteration, together with the descent that followed it.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.dynamic.sample import Sample, distances_between
from julei.dynamic.updates.run import Fit


def continued(earlier: Fit, later: Fit) -> Fit:
    """The later run began at the earlier one's centres, so that had not yet come to rest."""
    count = len(earlier.losses) - _rests(earlier)
    return replace(
        later,
        seeds=earlier.seeds,
        losses=np.append(earlier.losses[:count], later.losses),
        shifts=np.vstack([earlier.shifts[:count], later.shifts]),
        reseeded=earlier.reseeded + later.reseeded,
        relocations=(*earlier.relocations, *(count + each for each in later.relocations)),
        estimated=min(earlier.estimated, count),
    )


def relocated(p: float, earlier: Fit, later: Fit, origins: Ints | slice = slice(None)) -> Fit:
    """`origins` gives, for each of the later centres, the earlier one that it replaces."""
    moves, rests = distances_between(p, later.centers, earlier.centers[origins]), _rests(later)
    step = replace(
        later,
        losses=np.array([earlier.loss, later.loss][: 1 + rests]),
        shifts=np.array([moves, np.zeros(len(moves))][: 1 + rests]),
        relocations=(1,),
    )
    renumbered = replace(earlier, seeds=earlier.seeds[origins], shifts=earlier.shifts[:, origins])
    return continued(renumbered, step)


def estimated(fit: Fit, factor: float) -> Fit:
    """A run on a draw of the rows, with its losses scaled up to those of the whole table."""
    return replace(fit, losses=fit.losses * factor, estimated=len(fit.losses))


def through(sample: Sample, stops: Sequence[Floats]) -> Fit:
    """The k-means run whose centres were these in turn, on a small table without gaps."""
    squares = [np.square(sample.rows[:, None] - centers).sum(axis=2) for centers in stops]
    losses = np.array([(sample.weights * each.min(axis=1)).sum() for each in squares])
    shifts = np.linalg.norm(np.diff(stops, axis=0), axis=2)
    labels, scores = squares[-1].argmin(axis=1), squares[-1].min(axis=1)
    return Fit(stops[0], stops[-1], labels, scores, losses[-1], losses[:-1], shifts, True)


def _rests(fit: Fit) -> int:
    """1 if the last iteration moved no centre, and otherwise 0."""
    return int(len(fit.shifts) > 0 and not fit.shifts[-1].any())
