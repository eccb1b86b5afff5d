"""Choosing the algorithm for a linkage and a space. All give the same tree, up to ties."""

from collections.abc import Callable
from functools import partial

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats
from julei.compute.duplicates import first_copies
from julei.compute.kernel import kernel
from julei.hierarchy.centers import far_groups, without_matrix
from julei.hierarchy.linkage import WARD, Linkage
from julei.hierarchy.matrix import adjacent, generic
from julei.hierarchy.merges import TIE_TOLERANCE, Merges, Outcome, joined, renamed
from julei.hierarchy.single import boruvka, prim, slink
from julei.measure.pairs.triangle import triangle
from julei.measure.space import WITHOUT_MATRIX, Space
from julei.text.errors import InputError
from julei.text.wording import Phrase

TIE_RULE_UP_TO = 2000  # So many objects merge on a matrix, which SAS's tie rule needs.


def merges(space: Space, linkage: Linkage) -> Outcome:
    """All merges, in the order of the textbook's algorithm, with their heights as values."""
    is_large = len(space) > TIE_RULE_UP_TO
    if linkage.name == "single" and is_large:
        return Outcome(_single(space))
    if linkage.name == "single" and len(space) > 500:
        edges = spanning_edges(space)
        if (edges.values[1:] > edges.values[:-1] * (1 + 4 * TIE_TOLERANCE)).all():  # None tie.
            return Outcome(edges, np.zeros(len(space) - 1, np.bool_))
    if is_large and (found := _from_centers(space, linkage)):
        return Outcome(found)
    weights = space.objects.weights
    found, ties = generic.merges(first_matrix(space, linkage), weights, linkage.recurrence)
    return Outcome(_as_heights(_leveled(found, linkage), linkage.squared), ties)


def _from_centers(space: Space, linkage: Linkage) -> Merges | None:
    """The merges of Euclidean points, or None if the linkage needs the whole matrix."""
    power = space.euclidean * (2 if _needs_squaring(space, linkage) else 1)
    points, geometry = space.euclidean_points, without_matrix.geometry_of(linkage, power)
    if points is None or geometry is None:
        return None
    merge = partial(without_matrix.merges, linkage=linkage, geometry=geometry)
    precisely = partial(far_groups.merges, merge=merge, geometry=geometry)
    found = _leveled(_without_copies(points, space.objects.weights, precisely), linkage)
    return _as_heights(found, space.euclidean != 2 or (linkage.is_geometric and linkage.squared))


def _leveled(found: Merges, linkage: Linkage) -> Merges:
    """Under a monotone linkage, raise any merge that rounding put below an earlier one."""
    if linkage.is_monotone:
        np.maximum.accumulate(found.values, out=found.values)
    return found


def merges_of_neighbors(space: Space, linkage: Linkage) -> Outcome:
    """As `merges`, where only neighbouring runs of rows may merge."""
    points, matrix = space.euclidean_points, np.empty(0)
    if points is None or linkage.name != "ward" or not linkage.squared:
        points, matrix = np.empty((len(space), 0)), first_matrix(space, linkage)
    found, ties = adjacent.merges(points, matrix, space.objects.weights, linkage.recurrence)
    return Outcome(_as_heights(found, linkage.squared), ties)


def _single(space: Space) -> Merges:
    if space.condensed is not None and space.euclidean_points is None:
        return slink.merges(space.condensed, len(space)) or spanning_edges(space)
    return spanning_edges(space)


def spanning_edges(space: Space) -> Merges:
    """The edges of a minimum spanning tree, shortest first, with their lengths."""
    points = space.euclidean_points
    if points is None or len(space) <= TIE_RULE_UP_TO:
        return prim.edges(space.pairs())
    edges = _without_copies(points, space.objects.weights, lambda rows, _: boruvka.edges(rows))
    return _as_heights(edges, space.euclidean != 2)


def _without_copies(
    points: Floats, weights: Floats, merge: Callable[[Floats, Floats], Merges]
) -> Merges:
    """Merge equal rows first, at height 0: a search would find them one at a time."""
    first = first_copies(points)
    is_copy = first != np.arange(len(first))
    if not is_copy.any():
        return merge(points, weights)
    copies, distinct = np.flatnonzero(is_copy), np.flatnonzero(~is_copy)
    zeros = Merges(np.column_stack([first[copies], copies]), np.zeros(len(copies)))
    if len(distinct) == 1:
        return zeros
    totals = np.bincount(first, weights)[distinct].astype(float)
    return joined(zeros, renamed(merge(points[distinct], totals), distinct))


def _needs_squaring(space: Space, linkage: Linkage) -> bool:
    """Ward, centroid and median do not square what is squared already."""
    return linkage.squared and not (linkage.is_geometric and space.euclidean == 2)


def first_matrix(space: Space, linkage: Linkage) -> Floats:
    name, weights = Phrase(linkage.name), space.objects.weights
    memory.require_matrix(len(space), 4, t"The matrix for {name} linkage", WITHOUT_MATRIX)
    matrix = triangle(space.pairs(_needs_squaring(space, linkage)))
    if linkage.recurrence.rule == WARD and space.objects.freq is not None:
        _weigh_for_ward(matrix, weights)
    return matrix


@kernel
def _weigh_for_ward(matrix: Floats, weights: Floats) -> None:
    """Give each pair the dissimilarity that it has once the copies of each row have merged."""
    place = 0
    for i in range(len(weights)):
        for j in range(i + 1, len(weights)):
            matrix[place] *= 2 * weights[i] * weights[j] / (weights[i] + weights[j])
            place += 1


def _as_heights(found: Merges, take_roots: bool) -> Merges:
    if not take_roots:
        return found
    if found.values.min() < -1e-12 * found.values.max():
        raise InputError(
            "A squared dissimilarity turns negative as the clusters merge, so it has no root: the "
            "linkage does not suit these distances. Use another, or `squared=False`."
        )
    return Merges(found.pairs, np.sqrt(found.values.clip(0)))
