"""Lloyd's update (按批修改): assign every row to its nearest centre, then move every centre.

An iteration costs O(n k v) at most, and far less once few rows move. The iteration that finds
nothing to change is counted, as in R, SAS and scikit-learn.
"""

import math

from julei.compute.arrays import Floats, Ints
from julei.dynamic.means import Means
from julei.dynamic.medians import Medians
from julei.dynamic.powers import PowerCenters
from julei.dynamic.run import Run
from julei.dynamic.sample import Sample


def tracker(sample: Sample, labels: Ints, centers: Floats) -> Means | Medians | PowerCenters:
    """What follows the centres of these clusters, for the sample's p."""
    if sample.p == 2:
        return Means(sample, labels, centers)
    return (Medians if sample.p == 1 else PowerCenters)(sample, labels, centers)


def centers_of(sample: Sample, labels: Ints, guesses: Floats) -> Floats:
    """Where a cluster has no value of a variable, the guess stands."""
    return tracker(sample, labels, guesses).moved(guesses)[0]


def lloyd(run: Run) -> None:
    if not run.may_go_on:
        return
    centers = tracker(run.sample, run.assignment.labels, run.centers)
    while run.may_go_on:
        has_empty = not run.assignment.counts.all()
        loss = run.measure() if has_empty or run.sample.p not in (1, 2) else math.nan
        if run.is_stable:
            run.record(run.centers, loss, 0.0)
            return
        if has_empty:
            centers.transfer(run.reseed())
        new, fall = centers.moved(run.centers)
        run.record(new, loss, fall)
        moves = run.assign()
        centers.transfer(moves)
        run.is_stable = not len(moves.rows)
        if run.is_stable and not run.shifts[-1].any():
            return
