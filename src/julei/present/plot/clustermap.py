"""The two-way clustered heatmap, laid out as R's pheatmap does.

All its parts share one Axes. The cell in row i and column j is at (j, i), and the dendrograms and
annotation bars lie at negative coordinates, to the left and above.
"""

from functools import partial
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from julei.compute.arrays import Floats, Ints
from julei.data.objects import is_unnamed
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import Tree
from julei.partition.categories import Categories
from julei.partition.partition import Partition
from julei.present.analysis import analysis_of
from julei.present.drawing.branches import Branches, leaf_order
from julei.present.drawing.colors import PALETTE, fill_of
from julei.present.drawing.heat import averaged
from julei.present.drawing.look import LookKeywords
from julei.present.drawing.projection import marks_along, sample_note, sample_of
from julei.present.plot import canvas
from julei.present.plot.heatmap import fill_runs, paint, strip
from julei.present.traits import Standard, all_categories, most_separating
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import clipped, shortened, texts
from julei.text.wording import Lang, Phrase, heading
lazy from julei.hierarchy.hierarchical import hierarchical
lazy from julei.measure.distances import Distances

_MOST_ROWS, _MOST_COLUMNS, _MOST_NAMED, _MOST_BARS = 500, 200, 100, 4
_BAR, _ROW_TREE = 0.08, 0.28  # As shares of the width of the cells
_MOST_MARKS = 15  # Of the depths or dates that stand for too many names
_COLUMN_TREE = 0.75  # In inches


@canvas.figure_function
def clustermap(
    result: Result,
    k: int | None = None,
    *,
    lang: Lang | None = None,
    ax: Axes | None = None,
    **look: Unpack[LookKeywords],
) -> Axes:
    """Draw the standard scores, with a dendrogram of the rows and one of the variables.

    A tree orders whichever of the two it clustered. The other is ordered by complete linkage of
    the standard scores. Bars show the clusters, and the columns of categories that were carried.
    """
    analysis = analysis_of(result, k).with_clusters()
    partition = analysis.grouped(t"A heatmap")
    space = partition.space
    if space.coordinates is None or not (standard := _standard(partition)).names:
        raise InputError("A clustered heatmap needs a table with variables that are numbers.")
    table, of_rows = space.coordinates.table, space.objects.of == "rows"
    given = analysis.result if isinstance(analysis.result, Tree) else None
    kept = np.arange(len(standard.names))
    if of_rows:
        kept = most_separating(partition, table, standard.columns, _MOST_COLUMNS)
    rows = sample_of(len(table.values), _MOST_ROWS, [partition] if of_rows else [])
    scores = standard.scores(table.values[rows])[:, kept]
    down = given if given and of_rows else _complete_linkage(scores)
    across = given if given and not of_rows else _complete_linkage(scores.T)
    columns = leaf_order(across) if across else np.zeros(1, np.int64)
    order = leaf_order(down) if down else np.zeros(1, np.int64)
    if down is given and given is not None:
        rows, values, detail = _bands(order, table.values)
        values = standard.scores(values)[:, kept]
    else:
        rows, values, detail = rows[order], scores[order], sample_note(len(rows), len(table.values))

    names = shortened(texts(table.rows.shown_names[rows])) if len(rows) <= _MOST_NAMED else []
    marks = names or marks_along(table.rows, rows)
    variables = [standard.names[place] for place in kept[columns]]
    categories = all_categories(space, table) if of_rows else []
    bars = [each for each in categories if len(each.labels) <= len(PALETTE)][:_MOST_BARS]
    width = max(3.6, 0.25 * min(len(columns), 50)) * (1 + _ROW_TREE) + 1.2 + canvas.widest(marks)
    height = max(3, 0.15 * len(names)) if names else 5
    around = _COLUMN_TREE + canvas.widest(variables) + 1
    ax = canvas.axes(ax, width, height + around, least=0.125 * len(names) + around + 0.4)
    paint(ax, values[:, columns], True, Phrase("Standard score"))

    (n, v), entries = values.shape, canvas.names_key(partition)
    inches = ax.bbox.height / ax.figure.dpi
    left, top, tall = -0.5 - 0.012 * v, -0.5 - 0.005 * n, n * min(0.25, _COLUMN_TREE / inches)
    if of_rows:
        clusters = partition.assigned[rows]
        strip(ax, clusters, np.arange(-0.5, n), left - _BAR * v, left)
        left = _name_bar(ax, heading("cluster"), left, values.shape)
    else:
        clusters = partition.assigned[columns]
        strip(ax, clusters, np.arange(-0.5, v), top - 0.2 * tall, top, is_across=True)
        top -= 0.24 * tall
    first = partition.k
    for bar in bars:
        entries += _draw_bar(ax, bar, rows, first, left - _BAR * v, left)
        left, first = _name_bar(ax, bar.name, left, values.shape), first + len(bar.labels)
    of_height = n / (n - top + tall)  # The shares of the axes that the cells take
    is_axis = bool(marks) and not names
    of_width = canvas.share_beside(ax, marks, 0.9 if is_axis else 0.7)
    of_width *= v / ((1 + _ROW_TREE) * v - left - 0.5)
    _draw_tree(ax, down, n, of_height, left, _ROW_TREE * v, is_sideways=True)
    _draw_tree(ax, across, v, of_width, top, tall, is_sideways=False)
    ax.set(xlim=(left - _ROW_TREE * v, v - 0.5), ylim=(n - 0.5, top - tall))
    ax.yaxis.tick_right()
    ax.tick_params(length=0)
    i = _label(ax.yaxis, marks, _MOST_NAMED if names else _MOST_MARKS, of_height)
    j = _label(ax.xaxis, variables, _MOST_NAMED, of_width)
    if is_axis:
        canvas.name_axis(ax.yaxis, clipped(str(table.rows.names.name or "")))
        ax.yaxis.set_label_position("right")
    notes, every = [detail], len(standard.names)
    if v < every:
        notes.append(Phrase(t"The {v:,} of {every:,} variables that differ most"))
    if j < v or (i < n and (names or not is_unnamed(table.rows.names))):
        notes.append(Phrase(t"Labelled: {i:,} of {n:,} rows, {j:,} of {v:,} columns"))
    canvas.footnote(ax, *notes)
    canvas.entitle(ax, Phrase("Clustered heatmap"))
    canvas.legend(ax, entries, is_below=True)
    return ax


