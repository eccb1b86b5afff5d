"""The objects as points, in two or three dimensions."""

from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.art3d import Line3DCollection

from julei.compute.arrays import Floats, Ints
from julei.data.objects import is_unnamed
from julei.hierarchy.spanning import SpanningTree
from julei.partition.partition import Partition
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import DISTINCT_POINTS, NEUTRAL, color_of, marker_of
from julei.present.drawing.look import LookKeywords
from julei.present.drawing.projection import project
from julei.present.plot import canvas
from julei.present.plot.point_names import name_points
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import shortened, texts
from julei.text.wording import Lang, Phrase

_MOST_POINTS, _MOST_NAMED = 20_000, 60


@canvas.figure_function
def scatter(
    result: Result,
    k: int | None = None,
    *,
    dimensions: int | None = None,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw the objects by cluster, with the centres, or with the edges of a spanning tree.

    `dimensions` is 2 or 3; by default 2, or 3 on three-dimensional axes. More variables are reduced
    to principal components, and a matrix of distances is drawn by classical scaling.
    """
    fitting = 3 if ax is not None and ax.name == "3d" else 2
    dimensions = fitting if dimensions is None else dimensions
    if dimensions not in (2, 3) or (ax is not None and dimensions != fitting):
        raise InputError(
            t'dimensions must be 2, or 3 with axes made by projection="3d"; got {dimensions!r}.'
        )
    analysis = analysis_of(result, k)
    partition = analysis.grouped(t"A scatter plot")
    view = project([partition], dimensions, _MOST_POINTS)
    if len(view.titles) < dimensions:
        raise InputError("These points lie in a plane. Use `dimensions=2`.")
    least = 3.2 + canvas.legend_height(partition.k + 1)
    ax = canvas.axes(ax, 7.5, 5, "3d" if dimensions == 3 else None, least)
    labels = partition.assigned[view.positions]
    entries = _draw_points(ax, view.points, labels, partition)
    if isinstance(analysis.result, SpanningTree) and not view.caption:
        edges = analysis.result.edge_rows
        entries += _draw_edges(ax, view.points[edges], labels[edges])
    elif view.centers and partition.k <= _MOST_NAMED:
        entries += _draw_centers(ax, view.centers(partition), partition)
    axes = [ax.xaxis, ax.yaxis, ax.zaxis] if isinstance(ax, Axes3D) else [ax.xaxis, ax.yaxis]
    for axis, title in zip(axes, view.titles, strict=True):
        canvas.name_axis(axis, title, 20 if dimensions == 3 and canvas.is_narrow() else None)
    canvas.entitle(ax, Phrase("Scatter plot: {method}", method=partition.method), view.caption)
    canvas.legend(ax, entries)
    has_names = not is_unnamed(view.space.objects.names)
    if dimensions == 3:
        if has_names or len(labels) <= _MOST_NAMED:
            canvas.remark(ax, Phrase("Points are not named in 3-D"))
        _make_room(ax)
        return ax
    ax.margins(0.08)
    if view.is_to_scale:
        ax.set_aspect("equal", "datalim")
    if len(labels) <= _MOST_NAMED:
        names = shortened(texts(view.space.objects.shown_names[view.positions]), 20)
        name_points(ax, view.points, names, [color_of(cluster) for cluster in labels])
    elif has_names:
        canvas.remark(ax, Phrase("Too many points to name"))
    return ax


def _draw_points(ax: Axes, points: Floats, labels: Ints, partition: Partition) -> canvas.Legend:
    """Large clusters go first, so that they hide no small one."""
    size, looks = float(np.clip(120 / np.sqrt(len(points)), 1.5, 5.5)), DISTINCT_POINTS
    scale = 0.7 if canvas.is_narrow() else 1
    look_of = np.where(labels < 0, -1, labels % looks)
    kinds, counts = np.unique(look_of, return_counts=True)
    for rank in np.argsort(-counts, kind="stable"):
        kind = kinds[rank]
        ax.plot(
            *points[look_of == kind].T, **_look(kind), gid=f"cluster-{kind + 1}",
            ms=scale * (size if counts[rank] > 20 else 5.5),
             alpha=0.9 if counts[rank] < 500 else 0.5,
            rasterized=len(points) > 5000,
        )  # fmt: skip
    entries: canvas.Legend = []
    if partition.k <= canvas.MOST_IN_LEGEND:
        for cluster, label in enumerate(canvas.cluster_labels(partition)):
            entries.append((Line2D([], [], **_look(cluster)), label))
    if (labels < 0).any():
        entries.append((Line2D([], [], **_look(-1)), Phrase("In no cluster")))
    return entries


def _look(cluster: int) -> canvas.Style:
    return {"ls": "", **marker_of(cluster)}


def _draw_centers(ax: Axes, centers: Floats, partition: Partition) -> canvas.Legend:
    """A cluster of one object gets no mark, which would only hide it."""
    is_marked = partition.head_counts > 1
    marks = ax.plot(
        *centers[is_marked].T, "P", mfc="black", mec="white", ms=10, mew=0.8, gid="centers"
    )
    if centers.shape[1] == 2 and len(centers) > canvas.MOST_IN_LEGEND:
        for name, center in zip(shortened(partition.shown_names), centers, strict=True):
            canvas.write(ax, name, center, (6, -7), fontweight="bold")
    return [(marks[0], Phrase("Centre"))] if is_marked.any() else []


def _draw_edges(ax: Axes, ends: Floats, labels: Ints) -> canvas.Legend:
    lines = LineCollection if ends.shape[2] == 2 else Line3DCollection
    is_cut = (labels[:, 0] != labels[:, 1]) | (labels[:, 0] < 0)
    colors = [color_of(cluster) for cluster in labels[~is_cut, 0]]
    if not is_cut.all():
        ax.add_collection(lines(ends[~is_cut], colors=colors, linewidths=0.8, gid="edges"))
    if not is_cut.any():
        return []
    cut = lines(ends[is_cut], colors=NEUTRAL, linewidths=0.8, linestyles="--", gid="cut-edges")
    ax.add_collection(cut)
    return [(cut, Phrase("Edge that is cut"))]


def _make_room(ax: Axes3D) -> None:
    """Leave room for the labels of 3-D axes, which matplotlib's layout does not see."""
    ax.set_box_aspect(None, zoom=0.72 if canvas.is_narrow() else 0.9)
    ax.locator_params(nbins=5)
    ax.tick_params(labelsize=canvas.points(8), pad=0)
    if canvas.is_narrow():
        ax.tick_params(pad=-2)
        for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
            axis.labelpad = -1
            axis.label.set_fontsize(canvas.LEAST_POINTS)
    ax.zaxis.set_rotate_label(True)
    if legend := ax.get_legend():
        legend.set_bbox_to_anchor((1.04, 1))
