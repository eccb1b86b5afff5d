"""The data, or their distances, as colours."""

from collections.abc import Callable
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from julei.compute.arrays import Floats, Ints
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import fill_of, is_gray
from julei.present.drawing.heat import MOST_NAMED, color_limit, heat_of
from julei.present.drawing.look import LookKeywords
from julei.present.plot import canvas
from julei.text.result import Result
from julei.text.wording import Lang, Phrase


@canvas.figure_function
def heatmap(
    result: Result,
    k: int | None = None,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw the rows' standard scores, in the order of the tree or cluster by cluster.

    A sequence keeps its order. Clusters of variables show their correlations instead, and objects
    that have only distances show those.
    """
    analysis = analysis_of(result, k)
    values, clusters, names, variables, scale, is_signed, notes = heat_of(analysis)
    across = names if variables is None else variables
    width = max(3.2, 0.3 * min(len(across), 40) if variables else 0.16 * min(len(across), 60))
    height = max(3, 0.16 * len(names)) if names else 5
    width = (width if across else 5) + 1.8 + canvas.widest(names)
    below = canvas.widest(across)
    least = 0.8 + 0.125 * len(names) + 0.7 * below
    ax = canvas.axes(ax, width, height + 0.8 + below, least=least)
    paint(ax, values, is_signed, scale)
    canvas.name_ticks(ax.xaxis, across, MOST_NAMED, canvas.share_beside(ax, names, 0.7))
    canvas.name_ticks(ax.yaxis, names, MOST_NAMED)
    if clusters is not None:
        _mark_clusters(ax, clusters, values.shape[1], both_ways=not variables)
    canvas.entitle(ax, Phrase("Heatmap"), *notes)
    canvas.legend(ax, canvas.names_key(analysis.grouping), is_below=True)
    return ax


def paint(ax: Axes, values: Floats, is_signed: bool, scale: Phrase) -> None:
    """Draw the cells and their key. Signed values run from blue to red, or from white to black."""
    largest, limit = np.nanmax(np.abs(values)), color_limit(values)
    colors: canvas.Style = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit} if is_signed else {}
    if is_gray():
        colors["cmap"] = "Greys"
    image = ax.imshow(values, aspect="auto", interpolation="nearest", **colors)
    extend = "both" if is_signed and limit < largest else "neither"
    bar = ax.figure.colorbar(
        image, ax=ax, extend=extend, fraction=0.04, shrink=0.6, aspect=25, pad=0.03
    )
    canvas.size_text(bar.ax)
    canvas.name_axis(bar.ax.yaxis, scale, 40)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def strip(
    ax: Axes, labels: Ints, edges: Floats, near: float, far: float, is_across: bool = False
) -> Ints:
    """A numbered bar beside the rows, or above the columns. Returns where each run starts."""
    starts = fill_runs(ax, labels, edges, near, far, fill_of, is_across)
    for start, end in zip(starts, [*starts[1:], len(labels)], strict=True):
        if labels[start] >= 0 and edges[end] - edges[start] >= np.ptp(edges) / MOST_NAMED:
            middle = ((near + far) / 2, (edges[start] + edges[end]) / 2)
            canvas.number_fill(ax, labels[start], middle[:: -1 if is_across else 1])
    return starts


def fill_runs(
    ax: Axes,
    codes: Ints,
    edges: Floats,
    near: float,
    far: float,
    fill: Callable[[int], canvas.Style],
    is_across: bool = False,
) -> Ints:
    """Fill each run of equal codes between its `edges`. Returns where each run starts."""
    starts = np.flatnonzero(np.diff(codes, prepend=-2))
    tops, bottoms = edges[starts], edges[np.append(starts[1:], len(codes))]
    sides = np.broadcast_to([near, far, far, near], (len(starts), 4))
    corners = np.dstack([sides, np.column_stack([tops, tops, bottoms, bottoms])])
    for code in np.unique(codes):
        own = corners[codes[starts] == code][..., :: -1 if is_across else 1]
        ax.add_collection(PolyCollection(list(own), **fill(code)), autolim=False)
    return starts


def _mark_clusters(ax: Axes, labels: Ints, columns: int, both_ways: bool) -> None:
    """A numbered strip of the clusters' colours at the left, and lines between them."""
    bar = 0.11 if canvas.is_narrow() else 0.07
    left, right, bottom = -0.5 - bar * columns, -0.5 - 0.01 * columns, len(labels) - 0.5
    starts = strip(ax, labels, np.arange(-0.5, len(labels)), left, right)
    if len(starts) <= MOST_NAMED:
        ax.hlines(starts[1:] - 0.5, left, columns - 0.5, color="black", linewidth=0.6)
        if both_ways:
            ax.vlines(starts[1:] - 0.5, -0.5, bottom, color="black", linewidth=0.6)
    ax.set(xlim=(left, columns - 0.5), ylim=(bottom, -0.5))
