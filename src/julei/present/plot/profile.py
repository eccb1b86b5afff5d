"""The clusters' means, variable by variable."""

from typing import Unpack

from matplotlib.axes import Axes

from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, dashes_of, marker_of
from julei.present.drawing.look import LookKeywords
from julei.present.drawing.profiles import profiles_of
from julei.present.plot import canvas
from julei.text.result import Result
from julei.text.wording import Lang, Phrase


@canvas.figure_function
def profile(
    result: Result,
    k: int | None = None,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw each cluster's means, in standard deviations from the means of all rows.

    Of more than twelve clusters, the largest twelve are drawn; of more than forty variables, the
    forty in which the clusters differ most.
    """
    partition = analysis_of(result, k).grouped(t"A profile")
    scores, names, variable_count, drawn, largest = profiles_of(partition)
    width, below = max(7.5, 2.5 + 0.2 * len(names)), canvas.widest(names)
    least = 2.2 + 0.7 * below + canvas.legend_height(len(drawn))
    ax = canvas.axes(ax, width, 3.8 + below, least=least)
    labels = canvas.cluster_labels(partition)
    ax.axhline(0, color=NEUTRAL, linewidth=0.6)
    entries: canvas.Legend = []
    for cluster in drawn:
        (line,) = ax.plot(scores[cluster], ls=dashes_of(cluster), ms=5, **marker_of(cluster))
        entries.append((line, labels[cluster]))
    ax.set_xlim(-0.5, len(names) - 0.5)
    canvas.name_ticks(ax.xaxis, names)
    canvas.name_axis(ax.yaxis, Phrase("Mean standard score"))
    note = canvas.variables_note(len(names), variable_count)
    canvas.entitle(ax, Phrase("Cluster profiles"), largest, note)
    canvas.legend(ax, entries)
    return ax
