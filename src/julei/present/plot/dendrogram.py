"""The dendrogram."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from julei.hierarchy import shape
from julei.hierarchy.tree import Tree
from julei.present.analysis import analysis_of
from julei.present.plot.canvas import axes, color_of, literal
from julei.text.errors import InputError, check_count
from julei.text.tables import printable, texts
from julei.text.wording import Phrase


def dendrogram(
    tree: Any,
    k: int | None = None,
    *,
    height: float | None = None,
    max_leaves: int = 80,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree, coloured by its cut at `k` or at `height`.

    Beyond `max_leaves`, the earliest merges are folded into leaves that show their counts.
    """
    analysis = analysis_of(tree, k, height=height)
    tree, partition = analysis.result, analysis.partition
    if not isinstance(tree, Tree):
        raise InputError(f"Only a tree has a dendrogram; got a {type(tree).__name__}.")
    n, children = len(tree.space), tree.children
    folded = max(0, n - max(2, check_count("max_leaves", max_leaves)))
    starts, counts = (
        shape.first_places(children, tree.leaf_counts),
        tree.leaf_counts.astype(np.int64),
    )
    shown = children[folded:]
    leaves = shown[shown < n + folded]
    leaves = leaves[np.argsort(starts[leaves])]

    in_order = np.full(n, -1)
    if partition is not None:
        in_order[starts[:n]] = partition.assigned
    changes = np.append(0, np.cumsum(np.diff(in_order) != 0))
    is_pure = changes[starts] == changes[starts + counts - 1]
    cluster = np.where(is_pure, in_order[starts], -1)

    places = {node: (float(place), 0.0) for place, node in enumerate(leaves)}
    lines, colors = [], []
    for step in range(folded, n - 1):
        top = tree.heights[step]
        middle = sum(places[child][0] for child in children[step]) / 2
        places[n + step] = (middle, top)
        for child in children[step]:
            x, bottom = places[child]
            lines += [[(x, bottom), (x, top)], [(x, top), (middle, top)]]
            colors += [color_of(cluster[child]), color_of(cluster[n + step])]

    names = tree.space.objects.shown_names
    labels = [
        printable(texts(names[[node]])[0]) if node < n else f"({counts[node]:,})" for node in leaves
    ]
    labels = [label if len(label) <= 30 else f"{label[:29]}…" for label in labels]
    ax = axes(ax, max(6.0, 1 + 0.17 * len(leaves)), 4 + 0.06 * max(map(len, labels)))
    ax.add_collection(LineCollection(lines, colors=colors, linewidths=1.2, capstyle="projecting"))
    ax.set_xticks(range(len(leaves)), labels, rotation=90, fontsize=9, **literal(labels))
    for label, node in zip(ax.get_xticklabels(), leaves, strict=True):
        label.set_color(color_of(cluster[node]))
    ax.tick_params(axis="x", length=0)
    ax.set_xlim(-1, len(leaves))
    ax.set_ylim(min(0, tree.heights.min()), 1.05 * tree.heights.max() or 1)
    title, measure = str(tree.method), str(Phrase("Height"))
    ax.set_title(title[:1].upper() + title[1:], **literal(title))
    ax.set_ylabel(measure, **literal(measure))
    return ax
