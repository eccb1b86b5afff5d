"""The stratigraphic diagram of CONISS (Grimm, 1987), laid out as Tilia does."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from julei.compute.arrays import Floats
from julei.data.objects import for_people
from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.present.analysis import analysis_of
from julei.present.drawing.branches import Branches
from julei.present.drawing.colors import NEUTRAL, color_of, fill_of
from julei.present.drawing.look import LookKeywords, current_look
from julei.present.plot import canvas
from julei.present.plot.segments import extremes, places_along
from julei.present.traits import Standard, table_of_rows
from julei.text.errors import InputError, check_count
from julei.text.result import Result
from julei.text.tables import shortened, texts
from julei.text.wording import Lang, Phrase, heading

_MOST_VARIABLES, _MOST_LEAVES, _MOST_ZONES = 12, 500, 60
_NAME_POINTS = 8.5


@canvas.figure_function
def coniss(
    tree: Result,
    k: int | None = None,
    *,
    max_variables: int | None = None,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw the variables' curves down a core, its zones, and the tree of an ordered clustering.

    Each merge stands at the total sum of squares within the zones after it. Of more than
    `max_variables`, those that vary most are drawn. The panels divide the area of `ax`, which
    becomes the first.
    """
    analysis = analysis_of(tree, k)
    tree = analysis.result
    if not isinstance(tree, Tree) or not tree.ordered or not (table := table_of_rows(tree)):
        raise InputError("A CONISS diagram needs a tree of rows made with `ordered=True`.")
    zones, standard = analysis.grouped(t"A CONISS diagram"), Standard.of(tree.space)
    if max_variables is None:
        size = current_look().size
        max_variables = int(np.clip(2 * size.width - 3, 2, 30)) if size else _MOST_VARIABLES
    spreads = np.nanstd(table.values[:, standard.columns], axis=0)
    most = check_count("max_variables", max_variables)
    shown = standard.columns[np.sort(np.argsort(-spreads, kind="stable")[:most])]
    values, count = table.values[:, shown], len(shown)

    widths = _widths(values)
    ax = canvas.axes(ax, 4 + 0.65 * count, 8, least=5.5)
    widths = np.append(widths, max(2.5, 0.35 * count))
    *curves, side = canvas.panels(ax, count + 1, count + 1, widths, sharey=ax)
    objects = tree.space.objects
    depths = places_along(ax.yaxis, objects.shown_names)
    canvas.name_axis(ax.yaxis, str(objects.names.name or heading("row")))
    names = shortened(texts(for_people(table.variables.names)[shown]))
    # The slanted names would push the panels apart, so a blank title keeps their room instead.
    ax.set_title(
        " ", loc="left", pad=72 * 0.7 * canvas.widest(names) * canvas.points(_NAME_POINTS) / 9
    )
    for panel, curve, name in zip(curves, values.T, names, strict=True):
        _draw_curve(panel, depths, curve, name)
    _draw_tree(side, tree, zones, depths)
    _draw_zones([*curves, side], zones, depths)
    for panel in [*curves, side][1:]:
        panel.tick_params(labelleft=False, left=False)
    note = Phrase(
        "The {count} of {total:,} variables that vary most", count=count, total=len(spreads)
    )
    canvas.entitle(side, None, note if count < len(spreads) else None, is_over_all=True)
    canvas.legend(side, canvas.names_key(zones), is_below=True)
    return ax


def _widths(values: Floats) -> Floats:
    """A curve with a wider range gets a wider panel, within limits. Their mean width is 1."""
    spans = np.nanmax(values, axis=0, initial=0) - np.nanmin(values, axis=0, initial=0)
    widths = np.clip(spans / (spans.max(initial=0) or 1), 0.35, 1)
    return widths / widths.mean() if len(widths) else widths


def _draw_curve(ax: Axes, depths: Floats, values: Floats, name: str) -> None:
    """Counts and shares are filled from zero. Other variables are lines."""
    rows = extremes(values)
    low, high = np.nanmin(values), np.nanmax(values)
    if 0 <= low < high / 2:
        ax.fill_betweenx(depths[rows], values[rows], color="#333333", linewidth=0.3)
        ax.set_xlim(0, 1.05 * high)
    else:
        ax.plot(values[rows], depths[rows], color="black", linewidth=0.7)
    ax.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10], min_n_ticks=2))
    ax.tick_params("x", labelsize=canvas.points(7), labelrotation=90)
    canvas.write(
        ax, name, (0.15, 1), (0, 4), xycoords="axes fraction", ha="left", va="baseline",
        rotation=45, rotation_mode="anchor", fontsize=_NAME_POINTS, in_layout=False,
    )  # fmt: skip


def _draw_tree(ax: Axes, tree: Tree, zones: Partition, depths: Floats) -> None:
    totals = tree.statistics["within_ss"]
    branches = Branches(replace(tree, heights=totals), _MOST_LEAVES)
    ends = np.cumsum(counts := tree.leaf_counts[branches.leaves].astype(np.int64))
    middles = (depths[ends - counts] + depths[ends - 1]) / 2
    places, sums = branches.lines.T
    lines = np.array([sums, np.interp(places, np.arange(len(middles)), middles)]).T
    colors = [color_of(zone) for zone in branches.cut(zones).of_lines]
    ax.add_collection(LineCollection(list(lines), colors=colors, linewidths=0.7, gid="tree"))
    ax.set_xlim(0, 1.2 * branches.top)
    ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.xaxis.set_major_formatter("{x:,.12g}")
    ax.tick_params("x", labelsize=canvas.points(7), labelrotation=90)
    ax.spines["left"].set_visible(False)
    canvas.name_axis(ax.xaxis, Phrase("Total sum of squares"))


def _draw_zones(panels: list[Axes], zones: Partition, depths: Floats) -> None:
    """Lines between the zones across all panels, and a numbered column at the right."""
    labels, side = zones.assigned, panels[-1]
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    margin = (depths[-1] - depths[0]) / (2 * max(1, len(depths) - 1))
    inner = (depths[starts[1:]] + depths[starts[1:] - 1]) / 2
    edges = np.array([depths[0] - margin, *inner, depths[-1] + margin])
    side.set_ylim(edges.max(), edges.min())
    if len(starts) > _MOST_ZONES:
        return
    for panel in panels:
        across = panel.get_yaxis_transform()
        panel.hlines(inner, 0, 1, NEUTRAL, "dashed", linewidth=0.6, transform=across, gid="zones")
    for zone, top, bottom in zip(labels[starts], edges, edges[1:], strict=False):
        side.axhspan(top, bottom, 0.88, 1, **fill_of(zone))
        if zone >= 0 and abs(bottom - top) > np.ptp(edges) / _MOST_ZONES:
            canvas.number_fill(side, zone, (0.94 * side.get_xlim()[1], (top + bottom) / 2))
