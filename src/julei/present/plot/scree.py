"""The scree plot: the eigenvalues of the principal components, from the largest down."""

from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, color_of
from julei.present.drawing.look import LookKeywords
from julei.present.plot import canvas
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Lang, Phrase, heading

_MOST_SHOWN = 50


@canvas.figure_function
def scree(
    result: Result,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw each component's eigenvalue. Those kept are filled, and a line marks Kaiser's limit.

    The result is that of `components`, or of any method that was given `components=`.
    """
    if (axes := analysis_of(result).principal_axes) is None:
        raise InputError("A scree plot needs principal components. Use `components=`.")
    values, color = axes.eigenvalues[: max(_MOST_SHOWN, axes.count + 1)], color_of(0)
    numbers = np.arange(1, len(values) + 1)
    ax = canvas.axes(ax, 5.5, 3.6)
    ax.plot(numbers, values, "o-", color=color, mfc="white", markersize=5)
    (kept,) = ax.plot(numbers[: axes.count], axes.variances, "o", color=color, markersize=5)
    limit = ax.axhline(axes.mean_eigenvalue, color=NEUTRAL, linewidth=0.8, linestyle="--")
    ax.set_ylim(-0.03 * values[0], 1.08 * values[0])
    ax.xaxis.set_major_locator(MaxNLocator(15, integer=True))
    canvas.name_axis(ax.xaxis, heading("component"))
    canvas.name_axis(ax.yaxis, heading("eigenvalue"))
    entries: canvas.Legend = [
        (kept, Phrase(t"Kept: {axes.share:.1%} of the variance")),
        (limit, Phrase(t"Mean eigenvalue: {axes.mean_eigenvalue:.4g}")),
    ]
    canvas.legend(ax, entries, loc="upper right", bbox_to_anchor=(1, 1))
    canvas.entitle(ax, None)
    return ax
