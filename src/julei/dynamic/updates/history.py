"""One history for a search that is made of several runs.

It begins with the seeds and the iterations of the best start. Each relocation of centres that
lowered the loss then counts as one iteration, together with the run that followed it.
"""

from dataclasses import replace

import numpy as np

from julei.compute.arrays import Ints
from julei.dynamic.rows.sample import distances_between
from julei.dynamic.updates.run import Fit


def continued(earlier: Fit, later: Fit) -> Fit:
    """Join two runs, of which the later began at the earlier one's final centres."""
    count = len(earlier.losses) - _ends_still(earlier)  # Leave out an iteration without moves.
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
    """Add a relocation. `origins` gives the earlier centre that each later one replaces."""
    losses, shifts = [earlier.loss], [distances_between(p, later.centers, earlier.centers[origins])]
    if _ends_still(later):
        losses.append(later.loss)
        shifts.append(np.zeros(len(later.centers)))
    step = replace(later, losses=np.array(losses), shifts=np.array(shifts), relocations=(1,))
    renumbered = replace(earlier, seeds=earlier.seeds[origins], shifts=earlier.shifts[:, origins])
    return continued(renumbered, step)


def estimated(fit: Fit, factor: float) -> Fit:
    """A run on a sample of the rows, with its losses scaled up to those of the whole table."""
    return replace(fit, losses=fit.losses * factor, estimated=len(fit.losses))


def _ends_still(fit: Fit) -> bool:
    """Whether the last iteration moved no centre."""
    return len(fit.shifts) > 0 and not fit.shifts[-1].any()
