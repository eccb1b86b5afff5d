"""What the page's script needs to redraw the tree and the scatter at each k."""

import numpy as np
lazy from matplotlib import dates

from julei.hierarchy.spanning import SpanningTree
from julei.hierarchy.tree.tree import Tree
from julei.partition.partition import Partition
from julei.present.analysis import Analysis
from julei.present.drawing.branches import Branches, leaves_for
from julei.present.drawing.colors import NEUTRAL, PALETTE
from julei.present.drawing.projection import Projection, is_an_axis, project
from julei.present.report.axes import Axis, Json, placed
from julei.text.tables import clipped, printable, shortened, texts
from julei.text.wording import Phrase, heading

_MOST_POINTS, _MOST_CENTERS, _MOST_NAMED_TICKS = 3000, 60, 6


def explorer_data(analysis: Analysis, cuts: dict[int, Partition]) -> Json:
    chosen, result = analysis.grouped(t"The report"), analysis.result
    partitions = [chosen, cuts[max(cuts)]]
    plane, solid = (project(partitions, dimensions, _MOST_POINTS) for dimensions in (2, 3))
    names = chosen.space.objects.shown_names[plane.positions]
    views = [_sequence(plane, cuts)] if analysis.is_sequence else []
    if plane.centers or not views:
        views.append(_view(Phrase("2-D"), plane, cuts))
    if len(solid.titles) == 3:
        views.append(_view(Phrase("3-D (drag to rotate)"), solid, cuts))
    is_whole = not plane.caption
    return {
        "palette": PALETTE,
        "neutral": NEUTRAL,
        "clusterWord": heading("cluster"),
        "foundRows": str(Phrase("Rows found: {count}.", count="{count}")),
        "foundPoints": str(Phrase("Found in the scatter: {count}.", count="{count}")),
        "ks": list(cuts),
        "start": list(cuts).index(chosen.k),
        "names": shortened(texts(names), 40),
        "labels": [cut.assigned_at(plane.positions).tolist() for cut in cuts.values()],
        "clusterNames": [[cluster_name(cut, i) for i in range(k)] for k, cut in cuts.items()],
        "areNamed": [bool(cut.names) for cut in cuts.values()],
        "views": views,
        "caption": str(plane.caption or ""),
        "edges": result.edge_rows.tolist() if isinstance(result, SpanningTree) and is_whole else [],
        "tree": _tree(result, analysis, cuts) if isinstance(result, Tree) else None,
    }


def cluster_name(partition: Partition, cluster: int) -> str:
    """The user's name for it, or else Cluster 1, Cluster 2, ..."""
    number = cluster + 1
    return printable(
        partition.names[cluster] if partition.names else str(Phrase(t"Cluster {number}"))
    )


def _view(name: Phrase, view: Projection, cuts: dict[int, Partition]) -> Json:
    span = np.ptp(view.points, axis=0).max() if view.is_to_scale else None
    axes = [Axis.around(*each, span) for each in zip(view.titles, view.points.T, strict=True)]

    def centers(cut: Partition) -> list[tuple[int, tuple[float, ...]]]:
        several = cut.head_counts > 1  # The mark would hide a single object.
        points = placed(axes, view.centers(cut)) if view.centers and cut.k <= _MOST_CENTERS else []
        return [
            each for each in enumerate(points) if np.isfinite(each[1]).all() and several[each[0]]
        ]

    return {
        "name": str(name),
        "isToScale": view.is_to_scale,
        "axes": [axis.described() for axis in axes],
        "points": placed(axes, view.points),
        "centers": [centers(cut) for cut in cuts.values()],
    }


def _sequence(plane: Projection, cuts: dict[int, Partition]) -> Json:
    """The only variable, or the first of the plane's axes, along the rows."""
    objects, column = plane.space.objects, 0 if plane.centers else 1
    names, ticks = objects.shown_names[plane.positions], None
    places, title = (plane.positions + 1).astype(float), heading("row")
    if is_an_axis(names):
        title = clipped(str(objects.names.name or title))
        if names.dtype.kind == "M":
            times = names.tz_localize(None)
            places, locator = dates.date2num(times.to_numpy()), dates.AutoDateLocator(None, 2, 5)
            values = list(locator.tick_values(*dates.num2date([places.min(), places.max()])))
            ticks = values, dates.AutoDateFormatter(locator).format_ticks(values)
        else:
            places = names.to_numpy(float)
    else:
        some = slice(None, None, -(-len(names) // _MOST_NAMED_TICKS))
        ticks = list(places[some]), shortened(texts(names[some]), 10)
    along = Axis.around(title, places)
    up = Axis.around(plane.titles[column], plane.points[:, column])
    return {
        "name": str(Phrase("In sequence")),
        "isToScale": False,
        "axes": [along.described(ticks), up.described()],
        "points": placed([along, up], np.column_stack([places, plane.points[:, column]])),
        "centers": [[] for _ in cuts],
    }


def _tree(tree: Tree, analysis: Analysis, cuts: dict[int, Partition]) -> Json:
    branches = Branches(tree, leaves_for(len(tree.space), max(cuts)))
    along = Axis.counting(len(branches.leaves))
    up = Axis(str(branches.measure), branches.bottom, branches.top - branches.bottom)

    def described(partition: Partition) -> Json:
        height = analysis.height if partition is analysis.partition else None
        cut = branches.cut(analysis.on_leaves(partition), height)
        return {
            "leaves": cut.of_leaves.tolist(),
            "lines": cut.of_lines.tolist(),
            "boxes": [
                [box.cluster, *along.place([box.left, box.right]), up.place(box.top)]
                for box in cut.boxes
            ],
            "height": None if cut.height is None else up.place(cut.height),
        }

    inversions = placed([along, up], branches.inversions)
    legend = [f"○ {Phrase('Inversion')}"] if inversions else []
    return {
        "axis": up.described(branches.level_ticks),
        "lines": [placed([along, up], ends) for ends in branches.lines],
        "labels": branches.labels,
        "inversions": inversions,
        "captions": [str(branches.caption), *legend] if branches.caption else legend,
        "cuts": [described(cut) for cut in cuts.values()],
    }
