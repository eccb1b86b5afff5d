"""Every dissimilarity formula, once, as a kernel from one point to a run of others.

Points are stored variable by variable, so each loop over points vectorises. What is particular to a
metric, such as whitening or making rows unit vectors, has been done to the points by `metrics`.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.kernel import inner
from julei.compute.squares import squared_distances

TILE = 256  # The most points that `measure` takes at once

# The terms that are added up over the variables, and then the formulas with a loop of their own.
SQUARE, ABSOLUTE, LARGEST, RELATIVE, MISMATCH, ASYMMETRIC, GAUSSIAN, PRODUCT = range(8)
MINKOWSKI, ANGLE, SHARES, ROOT_SHARES = range(8, 12)

# What to make of an angle's cosine c.
SIGNED, UNSIGNED, SINE = range(3)


class Formula(NamedTuple):
    """Of `terms`, `p` and `angle`, those that its loop does not read are None."""

    kind: int
    terms: Ints | None  # (v,): the term of each variable; they differ under Gower's
    weights: Floats  # (v,)
    averaged: bool = False  # The weighted mean of the terms, rather than their sum
    has_gaps: bool = False
    p: float | None = None
    angle: int | None = None
    centered: bool = False  # The angle is a correlation.
    exponent: float = 1.0  # ½, 1 or 2, applied last
    has_directions: bool = False  # The points are complete, and of length √½.


PLAIN_SQUARES = Formula(SQUARE, None, np.empty(0))


def new_scratch(v: int) -> Floats:
    return np.empty((6, max(TILE, v)))


@inner
def measure(
    formula: Formula, point: Floats, columns: Floats, start: int, out: Floats, scratch: Floats
) -> None:
    """Fill `out`, at most a TILE long, with the dissimilarities to the points from `start` on."""
    _measure(formula.terms, formula.p, formula.angle, formula, point, columns, start, out, scratch)


@inner
def _measure(
    terms: Ints | None,
    p: float | None,
    angle: int | None,
    formula: Formula,
    point: Floats,
    columns: Floats,
    start: int,
    out: Floats,
    scratch: Floats,
) -> None:
    """Numba leaves out a branch on an argument that is None, so only one loop is compiled."""
    if angle is not None:
        _angles(formula, point, columns, start, out, scratch)
    elif p is not None:
        _minkowski(p, formula.weights, point, columns, start, out, scratch)
    elif terms is not None:
        if formula.kind >= SHARES:
            _shares(formula, point, columns, start, out, scratch[0])
        else:
            _sum_terms(formula, terms, point, columns, start, out, scratch[0], scratch[1])
    else:
        squared_distances(point, columns, start, len(out), out)
    raise_to(formula.exponent, out)


@inner
def raise_to(exponent: float, values: Floats) -> None:
    if exponent == 0.5:
        for j in range(len(values)):
            values[j] = math.sqrt(values[j])
    elif exponent == 2:
        for j in range(len(values)):
            values[j] *= values[j]


@inner
def _fill(values: Floats, count: int, value: float) -> None:
    for j in range(count):
        values[j] = value


@inner
def _add_terms(term: int, x: float, ys: Floats, weight: float, out: Floats) -> None:
    """Add one variable's terms."""
    if term == SQUARE:
        for j in range(len(ys)):
            out[j] += (x - ys[j]) * (x - ys[j])
    elif term == ABSOLUTE:
        for j in range(len(ys)):
            out[j] += weight * abs(x - ys[j])
    elif term == LARGEST:
        for j in range(len(ys)):
            gap = weight * abs(x - ys[j])  # Adding 0 keeps the compiler from a slow masked store.
            out[j] = (gap if gap > out[j] else out[j]) + 0.0
    elif term == RELATIVE:
        for j in range(len(ys)):  # The floor makes 0/0 come to 0.
            out[j] += weight * (abs(x - ys[j]) / max(abs(x) + abs(ys[j]), 5e-324))
    elif term == GAUSSIAN:
        for j in range(len(ys)):
            out[j] += weight * (1 - math.exp(-0.75 * (x - ys[j]) * (x - ys[j])))
    elif term == PRODUCT:
        for j in range(len(ys)):
            out[j] -= weight * (x * ys[j])
    else:
        for j in range(len(ys)):
            out[j] += weight if x != ys[j] else 0.0


