"""The dissimilarities among a set of objects, from points or from a matrix, behind one kernel."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, transposed
from julei.compute.kernel import inner
from julei.measure.pairs.formulas import (
    PLAIN_SQUARES,
    SQUARE,
    Formula,
    measure,
    raise_to,
)


class Pairs(NamedTuple):
    n: int
    formula: Formula
    rows: Floats  # (n, v)
    columns: Floats  # (v, n)
    given: Floats  # A condensed matrix, in which case there are no variables


def among(points: Floats, formula: Formula) -> Pairs:
    return Pairs(len(points), formula, points, transposed(points), np.empty(0))


def listed_in(condensed: Floats, n: int, exponent: float = 1.0) -> Pairs:
    formula = PLAIN_SQUARES._replace(exponent=exponent)
    return Pairs(n, formula, np.empty((n, 0)), np.empty((0, n)), condensed)


def cost_of(pairs: Pairs) -> int:
    """About how many steps one dissimilarity takes."""
    return 2 + len(pairs.columns) * (1 if pairs.formula.kind == SQUARE else 3)


@inner
def condensed_place(n: int, earlier: int, later: int) -> np.uint64:
    return np.uint64(((earlier * (2 * n - earlier - 3)) >> 1) + later - 1)


@inner
def read_pairs(pairs: Pairs, i: int, start: int, out: Floats, scratch: Floats) -> None:
    """Fill `out`, at most a TILE long, from object i to the objects from `start` on.

    These must lie all before i or all after it.
    """
    if len(pairs.columns):
        measure(pairs.formula, pairs.rows[i], pairs.columns, start, out, scratch)
        return
    if start > i:
        run = pairs.given[condensed_place(pairs.n, i, start) :]
        for j in range(len(out)):
            out[j] = run[j]
    else:
        for j in range(len(out)):
            out[j] = pairs.given[condensed_place(pairs.n, start + j, i)]
    raise_to(pairs.formula.exponent, out)
