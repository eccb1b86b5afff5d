"""The criteria against the number of clusters."""

from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, color_of
from julei.present.drawing.look import LookKeywords
from julei.present.plot import canvas
from julei.present.plot.canvas import Style
from julei.text.errors import InputError, check_choice, check_count
from julei.text.result import Result
from julei.text.wording import Lang, Phrase, heading

_PICK: Style = {"marker": "o", "ms": 10, "mfc": "none", "mew": 1.5, "ls": ""}
_CHOICE: Style = {"color": NEUTRAL, "linewidth": 0.8, "linestyle": "--"}


@canvas.figure_function
def criteria(
    result: Result,
    k: int | None = None,
    *,
    criterion: str | None = None,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw each criterion of `choose_k` against k, circling its best k. A line marks the chosen k.

    The panels divide the area of `ax`, which becomes the first. `criterion` names just one.
    """
    analysis = analysis_of(result).with_advice()
    if (advice := analysis.criteria) is None:
        raise InputError(t"A {type(analysis.result).__name__} has no criteria for each k.")
    if k is None:
        k = analysis.partition.k if analysis.partition else advice.k
    values = advice.values.replace([np.inf, -np.inf], np.nan)
    if criterion is not None:
        check_choice("criterion", criterion, list(values.columns))
    keys = [criterion] if criterion else list(values.dropna(axis=1, how="all").columns)
    if not keys:
        raise InputError("No criterion has a value for so few distinct objects.")
    columns = 1 if len(keys) == 1 else 2 if len(keys) in (2, 4) else 3
    columns = min(columns, 2) if canvas.is_narrow() else columns
    rows = -(-len(keys) // columns)
    ax = canvas.axes(ax, 1.8 + 2.7 * columns, 1.2 + 2.1 * rows, least=0.5 + 1.2 * rows)
    circle: Style = _PICK | {"mec": color_of(1)}
    panels = canvas.panels(ax, len(keys), columns, sharex=ax)
    for panel, key in zip(panels, keys, strict=True):
        panel.plot(values[key], marker="o", markersize=3.5, color=color_of(0))
        if advice.picks.get(key) in values.index:
            panel.plot(advice.picks[key], values[key][advice.picks[key]], **circle)
        if key == "broken_stick":  # It is a threshold for the drop in loss, so draw both.
            gains = values["gain"].dropna()
            panel.plot(gains, ":s", markersize=3, color=color_of(2))
            if len(gains):
                first = gains.index[0], gains.iloc[0]
                canvas.write(panel, heading("gain"), first, (6, 0), ha="left", color=color_of(2))
        panel.axvline(check_count("k", k), **_CHOICE)
        panel.margins(0.06, 0.1)
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        canvas.name_axis(panel.xaxis, Phrase("Number of clusters"))
        canvas.name_axis(panel.yaxis, heading(key))
    entries: canvas.Legend = [
        (Line2D([], [], **circle), Phrase("Best by this criterion")),
        (Line2D([], [], **_CHOICE), Phrase("k = {k:,}", k=k)),
    ]
    above: Style = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 2, "borderpad": 0}
    canvas.legend(panels[columns - 1], entries, **above)
    canvas.entitle(ax, None, is_over_all=True)
    return ax