@inner
def _sum_terms(
    formula: Formula,
    kinds: Ints,
    point: Floats,
    columns: Floats,
    start: int,
    out: Floats,
    terms: Floats,
    counted: Floats,
) -> None:
    """Sum over the variables that count for each pair, then average or make up for the others.

    A variable does not count where it is missing, nor where it is asymmetric and both have 0.
    """
    count, always, everything = len(out), 0.0, 0.0
    _fill(out, count, 0.0)
    if formula.averaged or formula.has_gaps:
        _fill(counted, count, 0.0)
    for variable in range(len(point)):
        x, ys = point[variable], columns[variable, start : start + count]
        term, weight = kinds[variable], formula.weights[variable]
        everything += weight
        if math.isnan(x):
            continue
        if formula.has_gaps and term != LARGEST:
            _fill(terms, count, 0.0)
            _add_terms(term, x, ys, weight, terms)
            for j in range(count):
                out[j] += 0.0 if math.isnan(ys[j]) else terms[j]
        else:
            _add_terms(term, x, ys, weight, out)
        if term == ASYMMETRIC and x == 0:
            for j in range(count):  # Two zeros get a tiny weight, so that 0/0 comes to 0.
                counted[j] += weight if abs(ys[j]) > 0 else (1e-300 if ys[j] == 0 else 0.0)
        elif formula.has_gaps:
            for j in range(count):
                counted[j] += 0.0 if math.isnan(ys[j]) else weight
        else:
            always += weight
    if formula.averaged or formula.has_gaps:
        for j in range(count):
            present = counted[j] + always
            if present == 0:
                out[j] = np.nan
            elif formula.averaged:
                out[j] /= present
            elif formula.kind != LARGEST:
                out[j] *= everything / present


@inner
def _minkowski(
    p: float,
    weights: Floats,
    point: Floats,
    columns: Floats,
    start: int,
    out: Floats,
    scratch: Floats,
) -> None:
    """(Σ|x - y|^p)^(1/p), in units of the largest difference so that no power overflows."""
    count = len(out)
    largest, gaps, powers, counted = scratch[0], scratch[1, :count], scratch[2, :count], scratch[3]
    _fill(out, count, 0.0)
    _fill(largest, count, 1e-300)
    _fill(counted, count, 0.0)
    everything = 0.0
    for variable in range(len(point)):
        everything += weights[variable]
        _add_terms(LARGEST, point[variable], columns[variable, start : start + count], 1.0, largest)
    for variable in range(len(point)):
        x, ys = point[variable], columns[variable, start : start + count]
        for j in range(count):
            gaps[j] = abs(x - ys[j]) / largest[j]
            counted[j] += 0.0 if math.isnan(gaps[j]) else weights[variable]
        powers_of(gaps, p, powers)
        for j in range(count):
            out[j] += powers[j] if powers[j] > 0 else 0.0
    for j in range(count):
        out[j] = largest[j] * (out[j] * everything / counted[j]) ** (1 / p)


@inner
def powers_of(bases: Floats, p: float, out: Floats) -> None:
    """bases^p, for bases from 0 up. Multiples of ¼ take roots and products, which vectorise."""
    if (4 * p) % 1 or p > 16:
        for j in range(len(bases)):
            out[j] = math.exp(p * math.log(bases[j])) if bases[j] > 0 else 0.0
        return
    _fill(out, len(bases), 1.0)
    for quarters in (1, 2):
        if int(4 * p) & quarters:
            for j in range(len(bases)):
                out[j] *= bases[j]
        if int(4 * p) & (2 * quarters - 1):
            raise_to(0.5, out)
    for _ in range(int(p)):
        for j in range(len(bases)):
            out[j] *= bases[j]


