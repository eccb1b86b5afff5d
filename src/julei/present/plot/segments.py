"""A sequence with its runs, or a variable with its classes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from julei.data.objects import for_people
from julei.ordered.runs import Classes
from julei.partition.partition import Partition
from julei.present.analysis import analysis_of
from julei.present.plot.canvas import NEUTRAL, axes, color_of, literal
from julei.text.tables import printable, texts
from julei.text.wording import Phrase

_MOST_VARIABLES = 8


def segments(result: Any, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw each variable along the rows' dates, depths or names, with each run shaded and its mean.

    Several variables are stacked, each scaled to its own range. Breaks show sorted values.
    """
    partition = analysis_of(result, k).clusters("A figure of segments")
    table = partition._coordinates("a figure of segments").table
    values, labels, names = (
        table.values[:, :_MOST_VARIABLES],
        partition.assigned,
        partition.space.objects.shown_names,
    )
    means = partition._typical(table.values)[:, :_MOST_VARIABLES]
    variables = [
        printable(name) for name in texts(for_people(table.variables.names)[:_MOST_VARIABLES])
    ]
    ax = axes(ax, 8, 3 + 0.5 * len(variables))
    if isinstance(partition, Classes):
        order = np.argsort(values[:, 0], kind="stable")
        values, labels, x = values[order], labels[order], np.arange(1.0, len(order) + 1)
        title = str(Phrase("Rank"))
    else:
        x, title = _positions(ax, names), str(partition.space.objects.names.name or "")
    if len(variables) > 1:
        low, ranges = (
            values.min(axis=0),
            np.where(np.ptp(values, axis=0) > 0, np.ptp(values, axis=0), 1),
        )
        floors = np.arange(len(variables))[::-1]
        values, means = (0.85 * (each - low) / ranges + floors for each in (values, means))
        ax.set_yticks(floors + 0.425, variables, **literal(variables))
    else:
        ax.set_ylabel(variables[0], **literal(variables))
    ax.plot(x, values, color=NEUTRAL, linewidth=0.8, marker="." if len(x) <= 120 else None)
    _shade(ax, x, labels, means, partition)
    ax.set_xlabel(title, **literal(title))
    ax.set_title(str(partition.method), **literal(str(partition.method)))
    return ax


def _positions(ax: Axes, names: Any) -> Any:
    """Dates and depths that only rise or only fall are an axis; other names label even steps."""
    if (
        names.dtype.kind in "iufM"
        and names.is_unique
        and (names.is_monotonic_increasing or names.is_monotonic_decreasing)
    ):
        if names.dtype.kind != "M":
            return names.to_numpy(float)
        from matplotlib import dates

        ax.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
        return dates.date2num(names)
    ticks = np.arange(0, len(names), -(-len(names) // 40))
    labels = [printable(name) for name in texts(names[ticks])]
    ax.set_xticks(ticks, labels, rotation=90, fontsize=9, **literal(labels))
    return np.arange(len(names), dtype=float)


def _shade(ax: Axes, x: Any, labels: Any, means: Any, partition: Partition) -> None:
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    margin = (x[-1] - x[0]) / (2 * (len(x) - 1)) if len(x) > 1 else 0.5
    edges = [x[0] - margin, *((x[starts[1:]] + x[starts[1:] - 1]) / 2), x[-1] + margin]
    for cluster, left, right in zip(labels[starts], edges, edges[1:], strict=False):
        if cluster >= 0:
            ax.axvspan(left, right, color=color_of(cluster), alpha=0.12, linewidth=0)
            ax.hlines(means[cluster], left, right, color=color_of(cluster), linewidth=2, zorder=3)
    ax.set_xlim(edges[0], edges[-1])
