"""Whole rows of the distance matrix, a few at a time, for work that must not hold it all."""

from collections.abc import Callable

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.data.matrix import row_starts
from julei.measure.pairs.formulas import ANGLE, new_scratch
from julei.measure.pairs.pairs import Pairs, among
from julei.measure.pairs.targets import fill_table, to_targets


def rows_among(pairs: Pairs, objects: Ints) -> Callable[[int, int], Floats]:
    """A function that gives the rows `first` to `last` of the square matrix of these objects."""
    chosen, starts = among(pairs.rows[objects], pairs.formula), row_starts(pairs.n)

    def rows(first: int, last: int) -> Floats:
        out = np.zeros((last - first, len(objects)))
        if len(pairs.columns):
            points, scratch = chosen.rows[first:last], new_scratch(len(chosen.columns))
            fill_table(pairs.formula, points, chosen.columns, out, scratch, 0, len(points))
        elif len(pairs.given):
            earlier, later = (
                way.outer(objects[first:last], objects) for way in (np.minimum, np.maximum)
            )
            out = pairs.given[starts[earlier] + later - earlier - 1] ** pairs.formula.exponent
        np.fill_diagonal(out[:, first:], 0.0)
        return out

    return rows


def largest(pairs: Pairs, is_metric: bool, enough: float = np.inf) -> float:
    """The largest dissimilarity between two points, or the first found above `enough`.

    Under the triangle inequality, two points are no farther apart than their radii about the mean
    add up to, which leaves few pairs to measure.
    """
    points, formula, radii = pairs.rows, pairs.formula, np.full(pairs.n, np.inf)
    if is_metric and not formula.has_gaps:
        radii = to_targets(points.mean(axis=0, keepdims=True), points, formula)[0] * (1 + 1e-9)
    order = np.argsort(-radii, kind="stable")
    points, radii = points[order], radii[order]
    most, first = -np.inf, 0
    while most <= enough and first < (reach := int((radii > most - radii[first]).sum())) - 1:
        progress.report(t"Finding the farthest pair", first / reach)
        last = min(reach - 1, first + max(min(first, 64), 100_000 // (reach - first), 1))
        table = to_targets(points[first:last], points[first:reach], formula)
        np.fill_diagonal(table, -np.inf)
        most, first = max(most, table.max()), last
    return most


def first_unmeasured(pairs: Pairs) -> tuple[int, int] | None:
    """Two points between which missing values leave no dissimilarity, if there are such."""
    formula, rows = pairs.formula, pairs.rows
    suspects = np.arange(pairs.n)
    if formula.kind != ANGLE:  # An angle needs the shared values to vary, so any pair may fail.
        counts = ~np.isnan(rows) & (formula.weights > 0)
        # Two points that each have over half of the variables share one.
        suspects = np.flatnonzero(2 * counts.sum(axis=1) <= counts.any(axis=0).sum())
    step = max(1, min(2_000_000 // pairs.n, pairs.n // 8))
    for start in range(0, len(suspects), step):
        some = suspects[start : start + step]
        others = np.arange(start if len(suspects) == pairs.n else 0, pairs.n)
        unknown = np.isnan(to_targets(rows[some], rows[others[0] :], formula))
        if len(found := np.argwhere(unknown & (some[:, None] != others))):
            i, j = found[0]
            return min(some[i], others[j]), max(some[i], others[j])
    return None