@inner
def _angles(
    formula: Formula, point: Floats, columns: Floats, start: int, out: Floats, scratch: Floats
) -> None:
    """For vectors of length √½, ‖x - y‖² = 1 - c and ‖x + y‖² = 1 + c, with no cancellation."""
    count, opposite = len(out), scratch[0]
    if formula.has_gaps:
        _shared_cosines(formula, point, columns, start, out, scratch)
        for j in range(count):
            out[j], opposite[j] = 1 - out[j], 1 + out[j]
    else:
        squared_distances(point, columns, start, count, out)
        is_obtuse = False
        for j in range(count):
            is_obtuse |= out[j] > 1.5
        if is_obtuse:  # Otherwise 2 - (1 - c) loses no more than a bit or two.
            mirrored = scratch[1, : len(point)]
            for variable in range(len(point)):
                mirrored[variable] = -point[variable]
            squared_distances(mirrored, columns, start, count, opposite)
        for j in range(count):
            opposite[j] = (opposite[j] if out[j] > 1.5 else 2 - out[j]) + 0.0
    if formula.angle == UNSIGNED:
        for j in range(count):
            out[j] = min(out[j], opposite[j])
    elif formula.angle == SINE:
        for j in range(count):
            out[j] *= opposite[j]


@inner
def _shared_cosines(
    formula: Formula, point: Floats, columns: Floats, start: int, out: Floats, scratch: Floats
) -> None:
    """The cosine or correlation over the variables that both points have; NaN if it has none."""
    count = len(out)
    for row in range(len(scratch)):
        _fill(scratch[row], count, 0.0)
    total, mean_x, mean_y = scratch[0], scratch[1], scratch[2]
    xx, yy, xy = scratch[3], scratch[4], scratch[5]
    if formula.centered:
        for variable in range(len(point)):
            x, ys = point[variable], columns[variable, start : start + count]
            weight = formula.weights[variable]
            if math.isnan(x) or weight == 0:
                continue
            for j in range(count):
                present = weight * (ys[j] == ys[j])
                total[j] += present
                mean_x[j] += present * x
                mean_y[j] += present * _or_zero(ys[j])
        for j in range(count):
            mean_x[j], mean_y[j] = mean_x[j] / total[j], mean_y[j] / total[j]
    for variable in range(len(point)):
        x, ys = point[variable], columns[variable, start : start + count]
        weight = formula.weights[variable]
        if math.isnan(x) or weight == 0:
            continue
        for j in range(count):
            a, b = (x - mean_x[j]) * (ys[j] == ys[j]), _or_zero(ys[j] - mean_y[j])
            xx[j] += weight * (a * a)
            yy[j] += weight * (b * b)
            xy[j] += weight * (a * b)
    for j in range(count):  # Equal values seem to vary by as much as their mean was rounded.
        rounding = total[j] * (2e-16 * len(point)) ** 2
        varies = xx[j] > rounding * mean_x[j] ** 2 and yy[j] > rounding * mean_y[j] ** 2
        cosine = max(-1.0, min(1.0, xy[j] / math.sqrt(xx[j] * yy[j])))
        out[j] = cosine if varies and xx[j] * yy[j] > 0 else np.nan


@inner
def _or_zero(value: float) -> float:
    return value if value == value else 0.0


@inner
def _shares(
    formula: Formula, point: Floats, columns: Floats, start: int, out: Floats, whole: Floats
) -> None:
    """1 - Σ min(x, y) / Σ mean(x, y), with the arithmetic or the geometric mean."""
    count = len(out)
    _fill(out, count, 0.0)
    _fill(whole, count, 0.0)
    for variable in range(len(point)):
        x, ys = point[variable], columns[variable, start : start + count]
        weight = formula.weights[variable]
        for j in range(count):
            if not math.isnan(x + ys[j]):
                out[j] += weight * min(x, ys[j])
                whole[j] += weight * (
                    (x + ys[j]) / 2 if formula.kind == SHARES else math.sqrt(x * ys[j])
                )
    for j in range(count):
        out[j] = max(0.0, 1 - out[j] / whole[j]) if whole[j] else 1.0