def _label(axis: Axis, labels: list[str], most: int, share: float) -> int:
    """Returns how many labels had room. If some had none, a tick shows whose each label is."""
    count = len(canvas.name_ticks(axis, labels, most, share, is_scale=True))
    if count < len(labels):
        axis.set_tick_params(length=2, width=0.4, pad=1)
    return count


def _standard(partition: Partition) -> Standard:
    """Of the table's rows, also where its variables were clustered."""
    space = partition.space
    if space.objects.of == "rows":
        return Standard.of(space)
    assert space.coordinates is not None
    values = space.coordinates.table.values
    spreads = np.nanstd(values, axis=0, ddof=1)
    return Standard(
        np.arange(len(space)), shortened(texts(space.objects.shown_names)),
        np.nanmean(values, axis=0), np.where(spreads > 0, spreads, 1),
    )  # fmt: skip


def _complete_linkage(scores: Floats) -> Tree | None:
    """Of the rows of `scores`, where a missing score counts as the mean. One row has no tree."""
    if len(scores) < 2:
        return None
    points = np.nan_to_num(scores)
    lengths = [np.linalg.norm(points[i + 1 :] - point, axis=1) for i, point in enumerate(points)]
    return hierarchical(Distances.from_matrix(np.concatenate(lengths)), "complete")


def _bands(order: Ints, values: Floats) -> tuple[Ints, Floats, Phrase | None]:
    """The first row and the means of each band of rows, and a note if any has several rows."""
    count = min(len(order), _MOST_ROWS)
    starts = np.arange(count) * len(order) // count
    size = -(-len(order) // count)
    note = Phrase(t"Each band is the mean of about {size:,.0f} rows") if size > 1 else None
    return order[starts], averaged(values, order, starts), note


def _draw_tree(
    ax: Axes,
    tree: Tree | None,
    cells: int,
    share: float,
    base: float,
    depth: float,
    is_sideways: bool,
) -> None:
    """Draw a tree outwards from `base`, with each leaf at the middle of its own cells.

    The cells take this `share` of the axes. The closer the leaves stand, the thinner the lines.
    """
    if tree is None:
        return
    branches = Branches(tree, _MOST_COLUMNS if len(tree.space) > _MOST_ROWS else _MOST_ROWS)
    counts = tree.leaf_counts
    if tree.preclusters:
        counts = shape.totals(tree.children, tree.preclusters.head_counts.astype(float))
    counts = counts[branches.leaves]
    middles = (np.cumsum(counts) - counts / 2) * cells / counts.sum() - 0.5
    places, heights = branches.lines.T
    along = np.interp(places, np.arange(len(middles)), middles)
    out = base - depth * (heights - branches.bottom) / (branches.top - branches.bottom)
    lines = np.array([out, along] if is_sideways else [along, out]).T
    gid = "row-tree" if is_sideways else "column-tree"
    apart = 72 * share * ax.bbox.size[int(is_sideways)] / ax.figure.dpi / len(middles)  # In points
    width = float(np.clip(0.25 * apart, 0.15, 0.6))
    ax.add_collection(LineCollection(list(lines), colors="black", linewidths=width, gid=gid))


def _draw_bar(
    ax: Axes, bar: Categories, rows: Ints, first: int, near: float, far: float
) -> canvas.Legend:
    """Its categories take the fills from the `first` on, so they differ from the clusters'."""
    fill = partial(_fill_of_category, first)
    fill_runs(ax, bar.codes[rows], np.arange(-0.5, len(rows)), near, far, fill)
    name = clipped(bar.name, 20)
    return [
        (Patch(**fill(code)), Phrase("{column}: {value}", column=name, value=value))
        for code, value in enumerate(shortened(texts(bar.labels), 20))
    ]


def _fill_of_category(first: int, code: int) -> canvas.Style:
    return fill_of(first + code) if code >= 0 else {"facecolor": "none", "linewidth": 0}


def _name_bar(ax: Axes, name: str, right: float, cells: tuple[int, ...]) -> float:
    """Write its name beneath the bar that ends at `right`. Returns where the next bar ends."""
    at = (right - _BAR * cells[1] / 2, cells[0] - 0.5)
    canvas.write(ax, clipped(name, 20), at, (0, -3), rotation=90, va="top", annotation_clip=False)
    return right - (_BAR + 0.012) * cells[1]
