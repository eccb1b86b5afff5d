"""A sequence with its runs, or a variable with its classes."""

from typing import Unpack

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from julei.compute.arrays import Floats, Ints
from julei.data.objects import for_people, is_unnamed
from julei.ordered.runs import Classes
from julei.partition.categories import categories_of
from julei.partition.centers import WithCenters
from julei.partition.units import Units
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, color_of, dashes_of, fill_of, is_gray
from julei.present.drawing.look import LookKeywords, current_look
from julei.present.drawing.projection import is_an_axis
from julei.present.plot import canvas
from julei.present.traits import most_separating, table_of_rows
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import shortened, texts
from julei.text.wording import Lang, Phrase, heading

_MOST_VARIABLES, _MOST_POINTS, _MOST_RUNS, _MOST_NAMED = 8, 4000, 2000, 40


@canvas.figure_function
def segments(
    result: Result,
    k: int | None = None,
    *,
    downward: bool = False,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw each variable along the rows' dates, depths or names, with each run shaded and its mean.

    The variables, or the eight in which the runs differ most, divide the area of `ax`, which
    becomes the first panel. With `downward`, the rows run down the page as in a core or a well.
    A result of `breaks` shows the sorted values.
    """
    partition = analysis_of(result, k).grouped(t"A figure of segments")
    table, objects = table_of_rows(partition), partition.space.objects
    if table is None:
        raise InputError("A figure of segments needs clusters of rows that have variables.")
    order = np.argsort(table.values[:, 0]) if isinstance(partition, Classes) else slice(None)
    most = _MOST_VARIABLES
    if size := current_look().size:  # A panel needs about an inch.
        room = size.width - 0.1 if downward else canvas.most_height() - 1.2
        most = int(np.clip(room, 1, most))
    shown = most_separating(partition, table, np.arange(len(table.variables)), most)
    values, labels = table.values[:, shown][order], partition.assigned[order]
    if np.count_nonzero(np.diff(labels)) > _MOST_RUNS:
        raise InputError("These clusters are not runs of rows. Use the scatter plot.")
    assert isinstance(partition, WithCenters)
    means, count = partition.centers_in(Units.ORIGINAL)[:, shown], len(shown)
    names = shortened(texts(for_people(table.variables.names)[shown]))
    if downward:
        ax = canvas.axes(ax, 2.5 + 1.4 * count, 7, least=4)
        panels = canvas.panels(ax, count, count, sharey=ax)
    else:
        ax = canvas.axes(ax, 8, 2.3 + 1.25 * count, least=1.2 + 0.95 * count)
        panels = canvas.panels(ax, count, sharex=ax)
    along = ax.yaxis if downward else panels[-1].xaxis
    is_named = len(labels) <= _MOST_NAMED and not is_unnamed(objects.names)
    if isinstance(partition, Classes) and not is_named:
        places = places_along(along, pd.RangeIndex(1, len(labels) + 1))
        canvas.name_axis(along, Phrase("Rank"))
    else:
        places = places_along(along, objects.shown_names[order])
        canvas.name_axis(along, str(objects.names.name or heading("row")))
    width = None if count == 1 else 16
    for variable, panel in enumerate(panels):
        across = panel.xaxis if downward else panel.yaxis
        line, levels = values[:, variable], means[:, variable]
        categories = categories_of(partition.space, shown[variable])
        if categories:  # Space them evenly, whatever their numeric codes.
            known = categories.codes[order] >= 0
            codes, first = np.unique(categories.codes[order][known], return_index=True)
            line, levels = (np.interp(x, line[known][first], codes) for x in (line, levels))
        _draw(panel, places, line, labels, levels, downward, ax)
        if categories:
            canvas.name_ticks(across, shortened(texts(categories.labels)), 8)
        canvas.name_axis(across, names[variable], width)
        if downward:
            panel.tick_params(labelleft=panel is ax)
        else:
            panel.tick_params(labelbottom=panel is panels[-1])
    middle = panels[(count - 1) // 2] if downward else ax
    title = Phrase("Segments: {method}", method=partition.method)
    canvas.entitle(middle, title, canvas.variables_note(count, len(table.variables)))
    canvas.legend(panels[-1] if downward else ax, canvas.names_key(partition))
    return ax


def places_along(axis: Axis, names: pd.Index) -> Floats:
    """Where the rows go: at their dates or depths, or else evenly spaced under their names."""
    if not is_an_axis(names):
        canvas.name_ticks(axis, shortened(texts(names)), _MOST_NAMED, is_scale=True)
        return np.arange(len(names), dtype=float)
    if names.dtype.kind != "M":
        if names.dtype.kind != "f":
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        return names.to_numpy(float)
    axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=7))
    axis.set_major_formatter(dates.AutoDateFormatter(locator))
    return dates.date2num(names.tz_localize(None).to_numpy())


def _draw(
    ax: Axes, places: Floats, values: Floats, labels: Ints, means: Floats, downward: bool, top: Axes
) -> None:
    """One variable's panel. The runs are numbered only if it is the `top` one."""
    turned, shown = slice(None, None, -1 if downward else 1), extremes(values)
    marker = "." if len(places) <= 120 else None
    line = (places[shown], values[shown])[turned]
    alpha = 1 if len(places) < 1000 else 0.35
    ax.plot(*line, color=NEUTRAL, linewidth=0.8 * alpha, alpha=alpha, marker=marker)
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    margin = (places[-1] - places[0]) / (2 * (len(places) - 1)) if len(places) > 1 else 0.5
    inner = (places[starts[1:]] + places[starts[1:] - 1]) / 2
    edges = [places[0] - margin, *inner, places[-1] + margin]
    for cluster, start, end in zip(labels[starts], edges, edges[1:], strict=False):
        if cluster < 0:
            continue
        color = color_of(cluster)
        shade = fill_of(cluster) | {"alpha": 0.25 if is_gray() else 0.12}
        (ax.axhspan if downward else ax.axvspan)(start, end, **shade)
        level = ([start, end], [means[cluster]] * 2)[turned]
        ax.plot(*level, color=color, linewidth=2, ls=dashes_of(cluster), solid_capstyle="butt")
        if ax is top and (end - start) / (edges[-1] - edges[0]) > 0.02:
            ends = ax.get_yaxis_transform() if downward else ax.get_xaxis_transform()
            at, offset = ((start + end) / 2, 1)[turned], (0, -7)[turned]
            canvas.write(
                ax, str(cluster + 1), at, offset, xycoords=ends, color=color, weight="bold"
            )
    ax.margins(0.15)
    if downward:
        ax.set_ylim(edges[-1], edges[0])
    else:
        ax.set_xlim(edges[0], edges[-1])


def extremes(values: Floats) -> Ints:
    """The rows to draw. A long series looks the same with only each short stretch's extremes."""
    length = -(-2 * len(values) // _MOST_POINTS)
    if length <= 2:
        return np.arange(len(values))
    stretches = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = np.arange(len(stretches)) * length
    return np.unique([starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)])
