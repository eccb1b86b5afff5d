"""The data, or their distances, as colours."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from julei.compute.arrays import Floats, Ints
from julei.data.table import Table
from julei.hierarchy.tree.tree import Tree
from julei.measure.distances import Distances
from julei.measure.similarities import Similarities
from julei.partition.partition import Partition
from julei.partition.representatives import correlations_among
from julei.partition.sums import moments
from julei.present.analysis import analysis_of
from julei.present.drawing.branches import leaf_order
from julei.present.drawing.colors import color_of
from julei.present.drawing.projection import distances_among, sample_note, sample_of
from julei.present.plot import canvas
from julei.present.traits import Standard, table_of_rows
from julei.text.result import Result
from julei.text.tables import clipped, texts
from julei.text.wording import Lang, Phrase

_MOST_BANDS, _MOST_NAMED = 500, 60

type _Source = Tree | Partition | Distances | Similarities


@canvas.figure_function
def heatmap(
    result: Result, k: int | None = None, *, lang: Lang | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the rows' standard scores, in the order of the tree or cluster by cluster.

    A sequence keeps its order. Clusters of variables show their correlations instead, and objects
    that have only distances show those.
    """
    analysis = analysis_of(result, k)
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
        means = _averaged(table.values, order, starts)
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
    is_named = len(order) <= _MOST_NAMED
    names = [clipped(name) for name in texts(objects.shown_names[order])] if is_named else []
    across = names if across is None else across
    width = max(3.2, 0.3 * min(len(across), 40) if numeric else 0.16 * min(len(across), 60))
    height = max(3, 0.16 * len(order)) if is_named else 5
    width = (width if across else 5) + 1.8 + canvas.widest(names)
    ax = canvas.axes(ax, width, height + 0.8 + canvas.widest(across))
    _paint(ax, values, is_signed, scale)
    canvas.name_ticks(ax.xaxis, across, _MOST_NAMED)
    canvas.name_ticks(ax.yaxis, names, _MOST_NAMED)
    if partition:
        _mark_clusters(ax, labels[order], values.shape[1], both_ways=not numeric)
    canvas.entitle(ax, Phrase("Heatmap"), sample_note(len(objects), objects.represented), detail)
    return ax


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


def _averaged(values: Floats, order: Ints, starts: Ints) -> Floats:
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


def _paint(ax: Axes, values: Floats, is_signed: bool, scale: Phrase) -> None:
    """Signed values run from blue to red. The range is capped, so an outlier cannot widen it."""
    largest = np.nanmax(np.abs(values))
    limit = min(largest, 3 * np.nanquantile(np.abs(values), 0.9)) or largest or 1
    colors: canvas.Style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit} if is_signed else {}
    image = ax.imshow(values, aspect="auto", interpolation="nearest", **colors)
    extend = "both" if is_signed and limit < largest else "neither"
    bar = ax.figure.colorbar(image, ax=ax, extend=extend, shrink=0.6, aspect=25, pad=0.03)
    canvas.name_axis(bar.ax.yaxis, scale)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def _mark_clusters(ax: Axes, labels: Ints, columns: int, both_ways: bool) -> None:
    """A numbered strip of the clusters' colours at the left, and lines between them."""
    left, right, bottom = -0.5 - 0.07 * columns, -0.5 - 0.01 * columns, len(labels) - 0.5
    strip = [[to_rgb(color_of(cluster))] for cluster in labels]
    ax.imshow(strip, extent=(left, right, bottom, -0.5), aspect="auto", interpolation="nearest")
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    for start, end in zip(starts, [*starts[1:], len(labels)], strict=True):
        if labels[start] >= 0 and end - start >= len(labels) / _MOST_NAMED:
            middle = ((left + right) / 2, (start + end - 1) / 2)
            canvas.write(ax, str(labels[start] + 1), middle, color="white", fontweight="bold")
    if len(starts) <= _MOST_NAMED:
        ax.hlines(starts[1:] - 0.5, left, columns - 0.5, color="black", linewidth=0.6)
        if both_ways:
            ax.vlines(starts[1:] - 0.5, -0.5, bottom, color="black", linewidth=0.6)
    ax.set(xlim=(left, columns - 0.5), ylim=(bottom, -0.5))
