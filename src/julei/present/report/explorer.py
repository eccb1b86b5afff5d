"""What the page's script needs to redraw the tree and the scatter at each k."""

from typing import Any

import numpy as np

from julei.compute.arrays import Floats
from julei.hierarchy.spanning import SpanningTree
from julei.hierarchy.tree import Tree
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.present.branches import Branches, leaves_for
from julei.present.colors import NEUTRAL, PALETTE
from julei.present.projection import Projection, is_an_axis, project
from julei.present.traits import is_sequence
from julei.text.tables import clipped, texts
from julei.text.wording import Phrase, heading

_MOST_POINTS = 3000


def explorer_data(analysis: Analysis, cuts: dict[int, Partition]) -> dict[str, Any]:
    chosen, result = analysis.grouped("The report"), analysis.result
    partitions = [chosen, cuts[max(cuts)]]
    plane, solid = (project(partitions, dimensions, _MOST_POINTS) for dimensions in (2, 3))
    names = chosen.space.objects.shown_names[plane.positions]
    views = [_view(Phrase("2-D"), plane, cuts)]
    if len(solid.titles) == 3:
        views.append(_view(Phrase("3-D (drag to rotate)"), solid, cuts))
    if is_sequence(analysis):
        views = [_sequence(plane, views[0]), *views[: 2 * bool(plane.centers)]]
    has_edges = isinstance(result, SpanningTree) and not plane.caption
    return {
        "palette": PALETTE,
        "neutral": NEUTRAL,
        "words": {"cluster": heading("cluster"), "center": str(Phrase("Centre"))},
        "ks": list(cuts),
        "start": list(cuts).index(chosen.k),
        "names": [clipped(name, 40) for name in texts(names)],
        "labels": [cut.assigned[plane.positions].tolist() for cut in cuts.values()],
        "views": views,
        "caption": str(plane.caption or ""),
        "edges": result.edge_rows.tolist() if has_edges else [],  # type: ignore[attr-defined]
        "tree": _tree(result, analysis, cuts) if isinstance(result, Tree) else None,
    }


def _view(name: Phrase, view: Projection, cuts: dict[int, Partition]) -> dict[str, Any]:
    centers = [view.centers(cut) if view.centers and k <= 60 else None for k, cut in cuts.items()]
    return {
        "name": str(name),
        "titles": view.titles,
        "isToScale": view.is_to_scale,
        "axes": _columns(view.points),
        "centers": [None if each is None else _columns(each) for each in centers],
    }


def _sequence(plane: Projection, view: dict[str, Any]) -> dict[str, Any]:
    """The only variable, or the first of the plane's axes, along the rows."""
    objects, axis = plane.space.objects, 0 if plane.centers else 1
    names = objects.shown_names[plane.positions]
    places, title = (plane.positions + 1).tolist(), heading("row")
    if is_an_axis(names):
        places = texts(names) if names.dtype.kind == "M" else names.tolist()
        title = clipped(str(objects.names.name or title))
    return {
        "name": str(Phrase("In sequence")),
        "titles": [title, view["titles"][axis]],
        "isToScale": False,
        "axes": [places, view["axes"][axis]],
        "centers": [None] * len(view["centers"]),
    }


def _tree(tree: Tree, analysis: Analysis, cuts: dict[int, Partition]) -> dict[str, Any]:
    branches = Branches(tree, leaves_for(len(tree.space), max(cuts)))
    drawn = [
        branches.cut(cut, analysis.height if cut is analysis.partition else None)
        for cut in cuts.values()
    ]
    return {
        "lines": branches.lines.tolist(),
        "labels": branches.labels,
        "range": [branches.bottom, branches.top],
        "ticks": branches.level_ticks,
        "inversions": branches.inversions.T.tolist(),
        "words": {
            "height": str(branches.measure),
            "caption": str(branches.caption or ""),
            "inversion": str(Phrase("Inversion")),
        },
        "cuts": [
            {
                "leaves": cut.of_leaves.tolist(),
                "lines": cut.of_lines.tolist(),
                "boxes": cut.boxes,
                "height": cut.height,
            }
            for cut in drawn
        ],
    }


def _columns(points: Floats) -> list[list[float | None]]:
    """To a millionth of each column's range, which is finer than a screen and short to write."""
    columns = []
    for column in points.T:
        known = column[np.isfinite(column)]
        spread = (np.ptp(known) or np.abs(known).max()) if len(known) else 0
        digits = 6 - int(np.log10(spread or 1))
        columns.append([round(x, digits) if np.isfinite(x) else None for x in column.tolist()])
    return columns
