"""Density estimates, and the graph of adjacent objects that density linkage runs on.

Object i has a ball of radius r_i: a given one, or the smallest that holds k objects, i included.
With m_i the frequencies in it, ties included, its density f_i is proportional to m_i / r_i^dim.
Two objects are adjacent if either is in the other's ball, and then d* = (1/f_i + 1/f_j) / 2.

Many Euclidean points go to the neighbour search. All else takes O(n²) time, a few rows at once.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from julei.compute import memory, progress
from julei.compute.arrays import Floats, Ints
from julei.compute.duplicates import first_copies
from julei.compute.neighbors import boxtree, search
from julei.hierarchy.merges import TIE_TOLERANCE, Merges
from julei.hierarchy.routes import TIE_RULE_UP_TO
from julei.measure.pairs.rows import rows_among
from julei.measure.space import Space
from julei.text.errors import InputError, check_count, check_number
from julei.text.wording import Phrase

_BYTES_PER_PAIR = 80  # At the peak, while the edges are sorted
_WIDER = 1 + TIE_TOLERANCE


class Ball(NamedTuple):
    neighbors: int  # 0 where the radius is given
    radius: float
    dim: float


class Graph(NamedTuple):
    edges: Merges  # With d* as their values
    sparsity: Floats  # 1/f of each object
    unit: float  # Both are volumes, in this length to the power dim.


class _Balls(NamedTuple):
    radius: Floats
    mass: Floats
    pairs: Ints  # Each adjacent pair once


def ball_for(
    space: Space,
    neighbors: int | None,
    radius: float | None,
    dim: float | None,
    is_hybrid: bool = False,
) -> Ball:
    if (neighbors is None) == (radius is None) and not is_hybrid:
        raise InputError("Density linkage and `trim=` need either `neighbors=` or `radius=`.")
    if radius is not None and not 0 < check_number("radius", radius) < np.inf:
        raise InputError(t"`radius=` must be finite and above 0; got {radius:g}.")
    if neighbors is not None and not 2 <= check_count("neighbors", neighbors) < len(space):
        raise InputError(
            t"`neighbors=` counts the object itself, so it must be at least 2, and below the "
            t"{len(space):,} {Phrase(space.objects.of)}; got {neighbors}."
        )
    return Ball(int(neighbors or 0), float(radius or 0), _dimension_of(space, dim))


def _dimension_of(space: Space, dim: float | None) -> float:
    """By default that of the coordinates, where a constant variable adds none."""
    if dim is not None:
        if not 1 <= check_number("dim", dim) < np.inf:
            raise InputError(t"`dim=` must be finite and at least 1; got {dim:g}.")
        return float(dim)
    if space.coordinates is None:
        return 1.0
    return float(max(1, space.coordinates.located.shape[1] - len(space.constant_variables)))


def volumes(lengths: Floats, dim: float) -> tuple[Floats, float]:
    """Lengths to the power dim, in units of the longest; and that unit."""
    unit = float(lengths.max()) or 1.0
    powers = (lengths / unit) ** dim
    if ((powers < 1e-280) & (lengths > 0)).any():
        raise InputError(
            t"In {dim:g} dimensions the densities differ by more than floating point can hold. "
            t"Give a smaller `dim=`."
        )
    return powers, unit


def graph_of(space: Space, ball: Ball) -> Graph:
    points, weights = space.euclidean_points, space.objects.weights
    if points is not None and space.euclidean == 1 and len(space) > TIE_RULE_UP_TO:
        first = first_copies(points)
        balls = _by_search(points, first, weights, ball)
    else:
        first, balls = np.arange(len(space)), _by_rows(space, ball)
    sizes, unit = volumes(balls.radius, ball.dim)
    sparsity = sizes / balls.mass
    pairs = _with_copies(balls.pairs, first, sparsity)
    return Graph(Merges(pairs, (sparsity[pairs[:, 0]] + sparsity[pairs[:, 1]]) / 2), sparsity, unit)


def distance_rows(space: Space) -> Iterator[tuple[Ints, Floats]]:
    """The square matrix of distances, a few rows at a time."""
    n = len(space)
    every, step = np.arange(n), max(1, 1_000_000 // n)
    rows = rows_among(space.pairs(), every)
    for start in range(0, n, step):
        progress.report(t"Estimating densities", start / n)
        yield every[start : start + step], rows(start, min(n, start + step))


def _by_rows(space: Space, ball: Ball) -> _Balls:
    n, found, count = len(space), [], 0
    radius, mass = np.full(n, ball.radius), np.empty(n)
    for rows, table in distance_rows(space):
        if ball.neighbors:
            radius[rows] = np.partition(table, ball.neighbors - 1)[:, ball.neighbors - 1]
        is_inside = table <= radius[rows, None] * _WIDER
        mass[rows] = is_inside @ space.objects.weights
        i, j = np.nonzero(is_inside)
        # An earlier row has listed the pair already, if its own ball reaches this far.
        is_new = (j > rows[i]) | (table[i, j] > radius[j] * _WIDER)
        found.append(np.column_stack([rows[i], j])[is_new])
        _require_room(count := count + len(found[-1]))
    return _Balls(radius, mass, np.vstack(found))


def _by_search(points: Floats, first: Ints, weights: Floats, ball: Ball) -> _Balls:
    """Search the distinct points. If all listed neighbours lie in a point's ball, list more."""
    distinct = np.flatnonzero(first == np.arange(len(first)))
    n = len(distinct)
    tree, order = boxtree.build(points[distinct], np.full(n, 0.5), np.zeros(n))
    row = distinct[order]
    copies, own_mass = np.bincount(first)[row], np.bincount(first, weights)[row].astype(float)
    squared, mass = np.full(n, ball.radius**2), own_mass.copy()
    queries, length, found = np.arange(n), ball.neighbors or 16, [np.empty((0, 2), np.int64)]
    while len(queries) and n > 1:
        length = min(length, n - 1)
        _require_room(len(queries) * length + sum(map(len, found)))
        if len(found) > 1 or not ball.neighbors:
            limits = np.nextafter(squared[queries] * _WIDER**2, np.inf)
            slot, cost = search.nearest(tree, queries, length, t"Finding neighbours", limits)
        else:
            slot, cost = search.of_all(tree, length, t"Finding neighbours")
            squared = _squared_radii(slot, cost, copies, ball.neighbors)
        reach = squared * _WIDER**2
        is_inside = (cost <= reach[queries, None]) & (slot >= 0)
        is_cut_off = is_inside[:, -1] & (length < n - 1)
        is_inside[is_cut_off] = False
        mass[queries] += np.einsum("ij,ij->i", own_mass[slot], is_inside)
        is_inside &= (slot > queries[:, None]) | (cost > reach[slot])
        own = np.repeat(row[queries], is_inside.sum(axis=1))
        found.append(np.column_stack([own, row[slot[is_inside]]]))
        queries, length = queries[is_cut_off], 3 * length
    slot_of = np.empty(len(first), np.int64)
    slot_of[row] = np.arange(n)
    return _Balls(np.sqrt(squared)[slot_of[first]], mass[slot_of[first]], np.vstack(found))


