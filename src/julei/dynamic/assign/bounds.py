"""Each row's best centre, found exactly while measuring few distances (Hamerly; Yinyang).

A row keeps an upper bound on the distance to its own centre and, per group of centres, a lower
bound on the distance to the others. When centres move, the triangle inequality loosens the bounds
by as much. A group is measured only if its bound allows a better centre; and as every bound errs
on the safe side, bounds change no result. Of equally near centres a row takes the first.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner
from julei.compute.lanes import (
    LANES,
    bits,
    chosen,
    count_bits,
    first_bit,
    greater,
    lesser,
    load,
    lowest,
    spread,
)
from julei.dynamic.assign.center_groups import Groups
from julei.dynamic.rows.sample import Sample, distance_of, lane_scores

SAFETY = 2.0**-22  # A relative margin, larger than the rounding error of float32
_UP, _DOWN = np.float32(1 + SAFETY), np.float32(1 - SAFETY)
_TINY, _HUGE = 1e-37, 1e37


class Bounds(NamedTuple):
    labels: Ints  # (n,)
    upper: NDArray[np.float32]  # (n,)
    lower: NDArray[np.float32]  # (n, groups)
    scale: float  # Multiplies distances, to bring them within the range of float32


class Drift(NamedTuple):
    """How far centres have moved, in the units of the bounds."""

    centers: NDArray[np.floating[Any]]  # (k,)
    groups: NDArray[np.floating[Any]]  # (groups,): the largest shift in each group


@inner
def rounded_up(value: Any) -> Any:
    return value * (1 + SAFETY) + _TINY


@inner
def rounded_down(value: float) -> float:
    return (value if value < _HUGE else _HUGE) * (1 - SAFETY) - _TINY


@inner
def loosen(bounds: Bounds, drift: Drift, i: np.uint64) -> int:
    """Widen row i's bounds. Returns how many groups may now hold a centre as near as its own."""
    upper = (bounds.upper[i] + drift.centers[np.uint64(bounds.labels[i])]) * _UP
    lower = bounds.lower[i, 0] * _DOWN - drift.groups[0]  # Often there is only one group.
    bounds.upper[i], bounds.lower[i, 0], count = upper, lower, int(lower <= upper)
    for group in range(1, len(drift.groups)):
        bounds.lower[i, group] = lower = bounds.lower[i, group] * _DOWN - drift.groups[group]
        count += lower <= upper
    return count


@inner
def least_of(values: NDArray[np.floating[Any]]) -> float:
    least = math.inf
    for j in range(len(values)):
        least = values[j] if values[j] < least else least
    return least


@inner
def two_least(sample: Sample, point: Floats, columns: Floats, out: Floats) -> tuple[float, float]:
    """The two least scores from a point to a group's centres. All the scores go in `out`."""
    least = second = spread(math.inf)
    for at in range(0, len(out), LANES):
        more = lane_scores(sample, point, columns, at, out)
        least, second = lesser(more, least), lesser(greater(least, more), second)
    first = lowest(least)
    is_tied = count_bits(bits(least == first)) > 1
    return first, first if is_tied else lowest(chosen(least == first, second, least))


@inner
def revise(
    sample: Sample,
    groups: Groups,
    bounds: Bounds,
    i: np.uint64,
    drift: NDArray[np.floating[Any]],
    sizes: Floats,
    smallest: float,
    values: Floats,
) -> tuple[int, float]:
    """Row i's best centre, and by how much its cost is below that of the row's own.

    The cost is the score; or, if the `smallest` of the clusters' `sizes` is finite, Hartigan's:
    the score times n/(n - w) for the row's own cluster, and n/(n + w) for another.
    The row's bounds are renewed. The lower ones are stored less each group's `drift`.
    """
    p, lower, count = sample.p, bounds.lower[i], len(groups.members)
    is_hartigan = smallest < math.inf
    weight = sample.weights[i] if is_hartigan else 0.0
    discount = smallest / (smallest + weight) if is_hartigan else 1.0
    own = best = bounds.labels[i]
    home = groups.group[own]
    own_cost = best_cost = best_value = reach = 0.0
    rival = 0.0  # The least score of the others in the best centre's group
    for step in range(count):
        group = home + step - (count if home + step >= count else 0)
        if step and lower[group] - drift[group] > reach:
            continue
        least, second = two_least(sample, sample.rows[i], groups.columns[group], values)
        lower[group] = rounded_down(distance_of(p, least) * bounds.scale - drift[group])
        if not step:
            best_value = values[groups.place[own]]
            own_cost = best_value * (sizes[own] / (sizes[own] - weight) if is_hartigan else 1.0)
            best_cost, rival = own_cost, second if best_value == least else least
        if (least if step else rival) * discount <= best_cost:
            for at in range(0, len(values), LANES):
                candidates = bits(load(values, at) * discount <= best_cost)
                while candidates:
                    place, candidates = at + first_bit(candidates), candidates & (candidates - 1)
                    other, cost = groups.members[group, place], values[place]
                    if is_hartigan:  # Ignore gains within rounding, or rows could cycle.
                        cost *= sizes[other] / (sizes[other] + weight) * (1 + 1e-12)
                    is_earlier = cost == best_cost and other < best and not is_hartigan
                    if other != own and (cost < best_cost or is_earlier):
                        best, best_cost, best_value = other, cost, values[place]
                        rival = second if best_value == least else least
        if count > 1:
            reach = rounded_up(distance_of(p, best_cost / discount) * bounds.scale)
    group = groups.group[best]
    lower[group] = rounded_down(distance_of(p, rival) * bounds.scale - drift[group])
    bounds.upper[i] = rounded_up(distance_of(p, best_value) * bounds.scale)
    return best, own_cost - best_cost
