"""The flow of objects between clusters, from period to period: an alluvial diagram."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from julei.assess.transitions import Transitions
from julei.assess.transitions import transitions as transitions_of
from julei.compute.arrays import Floats, Ints
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.present.drawing.colors import color_of, fill_of, is_gray
from julei.present.drawing.look import LookKeywords
from julei.present.panel import transitions_within
from julei.present.plot import canvas
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import shortened, texts
from julei.text.wording import Lang, Phrase

_MOST_LISTED = 12  # Beyond this, colours repeat. The bars are in the order of the clusters.
_BAR = 0.3  # The width of a bar, where periods are 1 apart. With few periods it is narrower.


@canvas.figure_function
def transitions(
    result: Result | Mapping[Any, Partition],
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw each period's clusters as bars, and the objects' moves as bands between them.

    `result` is what `julei.transitions` returns or takes. A band is as wide as the number of
    objects that make its move. The part of a bar without a band has just come, or is about to go.
    """
    found = _transitions_in(result)
    k, count = len(found.clusters), len(found.periods)
    sizes = np.array([np.bincount(labels + 1, minlength=k + 1)[1:] for labels in found.labels.T])
    tallest = sizes.sum(axis=1).max()
    steps = sizes + 0.03 * tallest * (sizes > 0)
    tops = steps.cumsum(axis=1) - steps
    ax = canvas.axes(ax, float(np.clip(2.5 + 0.5 * count, 6.5, 16)), 4.2)
    width = min(_BAR, 0.06 * count) if count < 12 else 0.4
    for period, flow in enumerate(found.flows):
        _draw_bands(ax, flow, tops[period : period + 2], period + width / 2, 1 - width)
    for period, cluster in np.argwhere(sizes):
        size, top = sizes[period, cluster], tops[period, cluster]
        ax.bar(period, size, width, top, zorder=3, **fill_of(cluster))
        if count <= 30 and size >= 0.03 * tallest:
            plate = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
            canvas.write(
                ax, f"{size:,}", (period, top + size / 2), fontsize=7, bbox=plate, zorder=4
            )
    ax.set(xlim=(-width, count - 1 + width), ylim=((tops + sizes).max() * 1.02, -0.01 * tallest))
    ax.set_yticks([])
    ax.spines[["left", "bottom"]].set_visible(False)
    canvas.name_ticks(ax.xaxis, shortened(texts(found.periods)))
    canvas.entitle(ax, Phrase("Transitions between clusters"))
    names = shortened(texts(found.clusters))
    is_numbered = found.clusters.dtype.kind in "iu"
    labels = [Phrase(t"Cluster {name}") if is_numbered else Phrase(t"{name}") for name in names]
    listed = enumerate(labels[:_MOST_LISTED])
    canvas.legend(ax, [(Patch(**fill_of(cluster)), label) for cluster, label in listed])
    return ax


def _transitions_in(result: Result | Mapping[Any, Partition]) -> Transitions:
    if isinstance(result, Mapping):
        return transitions_of(result)
    found = transitions_within(result.result if isinstance(result, Analysis) else result)
    if found is None:
        raise InputError(
            "The figure of transitions needs the same objects, by name, clustered in several "
            "periods, as with --by year."
        )
    return found


def _draw_bands(ax: Axes, flow: Ints, tops: Floats, left: float, length: float) -> None:
    """Bands leave a bar in the order of their targets, and arrive in the order of their sources."""
    starts = tops[0][:, None] + flow.cumsum(axis=1) - flow
    ends = tops[1] + flow.cumsum(axis=0) - flow
    along = np.linspace(0, 1, 30)
    curve = along**2 * (3 - 2 * along)  # From 0 to 1, and level at both ends
    for source, target in np.argwhere(flow):
        upper = starts[source, target] + (ends[source, target] - starts[source, target]) * curve
        stays = source == target
        ax.fill_between(
            left + length * along, upper, upper + flow[source, target], linewidth=0,
            facecolor="black" if is_gray() else color_of(source), alpha=0.2 if stays else 0.55,
            zorder=1 if stays else 2,
        )  # fmt: skip