def _squared_radii(slot: Ints, cost: Floats, copies: Ints, k: int) -> Floats:
    if copies.max() == 1:
        return cost[:, k - 2].copy()
    is_short = copies[:, None] + np.cumsum(copies[slot], axis=1) < k
    return np.where(copies >= k, 0.0, cost[np.arange(len(cost)), is_short.sum(axis=1)])


def _with_copies(pairs: Ints, first: Ints, sparsity: Floats) -> Ints:
    """A copy needs only its cheapest edge: to the densest point adjacent to it, or its original."""
    copies = np.flatnonzero(first != np.arange(len(first)))
    if not len(copies):
        return pairs
    order = np.argsort(sparsity, kind="stable")
    rank = np.argsort(order)
    densest = rank.copy()
    np.minimum.at(densest, pairs, rank[pairs[:, ::-1]])
    return np.vstack([pairs, np.column_stack([order[densest[first[copies]]], copies])])


def _require_room(pairs: int) -> None:
    if not memory.fits(_BYTES_PER_PAIR * pairs):
        raise InputError(
            t"The {pairs:,} or more adjacent pairs would take {_BYTES_PER_PAIR * pairs / 1e9:,.1f} "
            t"GB, and {memory.available() / 1e9:,.1f} GB is free. Lower `radius=` or `neighbors=`."
        )
