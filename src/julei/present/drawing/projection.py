"""Placing the objects in two or three dimensions, to be seen.

Variables are shown as they are if they fit. More are reduced to the principal components of the
space that was clustered, and distances without coordinates to their classical scaling.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from julei.assess.criteria.sampling import at_most, principal_coordinates
from julei.compute.arrays import Floats, Ints
from julei.compute.threads import serial_blas
from julei.data.objects import Objects, for_people, is_unnamed
from julei.measure.space import Space
from julei.partition.centers import WithCenters
from julei.partition.partition import Partition
from julei.partition.sums import moments
from julei.partition.units import Units
from julei.text.tables import shortened, texts
from julei.text.wording import Phrase, heading

_MOST_SCALED = 1000  # Classical scaling takes cubic time.


@dataclass(frozen=True, eq=False)
class Projection:
    space: Space
    positions: Ints  # Of the objects shown, ascending
    points: Floats  # (positions, dimensions)
    titles: list[str]  # Of the axes
    centers: Callable[[Partition], Floats] | None
    is_to_scale: bool = True  # Whether the axes share one unit

    @property
    def caption(self) -> Phrase | None:
        return sample_note(len(self.positions), self.space.objects.represented)


def sample_note(shown: int, whole: int) -> Phrase | None:
    return None if shown == whole else Phrase(t"A sample of {shown:,} of {whole:,}")


def sample_of(n: int, most: int, partitions: Sequence[Partition] = ()) -> Ints:
    """Ascending positions, the same on every run, with a member of each cluster if possible."""
    chosen = at_most(np.arange(n), most)
    for partition in partitions:
        missed = np.setdiff1d(np.arange(partition.k), partition.assigned_at(chosen))[: most // 10]
        firsts = partition.first_positions(1) if len(missed) else []
        chosen = np.concatenate([chosen, *(firsts[cluster] for cluster in missed)])
    return np.sort(chosen)


def is_an_axis(names: pd.Index) -> bool:
    """Whether these names are dates or numbers, such as depths, that only rise or only fall."""
    is_sorted = names.is_monotonic_increasing or names.is_monotonic_decreasing
    return names.dtype.kind in "iufM" and names.is_unique and is_sorted


def marks_along(objects: Objects, positions: Ints) -> list[str]:
    """The names of the objects at these positions if they form an axis, as depths do. Else none."""
    names = objects.shown_names[positions]
    return texts(names) if not is_unnamed(objects.names) and is_an_axis(names) else []


def distances_among(space: Space, positions: Ints) -> Floats:
    """The square matrix among some of the objects."""
    return space.rows_among(positions)(0, len(positions))


def project(partitions: Sequence[Partition], dimensions: int, most: int) -> Projection:
    """Up to `most` of the objects that these partitions divide, in 2 to `dimensions` axes."""
    space = partitions[0].space
    points = space.statistics_points
    if points is None:
        positions = sample_of(len(space), min(most, _MOST_SCALED), partitions)
        return _classical_scaling(space, positions, dimensions)
    assert space.coordinates is not None
    positions, table = sample_of(len(space), most, partitions), space.coordinates.table
    if space.objects.of != "rows" or len(table.variables) > dimensions or table.variables.levels:
        view = _principal_components(space, points, positions, dimensions)
    else:
        titles = shortened(texts(for_people(table.variables.names)))
        values = table.values[positions]
        view = Projection(space, positions, values, titles, _original_centers, is_to_scale=False)
    if len(view.titles) > 1:
        return view
    values, titles = np.column_stack([positions + 1, view.points]), [heading("row"), *view.titles]
    return Projection(space, positions, values, titles, None, is_to_scale=False)


def _original_centers(partition: Partition) -> Floats:
    assert isinstance(partition, WithCenters)
    return partition.centers_in(Units.ORIGINAL)


def _principal_components(
    space: Space, points: Floats, positions: Ints, dimensions: int
) -> Projection:
    weights, shown = space.objects.weights[positions], points[positions]
    if kept := space.axes:  # The points are scores already. Shares are of all the variance.
        mean, axes = np.zeros(kept.count), np.eye(kept.count)[:, :dimensions]
        shares = kept.variances[:dimensions] / kept.eigenvalues.sum()
    else:
        mean = np.average(shown, axis=0, weights=weights)
        centered = (shown - mean) * np.sqrt(weights)[:, None]
        axes, shares = _leading(*_principal_axes(centered), dimensions)

    def centers(partition: Partition) -> Floats:
        assert space.coordinates is not None
        assert isinstance(partition, WithCenters)
        located, metric = partition.located_centers, space.coordinates.embedding.metric
        if metric.traits.angle is not None or space.objects.of != "rows":
            located = moments(points, partition.assigned, space.objects.weights, partition.k).means
        elif space.euclidean:
            located = metric.embed(located, False)
        else:
            located = located * space.statistics_stretch
        return (located - mean) @ axes

    titles = [str(Phrase(t"Principal component {i} ({x:.1%})")) for i, x in enumerate(shares, 1)]
    return Projection(space, positions, (shown - mean) @ axes, titles, centers)


def _principal_axes(centered: Floats) -> tuple[Floats, Floats]:
    """A column per axis, and the sum of squares along each. Uses the smaller Gram matrix."""
    tall = centered if len(centered) > centered.shape[1] else centered.T
    with serial_blas:
        vectors, squares, _ = np.linalg.svd(tall.T @ tall, hermitian=True)
        if tall is not centered:
            vectors = tall @ (vectors / np.sqrt(np.where(squares > 0, squares, 1)))
    return vectors, squares


def _classical_scaling(space: Space, positions: Ints, dimensions: int) -> Projection:
    with serial_blas:
        variances, coordinates = principal_coordinates(distances_among(space, positions), space)
    points, shares = _leading(coordinates, variances.clip(0), dimensions)

    def centers(partition: Partition) -> Floats:
        labels, weights = partition.assigned[positions], space.objects.weights[positions]
        with np.errstate(invalid="ignore"):  # A cluster may have no member in the sample.
            return moments(points, labels, weights, partition.k).means

    titles = [str(Phrase(t"Principal coordinate {i} ({x:.1%})")) for i, x in enumerate(shares, 1)]
    return Projection(space, positions, points, titles, centers)


def _leading(vectors: Floats, variances: Floats, dimensions: int) -> tuple[Floats, Floats]:
    """The first columns, each with its largest entry positive, and their shares of the variance."""
    shares = variances / (variances.sum() or 1)
    count = min(dimensions, int((shares > 1e-12).sum()))
    vectors, lacking = vectors[:, :count], max(0, 2 - count)
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    vectors = np.ascontiguousarray(np.pad(vectors, [(0, 0), (0, lacking)]))
    return vectors, np.pad(shares[:count], (0, lacking))
