"""The diameter of a run: Σ‖x - mean‖² (squared), Σ|x - median| or Σ|x - mean| (absolute).

Sums are taken about a row of the run itself, so an offset or a far row elsewhere costs no digits.
"""

import numpy as np

from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.kernel import kernel
from julei.compute.threads import in_blocks
from julei.measure.scaling import median
from julei.ordered.problem import Cost


def center_of(values: Floats, weights: Floats, cost: Cost) -> Floats:
    if cost != "median":
        return values[0] + weights @ (values - values[0]) / weights.sum()
    counts = None if (weights == 1).all() else weights
    return np.array([median(column, counts) for column in values.T])


def row_costs(values: Floats, weights: Floats, cost: Cost) -> Floats:
    """What each row of one run adds to its diameter."""
    gaps = values - values[0]
    gaps -= center_of(gaps, weights, cost)
    return weights * (
        np.einsum("ij,ij->i", gaps, gaps) if cost == "squared" else np.abs(gaps).sum(axis=1)
    )


class Diameters:
    """All the runs that end at a given row, in O(n v) time for each end."""

    def __init__(self, values: Floats, weights: Floats, cost: Cost) -> None:
        self._columns, self._weights, self._cost = transposed(values), weights, cost
        self._orders = np.argsort(self._columns, axis=1, kind="stable")

    def ending_at(self, ends: range) -> Floats:
        """(ends, the last end): D(s, t) for each end t and each start s before it."""
        out, weights = np.zeros((len(ends), ends[-1])), self._weights
        if self._cost == "squared":
            for row, end in zip(out, ends, strict=True):
                gaps = (self._columns[:, :end] - self._columns[:, end - 1 : end])[:, ::-1]
                counts = weights[:end][::-1]
                totals, squares = (
                    np.cumsum(counts * gaps, axis=1),
                    np.cumsum(counts * gaps**2, axis=1),
                )
                row[:end] = (squares - totals**2 / np.cumsum(counts)).sum(axis=0)[::-1]
            return out
        add = _add_deviations.sized(12 * out.size * len(self._columns))
        arguments = (self._columns, self._orders, weights, self._cost == "median", ends[0], out)
        in_blocks(lambda *block: add(*arguments, *block), len(ends), 2e5 / self._columns.size, "")
        return out


@kernel
def _add_deviations(
    columns: Floats,
    orders: Ints,
    weights: Floats,
    about_median: bool,
    first_end: int,
    out: Floats,
    first: int,
    last: int,
) -> None:
    """Σ|x - c| = total - 2 total_below - c (count - 2 count_below), as the centre c moves.

    The rows are linked in order of value. All but the last are unlinked, and then put back one by
    one as the run grows (Knuth's dancing links), while a pointer follows the centre along the list.
    """
    n = len(weights)
    lower, higher = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)  # Row n closes the ring.
    for place in range(first, last):
        end = first_end + place
        for variable in range(len(columns)):
            x, previous = columns[variable], n
            for row in orders[variable]:
                if row < end:
                    higher[previous], lower[row], previous = row, previous, row
            higher[previous], lower[n] = n, previous
            for row in range(end - 1):
                higher[lower[row]], lower[higher[row]] = higher[row], lower[row]

            anchor, at = x[end - 1], np.uint32(end - 1)  # "Below" is before `at` in the list.
            count, total, count_below, total_below = weights[end - 1], 0.0, 0.0, 0.0
            for row in range(end - 2, -1, -1):
                higher[lower[row]] = lower[higher[row]] = row
                count, total = count + weights[row], total + weights[row] * (x[row] - anchor)
                is_below = x[row] <= x[at]  # Among equal values, earlier rows come first.
                count_below += is_below * weights[row]
                total_below += is_below * weights[row] * (x[row] - anchor)
                mean = total / count
                while lower[at] != n and (
                    2 * count_below > count if about_median else x[lower[at]] - anchor > mean
                ):
                    at = lower[at]
                    count_below -= weights[at]
                    total_below -= weights[at] * (x[at] - anchor)
                while higher[at] != n and (
                    2 * (count_below + weights[at]) < count
                    if about_median
                    else x[at] - anchor < mean
                ):
                    count_below += weights[at]
                    total_below += weights[at] * (x[at] - anchor)
                    at = higher[at]
                center = x[at] - anchor if about_median else mean
                out[place, row] += total - 2 * total_below - center * (count - 2 * count_below)
