"""The two-way clustered heatmap, laid out as R's pheatmap does.

All its parts share one Axes. The cell in row i and column j is at (j, i), and the dendrograms and
annotation bars lie at negative coordinates, to the left and above.
"""

from functools import partial
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree import shape
from julei.hierarchy.tree.tree import Tree
from julei.partition.categories import Categories
from julei.partition.partition import Partition
from julei.present.analysis import analysis_of
from julei.present.drawing.branches import Branches, leaf_order
from julei.present.drawing.colors import PALETTE, fill_of
from julei.present.drawing.heat import averaged
from julei.present.drawing.look import LookKeywords
from julei.present.drawing.projection import sample_note, sample_of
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
    variables = [standard.names[place] for place in kept[columns]]
    categories = all_categories(space, table) if of_rows else []
    bars = [each for each in categories if len(each.labels) <= len(PALETTE)][:_MOST_BARS]
    width = max(3.6, 0.25 * min(len(columns), 50)) * (1 + _ROW_TREE) + 1.2 + canvas.widest(names)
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
    _draw_tree(ax, down, n, left, _ROW_TREE * v, is_sideways=True)
    _draw_tree(ax, across, v, top, tall, is_sideways=False)
    ax.set(xlim=(left - _ROW_TREE * v, v - 0.5), ylim=(n - 0.5, top - tall))
    ax.yaxis.tick_right()
    ax.tick_params(length=0)
    canvas.name_ticks(ax.yaxis, names, share=n / (n - top + tall))
    share = canvas.share_beside(ax, names, 0.7) * v / ((1 + _ROW_TREE) * v - left - 0.5)
    canvas.name_ticks(ax.xaxis, variables, _MOST_NAMED, share)
    fewer = canvas.variables_note(v, len(standard.names))
    canvas.entitle(ax, Phrase("Clustered heatmap"), detail, fewer)
    canvas.legend(ax, entries, is_below=True)
    return ax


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
    ax: Axes, tree: Tree | None, cells: int, base: float, depth: float, is_sideways: bool
) -> None:
    """Draw a tree outwards from `base`, with each leaf at the middle of its own cells."""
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
    ax.add_collection(LineCollection(list(lines), colors="black", linewidths=0.6, gid=gid))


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
