"""The divisive algorithm of SAS's PROC VARCLUS.

Split the cluster that its component explains worst, along its first two eigenvectors after a
quartimax rotation. Then *reassign* each variable to the component that it correlates with most.
Then *search*: move single variables wherever that raises the variation explained.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.variables.components import BATCH, Component

Level = tuple[Component, ...]

_ROUNDING = 1e-10


class Criteria(NamedTuple):
    max_k: int
    max_eigen: float  # Split while a second eigenvalue is above this,
    proportion: float  # or a component explains less of its cluster than this.


class Passes(NamedTuple):
    """The most passes over the variables after each split."""

    reassigning: int
    search: float


def levels(
    matrix: Floats, criteria: Criteria, passes: Passes, centroid: bool, hierarchy: bool
) -> Iterator[Level]:
    """The clusters for k = 1, 2, ..., in SAS's order: a split adds its second half at the end."""
    clusters = [Component(matrix, np.arange(len(matrix)), centroid)]
    yield tuple(clusters)
    while len(clusters) < criteria.max_k and (worst := _worst(clusters, criteria)) is not None:
        progress.report(t"Splitting, {len(clusters):,} clusters so far")
        clusters[worst], new = _halves(clusters[worst])
        clusters.append(new)
        places = [worst, len(clusters) - 1] if hierarchy else list(range(len(clusters)))
        improved = _reassigned([clusters[place] for place in places], passes.reassigning)
        improved = _searched(improved, passes.search)
        for place, cluster in zip(places, improved, strict=True):
            clusters[place] = cluster
        yield tuple(clusters)


def _worst(clusters: list[Component], criteria: Criteria) -> int | None:
    seconds = np.nan_to_num([cluster.second_eigenvalue for cluster in clusters])
    if seconds.max() > criteria.max_eigen + _ROUNDING * clusters[seconds.argmax()].variation:
        return int(seconds.argmax())
    shares = np.array([cluster.share for cluster in clusters])
    return int(shares.argmin()) if shares.min() < criteria.proportion - _ROUNDING else None


def _halves(cluster: Component) -> tuple[Component, Component]:
    values, vectors = cluster.eigen
    plane = vectors[:, 0] + 1j * vectors[:, 1]
    angle = np.angle((plane**4).sum()) / 4
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    fit = (vectors[:, :2] * values[:2] @ axes) ** 2 / (values[:2] @ axes**2)
    preference = fit[:, 1] - fit[:, 0]
    leaves = preference > 0
    leaves[preference.argmin()] = False  # Neither half is empty.
    leaves[len(preference) - 1 - preference[::-1].argmax()] = True
    return _with(cluster, cluster.members[~leaves]), _with(cluster, cluster.members[leaves])


def _with(cluster: Component, members: Ints) -> Component:
    if np.array_equal(members, cluster.members):
        return cluster
    return Component(cluster.matrix, members, cluster.centroid)


def labels_of(clusters: list[Component] | Level) -> Ints:
    """Each variable's place among these clusters, or -1."""
    labels = np.full(len(clusters[0].matrix), -1)
    for place, cluster in enumerate(clusters):
        labels[cluster.members] = place
    return labels


def _reassigned(clusters: list[Component], passes: int) -> list[Component]:
    for _ in range(passes):
        labels = labels_of(clusters)
        fit = np.array([cluster.structure**2 for cluster in clusters])
        gains = fit.max(axis=0) > fit[labels, np.arange(len(labels))] + _ROUNDING
        moved = np.where(gains & (labels >= 0), fit.argmax(axis=0), labels)
        if (moved == labels).all() or not np.isin(np.arange(len(clusters)), moved).all():
            break
        clusters = [
            _with(each, np.flatnonzero(moved == place)) for place, each in enumerate(clusters)
        ]
    return clusters


def _searched(clusters: list[Component], passes: float) -> list[Component]:
    """Pass over the variables until no single move helps, or the passes are used up."""
    labels, start = labels_of(clusters), 0
    least_gain = _ROUNDING * clusters[0].matrix.trace()
    while passes:
        if (move := _next_move(clusters, labels, start, least_gain)) is None:
            if not start:
                break
            passes, start = passes - 1, 0
            continue
        variable, new = move
        old = labels[variable]
        labels[variable], start = new, variable + 1
        for place in (old, new):
            clusters[place] = _with(clusters[place], np.flatnonzero(labels == place))
    return clusters


def _next_move(
    clusters: list[Component], labels: Ints, start: int, least_gain: float
) -> tuple[int, int] | None:
    """The first variable from `start` on that adds more to another cluster, and that cluster."""
    for first in range(start - start % BATCH, len(labels), BATCH):
        own, gain = labels[first : first + BATCH], np.array([c.gains(first) for c in clusters])
        moves = gain.max(axis=0) > gain[own, np.arange(len(own))] + least_gain
        for place in np.flatnonzero(moves & (own >= 0)).tolist():
            if first + place >= start:
                return first + place, int(gain[:, place].argmax())
    return None
