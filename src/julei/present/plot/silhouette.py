"""Each object's silhouette, cluster by cluster."""

from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from julei.data.objects import is_unnamed
from julei.present.analysis import analysis_of
from julei.present.drawing.bars import bars_of
from julei.present.drawing.colors import NEUTRAL, color_of, fill_of
from julei.present.drawing.look import LookKeywords
from julei.present.drawing.projection import sample_note
from julei.present.plot import canvas
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Lang, Phrase


@canvas.figure_function
def silhouette(
    result: Result,
    k: int | None = None,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw a bar per object: near 1 it lies well inside its cluster, below 0 nearer another."""
    partition = analysis_of(result, k).grouped(t"A silhouette")
    if partition.k < 2:
        raise InputError("A silhouette needs at least 2 clusters.")
    values, labels, weights, names = bars_of(partition)
    is_named = bool(names)
    height = max(3.5, 1.2 + 0.15 * len(names)) if is_named else 5
    ax = canvas.axes(ax, 6 + canvas.widest(names), height, least=1.2 + 0.125 * len(names))
    clusters = canvas.cluster_labels(partition)
    mean = np.average(values, weights=weights)
    entries: canvas.Legend = []
    for cluster in np.unique(labels):
        rows, color = np.flatnonzero(labels == cluster), color_of(cluster)
        if is_named:
            ax.barh(rows, values[rows], **fill_of(cluster))
        else:
            edges = np.append(rows, rows[-1] + 1) - 0.5
            ax.stairs(values[rows], edges, orientation="horizontal", fill=True, **fill_of(cluster))
        if is_named or len(rows) >= len(values) / 35:
            own = np.average(values[rows], weights=weights[rows])
            label = Phrase("{cluster}: {mean:.2f}", cluster=clusters[cluster], mean=own)
            if canvas.is_narrow():
                entries.append((Patch(**fill_of(cluster)), label))
            else:
                canvas.write(ax, label, (1, rows.mean()), (4, 0), ha="left", color=color)
    ax.axvline(mean, color=NEUTRAL, linewidth=0.8, linestyle="--")
    ax.set(xlim=(min(0, values.min() - 0.03), 1), ylim=(len(values) - 0.4, -0.6))
    canvas.name_ticks(ax.yaxis, names)
    canvas.name_axis(ax.xaxis, Phrase("Silhouette"))
    title = Phrase("Silhouettes: mean {mean:.3f}", mean=mean)
    detail = sample_note(len(values), partition.n_clustered)
    if not (is_named or detail or is_unnamed(partition.space.objects.names)):
        detail = Phrase("Too many to name")
    canvas.entitle(ax, title, detail)
    canvas.legend(ax, entries)
    return ax
