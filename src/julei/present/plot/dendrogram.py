"""The dendrogram."""

import math
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from julei.assess.compare import Comparison
from julei.hierarchy.tree.tree import Tree
from julei.present.analysis import analysis_of
from julei.present.drawing.branches import Branches, Cut, leaves_for
from julei.present.drawing.colors import NEUTRAL, color_of, dashes_of, fill_of, is_gray
from julei.present.drawing.look import LookKeywords, current_look
from julei.present.plot import canvas
from julei.text.errors import InputError, check_count
from julei.text.result import Result
from julei.text.wording import Lang, Phrase

_STRIP = 0.05  # The depth of the numbered strip beneath the leaves, as a share of the tree's height


@canvas.figure_function
def dendrogram(
    tree: Result,
    k: int | None = None,
    *,
    height: float | None = None,
    level: float | None = None,
    sideways: bool | None = None,
    max_leaves: int | None = None,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw a tree, coloured and boxed by its cut at `k`, at `height`, or at a fuzzy tree's `level`.

    The cut line is left out where ties or inversions mean that no single height gives the clusters.
    Beyond `max_leaves`, the earliest merges are folded into leaves that show their counts.
    If `size` is too narrow for the names, the tree turns `sideways`, unless that is False.
    The trees of a comparison divide the area of `ax`, which becomes the first panel.
    """
    if isinstance(comparison := analysis_of(tree).result, Comparison):
        trees, count = list(comparison.trees.values()), len(comparison.trees)
        columns, k = math.ceil(math.sqrt(count)), k or comparison.k
        columns = 1 if canvas.is_narrow() else columns
        along = max(4.5, 1 + 0.16 * leaves_for(len(trees[0].space), comparison.k))
        size = (5, along) if sideways else (along, 4)
        ax = canvas.axes(ax, size[0] * columns, size[1] * math.ceil(count / columns))
        with canvas.in_panels():
            for each, panel in zip(trees, canvas.panels(ax, count, columns), strict=True):
                dendrogram(each, k, sideways=bool(sideways), max_leaves=max_leaves, ax=panel)
        if current_look().title:
            canvas.entitle_all(ax)
        return ax
    analysis = analysis_of(tree, k, height=height, level=level)
    tree, partition = analysis.result, analysis.partition
    if not isinstance(tree, Tree):
        raise InputError("Only a tree has a dendrogram, and this result is not a tree.")
    if max_leaves is None:
        max_leaves = leaves_for(len(tree.space), partition.k if partition else 1)
        if sideways is None and max_leaves < len(tree.space):
            sideways = False  # Its leaves are folded anyway, and can be folded further.
        max_leaves, sideways = _fitted(max_leaves, sideways, ax)
    branches = Branches(tree, check_count("max_leaves", max_leaves))
    cut = branches.cut(partition and analysis.on_leaves(partition), analysis.height)
    labels = branches.labels

    along, up = 1 + 0.16 * min(len(labels), 300), 4 + canvas.widest(labels)
    if sideways:
        ax = canvas.axes(ax, up + 1, max(3.5, along), least=0.6 + 0.125 * len(labels))
    else:
        ax = canvas.axes(ax, max(6, along), up, least=2.4 + 0.7 * canvas.widest(labels))
    leaves, heights = (ax.yaxis, ax.xaxis) if sideways else (ax.xaxis, ax.yaxis)
    entries = _draw(ax, branches, cut, bool(sideways))
    leaves.set_tick_params(length=0)
    names = canvas.name_ticks(leaves, labels)
    for label, place in zip(names, leaves.get_ticklocs(), strict=True):
        label.set_color(color_of(cut.of_leaves[int(place)]))
    if ticks := branches.level_ticks:
        heights.set_ticks(*ticks)
    canvas.name_axis(heights, branches.measure)
    canvas.name_axis(leaves, branches.caption)
    canvas.entitle(ax, Phrase("Dendrogram: {method}", method=tree.method))
    canvas.legend(ax, canvas.names_key(partition) + entries)
    limits = (_floor(branches) if cut.boxes else branches.bottom, branches.top)
    ax.spines["left" if sideways else "bottom"].set_visible(not cut.boxes)
    if sideways:
        ax.set(xlim=limits, ylim=(len(labels) - 0.3, -0.7))
    else:
        ax.set(xlim=(-0.7, len(labels) - 0.3), ylim=limits)
    return ax


def _fitted(leaves: int, sideways: bool | None, ax: Axes | None) -> tuple[int, bool | None]:
    """How many leaves can be named in a figure of a given size, and whether to turn the tree."""
    if (size := current_look().size) is None:
        return leaves, sideways
    room = 0.77 * np.array([size.width, canvas.most_height()])  # What the axes take at first
    if ax is not None:
        room = np.array(ax.bbox.size) / ax.figure.dpi
    across, down = map(canvas.names_that_fit, room)
    if sideways is None:
        sideways = across < leaves and across < down
    return min(leaves, down if sideways else across), sideways


def _floor(branches: Branches) -> float:
    return float(branches.bottom - _STRIP * (branches.top - branches.bottom))


def _draw(ax: Axes, branches: Branches, cut: Cut, sideways: bool) -> canvas.Legend:
    turned = slice(None, None, -1 if sideways else 1)  # From a place and a height to x and y
    colors = [color_of(cluster) for cluster in cut.of_lines]
    lines = list(branches.lines[..., turned])
    style: canvas.Style = {"linewidths": 1.2, "capstyle": "projecting"}
    if is_gray():
        style = {"linewidths": 0.9, "linestyles": [dashes_of(cluster) for cluster in cut.of_lines]}
    ax.add_collection(LineCollection(lines, colors=colors, **style))
    low, floor = branches.bottom, _floor(branches)
    for cluster, left, right, top in cut.boxes:
        color = color_of(cluster)
        corners = np.array([(left, low), (left, top), (right, top), (right, low)])[:, turned]
        face, edge = ("#F2F2F2", "none") if is_gray() else (to_rgba(color, x) for x in (0.08, 0.6))
        ax.add_patch(Polygon(corners, fc=face, ec=edge, lw=0.6))
        corners[:, int(not sideways)] = [low, floor, floor, low]
        ax.add_collection(PolyCollection([corners], **fill_of(cluster)))
        if cluster < 99 or right - left > 1:  # Three digits need the room of two leaves.
            canvas.number_fill(ax, cluster, corners.mean(axis=0))
    if cut.height is not None:
        across = ax.axvline if sideways else ax.axhline
        across(cut.height, color=NEUTRAL, linewidth=0.8, linestyle="--", gid="cut")
    if not len(branches.inversions):
        return []
    marks = ax.plot(*branches.inversions.T[turned], "o", mfc="white", mec="black", ms=4)
    return [(marks[0], Phrase("Inversion"))]
