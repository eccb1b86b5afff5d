"""Choosing the algorithm for a linkage and a space. Every route gives the same tree."""

from collections.abc import Callable
from functools import partial

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats
from julei.compute.duplicates import first_copies
from julei.compute.kernel import kernel
from julei.hierarchy.centers import driver as centers
from julei.hierarchy.centers import recenter
from julei.hierarchy.linkage import WARD, Linkage
from julei.hierarchy.matrix import adjacent, generic
from julei.hierarchy.merges import Merges, Outcome, joined, renamed
from julei.hierarchy.single import boruvka, prim, slink, tied_edges
from julei.measure.pairs.triangle import triangle
from julei.measure.space import WITHOUT_MATRIX, Space
from julei.text.errors import InputError

TIE_RULE_UP_TO = 2000  # Objects. SAS's rule needs true order, and so the matrix.


def merges(space: Space, linkage: Linkage) -> Outcome:
    """All merges in true order, with their heights as values."""
    squares = _needs_squaring(space, linkage)
    points = space.euclidean_points
    if linkage.name == "single" and len(space) > TIE_RULE_UP_TO:
        return Outcome(_single(space))
    if linkage.name == "single" and len(space) > 500:
        outcome = tied_edges.merges(space.pairs(), spanning_edges(space))
        if outcome is not None:
            return outcome
    if len(space) > TIE_RULE_UP_TO:
        geometry = centers.geometry_of(linkage, space.euclidean * (2 if squares else 1))
        if points is not None and geometry is not None:
            merge = partial(centers.merges, linkage=linkage, geometry=geometry)
            found = _without_copies(
                points,
                space.objects.weights,
                partial(recenter.merges, merge=merge, geometry=geometry),
            )
            if linkage.is_monotone:
                np.maximum.accumulate(found.values, out=found.values)
            in_squares = space.euclidean == 2 and not (linkage.is_geometric and linkage.squared)
            return Outcome(found if in_squares else _rooted(found))
    found, ties = generic.merges(
        _triangle(space, linkage), space.objects.weights, linkage.recurrence
    )
    if linkage.is_monotone:  # Among ties, a later merge may be lower by rounding.
        np.maximum.accumulate(found.values, out=found.values)
    return Outcome(_rooted(found) if linkage.squared else found, ties)


def merges_of_neighbors(space: Space, linkage: Linkage) -> Outcome:
    """As `merges`, where only neighbouring runs of rows may merge."""
    points, triangle = space.euclidean_points, np.empty(0)
    if points is None or linkage.name != "ward" or not linkage.squared:
        points, triangle = np.empty((len(space), 0)), _triangle(space, linkage)
    found, ties = adjacent.merges(points, triangle, space.objects.weights, linkage.recurrence)
    return Outcome(_rooted(found) if linkage.squared else found, ties)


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
    return edges if space.euclidean == 2 else _rooted(edges)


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
    return joined(
        zeros,
        renamed(
            merge(points[distinct], np.bincount(first, weights)[distinct].astype(float)), distinct
        ),
    )


def _needs_squaring(space: Space, linkage: Linkage) -> bool:
    """Ward, centroid and median do not square what is squared already."""
    return linkage.squared and not (linkage.is_geometric and space.euclidean == 2)


def _triangle(space: Space, linkage: Linkage) -> Floats:
    memory.require_matrix(len(space), 4, f"The matrix for {linkage.name} linkage", WITHOUT_MATRIX)
    triangle, weights = (
        triangle(space.pairs(_needs_squaring(space, linkage))),
        space.objects.weights,
    )
    if linkage.recurrence.rule == WARD and space.objects.freq is not None:
        _weigh_for_ward.sized(len(triangle))(triangle, weights)
    return triangle


@kernel
def _weigh_for_ward(triangle: Floats, weights: Floats) -> None:
    """Give each pair the dissimilarity that it has once the copies of each row have merged."""
    place = 0
    for i in range(len(weights)):
        for j in range(i + 1, len(weights)):
            triangle[place] *= 2 * weights[i] * weights[j] / (weights[i] + weights[j])
            place += 1


def _rooted(found: Merges) -> Merges:
    if found.values.min() < -1e-12 * found.values.max():
        raise InputError(
            "A squared dissimilarity turns negative as the clusters merge, so it has no root: the "
            "linkage does not suit these distances. Use another, or `squared=False`."
        )
    return Merges(found.pairs, np.sqrt(found.values.clip(0)))
