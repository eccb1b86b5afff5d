"""The elbow plot: the sum of squares within the clusters, against their number."""

from typing import Unpack

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, color_of
from julei.present.drawing.look import LookKeywords
from julei.present.plot import canvas
from julei.text.errors import InputError, check_count
from julei.text.result import Result
from julei.text.wording import Lang, Phrase, heading


@canvas.figure_function
def elbow(
    result: Result,
    k: int | None = None,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw the within-cluster sum of squares for each k. A line marks the chosen k.

    For a sequence it draws the loss, which is that sum unless another cost was chosen.
    """
    analysis = analysis_of(result).with_advice()
    if (advice := analysis.criteria) is None:
        raise InputError(
            "An elbow plot needs a result for each k, such as a tree or a kmeans_path."
        )
    name: str | Phrase
    if "loss" in advice.values:
        losses, name = advice.values["loss"], heading("loss")
    else:
        losses = advice.total_ss * (1 - advice.values["r2"].fillna(0))
        name = Phrase("Within-cluster sum of squares")
    if losses.isna().all():
        raise InputError("This result has no sums of squares. Give the data with the tree.")
    if k is None:
        k = analysis.partition.k if analysis.partition else advice.k
    ax = canvas.axes(ax, 5, 3.6)
    ax.plot(losses, marker="o", markersize=4, color=color_of(0), clip_on=False)
    ax.axvline(check_count("k", k), color=NEUTRAL, linewidth=0.8, linestyle="--")
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    canvas.name_axis(ax.xaxis, Phrase("Number of clusters"))
    canvas.name_axis(ax.yaxis, name)
    canvas.entitle(ax, Phrase("Elbow plot"))
    return ax
