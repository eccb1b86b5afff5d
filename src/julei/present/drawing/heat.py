"""What a heatmap shows, for the figure and the report alike."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.data.objects import is_unnamed
from julei.data.table import Table
from julei.hierarchy.tree.tree import Tree
from julei.measure.distances import Distances
from julei.measure.similarities import Similarities
from julei.partition.partition import Partition
from julei.partition.representatives import correlations_among
from julei.partition.sums import moments
from julei.present.analysis import Analysis
from julei.present.drawing.branches import leaf_order
from julei.present.drawing.projection import distances_among, sample_note, sample_of
from julei.present.traits import Standard, table_of_rows
from julei.text.tables import shortened, texts
from julei.text.wording import Phrase

_MOST_BANDS, MOST_NAMED = 500, 60

type _Source = Tree | Partition | Distances | Similarities


class Heat(NamedTuple):
    values: Floats  # A row per object, or per band of averaged rows
    clusters: Ints | None  # Of each row, if the result has clusters
    names: list[str]  # Of the rows; empty if they are too many
    variables: list[str] | None  # None for a square matrix, whose columns are its rows
    scale: Phrase
    is_signed: bool
    notes: list[Phrase | None]


def color_limit(values: Floats) -> float:
    """Where the colours of signed values end. It is capped, so an outlier cannot widen it."""
    largest = np.nanmax(np.abs(values))
    return float(min(largest, 3 * np.nanquantile(np.abs(values), 0.9)) or largest or 1)


def heat_of(analysis: Analysis) -> Heat:
    """Standard scores or a square matrix, in the order of the tree, sequence or clusters."""
    partition, by_tree = analysis.grouping, None
    source: _Source
    match analysis.result:
        case Tree() as tree:
            source, by_tree = tree.preclusters or tree, leaf_order(tree)
        case Distances() | Similarities():
            source = analysis.result
        case _:
            source = partition = analysis.grouped(t"A heatmap")
    objects = source.objects if isinstance(source, Similarities) else source.space.objects
    labels = partition.assigned if partition else np.full(len(objects), -1)
    order = np.argsort(labels, kind="stable") if by_tree is None else by_tree
    order = np.arange(len(labels)) if analysis.is_sequence else order
    if numeric := _numeric_rows(source):
        table, standard = numeric
        starts = _band_starts(labels[order])
        means = averaged(table.values, order, starts)
        values, across = standard.scores(means), standard.names
        order = order[starts]
        scale, is_signed = Phrase("Standard score"), True
        rows = np.ceil(len(objects) / len(order))
        detail = Phrase(t"Each band is the mean of about {rows:,.0f} rows") if rows > 1 else None
    else:
        order = order[sample_of(len(order), _MOST_BANDS)]
        values, scale = _matrix(source, order)
        across, is_signed = None, bool(np.nanmin(values) < 0)
        detail = sample_note(len(order), len(objects))
    is_named = len(order) <= MOST_NAMED
    names = shortened(texts(objects.shown_names[order])) if is_named else []
    notes = [sample_note(len(objects), objects.represented), detail]
    if not (is_named or detail or is_unnamed(objects.names)):
        notes.append(Phrase("Too many to name"))
    clusters = labels[order] if partition else None
    return Heat(values, clusters, names, across, scale, is_signed, notes)


def _numeric_rows(source: _Source) -> tuple[Table, Standard] | None:
    """The clustered table and its standardisation, if it has a numeric variable."""
    if isinstance(source, Distances | Similarities) or not (table := table_of_rows(source)):
        return None
    standard = Standard.of(source.space)
    return (table, standard) if standard.names else None


def _band_starts(labels: Ints) -> Ints:
    """Where each band of averaged rows starts. None spans two clusters, unless they are many."""
    count = min(len(labels), _MOST_BANDS)
    even = -(-np.arange(count) * len(labels) // count)
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    return even if len(changes) > _MOST_BANDS else np.union1d(even, changes)


def averaged(values: Floats, order: Ints, starts: Ints) -> Floats:
    bands = np.empty_like(order)
    for band, rows in enumerate(np.split(order, starts[1:])):
        bands[rows] = band
    with np.errstate(invalid="ignore"):  # A band may lack a variable altogether.
        return moments(values, bands, np.ones(len(bands)), len(starts)).means


def _matrix(source: _Source, order: Ints) -> tuple[Floats, Phrase]:
    if isinstance(source, Similarities):
        return source.values[np.ix_(order, order)], Phrase("Similarity")
    space = source.space
    if not isinstance(source, Distances) and space.coordinates and space.objects.of == "variables":
        return correlations_among(space, order), Phrase("Correlation")
    if space.correlations is None:
        return distances_among(space, order), Phrase("Distance")
    return space.correlations[np.ix_(order, order)], Phrase("Similarity")
