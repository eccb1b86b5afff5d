"""The data, or their distances, as colours."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from julei.compute.arrays import Floats, Ints
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import color_of
from julei.present.drawing.heat import MOST_NAMED, color_limit, heat_of
from julei.present.plot import canvas
from julei.text.result import Result
from julei.text.wording import Lang, Phrase


@canvas.figure_function
def heatmap(
    result: Result, k: int | None = None, *, lang: Lang | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the rows' standard scores, in the order of the tree or cluster by cluster.

    A sequence keeps its order. Clusters of variables show their correlations instead, and objects
    that have only distances show those.
    """
    values, clusters, names, variables, scale, is_signed, notes = heat_of(analysis_of(result, k))
    across = names if variables is None else variables
    width = max(3.2, 0.3 * min(len(across), 40) if variables else 0.16 * min(len(across), 60))
    height = max(3, 0.16 * len(names)) if names else 5
    width = (width if across else 5) + 1.8 + canvas.widest(names)
    ax = canvas.axes(ax, width, height + 0.8 + canvas.widest(across))
    _paint(ax, values, is_signed, scale)
    canvas.name_ticks(ax.xaxis, across, MOST_NAMED)
    canvas.name_ticks(ax.yaxis, names, MOST_NAMED)
    if clusters is not None:
        _mark_clusters(ax, clusters, values.shape[1], both_ways=not variables)
    canvas.entitle(ax, Phrase("Heatmap"), *notes)
    return ax


def _paint(ax: Axes, values: Floats, is_signed: bool, scale: Phrase) -> None:
    """Signed values run from blue to red."""
    largest, limit = np.nanmax(np.abs(values)), color_limit(values)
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
        if labels[start] >= 0 and end - start >= len(labels) / MOST_NAMED:
            middle = ((left + right) / 2, (start + end - 1) / 2)
            canvas.write(ax, str(labels[start] + 1), middle, color="white", fontweight="bold")
    if len(starts) <= MOST_NAMED:
        ax.hlines(starts[1:] - 0.5, left, columns - 0.5, color="black", linewidth=0.6)
        if both_ways:
            ax.vlines(starts[1:] - 0.5, -0.5, bottom, color="black", linewidth=0.6)
    ax.set(xlim=(left, columns - 0.5), ylim=(bottom, -0.5))
